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
		spec.EachType(d, func(t *spec.Type) {
			if u := r.replaced[t.Decl]; u != nil {
				t.Decl = u
			}
		})
	}
}

// isSystem reports whether d comes from a system header.
func isSystem(d spec.Decl) bool { return strings.HasPrefix(d.Info().Pos.File, "<") }
