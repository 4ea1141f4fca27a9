package cppgen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
)

// codecMethod is a function of the detail::Codec of a record.
type codecMethod struct {
	result, name string
	params       []variable
	suffix       string
	body         func(r *contract.Record) lines
}

func (g *generator) codecParts(r *contract.Record) (all []codecMethod) {
	c := g.cName(r.Struct)
	from, size, link, arena := variable{"const " + c + " *", "from"}, variable{"std::size_t", "size"}, variable{"Link &", "link"}, variable{"const Arena &", "arena"}
	var outer []variable
	if holder := enclosing(r); holder != nil {
		outer = []variable{{"const " + g.cName(holder.Struct) + " *", "outer"}}
	}
	if r.Checked && !r.Unknown {
		all = append(all, codecMethod{"bool", "valid", append([]variable{from, size}, outer...), " noexcept", g.valid})
	}
	if r.Variants != nil {
		all = append(all, codecMethod{"bool", "valid_variant", []variable{from}, " noexcept", g.validVariant})
	}
	if g.hasMirror(r) {
		all = append(all, codecMethod{g.mirrorOf(r), "read", append([]variable{link, from, size}, outer...), "", g.read},
			codecMethod{"void", "write", append([]variable{arena, {"const " + g.mirrorOf(r) + " &", "from"}, {c + " &", "to"}}, outer...), "", g.write})
	}
	if g.hasVariant(r) {
		variant := g.ref(r.Info(), "Variant")
		all = append(all, codecMethod{variant, "read_variant", []variable{link, from}, "", g.readVariant},
			codecMethod{from.typ, "write_variant", []variable{arena, {"const " + variant + " &", "from"}}, "", g.writeVariant})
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
	return each(g.codecParts(r), func(m codecMethod) lines {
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
