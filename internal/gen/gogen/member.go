package gogen

import (
	"cmp"
	"fmt"
	"slices"

	"abikit/internal/contract"
	"abikit/internal/lists"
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
	countVar string // a variable that holds a count, so that memory is read only once

	// calleeTrusts is set for an argument whose callee may be C that makes no checks.
	calleeTrusts bool

	call     *contract.Call // of a parameter
	returned bool           // it is a result, whose siblings are the arguments
	outlives bool           // it is read after a call or from a table, so nothing says how long Go holds it
	whyRaw   string         // set if something about its call leaves it an address
}

// group is a call's arguments or a record's fields.
type group []*member

// of returns the member that stands for v, or nil.
func (all group) of(v *contract.Value) *member {
	switch {
	case v == nil:
		return nil
	case v.Index < len(all) && all[v.Index].Value == v: // so a large struct costs no search
		return all[v.Index]
	}
	return lists.Find(all, func(m *member) bool { return m.Value == v })
}

func (m *member) length() *member  { return m.siblings.of(m.Length) }
func (m *member) step() *member    { return m.siblings.of(m.Step) }
func (m *member) context() *member { return m.siblings.of(m.Context) }

// value is the Go expression from which m is written.
func (m *member) value() string { return cmp.Or(m.source, m.goName) }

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

// item names one pointer of an array, in the function that converts it.
const item = "item"

func (m *member) address() string {
	if m.word == item {
		return item
	}
	return m.as("cabi.Address")
}

// start returns the address of what m holds in place or points to.
func (m *member) start() string {
	if m.at != "" && m.Type.Pointee() == nil {
		return m.at
	}
	return m.address()
}

// raw reads m as the plain number that it is.
func (m *member) raw() string { return m.as(rawNumber(m.Type)) }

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
	case m.countVar != "":
		return m.countVar
	case m.Shape == contract.Pointer:
		return fmt.Sprintf("cabi.LoadCount[%s](%s)", raw, m.address())
	default:
		return "int(" + m.as(raw) + ")"
	}
}

// encodeCount is the reverse of count.
func (m *member) encodeCount(n string) string {
	if m.word != "" {
		return n
	}
	return rawNumber(m.Type) + "(" + n + ")"
}

// encode returns the C value of a Go one, with what that points to in arena.
func (m *member) encode(value, arena string) string { return fmt.Sprintf(m.form.write, value, arena) }

// store returns the statement that puts an encoded value in m's memory.
func (m *member) store(encoded string) string {
	if m.form != nil && m.form.inPlace {
		return encoded
	}
	return call("cabi.Store", m.at, encoded)
}

// toWord returns the word that carries a value of m's C type.
func (m *member) toWord(value string) string {
	if m.form.goType == "bool" && m.Shape == contract.Number { // it was encoded as one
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

// byTarget spells a value that may differ between targets.
func byTarget[T int | string](measure func(target int) T) string {
	var all []string
	for target := range spec.Targets {
		all = append(all, fmt.Sprintf("%#v", measure(target)))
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

func offsetOf(field *contract.Value) string {
	return byTarget(func(t int) int { return field.At[t].Offset })
}

// bytesOf returns the size of any value.
func bytesOf(v *contract.Value) string {
	return byTarget(func(t int) int { return spec.NewLayout(spec.Targets[t]).Of(v.Type).Size })
}

// declareSize returns the statement that names the size of r, as a constant if it is one.
func declareSize(r *contract.Record) string {
	if r.Uniform {
		return "const size = " + sizeOf(r)
	}
	return "size := " + sizeOf(r)
}

// fieldAt returns the address of a field of the record at p.
func fieldAt(p string, v *contract.Value) string {
	offset := offsetOf(v)
	if offset == "0" {
		return p
	}
	return p + ".Add(" + offset + ")"
}

// sizeField returns that of the record at p, which for a variant is its header's, or else nil.
func sizeField(r *contract.Record, p string) *member {
	if r.Header != nil {
		r = r.Header.Record
	}
	if r.SizeField == nil {
		return nil
	}
	return &member{Value: r.SizeField, at: fieldAt(p, r.SizeField)}
}

// storeSize returns the statement that sets the size field of the record at p.
func storeSize(r *contract.Record, p, size string) string {
	field := sizeField(r, p)
	return field.store(field.encodeCount(size))
}
