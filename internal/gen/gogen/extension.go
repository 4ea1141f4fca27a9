package gogen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
)

// ids spells those of the extension r.
func (g *generator) ids(r *contract.Record) (all []string) {
	for _, id := range r.IDs {
		if g.named(id) {
			all = append(all, g.nameOf(id))
		} else {
			all = append(all, strconv.Quote(id.Value.Text))
		}
	}
	return all
}

// isAskedFor reports whether r is an extension that a function looks up.
func isAskedFor(r *contract.Record) bool {
	return slices.ContainsFunc(r.Lookups, func(lookup *contract.Value) bool { return lookup.Place == nil })
}

// extension returns how to find r with its type and, unless it is a table that a function
// looks up, how to offer it.
func (g *generator) extension(r *contract.Record) (decls body) {
	if r.IDs == nil || !g.isTable(r) && (!g.hasForm(r) || outerFactors(r) != nil) {
		return nil
	}
	if !r.Table && isAskedFor(r) {
		name := g.derived(r, "Offer%s")
		decls.add(comment(name+" returns v as an extension.") +
			block("func "+name+"(v *"+g.nameOf(r)+") cabi.Extension", "return "+g.offering(r, "cabi.OfferData(v)")))
	}
	if len(r.Lookups) == 0 {
		return decls
	}
	lookup := r.Lookups[0]
	switch {
	case takesSelf(r):
	case lookup.Place == nil:
		if f := g.asker(lookup); f != nil && f.params[lookup.ID.Index].form.goType == "string" {
			return append(decls, g.lookupByCall(r, f))
		}
	case g.hasForm(lookup.Holder) && g.record(lookup.Holder).fields.of(lookup.ID).form.goType == "string":
		return append(decls, g.lookupInList(r, lookup)...)
	}
	g.gap(r.Pos, r.Name, "has no Lookup function", "Go cannot make the lookup with an id alone")
	return decls
}

// offering returns the cabi.Extension of r, which offer serves.
func (g *generator) offering(r *contract.Record, offer string) string {
	return composite("cabi.Extension", pair("IDs", list("[]string{", g.ids(r), "}")), pair("Offer", offer))
}

// asker returns the function whose result is lookup, or nil if Go cannot call it.
func (g *generator) asker(lookup *contract.Value) *function {
	for _, api := range g.set.APIs {
		if c := lists.Find(slices.Concat(api.Functions, api.Exports), func(c *contract.Call) bool { return c.Result == lookup }); c != nil && api.Go.Plugin != "" {
			if f := g.namedFunction(c); f != nil {
				return f.forCalling()
			}
		}
	}
	return nil
}

// typed returns the statements that return the extension r, which a lookup has found.
func (g *generator) typed(r *contract.Record) (b body) {
	b.add(visit("found.Link", r.Name, true))
	switch {
	case !r.Table && g.readsWithLink(r):
		b.add("link := found.Link")
	case g.takesOwner(r):
		return append(b, "return "+call(g.ref(r, "New%s"), "found.Link", "cabi.Probe(found.Address)", "found.On")+", nil")
	case r.Table:
		b.add("result = " + call(g.ref(r, "New%s"), "found.Link", "cabi.Probe(found.Address)"))
		if isAskedFor(r) {
			b.add("result.table.On = found.On")
		}
		return append(b, "return result, nil")
	}
	return append(b, "return "+call("cabi.ReadOptional", "found.Address", g.reader(memberOf(r), sizeOf(r))))
}

func (g *generator) lookupFunc(r *contract.Record, where string, params []variable, b body) string {
	name := g.derived(r, "Lookup%s")
	return comment(name+" returns the "+r.Name+" "+where+". If there is none, the error is a cabi.MissingExtensionError.") +
		block(signature("func "+name, params, []variable{{"result", "*" + g.nameOf(r)}, {"err", "error"}}), b...)
}

func (g *generator) lookupByCall(r *contract.Record, f *function) string {
	c, id := f.caller(), variable{f.params[f.Result.ID.Index].goName, "string"}
	on := variable{name: f.locals.Claim("on")}
	switch {
	case g.reach(f.Call) == byHandle:
		on.goType = "*" + g.nameOf(g.handleOf(f.This.Type).decl)
	case f.Table != nil:
		on.goType = "*" + g.nameOf(f.Table)
	default:
		on.goType = g.refIn(g.exporter(f.Call), "%sEntryPoints")
	}
	b := body{"found, err := " + call("cabi.Lookup", append([]string{c.asFunc(on.name, id)}, g.ids(r)...)...)}
	b.when("err != nil", "return nil, err")
	params := append([]variable{on}, slices.DeleteFunc(c.inputs(), func(v variable) bool { return v == id })...)
	return g.lookupFunc(r, "that "+f.Subject+" gives", params, append(b, g.typed(r)...))
}

// lookupInList is for an extension that a field points to, beside its id.
func (g *generator) lookupInList(r *contract.Record, lookup *contract.Value) body {
	holder, ids := g.record(lookup.Holder), g.ids(r)
	id, data, goType := holder.fields.of(lookup.ID).goName, holder.fields.of(lookup).goName, g.nameOf(holder)
	matches := "v." + id + " == " + strings.Join(ids, " || v."+id+" == ")
	if len(ids) > 1 {
		matches = "(" + matches + ")"
	}
	b := body{
		block("for _, v := range all", block("if v == nil", "continue"), block("if found, _ := v."+data+".(cabi.Found); "+matches+" && found.Address != 0", g.typed(r)...)),
		"return nil, cabi.MissingExtensionError(" + ids[0] + ")",
	}
	name, encoder := g.derived(r, "%s"+g.stems[holder.Info()]), map[bool]string{true: "v.Object()"}[r.Table]
	return body{
		g.lookupFunc(r, "that one of all points to", []variable{{"all", "...*" + goType}}, b),
		comment(name+" returns the "+holder.Name+" that offers v.") +
			block("func "+name+"(v *"+g.nameOf(r)+") *"+goType, "return &"+goType+"{"+id+": "+ids[0]+", "+data+": "+cmp.Or(encoder, "v")+"}"),
	}
}
