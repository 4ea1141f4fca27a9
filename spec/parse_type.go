package spec

import (
	"slices"
	"strings"
)

// brokenType stands for a type that has been reported. Checks pass over it.
var brokenType = &Type{Kind: Basic, Scalar: "int"}

func (t *Type) broken() bool { return t.Underlying() == brokenType }

func pointerTo(t *Type) *Type { return &Type{Kind: Pointer, Elem: t} }

// typeParser reads a C type and links the names in it.
type typeParser struct {
	*scanner
	api     *apiLoader
	user    *Item   // what has the type
	inPlace *Struct // what a bare "struct" or "union" stands for
}

// cType reads a type with a declarator, which declares a name only in a parameter list.
func (p *typeParser) cType(name *string) *Type {
	start, convention := p.tok, p.convention()
	base := p.specifiers()
	t := p.declarator(name)(base)
	if convention != "" && t.Func != nil {
		t.Func.Convention = convention
	} else if convention != "" {
		p.fail(start, badType, "only a function has a calling convention").fix("for a pointer to one, write it before the star: int (__attribute__((%s)) *)(void)", convention)
	}
	return t
}

func (p *typeParser) qualifiers(t *Type) {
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

func (p *typeParser) specifiers() *Type {
	t := &Type{Kind: Named}
	p.qualifiers(t)
	switch word := p.tok; {
	case p.accept("void"):
		t.Kind = Void
	case isTagKeyword(word.text):
		t.Decl = p.tagged(p.next().text)
	case p.api.isTypeName(word.text) && !slices.Contains(scalarKeywords, word.text):
		t.Decl = p.link(p.next(), p.api.loader.names[word.text])
	default:
		if t.Kind, t.Scalar = Basic, p.scalarType(); t.Scalar == "" {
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
func (s *scanner) scalarType() Scalar {
	start := s.tok
	var words []string
	for slices.Contains(scalarKeywords, s.tok.text) {
		words = append(words, s.next().text)
	}
	switch {
	case words != nil:
	case s.accept("_Bool"):
		return "bool"
	case Scalar(start.text).Known():
		return Scalar(s.next().text)
	default:
		return ""
	}
	name := ScalarNamed(words)
	if !name.Known() {
		s.fail(start, badType, "C has no type %q", strings.Join(words, " ")).fix("use a type of <stdint.h>, such as uint32_t")
		return "int"
	}
	return name
}

func (s *symbol) isType() bool {
	switch s.decl.(type) {
	case *Enum, *Struct, *Alias, *Unsupported:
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
		p.fail(name, badName, "%s is only a tag", name.text).fix("write %s %[2]s", l.tags[name.text].tagKeyword(), name.text)
	case l.names[name.text] != nil:
		p.fail(name, badName, "%s is not a type that a spec can use, but the %s at %s", name.text, l.names[name.text].kind, l.names[name.text].pos).fix("name a type")
	case slices.Contains(meaningWords, name.text):
		p.fail(name, badType, "%s is a meaning, and needs a C type here", name.text).fix(`write "%s as" and the type, such as int32_t`, name.text)
	default:
		known := p.api.visibleNames(l.names, (*symbol).isType, builtinTypeWords()...)
		p.fail(name, badName, "there is no type named %s", name.text).fix("%s", p.suggest(name.text, known, `declare it under "decls"`))
	}
}

func builtinTypeWords() []string {
	words := slices.Concat(meaningWords, modifierWords, []string{"void", "const"})
	for scalar := range LinuxAMD64.scalars {
		words = append(words, string(scalar))
	}
	return words
}

func (s *symbol) tagKeyword() string {
	if decl, ok := s.decl.(*Struct); ok {
		return decl.Keyword()
	}
	return "enum"
}

func (p *typeParser) tagged(keyword string) Decl {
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
		p.fail(name, badName, "there is no %s %s", keyword, name.text).fix("%s", p.suggest(name.text, known, `declare it under "decls"`))
	case sym.kind != "unsupported" && sym.tagKeyword() != keyword:
		p.fail(name, badName, "%s is not declared with %s", name.text, keyword).fix("write %s %s", sym.tagKeyword(), name.text)
	default:
		return p.link(p.next(), sym)
	}
	return nil
}

func (p *typeParser) link(name token, sym *symbol) Decl {
	pos := p.at(name)
	s, _ := sym.decl.(*Struct)
	usableEarly := s != nil && s.Naming != TypedefOnly // C can declare a tag ahead
	if !p.api.canSee(name.text, sym, pos) || !usableEarly && !p.api.define(sym, pos) {
		p.stop()
	}
	p.api.checkAge(p.user, sym, pos)
	return sym.decl
}

// declarator returns the function that derives the declared type from the
// type to its left.
func (p *typeParser) declarator(name *string) func(*Type) *Type {
	outer := p.depth
	defer func() { p.depth = outer }()
	p.nest()

	var derived []*Type // innermost first, each still without what it is derived from
	for p.accept("*") {
		p.nest()
		derived = append(derived, &Type{Kind: Pointer})
		p.qualifiers(derived[len(derived)-1])
	}
	inner, convention := func(t *Type) *Type { return t }, ""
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
	return func(t *Type) *Type {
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

func (p *typeParser) suffix(convention string) *Type {
	if p.accept("(") {
		return &Type{Kind: Function, Func: p.parameters(convention)}
	}
	p.expect("[")
	if p.accept("]") {
		return &Type{Kind: Array, Len: -1}
	}
	start := p.tok
	length := p.api.calculator(p.scanner, nil).expression()
	if length.Kind != IntLiteral || length.Int < 0 || length.Int > MaxTypeSize {
		p.fail(start, badType, "an array cannot have this length").fix("write a whole number from 1 to %d", MaxTypeSize)
	}
	p.expect("]")
	return &Type{Kind: Array, Len: int(length.Int)}
}

func (p *typeParser) parameters(convention string) *Signature {
	sig := &Signature{Convention: convention}
	if p.tok.text == "void" && p.peek(1) == ")" {
		p.next()
	}
	for more := p.tok.text != ")"; more; more = p.accept(",") {
		if sig.Variadic = p.accept("..."); sig.Variadic {
			break
		}
		start := p.tok
		param := &Param{Pos: p.at(start)}
		if param.Type = p.cType(&param.Name); param.Type.Underlying().Kind == Void {
			p.fail(start, badType, "a parameter cannot be void").fix("remove it, or write void*")
		}
		param.Enum = param.Type.Enum()
		sig.Params = append(sig.Params, param)
	}
	p.expect(")")
	return sig
}

// derive completes t, which is a pointer to, an array of or a function returning from.
func (p *typeParser) derive(t, from *Type, at token) *Type {
	switch kind := from.Underlying().Kind; {
	case p.failed:
	case t.Kind == Function && (kind == Array || kind == Function):
		p.fail(at, badType, "a function cannot return %s", from).fix("return a pointer")
	case t.Kind == Array && !p.api.requireComplete(from, p.at(at)):
		p.stop()
	case t.Kind == Array && int64(p.api.loader.layout.Of(from).Size)*int64(t.Len) > MaxTypeSize:
		p.fail(at, pastLimit, "the array is larger than %d bytes", MaxTypeSize).fix("pass a pointer and a length")
	case t.Kind == Function:
		t.Func.Result = Value{Type: from, Enum: from.Enum()}
		return t
	default:
		t.Elem = from
		return t
	}
	return brokenType
}

// requireComplete reports whether t can be held by value, and defines it if need be.
func (a *apiLoader) requireComplete(t *Type, pos Pos) bool {
	under := t.Underlying()
	if s := t.Struct(); s != nil && !s.Opaque {
		return s.Naming == Untagged || a.define(a.loader.symbols[s], pos)
	} else if s != nil || under.Kind == Void || under.Kind == Function || under.Kind == Array && under.Len < 0 {
		a.errorf(pos, badType, "%s has no size, so nothing can hold it by value", t).fix("use a pointer to it")
		return false
	}
	return true
}
