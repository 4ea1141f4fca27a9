package gogen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// record is a struct's fields as Go sees them, with those of a tagged union as its own.
// It is read and written field by field, so no byte past the other side's size is touched.
type record struct {
	*generator
	*contract.Record
	fields   group
	formless *member // the first field that has no Go form
}

func (g *generator) record(of *contract.Record) *record {
	r := &record{generator: g, Record: of}
	names := newScope("Write", "Encode", "EncodeAt")
	for _, v := range of.Flat() {
		m := fieldMember(v, "p")
		m.goName = names.claim(exported(v.Name))
		m.source = "v." + m.goName
		r.fields = append(r.fields, m)
	}
	for _, m := range r.fields {
		if m.Role == contract.Counter {
			m.local = "n" + m.goName
		}
	}
	r.formless = g.shape(r.fields)
	return r
}

func fieldMember(v *contract.Value, p string) *member {
	return &member{Value: v, at: fieldAt(p, v), hidden: v.Role == contract.OwnSize || v.Role == contract.Reserved}
}

// emptyFlag names the unexported field by which an optional string that was read
// as "" is written as "" again, and not as NULL. Other fields have none.
func (m *member) emptyFlag() string {
	if m.Null != spec.NullIsEmpty || m.Shape != contract.Text {
		return ""
	}
	return "empty" + m.goName
}

// needsSize reports whether a reader must be told how much of r there is.
func needsSize(r *contract.Record) bool { return r.Extensible && r.SizeField == nil }

// read returns the call that reads r at an address, where there is room for size bytes.
func (g *generator) read(r *contract.Record, pattern, at, size string) string {
	if needsSize(r) {
		return call(g.ref(r.Info(), pattern), at, size)
	}
	return call(g.ref(r.Info(), pattern), at)
}

// reader is read as a function of the address.
func (g *generator) reader(r *contract.Record, size string) string {
	if needsSize(r) {
		return block("func(at cabi.Address) ("+g.ref(r.Info(), "%s")+", error)", "return "+g.read(r, "Read%s", "at", size))
	}
	return g.ref(r.Info(), "Read%s")
}

func (g *generator) structType(of *contract.Record) (decls body) {
	if !g.named(of.Struct) {
		return nil
	}
	name := g.derived(of.Info(), "%s")
	if of.Opaque {
		return body{g.doc(name+" is a pointer to "+of.Name+".", of.Info()) + "type " + name + " cabi.Address"}
	}
	if why := g.whyFormless(of); why != "" {
		g.gap(of.Pos, of.Name, isLeftOut, why)
		g.noteUnchecked(g.record(of))
		return body{strings.TrimSuffix(comment("In Go, "+of.Name+" is left out, and a pointer to it is a raw address: "+why+"."), "\n")}
	}
	if !of.Table {
		r := g.record(of)
		decls.add(g.intro(of.Info())+block("type "+name+" struct", r.goFields()...), r.readFunc(false), r.writeFunc())
		if of.Lends.Has(spec.ForCall) {
			decls.add(r.readFunc(true))
		}
		decls.add(r.encodeFuncs()...)
	}
	if of.SizeField != nil {
		decls.add(g.sizeFunc(of))
	}
	return decls
}

func (r *record) goFields() []string {
	var rows []row
	var flags []string
	for _, m := range r.fields {
		r.noteRaw(r.Name, m)
		if !m.hidden {
			item := m.Field.Item
			if item.Since == r.Since {
				item.Since = spec.Version{}
			}
			rows = append(rows, row{r.doc("", &item), m.goName, m.form.goType})
		}
		if m.emptyFlag() != "" {
			flags = append(flags, m.emptyFlag())
		}
	}
	if len(flags) > 0 {
		rows = append(rows, row{"\n" + comment(`Whether C gave "", not NULL.`), strings.Join(flags, ", "), "bool"})
	}
	return columns(rows)
}

func (g *generator) sizeFunc(r *contract.Record) string {
	var cases body
	oldest := 0
	for _, size := range slices.Backward(r.Layouts[0].Sizes) {
		if size.Since.Minor == 0 {
			oldest = size.Size
		} else {
			cases.addf("case v.Minor >= %d:\nreturn %d", size.Since.Minor, size.Size)
		}
	}
	var b body
	if len(cases) > 0 {
		b.add(block("switch", cases...))
	}
	b.addf("return %d", oldest)
	name := g.derived(r.Info(), "%sSize")
	return comment(name+" returns the size of "+r.Name+" at a version, or 0 if it has none.") + block("func "+name+"(v cabi.Version) int", b...)
}

// eachField adds the statements for the fields, with a way out before those that an
// older side lacks and a switch around a union's. A writer has its tags in v.
func (r *record) eachField(b *body, done string, writer bool, statementsFor func(*member) body) {
	covered, declared := r.Layouts[0].MinSize, scope{}
	add := func(b *body, m *member, code body) {
		for _, counter := range []*member{r.fields.of(m.Length), r.fields.of(m.Step)} {
			if counter != nil && counter.local != "" && !declared[counter.local] && mentions(strings.Join(code, "\n"), counter.local) {
				b.addf("%s := int(%s)", counter.local, counter.as(rawNumber(counter.Type)))
				declared[counter.local] = m.Selector == nil // else its scope ends with the case
			}
		}
		b.add(code...)
	}
	for rest := r.fields; len(rest) > 0; {
		run := rest[:1]
		for len(run) < len(rest) && run[0].Selector != nil && rest[len(run)].Selector == run[0].Selector {
			run = rest[:len(run)+1]
		}
		rest = rest[len(run):]
		var code body
		for _, m := range run {
			own := body(nil)
			if !m.hidden && (m.Selector == nil || len(m.Field.When) > 0) {
				own = statementsFor(m)
			}
			if len(own) > 0 && m.Selector != nil {
				code.add("case " + r.tags(m) + ":")
			}
			add(&code, m, own)
		}
		if len(code) == 0 {
			continue
		}
		last := slices.MaxFunc(run, func(a, b *member) int { return a.SizeNeeded[0] - b.SizeNeeded[0] })
		if r.Extensible && last.SizeNeeded[0] > covered {
			covered = last.SizeNeeded[0]
			b.when("size < "+byTarget(func(t int) int { return last.SizeNeeded[t] }), done)
		}
		switch tag := r.fields.of(run[0].Selector); {
		case tag == nil:
			b.add(code...)
		case writer:
			b.add(block("switch "+tag.value(), code...))
		case tag.form == nil: // a gap says so
		case !slices.ContainsFunc(*b, func(s string) bool { return strings.HasPrefix(s, tag.value()+" = ") }):
			b.add(block("switch "+tag.form.read, code...))
		default: // it has been read, and must not be read again
			b.add(block("switch "+tag.value(), code...))
		}
	}
}

// tags spells the values that select an arm.
func (r *record) tags(arm *member) string {
	var all []string
	for i, v := range arm.Field.When {
		switch {
		case slices.ContainsFunc(arm.Field.When[:i], func(earlier *spec.EnumValue) bool { return earlier.Value == v.Value }):
		case r.owners[v.Info()] != nil:
			all = append(all, r.ref(v.Info(), "%s"))
		default:
			all = append(all, integer(v.Value))
		}
	}
	return strings.Join(all, ", ")
}

// readFunc leaves out, for a function's output, the pointers that last only for a
// call: the function cannot hand those back.
func (r *record) readFunc(output bool) string {
	b := r.sizeCheck("size :=", "v, ")
	r.eachField(&b, "return v, nil", false, func(m *member) body {
		if output && m.IsData() && m.Lifetime == spec.ForCall {
			return nil
		}
		b, read := r.checks(m, true, "v, "), m.form.read
		if output && m.Shape == contract.Struct && m.Lends().Has(spec.ForCall) {
			read = r.read(m.Record, "Read%sOutput", m.at, sizeOf(m.Record))
		}
		switch {
		case m.form.fallible:
			b.when(m.value()+", err = "+read+"; err != nil", "return v, err")
		case m.emptyFlag() != "":
			b.addf("%s, v.%s = cabi.OptionalString(%s)", m.value(), m.emptyFlag(), m.address())
		default:
			b.add(m.value() + " = " + read)
		}
		return b
	})
	name := r.derived(r.Info(), "Read%s")
	about := name + " reads the " + r.Name + " at p."
	if output {
		name = r.derived(r.Info(), "Read%sOutput")
		about = name + " reads a " + r.Name + " that a function filled in, without the pointers that last only for a call."
	}
	if r.Layouts[0].MinSize < r.Layouts[0].Size {
		about += " Fields that it is too short for stay zero."
	}
	params := "p cabi.Address"
	if needsSize(r.Record) {
		params += ", size int"
	}
	head := fmt.Sprintf("func %s(%s) (v %s, err error)", name, params, r.derived(r.Info(), "%s"))
	return comment(about) + block(head, append(b, "return v, nil")...)
}

var lastingArenas = map[spec.Lifetime]string{spec.ForPlugin: ".ForPlugin()", spec.ForProcess: ".ForProcess()"}

func (r *record) writeFunc() string {
	var b body
	if r.SizeField != nil {
		b = statements([]store{sizeField(r.Record, "p").setCount("size")})
	}
	r.eachField(&b, "return", true, func(m *member) body {
		arena := "arena" + lastingArenas[m.Lasts]
		if m.emptyFlag() != "" {
			return statements([]store{{m, call(arena+".OptionalString", m.value(), "v."+m.emptyFlag())}})
		}
		return statements(m.form.write(m.value(), arena))
	})
	return comment("Write fills the size bytes at p with the fields that fit. What they point to is put in arena.") +
		block("func (v *"+r.derived(r.Info(), "%s")+") Write(p cabi.Address, size int, arena *cabi.Arena)", b...)
}

func (r *record) encodeFuncs() body {
	encode := func(head, size string) string {
		return block("func (v *"+r.derived(r.Info(), "%s")+") "+head+" cabi.Address",
			block("if v == nil || arena == nil", "return 0"), size, "p := arena.Alloc(size)", "v.Write(p, size, arena)", "return arena.Seal(p, size)")
	}
	decls := body{comment("Encode returns v as a "+r.Name+" in arena, or NULL for nil.") + encode("Encode(arena *cabi.Arena)", "const size = "+sizeOf(r.Record))}
	if r.Presented {
		size := fmt.Sprintf("size := max(%s(version), %s)", r.derived(r.Info(), "%sSize"), minSizeOf(r.Record))
		decls.add(comment("EncodeAt is Encode with only the fields of an older version.") + encode("EncodeAt(arena *cabi.Arena, version cabi.Version)", size))
	}
	return decls
}
