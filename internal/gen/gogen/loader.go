package gogen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// loader emits the steps in which the runtime takes an API's plugins through their
// lives. It does as much as the spec's roles and meanings let it.
type loader struct {
	*generator
	info, load, unload *function // nil if there is none, or a host cannot call it unasked
}

func (g *generator) loader() (decls []jen.Code) {
	entries := g.entries()
	if len(entries) == 0 {
		return nil
	}
	byRole := map[spec.EntryRole]*function{}
	for _, e := range entries {
		byRole[e.role] = e.function
	}
	l := &loader{generator: g, info: byRole[spec.InfoEntry], load: byRole[spec.LoadEntry], unload: byRole[spec.UnloadEntry]}
	if l.info != nil && (len(l.info.params) > 0 || l.info.ending != endsWithValue) {
		l.info = nil
	}
	if !l.canLoad() {
		l.load, l.unload = nil, nil
	}
	loaded, open := g.apiName(g.api.Go.Host, "%sLoaded"), g.apiName(g.api.Go.Host, "Open%s")
	remains := "nil"
	if l.servesDeadHandles() {
		remains = "plugin"
	}
	about := open + " opens the library at path and finds its exports. Calls from it reach the host with plugin as self."
	if l.info != nil && l.statedVersion(l.info, jen.Null()) != nil {
		about += " It refuses a plugin that needs another version."
	}
	if l.load == nil {
		about += " Starting it is left to the caller: the spec has no load entry point whose arguments and result all have a meaning."
	}
	decls = append(decls, l.loadedType(loaded), comment(about).
		Add(src("func $[P any](host *bind.Host[P], path string, plugin *P) (*$, error)", open, loaded)).
		Block(src("return bind.Load[$](host, nil, path, plugin, $)", loaded, remains)))
	if l.load != nil {
		name := g.apiName(g.api.Go.Host, "Load%s")
		decls = append(decls, comment(name+" is "+open+", and then calls "+l.load.cName+" with table. A failure leaves nothing behind but, after a fault, the mapped code.").
			Add(src("func $[P any](host *bind.Host[P], table *bind.Table, path string, plugin *P) (*$, error)", name, loaded)).
			Block(src("return bind.Load[$](host, table, path, plugin, $)", loaded, remains)))
	}
	return append(decls, l.stepsMethod(loaded))
}

// servesDeadHandles reports whether any member still works after an unload.
func (l *loader) servesDeadHandles() bool {
	return slices.ContainsFunc(l.api.Decls, func(d spec.Decl) bool {
		s, ok := d.(*spec.Struct)
		return ok && slices.ContainsFunc(s.Fields, func(f *spec.Field) bool { return f.Func() != nil && f.Func().AfterUnload })
	})
}

// statedVersion returns the version that v, the result of f, says a plugin needs, or nil.
func (g *generator) statedVersion(f *function, v jen.Code) jen.Code {
	if f.result == nil {
		return nil
	}
	stated := map[spec.Meaning]jen.Code{f.Result.Meaning: v}
	if t := g.pointedTable(f.result); t != nil && !t.takesSelf() {
		for _, field := range t.data {
			stated[field.Meaning] = src("$.$()", v, field.goName)
		}
	} else if f.result.form.fallible {
		for _, field := range g.record(f.Result.Type.Pointee().Struct()).fields {
			stated[field.Meaning] = src("$.$", v, field.goName)
		}
	}
	switch major, minor := stated[spec.Major], stated[spec.Minor]; {
	case major != nil && minor != nil:
		return src("cabi.Version{Major: int($), Minor: int($)}", major, minor)
	case major != nil && stated[spec.Packed] == nil:
		return src("cabi.Version{Major: int($)}", major)
	}
	return stated[spec.Packed]
}

func (l *loader) loadedType(name string) jen.Code {
	fields := []jen.Code{src("bind.Loaded"), src("Entries $", l.apiRef("%sEntryPoints"))}
	if l.info != nil {
		fields = append(fields, src("Info $", l.info.result.form.goType).Comment("from "+l.info.cName))
	}
	if l.load != nil && l.load.ending == endsWithValue {
		fields = append(fields, src("Plugin $", l.load.result.form.goType).Comment("from "+l.load.cName))
	}
	return comment(name + " is an open library. Calls through its Link are under the fault guard.").Type().Id(name).Struct(fields...)
}

func (l *loader) stepsMethod(loaded string) jen.Code {
	steps := []jen.Code{
		src("Exports: $(),", l.apiRef("%sRequiredExports")),
		src("Find: func(lookup func(string) (cabi.Func, bool)) (err error) $,",
			jen.Block(src("l.Entries, err = $(lookup)", l.apiRef("Find%sEntryPoints")), src("return err"))),
	}
	step := func(name string, f *function, b body) {
		steps = append(steps, src("$: core.Step{Export: $, Call: func() (err error) $},", name, jen.Lit(f.cName), jen.Block(b...)))
	}
	if l.info != nil {
		step("Gate", l.info, l.gate())
	}
	if l.load != nil {
		step("Load", l.load, l.start())
		if needs := l.statedVersion(l.load, src("l.Plugin")); needs != nil {
			steps = append(steps, src("Admit: func() error { return p.Link.Version.Admit($) },", needs))
		}
	}
	if l.unload != nil && l.unload.ending == endsWithValue {
		step("Unload", l.unload, body{src("_, err = $", l.call(l.unload)), src("return err")})
	} else if l.unload != nil {
		step("Unload", l.unload, body{src("return $", l.call(l.unload))})
	}
	return comment("Steps tells the runtime how to run the load p, and keeps the results in l.").
		Add(src("func (l *$) Steps(p *core.Plugin, table *bind.Table) core.Steps", loaded)).
		Block(src("return core.Steps").Block(steps...))
}

func (l *loader) gate() (b body) {
	b.add("l.Info, err = l.Entries.Info(p.Link)")
	needs := l.statedVersion(l.info, src("l.Info"))
	if needs == nil {
		return append(b, src("return err"))
	}
	b.when(src("err != nil"), src("return err"))
	if l.info.Result.Type.Pointee() != nil && l.info.Result.Null != spec.NotNull {
		b.when(src("l.Info == nil"), src("return core.ErrNull"))
	}
	return append(b, src("return p.Link.Version.Admit($)", needs))
}

func (l *loader) start() (b body) {
	b.add("api, err := table.For(p.Self)")
	b.when(src("err != nil"), src("return err"))
	if l.load.ending != endsWithValue {
		return append(b, src("return $", l.call(l.load)))
	}
	b.add("l.Plugin, err = $", l.call(l.load))
	null := "nil"
	if l.returnsAddress() {
		null = "0"
	}
	if l.load.Result.Null != spec.NotNull {
		b.when(src("err == nil && l.Plugin == $", null), src("return core.ErrNull"))
	}
	return append(b, src("return err"))
}

// canLoad reports whether the entry points can be called, and say whether they worked.
func (l *loader) canLoad() bool {
	if l.load == nil || l.call(l.load) == nil || l.unload != nil && l.call(l.unload) == nil {
		return false
	}
	return l.load.ending != endsWithValue || l.returnsAddress() || l.load.result.form.fallible || l.load.result.form.client
}

// call returns nil unless every argument of f is one that a host can supply unasked:
// its table, the plugin's handle, its version, or what the load entry point returned.
func (l *loader) call(f *function) jen.Code {
	args, tables := []jen.Code{src("p.Link")}, 0
	for _, p := range f.params {
		switch {
		case p.role != input || p.hidden:
			return nil
		case f == l.load && l.hostTable(p) != nil:
			tables++
			args = append(args, jen.Id("api"))
		case p.Meaning == spec.Self && p.Type.Pointee() != nil:
			args = append(args, src("$(p.Self)", p.form.goType))
		case p.Meaning == spec.Packed:
			args = append(args, src("p.Link.Version"))
		case p.Meaning == spec.Major:
			args = append(args, src("$(p.Link.Version.Major)", p.form.goType))
		case p.Meaning == spec.Minor:
			args = append(args, src("$(p.Link.Version.Minor)", p.form.goType))
		case f == l.unload && l.returnsAddress() && p.Type.String() == l.load.Result.Type.String():
			args = append(args, src("l.Plugin"))
		default:
			return nil
		}
	}
	if f == l.load && tables != 1 {
		return nil
	}
	return src("l.Entries.$($)", f.goName, args)
}

// returnsAddress reports whether the load entry point returns a pointer that Go does not follow.
func (l *loader) returnsAddress() bool {
	r := l.load.result
	return r != nil && r.Type.Pointee() != nil && r.Meaning != spec.String && !r.form.fallible && !r.form.client
}
