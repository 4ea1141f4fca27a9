package cheader

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/lazy"
	"abikit/internal/spec"
)

// tag takes struct, union or enum with its tag, which is empty if there is none.
func (c *converter) tag() (clex.Token, spec.Naming) {
	c.at++
	if !c.atName() {
		return c.nameless(c.at), spec.Untagged
	}
	c.at++
	return c.decl.tokens[c.at-1], spec.TagOnly
}

// typeAttributes claims those that stand after the keyword or the closing brace,
// and a __declspec(align) before the keyword.
func (c *converter) typeAttributes(keyword, open, closing int) []attribute {
	d := c.decl
	attrs := slices.Concat(d.claim(keyword+1, open), d.claim(closing+1, closing+1))
	for isQualifier(clex.TextAt(d.tokens, keyword-1)) {
		keyword--
	}
	return append(attrs, d.claimIf(keyword, open, func(a attribute) bool { return a.declspec && a.name == "aligned" })...)
}

func (c *converter) structure() spec.Decl {
	keyword := c.at
	tag, naming := c.tag()
	defines := c.peek() == "{" || naming == spec.Untagged
	known := c.tags[tag.Text]
	if known != nil && !defines {
		return known
	}
	s, ok := known.(*spec.Struct)
	if ok && !s.Opaque {
		c.decl.cannot("it is defined twice")
	}
	if !ok || !s.Opaque {
		s = &spec.Struct{Naming: naming}
	}
	s.Name, s.Pos = tag.Text, c.files.Pos(tag.At)
	s.Union, s.Opaque, s.Fields = c.decl.tokens[keyword].Text == "union", !defines, nil
	if naming == spec.TagOnly {
		c.tags[s.Name] = s
		c.place(s)
	}
	if !defines {
		c.forward[s] = true
		return s
	}

	open, assumptions := c.at, c.assumptions
	c.unfinished = append(c.unfinished, s)
	s.Fields = c.members()
	s.Revision = c.lastHeading(s, open)
	attrs := c.typeAttributes(keyword, open, c.at-1)
	s.Pack, s.Align, s.Deprecated = c.decl.pack, c.alignment(attrs), deprecation(attrs)
	for _, f := range s.Fields {
		f.Packed = f.Packed || isPacked(attrs)
		if sized := c.sized(f.Type); sized != f.Type {
			f.Type = sized
			c.track(sized)
		}
		c.checkSize(f)
		if c.assumptions > assumptions || c.isAssumedSize(f.Type) {
			c.restsOnAssumed[s] = true
			c.assumptions++
		}
	}
	c.unfinished = c.unfinished[:len(c.unfinished)-1]
	if naming == spec.TagOnly {
		c.place(s) // after the types defined within it
	}
	return s
}

var versionHeading = lazy.Regexp(`(?i)^\W*(?:(?:since|added in|new in) )?(?:version |v)(\d{1,4})(?:$|[^.\w]|\.(?:$|\D))`)

// lastHeading returns the highest N among the comments, such as "version N fields",
// that stand before members of s. It looks only if s begins with a version.
func (c *converter) lastHeading(s *spec.Struct, open int) (highest int64) {
	if len(s.Fields) < 2 || !strings.HasSuffix(s.Fields[0].Name, "ersion") {
		return 0
	}
	for comment := range c.files.Comments(c.decl.tokens[open].At, c.decl.tokens[c.at-2].At) {
		if match := versionHeading().FindStringSubmatch(comment); match != nil {
			n, _ := strconv.ParseInt(match[1], 10, 64) // it is a few digits
			highest = max(highest, n)
		}
	}
	return highest
}

// checkSize gives up on a member that cannot be laid out.
func (c *converter) checkSize(f *spec.Field) {
	kind, held := f.Type.Underlying().Kind, f.Type.Held()
	if u := c.unsupportedPart(f.Type); u != nil {
		c.decl.cannot("the size of its member " + f.Name + " is unknown, since " + u.Name + " is unsupported")
	} else if kind == spec.Void || kind == spec.Function || held != nil && (held.Opaque || slices.Contains(c.unfinished, held)) {
		c.decl.cannot("the type of its member " + f.Name + " is incomplete")
	} else if f.Bitfield {
		if number, ok := c.targets[0].Number(f.Type); !ok || number.Float {
			c.decl.cannot("its bitfield " + f.Name + " is not of an integer type")
		}
	}
}

// members takes the braces of a struct or union.
func (c *converter) members() (fields []*spec.Field) {
	for c.expect("{"); !c.atEnd() && c.peek() != "}"; {
		switch {
		case c.accept(";"):
		case c.accept("_Static_assert"):
			c.bracketed()
		default:
			fields = c.appendFields(fields)
		}
	}
	c.expect("}")
	return fields
}

// maxRepeats bounds the work of walking a struct, which doubles with each level
// of struct {...} a, b.
const maxRepeats = 10_000

// appendFields takes one declaration of members, up to its semicolon.
func (c *converter) appendFields(all []*spec.Field) []*spec.Field {
	first, earlier, repeats := c.at, len(all), c.repeats
	base := c.baseType()
	names := make([]int, 0, 4) // or the colon of a bitfield without one
	if c.peek() == ";" {
		if base.InPlace() == nil {
			if base.Struct() != nil || c.unsupportedPart(base) != nil {
				c.decl.cannot("a member with a named type and no name is one only to Microsoft's compilers")
			}
			return all
		}
		all, names = append(all, &spec.Field{Value: spec.Value{Type: base}}), append(names, c.at)
	}
	for more := len(names) == 0; more; more = c.accept(",") {
		name, f := c.at, &spec.Field{Value: spec.Value{Type: base}}
		if c.peek() != ":" {
			name, f.Type = c.declarator(base, needsName)
		}
		if c.accept(":") {
			bits, assumed, ok := c.integer(c.expression())
			f.Bitfield, f.Bits = true, int(bits)
			if !ok || assumed || bits < 0 || bits > 128 {
				c.decl.cannot("a bitfield's width is not a valid constant")
			}
		}
		all, names = append(all, f), append(names, name)
	}
	if c.peek() != ";" && c.peek() != "}" { // GNU C lets the last member go without
		c.fail("';'")
		return all[:earlier]
	}
	if base.InPlace() != nil && c.repeats <= maxRepeats {
		c.repeats += (c.repeats - repeats + 1) * (len(names) - 1)
	}
	if c.repeats > maxRepeats {
		c.decl.cannot("its members repeat untagged structs too often")
	}
	for i, f := range all[earlier:] {
		name := c.decl.tokens[names[i]]
		if name.Kind != clex.Ident {
			name = c.nameless(first)
		}
		f.Item = c.item(name, first, c.at)
	}
	if len(c.decl.attrs) > 0 {
		c.applyAttributes(all[earlier:], names, first, c.at)
	}
	return all
}

// applyAttributes gives each field the attributes before the first name, which
// they share, and those between its own name and the next.
func (c *converter) applyAttributes(fields []*spec.Field, names []int, first, last int) {
	names = append(names, last, last)
	shared := c.decl.claim(first, names[0])
	for i, f := range fields {
		attrs := slices.Concat(shared, c.decl.claim(names[i], names[i+1]))
		f.Type = c.withConvention(f.Type, attrs)
		f.Packed, f.Align, f.Deprecated = isPacked(attrs), c.alignment(attrs), deprecation(attrs)
	}
}

func (c *converter) enumeration() spec.Decl {
	keyword := c.at
	tag, naming := c.tag()
	known, base := c.tags[tag.Text], c.enumBase()
	if c.peek() != "{" && naming == spec.TagOnly {
		if known == nil { // GNU C lets the values come later
			known = &spec.Unsupported{Item: spec.Item{Name: "enum " + tag.Text, Pos: c.files.Pos(tag.At)}, Reason: "its values are never declared"}
			c.tags[tag.Text] = known
			c.place(known)
		}
		return known
	}
	open := c.at
	values := c.enumValues()
	attrs := c.typeAttributes(keyword, open, c.at-1)
	if isPacked(attrs) && c.mode != assuming || c.alignment(attrs) > 0 {
		c.decl.cannot("a packed or aligned enum is not modelled")
	}
	if isPacked(attrs) && base == "" && agreed(c, func(target *spec.Target) bool { return target != spec.WindowsMSVC }) {
		base = narrowest(values)
	}
	e := &spec.Enum{Item: spec.Item{Name: tag.Text, Pos: c.files.Pos(tag.At), Deprecated: deprecation(attrs)}, Naming: naming, Base: base, Values: values}
	if naming == spec.TagOnly {
		c.tags[e.Name] = e
	}
	if _, again := known.(*spec.Enum); again {
		c.decl.cannot("it is defined twice")
	}
	if known != nil {
		c.unplace(known)
		c.replaced[known] = e
	}
	c.place(e)
	return e
}

// enumBase takes the integer type that follows an enum's tag, if one does.
func (c *converter) enumBase() spec.Scalar {
	if !c.decl.fixedEnum || !c.accept(":") {
		return ""
	}
	base := c.baseType().Underlying().Scalar
	if !c.targets[0].Scalar(base).Integer() {
		c.decl.cannot("the type of its enum is not a known integer")
	}
	return base
}

// narrowest returns the type of a packed enum, or "" if that is the usual one.
func narrowest(values []*spec.EnumValue) spec.Scalar {
	for _, s := range []struct {
		name      spec.Scalar
		low, high int64
	}{{"uint8_t", 0, math.MaxUint8}, {"int8_t", math.MinInt8, math.MaxInt8}, {"uint16_t", 0, math.MaxUint16}, {"int16_t", math.MinInt16, math.MaxInt16}} {
		if !slices.ContainsFunc(values, func(v *spec.EnumValue) bool { return v.Value < s.low || v.Value > s.high }) {
			return s.name
		}
	}
	return ""
}

// enumValues takes the braces of an enum.
func (c *converter) enumValues() (values []*spec.EnumValue) {
	c.expect("{")
	value, assumed, known := int64(0), false, true
	for more := true; more; more = c.accept(",") && c.peek() != "}" {
		if !c.atName() {
			c.fail("a name")
			break
		}
		first, name := c.at, c.decl.tokens[c.at]
		c.at++
		if c.accept("=") {
			value, assumed, known = c.integer(c.expression())
		}
		if known {
			c.numbers[name.Text] = enumerator(value, assumed)
		} else {
			c.decl.cannot("the value of " + name.Text + " is not a constant")
		}
		v := &spec.EnumValue{Item: c.item(name, first, c.at-1), Value: value}
		v.Deprecated = deprecation(c.decl.claim(first, c.at))
		values, value = append(values, v), value+1
	}
	c.expect("}")
	return values
}
