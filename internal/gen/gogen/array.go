package gogen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	return g.sliceForm(m, length.count(), "%[1]s")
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
	}
	return g.whyNoElements(m)
}

// whyNoElements returns "" if Go has a slice of what m points to.
func (g *generator) whyNoElements(m *member) string {
	switch {
	case m.Elem.Record == nil && (m.Stride != "" || g.elementType(m) == ""):
		return "Go has no slice of its elements"
	case m.Elem.Record == nil:
		return ""
	case m.Dir != spec.In && g.whyNoStruct(m) == "":
		return "it is an array of structs that the callee writes"
	}
	return g.whyNoStruct(m)
}

func (g *generator) elementType(m *member) string {
	if m.Meaning == spec.Bytes || m.Meaning == spec.String && m.Elem.Shape == contract.Number {
		return "byte"
	}
	return g.plainType(m.Elem.Type)
}

// sliceForm is for n elements. values is a format, as a form's write is, for the slice to write.
func (g *generator) sliceForm(m *member, n, values string) *form {
	if r := m.Elem.Record; r != nil {
		step := m.stride()
		f := converted(m, "[]"+g.nameOf(r), call("cabi.ReadArray", m.address(), n, step, g.reader(m, step)),
			call("cabi.WriteArray", "%[2]s", values, sizeOf(r), g.writer(m)))
		f.fallible = true
		return f
	}
	if elem := g.element(m); elem != nil && elem.form.follows {
		return g.pointersForm(m, elem, n, "cabi.Pointers", values)
	}
	elem, lend := g.elementType(m), "cabi.Lend"
	constant := m.Type.Pointee().Const || m.Type.Pointee().Underlying().Const
	if constant {
		lend = "cabi.LendConst"
	}
	view := call("cabi.View["+elem+"]", m.address(), n)
	if m.Meaning == spec.String && m.Dir == spec.In {
		return converted(m, "string", call("cabi.Text", m.address(), n), "cabi.LendConst(%[2]s, []byte(%[1]s))")
	}
	f := converted(m, "[]"+elem, view, call(lend, "%[2]s", values))
	if f.lends, f.borrows = true, true; m.Owned() || m.outlives && constant {
		f.read, f.borrows = call("cabi.Clone["+elem+"]", m.address(), n), false
	}
	return f
}

// element returns one of the pointers that the array m holds for its receiver to read, or nil.
func (g *generator) element(m *member) *member {
	if m.Dir != spec.In || m.Elem.Type.Pointee() == nil || m.Elem.Shape == contract.Function {
		return nil
	}
	elem := &member{Value: m.Elem, word: item, siblings: m.siblings, returned: m.returned, outlives: m.outlives || m.Owned()}
	if r := m.Elem.Reached(); m.Place != nil && r != nil && (m.Loops || leadsTo(r, m.Holder, map[*contract.Record]bool{})) {
		elem.whyRaw = "following it could lead back to its own struct"
	}
	elem.form = g.formOf(elem)
	return elem
}

// leadsTo reports whether following pointers from r, also those in arrays, can reach goal.
func leadsTo(r, goal *contract.Record, seen map[*contract.Record]bool) bool {
	if r == nil || r == goal || seen[r] {
		return r == goal
	}
	seen[r] = true
	return slices.ContainsFunc(r.Variants, func(variant *contract.Record) bool { return leadsTo(variant, goal, seen) }) ||
		slices.ContainsFunc(r.Flat(), func(v *contract.Value) bool {
			for v.Elem != nil {
				v = v.Elem
			}
			return leadsTo(v.Record, goal, seen)
		})
}

// pointersForm is for n pointers that each have the form of elem. array is the function that writes them.
func (g *generator) pointersForm(m, elem *member, n, array, values string) *form {
	goType, read, results := elem.form.goType, "cabi.Map", elem.form.goType
	if elem.form.fallible {
		read, results = "cabi.TryMap", "("+goType+", error)"
	}
	readItem := block("func(item cabi.Address) "+results, "return "+elem.form.read)
	read = call(read, m.address(), n, readItem)
	encoded := strings.ReplaceAll(elem.form.write, "%[1]s", item)
	if !elem.form.follows && !elem.form.client {
		encoded = "cabi.Address(item)"
	}
	write := call(array, "%[2]s", values, block("func(item "+goType+") cabi.Address", "return "+encoded))
	if elem.Shape == contract.Text {
		read, write = call("cabi.Strings", m.address(), n), call("%[2]s.Strings", values)
	}
	if m.Null == spec.Nullable {
		write = call("cabi.NullIf", "%[1]s == nil", write)
	}
	f := converted(m, "[]"+goType, read, write)
	f.fallible, f.borrows, f.deep = elem.form.fallible, elem.form.borrows, elem.form.whyRaw == ""
	if elem.form.lends && elem.form.borrows {
		f.readInScratch = call("cabi.MapIn", "scratch", m.address(), n, readItem)
	}
	return f
}

// listForm is for pointers that end with NULL.
func (g *generator) listForm(m *member) *form {
	elem := g.element(m)
	if elem == nil {
		return g.rawForm(m, "it is a list of functions, or one that the callee writes")
	}
	return g.pointersForm(m, elem, m.elements(), "cabi.List", "%[1]s")
}

// spanForm is for elements whose number is a product. Its factors stay what they are.
func (g *generator) spanForm(m *member) *form {
	why := g.whyNoElements(m)
	read, written := m.extent(!m.returned), m.extent(m.returned)
	if read == "" || written == "" {
		why = "Go cannot use a factor of its length"
	}
	if why != "" {
		return g.rawForm(m, why)
	}
	first := "cabi.First"
	if m.Null == spec.Nullable {
		first = "cabi.FirstOrNil"
	}
	return g.sliceForm(m, read, first+"(%[2]s, %[1]s, "+written+")")
}

// bufferForm is for memory of no stated length, which is never copied.
func (g *generator) bufferForm(m *member) *form {
	elem := "byte"
	if m.Elem != nil {
		elem = g.plainType(m.Elem.Type)
	}
	if elem == "" || m.Elem != nil && m.Elem.Shape != contract.Number {
		return g.rawForm(m, "Go has no slice of its elements")
	}
	return &form{goType: "cabi.Memory[" + elem + "]", read: "cabi.MemoryAt[" + elem + "](" + m.address() + ")", write: "%[1]s.Lend(%[2]s)", borrows: true, lends: true}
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

// elements returns the number of things that m points to or holds, or "" if Go cannot tell.
func (m *member) elements() string {
	n := "1"
	switch {
	case m.Shape == contract.List:
		n = "cabi.ListLen(" + m.address() + ")"
	case m.Shape == contract.Span:
		n = m.extent(!m.returned)
	case m.Length != nil:
		n = m.length().count()
	case m.Count > 0:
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
