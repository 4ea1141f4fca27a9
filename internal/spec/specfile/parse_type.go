package specfile

import (
	"slices"
	"strings"

	"abikit/internal/spec"
)

// brokenType stands for a type that has been reported. Checks pass over it.
var brokenType = &spec.Type{Kind: spec.Basic, Scalar: "int"}

func isBroken(t *spec.Type) bool { return t.Underlying() == brokenType }

// typeParser reads a C type and links the names in it.
type typeParser struct {
	*scanner
	api     *apiLoader
	user    *spec.Item   // what has the type
	inPlace *spec.Struct // what a bare "struct" or "union" stands for
}

// cType reads a type with a declarator, which declares a name only in a parameter list.
func (p *typeParser) cType(name *string) *spec.Type {
	start, convention := p.tok, p.convention()
	base := p.specifiers()
	t := p.declarator(name)(base)
	if convention != "" && t.Func != nil {
		t.Func.Convention = convention
	} else if convention != "" {
		p.fail(start, badType, "only a function has a calling convention").Advise("for a pointer to one, write it before the star: int (__attribute__((%s)) *)(void)", convention)
	}
	return t
}

func (p *typeParser) qualifiers(t *spec.Type) {
	for {
		switch {
		case p.accept("const"):
			t.Const = true
		case p.accept("volatile"):
			t.Volatile = true
		default:
			return
		}
	}
}

func (p *typeParser) specifiers() *spec.Type {
	t := &spec.Type{Kind: spec.Named}
	p.qualifiers(t)
	switch word := p.tok; {
	case p.accept("void"):
		t.Kind = spec.Void
	case isTagKeyword(word.text):
		t.Decl = p.tagged(p.next().text)
	case p.api.isTypeName(word.text) && !slices.Contains(spec.ScalarKeywords, word.text):
		t.Decl = p.link(p.next(), p.api.loader.names[word.text])
	default:
		t.Kind, t.Scalar = spec.Basic, p.scalarType()
		if t.Scalar == "" {
			p.unknownType()
		}
		p.api.include(t.Scalar)
	}
	p.qualifiers(t)
	if p.failed {
		return brokenType
	}
	return t
}

func isTagKeyword(word string) bool { return word == "struct" || word == "union" || word == "enum" }

// scalarType reads a scalar's name in any of C's spellings, if one comes next.
func (s *scanner) scalarType() spec.Scalar {
	start := s.tok
	var words []string
	for slices.Contains(spec.ScalarKeywords, s.tok.text) {
		words = append(words, s.next().text)
	}
	switch {
	case words != nil:
	case s.accept("_Bool"):
		return "bool"
	case spec.Scalar(start.text).Known():
		return spec.Scalar(s.next().text)
	default:
		return ""
	}
	name := spec.ScalarNamed(words)
	if !name.Known() {
		s.fail(start, badType, "C has no type %q", strings.Join(words, " ")).Advise("use a type of <stdint.h>, such as uint32_t")
		return "int"
	}
	return name
}

func (s *symbol) isType() bool {
	switch s.decl.(type) {
	case *spec.Enum, *spec.Struct, *spec.Alias, *spec.Unsupported:
		return s.value == nil
	}
	return false
}

func (a *apiLoader) isTypeName(name string) bool {
	sym := a.loader.names[name]
	return sym != nil && sym.isType()
}

func (p *typeParser) unknownType() {
	name, l := p.tok, p.api.loader
	switch {
	case !isIdentifier(name.text):
		p.unexpected("a type")
	case l.tags[name.text] != nil:
		p.fail(name, badName, "%s is only a tag", name.text).Advise("write %s %[2]s", l.tags[name.text].tagKeyword(), name.text)
	case l.names[name.text] != nil:
		p.fail(name, badName, "%s is not a type that a spec can use, but the %s at %s", name.text, l.names[name.text].kind, l.names[name.text].pos).Advise("name a type")
	case slices.Contains(spec.MeaningWords, name.text):
		p.fail(name, badType, "%s is a meaning, and needs a C type here", name.text).Advise(`write "%s as" and the type, such as int32_t`, name.text)
	default:
		known := p.api.visibleNames(l.names, (*symbol).isType, builtinTypeWords()...)
		p.fail(name, badName, "there is no type named %s", name.text).Advise("%s", p.Suggest(name.text, known, `declare it under "decls"`))
	}
}

func builtinTypeWords() []string {
	words := slices.Concat(spec.MeaningWords, modifierWords, []string{"void", "const"})
	for _, scalar := range spec.Scalars() {
		words = append(words, string(scalar))
	}
	return words
}

func (s *symbol) tagKeyword() string {
	if decl, ok := s.decl.(*spec.Struct); ok {
		return decl.Keyword()
	}
	return "enum"
}

func (p *typeParser) tagged(keyword string) spec.Decl {
	name, tags := p.tok, p.api.loader.tags
	if !isIdentifier(name.text) || p.peek(1) == "=" || name.text == "const" {
		if p.inPlace == nil || p.inPlace.Keyword() != keyword {
			p.unexpected("the " + keyword + "'s tag")
		}
		decl := p.inPlace
		p.inPlace = nil
		return decl
	}
	switch sym := tags[name.text]; {
	case sym == nil:
		known := p.api.visibleNames(tags, (*symbol).isType)
		p.fail(name, badName, "there is no %s %s", keyword, name.text).Advise("%s", p.Suggest(name.text, known, `declare it under "decls"`))
	case sym.kind != "unsupported" && sym.tagKeyword() != keyword:
		p.fail(name, badName, "%s is not declared with %s", name.text, keyword).Advise("write %s %s", sym.tagKeyword(), name.text)
	default:
		return p.link(p.next(), sym)
	}
	return nil
}

func (p *typeParser) link(name token, sym *symbol) spec.Decl {
	pos := p.at(name)
	s, _ := sym.decl.(*spec.Struct)
	usableEarly := s != nil && s.Naming != spec.TypedefOnly // C can declare a tag ahead
	if !p.api.canSee(name.text, sym, pos) || !usableEarly && !p.api.define(sym, pos) {
		p.stop()
	}
	p.api.checkAge(p.user, sym, pos)
	return sym.decl
}

// declarator returns the function that derives the declared type from the
// type to its left.
func (p *typeParser) declarator(name *string) func(*spec.Type) *spec.Type {
	outer := p.depth
	defer func() { p.depth = outer }()
	p.nest()

	var derived []*spec.Type // innermost first, each still without what it is derived from
	for p.accept("*") {
		p.nest()
		derived = append(derived, &spec.Type{Kind: spec.Pointer})
		p.qualifiers(derived[len(derived)-1])
	}
	inner, convention := func(t *spec.Type) *spec.Type { return t }, ""
	if after := p.peek(1); p.tok.text == "(" && (after == "*" || after == "(" || after == "__attribute__") {
		p.next()
		convention = p.convention()
		inner = p.declarator(name)
		p.expect(")")
	} else if name != nil && isIdentifier(p.tok.text) {
		*name = p.next().text
	}
	start, pointers := p.tok, len(derived)
	for p.tok.text == "[" || p.tok.text == "(" {
		p.nest()
		derived = slices.Insert(derived, pointers, p.suffix(convention))
	}
	return func(t *spec.Type) *spec.Type {
		for _, d := range derived {
			t = p.derive(d, t, start)
		}
		return inner(t)
	}
}

func (p *typeParser) convention() (name string) {
	if !p.accept("__attribute__") {
		return ""
	}
	p.expect("(")
	p.expect("(")
	if !isIdentifier(p.tok.text) {
		p.unexpected("a calling convention")
	}
	name = p.next().text
	p.expect(")")
	p.expect(")")
	return name
}

func (p *typeParser) suffix(convention string) *spec.Type {
	if p.accept("(") {
		return &spec.Type{Kind: spec.Function, Func: p.parameters(convention)}
	}
	p.expect("[")
	if p.accept("]") {
		return &spec.Type{Kind: spec.Array, Len: -1}
	}
	start := p.tok
	length := p.api.calculator(p.scanner, nil).expression()
	if length.Kind != spec.IntLiteral || length.Int < 0 || length.Int > MaxTypeSize {
		p.fail(start, badType, "an array cannot have this length").Advise("write a whole number from 1 to %d", MaxTypeSize)
	}
	p.expect("]")
	return &spec.Type{Kind: spec.Array, Len: int(length.Int)}
}

func (p *typeParser) parameters(convention string) *spec.Signature {
	sig := &spec.Signature{Convention: convention}
	if p.tok.text == "void" && p.peek(1) == ")" {
		p.next()
	}
	for more := p.tok.text != ")"; more; more = p.accept(",") {
		sig.Variadic = p.accept("...")
		if sig.Variadic {
			break
		}
		start := p.tok
		param := &spec.Param{Pos: p.at(start)}
		param.Type = p.cType(&param.Name)
		if param.Type.Underlying().Kind == spec.Void {
			p.fail(start, badType, "a parameter cannot be void").Advise("remove it, or write void*")
		}
		param.Enum = param.Type.Enum()
		sig.Params = append(sig.Params, param)
	}
	p.expect(")")
	return sig
}

// derive completes t, which is a pointer to, an array of or a function returning from.
func (p *typeParser) derive(t, from *spec.Type, at token) *spec.Type {
	switch kind := from.Underlying().Kind; {
	case p.failed:
	case t.Kind == spec.Function && (kind == spec.Array || kind == spec.Function):
		p.fail(at, badType, "a function cannot return %s", from).Advise("return a pointer")
	case t.Kind == spec.Array && !p.api.requireComplete(from, p.at(at)):
		p.stop()
	case t.Kind == spec.Array && int64(p.api.loader.layout.Of(from).Size)*int64(t.Len) > MaxTypeSize:
		p.fail(at, pastLimit, "the array is larger than %d bytes", MaxTypeSize).Advise("pass a pointer and a length")
	case t.Kind == spec.Function:
		t.Func.Result = spec.Value{Type: from, Enum: from.Enum()}
		return t
	default:
		t.Elem = from
		return t
	}
	return brokenType
}

// requireComplete reports whether t can be held by value, and defines it if need be.
func (a *apiLoader) requireComplete(t *spec.Type, pos spec.Pos) bool {
	under := t.Underlying()
	if s := t.Struct(); s != nil && !s.Opaque {
		return s.Naming == spec.Untagged || a.define(a.loader.symbols[s], pos)
	} else if s != nil || under.Kind == spec.Void || under.Kind == spec.Function || under.Kind == spec.Array && under.Len < 0 {
		a.Errorf(pos, badType, "%s has no size, so nothing can hold it by value", t).Advise("use a pointer to it")
		return false
	}
	return true
}
