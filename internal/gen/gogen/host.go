package gogen

import (
	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// host returns the declarations of the current API's host package.
func (g *generator) host() (decls []jen.Code) {
	var tables, dispatchers []jen.Code
	for _, d := range g.api.Decls {
		switch d := d.(type) {
		case *spec.Struct:
			if t := g.table(d); t != nil && d.Provider == spec.HostSide {
				tables = append(tables, g.hostedTable(t)...)
			}
		case *spec.Alias:
			if g.kept[d] {
				if dispatcher := g.dispatcher(d); dispatcher != nil {
					dispatchers = append(dispatchers, dispatcher)
				}
			}
		}
	}
	if !g.documented[g.api.Go.Host] { // once a package, for its first API
		decls = append(decls, g.newHost())
	}
	decls = append(decls, g.loader()...)
	return append(append(decls, tables...), dispatchers...)
}

func (g *generator) newHost() jen.Code {
	newest := g.apiRef("%sVersion")
	var b body
	b.when(src("config.Version == (cabi.Version{})"), src("config.Version = $", newest))
	unknown := src("$.Admit(config.Version) != nil", newest)
	if first := g.api.First.Minor; first > 0 {
		unknown = src("$ || config.Version.Minor < $", unknown, first)
	}
	b.when(unknown,
		src("return nil, fmt.Errorf($, config.Version, $)", jen.Lit("there is no "+g.api.Name+" API %s: choose "+g.api.First.String()+" to %s"), newest))
	b.add("return bind.NewHost(config)")
	return comment("NewHost returns what a host's tables share. The calling thread becomes its main thread.").
		Add(src("func NewHost[P any](config bind.Config[P]) (*bind.Host[P], error)")).Block(b...)
}

// implementer names the variable that holds the Go implementation of a host's function.
func (f *function) implementer() string {
	if f.Needs == "" {
		return "impl"
	}
	return "impl" + exported(f.Needs)
}

// hostedTable returns the interfaces behind a host's table, and its constructor.
func (g *generator) hostedTable(t *table) (decls []jen.Code) {
	dir := g.api.Go.Host
	parts, needs := map[string][]*function{}, []string{""}
	var thunks []jen.Code
	for _, f := range t.functions {
		if f.Needs != "" && parts[f.Needs] == nil {
			needs = append(needs, f.Needs)
		}
		parts[f.Needs] = append(parts[f.Needs], f)
		thunks = append(thunks, server{generator: g, function: f, target: src("$.$", f.implementer(), f.goName), hosted: true}.thunk())
	}
	params := []jen.Code{src("host *bind.Host[P]")}
	var b body
	for _, need := range needs {
		name, variable := g.names.in(dir, t.name, t.Info()), "impl"
		about := name + " is what a host implements of " + t.Name + ". Calls reach it only once they have passed the spec's checks of handle, thread, NULL and size. P is the host's record of a plugin."
		if need != "" {
			name, variable = g.names.in(dir, exported(need), t.Info()), parts[need][0].implementer()
			about = name + " is the optional part of " + t.Name + " that needs: " + need + "."
		}
		methods := append(g.methods(parts[need]), g.refusalMethods(parts[need])...)
		decls = append(decls, comment(about, borrowing).Add(src("type $[P any]", name)).Interface(methods...))
		params = append(params, src("$ $[P]", variable, name))
		if need != "" {
			standIn := g.names.in(dir, "No"+name, t.Info())
			decls = append(decls, g.standIn(standIn, name, parts[need])...)
			b.when(src("$ == nil", variable), src("$ = $[P]{}", variable, standIn))
		}
	}

	version := g.apiRef("%sVersion")
	if g.presented(g.api) {
		version = src("link.Version")
	}
	data, fill := g.fill(t, version)
	var size jen.Code = jen.Lit(t.size)
	if t.SizeField() != nil {
		size = src("$($)", g.ref(t.Info(), "%sSize"), version)
	}
	layout := []jen.Code{src("Size: size")}
	if self := t.fieldWith(spec.Self); self != nil {
		layout = append(layout, src("Self: new($)", self.offset))
	}
	layout = append(layout, src("Fill: func(p cabi.Address)").Block(fill...), src("Thunks: []cabi.Thunk$", lines(thunks...)))
	b.add("return host.NewTable(func(link *cabi.Link) bind.Layout $)", jen.Block(
		src("size := $", size),
		src("return bind.Layout$", lines(layout...))))
	build := g.names.in(dir, "New"+t.name+"Table", t.Info())
	return append(decls, comment(build+" returns a "+t.Name+" of the host's version, whose functions check each call and pass it on.").
		Add(src("func $[P any]($) (*bind.Table, error)", build, append(params, data...))).Block(b...))
}

func (g *generator) refusalMethods(functions []*function) (all []jen.Code) {
	for _, f := range functions {
		if f.computesRefusal() {
			all = append(all, jen.Empty(), comment(f.goName+"Refusal returns what a refused "+f.cName+" gives. Thread: any.").
				Add(src("$() $", f.goName+"Refusal", f.result.form.goType)))
		}
	}
	return all
}

// standIn returns a type that implements an optional interface with the ABI's own
// answers for "unavailable".
func (g *generator) standIn(name, iface string, functions []*function) []jen.Code {
	decls := []jen.Code{comment(name + " is the " + iface + " of a host that has none: every method answers that it is unavailable. Embed it to implement only some.").
		Add(src("type $[P any] struct{}", name))}
	for _, f := range functions {
		s := server{generator: g, function: f, named: true}
		var b body
		switch unavailable := f.Unavailable; {
		case f.ending == endsWithOutcome:
			b.add("err = $", g.unavailableValue(f))
		case f.ending == endsWithStatus:
			b.add("err = cabi.StatusError($)", integer(unavailable.Int))
		case f.ending == endsWithOK && unavailable.Int != 0, f.Result.Meaning == spec.Bool && unavailable.Int != 0:
			b.add("$ = true", s.results()[len(s.results())-1].name)
		case f.ending == endsWithValue && unavailable.Int != 0:
			b.add("result = $", g.unavailableValue(f))
		}
		if len(s.results()) > 0 {
			b.add("return")
		}
		decls = append(decls, src("func ($[P]) $$", name, f.goName, s.signature()).Block(b...))
		if f.computesRefusal() {
			decls = append(decls, src("func ($[P]) $() (result $) { return }", name, f.goName+"Refusal", f.result.form.goType))
		}
	}
	return decls
}

func (g *generator) unavailableValue(f *function) jen.Code {
	if v := f.Unavailable.Name; v != nil && g.owners[v.Info()] != nil {
		return src("$($)", f.result.form.goType, g.ref(v.Info(), "%s"))
	}
	if n, ok := g.numberOf(f.Result.Type); f.Unavailable.Int < 0 && (!ok || !n.signed && !n.float) {
		return src("^$($)", f.result.form.goType, integer(^f.Unavailable.Int))
	}
	return src("$($)", f.result.form.goType, integer(f.Unavailable.Int))
}
