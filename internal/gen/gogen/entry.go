package gogen

import (
	"fmt"
	"strconv"

	"abikit/internal/contract"
	"abikit/spec"
)

var entryNames = map[spec.EntryRole]string{spec.InfoEntry: "Info", spec.LoadEntry: "Load", spec.UnloadEntry: "Unload"}

// entry is a function that a plugin exports.
type entry struct {
	*function
	field string
}

// entries returns the exports that Go can express and that match, in order.
func (g *generator) entries(matches func(*contract.Call) bool) (all []entry) {
	names := newScope("Info", "Load", "Unload")
	for _, c := range g.api.Exports {
		if whyNoCall(c) != "" {
			continue
		}
		name := entryNames[c.Entry]
		if name == "" {
			name = names.claim(exported(trimPrefix(c.Name, g.api.Prefix)))
		}
		field := names.claim(name + "Func")
		if !matches(c) {
			continue
		}
		f := g.function(c.Name, c)
		f.goName = name
		if r := c.Result.Pointee(); g.isTable(r) && !takesSelf(r) {
			g.asClient(f.result, "cabi.Probe("+f.result.address()+")")
		}
		all = append(all, entry{f, field})
	}
	return all
}

func hasRole(c *contract.Call) bool { return c.Entry != spec.NoEntry }

// entryPoints returns the type that holds a plugin's exports, with a method to
// call each, and what turns a Go plugin into one.
func (g *generator) entryPoints() body {
	for _, c := range g.api.Exports {
		if why := whyNoCall(c); why != "" {
			g.gap(c.Pos, c.Name, isLeftOut, why)
		}
	}
	all := g.entries(func(*contract.Call) bool { return true })
	if len(all) == 0 {
		return nil
	}
	name, find, required := g.apiName(g.dir, "%sEntryPoints"), g.apiName(g.dir, "Find%sEntryPoints"), g.apiName(g.dir, "%sRequiredExports")
	var fields []row
	var symbols, finding, calls body
	for _, e := range all {
		g.noteFunction(e.function)
		fields = append(fields, pair(e.field, "cabi.Func // "+e.cName))
		finding.addf("entries.%s, _ = lookup(%q)", e.field, e.cName)
		if hasRole(e.Call) {
			symbols.add(strconv.Quote(e.cName))
			finding.when("entries."+e.field+" == 0", fmt.Sprintf("return entries, cabi.MissingExportError(%q)", e.cName))
		}
		c := caller{generator: g, function: e.function, pointer: "entries." + e.field}
		calls.add(g.doc(e.goName+" calls "+e.cName+".", e.Item, e.note()) + c.declaration("func (entries "+name+") "+e.goName))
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
func (g *generator) served() []entry {
	all := g.entries(hasRole)
	for _, e := range all {
		g.receiveClients(e.function)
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
		case g.hostTable(p) == nil:
		case !takesSelf(p.Pointee()):
			g.asClient(p.member, p.address())
		default:
			for _, handle := range f.with(input) {
				if handle.Meaning == spec.Self {
					handle.hidden = true
					g.asClient(p.member, p.address(), handle.form.read)
					break
				}
			}
		}
	}
}

func (g *generator) asClient(m *member, args ...string) {
	table := m.Pointee().Info()
	m.form.goType, m.form.read = "*"+g.ref(table, "%s"), call(g.ref(table, "New%s"), append([]string{"link"}, args...)...)
	m.form.client, m.form.raw = true, ""
}

// hostTable returns the host's table that p points to, if it does.
func (g *generator) hostTable(p *param) *contract.Record {
	if r := p.Pointee(); g.isTable(r) && r.Provider == spec.HostSide {
		return r
	}
	return nil
}

// entryFailure returns the result of an entry point that could not run to its end.
func (g *generator) entryFailure(e entry) string {
	if e.Refused.Kind != contract.Constant {
		return "0"
	}
	return server{generator: g, function: e.function}.fixedRefusal(e.Refused)
}

func (g *generator) lifecycle(entryPoints string) body {
	all := g.served()
	if len(all) == 0 {
		return nil
	}
	iface, serve := g.apiName(g.dir, "%sLifecycle"), g.apiName(g.dir, "Serve%sLifecycle")
	var functions []*function
	var b body
	for _, e := range all {
		functions = append(functions, e.function)
		s := server{generator: g, function: e.function, target: "impl." + e.goName}
		b.addf("entries.%s, err = link.Bridge.Export(%s, %s, %s)", e.field, e.callShape(), g.entryFailure(e), s.handler())
		b.when("err != nil", "return entries, err")
	}
	return body{
		comment(iface+" is a plugin written in Go.") + interfaceType(iface, g.methods(functions)),
		comment(serve+" returns the C entry points of a Go plugin.") +
			block(fmt.Sprintf("func %s(link *cabi.Link, impl %s) (entries %s, err error)", serve, iface, entryPoints), append(b, "return entries, nil")...),
	}
}
