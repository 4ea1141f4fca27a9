package gogen

import (
	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// loader emits what a host opens an API's plugins with. It does as much as the
// spec's roles and meanings let it.
type loader struct {
	*generator
	info, load, unload *function // nil if there is none

	loaded, gate string // the names of the type, and of the gate if there is one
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
	l.loaded = g.apiName(g.api.Go.Host, "%sLoaded")
	if gate := l.gateFunc(); gate != nil {
		decls = append(decls, gate)
	}
	load := l.loadFunc()
	decls = append(decls, l.loadedType(load != nil), l.openFunc(load != nil))
	if load != nil {
		decls = append(decls, load)
	}
	return decls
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

// gateFunc returns nil unless the info entry point states a version.
func (l *loader) gateFunc() jen.Code {
	if l.info == nil || len(l.info.params) > 0 {
		return nil
	}
	needs := l.statedVersion(l.info, jen.Id("info"))
	if needs == nil {
		return nil
	}
	l.gate = l.apiName(l.api.Go.Host, "%sGate")
	var b body
	b.add("info, err := entries.Info(link)")
	b.when(src("err != nil"), src("return info, err"))
	if l.info.Result.Type.Pointee() != nil && l.info.Result.Null != spec.NotNull {
		b.when(src("info == nil"), src("return nil, cabi.MalformedError($)", jen.Lit(l.info.cName+" returned NULL")))
	}
	b.add("return info, link.Version.Admit($)", needs)
	return comment(l.gate + " asks a plugin what it needs, and whether it may load on a core of link's version. The error is a fault, a cabi.MalformedError, or a *cabi.VersionError that comes with the info.").
		Add(src("func $(link *cabi.Link, entries $) ($, error)", l.gate, l.apiRef("%sEntryPoints"), l.info.result.form.goType)).Block(b...)
}

// asksInfo reports whether opening a plugin calls its info entry point.
func (l *loader) asksInfo() bool {
	return l.info != nil && len(l.info.params) == 0 && l.info.ending == endsWithValue
}

func (l *loader) loadedType(loads bool) jen.Code {
	fields := []jen.Code{src("*bind.Loaded"), src("Entries $", l.apiRef("%sEntryPoints"))}
	if l.asksInfo() {
		fields = append(fields, src("Info $", l.info.result.form.goType).Comment("from "+l.info.cName))
	}
	if loads && l.load.ending == endsWithValue {
		fields = append(fields, src("Plugin $", l.load.result.form.goType).Comment("from "+l.load.cName))
	}
	return comment(l.loaded + " is an open library. Calls through its Link are under the fault guard.").Type().Id(l.loaded).Struct(fields...)
}

func (b *body) orRefuse(assignment jen.Code) {
	b.when(src("$; err != nil", assignment), src("return nil, l.Refuse(err)"))
}

func (l *loader) openFunc(loads bool) jen.Code {
	name := l.apiName(l.api.Go.Host, "Open%s")
	about := name + " opens the library at path and finds its exports. Calls from it reach the host with plugin as self."
	var b body
	b.add("opened, err := host.Open(path, plugin, $())", l.apiRef("%sRequiredExports"))
	b.when(src("err != nil"), src("return nil, err"))
	b.add("l := &${Loaded: opened}", l.loaded)
	b.orRefuse(src("l.Entries, err = $(l.Library.Lookup)", l.apiRef("Find%sEntryPoints")))
	if l.gate != "" {
		about += " It refuses a plugin that needs another version."
		b.orRefuse(src("l.Info, err = $(l.Link, l.Entries)", l.gate))
	} else if l.asksInfo() {
		b.orRefuse(src("l.Info, err = l.Entries.Info(l.Link)"))
	}
	b.add("return l, nil")
	if !loads {
		about += " Starting it is left to the caller: the spec has no load entry point whose arguments and result all have a meaning."
	}
	return comment(about).
		Add(src("func $[P any](host *bind.Host[P], path string, plugin *P) (*$, error)", name, l.loaded)).Block(b...)
}

// call returns nil unless every argument of f is one that a host can supply unasked:
// its table, the plugin's handle, its version, or what the load entry point returned.
func (l *loader) call(f *function) jen.Code {
	args, tables := []jen.Code{src("l.Link")}, 0
	for _, p := range f.params {
		switch {
		case p.role != input || p.hidden:
			return nil
		case f == l.load && l.hostTable(p) != nil:
			tables++
			args = append(args, jen.Id("api"))
		case p.Meaning == spec.Self && p.Type.Pointee() != nil:
			args = append(args, src("$(l.Self)", p.form.goType))
		case p.Meaning == spec.Packed:
			args = append(args, src("l.Link.Version"))
		case p.Meaning == spec.Major:
			args = append(args, src("$(l.Link.Version.Major)", p.form.goType))
		case p.Meaning == spec.Minor:
			args = append(args, src("$(l.Link.Version.Minor)", p.form.goType))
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

// loadFunc returns nil unless the entry points can be called, and say whether they worked.
func (l *loader) loadFunc() jen.Code {
	if l.load == nil {
		return nil
	}
	start := l.call(l.load)
	if start == nil {
		return nil
	}
	open := l.apiName(l.api.Go.Host, "Open%s")
	var b body
	b.add("l, err := $(host, path, plugin)", open)
	b.when(src("err != nil"), src("return nil, err"))
	b.add("api, err := table.For(l.Self)")
	b.when(src("err != nil"), src("return nil, l.Refuse(err)"))
	if l.load.ending != endsWithValue {
		b.orRefuse(src("err := $", start))
	} else if !l.keepResult(&b, start) {
		return nil
	}
	if l.unload != nil {
		stop := l.call(l.unload)
		switch {
		case stop == nil:
			return nil
		case l.unload.ending == endsWithValue:
			b.add("l.Started(func() error $)", jen.Block(src("_, err := $", stop), src("return err")))
		default:
			b.add("l.Started(func() error { return $ })", stop)
		}
	}
	if needs := l.statedVersion(l.load, src("l.Plugin")); needs != nil {
		b.when(src("err := l.Link.Version.Admit($); err != nil", needs), src("return nil, errors.Join(err, l.Unload())"))
	}
	b.add("return l, nil")
	name := l.apiName(l.api.Go.Host, "Load%s")
	return comment(name + " is " + open + ", and then calls " + l.load.cName + " with table. A failure leaves nothing behind but, after a fault, the mapped code.").
		Add(src("func $[P any](host *bind.Host[P], table *bind.Table, path string, plugin *P) (*$, error)", name, l.loaded)).Block(b...)
}

// keepResult adds the call of a load entry point that returns a pointer, NULL for failure.
func (l *loader) keepResult(b *body, start jen.Code) bool {
	null := "nil"
	if form := l.load.result.form; l.returnsAddress() {
		null = "0"
	} else if !form.fallible && !form.client {
		return false
	}
	b.orRefuse(src("l.Plugin, err = $", start))
	if l.load.Result.Null != spec.NotNull {
		b.when(src("l.Plugin == $", null), src("return nil, l.Refuse(cabi.MalformedError($))", jen.Lit(l.load.cName+" returned NULL")))
	}
	return true
}
