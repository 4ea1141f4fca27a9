package cgen

import (
	"abikit/spec"
)

// progress is how much of a declaration is written. Another API's declarations
// have no entry, and so count as done.
type progress int

const (
	done progress = iota
	waiting
	begun // what it needs is being written
)

// declarations writes the API in the spec's order, except that C needs a type
// before its use.
func (h *header) declarations() {
	for _, d := range h.api.Decls {
		h.state[d] = waiting
	}
	for _, d := range h.api.Decls {
		h.define(d)
	}
}

func (h *header) define(d spec.Decl) {
	if h.state[d] != waiting {
		return
	}
	h.state[d] = begun
	eachUse(d, func(t *spec.Type, byValue bool) {
		s, isStruct := t.Decl.(*spec.Struct)
		if isStruct && !byValue && (s.Naming != spec.TypedefOnly || h.state[s] == begun) {
			h.declareAhead(s)
			return
		}
		h.define(t.Decl)
		if held := t.Held(); byValue && held != nil { // behind an alias, which needed only its name
			h.define(held)
		}
	})
	h.decl(d)
	h.state[d] = done
}

// declareAhead gives a struct its name before its definition.
func (h *header) declareAhead(s *spec.Struct) {
	if s.Opaque {
		h.define(s)
	} else if h.state[s] != done && !h.declared[s] {
		h.declared[s] = true
		h.block(forward(s))
	}
}

// eachUse calls use for every named or basic type that d mentions.
func eachUse(d spec.Decl, use func(t *spec.Type, byValue bool)) {
	switch d := d.(type) {
	case *spec.Struct:
		for _, f := range d.Fields {
			walkType(f.Type, true, use)
		}
	case *spec.Alias:
		walkType(d.Type, false, use)
	case *spec.Variable:
		walkType(d.Type, true, use)
	case *spec.Export:
		walkType(&spec.Type{Kind: spec.Function, Func: d.Func}, false, use)
	}
}

func walkType(t *spec.Type, byValue bool, use func(*spec.Type, bool)) {
	switch {
	case t.InPlace() != nil:
		eachUse(t.InPlace(), use)
	case t.Elem != nil:
		walkType(t.Elem, t.Kind == spec.Array, use)
	case t.Func != nil:
		walkType(t.Func.Result.Type, false, use)
		for _, p := range t.Func.Params {
			walkType(p.Type, false, use)
		}
	default:
		use(t, byValue)
	}
}

