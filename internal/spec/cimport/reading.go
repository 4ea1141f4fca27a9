package cimport

import (
	"strings"

	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
)

// reading is one target's view of the headers, which the importer edits in place.
type reading struct {
	*cheader.Source
	replaced map[spec.Decl]spec.Decl
}

func (r *reading) source(d spec.Decl) string { return r.Origins[d].C }

// relink points the types that name a replaced Decl at its replacement.
func (r *reading) relink() {
	for _, d := range r.API.Decls {
		eachType(d, func(t *spec.Type) {
			if u := r.replaced[t.Decl]; u != nil {
				t.Decl = u
			}
		})
	}
}

// eachType visits every type that d spells out, each before its parts.
func eachType(d spec.Decl, visit func(*spec.Type)) {
	var walk func(t *spec.Type)
	walk = func(t *spec.Type) {
		visit(t)
		switch {
		case t.Elem != nil:
			walk(t.Elem)
		case t.Func != nil:
			walk(t.Func.Result.Type)
			for _, p := range t.Func.Params {
				walk(p.Type)
			}
		case t.InPlace() != nil:
			eachType(t.InPlace(), visit)
		}
	}
	switch d := d.(type) {
	case *spec.Alias:
		walk(d.Type)
	case *spec.Variable:
		walk(d.Type)
	case *spec.Export:
		walk(&spec.Type{Kind: spec.Function, Func: d.Func})
	case *spec.Struct:
		for _, f := range d.Fields {
			walk(f.Type)
		}
	}
}

// isSystem reports whether d comes from a system header.
func isSystem(d spec.Decl) bool { return strings.HasPrefix(d.Info().Pos.File, "<") }
