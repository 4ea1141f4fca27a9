package rustgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// taggedUnion makes one enum of a union and its tag.
func (g *generator) taggedUnion(r *record, v *contract.Value) *field {
	f := &field{form: &form{Value: v, kind: coded, traits: traits{noDefault: true}}}
	tags, lifetime := v.Selector.Enum, ""
	why := ""
	if tags == nil || r.mayLack(v) || slices.ContainsFunc(r.Members, func(other *contract.Value) bool { return other != v && other.Selector == v.Selector }) {
		why = "its tag is no enum of its own"
	}
	for _, arm := range v.Arms {
		if len(arm.Field.When) == 0 {
			continue
		}
		a := g.field(r, arm)
		if a.closure || a.Field.Bitfield || a.Shape == contract.Extension || arm.Length != nil && slices.ContainsFunc(arm.Length.Users, func(u *contract.Value) bool { return u.Selector == nil }) {
			why = "Rust has no form for its member " + arm.Name
		}
		if f.arms = append(f.arms, a); strings.Contains(a.held(), "'a") {
			lifetime = "'a"
		}
		f.include(a.traits)
		g.noteRaw(a.form, r.raw.name)
	}
	if why != "" || f.arms == nil {
		return &field{form: g.rawForm(v, cmp.Or(why, "no tag selects any of its members"))}
	}
	f.form.name = g.tagName(r, v) + generics(lifetime)
	return f
}

func (g *generator) tagName(r *record, union *contract.Value) string {
	if union.Type.InPlace() != nil {
		return g.own(union.Record.Struct)
	}
	return g.derived(r.Struct, cname.Pascal(union.Name, nil))
}

// tagCase is a variant of a tagged union's enum.
type tagCase struct {
	name, tag string
	value     *spec.EnumValue
	arm       *field // nil if the tag selects none
}

func (g *generator) tagCases(f *field) (cases []tagCase) {
	tags, scope, seen := f.Selector.Enum, cname.NewScope("Self", "Unknown"), map[int64]bool{}
	names := g.valueNames(tags)
	for _, v := range tags.Values {
		if v.Role == spec.UsableValue && !seen[v.Value] {
			arm := lists.Find(f.arms, func(a *field) bool {
				return slices.ContainsFunc(a.Field.When, func(tag *spec.EnumValue) bool { return tag.Value == v.Value })
			})
			seen[v.Value], cases = true, append(cases, tagCase{scope.Claim(cname.Pascal(names[v], nil)), g.ref(tags, "") + "::" + names[v], v, arm})
		}
	}
	return cases
}

func (g *generator) taggedEnum(r *record, f *field) code {
	var variants code
	for _, c := range g.tagCases(f) {
		if c.arm == nil {
			variants = append(docs(nil, c.value.Doc), c.name+",").after(variants)
		} else {
			variants = append(docs(nil, c.value.Doc, c.arm.Field.Doc), call(c.name, c.arm.held())+",").after(variants)
		}
	}
	variants.add("/// A tag that is newer than these bindings. It cannot be sent.")
	variants.add("Unknown(%s),", g.ref(f.Selector.Enum, ""))
	head := line("/// What [`%s`] holds in `%s`.", r.name, f.name)
	return slices.Concat(head, code{f.derives(false), "#[non_exhaustive]"}, block("pub enum "+f.form.name, variants))
}

func (c code) after(before code) code { return append(before, c...) }

// armOf returns where the union's member is.
func (g *generator) armOf(r *record, union, arm *field) (member rawField, at string) {
	return g.rawRecord(union.Record.Struct).fields[arm.Index], r.raw.fields[union.Index].get("raw")
}

func (g *generator) readArms(r *record, f *field, variable string) code {
	var arms code
	p, enum := r.place("from"), g.tagName(r, f.Value)
	for _, c := range g.tagCases(f) {
		if c.arm == nil {
			arms.add("%s => %s::%s,", c.tag, enum, c.name)
			continue
		}
		member, at := g.armOf(r, f, c.arm)
		arms = append(arms, block(c.tag+" =>", line("let value = %s;", g.decode(c.arm.form, "from", member.get(at), p, true)), line("%s::%s(value)", enum, c.name))...)
	}
	arms.add("tag => %s::Unknown(tag),", enum)
	return append(line("let tag = rt::cast(%s);", p.sibling(f.Selector)), block("let "+variable+" = match tag", arms).closedBy(";")...)
}

func (g *generator) writeArms(r *record, f *field, value string) code {
	var arms code
	enum := g.tagName(r, f.Value)
	for _, c := range g.tagCases(f) {
		pattern, body := enum+"::"+c.name, code{r.raw.fields[f.Selector.Index].set("raw", call("rt::cast", c.tag))}
		if c.arm != nil {
			member, at := g.armOf(r, f, c.arm)
			pattern, body = pattern+"(value)", append(body, g.writeValue(r, c.arm.form, member, at, "*value", true)...)
		}
		arms = append(arms, block(pattern+" =>", body)...)
	}
	arms.add("%s::Unknown(_) => return Err(Fault::Unsupported),", enum)
	return block("match &"+value, arms)
}

// variantForm makes one enum of a header and the structs that begin with it.
func (g *generator) variantForm(f *form) (why string) {
	header, lifetime := f.Elem.Record, ""
	if !isConst(f.Type.Pointee()) {
		return "the receiver may write through it"
	}
	all := append([]*contract.Record{header}, header.Variants...)
	for _, of := range all {
		r := g.record(of)
		if r.why != "" || r.enclosing != nil || g.homes[of.Info()] != g.homes[header.Info()] {
			return cmp.Or(r.why, "its variant "+of.Name+" depends on something else")
		}
		f.include(r.traits)
		lifetime = max(lifetime, r.lifetime)
	}
	f.noDefault, f.name = true, g.ref(header.Struct, "Variant")+generics(lifetime)
	if home := g.homes[header.Info()]; home.once[header] == "" {
		home.once[header] = f.name
		g.within(home, func() { g.shims.item(g.variants(header, lifetime, f.traits)...) })
	}
	return ""
}

func (g *generator) variants(header *contract.Record, lifetime string, t traits) (c code) {
	name, base := g.derived(header.Struct, "Variant"), g.record(header)
	var members, read, write code
	read.add("let header: raw::%s = rt::header(pointer)?;", base.raw.name)
	scope := cname.NewScope("Self", "Other")
	for _, of := range header.Variants {
		r := g.record(of)
		variant := scope.Claim(r.name)
		members = append(docs(nil, of.Doc), call(variant, r.name+generics(r.lifetime))+",").after(members)

		var tests code
		for _, condition := range of.Conditions {
			cases := []string{base.raw.fields[condition.Field.Index].get("header")}
			for _, value := range condition.Cases {
				cases = append(cases, fmt.Sprint(value.Int))
			}
			tests.add("let fits = fits && %s;", call("rt::one_of!", cases...))
		}
		tests[0] = strings.Replace(tests[0], "fits && ", "", 1)
		read = slices.Concat(read, tests, block("if fits",
			line("let value = rt::get_variant::<raw::%s, _>(from, pointer, &header)?;", r.raw.name), line("return Ok(Self::%s(value));", variant)))
		write = append(write, block("Self::"+variant+"(value) =>",
			line("let (pointer, header): (P, raw::%s) = rt::put_variant(call, value)?;", base.raw.name), tests,
			code{"fits.then_some(pointer).ok_or(Fault::Unsupported)"})...)
	}
	members.add("/// The header of a variant that these bindings do not know. It cannot be sent.")
	members.add("Other(%s),", base.name+generics(base.lifetime))
	read.add("rt::get(from, header).map(Self::Other)")
	write.add("Self::Other(_) => Err(Fault::Unsupported),")

	c = slices.Concat(line("/// One of the structs that begin with [`%s`].", base.name), code{t.derives(false), "#[non_exhaustive]"}, block("pub enum "+name+generics(lifetime), members))
	self := living(name+generics(lifetime), "'_")
	c.item(implementation("Decode", "P", self, block("unsafe fn decode(pointer: P, from: rt::Reader) -> Result<Self, Fault>", read))...)
	c.item(encoder("P", self, block("match self", write))...)
	return c
}
