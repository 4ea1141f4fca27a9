package cexpr

import (
	"slices"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// parenthesizedType takes a type's name in parentheses, if one is next.
func (x *expression) parenthesizedType() *spec.Type {
	if x.Directive || x.peek() != "(" || x.at+1 == len(x.tokens) || x.tokens[x.at+1].Kind != clex.Ident {
		return nil
	}
	end := clex.Closing(x.tokens, x.at)
	if end < 0 {
		return nil
	}
	t := x.typeNamed(x.tokens[x.at+1 : end])
	if t != nil {
		x.at = end + 1
	}
	return t
}

// angledType takes the word and the <type> of a cast of C++, if they are next.
func (x *expression) angledType() *spec.Type {
	const longestName = 8
	rest := x.tokens[x.at:min(x.at+longestName+3, len(x.tokens))]
	end := slices.IndexFunc(rest, func(t clex.Token) bool { return t.Text == ">" })
	if x.Directive || end < 3 || rest[1].Text != "<" {
		return nil
	}
	t := x.typeNamed(rest[2:end])
	if t != nil {
		x.at += end + 1
	}
	return t
}

func (x *expression) typeNamed(name []clex.Token) *spec.Type {
	isQualifier := func(t clex.Token) bool { return t.Text == "const" || t.Text == "volatile" }
	if slices.ContainsFunc(name, isQualifier) {
		name = slices.DeleteFunc(slices.Clone(name), isQualifier)
	}
	stars := 0
	for ; clex.TextAt(name, len(name)-1) == "*"; stars++ {
		name = name[:len(name)-1]
	}
	var t *spec.Type
	if x.Type != nil && len(name) > 0 {
		t = x.Type(name)
	}
	if t == nil {
		t = builtinType(name)
	}
	for ; t != nil && stars > 0; stars-- {
		t = spec.PointerTo(t)
	}
	return t
}

func builtinType(name []clex.Token) *spec.Type {
	const longestName = 4 // unsigned long long int
	if len(name) > longestName {
		return nil
	}
	words := make([]string, len(name))
	for i, t := range name {
		words[i] = t.Text
	}
	switch s := spec.ScalarNamed(words); {
	case s == "void":
		return &spec.Type{}
	case s.Known():
		return &spec.Type{Kind: spec.Basic, Scalar: s}
	}
	return nil
}

func (x *expression) cast(at int, to *spec.Type, o operand) operand {
	target, value := x.Layout.Target, o.Literal
	if o.typ != nil {
		value = spec.Literal{Type: "uintptr_t", Int: o.Int}
	}
	info, isNumber := target.Number(to)
	switch {
	case o.object && o.typ.Underlying().Kind != spec.Array:
	case to.Pointee() != nil && value.Kind == spec.IntLiteral:
		return operand{Literal: value, typ: to}
	case to.Pointee() != nil && value.Kind == spec.TextLiteral:
		return o
	case isNumber && value.Kind != spec.TextLiteral && (info.Float || info.Size <= 8):
		scalar := to.Underlying().Scalar
		if scalar == "" { // an enum
			scalar = info.Canonical
		}
		return operand{Literal: target.Convert(value, scalar)}
	}
	return x.fail(at, BadValue, "this cast gives no constant", "cast a number to a type of at most 64 bits")
}

// measure takes sizeof or _Alignof with its operand.
func (x *expression) measure() operand {
	at, op := x.at, x.peek()
	x.at++
	t := x.parenthesizedType()
	if t == nil {
		switch o := x.nested(true, (*expression).prefixed); {
		case o.typ != nil:
			t = o.typ
		case o.Kind == spec.TextLiteral:
			t = &spec.Type{Kind: spec.Array, Len: len(o.Text) + 1, Elem: &spec.Type{Kind: spec.Basic, Scalar: "char"}}
		default:
			t = &spec.Type{Kind: spec.Basic, Scalar: o.Type}
		}
	}
	extent := x.Layout.Of(t)
	switch {
	case extent.Unknown:
		return x.fail(at, BadValue, "the size of "+t.String()+" is not known", "write a number")
	case op == "sizeof":
		return sizeOperand(int64(extent.Size))
	}
	return sizeOperand(int64(extent.Align))
}

func sizeOperand(n int64) operand { return operand{Literal: spec.Literal{Type: "size_t", Int: n}} }

// offset takes offsetof with its arguments.
func (x *expression) offset() operand {
	x.at++
	x.expect("(")
	start := x.at
	for x.at < len(x.tokens) && x.peek() != "," {
		x.at++
	}
	t := x.typeNamed(x.tokens[start:x.at])
	if t == nil {
		return x.fail(start, BadType, "offsetof needs a struct", "write a number")
	}
	x.expect(",")
	member := x.postfix(x.member(operand{typ: t, object: true}))
	x.expect(")")
	return sizeOperand(member.Int)
}

// postfix takes the members and elements that are picked from o.
func (x *expression) postfix(o operand) operand {
	for o.typ != nil {
		switch {
		case x.accept("."):
			o = x.member(o)
		case x.accept("->"):
			o = x.member(x.pointee(o, 0))
		case x.accept("["):
			index := x.number(x.nested(false, (*expression).conditional))
			x.expect("]")
			o = x.pointee(o, index.Int)
		default:
			return o
		}
	}
	return o
}

// pointee returns o[index].
func (x *expression) pointee(o operand, index int64) operand {
	if o.typ == nil || o.typ.Underlying().Elem == nil || o.object && o.typ.Pointee() != nil && x.idle == 0 {
		return x.expected("a constant address")
	}
	elem := o.typ.Underlying().Elem
	return operand{Literal: spec.Literal{Int: o.Int + index*int64(x.Layout.Of(elem).Size)}, typ: elem, object: true}
}

// member takes the name of one of o's members.
func (x *expression) member(o operand) operand {
	if o.object && !x.Layout.Of(o.typ).Unknown && x.at < len(x.tokens) {
		if f, offset := x.findField(o.typ.Struct(), x.peek()); f != nil && !f.Bitfield {
			x.at++
			return operand{Literal: spec.Literal{Int: o.Int + int64(offset)}, typ: f.Type, object: true}
		}
	}
	return x.expected("the name of a member")
}

// findField looks in s and in its anonymous members.
func (x *expression) findField(s *spec.Struct, name string) (_ *spec.Field, offset int) {
	if s == nil {
		return nil, 0
	}
	for i, f := range s.Fields {
		offset = x.Layout.Struct(s).Fields[i].Offset
		if f.Name == name {
			return f, offset
		}
		if f.Name == "" {
			if inner, within := x.findField(f.Type.Struct(), name); inner != nil {
				return inner, offset + within
			}
		}
	}
	return nil, 0
}
