// Package rustgen prints a spec's contracts as a Rust crate with no dependencies.
//
// Each API gets a module for plugin authors, which is safe, and below it the module raw,
// which is the C header in Rust. What is the same for every spec is written by hand, in rt.
//
// The safe layer has two bodies for a call: one makes it, and one serves it. A value with
// no safe form keeps its C type and is reported as a gap, and whatever would hand such a
// pointer to the other side is marked unsafe.
package rustgen

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
)

// Crate is the name of the package, whatever the spec.
const Crate = "abi"

//go:embed rt crate
var handWritten embed.FS

// Emit returns the crate.
func Emit(set *contract.Set) (contract.Emitted, error) {
	if set.Spec.Output.Rust == "" {
		return contract.Emitted{}, nil
	}
	g := generate(set)
	g.Files = map[string][]byte{}
	var root code
	for _, m := range g.modules {
		root.item("pub mod " + m.name + ";")
		m.safe.item(m.shims...)
		g.write("src/"+m.name+".rs", format(m.safe))
		g.write("src/"+m.name+"/raw.rs", format(m.raw))
	}
	root.item(g.threadTokens()...)
	err := fs.WalkDir(handWritten, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := handWritten.ReadFile(name)
		switch base := path.Base(name); {
		case base == "lib.rs":
			g.write("src/lib.rs", string(text)+"\n"+format(root))
		case path.Ext(name) == ".rs":
			g.write("src/"+name, string(text))
		default:
			g.write(base, string(text))
		}
		return err
	})
	return g.Emitted, err
}

type generator struct {
	contract.Emitted
	set     *contract.Set
	layouts []*spec.Layout // parallel to spec.AllTargets

	names
	*module // the one being printed

	rawRecords map[*spec.Struct]*rawRecord
	records    map[*contract.Record]*record
	serving    map[*contract.Call]bool // the callbacks whose forms are being worked out

	// A [Starter] is made of these.
	traits    map[string]*provider // Plugin, by module
	providers map[*contract.Record]*provider
	callers   map[*contract.Call]*caller
}

func generate(set *contract.Set) *generator {
	g := &generator{
		set: set, rawRecords: map[*spec.Struct]*rawRecord{}, records: map[*contract.Record]*record{}, serving: map[*contract.Call]bool{},
		traits: map[string]*provider{}, providers: map[*contract.Record]*provider{}, callers: map[*contract.Call]*caller{},
	}
	for _, t := range spec.AllTargets {
		g.layouts = append(g.layouts, spec.NewLayout(t))
	}
	g.declareNames()
	for _, g.module = range g.modules {
		g.printRaw()
	}
	for _, g.module = range g.modules {
		g.printSafe()
	}
	return g
}

func (g *generator) write(name, text string) {
	comment := "//"
	if path.Ext(name) == ".toml" {
		comment = "#"
	}
	g.Files[path.Join(g.set.Spec.Output.Rust, name)] = fmt.Appendf(nil, "%s %s\n\n%s", comment, prose.Notice, text)
}

func (g *generator) gap(pos spec.Pos, subject, effect, cause string) {
	gap := contract.Gap{Pos: pos, Language: "Rust", Subject: subject, Effect: effect, Cause: cause}
	if !g.reported[gap] {
		g.reported[gap], g.Gaps = true, append(g.Gaps, gap)
	}
}

// threadTokens declares the threads that the spec names besides the main one.
func (g *generator) threadTokens() (c code) {
	var seen []string
	for _, api := range g.set.APIs {
		for _, t := range api.Threads[1:] {
			if name := threadName(t); !slices.Contains(seen, name) {
				seen = append(seen, name)
				c.item(block("rt::thread!", docs(nil, "The thread named "+t.Name+".", t.Doc), line("%s, main: false", name))...)
				c.item(block("unsafe impl<F: Send> Sendable<" + name + "> for F")...)
			}
		}
	}
	return c
}

func (g *generator) printSafe() {
	api := g.api
	g.safe.item(innerDocs(api.Doc, "This is version "+prose.Current(api.API)+" of the "+api.Name+" API.", prose.Threads(api))...)
	g.safe.item("use crate::prelude::*;")
	g.safe.item("pub mod raw;")
	if api.Version != (spec.Version{}) {
		g.safe.item("/// The version that these bindings were made from.",
			fmt.Sprintf("pub const VERSION: %s = Version::new(%d, %d);", g.versionType(), api.Version.Major, api.Version.Minor))
	}
	for _, d := range api.Decls {
		switch d := d.(type) {
		case *spec.Const:
			g.safe.item(g.constant(d)...)
		case *spec.Enum:
			g.safe.item(g.enum(d)...)
		case *spec.Alias:
			if d.Handle {
				g.safe.item(block("rt::named!", g.docs(d.Info()), line("%s(%s);", g.own(d), g.numberType(d.Type)))...)
			}
		case *spec.Struct:
			g.printStruct(g.set.Record(d))
		}
	}
	g.printPlugin()
}

func (g *generator) printStruct(r *contract.Record) {
	switch {
	case r.Opaque:
		g.safe.item("pub use raw::" + strings.Join(slices.Compact([]string{g.rawName(r.Struct), g.own(r.Struct)}), " as ") + ";")
	case r.Table:
		g.printTable(r)
	default:
		g.record(r)
		g.printRecords()
	}
}
