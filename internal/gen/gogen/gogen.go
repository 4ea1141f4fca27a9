// Package gogen emits the Go bindings of a spec.
//
// An API gets a plugin package, with its types and everything that either side
// may call or serve, and a host package, with the interfaces that a host
// implements and the checked thunks behind its tables. Both come from the same
// two bodies per signature: one that serves a C call from Go, and one that makes
// a C call from Go.
//
// What Go cannot express, such as a variadic function or a bitfield, is never
// guessed at: it is left as a C address, with a comment that says why.
package gogen

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// Files returns the Go bindings of s, keyed by slash-separated path below the
// output folder.
func Files(s *spec.Spec) (map[string][]byte, error) {
	g := newGenerator(s)
	for _, api := range s.APIs {
		if api.Go.Plugin == "" {
			continue
		}
		if s.Output.Module == "" {
			return nil, fmt.Errorf("%s: the Go bindings of %s need an import path\n  fix: run `go mod init` in the output folder, or set output.module", api.Pos, api.Name)
		}
		g.api = api
		g.emit(api.Go.Plugin, "types", pluginDoc, g.types)
		g.emit(api.Go.Plugin, "calls", pluginDoc, g.calls)
		g.exportPackage()
		if api.Go.Host != "" {
			g.emit(api.Go.Host, "host", hostDoc, g.host)
		}
	}
	g.polish()
	return g.files, errors.Join(g.errs...)
}

const (
	pluginDoc = "holds the types of the %s API and the plugin's side of its calls."
	hostDoc   = "is the host's side of the %s API: the interfaces to implement, and the tables that check each call before it reaches them."
)

type generator struct {
	spec    *spec.Spec
	api     *spec.API // the one being emitted
	owners  map[*spec.Item]*spec.API
	layouts []*spec.Layout // one per target; bindings exist for what they agree on
	sizes   map[*spec.API]*spec.History
	records map[*spec.Struct]*record
	names   names

	// released holds the callback and handle types that some function releases.
	released map[spec.Decl]bool
	// kept holds the callback types that a host may keep after the call that passes them.
	kept map[spec.Decl]bool
	// lent holds those that a plugin's table is given for the length of a call.
	lent map[spec.Decl]bool

	files      map[string][]byte
	documented map[string]bool // folders that have their package comment
	errs       []error
}

func newGenerator(s *spec.Spec) *generator {
	g := &generator{
		spec:       s,
		owners:     map[*spec.Item]*spec.API{},
		sizes:      map[*spec.API]*spec.History{},
		records:    map[*spec.Struct]*record{},
		released:   map[spec.Decl]bool{},
		kept:       map[spec.Decl]bool{},
		lent:       map[spec.Decl]bool{},
		files:      map[string][]byte{},
		documented: map[string]bool{},
	}
	for _, t := range spec.Targets {
		g.layouts = append(g.layouts, spec.NewLayout(t))
	}
	for _, api := range s.APIs {
		if api.Go.Plugin != "" {
			g.sizes[api] = api.History(spec.Targets[0])
			g.declare(api)
		}
	}
	return g
}

// declare names an API's declarations before any name is derived from them.
func (g *generator) declare(api *spec.API) {
	claim := func(item *spec.Item) {
		if item.Name != "" {
			g.owners[item] = api
			g.derived(item, "%s")
		}
	}
	for _, d := range api.Decls {
		switch d := d.(type) {
		case *spec.Enum:
			claim(d.Info())
			for _, v := range d.Values {
				claim(v.Info())
			}
		case *spec.Struct:
			claim(d.Info())
			g.noteUses(d)
		case *spec.Const, *spec.Alias:
			claim(d.Info())
		}
	}
}

func (g *generator) noteUses(table *spec.Struct) {
	for _, f := range table.Fields {
		if sig := f.Func(); sig != nil {
			for _, p := range sig.Params {
				if p.Releases {
					g.released[p.Type.Decl] = true
				}
				if table.Provider == spec.PluginSide && p.Lifetime == spec.ForCall {
					g.lent[p.Type.Decl] = true
				}
				if table.Provider == spec.HostSide && p.Type.Callback() != nil && p.Lifetime != spec.ForCall {
					g.kept[p.Type.Decl] = true
				}
			}
		}
	}
}

// emit renders one file of the current API, unless it would be empty.
func (g *generator) emit(dir, kind, packageDoc string, declarations func() []jen.Code) {
	if decls := declarations(); len(decls) > 0 {
		g.render(g.newFile(dir, packageDoc), dir, kind, decls)
	}
}

func (g *generator) newFile(dir, packageDoc string) *jen.File {
	name := packageName(dir)
	f := jen.NewFilePathName(g.importPath(dir), name)
	f.NoFormat = true
	if !g.documented[dir] {
		g.documented[dir] = true
		for _, line := range commentLines("Package " + name + " " + fmt.Sprintf(packageDoc, g.api.Name)) {
			f.PackageComment(line)
		}
	}
	for name, path := range runtimePackages {
		f.ImportName(path, name)
	}
	for _, api := range g.spec.APIs {
		if dir := api.Go.Plugin; qualifier(dir) == packageName(dir) {
			f.ImportName(g.importPath(dir), packageName(dir))
		} else {
			f.ImportAlias(g.importPath(dir), qualifier(dir))
		}
	}
	return f
}

func (g *generator) render(f *jen.File, dir, kind string, decls []jen.Code) {
	for _, d := range decls {
		f.Add(d).Line()
	}
	// A dot ends the part of a file's name in which Go looks for _linux or _test.
	file := path.Join(dir, strings.ReplaceAll(g.api.Name, "_", "-")+"."+kind+".go")
	out := bytes.NewBufferString("// Code generated by abigen. DO NOT EDIT.\n\n")
	if err := f.Render(out); err != nil {
		g.errs = append(g.errs, fmt.Errorf("%s: %w", file, err))
	}
	g.files[file] = out.Bytes()
}

// polish does the files side by side, since formatting is most of the work.
func (g *generator) polish() {
	names := slices.Sorted(maps.Keys(g.files))
	texts, errs := make([][]byte, len(names)), make([]error, len(names))
	var running sync.WaitGroup
	for i, name := range names {
		running.Go(func() { texts[i], errs[i] = polish(g.files[name], g.spec.Output.Module) })
	}
	running.Wait()
	for i, name := range names {
		if g.files[name] = texts[i]; errs[i] != nil {
			g.errs = append(g.errs, fmt.Errorf("%s: %w", name, errs[i]))
		}
	}
}

func (g *generator) importPath(dir string) string { return path.Join(g.spec.Output.Module, dir) }

// hasLoad reports whether any API of the spec names its load entry point. Until one
// does, as after an import, nothing says which side provides a table.
func (g *generator) hasLoad() bool {
	return slices.ContainsFunc(g.spec.APIs, func(api *spec.API) bool { return api.Entry(spec.LoadEntry) != nil })
}

// presented reports whether a host's version is api's, so that it may present an older minor of it.
func (g *generator) presented(api *spec.API) bool {
	first := slices.IndexFunc(g.spec.APIs, func(other *spec.API) bool { return other.Go.Host == api.Go.Host })
	return api.Entry(spec.LoadEntry) != nil || !g.hasLoad() && g.spec.APIs[first] == api
}

// calls returns what a plugin package has for calling and serving functions.
func (g *generator) calls() (decls []jen.Code) {
	for _, d := range g.api.Decls {
		switch d := d.(type) {
		case *spec.Alias:
			if d.Callback() != nil {
				decls = append(decls, g.callback(d)...)
			}
		case *spec.Struct:
			if t := g.table(d); t != nil {
				decls = append(decls, g.client(t)...)
				if d.Provider == spec.PluginSide {
					decls = append(decls, g.provider(t)...)
				}
			}
		}
	}
	return append(decls, g.entryPoints()...)
}
