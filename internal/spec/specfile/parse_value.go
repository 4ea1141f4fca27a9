package specfile

import (
	"cmp"
	"slices"
	"strconv"

	"abikit/internal/lists"
	"abikit/internal/spec"

	"gopkg.in/yaml.v3"
)

var (
	modifierWords = slices.Concat(spec.NullWords[1:], spec.DirWords[1:], []string{"zeroed", "kept", "releases", "terminated"})
	optionWords   = []string{"len", "stride", "count", "max", "lifetime", "each", "to", "id", "below", "from", "free", "example"}
)

// value reads "[modifiers] [meaning as] C-type [key=value...]". The words self
// and this stand for what the table says.
func (a *apiLoader) value(n *yaml.Node, user *spec.Item, in *table, inPlace *spec.Struct) spec.Value {
	p := &typeParser{scanner: a.scan(n, "a type"), api: a, user: user, inPlace: inPlace}
	var v spec.Value
	p.modifiers(&v)
	if p.peek(1) == "as" {
		p.meaning(&v)
		v.Type = p.cType(nil)
	} else if !p.shorthand(&v, &table{self: cmp.Or(in.self, a.self), this: in.this}) {
		v.Type = p.cType(nil)
	}
	for seen := map[string]bool{}; p.tok.text != ""; {
		if seen[p.tok.text] {
			p.fail(p.tok, duplicate, "%s is given twice", p.tok.text).Advise("keep one of the two")
		}
		seen[p.tok.text] = true
		p.option(&v)
	}
	if p.inPlace != nil {
		p.fail(token{}, badType, "the type leaves out the %s that is defined here", p.inPlace.Keyword()).Advise(`leave type out, or build on the bare word, as in "%s[4]"`, p.inPlace.Keyword())
	}
	if p.failed {
		return spec.Value{Type: brokenType}
	}
	if v.Enum == nil {
		v.Enum = v.Type.Enum()
	}
	if v.Null == spec.NullUnstated {
		v.Null = defaultNull(&v, a.nulls)
	}
	return v
}

// defaultNull returns the NULL rule of a value that states none.
func defaultNull(v *spec.Value, pointers spec.Null) spec.Null {
	switch {
	case v.Type.Pointee() == nil:
		return spec.NullUnstated
	case v.Meaning == spec.Context || v.Meaning == spec.Reserved || v.Meaning == spec.Extension:
		return spec.Nullable
	case v.Meaning == spec.Self || v.Meaning == spec.This:
		return spec.NotNull
	}
	return pointers
}

// modifiers takes a word as one only if a type follows, so a type may be named out.
func (p *typeParser) modifiers(v *spec.Value) {
	for slices.Contains(modifierWords, p.tok.text) && isIdentifier(p.peek(1)) && p.peek(1) != "as" && p.peek(2) != "=" {
		word, clash := p.next(), ""
		if i := slices.Index(spec.NullWords, word.text); i > 0 {
			clash, v.Null = v.Null.String(), spec.Null(i)
		} else if i := slices.Index(spec.DirWords, word.text); i > 0 {
			clash, v.Dir = v.Dir.String(), spec.Dir(i)
		}
		v.Zeroed, v.Releases = v.Zeroed || word.text == "zeroed", v.Releases || word.text == "releases"
		v.Kept, v.Terminated = v.Kept || word.text == "kept", v.Terminated || word.text == "terminated"
		if clash != "" {
			p.fail(word, badMeaning, "%s cannot follow %s", word.text, clash).Advise("keep one of the two")
		}
	}
}

func (p *typeParser) meaning(v *spec.Value) {
	word, l := p.next(), p.api.loader
	p.next()
	isEnum := func(s *symbol) bool { return s != nil && s.kind == "enum" }
	sym := lists.Find([]*symbol{l.names[word.text], l.tags[word.text]}, isEnum)
	// The later meanings yield to an enum of the same name, which a stored spec may have.
	if i := slices.Index(spec.MeaningWords, word.text); i > 0 && (sym == nil || spec.Meaning(i) < spec.This) {
		v.Meaning = spec.Meaning(i)
	} else if sym == nil {
		known := p.api.visibleNames(l.names, isEnum, spec.MeaningWords...)
		p.fail(word, badName, "%s is neither a meaning nor an enum", word.text).
			Advise("%s", p.Suggest(word.text, known, "write an enum's name, "+oneOf(spec.MeaningWords)))
	} else if p.api.canSee(word.text, sym, p.at(word)) && p.api.define(sym, p.at(word)) {
		v.Enum = sym.decl.(*spec.Enum) // C never sees it here, so it may be newer than its user
	}
}

// impliedType returns the C type of a meaning that needs no "as", or nil.
func impliedType(m spec.Meaning, dir spec.Dir, in *table) *spec.Type {
	switch m {
	case spec.String, spec.Path:
		return spec.PointerTo(&spec.Type{Kind: spec.Basic, Scalar: "char", Const: dir == spec.In})
	case spec.Strings:
		return spec.PointerTo(&spec.Type{Kind: spec.Pointer, Const: true, Elem: &spec.Type{Kind: spec.Basic, Scalar: "char", Const: true}})
	case spec.Bytes, spec.Buffer, spec.Extension:
		return spec.PointerTo(&spec.Type{Kind: spec.Void, Const: dir == spec.In})
	case spec.Context:
		return spec.PointerTo(&spec.Type{Kind: spec.Void})
	case spec.Self:
		return in.self
	case spec.This:
		return in.this
	}
	return nil
}

// shorthand reads a meaning that implies its type, unless a type has that name.
func (p *typeParser) shorthand(v *spec.Value, in *table) bool {
	m := spec.Meaning(max(slices.Index(spec.MeaningWords, p.tok.text), 0))
	if p.api.isTypeName(p.tok.text) && p.api.visible[p.api.loader.names[p.tok.text].api] {
		return false
	}
	v.Type = impliedType(m, v.Dir, in)
	if v.Type != nil {
		v.Meaning = m
		p.next()
	} else if m == spec.Self {
		p.fail(p.tok, badMeaning, "no table says what type self has").Advise(`give a table "self: TYPE*", or write "self as TYPE*"`)
	} else if m == spec.This {
		p.fail(p.tok, badMeaning, "this needs a type here: alone, it stands for the table that it is in, if that has a tag").Advise(`write "this as" and the object's type`)
	}
	return v.Type != nil
}

func (p *typeParser) option(v *spec.Value) {
	key := p.next()
	if !p.accept("=") {
		fix := "a type holds no name; after it come only " + oneOf(optionWords) + ", as in len=count"
		if slices.Contains(modifierWords, key.text) {
			fix = "put " + key.text + " first"
		}
		p.fail(key, badSyntax, "%q follows the end of the type", key.text).Advise("%s", fix)
		return
	}
	start := p.tok
	switch key.text {
	case "len":
		if p.peek(1) != "*" && p.peek(1) != "." {
			v.Len = p.siblingName()
		} else {
			v.Product = p.product()
		}
	case "each":
		v.Each = p.product()
	case "to":
		v.To = p.choice()
	case "id":
		v.KeyedBy = p.siblingName()
	case "below":
		v.CountedBy = p.reference()
	case "from":
		v.TakenFrom = p.reference()
	case "example":
		v.Example = p.example(v)
	case "free":
		v.FreedBy = p.reference()
	case "stride":
		v.Stride = p.siblingName()
	case "count":
		v.Count = p.positive()
	case "max":
		v.Max = p.positive()
	case "lifetime":
		word := p.next().text
		if p.accept("-") {
			word += "-" + p.next().text
		}
		v.Lifetime = spec.Lifetime(max(slices.Index(spec.LifetimeWords, word), 0))
		if v.Lifetime == spec.LifetimeUnstated {
			p.fail(start, badValue, "lifetime cannot be %q", word).Advise("%s", p.Suggest(word, slices.Values(spec.LifetimeWords), "write "+oneOf(spec.LifetimeWords)))
		}
	default:
		p.fail(key, badKey, "a type has no key %q", key.text).Advise("%s", p.Suggest(key.text, slices.Values(optionWords), "use "+oneOf(optionWords)))
	}
}

func (p *typeParser) siblingName() string {
	if _, err := strconv.Atoi(p.tok.text); err == nil {
		p.fail(p.tok, badValue, "this key takes the name of a parameter or field").Advise("write count=N for a fixed number of elements")
	} else if !isIdentifier(p.tok.text) {
		p.unexpected("the name of a parameter or field")
	}
	return p.next().text
}

// example reads a number, or for a string one in double quotes.
func (p *typeParser) example(v *spec.Value) *spec.Literal {
	start := p.tok
	if text, err := strconv.Unquote(start.text); err == nil && start.text[0] == '"' && v.Meaning == spec.String {
		return &spec.Literal{Kind: spec.TextLiteral, Text: text, C: p.next().text}
	}
	if !isNumber(v.Type) {
		p.fail(start, badMeaning, "%s is no example of %s", start.text, v.Type).Advise("give one only to a number, or in double quotes to a string")
		return nil
	}
	number, _ := spec.LinuxAMD64.Number(v.Type)
	value := p.api.calculator(p.scanner, nil).unary()
	if !number.Float && (value.Kind != spec.IntLiteral || !holds(number, value)) {
		p.fail(start, badMeaning, "the example does not fit %s", v.Type).Advise("write a whole number in its range")
	}
	value = spec.LinuxAMD64.Convert(value, number.Canonical)
	if value.C = spellInteger(value.Int, false); number.Float {
		value.C = strconv.FormatFloat(value.Float, 'g', -1, 64)
	} else if value.Huge() {
		value.C = strconv.FormatUint(uint64(value.Int), 10) + "u"
	}
	return &value
}

// reference reads NAME or OWNER.NAME.
func (p *typeParser) reference() string {
	name := p.siblingName()
	if p.accept(".") {
		name += "." + p.siblingName()
	}
	return name
}

// product reads factors between stars, and multiplies out those that are constant.
func (p *typeParser) product() spec.Product {
	var names []string
	start, constant := p.tok, 1
	for more := true; more; more = p.accept("*") {
		sym := p.api.loader.names[p.tok.text]
		if isIdentifier(p.tok.text) && (sym == nil || sym.kind != "const" && sym.value == nil) {
			names = append(names, p.reference())
		} else if constant *= p.positive(); constant > MaxTypeSize {
			p.fail(start, pastLimit, "the constants in this length multiply to more than %d", MaxTypeSize).Advise("write smaller ones")
		}
	}
	return spec.NewProduct(names, constant)
}

// choice reads the names of types, or the word string, between bars.
func (p *typeParser) choice() *spec.Choice {
	choice := new(spec.Choice)
	for more := true; more; more = p.accept("|") {
		start, t := p.tok, impliedType(spec.String, spec.In, nil)
		if p.api.isTypeName(start.text) || !p.accept(spec.String.String()) {
			t = p.specifiers()
		}
		held := t.Struct()
		switch {
		case !isNumber(t) && !isByte(t.Pointee()) && (held == nil || held.Opaque):
			p.fail(start, badMeaning, "%s is no number, struct or string", t).Advise("list only those after to=")
		case slices.ContainsFunc(choice.Types, func(other *spec.Type) bool { return other.String() == t.String() }):
			p.fail(start, duplicate, "%s is listed twice", start.text).Advise("keep one of the two")
		}
		choice.Types = append(choice.Types, t)
	}
	return choice
}

func (p *typeParser) positive() int {
	start := p.tok
	n := p.api.calculator(p.scanner, nil).unary()
	if n.Kind != spec.IntLiteral || n.Int < 1 || n.Int > MaxTypeSize {
		p.fail(start, badValue, "%s is not a number of elements", start.text).Advise("write a whole number from 1 to %d", MaxTypeSize)
	}
	return int(n.Int)
}

// selfType reads the type that a table gives its self.
func (a *apiLoader) selfType(n *yaml.Node) *spec.Type {
	p := &typeParser{scanner: a.scan(n, "self"), api: a}
	t := p.cType(nil)
	if p.tok.text != "" || t.Pointee() == nil {
		p.fail(token{}, badType, "self must be a pointer type and nothing more").Advise("point to an opaque type, as in demo_plugin*")
	}
	if p.failed {
		return brokenType
	}
	return t
}
