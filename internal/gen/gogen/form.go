package gogen

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// form is how a member looks in Go, and the way there and back.
type form struct {
	goType   jen.Code
	read     jen.Code
	fallible bool    // read also gives an error
	checks   []check // to make before read
	write    func(value, arena jen.Code) []store

	locals []jen.Code // declarations that checks and read rely on
	inWord bool       // write gives a cabi.Word
	client bool       // it is a table's client, which read makes with link
}

// check is a condition under which C data breaks the spec.
type check struct {
	broken jen.Code
	why    string
}

// shape gives each member its form, and reports whether all that need one have it.
func (g *generator) shape(all group) bool {
	for _, m := range all {
		m.siblings = all
	}
	for _, m := range all {
		m.form = g.formOf(m)
	}
	for _, m := range all {
		if m.form == nil && !m.hidden {
			return false
		}
	}
	return true
}

func (g *generator) formOf(m *member) *form {
	t := m.Type.Underlying()
	switch {
	case t.Kind == spec.Array:
		return g.arrayForm(m)
	case t.Struct() != nil:
		return g.nestedForm(m)
	case t.Kind != spec.Pointer:
		return g.numberForm(m)
	}
	if f := g.sliceForm(m); f != nil {
		return f
	}
	f := g.pointerForm(m)
	if m.Null == spec.NotNull && m.Len == "" && m.Meaning != spec.Self {
		f.checks = append([]check{{m.isNull(), m.name + " is NULL"}}, f.checks...)
	}
	return f
}

// sameLayout is the form of a member whose Go type is laid out as its C type is.
func sameLayout(m *member, goType jen.Code) *form {
	return converted(m, goType, m.as(goType), func(value, _ jen.Code) jen.Code { return value })
}

// converted is the form of a member that is written in one step.
func converted(m *member, goType, read jen.Code, write func(value, arena jen.Code) jen.Code) *form {
	return &form{goType: goType, read: read, write: func(value, arena jen.Code) []store {
		return []store{{m, write(value, arena)}}
	}}
}

func (g *generator) numberForm(m *member) *form {
	n, ok := g.numberOf(m.Type)
	if !ok {
		return nil
	}
	raw := n.goType()
	switch {
	case m.Meaning == spec.Bool || m.Type.Underlying().Scalar == "bool":
		written := raw
		inWord := m.word != nil && !n.float
		if inWord {
			written = src("cabi.Word")
		}
		f := converted(m, jen.Bool(), src("$ != 0", m.as(raw)), func(v, _ jen.Code) jen.Code { return src("cabi.Bool[$]($)", written, v) })
		f.inWord = inWord
		return f
	case m.Meaning == spec.Packed:
		bits := g.api.MinorBits
		return converted(m, src("cabi.Version"), src("cabi.Unpack($, $)", m.as(raw), bits),
			func(v, _ jen.Code) jen.Code { return src("$($.Pack($))", raw, v, bits) })
	case m.Enum != nil && g.bound(m.Enum) && (enumNumber(m.Enum).size != n.size || longs[m.Type.Underlying().Scalar] != ""):
		enum := g.ref(m.Enum.Info(), "%s")
		return converted(m, enum, src("$($)", enum, m.as(raw)), func(v, _ jen.Code) jen.Code { return src("$($)", raw, v) })
	case m.Enum != nil && g.bound(m.Enum):
		return sameLayout(m, g.ref(m.Enum.Info(), "%s"))
	}
	return sameLayout(m, g.plainType(m.Type))
}

// plainType returns the Go type that is laid out as t is, or nil if there is none.
func (g *generator) plainType(t *spec.Type) jen.Code {
	if alias, ok := t.Decl.(*spec.Alias); ok {
		underlying := g.plainType(alias.Type)
		if underlying != nil && g.bound(alias) && alias.Callback() == nil {
			return g.ref(alias.Info(), "%s")
		}
		return underlying
	}
	switch {
	case t.Kind == spec.Array:
		if elem := g.plainType(t.Elem); elem != nil && t.Len >= 0 {
			return src("[$]$", t.Len, elem)
		}
	case t.Callback() != nil:
		return src("cabi.Func")
	case t.Kind == spec.Pointer:
		if s := t.Elem.Struct(); s != nil && s.Opaque && g.bound(s) {
			return g.ref(s.Info(), "%s")
		}
		return src("cabi.Address")
	case t.Enum() != nil && g.bound(t.Decl):
		return g.ref(t.Decl.Info(), "%s")
	}
	if n, ok := g.numberOf(t); ok {
		return n.goType()
	}
	return nil
}

func (g *generator) arrayForm(m *member) *form {
	if m.at == nil {
		return nil
	}
	if size := m.Type.Underlying().Len; m.Meaning == spec.String && size > 0 {
		return &form{goType: jen.String(), read: src("cabi.InlineString($, $)", m.at, size), write: func(v, _ jen.Code) []store {
			return []store{{value: src("cabi.PutString($, $, $)", m.at, size, v)}}
		}}
	}
	if goType := g.plainType(m.Type); goType != nil {
		return sameLayout(m, goType)
	}
	array := m.Type.Underlying()
	r := g.record(array.Elem.Struct())
	if r == nil || array.Len < 0 {
		return nil
	}
	read := src("cabi.ReadArray($, $, $, $)", m.at, array.Len, r.size, r.reader(jen.Lit(r.size)))
	return &form{goType: src("[]$", r.goType), read: read, fallible: true, write: func(v, arena jen.Code) []store {
		return []store{{value: src("cabi.PutArray($, $, $, $, $, (*$).Write)", arena, m.at, array.Len, v, r.size, r.goType)}}
	}}
}

// nestedForm is for a struct held by value, which a call's words cannot carry.
func (g *generator) nestedForm(m *member) *form {
	r := g.record(m.Type.Struct())
	if r == nil || m.at == nil {
		return nil
	}
	return &form{goType: r.goType, read: r.read(m.at, jen.Lit(r.size)), fallible: true, write: func(v, arena jen.Code) []store {
		return []store{{value: src("$.Write($, $, $)", v, m.at, r.size, arena)}}
	}}
}

func (g *generator) pointerForm(m *member) *form {
	elem := m.Type.Pointee()
	switch {
	case m.Type.Callback() != nil:
		return g.callbackForm(m)
	case m.Dir != spec.In || m.Len != "":
	case m.Meaning == spec.String && m.Null == spec.Nullable:
		return converted(m, src("cabi.NullString"), src("cabi.NullableString($)", m.address()),
			func(v, arena jen.Code) jen.Code { return src("$.NullableString($)", arena, v) })
	case m.Meaning == spec.String:
		return converted(m, jen.String(), src("cabi.String($)", m.address()),
			func(v, arena jen.Code) jen.Code { return src("$.String($)", arena, v) })
	case m.Count > 0 && g.plainType(elem) != nil:
		array := src("[$]$", m.Count, g.plainType(elem))
		if m.Null == spec.NotNull {
			return converted(m, array, src("cabi.Load[$]($)", array, m.address()),
				func(v, arena jen.Code) jen.Code { return src("cabi.Copy($, &$)", arena, v) })
		}
		return converted(m, src("*$", array), src("cabi.LoadOptional[$]($)", array, m.address()),
			func(v, arena jen.Code) jen.Code { return src("cabi.Copy($, $)", arena, v) })
	case m.word != nil && m.Count == 0 && elem.Const && g.record(elem.Struct()) != nil:
		// A field that points to a struct stays an address: following it could loop.
		r := g.record(elem.Struct())
		f := converted(m, src("*$", r.goType), src("cabi.ReadOptional($, $)", m.address(), r.reader(jen.Lit(r.size))), r.encode)
		f.fallible = true
		return f
	}
	return sameLayout(m, g.plainType(m.Type))
}

func (g *generator) callbackForm(m *member) *form {
	if !g.bound(m.Type.Decl) {
		return sameLayout(m, src("cabi.Func"))
	}
	goType := g.ref(m.Type.Decl.Info(), "%s")
	fields := []jen.Code{src("Func: $", m.as(src("cabi.Func")))}
	context := m.context()
	if context != nil {
		context.hidden = true
		fields = append(fields, src("Context: $", context.address()))
	}
	return &form{goType: goType, read: src("${$}", goType, fields), write: func(v, _ jen.Code) []store {
		stores := []store{{m, src("$.Func", v)}}
		if context != nil {
			stores = append(stores, store{context, src("$.Context", v)})
		}
		return stores
	}}
}

// count is the sibling that holds a number of elements or bytes.
type count struct {
	*member
	number
	local string // a variable that holds it
}

func (g *generator) countOf(m *member) (count, bool) {
	if m == nil {
		return count{}, false
	}
	n, ok := g.numberOf(m.Type)
	return count{member: m, number: n}, ok && !n.float
}

func (c count) get() jen.Code {
	if c.local != "" {
		return jen.Id(c.local)
	}
	return src("int($)", c.as(c.goType()))
}

// keep makes a count in memory be read only once, and returns the declaration that does.
func (c *count) keep(local string) []jen.Code {
	if c.at == nil {
		return nil
	}
	declaration := src("$ := $", local, c.get())
	c.local = local
	return []jen.Code{declaration}
}

func (c count) set(n jen.Code) store {
	if c.word != nil {
		return store{c.member, n}
	}
	return store{c.member, src("$($)", c.goType(), n)}
}

// checks are those of a pointer to c elements.
func (c count) checks(m *member) (all []check) {
	if c.signed || c.size == 8 {
		all = append(all, check{src("$ < 0", c.get()), c.member.name + " is out of range"})
	}
	if m.Max > 0 {
		all = append(all, check{src("$ > $", c.get(), m.Max), fmt.Sprintf("%s is over %d", c.member.name, m.Max)})
	}
	if m.Null == spec.NotNull {
		all = append(all, check{src("$ && $ > 0", m.isNull(), c.get()), m.name + " is NULL"})
	}
	return all
}

// sliceForm is for a pointer with a length. Numbers and bytes are not copied.
func (g *generator) sliceForm(m *member) *form {
	n, ok := g.countOf(m.length())
	if !ok {
		return nil
	}
	locals := n.keep("len" + m.goName)
	var f *form
	switch elem := g.elementType(m); {
	case m.Meaning == spec.Strings:
		f = converted(m, src("[]string"), src("cabi.Strings($, $)", m.address(), n.get()),
			func(v, arena jen.Code) jen.Code { return src("$.Strings($)", arena, v) })
	case m.Meaning == spec.String && m.Dir == spec.In:
		f = converted(m, jen.String(), src("string(cabi.View[byte]($, $))", m.address(), n.get()),
			func(v, arena jen.Code) jen.Code { return src("cabi.Lend($, []byte($))", arena, v) })
	case elem != nil && m.Stride == "":
		f = converted(m, src("[]$", elem), src("cabi.View[$]($, $)", elem, m.address(), n.get()),
			func(v, arena jen.Code) jen.Code { return src("cabi.Lend($, $)", arena, v) })
	default:
		if f = g.recordsForm(m, n); f == nil {
			return nil
		}
	}
	n.hidden = true
	f.locals, f.checks = append(locals, f.locals...), append(n.checks(m), f.checks...)
	writePointer := f.write
	f.write = func(v, arena jen.Code) []store { return append(writePointer(v, arena), n.set(src("len($)", v))) }
	return f
}

func (g *generator) elementType(m *member) jen.Code {
	if m.Meaning == spec.Bytes || m.Meaning == spec.String {
		return jen.Byte()
	}
	return g.plainType(m.Type.Pointee())
}

// recordsForm is for an array of n structs, with or without a stride.
func (g *generator) recordsForm(m *member, n count) *form {
	r := g.record(m.Type.Pointee().Struct())
	stride, strided := g.countOf(m.siblings.named(m.Stride))
	if r == nil || m.Dir != spec.In || strided != (m.Stride != "") {
		return nil
	}
	f := &form{goType: src("[]$", r.goType), fallible: true}
	var step jen.Code = jen.Lit(r.size)
	if strided {
		stride.hidden, f.locals = true, stride.keep("stride"+m.goName)
		step = stride.get()
		f.checks = []check{{
			src("$ > 0 && ($ < $ || $%$ != 0)", n.get(), step, r.minSize, step, r.align),
			fmt.Sprintf("%s is under %d or no multiple of %d", m.Stride, r.minSize, r.align),
		}}
	}
	f.read = src("cabi.ReadArray($, $, $, $)", m.address(), n.get(), step, r.reader(step))
	f.write = func(v, arena jen.Code) []store {
		stores := []store{{m, src("cabi.WriteArray($, $, $, (*$).Write)", arena, v, r.size, r.goType)}}
		if strided {
			stores = append(stores, stride.set(jen.Lit(r.size)))
		}
		return stores
	}
	return f
}
