package gogen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// serving prepares functions for the side that serves them, and returns those that are no handle's methods.
func serving(functions []*function) []*function {
	lookups := lists.Filter(functions, func(f *function) bool { return f.listsExtensions() || f.goName == "Extensions" })
	for _, f := range functions {
		f.forServing()
		rival := func(other *function) bool {
			return other != f && f.reach(f.Call) == byHandle == (f.reach(other.Call) == byHandle)
		}
		f.onlyLookup = !slices.ContainsFunc(lookups, rival)
	}
	return methodsOf(nil, functions)
}

// declareObject gives functions that are no object's somewhere to keep their extensions, if they have any.
func declareObject(functions []*function) body {
	if slices.ContainsFunc(functions, func(f *function) bool { return f.listsExtensions() && f.This == nil }) {
		return body{"object := cabi.Implement(link, impl)"}
	}
	return nil
}

func declareInterface(iface, cName string, functions []*function) string {
	name, _, _ := strings.Cut(iface, "[")
	return comment(name+" implements a "+cName+" in Go.", borrowing) + interfaceType(strings.Replace(iface, "[P]", "[P any]", 1), methods(functions))
}

// unsupplied returns t without the fields in which C would keep an object's state.
func (g *generator) unsupplied(t *table) *table {
	rest := *t
	rest.data = lists.Filter(t.data, func(m *member) bool {
		return !g.isObject(t.Record) || m.Value != t.ThisField && (m.Meaning != spec.Context || len(m.Users) > 0)
	})
	return &rest
}

// serveTable returns the parameters that supply t's data, and the statements that serve it with impl.
func (g *generator) serveTable(t *table, version, size, life, thunks string) (data []variable, b body) {
	data, fill := g.fill(g.unsupplied(t), version)
	layout := []row{pair("Size", "size"), pair("Life", life)}
	if t.ThisField != nil {
		layout = append(layout, pair("This", "new("+offsetOf(t.ThisField)+")"))
	}
	if fill != nil {
		layout = append(layout, pair("Fill", block("func(p cabi.Address)", fill...)))
	}
	layout = append(layout, pair("Thunks", thunks))
	return data, body{size, "object := cabi.Implement(link, impl)", "return object.Serve(" + composite("cabi.Layout", layout...) + ")"}
}

// offerFunc returns the function that defers a call of serve, which takes first and then params, until C asks for the table.
func (g *generator) offerFunc(t *table, name, typeParams, serve string, first variable, params []variable) string {
	args, link := []string{first.name}, "link "
	for _, p := range params {
		args = append(args, p.name)
	}
	if first.name != "link" {
		params, link = append([]variable{first}, params...), ""
	}
	offer, result, as := block("func("+link+"*cabi.Link) (cabi.Address, error)", "return "+call(serve, args...)), "cabi.Offer", "in the form that is handed to the other side"
	if isAskedFor(t.Record) {
		offer, result, as = g.offering(t.Record, offer), "cabi.Extension", "as an extension"
	}
	return comment(name+" returns impl "+as+".") + block(signature("func "+name+typeParams, params, []variable{{"", result}}), "return "+offer)
}

// provider returns what a Go plugin needs to publish a table.
func (g *generator) provider(t *table) body {
	iface, serve := g.derived(t, "%sProvider"), g.derived(t, "Serve%s")
	decls := append(body{declareInterface(iface, t.Name, serving(t.functions))}, g.handleInterfaces(t.Record, t.functions)...)
	life, lasts := "cabi.Static", "as long as link"
	if t.IDs != nil {
		life, lasts = "cabi.Owned", "as long as what it extends"
	}
	if t.Object != nil && t.Object.Create != nil {
		life, lasts = "cabi.Owned", "until it is destroyed"
	}
	data, b := g.serveTable(t, g.apiRef("%sVersion"), declareSize(t.Record), life, thunks(t.functions))
	link, params := variable{"link", "*cabi.Link"}, append([]variable{{"impl", iface}}, data...)
	return append(decls,
		comment(fmt.Sprintf("%s returns a %s whose functions run impl. It lasts %s.", serve, t.Name, lasts))+
			block(signature("func "+serve, append([]variable{link}, params...), []variable{{"", "(cabi.Address, error)"}}), b...),
		g.offerFunc(t, g.derived(t, "Offer%s"), "", serve, link, params))
}

// hostedObject returns what a Go host needs to hand out a table of which there are many, or that is looked up.
func (g *generator) hostedObject(t *table) body {
	iface := g.interfaceOf(t.Struct, true)
	decls := append(body{declareInterface(iface, t.Name, serving(t.functions))}, g.handleInterfaces(t.Record, t.functions)...)
	version, size := g.hostedSize(t)
	data, b := g.serveTable(t, version, "size := "+size, "cabi.Hosted", "host.Watched("+thunks(t.functions)+")")
	host, params := variable{"host", "*bind.Host[P]"}, append([]variable{{"impl", iface}}, data...)
	all, serve := append([]variable{host}, params...), g.in(g.dir, "serve"+t.name, t.Info())
	if isAskedFor(t.Record) || t.Object != nil && t.Object.Create != nil {
		decls.add(g.offerFunc(t, g.in(g.dir, "Offer"+t.name, t.Info()), "[P any]", serve, host, params))
	}
	if !isAskedFor(t.Record) {
		var args []string
		for _, p := range all {
			args = append(args, p.name)
		}
		name, result, made := g.in(g.dir, "Serve"+t.name, t.Info()), "cabi.Address", body{"return " + call(serve, args...)}
		if g.opensAlone(t.Record) {
			result, made = "*"+g.nameOf(t), body{"p, err := " + call(serve, args...), "return " + call(g.ref(t, "New%s"), "host.Link", "p") + ", err"}
		}
		decls.add(comment(name+" returns a "+t.Name+" whose functions check each call and pass it on to impl, until its object's End. Make one for each party that impl must tell apart.") +
			block(signature("func "+name+"[P any]", all, []variable{{"", "(" + result + ", error)"}}), made...))
	}
	return append(decls, block(signature("func "+serve+"[P any]", all, []variable{{"", "(cabi.Address, error)"}}), append(body{"link := host.Link"}, b...)...))
}
