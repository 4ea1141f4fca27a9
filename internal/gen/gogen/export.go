package gogen

import (
	"cmp"
	"fmt"
	"go/token"
	"path"

	"abikit/internal/contract"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

const (
	exportDoc = "turns a Go plugin of the %s API into a shared library, by defining its entry points. Call Register from an init function of package main, and build with -buildmode=c-shared."

	importC = `import "C"`

	// cgoPlatforms are those on which package cshared has a bridge.
	cgoPlatforms = "//go:build cgo && ((linux && (amd64 || arm64)) || (windows && amd64))"
)

// exportPackage prints the cgo package that gives a Go plugin its C symbols. It is
// apart from the plugin package, so that only a library needs a C compiler.
func (g *generator) exportPackage() {
	g.dir = path.Join(g.api.Go.Plugin, "export")
	all, entry := g.served(), g.servedEntry()
	if entry != nil {
		all = append(all, entry.functions...)
	} else if v := g.api.Entry; v != nil {
		g.gap(v.Pos, v.Name, "cannot be exported, so a Go plugin cannot be a library", "a host may read it before Go runs, and it holds more than functions and a version")
		return
	}
	if len(all) == 0 {
		return
	}
	for _, e := range all {
		if symbol := g.symbol(e); !token.IsIdentifier(symbol) || symbol == "init" {
			g.gap(e.Pos, e.Subject, "cannot be exported, so a Go plugin cannot be a library", "cgo names a symbol after its Go function")
			return
		}
		if passesStructs(e.Call) {
			g.gap(e.Pos, e.Subject, "cannot be exported, so a Go plugin cannot be a library", "it passes a struct by value")
			return
		}
		g.in(g.dir, g.symbol(e), e.Item)
	}
	register, factory, library := g.apiName(g.dir, "Register%s"), g.apiName(g.dir, "new%sPlugin"), g.apiName(g.dir, "library%s")
	lifecycle, entryPoints := g.apiRef("%sLifecycle"), g.apiRef("%sEntryPoints")
	g.write("register", "", exportDoc, body{
		"var " + factory + " func() " + lifecycle,
		comment(register+" makes this library the plugin that create returns. It is called anew for each load, since a Go library stays in memory when it is unloaded.") +
			block("func "+register+"(create func() "+lifecycle+")", factory+" = create"),
	})
	decls := body{block(fmt.Sprintf("var %s = cshared.NewLibrary(%s, func(link *cabi.Link) (%s, error)", library, g.apiRef("%sVersion"), entryPoints),
		block("if "+factory+" == nil", "return "+entryPoints+"{}, cshared.ErrNoPlugin"),
		"return "+g.apiRef("Serve%sLifecycle")+"(link, "+factory+"())") + ")"}
	for _, e := range all {
		decls.add(g.exportedFunc(e, library))
	}
	g.write("export", importC, exportDoc, decls)
	if entry != nil { // cgo allows no definitions in a file that exports
		g.write("entry", g.entryDefinition(entry)+importC, exportDoc, nil)
	}
}

// symbol returns the name under which a Go plugin exports f: an export, or a member of the entry variable.
func (g *generator) symbol(f *function) string {
	if f.Table == nil {
		return f.Subject
	}
	return "abikit_" + g.api.Entry.Name + "_" + f.Name
}

// exportedFunc returns the function behind a symbol, which passes its words on to
// the C function that Serve…Lifecycle made.
func (g *generator) exportedFunc(e *function, library string) string {
	var params []variable
	args := []string{"load.Entries." + e.field, e.callShape(), e.constantRefusal()}
	if e.Table != nil {
		args[0] = call("cshared.Slot", "load.Entries.Entry", offsetOf(e.Slot))
	}
	names := cname.NewScope("load", "word", library)
	for _, p := range e.params {
		name := names.Claim(p.goName)
		word := rawWord(p.Type, name)
		if p.Value == e.This && g.reach(e.Call) == byTable { // the table that Go serves stands in for the variable
			word = "cabi.Word(load.Entries.Entry)"
		}
		params, args = append(params, variable{name, cgoType(p.Type)}), append(args, word)
	}
	b := body{"load := " + library + ".Current()"}
	switch e.Entry {
	case spec.LoadEntry:
		b = body{"load := " + library + ".Begin()"}
	case spec.UnloadEntry:
		b.add("defer load.End()")
	}
	head := "//export " + g.symbol(e) + "\nfunc " + g.symbol(e)
	if e.result == nil {
		return block(signature(head, params, nil), append(b, call("load.Call", args...))...)
	}
	b.add("word := " + call("load.Call", args...))
	if failed := e.failed(); failed != "" && e.Entry == spec.LoadEntry {
		b.when(failed, "load.End()")
	}
	raw := cgoType(e.Result.Type)
	return block(signature(head, params, []variable{{"", raw}}), append(b, "return "+e.result.as(raw))...)
}

// failed returns the condition under which f's result says that it failed, if it can say so.
func (f *function) failed() string {
	switch {
	case f.goEnding == contract.WithStatus:
		return cgoType(f.Result.Type) + "(word) != 0"
	case f.goEnding == contract.WithOutcome:
		return f.result.form.read + ".Err() != nil"
	case f.goEnding == contract.WithOK:
		return cgoType(f.Result.Type) + "(word) == 0"
	case f.Result.Type.Pointee() != nil:
		return "word == 0"
	}
	return ""
}

// cgoVarying has types that hold a number of varying size. cgo cannot export those of another package.
var cgoVarying = map[string]string{"cabi.Long": "C.long", "cabi.ULong": "C.ulong", "cabi.WChar": "int32"}

// cgoType returns the type by which cgo passes a number or pointer.
func cgoType(t *spec.Type) string {
	return cmp.Or(cgoVarying[rawNumber(t)], rawNumber(t), "uintptr")
}
