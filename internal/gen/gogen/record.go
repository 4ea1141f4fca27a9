package gogen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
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
	names := cname.NewScope("Write", "Encode", "EncodeAt")
	if of.Header != nil {
		names.Claim(commonPart)
	}
	for _, v := range of.Flat() {
		m := fieldMember(v, "p")
		m.goName = names.Claim(exported(v.Name))
		m.source = "v." + m.goName
		r.fields = append(r.fields, m)
	}
	for _, m := range r.fields {
		m.siblings = r.fields
		for _, counter := range m.counters() {
			counter.countVar = "n" + counter.goName
		}
	}
	r.formless = g.shape(r.fields)
	return r
}

// counters returns the siblings that m's lengths depend on.
func (m *member) counters() group {
	return lists.Filter(append(m.factors(), m.length(), m.step()), func(c *member) bool { return c != nil && c.Shape == contract.Number })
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

const linkParam = "link *cabi.Link, "

// memberOf stands for one r, wherever it is.
func memberOf(r *contract.Record) *member {
	return &member{Value: &contract.Value{Shape: contract.Struct, Record: r}}
}

// needsSize reports whether a reader must be told how much of r there is.
func needsSize(r *contract.Record) bool { return r.Extensible && sizeField(r, "p") == nil }

// read returns the call that reads a record that m reaches at an address, where there is room for size bytes.
func (g *generator) read(m *member, pattern, at, size string) string {
	r, args := m.Reached(), []string{at}
	if g.readsWithLink(r) {
		args = []string{"link", at}
	}
	if needsSize(r) {
		args = append(args, size)
	}
	return call(g.ref(r, pattern), append(args, m.outerCounts(fromC)...)...)
}

// reader is read as a function of the address.
func (g *generator) reader(m *member, size string) string {
	r := m.Reached()
	if needsSize(r) || outerFactors(r) != nil || g.readsWithLink(r) {
		return block("func(at cabi.Address) ("+g.nameOf(r)+", error)", "return "+g.read(m, "Read%s", "at", size))
	}
	return g.ref(r, "Read%s")
}

// writer returns the function that writes a record that m reaches.
func (g *generator) writer(m *member) string {
	name := g.nameOf(m.Reached())
	if outer := m.outerCounts(fromGo); outer != nil {
		return block("func(item *"+name+", at cabi.Address, size int, arena *cabi.Arena)", "item.Write(at, size, arena, "+strings.Join(outer, ", ")+")")
	}
	return "(*" + name + ").Write"
}

// readOutput reads m as a function filled it in: a record is read without the
// pointers that last only for a call, since the function cannot hand those back.
func (g *generator) readOutput(m *member) string {
	if r := m.Record; r != nil && r.Lends.Has(spec.ForCall) {
		return g.read(m, "Read%sOutput", m.at, sizeOf(r))
	}
	return m.form.read
}

// borrows reports whether the Go value of m points into C's memory.
func (g *generator) borrows(m *member) bool {
	v := m.Value
	for v.Elem != nil && v.Record == nil {
		v = v.Elem
	}
	if m.form.borrows || !m.form.fallible {
		return m.form.borrows
	}
	all := []*contract.Record{v.Record}
	if reachesVariants(m.Value) {
		all = g.knownVariants(v.Record)
	}
	return slices.ContainsFunc(all, func(r *contract.Record) bool {
		return slices.ContainsFunc(g.record(r).fields, func(field *member) bool { return !field.hidden && g.borrows(field) })
	})
}

func (g *generator) structType(of *contract.Record) (decls body) {
	if !g.named(of.Struct) || g.handles[of.Info()] != nil {
		return nil
	}
	name := g.nameOf(of)
	if of.Opaque {
		return body{g.doc(name+" is a pointer to "+of.Name+".", of.Info()) + "type " + name + " cabi.Address"}
	}
	if why := g.whyFormless(of); why != "" {
		g.gap(of.Pos, of.Name, isLeftOut, why)
		g.noteUnchecked(g.record(of))
		g.noteFarSiblings(of.Name, of)
		return body{strings.TrimSuffix(comment("In Go, "+of.Name+" is left out, and a pointer to it is a raw address: "+why+"."), "\n")}
	}
	if !of.Table {
		r := g.record(of)
		decls.add(g.intro(of.Info())+block("type "+name+" struct", r.goFields()...), r.readFunc(false), r.writeFunc())
		if of.Lends.Has(spec.ForCall) {
			decls.add(r.readFunc(true))
		}
		decls.add(r.encodeFuncs()...)
		decls.add(r.variantDecls()...)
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
	oldest := "0"
	for i, step := range slices.Backward(r.Layouts[0].Sizes) { // every target has the same minors
		size := byTarget(func(t int) int { return r.Layouts[t].Sizes[i].Size })
		if step.Since.Minor == 0 {
			oldest = size
		} else {
			cases.addf("case v.Minor >= %d:\nreturn %s", step.Since.Minor, size)
		}
	}
	var b body
	if len(cases) > 0 {
		b.add(block("switch", cases...))
	}
	b.add("return " + oldest)
	name := g.derived(r, "%sSize")
	return comment(name+" returns the size of "+r.Name+" at a version, or 0 if it has none.") + block("func "+name+"(v cabi.Version) int", b...)
}

// eachField returns the statements for the fields, with a way out before those that an
// older side lacks and a switch around a union's arms. selector spells a tag's value.
func (r *record) eachField(done string, selector func(tag *member) string, statementsFor func(*member) body) (b body) {
	var covered []int // on each target
	for _, l := range r.Layouts {
		covered = append(covered, l.MinSize)
	}
	counted := cname.Scope{}
	for _, v := range r.Members {
		var code body
		parts := []*contract.Value{v}
		switch tag := r.fields.of(v.Selector); {
		case tag == nil && !r.fields.of(v).hidden:
			code = r.withCounts(v, counted, statementsFor)
		case tag != nil && tag.form != nil: // else a gap says so
			code, parts = r.eachArm(v, selector(tag), counted, statementsFor), v.Arms
		}
		if code != nil && r.Extensible && cover(covered, parts) {
			b.when("size < "+byTarget(func(t int) int { return covered[t] }), done)
		}
		b.add(code...)
	}
	return b
}

// cover raises each target's size to what the fields need, and reports whether one rose.
func cover(sizes []int, fields []*contract.Value) (rose bool) {
	for _, v := range fields {
		for t, needed := range v.SizeNeeded {
			rose, sizes[t] = rose || needed > sizes[t], max(sizes[t], needed)
		}
	}
	return rose
}

func (r *record) eachArm(union *contract.Value, tag string, counted cname.Scope, statementsFor func(*member) body) body {
	var cases body
	for _, arm := range union.Arms {
		if r.fields.of(arm).hidden || len(arm.Field.When) == 0 {
			continue
		}
		if code := r.withCounts(arm, maps.Clone(counted), statementsFor); code != nil { // a case is a scope
			cases.add("case " + r.tags(arm) + ":")
			cases.add(code...)
		}
	}
	if cases == nil {
		return nil
	}
	return body{block("switch "+tag, cases...)}
}

// withCounts returns a field's statements, after reading the counts that they are the first to use.
func (r *record) withCounts(v *contract.Value, counted cname.Scope, statementsFor func(*member) body) (b body) {
	m := r.fields.of(v)
	code := statementsFor(m)
	for _, counter := range m.counters() {
		if !counted[counter.countVar] && code.mentions(counter.countVar) {
			b.addf("%s := int(%s)", counted.Claim(counter.countVar), counter.raw())
		}
	}
	return append(b, code...)
}

// tags spells the values that select an arm.
func (r *record) tags(arm *contract.Value) string {
	var all []string
	for i, v := range arm.Field.When {
		switch {
		case slices.ContainsFunc(arm.Field.When[:i], func(earlier *spec.EnumValue) bool { return earlier.Value == v.Value }):
		case r.named(v):
			all = append(all, r.nameOf(v))
		default:
			all = append(all, integer(v.Value))
		}
	}
	return strings.Join(all, ", ")
}

// readFunc returns the reader of r or, with output, the one for [generator.readOutput].
func (r *record) readFunc(output bool) string {
	done := map[*member]bool{}
	selector := func(tag *member) string {
		if done[tag] { // C may have changed it since
			return tag.value()
		}
		return tag.form.read
	}
	fields := r.eachField("return v, nil", selector, func(m *member) body {
		if output && m.IsData() && m.Lifetime == spec.ForCall {
			return nil
		}
		done[m] = true
		b, read := r.checks(m, true, "v, "), m.form.read
		if output {
			read = r.readOutput(m)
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
	name := r.derived(r, "Read%s")
	about := name + " reads the " + r.Name + " at p."
	if output {
		name = r.derived(r, "Read%sOutput")
		about = name + " reads a " + r.Name + " that a function filled in, without the pointers that last only for a call."
	}
	if r.Layouts[0].MinSize < r.Layouts[0].Size {
		about += " Fields that it is too short for stay zero."
	}
	params := "p cabi.Address"
	if r.readsWithLink(r.Record) {
		params = linkParam + params
	}
	if needsSize(r.Record) {
		params += ", size int"
	}
	outer, _ := outerParams(r.Record)
	head := fmt.Sprintf("func %s(%s) (v %s, err error)", name, params+outer, r.nameOf(r))
	return comment(about) + block(head, slices.Concat(r.sizeCheck("size :=", "v, "), fields, body{"return v, nil"})...)
}

// lastingArenas is for fields. A struct does not know its object, so the plugin stands in for that.
var lastingArenas = map[spec.Lifetime]string{
	spec.UntilReplaced: ".ForPlugin()", spec.ForObject: ".ForPlugin()", spec.ForPlugin: ".ForPlugin()", spec.ForProcess: ".ForProcess()",
}

// needsLink reports whether v reaches a field that its plugin's link must keep.
func needsLink(v *contract.Value) bool {
	return slices.ContainsFunc([]spec.Lifetime{spec.UntilReplaced, spec.ForObject, spec.ForPlugin}, v.Lends().Has)
}

func (r *record) writeFunc() string {
	var b body
	if r.SizeField != nil {
		b.add(storeSize(r.Record, "p", "size"))
	}
	b.add(r.eachField("return", (*member).value, writeField)...)
	b.add(r.markVariant()...)
	outer, _ := outerParams(r.Record)
	return comment("Write fills the size bytes at p with the fields that fit. What they point to is put in arena.") +
		block("func (v *"+r.nameOf(r)+") Write(p cabi.Address, size int, arena *cabi.Arena"+outer+")", b...)
}

func writeField(m *member) body {
	arena := "arena" + lastingArenas[m.Lasts]
	if m.emptyFlag() != "" {
		return body{m.store(call(arena+".OptionalString", m.value(), "v."+m.emptyFlag()))}
	}
	b := body{m.store(m.encode(m.value(), arena))}
	for _, sibling := range m.companions(arena) {
		b.add(sibling.store(sibling.encoded))
	}
	return b
}

func (r *record) encodeFuncs() body {
	outer, passed := outerParams(r.Record)
	encode := func(head, size string) string {
		return block("func (v *"+r.nameOf(r)+") "+head+outer+") cabi.Address",
			block("if v == nil || arena == nil", "return 0"), size, "p := arena.Alloc(size)", "v.Write(p, size, arena"+passed+")", "return arena.Seal(p, size)")
	}
	decls := body{comment("Encode returns v as a "+r.Name+" in arena, or NULL for nil.") + encode("Encode(arena *cabi.Arena", declareSize(r.Record))}
	if r.Presented {
		size := fmt.Sprintf("size := max(%s(version), %s)", r.derived(r, "%sSize"), minSizeOf(r.Record))
		decls.add(comment("EncodeAt is Encode with only the fields of an older version.") + encode("EncodeAt(arena *cabi.Arena, version cabi.Version", size))
	}
	return decls
}
