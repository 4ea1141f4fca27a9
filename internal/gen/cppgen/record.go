package cppgen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// A record's mirror is the C++ struct that owns its values. A table's holds its data fields.

func label(r *contract.Record) string { return cmp.Or(r.Name, "an unnamed "+r.Keyword()) }

// fields returns the site of r's fields, whose names follow prefix.
func (g *generator) fields(r *contract.Record, prefix string) *site {
	s := &site{generator: g, subject: label(r), link: "link", at: map[*contract.Value]string{}}
	for _, v := range r.Members {
		s.at[v] = prefix + v.Name
		for _, arm := range v.Arms {
			s.at[arm] = prefix + spec.JoinPath(v.Name, arm.Name)
		}
	}
	if outer := enclosing(r); outer != nil {
		for _, v := range outer.Members {
			s.at[v] = "(outer ? outer->" + v.Name + " : 0)"
		}
	}
	return s
}

// codecSite is fields for a codec, in which the record is at pointer.
func (g *generator) codecSite(r *contract.Record, prefix, pointer string) *site {
	s := g.fields(r, prefix)
	s.whole = pointer
	return s
}

// enclosing returns the record around r that has the length of one of r's buffers, or nil.
func enclosing(r *contract.Record) *contract.Record {
	for _, v := range r.Flat() {
		for _, span := range []*contract.Value{v, v.Elem} {
			if span == nil || span.Extent == nil {
				continue
			}
			if f := lists.Find(span.Extent.Factors, func(f contract.Factor) bool { return f.Source == contract.Enclosing }); f.Value != nil {
				return f.Holder
			}
		}
	}
	return nil
}

// whyNoMirror returns "" if r can be copied field by field.
func whyNoMirror(r *contract.Record) string {
	switch {
	case r.Unknown:
		return "its size is unknown"
	case r.Union:
		return "it is a union, and only a tag beside it says which member is set"
	case r.SizeField != nil && r.SizeField.Field.Bitfield:
		return "its size field is a bitfield"
	}
	for _, v := range r.Flat() {
		switch t := v.Type.Underlying(); {
		case v.Name == "" && !v.Field.Bitfield:
			return "it has an anonymous member"
		case v.Type.Const || t.Const || v.Shape == contract.Inline && v.Elem.Type.Const:
			return v.Name + " is const"
		case v.Shape == contract.Inline && (t.Len <= 0 || v.Type.Innermost().InPlace() != nil), v.Shape == contract.Unknown && v.Type.Pointee() == nil:
			return "C++ has no type for " + v.Name
		}
	}
	return ""
}

// hasMirror reports whether r, which may be nil, has one.
func (g *generator) hasMirror(r *contract.Record) bool {
	return g.named(r) && whyNoMirror(r) == "" && (!r.Table || slices.ContainsFunc(r.Flat(), isData))
}

func (g *generator) mirrorOf(r *contract.Record) string {
	if r.Table {
		return g.ref(r.Info(), "Fields")
	}
	return g.ref(r.Info(), "")
}

// hasVariant reports whether a header and all of its variants, in its own API, have mirrors.
func (g *generator) hasVariant(header *contract.Record) bool {
	return header.Variants != nil && g.hasMirror(header) &&
		!slices.ContainsFunc(header.Variants, func(r *contract.Record) bool { return !g.hasMirror(r) || g.homes[r.Info()] != g.homes[header.Info()] })
}

// isData reports whether a field is the user's to read and to set.
func isData(v *contract.Value) bool {
	return v.Name != "" && v.Role != contract.OwnSize && v.Role != contract.Reserved && v.Field.Func() == nil &&
		v.Supply == contract.NoSupply && v != v.Holder.ThisField && (v.Selector == nil || len(v.Field.When) > 0)
}

// shown returns the fields that r's mirror has, with their names there.
func (s *site) shown(r *contract.Record) (all []*contract.Value, name map[*contract.Value]string) {
	all = lists.Filter(r.Flat(), func(v *contract.Value) bool { return isData(v) && !s.hides(v) })
	name = map[*contract.Value]string{}
	taken := cname.Scope{}
	for _, v := range all {
		name[v] = taken.Claim(v.Name)
	}
	return all, name
}

// recordsInOrder returns the API's named records, each after those that its mirror holds.
func (g *generator) recordsInOrder() (ordered []*contract.Record) {
	seen := map[*contract.Record]bool{}
	var visit func(r *contract.Record)
	visit = func(r *contract.Record) {
		if !g.named(r) || seen[r] || g.homes[r.Info()] != g.api || r.Opaque {
			return
		}
		seen[r] = true
		for _, v := range r.Flat() {
			if !v.Loops {
				visit(v.Reached())
			}
			if !v.Loops && v.Shape == contract.Variant {
				for _, variant := range v.Elem.Record.Variants {
					visit(variant)
				}
			}
		}
		if why := whyNoMirror(r); why != "" {
			g.gap(r.Pos, r.Name, "keeps its C type", why)
		}
		ordered = append(ordered, r)
	}
	for _, r := range g.api.Records {
		visit(r)
	}
	return ordered
}

func (g *generator) forward(records []*contract.Record) (all lines) {
	var variants lines
	for _, r := range records {
		if g.hasMirror(r) {
			all.addf("struct %s;", g.mirrorOf(r))
		}
		if g.hasClient(r) {
			all.addf("class %s;", g.ref(r.Info(), "Client"))
		}
		if g.hasVariant(r) {
			types := []string{"const " + g.cName(r.Struct) + " *"}
			for _, variant := range r.Variants {
				types = append(types, g.mirrorOf(variant))
			}
			variants.add("", "// What a pointer to a "+r.Name+" leads to. It stays a pointer if it is NULL, or of a kind that is not listed here.")
			variants.addf("using %s = std::variant<%s>;", g.ref(r.Info(), "Variant"), strings.Join(types, ", "))
		}
	}
	for _, a := range g.callbacks() {
		all.addf("class %s;", g.ref(a.Info(), ""))
	}
	return append(all, variants...)
}

// targeted is the preprocessor's condition that C lets a plugin use the field, or "".
func (g *generator) targeted(v *contract.Value) string {
	if v == nil || !v.Later {
		return ""
	}
	if macro := g.homes[v.Holder.Info()].TargetMacro; macro != "" {
		return fmt.Sprintf("!defined(%s) || %[1]s >= %d", macro, v.Field.Since.Minor)
	}
	return ""
}

// describe returns an item's comment. It gives the minor if that is not the one that a reader would assume.
func (g *generator) describe(item *spec.Item, assumed spec.Version, notes ...string) lines {
	if assumed.Before(item.Since) {
		notes = append(notes, prose.SinceSentence(g.api.API, item))
	}
	return comment(present(item.Doc, prose.Join(append(notes, prose.Deprecation(item))...))...)
}

func deprecated(item *spec.Item) string {
	if item.Deprecated == "" {
		return ""
	}
	return "[[deprecated(" + quote(item.Deprecated) + ")]] "
}

func (g *generator) mirror(r *contract.Record) lines {
	if !g.hasMirror(r) {
		return nil
	}
	s := g.codecSite(r, "from->", "from")
	shown, name := s.shown(r)
	var body lines
	for _, v := range shown {
		var tags []string
		for _, tag := range v.Field.When {
			tags = append(tags, tag.Name)
		}
		used := ""
		if v.Selector != nil {
			used = "Used if " + v.Selector.Name + " is " + strings.Join(tags, " or ") + "."
		}
		body.under(g.targeted(v), append(g.describe(v.Field.Info(), r.Since, used), variable{s.noted(v).own, name[v]}.String()+"{};")...)
	}
	about := g.describe(r.Info(), g.api.First, prose.Record(r), "In C: "+r.Name+".")
	if r.Table {
		about = comment("The data in a " + r.Name + ".")
	}
	return append(about, class("struct "+g.mirrorOf(r), body)...)
}

// method is a codec's.
type method struct {
	result, name string
	params       []variable
	suffix       string
	body         func(r *contract.Record) lines
}

func (g *generator) codecParts(r *contract.Record) (all []method) {
	c := g.cName(r.Struct)
	from, size, link, arena := variable{"const " + c + " *", "from"}, variable{"std::size_t", "size"}, variable{"Link &", "link"}, variable{"const Arena &", "arena"}
	var outer []variable
	if holder := enclosing(r); holder != nil {
		outer = []variable{{"const " + g.cName(holder.Struct) + " *", "outer"}}
	}
	if r.Checked && !r.Unknown {
		all = append(all, method{"bool", "valid", append([]variable{from, size}, outer...), " noexcept", g.valid})
	}
	if r.Variants != nil {
		all = append(all, method{"bool", "valid_variant", []variable{from}, " noexcept", g.validVariant})
	}
	if g.hasMirror(r) {
		all = append(all, method{g.mirrorOf(r), "read", append([]variable{link, from, size}, outer...), "", g.read},
			method{"void", "write", append([]variable{arena, {"const " + g.mirrorOf(r) + " &", "from"}, {c + " &", "to"}}, outer...), "", g.write})
	}
	if g.hasVariant(r) {
		variant := g.ref(r.Info(), "Variant")
		all = append(all, method{variant, "read_variant", []variable{link, from}, "", g.readVariant},
			method{from.typ, "write_variant", []variable{arena, {"const " + variant + " &", "from"}}, "", g.writeVariant})
	}
	return all
}

func (g *generator) codec(r *contract.Record) (body lines) {
	if g.hasMirror(r) {
		body.addf("using Value = %s;", g.mirrorOf(r))
	}
	for _, m := range g.codecParts(r) {
		if last := &m.params[len(m.params)-1]; last.name == "outer" {
			last.name += " = nullptr"
		}
		body.add("static " + head(m.result, m.name, m.params...) + m.suffix + ";")
	}
	if body == nil {
		return nil
	}
	return class("template <> struct Codec<"+g.cName(r.Struct)+">", body)
}

// inDetail shortens code that stands in that namespace, where a codec's read hides the other.
var inDetail = strings.NewReplacer("detail::read(", "detail::read(", "detail::", "")

func (g *generator) codecMethods(r *contract.Record) lines {
	return each(g.codecParts(r), func(m method) lines {
		body := m.body(r)
		for i := range body {
			body[i] = inDetail.Replace(body[i])
		}
		return block("inline "+head(m.result, "Codec<"+g.cName(r.Struct)+">::"+m.name, used(body, m.params...)...)+m.suffix, body)
	})
}

// measured puts before body the statement that holds size to the record's size field.
func measured(r *contract.Record, body lines) lines {
	if r.SizeField == nil || !body.mentions("size") {
		return body
	}
	return append(lines{"size = at_most(from->" + r.SizeField.Name + ", size);"}, body...)
}

func sizeOf(r *contract.Record) string {
	if r.Extensible {
		return "size"
	}
	return ""
}

func (g *generator) valid(r *contract.Record) (body lines) {
	if r.SizeField != nil {
		body.when("size < "+g.minSize(r), "return false;")
	}
	s := g.codecSite(r, "from->", "from")
	for _, v := range r.Flat() {
		for _, fault := range s.faults(v, sizeOf(r)) {
			body.under(g.targeted(v), returning("false", fault)...)
		}
	}
	return measured(r, append(body, "return true;"))
}

// returning returns the statement that returns value under a condition, or none if that is empty.
func returning(value, condition string) (l lines) {
	if condition != "" {
		l.when(condition, strings.TrimSpace("return "+value)+";")
	}
	return l
}

func (g *generator) read(r *contract.Record) lines {
	s, body := g.codecSite(r, "from->", "from"), lines{"Value to;"}
	shown, name := s.shown(r)
	for _, v := range shown {
		var l lines
		l.when(loose(both(covered(v, sizeOf(r)), s.selected(v))), "to."+name[v]+" = "+s.form(v).owned+";")
		body.under(g.targeted(v), l...)
	}
	return measured(r, append(body, "return to;"))
}

// loose drops the brackets round a whole condition.
func loose(condition string) string {
	if strings.HasPrefix(condition, "(") && !outermost(condition, " ") {
		return condition[1 : len(condition)-1]
	}
	return condition
}

// write sets the numbers first, since the other fields go by them.
func (g *generator) write(r *contract.Record) (body lines) {
	s := g.codecSite(r, "to.", "&to")
	shown, name := s.shown(r)
	value := func(v *contract.Value) string { return "from." + name[v] }
	const minor = "arena.link().presented_minor"
	set := func(v *contract.Value, statements ...string) {
		var l lines
		if v.Later && r.Presented {
			l.when(both(fmt.Sprintf("%s >= %d", minor, v.Field.Since.Minor), s.selected(v)), statements...)
		} else {
			l.when(loose(s.selected(v)), statements...)
		}
		body.under(g.targeted(v), l...)
	}
	if size := r.SizeField; size != nil && !r.Table {
		whole := "sizeof to"
		if r.Presented {
			whole = g.sizeAt(r, minor)
		}
		body.addf("%s = length<%s>(%s);", s.at[size], g.valueType(size.Type), whole)
	}
	isArm := func(v *contract.Value) bool { return v.Selector != nil }
	for _, v := range r.Flat() {
		if v.Role == contract.Counter && s.hides(v) && !slices.ContainsFunc(v.Users, isArm) {
			set(v, s.at[v]+" = "+s.counter(v, v.Users, value)+";")
		}
	}
	late := func(v *contract.Value) bool { return v.Shape != contract.Number || isArm(v) }
	for _, v := range append(lists.Filter(shown, func(v *contract.Value) bool { return !late(v) }), lists.Filter(shown, late)...) {
		var l lines
		f := s.form(v)
		for _, counter := range []*contract.Value{v.Length, v.Step} {
			if f.sized && counter != nil && slices.ContainsFunc(counter.Users, isArm) {
				sharers := lists.Filter(counter.Users, func(user *contract.Value) bool { return user == v || !isArm(user) })
				l.add(s.at[counter] + " = " + s.counter(counter, sharers, value) + ";")
			}
		}
		switch code := f.write(s.lasting("arena", v), value(v)); {
		case f.inPlace:
			l.add(code + ";")
		case v.Shape != contract.Function || !f.sized:
			l.add(s.at[v] + " = " + code + ";")
		case v == v.Context.Users[0]:
			lent := func(v *contract.Value) string { return "lent_" + v.Name }
			l.add(s.lend("arena", v.Context, value, lent))
			for _, part := range append(slices.Clone(v.Context.Users), v.Context) {
				l.add(s.at[part] + " = " + lent(part) + ";")
			}
		}
		set(v, l...)
	}
	return append(body, g.stamp(r, s)...)
}

// stamp makes a variant's header say what it is, unless the user has.
func (g *generator) stamp(r *contract.Record, s *site) (body lines) {
	if r.Header == nil {
		return nil
	}
	header := s.at[r.Header] + "."
	if size := r.Header.Record.SizeField; size != nil {
		body.addf("%s%s = length<%s>(sizeof to);", header, size.Name, g.valueType(size.Type))
	}
	for _, c := range r.Conditions {
		condition := ""
		if len(c.Cases) > 1 {
			condition = "!(" + meets(c, header) + ")"
		}
		body.when(condition, header+c.Field.Name+" = "+caseOf(c.Cases[0])+";")
	}
	return body
}

func caseOf(c spec.Case) string { return cmp.Or(c.Name, strconv.FormatInt(c.Int, 10)) }

func meets(c contract.Condition, prefix string) string {
	var tests []string
	for _, one := range c.Cases {
		tests = append(tests, prefix+c.Field.Name+" == "+caseOf(one))
	}
	return either(tests...)
}

// byVariant returns a statement for each variant of header, which gets it as a C pointer.
func (g *generator) byVariant(header *contract.Record, result func(variant *contract.Record, at string) string) (body lines) {
	for _, variant := range header.Variants {
		if g.homes[variant.Info()] != g.homes[header.Info()] {
			g.gap(variant.Pos, variant.Name, "is not checked", "its header is in another API")
			continue
		}
		var tests []string
		for _, c := range variant.Conditions {
			tests = append(tests, tight(meets(c, "from->")))
		}
		body.add(returning(result(variant, call("detail::pointer<const "+g.cName(variant.Struct)+" *>", "from")), loose(both(tests...)))...)
	}
	return body
}

func (g *generator) validVariant(header *contract.Record) (body lines) {
	if header.Checked {
		body.when("detail::malformed(from)", "return false;")
	}
	return append(append(body, g.byVariant(header, func(variant *contract.Record, at string) string {
		var tests []string
		if header.SizeField != nil {
			tests = append(tests, call("count", "from->"+header.SizeField.Name)+" >= "+g.minSize(variant))
		}
		if variant.Checked {
			tests = append(tests, "!"+call("detail::malformed", at, "1", variantSize(header, at)))
		}
		return cmp.Or(both(tests...), "true")
	})...), "return true;")
}

func variantSize(header *contract.Record, at string) string {
	if header.SizeField == nil {
		return "sizeof *" + at
	}
	return call("count", "from->"+header.SizeField.Name)
}

func (g *generator) readVariant(header *contract.Record) lines {
	return slices.Concat(lines{"if (!from) return from;"}, g.byVariant(header, func(variant *contract.Record, at string) string {
		return call("Codec<"+g.cName(variant.Struct)+">::read", "link", at, variantSize(header, at))
	}), lines{"return from;"})
}

func (g *generator) writeVariant(header *contract.Record) (body lines) {
	for _, variant := range header.Variants {
		body.add(returning("&arena.record<"+g.cName(variant.Struct)+">(*kind)->"+variant.Header.Name, "const auto *kind = std::get_if<"+g.mirrorOf(variant)+">(&from)")...)
	}
	return append(body, "return std::get<0>(from);")
}
