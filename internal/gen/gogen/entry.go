package gogen

import (
	"fmt"
	"strconv"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

var entryNames = map[spec.EntryRole]string{spec.InfoEntry: "Info", spec.LoadEntry: "Load", spec.UnloadEntry: "Unload"}

// exports returns those that Go can express, in order.
func (g *generator) exports() (all []*function) {
	names := newScope("Info", "Load", "Unload")
	for _, c := range g.api.Exports {
		f := g.function(c)
		if f == nil {
			continue
		}
		f.goName = entryNames[c.Entry]
		if f.goName == "" {
			f.goName = names.claim(exported(trimPrefix(c.Name, g.api.Prefix)))
		}
		f.field = names.claim(f.goName + "Func")
		if r := c.Result.Pointee(); g.isTable(r) && !takesSelf(r) {
			g.asClient(f.result, "cabi.Probe("+f.result.address()+")")
		}
		all = append(all, f)
	}
	return all
}

// entryPoints returns the type that holds a plugin's exports, with a method to
// call each, and what turns a Go plugin into one.
func (g *generator) entryPoints() body {
	for _, c := range g.api.Exports {
		if why := g.whyNoCall(c); why != "" {
			g.gap(c.Pos, c.Name, isLeftOut, why)
		}
	}
	all := g.exports()
	if len(all) == 0 {
		return nil
	}
	name, find, required := g.apiName(g.dir, "%sEntryPoints"), g.apiName(g.dir, "Find%sEntryPoints"), g.apiName(g.dir, "%sRequiredExports")
	var fields []row
	var symbols, finding, calls body
	for _, e := range all {
		e.noteGaps()
		fields = append(fields, pair(e.field, "cabi.Func // "+e.Subject))
		finding.addf("entries.%s, _ = lookup(%q)", e.field, e.Subject)
		if e.Entry != spec.NoEntry {
			symbols.add(strconv.Quote(e.Subject))
			finding.when("entries."+e.field+" == 0", fmt.Sprintf("return entries, cabi.MissingExportError(%q)", e.Subject))
		}
		calls.add(e.methods("entries " + name)...)
	}
	listed := "nil"
	if len(symbols) > 0 {
		listed = list("[]string{", symbols, "}")
	}
	decls := body{
		comment(name+" are the functions that a plugin exports.") + block("type "+name+" struct", columns(fields)...),
		comment(required+" returns the symbols that every plugin has.") + block("func "+required+"() []string", "return "+listed),
		comment(find+" looks up a library's exports.") +
			block("func "+find+"(lookup func(symbol string) (cabi.Func, bool)) (entries "+name+", err error)", append(finding, "return entries, nil")...),
	}
	return append(append(decls, calls...), g.lifecycle(name)...)
}

// served returns the entry points as a Go plugin implements them.
func (g *generator) served() []*function {
	all := lists.Filter(g.exports(), func(f *function) bool { return f.Entry != spec.NoEntry })
	for _, e := range all {
		g.receiveClients(e)
		if r := e.Result.Pointee(); g.isTable(r) && r.Provider == spec.PluginSide {
			e.result.form = converted(e.result, "cabi.Offer", "", "link.Serve(%[1]s)")
		} else if g.isTable(r) {
			e.result.form = g.formOf(e.result)
		}
	}
	return all
}

// receiveClients gives a plugin's function a client in place of the address of a host's table.
func (g *generator) receiveClients(f *function) {
	for _, p := range f.with(input) {
		switch {
		case !g.isHostTable(p):
		case !takesSelf(p.Pointee()):
			g.asClient(p.member, p.address())
		default:
			if handle := lists.Find(f.with(input), func(p *param) bool { return p.Meaning == spec.Self }); handle != nil {
				handle.hidden = true
				g.asClient(p.member, p.address(), handle.form.read)
			}
		}
	}
}

func (g *generator) asClient(m *member, args ...string) {
	table := m.Pointee().Info()
	m.form.goType, m.form.read = "*"+g.nameOf(table), call(g.ref(table, "New%s"), append([]string{"link"}, args...)...)
	m.form.client, m.form.whyRaw = true, ""
}

// isHostTable reports whether p points to a host's table that has a client.
func (g *generator) isHostTable(p *param) bool {
	return p.Pointee().IsHostTable() && g.isTable(p.Pointee())
}

func (g *generator) lifecycle(entryPoints string) body {
	all := g.served()
	if len(all) == 0 {
		return nil
	}
	iface, serve := g.apiName(g.dir, "%sLifecycle"), g.apiName(g.dir, "Serve%sLifecycle")
	var b body
	for _, e := range all {
		b.addf("entries.%s, err = link.Bridge.Export(%s, %s, %s)", e.field, e.callShape(), e.constantRefusal(), server{e}.handler())
		b.when("err != nil", "return entries, err")
	}
	return body{
		comment(iface+" is a plugin written in Go.") + interfaceType(iface, methods(all)),
		comment(serve+" returns the C entry points of a Go plugin.") +
			block(fmt.Sprintf("func %s(link *cabi.Link, impl %s) (entries %s, err error)", serve, iface, entryPoints), append(b, "return entries, nil")...),
	}
}
