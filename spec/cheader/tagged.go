package cheader

import (
	"slices"

	"abikit/spec"
	"abikit/spec/cheader/internal/cpp"

	"modernc.org/cc/v4"
)

// tagOf returns a struct's or enum's tag, or an empty token at its brace.
func (c *converter) tagOf(tag, brace cc.Token) (cpp.Token, spec.Naming) {
	if len(tag.Src()) == 0 {
		return cpp.Token{At: c.decl.tokens[c.indexOf(brace)].At}, spec.Untagged
	}
	return c.decl.tokens[c.indexOf(tag)], spec.TagOnly
}

// typeAttributes claims those that stand after the keyword or the closing brace.
func (c *converter) typeAttributes(keyword, open, closing int) []attribute {
	return slices.Concat(c.decl.claim(keyword+1, open), c.decl.claim(closing+1, closing+1))
}

func (c *converter) structure(node *cc.StructOrUnionSpecifier) spec.Decl {
	tag, naming := c.tagOf(node.Token, node.Token2)
	defines := node.Case == cc.StructOrUnionSpecifierDef
	known := c.tags[tag.Text]
	if known != nil && !defines {
		return known
	}
	s, ok := known.(*spec.Struct)
	if !ok || !s.Opaque && !isSystem(s) {
		s = &spec.Struct{Naming: naming}
	}
	s.Name, s.Pos = tag.Text, c.files.Pos(tag.At)
	s.Union, s.Opaque, s.Fields = node.StructOrUnion.Case == cc.StructOrUnionUnion, !defines, nil
	if naming == spec.TagOnly {
		c.tags[s.Name] = s
		c.place(s)
	}
	if !defines {
		c.forward[s] = true
		return s
	}
	keyword, open, closing := c.indexOf(node.StructOrUnion.Token), c.indexOf(node.Token2), c.indexOf(node.Token3)
	attrs := c.typeAttributes(keyword, open, closing)
	s.Pack, s.Align, s.Deprecated = c.decl.pack, c.alignment(attrs), deprecation(attrs)
	first := open + 1
	for list := node.StructDeclarationList; list != nil; list = list.StructDeclarationList {
		member, last := list.StructDeclaration, closing
		if len(member.Token.Src()) > 0 {
			last = c.indexOf(member.Token)
		}
		if member.Case == cc.StructDeclarationDecl && member.SpecifierQualifierList != nil {
			s.Fields = append(s.Fields, c.fields(member, min(first, last), last)...)
		}
		first = last + 1
	}
	for _, f := range s.Fields {
		f.Packed = f.Packed || isPacked(attrs)
		c.depends.oddSize = c.depends.oddSize || f.Bitfield && f.Name == ""
		if u := c.unsupportedPart(f.Type); u != nil {
			c.decl.cannot("the size of its member " + f.Name + " is unknown, since " + u.Name + " is unsupported")
		}
	}
	if naming == spec.TagOnly {
		c.place(s) // after the types defined within it
	}
	return s
}

// fields converts the declaration of members from token first to last.
func (c *converter) fields(node *cc.StructDeclaration, first, last int) (fields []*spec.Field) {
	base := c.memberType(node.SpecifierQualifierList)
	unnamed := cpp.Token{At: c.decl.tokens[first].At}
	if node.StructDeclaratorList == nil {
		if base.InPlace() == nil {
			if base.Struct() != nil || c.unsupportedPart(base) != nil {
				c.decl.cannot("a member with a named type and no name is one only to Microsoft's compilers")
			}
			return nil
		}
		fields = append(fields, &spec.Field{Item: c.item(unnamed, first, last), Value: spec.Value{Type: base}})
	}
	var starts []int // of each declarator, which its own attributes follow
	for list := node.StructDeclaratorList; list != nil; list = list.StructDeclaratorList {
		name, f := unnamed, &spec.Field{Value: spec.Value{Type: base}}
		start := list.StructDeclarator.Token
		if declarator := list.StructDeclarator.Declarator; declarator != nil {
			name, f.Type = c.declarator(declarator, base)
			start = declarator.NameTok()
		}
		if width := list.StructDeclarator.ConstantExpression; width != nil {
			bits, ok := integer(width.Value())
			if f.Bitfield, f.Bits = true, int(bits); !ok || bits < 0 || bits > 128 {
				c.decl.cannot("a bitfield's width is not a valid constant")
			}
		}
		f.Item = c.item(name, first, last)
		if fields = append(fields, f); len(c.decl.attrs) > 0 {
			starts = append(starts, c.indexOf(start))
		}
	}
	if len(c.decl.attrs) > 0 {
		c.applyAttributes(fields, starts, first, last)
	}
	return fields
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

func (c *converter) enumeration(node *cc.EnumSpecifier) spec.Decl {
	tag, naming := c.tagOf(node.Token2, node.Token3)
	known := c.tags[tag.Text]
	if node.EnumeratorList == nil {
		if known == nil { // GNU C lets the values come later
			known = &spec.Unsupported{Item: spec.Item{Name: "enum " + tag.Text, Pos: c.files.Pos(tag.At)}, Reason: "its values are never declared"}
			c.tags[tag.Text] = known
			c.place(known)
		}
		return known
	}
	attrs := c.typeAttributes(c.indexOf(node.Token), c.indexOf(node.Token3), c.indexOf(node.Token5))
	if isPacked(attrs) || c.alignment(attrs) > 0 {
		c.decl.cannot("a packed or aligned enum is not modelled")
	}
	e := &spec.Enum{Item: spec.Item{Name: tag.Text, Pos: c.files.Pos(tag.At), Deprecated: deprecation(attrs)}, Naming: naming}
	for list := node.EnumeratorList; list != nil; list = list.EnumeratorList {
		value, ok := integer(list.Enumerator.Value())
		first := c.indexOf(list.Enumerator.Token)
		if !ok {
			c.decl.cannot("the value of " + c.decl.tokens[first].Text + " is not a constant")
		}
		last := first + expressionLength(c.decl.tokens[first:])
		v := &spec.EnumValue{Item: c.item(c.decl.tokens[first], first, last-1), Value: value}
		v.Deprecated = deprecation(c.decl.claim(first, last))
		e.Values = append(e.Values, v)
	}
	if naming == spec.TagOnly {
		c.tags[e.Name] = e
	}
	if known != nil {
		c.unplace(known)
		c.replaced[known] = e
	}
	c.place(e)
	return e
}
