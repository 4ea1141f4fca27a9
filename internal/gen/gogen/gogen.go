// Package gogen prints the Go bindings of a spec's contracts.
//
// An API gets a plugin package, with its types and everything that either side
// may call or serve, and a host package, with the interfaces that a host
// implements and the checked thunks behind its tables. Both come from the same
// two bodies per call: one that serves a C call from Go, and one that makes a C
// call from Go.
//
// What Go cannot express, such as a variadic function or a bitfield, is never
// guessed at: it is left as a C address or left out, and reported as a gap.
package gogen

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// Emit returns the Go bindings.
func Emit(set *contract.Set) (contract.Emitted, error) {
	g := &generator{set: set, formless: map[*contract.Record]string{}, linked: map[*contract.Record]bool{}, documented: map[string]bool{}}
	g.Files = map[string][]byte{}
	g.declareNames()
	g.findHandles()
	g.findFrees()
	for _, api := range set.APIs {
		if api.Go.Plugin == "" {
			continue
		}
		if set.Spec.Output.Module == "" {
			return g.Emitted, fmt.Errorf("%s: the Go bindings of %s need an import path\n  fix: run `go mod init` in the output folder, or set output.module", api.Pos, api.Name)
		}
		g.api, g.dir = api, api.Go.Plugin
		g.write("types", "", pluginDoc, g.types())
		g.write("calls", "", pluginDoc, g.calls())
		g.exportPackage()
		if api.Go.Host != "" {
			g.dir = api.Go.Host
			g.write("host", "", hostDoc, g.host())
		}
	}
	return g.Emitted, nil
}

const (
	pluginDoc = "holds the types of the %s API and the plugin's side of its calls."
	hostDoc   = "is the host's side of the %s API: the interfaces to implement, and the tables that check each call before it reaches them."
)

type generator struct {
	contract.Emitted
	set *contract.Set
	api *contract.API // the one being printed
	dir string        // the package being printed

	names
	formless   map[*contract.Record]string // why a record has no Go form, or "" if it has
	linked     map[*contract.Record]bool   // whether its reader takes a link
	handles    map[*spec.Item]*handle      // by their types
	helpers    []helper                    // those that the file being printed may need
	frees      map[*contract.Call]bool     // the functions that take back what another gave
	documented map[string]bool             // folders that have their package comment
}

// runtimePackages are those that generated code may name besides its own, in the
// order and the groups of an import declaration.
var runtimePackages = [][]string{
	{"errors", "fmt", "iter"},
	{"abikit/core", "abikit/core/bind", "abikit/core/native", "abikit/sdk/go/cabi", "abikit/sdk/go/cabi/cshared"},
}

// write adds a file to the current package, unless it would be empty. cgo is its
// import of C, if it has one.
func (g *generator) write(kind, cgo, packageDoc string, decls body) {
	g.addHelpers(&decls)
	if len(decls) == 0 && cgo == "" {
		return
	}
	code, name := strings.Join(decls, "\n\n"), packageName(g.dir)
	head, clause := body{"// " + prose.Notice}, "package "+name
	if !g.documented[g.dir] {
		g.documented[g.dir] = true
		clause = comment("Package "+name+" "+fmt.Sprintf(packageDoc, g.api.Name)) + clause
	}
	if cgo != "" {
		head.add(cgoPlatforms, clause, cgo)
	} else {
		head.add(clause)
	}
	head.add(g.imports(code)...)
	// A dot ends the part of a file's name in which Go looks for _linux or _test.
	file := path.Join(g.dir, strings.ReplaceAll(g.api.Name, "_", "-")+"."+kind+".go")
	g.Files[file] = indent(make([]byte, 0, len(code)*5/4), strings.Join(head, "\n\n"))
	if code != "" {
		g.Files[file] = indent(append(g.Files[file], '\n'), code)
	}
}

// imports returns the declaration that code needs, if it needs one.
func (g *generator) imports(code string) []string {
	// The groups are the standard library, abikit, and the module's own.
	groups := [3]map[string]string{{}, {}, {}}
	for i, paths := range runtimePackages {
		for _, p := range paths {
			groups[i][p] = path.Base(p)
		}
	}
	for dir, qualifier := range g.qualifiers {
		p, group := path.Join(g.set.Spec.Output.Module, dir), 2
		if strings.HasPrefix(p, "abikit/") {
			group = 1
		}
		groups[group][p] = qualifier
	}
	var lines body
	for _, names := range groups {
		maps.DeleteFunc(names, func(_, name string) bool { return !mentions(code, name+".") })
		if len(names) > 0 && len(lines) > 0 {
			lines.add("")
		}
		for _, p := range slices.Sorted(maps.Keys(names)) {
			lines.add(strings.TrimPrefix(fmt.Sprintf("%s %q", names[p], p), path.Base(p)+" "))
		}
	}
	switch len(lines) {
	case 0:
		return nil
	case 1:
		return []string{"import " + lines[0]}
	}
	return []string{"import (\n" + strings.Join(lines, "\n") + "\n)"}
}

// presented reports whether a host's version is the current API's, so that it may
// present an older minor of it.
func (g *generator) presented() bool {
	first := lists.Find(g.set.APIs, func(other *contract.API) bool { return other.Go.Host == g.api.Go.Host })
	return g.api.Load != nil || !g.set.HasLoad && first == g.api
}

// calls returns what a plugin package has for calling and serving functions.
func (g *generator) calls() (decls body) {
	for _, d := range g.api.Decls {
		switch d := d.(type) {
		case *spec.Alias:
			if d.Callback() != nil {
				decls.add(g.callback(d)...)
			}
		case *spec.Struct:
			if t := g.table(g.set.Record(d)); t != nil {
				decls.add(g.client(t)...)
				if d.Provider == spec.PluginSide {
					decls.add(g.provider(g.table(t.Record))...)
				}
			}
			decls.add(g.extension(g.set.Record(d))...)
		}
	}
	return append(decls, g.entryPoints()...)
}
