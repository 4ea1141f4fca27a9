package cgen

import (
	"maps"
	"regexp"
	"slices"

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

// standardHeaders returns the includes that the spec lists, and then any more
// that its types need.
func (h *header) standardHeaders() []string {
	needed, scalars := map[string]bool{}, map[spec.Scalar]bool{}
	if len(h.Structs) > 0 || h.api.HasMacro != "" || h.api.MajorOfMacro != "" || h.api.MinorOfMacro != "" {
		needed["stdint.h"] = true
	}
	for _, d := range h.api.Decls {
		eachUse(d, func(t *spec.Type, _ bool) { scalars[t.Scalar] = true })
	}
	for s := range scalars {
		needed[headerOf(s)] = true
	}
	delete(needed, "")
	for _, name := range h.api.Includes {
		delete(needed, name)
	}
	return append(slices.Clone(h.api.Includes), slices.Sorted(maps.Keys(needed))...)
}

var stdintName = regexp.MustCompile(`^u?int\w+_t$`)

func headerOf(s spec.Scalar) string {
	switch s {
	case "bool":
		return "stdbool.h"
	case "size_t", "ptrdiff_t", "wchar_t":
		return "stddef.h"
	case "ssize_t", "off_t":
		return "sys/types.h"
	case "time_t":
		return "time.h"
	case "char16_t", "char32_t":
		return "uchar.h"
	case spec.VaList:
		return "stdarg.h"
	}
	if stdintName.MatchString(string(s)) {
		return "stdint.h"
	}
	return ""
}
