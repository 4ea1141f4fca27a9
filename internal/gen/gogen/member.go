package gogen

import (
	"fmt"
	"slices"
	"strconv"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// member is a C value that generated code reads or writes: a parameter, a
// result, a field, or what an out parameter points to.
type member struct {
	*contract.Value
	goName string
	source string // the Go value from which it is written, if that is not goName

	// It lives in a word of a call, or in memory.
	word, at string

	siblings group
	form     *form  // nil if Go cannot express it
	hidden   bool   // a sibling's Go value stands for it too, or generated code fills it in
	local    string // a variable that holds a count, so that memory is read only once

	// calleeTrusts is set for an argument whose callee may be C that makes no checks.
	calleeTrusts bool
}

// group is a call's arguments or a record's fields.
type group []*member

// of returns the member that stands for v, or nil.
func (all group) of(v *contract.Value) *member {
	if v == nil {
		return nil
	}
	if v.Index < len(all) && all[v.Index].Value == v {
		return all[v.Index]
	}
	i := slices.IndexFunc(all, func(m *member) bool { return m.Value == v })
	if i < 0 {
		return nil
	}
	return all[i]
}

// number is the Go type of a C number.
type number struct {
	name          string
	size          int
	signed, float bool
}

// constant spells i as a goType that is laid out as n, where C would wrap a negative one round.
func (n number) constant(goType string, i int64) string {
	if i < 0 && !n.signed && !n.float {
		return fmt.Sprintf("^%s(%d)", goType, ^i)
	}
	return fmt.Sprintf("%s(%d)", goType, i)
}

// numberOf returns the Go type of t, if it is a long, or a number of one size on every target.
func numberOf(t *spec.Type) (number, bool) {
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
	info.Signed = info.Signed && t.Scalar != "char"
	return goNumber(info), true
}

func goNumber(info spec.ScalarInfo) number {
	n := number{name: "uint", size: info.Size, signed: info.Signed, float: info.Float}
	switch {
	case n.float:
		n.name = "float"
	case n.signed:
		n.name = "int"
	}
	n.name += strconv.Itoa(8 * n.size)
	return n
}

// rawNumber is the name of numberOf, or "".
func rawNumber(t *spec.Type) string {
	n, _ := numberOf(t)
	return n.name
}

var longs = map[spec.Scalar]string{"long": "cabi.Long", "unsigned long": "cabi.ULong"}

// floatBits is "32" for a float, "64" for a double and otherwise empty.
func floatBits(t *spec.Type) string {
	switch t.Underlying().Scalar {
	case "float":
		return "32"
	case "double":
		return "64"
	}
	return ""
}

// as reads m as a Go type of the same layout.
func (m *member) as(goType string) string {
	if m.at != "" {
		return "cabi.Load[" + goType + "](" + m.at + ")"
	}
	bits := floatBits(m.Type)
	switch {
	case bits == "":
		return goType + "(" + m.word + ")"
	case m.Type.Kind == spec.Named:
		return goType + "(" + m.word + ".Float" + bits + "())"
	}
	return m.word + ".Float" + bits + "()"
}

func (m *member) address() string { return m.as("cabi.Address") }

// pointer is m as something to compare with 0.
func (m *member) pointer() string {
	if m.word != "" {
		return m.word
	}
	return m.address()
}

// count reads a length, a stride or a size as an int. It is "" if Go cannot.
func (m *member) count() string {
	if m == nil || m.Place != nil && m.Field.Bitfield || rawNumber(m.Integer().Type) == "" {
		return ""
	}
	switch raw := rawNumber(m.Integer().Type); {
	case m.local != "":
		return m.local
	case m.Shape == contract.Pointer:
		return fmt.Sprintf("cabi.LoadCount[%s](%s)", raw, m.address())
	default:
		return "int(" + m.as(raw) + ")"
	}
}

// setCount is the reverse of count.
func (m *member) setCount(n string) store {
	if m.word != "" {
		return store{m, n}
	}
	return store{m, rawNumber(m.Type) + "(" + n + ")"}
}

// toWord returns the word that carries a value of m's C type.
func (m *member) toWord(value string) string {
	if m.form != nil && m.form.inWord {
		return value
	}
	if bits := floatBits(m.Type); bits != "" && m.Type.Kind == spec.Named {
		value = "float" + bits + "(" + value + ")"
	}
	return rawWord(m.Type, value)
}

func rawWord(t *spec.Type, value string) string {
	if bits := floatBits(t); bits != "" {
		return "cabi.Float" + bits + "Word(" + value + ")"
	}
	return "cabi.Word(" + value + ")"
}

// store is one step of writing a Go value: a member's new value, which has its
// exact size, or else a statement.
type store struct {
	to    *member
	value string
}

// statements performs stores to members in memory.
func statements(stores []store) (b body) {
	for _, s := range stores {
		if s.to == nil {
			b.add(s.value)
		} else {
			b.add(call("cabi.Store", s.to.at, s.value))
		}
	}
	return b
}

// byTarget spells a number that may differ between targets.
func byTarget(measure func(target int) int) string {
	var all []string
	for target := range spec.Targets {
		all = append(all, strconv.Itoa(measure(target)))
	}
	if !slices.ContainsFunc(all, func(n string) bool { return n != all[0] }) {
		return all[0]
	}
	return call("cabi.ByTarget", all...)
}

func sizeOf(r *contract.Record) string {
	return byTarget(func(t int) int { return r.Layouts[t].Size })
}

func minSizeOf(r *contract.Record) string {
	return byTarget(func(t int) int { return r.Layouts[t].MinSize })
}

// fieldAt returns the address of a field of the record at p.
func fieldAt(p string, v *contract.Value) string {
	offset := byTarget(func(t int) int { return v.At[t].Offset })
	if offset == "0" {
		return p
	}
	return p + ".Add(" + offset + ")"
}

// sizeField returns that of the record at p.
func sizeField(r *contract.Record, p string) *member {
	return &member{Value: r.SizeField, at: fieldAt(p, r.SizeField)}
}
