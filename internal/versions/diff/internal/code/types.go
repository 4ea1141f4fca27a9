package code

import (
	"abikit/internal/clex"
	"abikit/internal/spec"
	"abikit/internal/spec/cexpr"
)

var (
	scalarWords = set("signed unsigned short long char int float double _Bool __int128")
	keywords    = set("sizeof return if else for while do switch case default goto break continue typedef extern static " +
		"struct union enum const volatile void")
)

func scalar(s spec.Scalar) *spec.Type { return &spec.Type{Kind: spec.Basic, Scalar: s} }

// unknownType stands for a type that the model lacks, or that a macro is given.
func unknownType(name string) *spec.Type {
	return &spec.Type{Kind: spec.Named, Decl: &spec.Unsupported{Item: spec.Item{Name: name}}}
}

func isUnknown(t *spec.Type) bool {
	_, unknown := t.Decl.(*spec.Unsupported)
	return unknown
}

// specifiers parses the type that tokens begin with, up to its declarator.
func (p *parser) specifiers(tokens []clex.Token) (t *spec.Type, rest []clex.Token) {
	var words []string
	var isConst, isVolatile bool
scan:
	for ; len(tokens) > 0 && tokens[0].Kind == clex.Ident; tokens = tokens[1:] {
		switch word := tokens[0].Text; {
		case word == "const" || word == "volatile":
			isConst, isVolatile = isConst || word == "const", isVolatile || word == "volatile"
		case scalarWords[word] && t == nil:
			words = append(words, word)
		case t != nil || words != nil:
			break scan
		case word == "void":
			t = &spec.Type{}
		case (word == "struct" || word == "union" || word == "enum") && len(tokens) > 1 && tokens[1].Kind == clex.Ident:
			tokens = tokens[1:]
			t = p.scope.Tag(tokens[0].Text)
			if t == nil {
				t = unknownType(word + " " + tokens[0].Text)
			}
		default:
			t = p.namedType(word)
			if t == nil {
				return nil, nil
			}
		}
	}
	if words != nil {
		t = scalar(spec.ScalarNamed(words))
	}
	if t == nil {
		return nil, nil
	}
	qualified := *t
	qualified.Const, qualified.Volatile = isConst, isVolatile
	return &qualified, tokens
}

func (p *parser) namedType(name string) *spec.Type {
	_, isConstant := p.scope.Constant(name)
	switch t := p.scope.Typedef(name); {
	case p.locals[name] != nil || keywords[name] || isConstant || p.scope.Symbol(name) != nil:
		return nil
	case t != nil:
		return t
	case spec.Scalar(name).Known():
		return scalar(spec.Scalar(name))
	}
	return unknownType(name)
}

// declarator parses stars, a name that may be missing or in parentheses, and
// array bounds. The type is nil if that is not what tokens begin with.
func (p *parser) declarator(t *spec.Type, tokens []clex.Token) (name string, _ *spec.Type, rest []clex.Token) {
	if t == nil {
		return "", nil, nil
	}
	for ; len(tokens) > 0 && (tokens[0].Text == "*" || tokens[0].Text == "const"); tokens = tokens[1:] {
		if tokens[0].Text == "*" {
			t = spec.PointerTo(t)
		}
	}
	if closingOr(tokens, 0) == 2 && tokens[0].Text == "(" && tokens[1].Kind == clex.Ident {
		name, tokens = tokens[1].Text, tokens[3:]
	} else if len(tokens) > 0 && tokens[0].Kind == clex.Ident && !keywords[tokens[0].Text] {
		name, tokens = tokens[0].Text, tokens[1:]
	}
	if end := closingOr(tokens, 0); end > 0 && tokens[0].Text == "[" {
		t = &spec.Type{Kind: spec.Array, Elem: t, Len: -1}
		if end > 1 {
			bound, err := p.evaluator(p.scope.Constant).Evaluate(tokens[1:end])
			t.Len = int(bound.Int)
			if err != nil {
				return "", nil, nil
			}
		}
		tokens = tokens[end+1:]
	}
	return name, t, tokens
}

// typeName returns the type that is all of tokens, or nil.
func (p *parser) typeName(tokens []clex.Token) *spec.Type {
	name, t, rest := p.declarator(p.specifiers(tokens))
	if name != "" || len(rest) > 0 {
		return nil
	}
	return t
}

// Type returns the type that a macro stands for, or nil.
func (d *Definition) Type() *spec.Type {
	t := (&parser{Definition: d}).typeName(d.body)
	if !d.Macro || d.Params >= 0 || t == nil || isUnknown(t) {
		return nil
	}
	return t
}

func (d *Definition) evaluator(name func(string) (spec.Literal, bool)) cexpr.Evaluator {
	return cexpr.Evaluator{Layout: d.scope.Layout(), Name: name, Type: func(name []clex.Token) *spec.Type {
		if len(name) == 2 {
			return d.scope.Tag(name[1].Text)
		}
		return d.scope.Typedef(clex.TextAt(name, 0))
	}}
}

// calleeOf returns the type of the function that n calls, if it is known.
func (p *parser) calleeOf(n *node) *spec.Signature {
	if n.typ != nil {
		if sig := n.typ.Underlying().Func; sig != nil {
			return sig
		}
		return n.typ.Callback()
	}
	text := p.scope.Text(n.text)
	if n.op != nameNode || text == "" || IsMacro(text) {
		return nil
	}
	inline := &parser{Definition: &Definition{scope: p.scope}, locals: map[string]*local{}}
	inline.head(n.text, withoutHints(clex.Tokens(text)))
	return inline.signature
}

// number describes an arithmetic type. The result is zero for any other, and for nil.
func (d *Definition) number(t *spec.Type) (info spec.ScalarInfo) {
	if t != nil {
		info, _ = d.scope.Layout().Target.Number(t)
	}
	return info
}

// pointee returns what a pointer or an array leads to, or nil.
func pointee(t *spec.Type) *spec.Type {
	if t == nil {
		return nil
	}
	return t.Underlying().Elem
}

// promoted returns the type that arithmetic on values of these types has, or nil.
func (d *Definition) promoted(types ...*spec.Type) *spec.Type {
	result := d.number(scalar("int"))
	for _, t := range types {
		switch info := d.number(t); {
		case info.Size == 0:
			return nil
		case info.Float != result.Float:
			if info.Float {
				result = info
			}
		case info.Size > result.Size, info.Size == result.Size && !info.Signed:
			result = info
		}
	}
	return scalar(result.Canonical)
}

// member finds a member, also within anonymous ones.
func member(s *spec.Struct, name string) *spec.Field {
	for _, f := range s.Fields {
		if f.Name == name {
			return f
		}
		if inner := f.Type.Struct(); f.Name == "" && inner != nil && member(inner, name) != nil {
			return member(inner, name)
		}
	}
	return nil
}

// sameType reports whether two types hold the same values in the same bits. It
// takes no notice of const.
func (d *Definition) sameType(a, b *spec.Type, sameName func(a, b string) bool) bool {
	if a == nil || b == nil || a.Volatile != b.Volatile {
		return a == b
	}
	if a.Decl != nil && b.Decl != nil && sameName(a.Decl.Info().Name, b.Decl.Info().Name) && a.Decl.Info().Name != "" {
		return true
	}
	a, b = a.Underlying(), b.Underlying()
	x, y := d.number(a), d.number(b)
	switch {
	case x.Size > 0 || y.Size > 0:
		return x.Size == y.Size && x.Signed == y.Signed && x.Float == y.Float && (x.Canonical == "bool") == (y.Canonical == "bool")
	case a.Kind != b.Kind:
		return false
	case a.Elem != nil:
		return a.Len == b.Len && d.sameType(a.Elem, b.Elem, sameName)
	case a.Decl != nil && a.Decl.Info().Name != "":
		return sameName(a.Decl.Info().Name, b.Decl.Info().Name)
	}
	return a.String() == b.String()
}

func equal(a, b string) bool { return a == b }
