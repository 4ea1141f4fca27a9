package gogen

import (
	"go/token"
	"path"

	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

const (
	exportDoc = "turns a Go plugin of the %s API into a shared library, by defining its entry points. Call Register from an init function of package main, and build with -buildmode=c-shared."

	// cgoPlatforms are those on which package cshared has a bridge.
	cgoPlatforms = "//go:build cgo && ((linux && (amd64 || arm64)) || (windows && amd64))"
)

// exportPackage emits the cgo package that gives a Go plugin its C symbols. It is
// apart from the plugin package, so that only a library needs a C compiler.
func (g *generator) exportPackage() {
	all := g.served()
	if len(all) == 0 {
		return
	}
	for _, e := range all {
		if !token.IsIdentifier(e.cName) || e.cName == "init" {
			return // cgo names a symbol after its Go function
		}
	}
	dir := path.Join(g.api.Go.Plugin, "export")
	for _, e := range all {
		g.names.in(dir, e.cName, e.item)
	}
	register, factory, library := g.apiName(dir, "Register%s"), g.apiName(dir, "new%sPlugin"), g.apiName(dir, "library%s")
	lifecycle := g.apiRef("%sLifecycle")
	g.render(g.newFile(dir, exportDoc), dir, "register", []jen.Code{
		src("var $ func() $", factory, lifecycle),
		comment(register + " makes this library the plugin that create returns. It is called anew for each load, since a Go library stays in memory when it is unloaded.").
			Add(src("func $(create func() $) { $ = create }", register, lifecycle, factory)),
	})

	var serve body
	serve.when(src("$ == nil", factory), src("return ${}, cshared.ErrNoPlugin", g.apiRef("%sEntryPoints")))
	serve.add("return $(link, $())", g.apiRef("Serve%sLifecycle"), factory)
	decls := []jen.Code{src("var $ = cshared.NewLibrary($, func(link *cabi.Link) ($, error) $)",
		library, g.apiRef("%sVersion"), g.apiRef("%sEntryPoints"), jen.Block(serve...))}
	for _, e := range all {
		decls = append(decls, g.exportedFunc(e, library))
	}
	f := g.newFile(dir, exportDoc)
	f.HeaderComment(cgoPlatforms)
	f.Anon("C")
	g.render(f, dir, "export", decls)
}

// exportedFunc returns the function behind a symbol, which passes its words on to
// the C function that Serve…Lifecycle made.
func (g *generator) exportedFunc(e entry, library string) jen.Code {
	var params []jen.Code
	args := []jen.Code{src("load.Entries.$", e.field), e.callShape(), g.entryFailure(e)}
	names := newScope("load", "word", library)
	for _, p := range e.params {
		name := names.claim(p.goName)
		params = append(params, src("$ $", name, g.rawType(p.Type)))
		args = append(args, rawWord(p.Type, jen.Id(name)))
	}
	var b body
	if e.role == spec.LoadEntry {
		b.add("load := $.Begin()", library)
	} else {
		b.add("load := $.Current()", library)
	}
	if e.role == spec.UnloadEntry {
		b.add("defer load.End()")
	}
	declaration := jen.Comment("//export " + e.cName).Line().Add(src("func $($)", e.cName, params))
	if e.result == nil {
		return declaration.Block(append(b, src("load.Call($)", args))...)
	}
	b.add("word := load.Call($)", args)
	if failed := g.failed(e.function); failed != nil && e.role == spec.LoadEntry {
		b.when(failed, src("load.End()"))
	}
	raw := g.rawType(e.Result.Type)
	if bits := floatBits(e.Result.Type); bits != "" {
		b.add("return word.$()", "Float"+bits)
	} else {
		b.add("return $(word)", raw)
	}
	return declaration.Add(raw).Block(b...)
}

// failed returns the condition under which f's result says that it failed, if it can say so.
func (g *generator) failed(f *function) jen.Code {
	raw := src("$(word)", g.rawType(f.Result.Type))
	switch f.ending {
	case endsWithStatus:
		return src("$ != 0", raw)
	case endsWithOutcome:
		return src("$.Err() != nil", f.result.form.read)
	case endsWithOK:
		return src("$ == 0", raw)
	}
	if f.Result.Type.Pointee() != nil {
		return src("word == 0")
	}
	return nil
}

// rawType returns the type by which cgo passes a number or pointer.
func (g *generator) rawType(t *spec.Type) jen.Code {
	if n, ok := g.numberOf(t); ok {
		if longs[t.Underlying().Scalar] != "" {
			return jen.Qual("C", map[bool]string{true: "long", false: "ulong"}[n.signed])
		}
		return n.goType()
	}
	return jen.Uintptr()
}

func rawWord(t *spec.Type, value jen.Code) jen.Code {
	if bits := floatBits(t); bits != "" {
		return jen.Qual(runtimePackages["cabi"], "Float"+bits+"Word").Call(value)
	}
	return src("cabi.Word($)", value)
}
