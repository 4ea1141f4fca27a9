package gogen

import (
	"fmt"
	"slices"
	"strconv"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// arrayForm is for a pointer to several elements. Numbers and bytes are not copied.
func (g *generator) arrayForm(m *member) *form {
	if m.Len == "" {
		return g.fixedArrayForm(m)
	}
	length, step := m.length(), m.step()
	why := g.whyNoSlice(m)
	for _, counter := range []*member{length, step} {
		if why == "" && counter != nil && slices.ContainsFunc(counter.Users, func(user *contract.Value) bool { return g.whyNoSlice(m.siblings.of(user)) != "" }) {
			why = "it shares " + counter.Name + " with an array that is no slice"
		}
	}
	if why != "" {
		return g.rawForm(m, why)
	}
	length.hidden = true
	if step != nil {
		step.hidden = true
	}
	return g.sliceForm(m, length.count())
}

// whyNoSlice returns "" if m could be a slice, were its length its own.
func (g *generator) whyNoSlice(m *member) string {
	length, step := m.length(), m.step()
	mixed := func(user *contract.Value) bool { return m.Place != nil && user.Selector != m.Selector }
	switch {
	case m.Shape != contract.Array || length == nil || m.Stride != "" && step == nil:
		return "its length is not beside it"
	case length.Shape != contract.Number:
		return "its length is behind a pointer, and it is no out string or bytes with an inout length"
	case length.count() == "" || step != nil && step.count() == "" || length.Role != contract.Counter:
		return "Go cannot use its length or stride"
	case slices.ContainsFunc(length.Users, mixed):
		return "its length also serves members in and out of a union"
	case step != nil && slices.ContainsFunc(step.Users, func(user *contract.Value) bool { return user.Reached() != m.Reached() }):
		return "its stride also serves another type"
	case m.Elem.Record == nil && (m.Stride != "" || g.elementType(m) == ""):
		return "Go has no slice of its elements"
	case m.Elem.Record == nil:
		return ""
	case m.Place != nil && m.Loops:
		return "following it could lead back to its own struct"
	case !g.hasForm(m.Elem.Record):
		return label(m.Elem.Record) + " has no Go form"
	case m.Dir != spec.In:
		return "it is an array of structs that the callee writes"
	}
	return ""
}

func (g *generator) elementType(m *member) string {
	if m.Meaning == spec.Bytes || m.Meaning == spec.String && m.Elem.Shape == contract.Number {
		return "byte"
	}
	return g.plainType(m.Elem.Type)
}

func (g *generator) sliceForm(m *member, n string) *form {
	if r := m.Elem.Record; r != nil {
		goType, step := g.nameOf(r), m.stride()
		f := converted(m, "[]"+goType, call("cabi.ReadArray", m.address(), n, step, g.reader(r, step)),
			"cabi.WriteArray(%[2]s, %[1]s, "+sizeOf(r)+", (*"+goType+").Write)")
		f.fallible = true
		return f
	}
	elem, lend := g.elementType(m), "cabi.Lend"
	if m.Type.Pointee().Const || m.Type.Pointee().Underlying().Const {
		lend = "cabi.LendConst"
	}
	view := "cabi.View[" + elem + "](" + m.address() + ", " + n + ")"
	switch {
	case m.Meaning == spec.Strings && m.Dir == spec.In:
		return converted(m, "[]string", "cabi.Strings("+m.address()+", "+n+")", "%[2]s.Strings(%[1]s)")
	case m.Meaning == spec.String && m.Dir == spec.In:
		return converted(m, "string", "string("+view+")", "cabi.LendConst(%[2]s, []byte(%[1]s))")
	}
	return converted(m, "[]"+elem, view, lend+"(%[2]s, %[1]s)")
}

func (g *generator) fixedArrayForm(m *member) *form {
	elem := g.plainType(m.Elem.Type)
	if m.Dir != spec.In || elem == "" || m.Stride != "" {
		return g.rawForm(m, "a fixed count has a Go form only for numbers and pointers that the callee reads")
	}
	array := fmt.Sprintf("[%d]%s", m.Count, elem)
	if m.Null == spec.NotNull {
		return converted(m, array, "cabi.Load["+array+"]("+m.address()+")", "cabi.Copy(%[2]s, new(%[1]s))")
	}
	return converted(m, "*"+array, "cabi.LoadOptional["+array+"]("+m.address()+")", "cabi.Copy(%[2]s, %[1]s)")
}

// elements returns the number of records that m reaches, or "" if Go cannot tell.
func (m *member) elements() string {
	n := "1"
	if m.Length != nil {
		n = m.length().count()
	} else if m.Count > 0 {
		n = strconv.Itoa(m.Count)
	}
	if m.Shape != contract.Inline || m.Type.Underlying().Len < 0 {
		return n
	}
	room := 1
	for v := m.Value; v.Shape == contract.Inline; v = v.Elem {
		room *= v.Type.Underlying().Len
	}
	if m.Length == nil || n == "" {
		return strconv.Itoa(room)
	}
	return fmt.Sprintf("max(0, min(%s, %d))", n, room)
}

// stride returns the distance between them, or "" if Go cannot tell.
func (m *member) stride() string {
	if m.Step != nil {
		return m.step().count()
	}
	return sizeOf(m.Reached())
}
