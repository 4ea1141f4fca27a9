package gogen

import (
	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// loader returns the version gate and the loader, as far as the spec gives its
// exports roles.
func (g *generator) loader() (decls []jen.Code) {
	byRole := map[spec.EntryRole]*function{}
	for _, e := range g.entries() {
		byRole[e.role] = e.function
	}
	gate := g.gate(byRole[spec.InfoEntry])
	if gate != nil {
		decls = append(decls, gate)
	}
	if load := g.load(byRole[spec.LoadEntry], byRole[spec.UnloadEntry], gate != nil); load != nil {
		decls = append(decls, load)
	}
	return decls
}

// gate returns nil unless info returns a struct that states a version.
func (g *generator) gate(info *function) jen.Code {
	if info == nil || len(info.params) > 0 || info.result == nil || !info.result.form.fallible {
		return nil
	}
	r := g.record(info.Result.Type.Pointee().Struct())
	stated := map[spec.Meaning]jen.Code{}
	for _, f := range r.fields {
		stated[f.Meaning] = src("info.$", f.goName)
	}
	needs := stated[spec.Packed]
	if stated[spec.Major] != nil && stated[spec.Minor] != nil {
		needs = src("cabi.Version{Major: int($), Minor: int($)}", stated[spec.Major], stated[spec.Minor])
	}
	if needs == nil {
		return nil
	}
	name := g.apiName(g.api.Go.Host, "%sGate")
	var b body
	b.add("info, err := entries.Info(link)")
	b.when(src("err != nil"), src("return nil, err"))
	if info.Result.Null != spec.NotNull {
		b.when(src("info == nil"), src("return nil, cabi.MalformedError($)", jen.Lit(info.cName+" returned NULL")))
	}
	b.add("return info, link.Version.Admit($)", needs)
	return comment(name + " asks a plugin what it needs, and whether it may load on a core of link's version. The error is a fault, a cabi.MalformedError, or a *cabi.VersionError that comes with the info.").
		Add(src("func $(link *cabi.Link, entries $) (*$, error)", name, g.apiRef("%sEntryPoints"), r.goType)).Block(b...)
}

// load returns nil unless every argument of the entry points is one that a host
// can supply unasked: its table, the plugin's handle or its version.
func (g *generator) load(load, unload *function, gated bool) jen.Code {
	if load == nil || load.ending == endsWithValue {
		return nil
	}
	var b body
	b.add("entries, err := $(library.Lookup)", g.apiRef("Find%sEntryPoints"))
	b.when(src("err != nil"), src("return nil, err"))
	if gated {
		b.when(src("_, err := $(host.Link, entries); err != nil", g.apiName(g.api.Go.Host, "%sGate")), src("return nil, err"))
	}
	tables := 0
	call := func(f *function) jen.Code {
		args := []jen.Code{src("host.Link")}
		for _, p := range f.params {
			switch {
			case g.hostTable(p) != nil && f == load:
				tables++
				args = append(args, src("$(p)", p.form.goType))
			case p.Meaning == spec.Self:
				args = append(args, src("$(self)", p.form.goType))
			case p.Meaning == spec.Packed:
				args = append(args, src("host.Link.Version"))
			default:
				return nil
			}
		}
		return src("entries.$($)", f.goName, args)
	}
	start, stop := call(load), jen.Code(jen.Nil())
	if unload != nil && unload.ending != endsWithValue {
		stop = call(unload)
	}
	if start == nil || stop == nil || tables != 1 {
		return nil
	}
	b.add("p, err := table.For(self)")
	b.when(src("err != nil"), src("return nil, err"))
	b.add("return func() error { return $ }, $", stop, start)
	name := g.apiName(g.api.Go.Host, "Load%s")
	return comment(name + " opens the plugin at path, gates it, and calls its load entry point with table, all under the fault guard. Calls from the plugin reach the host with plugin as self.").
		Add(src("func $[P any](host *bind.Host[P], table *bind.Table, path string, plugin *P) (*bind.Loaded, error)", name)).Block(
		src("return host.Load(path, plugin, $(), $)", g.apiRef("%sRequiredExports"),
			src("func(library *native.Library, self cabi.Address) (func() error, error)").Block(b...)))
}
