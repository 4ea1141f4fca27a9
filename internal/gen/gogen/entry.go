package gogen

import (
	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

var entryNames = map[spec.EntryRole]string{spec.InfoEntry: "Info", spec.LoadEntry: "Load", spec.UnloadEntry: "Unload"}

// entry is a function that a plugin exports.
type entry struct {
	*function
	role  spec.EntryRole
	field string
}

// entries returns the exports that Go can express, in order.
func (g *generator) entries() (all []entry) {
	names := newScope("Info", "Load", "Unload")
	wantsInfo := g.api.Entry(spec.InfoEntry) == nil && g.api.Entry(spec.LoadEntry) != nil
	for _, d := range g.api.Decls {
		e, ok := d.(*spec.Export)
		if !ok {
			continue
		}
		f := g.function(e.Name, e.Info(), e.Func)
		if f == nil {
			continue
		}
		role := e.Role
		isVersion := len(f.params) == 0 && (f.Result.Meaning == spec.Packed || f.Result.Meaning == spec.Major)
		if wantsInfo && isVersion && role == spec.NoEntry {
			role, wantsInfo = spec.InfoEntry, false // a bare version serves the gate as well as a struct does
		}
		if f.goName = entryNames[role]; f.goName == "" {
			f.goName = names.claim(exported(trimPrefix(e.Name, g.api.Prefix)))
		}
		if t := g.pointedTable(f.result); t != nil && !t.takesSelf() {
			g.asClient(f.result, t)
		}
		all = append(all, entry{f, role, names.claim(f.goName + "Func")})
	}
	return all
}

// entryPoints returns the type that holds a plugin's exports, with a method to
// call each, and what turns a Go plugin into one.
func (g *generator) entryPoints() []jen.Code {
	all := g.entries()
	if len(all) == 0 {
		return nil
	}
	dir := g.api.Go.Plugin
	name, find, required := g.apiName(dir, "%sEntryPoints"), g.apiName(dir, "Find%sEntryPoints"), g.apiName(dir, "%sRequiredExports")
	var fields, symbols, calls []jen.Code
	var finding body
	for _, e := range all {
		fields = append(fields, src("$ cabi.Func", e.field).Comment(e.cName))
		if e.role == spec.NoEntry {
			finding.add("entries.$, _ = lookup($)", e.field, jen.Lit(e.cName))
		} else {
			symbols = append(symbols, jen.Lit(e.cName))
			finding.when(src("entries.$, _ = lookup($); entries.$ == 0", e.field, jen.Lit(e.cName), e.field),
				src("return entries, cabi.MissingExportError($)", jen.Lit(e.cName)))
		}
		c := caller{generator: g, function: e.function, pointer: src("entries.$", e.field), wary: e.followsResult()}
		calls = append(calls, g.doc(e.goName+" calls "+e.cName+".", e.item, e.notes()...).
			Add(src("func (entries $) $$", name, e.goName, c.declaration())))
	}
	list := src("nil")
	if len(symbols) > 0 {
		list = src("[]string{$}", symbols)
	}
	decls := []jen.Code{
		comment(name + " are the functions that a plugin exports.").Type().Id(name).Struct(fields...),
		comment(required + " returns the symbols that every plugin has.").Add(src("func $() []string { return $ }", required, list)),
		comment(find + " looks up a library's exports.").
			Add(src("func $(lookup func(symbol string) (cabi.Func, bool)) (entries $, err error)", find, name)).
			Block(append(finding, src("return entries, nil"))...),
	}
	return append(append(decls, calls...), g.lifecycle(name)...)
}

// served returns the entry points as a Go plugin implements them.
func (g *generator) served() (all []entry) {
	for _, e := range g.entries() {
		if e.role == spec.NoEntry {
			continue
		}
		g.receiveClients(e.function)
		if t := g.pointedTable(e.result); t != nil && t.Provider == spec.PluginSide {
			e.result.form = converted(e.result, src("cabi.Offer"), nil, func(v, _ jen.Code) jen.Code { return src("link.Serve($)", v) })
		} else if t != nil {
			e.result.form = g.formOf(e.result)
		}
		all = append(all, e)
	}
	return all
}

// receiveClients gives a plugin's function a client in place of the address of a host's table.
func (g *generator) receiveClients(f *function) {
	for _, p := range f.with(input) {
		t := g.hostTable(p)
		if t == nil {
			continue
		}
		var self []jen.Code
		if t.takesSelf() {
			handle := f.take(spec.Self)
			if handle == nil {
				continue
			}
			self = append(self, handle.form.read)
		}
		g.asClient(p.member, t, self...)
	}
}

func (g *generator) asClient(m *member, t *table, self ...jen.Code) {
	args := append([]jen.Code{jen.Id("link"), m.address()}, self...)
	m.form.goType, m.form.read, m.form.client = src("*$", g.ref(t.Info(), "%s")), src("$($)", g.ref(t.Info(), "New%s"), args), true
}

// pointedTable returns the one table that m, which may be nil, points to, if it does.
func (g *generator) pointedTable(m *member) *table {
	if m == nil || m.Len != "" || m.Type.Pointee() == nil || m.Type.Pointee().Struct() == nil {
		return nil
	}
	return g.table(m.Type.Pointee().Struct())
}

// hostTable returns the host's table that p points to, if it does.
func (g *generator) hostTable(p *param) *table {
	if t := g.pointedTable(p.member); t != nil && t.Provider == spec.HostSide {
		return t
	}
	return nil
}

// entryFailure returns the result of an entry point that could not run to its end.
func (g *generator) entryFailure(e entry) jen.Code {
	switch {
	case e.ending == endsWithStatus && e.Refused.Int == 0:
		return jen.Lit(1) // 0 would say that it worked
	case e.result != nil && e.Result.Type.Pointee() != nil:
		return jen.Lit(0)
	}
	return server{generator: g, function: e.function}.fixedRefusal(e.Refused)
}

func (g *generator) lifecycle(entryPoints string) []jen.Code {
	all := g.served()
	if len(all) == 0 {
		return nil
	}
	iface, serve := g.apiName(g.api.Go.Plugin, "%sLifecycle"), g.apiName(g.api.Go.Plugin, "Serve%sLifecycle")
	var functions []*function
	var b body
	for _, e := range all {
		functions = append(functions, e.function)
		s := server{generator: g, function: e.function, target: src("impl.$", e.goName)}
		b.add("entries.$, err = link.Bridge.Export($, $, $)", e.field, e.callShape(), g.entryFailure(e), s.handler())
		b.when(src("err != nil"), src("return entries, err"))
	}
	return []jen.Code{
		comment(iface + " is a plugin written in Go.").Type().Id(iface).Interface(g.methods(functions)...),
		comment(serve + " returns the C entry points of a Go plugin.").
			Add(src("func $(link *cabi.Link, impl $) (entries $, err error)", serve, iface, entryPoints)).
			Block(append(b, src("return entries, nil"))...),
	}
}
