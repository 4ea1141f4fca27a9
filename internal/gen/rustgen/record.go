package rustgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// record is a struct of the safe layer. For a table it holds the members that are data.
// It is a copy, so no reference to the other side's memory is formed, and C's lengths, tags
// and contexts are folded into the fields that they go with.
type record struct {
	*contract.Record
	raw      *rawRecord
	name     string
	lifetime string // 'a, if it has one
	fields   []*field
	why      string // it has no safe form
	traits

	// enclosing is the field of the struct around it that gives the length of its buffers.
	enclosing *contract.Value
}

type field struct {
	*form
	name    string
	arms    []*field // of a tagged union, whose name is that of an enum
	closure bool
}

// record works r out the first time that it is asked for, and has it printed.
func (g *generator) record(of *contract.Record) *record {
	if g.records[of] == nil {
		r := &record{Record: of, raw: g.rawRecord(of.Struct), why: "it may lead back to its own struct"}
		g.records[of] = r
		g.within(g.homes[of.Info()], func() {
			if r.why = g.whyNoRecord(r); r.why == "" {
				r.why = "it may lead back to its own struct" // through a callback
				g.findFields(r)
				r.why, g.unprinted = "", append(g.unprinted, r)
			}
		})
	}
	return g.records[of]
}

func (g *generator) whyNoRecord(r *record) string {
	switch {
	case r.raw.fields == nil && len(r.Fields) > 0 || r.Opaque || r.Outside:
		return "its contents are unknown"
	case r.Union:
		return "no tag says which member of its union is set"
	case r.SizeField != nil && !r.raw.statesSize(r.SizeField.Index):
		return "its size field is a bitfield, or is not aligned"
	}
	for _, v := range r.Members {
		switch t := v.Type.Underlying(); {
		case t.Kind == spec.Array && t.Len < 0:
			return "it ends in a flexible array"
		case r.mayLack(v) && v.Field.Bitfield:
			return "a later minor added a bitfield to it"
		}
	}
	return ""
}

// mayLack reports whether an older writer's record may end before v.
func (r *record) mayLack(v *contract.Value) bool {
	beyond := r.Extensible && v.Name != "" && v.Role != contract.Reserved && sizeNeeded(v) > r.Layouts[0].MinSize
	return v.Later || beyond && (r.Since.Before(v.Field.Since) || v.Checks != nil)
}

// sizeNeeded is for the first target. A tagged union has none of its own.
func sizeNeeded(v *contract.Value) int {
	if v.Arms != nil {
		return max(v.At[0].End(), v.Selector.At[0].End())
	}
	return v.SizeNeeded[0]
}

// place names the members of the C struct in the variable raw. The factor of an outer struct is in carrier.
func (r *record) place(carrier string) place {
	sibling := func(v *contract.Value) string { return r.raw.fields[v.Index].get("raw") }
	return place{sibling, func(f contract.Factor) string {
		switch {
		case f.Source == contract.Sibling && f.Holder == r.Record && slices.Contains(r.Members, f.Value):
			return sibling(f.Value)
		case f.Source == contract.Enclosing && cmp.Or(r.enclosing, f.Value) == f.Value:
			r.enclosing = f.Value
			return carrier + ".extent"
		}
		return ""
	}}
}

func (g *generator) findFields(r *record) {
	r.name = g.own(r.Struct)
	if r.Table {
		r.name = g.derived(r.Struct, "Data")
	}
	fields := map[*contract.Value]*field{}
	for _, v := range r.Members {
		hidden := v.Role == contract.OwnSize || v.Role == contract.Reserved || v.Field.Bitfield && v.Name == "" ||
			r.Table && (v.Field.Func() != nil || v.Meaning == spec.Self || v.Meaning == spec.This || v.Meaning == spec.Context && v.Users == nil)
		if !hidden {
			fields[v] = g.field(r, v)
		}
	}
	folded := fold(r.Members, func(v *contract.Value) []*contract.Value {
		if fields[v] == nil || fields[v].kind == asIs {
			return nil
		}
		var all []*contract.Value
		for _, part := range append([]*contract.Value{v}, v.Arms...) {
			all = append(all, part.Length, part.Step, part.Context, part.Selector)
		}
		return all
	}, func(v *contract.Value) { fields[v] = &field{form: g.rawForm(v, sharedSibling)} })

	scope := cname.Scope{}
	for _, v := range r.Members {
		if f := fields[v]; f != nil && !folded[v] {
			f.name = identifier(scope, snake(cmp.Or(v.Name, r.raw.fields[v.Index].name)))
			r.fields = append(r.fields, f)
			r.include(f.traits)
			if g.noteRaw(f.form, r.raw.name); strings.Contains(f.held(), "'a") {
				r.lifetime = "'a"
			}
		}
	}
}

const sharedSibling = "it shares its length, tag or context with a value that has no safe form"

// fold returns the siblings that vanish into the values that they go with. needs lists those
// of a value that has a safe form. All the users of a sibling must have one, or else none may.
func fold(values []*contract.Value, needs func(*contract.Value) []*contract.Value, giveUp func(*contract.Value)) map[*contract.Value]bool {
	for {
		folded, kept := map[*contract.Value]bool{}, map[*contract.Value]bool{}
		for _, v := range values {
			for _, sibling := range needs(v) {
				folded[sibling] = true
			}
			if needs(v) == nil {
				kept[v.Length], kept[v.Step], kept[v.Context], kept[v.Selector] = true, true, true, true
				for i := 0; v.Place != nil && i < len(v.Arms); i++ {
					kept[v.Arms[i].Length], kept[v.Arms[i].Step] = true, true
				}
			}
		}
		delete(kept, nil)
		torn := slices.IndexFunc(values, func(v *contract.Value) bool {
			return slices.ContainsFunc(needs(v), func(sibling *contract.Value) bool { return kept[sibling] })
		})
		if torn < 0 {
			return folded
		}
		giveUp(values[torn])
	}
}

func (g *generator) field(r *record, v *contract.Value) *field {
	giveUp := func(why string) *field { return &field{form: g.rawForm(v, why)} }
	switch {
	case v.Arms != nil:
		return g.taggedUnion(r, v)
	case v.Shape == contract.Function:
		return g.closureField(r, v)
	case v.Shape == contract.Extension && v.ID != nil && !r.Table:
		name := "crate::Extension<'a, raw::" + r.raw.name + ">"
		return &field{form: &form{Value: v, kind: coded, name: name, optional: true, traits: traits{noEq: true, borrows: true}}}
	case v.Dir != spec.In:
		return giveUp("the receiver writes through it")
	case v.Length != nil && len(v.Length.Users) > 1 && v.Selector == nil && slices.ContainsFunc(v.Length.Users, r.mayLack):
		return giveUp("it shares its length with a field of another minor")
	}
	f := g.form(v)
	if inner := v.Reached(); !r.place("from").reaches(f) || f.kind != asIs && inner != nil && !g.encloses(r.Record, inner) {
		return giveUp("a factor of its length is out of reach")
	}
	return &field{form: f}
}

// encloses reports whether outer, which may be nil, has all that inner's lengths need.
func (g *generator) encloses(outer, inner *contract.Record) bool {
	if inner == nil || inner.Table || g.record(inner).enclosing == nil {
		return true
	}
	return outer != nil && slices.Contains(outer.Members, g.record(inner).enclosing)
}

// printRecords prints those of each module that were worked out since the last time.
func (g *generator) printRecords() {
	for _, m := range g.modules {
		if m.safe == nil {
			continue // its turn will come
		}
		g.within(m, func() {
			for ; len(m.unprinted) > 0; m.unprinted = m.unprinted[1:] {
				if r := m.unprinted[0]; !r.Table || r.fields != nil {
					g.printRecord(r)
				}
			}
		})
	}
}

func (r *record) typeOf(f *field) string {
	if r.mayLack(f.Value) && !f.optional {
		return "Option<" + f.held() + ">"
	}
	return f.held()
}

func (t traits) derives(withDefault bool) string {
	derives := "Clone, Debug"
	if withDefault && !t.noDefault {
		derives += ", Default"
	}
	if !t.noEq {
		derives += ", PartialEq"
	}
	return "#[derive(" + derives + ")]"
}

func (g *generator) printRecord(r *record) {
	var fields code
	for _, f := range r.fields {
		lacking := ""
		if r.mayLack(f.Value) {
			lacking = "It is None if the writer is older."
		}
		fields = append(fields, g.docs(g.partOf(r.Struct, f.Field.Info()), lacking)...)
		fields.add("pub %s: %s,", f.name, r.typeOf(f))
	}
	head := g.docs(r.Info())
	if r.Table {
		head = line("/// The members of [`%s`] that are not functions.", g.own(r.Struct))
	}
	defaults := g.defaults(r)
	g.safe.item(slices.Concat(head, code{r.derives(defaults == nil)}, block("pub struct "+r.name+generics(r.lifetime), fields))...)
	g.safe.item(defaults...)
	for _, f := range r.fields {
		if f.arms != nil {
			g.safe.item(g.taggedEnum(r, f)...)
		}
	}
	self := living(r.name+generics(r.lifetime), "'_")
	g.safe.item(decoder("raw::"+r.raw.name, self, g.readRecord(r))...)
	g.safe.item(encoder("raw::"+r.raw.name, self, g.writeRecord(r))...)
}

func decoder(raw, self string, body code) code {
	head := fmt.Sprintf("unsafe fn decode(%s: %s, %s: rt::Reader) -> Result<Self, Fault>", used("raw", body), raw, used("from", body))
	return implementation("Decode", raw, self, block(head, body))
}

func encoder(raw, self string, body code) code {
	return implementation("Encode", raw, self, block(fmt.Sprintf("fn encode(&self, %s: rt::Call<'_>) -> Result<%s, Fault>", used("call", body), raw), body))
}

func implementation(trait, raw, self string, body code) code {
	params := ""
	if raw == "P" {
		params = "<P: rt::Pointer>"
	}
	return block(fmt.Sprintf("impl%s rt::%s<%s> for %s", params, trait, raw, self), body)
}

// defaults gives a record that states a version the current one.
func (g *generator) defaults(r *record) code {
	if r.noDefault || r.Version == (contract.Version{}) || g.api.Version == (spec.Version{}) {
		return nil
	}
	var values []string
	for _, f := range r.fields {
		value := "Default::default()"
		if stated := map[spec.Meaning]string{spec.Packed: "VERSION", spec.Major: fmt.Sprint(g.api.Version.Major), spec.Minor: fmt.Sprint(g.api.Version.Minor)}[f.Meaning]; stated != "" && !r.mayLack(f.Value) {
			value = stated
		}
		values = append(values, f.name+": "+value)
	}
	return slices.Concat(code{"/// It states the version of these bindings.", "#[allow(clippy::derivable_impls)]"},
		block("impl Default for "+living(r.name+generics(r.lifetime), "'_"), block("fn default() -> Self", code{literal("Self", values)})))
}

func literal(name string, fields []string) string {
	if fields == nil {
		return name + " {}"
	}
	return name + " { " + list(fields) + " }"
}

func (g *generator) readRecord(r *record) (body code) {
	var values []string
	p := r.place("from")
	for _, f := range r.fields {
		value := ""
		switch raw := p.sibling(f.Value); {
		case f.arms != nil:
			value = "value_of_" + strings.TrimPrefix(f.name, "r#")
			body = append(body, g.readArms(r, f, value)...)
		case f.closure:
			value = g.readClosure(f, raw)
		case f.Shape == contract.Extension && f.kind != asIs:
			value = call("crate::Extension::found", p.sibling(f.ID), raw, noAddress)
		default:
			value = g.decode(f.form, "from", raw, p, true)
		}
		if r.mayLack(f.Value) {
			value = g.unlessLacking(r, f, value)
		}
		values = append(values, f.name+": "+value)
	}
	body.add("Ok(%s)", literal("Self", values))
	if r.Extensible {
		body = append(line("let %s = from.sized(&raw)?;", used("from", body)), body...)
	}
	return body
}

func (g *generator) unlessLacking(r *record, f *field, value string) string {
	last, from, macro := f.Value, "from", "rt::later!"
	for _, v := range r.Members {
		if v.At[0].End() == sizeNeeded(f.Value) && v.At[0].Size > 0 && !v.Field.Bitfield {
			last = v
		}
	}
	if f.ByVersion && g.api.Load != nil {
		from = fmt.Sprintf("from.since(%d)", f.Field.Since.Minor)
	}
	if f.optional {
		macro = "rt::later_or_null!"
	}
	return call(macro, from, "raw."+r.raw.fields[last.Index].name, value)
}

func (g *generator) writeRecord(r *record) (body code) {
	if r.fields == nil {
		return code{"Ok(rt::blank())"}
	}
	body.add("let mut raw: raw::%s = rt::blank();", r.raw.name)
	// Numbers come first, since they may be factors of a length.
	order := slices.Clone(r.fields)
	slices.SortStableFunc(order, func(a, b *field) int { return cmp.Compare(min(a.Shape, contract.Text), min(b.Shape, contract.Text)) })
	for _, f := range r.fields {
		if f.kind != asIs && f.Length != nil && !r.mayLack(f.Value) && f.Sharers()[0] == f.Value {
			var arrays []string
			for _, other := range r.fields {
				if other.Length == f.Length {
					arrays = append(arrays, "self."+other.name)
				}
			}
			body = append(body, r.raw.fields[f.Length.Index].set("raw", call("rt::count!", arrays...)+"?"))
		}
	}
	for _, f := range order {
		if !r.mayLack(f.Value) || f.optional {
			body = append(body, g.writeField(r, f, "self."+f.name, r.mayLack(f.Value))...)
			continue
		}
		present := block("if let Some(value) = &self."+f.name, g.writeField(r, f, "*value", true))
		switch set := r.raw.fields[f.Index].set; {
		case f.kind == text && f.Has(contract.NotNull):
			present = append(present[:len(present)-1], block("} else", code{set("raw", "rt::or_empty(rt::null())")})...)
		case f.Has(contract.NotNull) || f.Shape == contract.Struct && f.Record.Checked:
			present = append(present[:len(present)-1], block("} else", code{"return Err(Fault::Unsupported);"})...)
		}
		body = append(body, present...)
	}
	return append(body, "Ok(raw)")
}

// writeField writes its length too, if told to.
func (g *generator) writeField(r *record, f *field, value string, withLength bool) (c code) {
	switch {
	case f.arms != nil:
		return g.writeArms(r, f, value)
	case f.closure:
		return g.writeClosure(r, f, value)
	}
	return g.writeValue(r, f.form, r.raw.fields[f.Index], "raw", value, withLength)
}

func (g *generator) writeValue(r *record, f *form, to rawField, at, value string, withLength bool) (c code) {
	if f.kind != asIs && f.Length != nil && withLength {
		c = append(c, r.raw.fields[f.Length.Index].set("raw", call("rt::count!", value)+"?"))
	}
	c = append(c, to.set(at, strings.ReplaceAll(g.encode(f, value, f.Lasts, r.place("call"), ""), "&*", "")))
	if f.kind != asIs && f.Step != nil {
		c = append(c, r.raw.fields[f.Step.Index].set("raw", fmt.Sprintf("rt::narrow(size_of::<%s>())?", g.rawType(f.Elem.Type, "raw::"))))
	}
	return c
}
