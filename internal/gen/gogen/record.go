package gogen

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// record is a struct that has a Go form. It is read and written field by field,
// so no byte past the other side's size is touched.
type record struct {
	*spec.Struct
	goType, readFunc     jen.Code
	size, minSize, align int
	versioned            bool // a host that presents an older minor hands over less of it
	sizeField            *count
	fields               []*field
}

// field is one of a record's fields. Those of a tagged union are the record's own in Go.
type field struct {
	*member
	item *spec.Item
	end  int
	tag  *member
	when []*spec.EnumValue
}

// emptyFlag names the unexported field by which an optional string that was read
// as "" is written as "" again, and not as NULL. Other fields have none.
func (f *field) emptyFlag() string {
	if f.Null != spec.NullIsEmpty || f.Dir != spec.In || f.Len != "" {
		return ""
	}
	return "empty" + f.goName
}

// layoutOf returns the layout of s, or nil if targets disagree about it.
func (g *generator) layoutOf(s *spec.Struct) *spec.StructLayout {
	first := g.layouts[0].Struct(s)
	for _, l := range g.layouts {
		if other := l.Struct(s); other.Unknown || other.Size != first.Size || !slices.Equal(other.Fields, first.Fields) {
			return nil
		}
	}
	return first
}

// record returns nil unless s, which may be nil, has a Go form.
func (g *generator) record(s *spec.Struct) *record {
	r, done := g.records[s]
	if done || s == nil || !g.bound(s) || s.Opaque || s.Union || s.IsTable() || g.layoutOf(s) == nil {
		return r
	}
	g.records[s] = nil // while it is being shaped, it is an address to itself
	api, layout := g.owners[s.Info()], g.layoutOf(s)
	r = &record{
		Struct: s, goType: g.ref(s.Info(), "%s"), readFunc: g.ref(s.Info(), "Read%s"),
		size: layout.Size, minSize: g.sizes[api].MinSize(s), align: layout.Align,
		versioned: api.Entry(spec.LoadEntry) != nil && len(g.sizes[api].Sizes(s)) > 1 && s.SizeField() != nil,
	}
	var all group
	names := newScope("Write", "Encode", "EncodeAt")
	add := func(f *spec.Field, at spec.FieldLayout, base int) *field {
		m := fieldMember(f, base+at.Offset)
		m.goName = names.claim(exported(f.Name))
		all = append(all, m)
		r.fields = append(r.fields, &field{member: m, item: f.Info(), end: base + at.End(), when: f.When})
		return r.fields[len(r.fields)-1]
	}
	tags := map[*field]string{}
	for i, f := range s.Fields {
		if f.Bitfield && f.Meaning != spec.Reserved {
			return nil
		}
		if f.Tag == "" || f.Type.Struct() == nil {
			add(f, layout.Fields[i], 0)
			continue
		}
		union := f.Type.Struct()
		for j, arm := range union.Fields {
			if arm.Bitfield {
				return nil
			}
			tags[add(arm, g.layouts[0].Struct(union).Fields[j], layout.Fields[i].Offset)] = f.Tag
		}
	}
	if !g.shape(all) {
		return nil
	}
	for _, f := range r.fields {
		if tags[f] != "" {
			f.tag = all.named(tags[f])
		}
		if c, ok := g.countOf(f.member); ok && f.Meaning == spec.Size {
			r.sizeField = &c
		}
	}
	g.records[s] = r
	return r
}

func fieldMember(f *spec.Field, offset int) *member {
	return &member{Value: &f.Value, name: f.Name, at: plus(jen.Id("p"), offset), hidden: f.Meaning == spec.Size || f.Meaning == spec.Reserved}
}

func plus(address jen.Code, offset int) jen.Code {
	if offset == 0 {
		return address
	}
	return src("$ + $", address, offset)
}

// sizeAt returns the address of the size field of the struct at p.
func (r *record) sizeAt(p jen.Code) jen.Code {
	for _, f := range r.fields {
		if f.member == r.sizeField.member {
			return plus(p, f.end-r.sizeField.size)
		}
	}
	return p
}

// needsSize reports whether a reader must be told how much of the struct there is.
func (r *record) needsSize() bool { return r.Grows && r.sizeField == nil }

// read returns the call that reads the struct at an address, where there is room for size bytes.
func (r *record) read(at, size jen.Code) jen.Code {
	if r.needsSize() {
		return src("$($, $)", r.readFunc, at, size)
	}
	return src("$($)", r.readFunc, at)
}

// reader is read as a function of the address.
func (r *record) reader(size jen.Code) jen.Code {
	if r.needsSize() {
		return src("func(at cabi.Address) ($, error) { return $ }", r.goType, r.read(jen.Id("at"), size))
	}
	return r.readFunc
}

func (r *record) encode(v, arena jen.Code) jen.Code {
	if r.versioned {
		return src("$.EncodeAt($, link.Version)", v, arena)
	}
	return src("$.Encode($)", v, arena)
}

func (g *generator) structType(s *spec.Struct) []jen.Code {
	if !g.bound(s) {
		return nil
	}
	name := g.derived(s.Info(), "%s")
	if s.Opaque {
		return []jen.Code{g.doc(name+" is a pointer to "+s.Name+".", s.Info()).Type().Id(name).Add(src("cabi.Address"))}
	}
	var decls []jen.Code
	if r := g.record(s); r != nil {
		var fields, flags []jen.Code
		for _, f := range r.fields {
			if !f.hidden {
				item := *f.item
				if item.Since == s.Since {
					item.Since = spec.Version{}
				}
				fields = append(fields, g.doc("", &item).Id(f.goName).Add(f.form.goType))
			}
			if f.emptyFlag() != "" {
				flags = append(flags, jen.Id(f.emptyFlag()))
			}
		}
		if len(flags) > 0 {
			fields = append(fields, jen.Line().List(flags...).Bool().Comment(`C gave "", not NULL`))
		}
		decls = append(decls, g.intro(s.Info()).Type().Id(name).Struct(fields...), g.readRecord(r, false), g.writeRecord(r))
		if g.readsOutputApart(r) {
			decls = append(decls, g.readRecord(r, true))
		}
		decls = append(decls, g.encodeRecord(r)...)
	} else if g.table(s) == nil {
		return []jen.Code{comment(s.Name + " has no Go form, so a pointer to it is a plain address. It is a union without a tag, differs between targets, or holds such a type or a bitfield.")}
	}
	if s.SizeField() != nil {
		decls = append(decls, g.sizeFunc(s))
	}
	return decls
}

func (g *generator) sizeFunc(s *spec.Struct) jen.Code {
	var cases []jen.Code
	oldest := 0
	for _, size := range slices.Backward(g.sizes[g.api].Sizes(s)) {
		if size.Since.Minor == 0 {
			oldest = size.Size
		} else {
			cases = append(cases, jen.Case(src("v.Minor >= $", size.Since.Minor)).Block(jen.Return(jen.Lit(size.Size))))
		}
	}
	var b body
	if len(cases) > 0 {
		b = body{jen.Switch().Block(cases...)}
	}
	b.add("return $", oldest)
	name := g.derived(s.Info(), "%sSize")
	return comment(name + " returns the size of " + s.Name + " at a version, or 0 if it has none.").
		Add(src("func $(v cabi.Version) int", name)).Block(b...)
}

// eachField adds the statements for the visible fields, with a way out before
// those that an older side lacks and a switch around a union's.
func (g *generator) eachField(r *record, b *body, done jen.Code, tagOf func(*member) jen.Code, statementsFor func(*field) body) {
	covered := r.minSize
	for i := 0; i < len(r.fields); i++ {
		f := r.fields[i]
		if f.hidden {
			continue
		}
		if r.Grows && f.end > covered {
			covered = f.end
			b.when(src("size < $", f.end), done)
		}
		if f.tag == nil {
			*b = append(*b, statementsFor(f)...)
			continue
		}
		var cases []jen.Code
		for ; i < len(r.fields) && r.fields[i].tag == f.tag; i++ {
			if arm := r.fields[i]; !arm.hidden && len(arm.when) > 0 {
				var tags []jen.Code
				for _, v := range arm.when {
					tags = append(tags, g.ref(v.Info(), "%s"))
				}
				cases = append(cases, jen.Case(tags...).Block(statementsFor(arm)...))
			}
		}
		i--
		*b = append(*b, jen.Switch(tagOf(f.tag)).Block(cases...))
	}
}

// lentForCall reports whether f points to what lasts only for a call. A function
// that fills in the struct cannot hand that back, and leaves it NULL.
func (f *field) lentForCall() bool { return f.Type.Pointee() != nil && f.Lifetime == spec.ForCall }

// readsOutputApart reports whether r needs a reader of its own as a function's output.
func (g *generator) readsOutputApart(r *record) bool {
	return slices.ContainsFunc(r.fields, (*field).lentForCall)
}

func (g *generator) readRecord(r *record, output bool) jen.Code {
	malformed := func(why string) jen.Code {
		return src("return v, cabi.MalformedError($)", jen.Lit(r.Name+"."+why))
	}
	var b body
	params := src("p cabi.Address")
	if r.sizeField != nil {
		b.add("size := $", r.sizeField.get())
		b.when(src("size < $", r.minSize), malformed(fmt.Sprintf("%s is under %d", r.sizeField.member.name, r.minSize)))
	} else if r.needsSize() {
		params = src("p cabi.Address, size int")
	}
	read := map[*member]bool{}
	tagOf := func(tag *member) jen.Code {
		if read[tag] {
			return src("v.$", tag.goName)
		}
		return tag.form.read
	}
	g.eachField(r, &b, src("return v, nil"), tagOf, func(f *field) (b body) {
		read[f.member], b = true, append(b, f.form.locals...)
		if output && f.lentForCall() {
			return nil
		}
		for _, c := range f.form.checks {
			b.when(c.broken, malformed(c.why))
		}
		switch {
		case f.form.fallible:
			b.when(src("v.$, err = $; err != nil", f.goName, f.form.read), src("return v, err"))
		case f.emptyFlag() != "":
			b.add("v.$, v.$ = cabi.OptionalString($)", f.goName, f.emptyFlag(), f.address())
		default:
			b.add("v.$ = $", f.goName, f.form.read)
		}
		return b
	})
	b.add("return v, nil")
	name := g.derived(r.Info(), "Read%s")
	about := name + " reads the " + r.Name + " at p."
	if output {
		name = g.derived(r.Info(), "Read%sOutput")
		about = name + " reads a " + r.Name + " that a function filled in, without the pointers that last only for a call."
	}
	if r.minSize < r.size {
		about += " Fields that it is too short for stay zero."
	}
	return comment(about).
		Add(src("func $($) (v $, err error)", name, params, r.goType)).Block(b...)
}

func (g *generator) writeRecord(r *record) jen.Code {
	var b body
	if r.sizeField != nil {
		b = statements([]store{r.sizeField.set(jen.Id("size"))})
	}
	g.eachField(r, &b, src("return"), func(tag *member) jen.Code { return src("v.$", tag.goName) }, func(f *field) body {
		if f.emptyFlag() != "" {
			return statements([]store{{f.member, src("arena.OptionalString(v.$, v.$)", f.goName, f.emptyFlag())}})
		}
		return statements(f.form.write(src("v.$", f.goName), jen.Id("arena")))
	})
	return comment("Write fills the size bytes at p with the fields that fit. What they point to is put in arena.").
		Add(src("func (v *$) Write(p cabi.Address, size int, arena *cabi.Arena)", r.goType)).Block(b...)
}

func (g *generator) encodeRecord(r *record) []jen.Code {
	encode := func(size jen.Code) body {
		var b body
		b.when(src("v == nil || arena == nil"), src("return 0"))
		b = append(b, size)
		b.add("p := arena.Alloc(size)")
		b.add("v.Write(p, size, arena)")
		b.add("return arena.Seal(p, size)")
		return b
	}
	decls := []jen.Code{comment("Encode returns v as a " + r.Name + " in arena, or NULL for nil.").
		Add(src("func (v *$) Encode(arena *cabi.Arena) cabi.Address", r.goType)).Block(encode(src("const size = $", r.size))...)}
	if r.versioned {
		decls = append(decls, comment("EncodeAt is Encode with only the fields of an older version.").
			Add(src("func (v *$) EncodeAt(arena *cabi.Arena, version cabi.Version) cabi.Address", r.goType)).
			Block(encode(src("size := max($(version), $)", g.ref(r.Info(), "%sSize"), r.minSize))...))
	}
	return decls
}
