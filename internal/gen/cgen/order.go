package cgen

import "abikit/internal/spec"

// declarations writes the API in order. The model already has each type before
// the uses that need it whole, so only pointers can run ahead.
func (h *header) declarations() {
	for s := range h.api.Structs() {
		h.unnamed[s] = s.Naming != spec.Untagged
	}
	for _, d := range h.api.Decls {
		eachStruct(d, h.declareAhead)
		h.decl(d)
	}
	if h.deprecates {
		h.block("#undef " + h.deprecationMacro())
	}
}

func (h *header) declareAhead(s *spec.Struct) {
	switch {
	case !h.unnamed[s]:
	case s.Opaque:
		h.decl(s)
	default:
		h.unnamed[s] = false
		h.block(forward(s))
	}
}

// eachStruct calls use for every struct that d refers to by name.
func eachStruct(d spec.Decl, use func(*spec.Struct)) {
	switch d := d.(type) {
	case *spec.Struct:
		for _, f := range d.Fields {
			walkType(f.Type, use)
		}
	case *spec.Alias:
		walkType(d.Type, use)
	case *spec.Variable:
		walkType(d.Type, use)
	case *spec.Export:
		walkType(&spec.Type{Kind: spec.Function, Func: d.Func}, use)
	}
}

func walkType(t *spec.Type, use func(*spec.Struct)) {
	switch s, isStruct := t.Decl.(*spec.Struct); {
	case t.InPlace() != nil:
		eachStruct(s, use)
	case isStruct:
		use(s)
	case t.Elem != nil:
		walkType(t.Elem, use)
	case t.Func != nil:
		walkType(t.Func.Result.Type, use)
		for _, p := range t.Func.Params {
			walkType(p.Type, use)
		}
	}
}
