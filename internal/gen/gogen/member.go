package gogen

import (
	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// member is a C value that generated code reads or writes: a parameter, a
// result, a field, or what an out parameter points to.
type member struct {
	*spec.Value
	name   string // in C
	goName string

	// It lives in a word of a call, or in memory.
	word, at jen.Code

	siblings group
	form     *form // nil if Go cannot express it
	hidden   bool  // a sibling's Go value stands for it too, or generated code fills it in
}

// group is a signature's parameters or a struct's fields.
type group []*member

func (all group) named(name string) *member {
	for _, m := range all {
		if m.name == name {
			return m
		}
	}
	return nil
}

// only returns the one member that matches, or nil if there are none or several.
func (all group) only(match func(*member) bool) (found *member) {
	for _, m := range all {
		if match(m) {
			if found != nil {
				return nil
			}
			found = m
		}
	}
	return found
}

// length returns the sibling that counts m's elements and no other member's.
func (m *member) length() *member {
	if m.Len == "" || m.siblings.only(func(s *member) bool { return s.Len == m.Len }) != m {
		return nil
	}
	return m.siblings.named(m.Len)
}

// context returns the sibling that the callback m is called with, if any.
func (m *member) context() *member {
	if m.Type.Callback() == nil || m.siblings.only(func(s *member) bool { return s.Type.Callback() != nil }) != m {
		return nil
	}
	return m.siblings.only(func(s *member) bool { return s.Meaning == spec.Context })
}

// number is the Go type of a C number.
type number struct {
	name          string
	size          int
	signed, float bool
}

// numberOf returns the Go type of t, if it is a long, or a number of one size on every target.
func (g *generator) numberOf(t *spec.Type) (number, bool) {
	t = t.Underlying()
	if e := t.Enum(); e != nil {
		return enumNumber(e), true
	}
	if t.Kind != spec.Basic {
		return number{}, false
	}
	info := spec.Targets[0].Scalar(t.Scalar)
	if name := longs[t.Scalar]; name != "" {
		return number{name: name, size: info.Size, signed: info.Signed}, true
	}
	for _, target := range spec.Targets {
		if target.Scalar(t.Scalar).Size != info.Size || info.Size > 8 {
			return number{}, false
		}
	}
	n := number{size: info.Size, signed: info.Signed && t.Scalar != "char", float: info.Float}
	n.name = "uint" + bitsIn[n.size]
	switch {
	case n.float:
		n.name = "float" + bitsIn[n.size]
	case n.signed:
		n.name = "int" + bitsIn[n.size]
	}
	return n, true
}

func (n number) goType() jen.Code { return src("$", n.name) }

var longs = map[spec.Scalar]string{"long": "cabi.Long", "unsigned long": "cabi.ULong"}

var bitsIn = map[int]string{1: "8", 2: "16", 4: "32", 8: "64"}

// floatBits is "32" for a float, "64" for a double and otherwise empty.
func floatBits(t *spec.Type) string {
	return map[spec.Scalar]string{"float": "32", "double": "64"}[t.Underlying().Scalar]
}

// as reads m as a Go type of the same layout.
func (m *member) as(goType jen.Code) jen.Code {
	if m.at != nil {
		return src("cabi.Load[$]($)", goType, m.at)
	}
	bits := floatBits(m.Type)
	if bits == "" {
		return src("$($)", goType, m.word)
	}
	value := src("$.$()", m.word, "Float"+bits)
	if m.Type.Kind == spec.Named {
		return src("$($)", goType, value)
	}
	return value
}

func (m *member) address() jen.Code { return m.as(src("cabi.Address")) }

func (m *member) isNull() jen.Code {
	if m.word != nil {
		return src("$ == 0", m.word)
	}
	return src("$ == 0", m.address())
}

// toWord returns the word that carries a value of m's C type.
func (m *member) toWord(value jen.Code) jen.Code {
	if m.form != nil && m.form.inWord {
		return value
	}
	if bits := floatBits(m.Type); bits != "" && m.Type.Kind == spec.Named {
		value = src("$($)", "float"+bits, value)
	}
	return rawWord(m.Type, value)
}

// store is one step of writing a Go value: a member's new value, which has its
// exact size, or else a statement.
type store struct {
	to    *member
	value jen.Code
}

// statements performs stores to members in memory.
func statements(stores []store) (b body) {
	for _, s := range stores {
		if s.to == nil {
			b = append(b, s.value)
		} else {
			b.add("cabi.Store($, $)", s.to.at, s.value)
		}
	}
	return b
}
