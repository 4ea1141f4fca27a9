package gogen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

var entryNames = map[spec.EntryRole]string{spec.InfoEntry: "Info", spec.LoadEntry: "Load", spec.UnloadEntry: "Unload"}

// exportsOf returns those that Go can express, in order.
func (g *generator) exportsOf(api *contract.API) (all []*function) {
	names, nameMethod := cname.NewScope("Info", "Load", "Unload"), g.methodNamer()
	names["Entry"] = api.Entry != nil
	for _, c := range api.Exports {
		f := g.function(c)
		if f == nil {
			continue
		}
		f.goName = entryNames[c.Entry]
		if f.goName == "" {
			f.goName = names.Claim(exported(cname.TrimPrefix(c.Name, api.Prefix)))
		}
		f.field = names.Claim(f.goName + "Func")
		if g.reach(c) == byHandle {
			f.goName = nameMethod(f)
		}
		all = append(all, f)
	}
	return all
}

func (g *generator) exporter(c *contract.Call) *contract.API {
	return lists.Find(g.set.APIs, func(api *contract.API) bool { return slices.Contains(api.Exports, c) })
}

// namedFunction returns an export or a table's function with its Go name, or nil if it has none.
func (g *generator) namedFunction(c *contract.Call) *function {
	var siblings []*function
	if c.Table == nil {
		siblings = g.exportsOf(g.exporter(c))
	} else if t := g.table(c.Table); t != nil {
		siblings = t.functions
	}
	return lists.Find(siblings, func(f *function) bool { return f.Call == c })
}

// entryTable returns that of the current API's entry variable, or nil if Go has none.
func (g *generator) entryTable() *table {
	if g.api.Entry == nil || !g.opensAlone(g.api.Entry.Table) {
		return nil
	}
	return g.table(g.api.Entry.Table)
}

// entryPoints returns the type that holds a plugin's exports, with a method to
// call each, and what turns a Go plugin into one.
func (g *generator) entryPoints() body {
	for _, c := range g.api.Exports {
		if why := g.whyNoCall(c); why != "" {
			g.gap(c.Pos, c.Name, isLeftOut, why)
		}
	}
	all := g.exportsOf(g.api)
	if len(all) == 0 && g.entryTable() == nil {
		return nil
	}
	name := g.apiName(g.dir, "%sEntryPoints")
	var fields []row
	if g.entryTable() != nil {
		fields = append(fields, pair("Entry", "cabi.Address // "+g.api.Entry.Name))
	}
	for _, e := range all {
		fields = append(fields, pair(e.field, "cabi.Func // "+e.Subject))
	}
	return slices.Concat(
		body{comment(name+" are the functions that a plugin exports.") + block("type "+name+" struct", columns(alignComments(fields))...)},
		g.finder(name, all), g.clientMethods("entries "+name, methodsOf(nil, all), takenBy(all)), g.handleClients(nil, all), g.lifecycle(name))
}

// alignComments pads the types before the comments that end rows, as gofmt does.
func alignComments(rows []row) []row {
	var typed []row
	for _, r := range rows {
		goType, note, _ := strings.Cut(r.right, " ")
		typed = append(typed, pair(goType, note))
	}
	for i, line := range columns(typed) {
		rows[i].right = line
	}
	return rows
}

// finder returns the functions that tell a plugin from other libraries.
func (g *generator) finder(entryPoints string, all []*function) body {
	symbols := slices.Clone(g.api.Required)
	var b body
	if g.entryTable() != nil {
		b.addf("entry, _ := lookup(%q)", g.api.Entry.Name)
		b.add("entries.Entry = cabi.Address(entry)")
		b.when("entry == 0", fmt.Sprintf("return entries, cabi.MissingExportError(%q)", g.api.Entry.Name))
	}
	for _, e := range all {
		b.addf("entries.%s, _ = lookup(%q)", e.field, e.Subject)
		if e.Required {
			b.when("entries."+e.field+" == 0", fmt.Sprintf("return entries, cabi.MissingExportError(%q)", e.Subject))
		}
	}
	listed := "nil"
	if len(symbols) > 0 {
		for i, symbol := range symbols {
			symbols[i] = strconv.Quote(symbol)
		}
		listed = list("[]string{", symbols, "}")
	} else { // no one is required, but a library with none at all is no plugin
		missing := all[0].Subject
		if len(all) > 1 {
			missing += ", and every other of the " + g.api.Name + " API"
		}
		b.when("entries == ("+entryPoints+"{})", fmt.Sprintf("return entries, cabi.MissingExportError(%q)", missing))
	}
	find, requiredExports := g.apiName(g.dir, "Find%sEntryPoints"), g.apiName(g.dir, "%sRequiredExports")
	return body{
		comment(requiredExports+" returns the symbols that every plugin has.") + block("func "+requiredExports+"() []string", "return "+listed),
		comment(find+" looks up a library's exports.") +
			block("func "+find+"(lookup func(symbol string) (cabi.Func, bool)) (entries "+entryPoints+", err error)", append(b, "return entries, nil")...),
	}
}

// served returns the exports that a Go plugin implements: those that the spec requires
// or gives a part to. It leaves out the rest.
func (g *generator) served() []*function {
	all := lists.Filter(g.exportsOf(g.api), func(f *function) bool {
		counts := func(c *contract.Call) bool { return c.Lists != nil && c.Lists.Counted == f.Call }
		return f.Entry != spec.NoEntry || f.Required || g.reach(f.Call) == byHandle || f.Lists != nil || f.listsExtensions() ||
			g.frees[f.Call] || slices.ContainsFunc(g.api.Exports, counts)
	})
	serving(all)
	return all
}

// servedEntry returns the entry variable's table, unless a Go plugin cannot fill it in before any code runs.
func (g *generator) servedEntry() *table {
	if t := g.entryTable(); t != nil && !t.IsHostTable() && g.entryWords(t) != nil {
		return t
	}
	return nil
}

// receiveClients gives a plugin's function a client in place of the address of a host's table.
func (g *generator) receiveClients(f *function) {
	for _, p := range f.with(input) {
		switch {
		case !g.isHostTable(p) || g.takesOwner(p.Pointee()):
		case !takesSelf(p.Pointee()):
			p.form = g.clientForm(p.member, p.address())
		default:
			if handle := lists.Find(f.with(input), func(p *param) bool { return p.Meaning == spec.Self }); handle != nil {
				handle.hidden = true
				p.form = g.clientForm(p.member, p.address(), handle.form.read)
			}
		}
	}
}

// isHostTable reports whether p points to a host's table that has a client.
func (g *generator) isHostTable(p *param) bool {
	return p.Pointee().IsHostTable() && g.isTable(p.Pointee())
}

func (g *generator) lifecycle(entryPoints string) body {
	all, entry := g.served(), g.servedEntry()
	if len(all) == 0 && entry == nil {
		return nil
	}
	iface, serve := g.apiName(g.dir, "%sLifecycle"), g.apiName(g.dir, "Serve%sLifecycle")
	b, members := declareObject(all), methods(methodsOf(nil, all))
	if entry != nil {
		members = slices.Insert(members, 0, g.ref(entry, "%sProvider"))
		b.add("entries.Entry, err = " + g.ref(entry, "Serve%s") + "(link, impl)")
		b.when("err != nil", "return entries, err")
	}
	for _, e := range all {
		b.addf("entries.%s, err = link.Bridge.Export(%s, %s, %s)", e.field, e.callShape(), e.constantRefusal(), server{e}.handler())
		b.when("err != nil", "return entries, err")
	}
	return append(g.handleInterfaces(nil, all),
		comment(iface+" is a plugin written in Go.")+interfaceType(iface, members),
		comment(serve+" returns the C entry points of a Go plugin.")+
			block(fmt.Sprintf("func %s(link *cabi.Link, impl %s) (entries %s, err error)", serve, iface, entryPoints), append(b, "return entries, nil")...))
}
