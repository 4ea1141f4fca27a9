package gogen

import (
	"fmt"
	"slices"
	"strconv"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// form is how a member looks in Go, and the way there and back.
type form struct {
	goType string
	read   string // an expression
	write  string // a format that makes the C value of a Go value and an arena

	readInScratch string // if set, read without allocating, for a value that lasts as long as the arena scratch

	inPlace  bool   // write is a statement that fills the member's memory by itself
	fallible bool   // read checks the records that it reaches, and also gives an error
	follows  bool   // read follows a pointer
	borrows  bool   // what read gives points into C's memory
	lends    bool   // write only lends a slice, and so needs no room in its arena
	deep     bool   // it is an array whose pointers are followed
	client   bool   // it is a table's client, which read makes with link
	whyRaw   string // why it is only an address, if the spec says more of it
}

// shape gives each member its form, and returns the first that needs one and has none.
func (g *generator) shape(all group) (formless *member) {
	for _, m := range all {
		m.siblings = all
	}
	for _, m := range all {
		m.form = g.formOf(m)
	}
	for _, m := range all {
		if m.factors() != nil { // only now is it known which of those are hidden
			m.form = g.formOf(m)
		}
	}
	for _, m := range all {
		if m.form == nil && !m.hidden {
			return m
		}
	}
	return nil
}

func (g *generator) formOf(m *member) *form {
	if m.Place != nil && m.Field.Bitfield {
		return nil
	}
	if m.whyRaw != "" {
		return g.rawForm(m, m.whyRaw)
	}
	if f := g.objectForm(m); f != nil {
		return f
	}
	switch m.Shape {
	case contract.Number:
		return g.numberForm(m)
	case contract.Text:
		return textForm(m)
	case contract.Pointer:
		return g.pointerForm(m)
	case contract.Array:
		return g.arrayForm(m)
	case contract.Span:
		return g.spanForm(m)
	case contract.List:
		return g.listForm(m)
	case contract.Buffer:
		return g.bufferForm(m)
	case contract.Choice:
		return g.choiceForm(m)
	case contract.Variant:
		return g.variantForm(m)
	case contract.Function:
		return g.callbackForm(m)
	case contract.Address:
		return g.rawForm(m, "")
	case contract.Inline:
		return g.inlineForm(m)
	case contract.Struct:
		return g.nestedForm(m)
	}
	return nil
}

// converted is the form of a member whose Go value is made from its C value.
func converted(m *member, goType, read, write string) *form {
	return &form{goType: goType, read: read, write: write, follows: m.IsData()}
}

// sameLayout is the form of a member whose Go type is laid out as its C type is.
func sameLayout(m *member, goType string) *form {
	return &form{goType: goType, read: m.as(goType), write: "%[1]s"}
}

func (g *generator) rawForm(m *member, why string) *form {
	f := sameLayout(m, g.plainType(m.Type))
	f.whyRaw = why
	return f
}

func (g *generator) numberForm(m *member) *form {
	n, ok := numberOf(m.Type)
	scalar := m.Type.Underlying().Scalar
	switch {
	case !ok:
		return nil
	case m.Meaning == spec.Bool || scalar == "bool":
		written := n.name
		if m.word != "" {
			written = "cabi.Word"
		}
		return converted(m, "bool", m.as(n.name)+" != 0", "cabi.Bool["+written+"](%[1]s)")
	case m.Meaning == spec.Packed:
		bits := strconv.Itoa(g.api.MinorBits)
		return converted(m, "cabi.Version", call("cabi.Unpack", m.as(n.name), bits), n.name+"(%[1]s.Pack("+bits+"))")
	case m.Enum == nil || !g.named(m.Enum):
		return sameLayout(m, g.plainType(m.Type))
	}
	enum := g.nameOf(m.Enum)
	if enumNumber(m.Enum).size != n.size || varying[scalar] != "" {
		return converted(m, enum, enum+"("+m.as(n.name)+")", n.name+"(%[1]s)")
	}
	return sameLayout(m, enum)
}

// plainType returns the Go type that is laid out as t is, or "" if there is none.
func (g *generator) plainType(t *spec.Type) string {
	if g.handleOf(t) != nil {
		return "cabi.Address"
	}
	if alias, ok := t.Decl.(*spec.Alias); ok {
		underlying := g.plainType(alias.Type)
		if underlying != "" && g.named(alias) && alias.Callback() == nil {
			return g.nameOf(alias)
		}
		return underlying
	}
	switch {
	case t.Kind == spec.Array:
		if elem := g.plainType(t.Elem); elem != "" && t.Len >= 0 {
			return fmt.Sprintf("[%d]%s", t.Len, elem)
		}
	case t.Callback() != nil:
		return "cabi.Func"
	case t.Kind == spec.Pointer:
		if s := t.Elem.Struct(); s != nil && s.Opaque && g.named(s) {
			return g.nameOf(s)
		}
		return "cabi.Address"
	case t.Enum() != nil && g.named(t.Decl):
		return g.nameOf(t.Decl)
	}
	return rawNumber(t)
}

func textForm(m *member) *form {
	if m.Null == spec.Nullable {
		return converted(m, "cabi.NullString", "cabi.NullableString("+m.address()+")", "%[2]s.NullableString(%[1]s)")
	}
	return converted(m, "string", "cabi.String("+m.address()+")", "%[2]s.String(%[1]s)")
}

func (g *generator) inlineForm(m *member) *form {
	length := m.Type.Underlying().Len
	size := strconv.Itoa(length)
	switch plain := g.plainType(m.Type); {
	case m.at == "" || length < 0:
		return nil
	case m.Meaning == spec.String && length > 0:
		return &form{goType: "string", read: call("cabi.InlineString", m.at, size), write: call("cabi.PutString", m.at, size, "%[1]s"), inPlace: true}
	case plain != "":
		return sameLayout(m, plain)
	case m.Elem.Record == nil || g.whyNoStruct(m) != "":
		return nil
	}
	r := m.Elem.Record
	return &form{
		goType: "[]" + g.nameOf(r), read: call("cabi.ReadArray", m.at, m.elements(), sizeOf(r), g.reader(m, sizeOf(r))),
		write:   call("cabi.PutArray", "%[2]s", m.at, size, "%[1]s", sizeOf(r), g.writer(m)),
		inPlace: true, fallible: true, follows: r.Lends != 0,
	}
}

// whyNoStruct returns "" if the records that m reaches can be Go structs there.
func (g *generator) whyNoStruct(m *member) string {
	switch r := m.Reached(); {
	case m.Place != nil && m.Loops:
		return "following it could lead back to its own struct"
	case !g.hasForm(r):
		return label(r) + " has no Go form"
	case slices.Contains(m.outerCounts(fromC), "") || slices.Contains(m.outerCounts(fromGo), ""):
		return "a length in " + label(r) + " depends on a field that Go cannot read here"
	}
	return ""
}

// nestedForm is for a struct held by value. A call's word carries its address.
func (g *generator) nestedForm(m *member) *form {
	r := m.Record
	if g.whyNoStruct(m) != "" {
		return nil
	}
	f := &form{goType: g.nameOf(r), read: g.read(m, "Read%s", m.start(), sizeOf(r)), fallible: true, follows: r.Lends.PastCall()}
	if f.inPlace = m.at != ""; f.inPlace {
		f.write = call("%[1]s.Write", append([]string{m.at, sizeOf(r), "%[2]s"}, m.outerCounts(fromGo)...)...)
	} else {
		f.write = "%[1]s.Encode(%[2]s)"
	}
	return f
}

func (g *generator) pointerForm(m *member) *form {
	r := m.Pointee()
	switch {
	case r == nil && m.Dir != spec.In:
		return g.rawForm(m, "Go has no type for what it points to")
	case r == nil:
		return g.rawForm(m, "the spec gives it no len, count, direction or meaning")
	case g.isTable(r):
		return g.rawForm(m, "pass it to "+g.derived(r, "New%s")+" to call its table")
	case g.whyNoStruct(m) != "":
		return g.rawForm(m, g.whyNoStruct(m))
	case !m.IsData() && !m.Owned():
		return g.rawForm(m, "what it points to is not const, out or inout")
	}
	encode := []string{"%[1]s.Encode", "%[2]s"}
	if r.Presented && m.at == "" {
		encode = []string{"%[1]s.EncodeAt", "%[2]s", "link.Version"}
	}
	read := call("cabi.ReadOptional", m.address(), g.reader(m, sizeOf(r)))
	return &form{goType: "*" + g.nameOf(r), read: read, write: call(encode[0], append(encode[1:], m.outerCounts(fromGo)...)...), fallible: true, follows: true}
}

func (g *generator) callbackForm(m *member) *form {
	if !g.named(m.Type.Decl) {
		return g.rawForm(m, "its type has no name; declare it as a callback")
	}
	goType, context := g.nameOf(m.Type.Decl), m.context()
	fields := "Func: " + m.as("cabi.Func")
	if context != nil {
		fields += ", Context: " + context.address()
		context.hidden = !slices.ContainsFunc(context.Users, func(user *contract.Value) bool { return !g.named(user.Type.Decl) })
	}
	return converted(m, goType, goType+"{"+fields+"}", "%[1]s.Func")
}
