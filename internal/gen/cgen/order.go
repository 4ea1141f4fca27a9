package cgen

import "abikit/internal/spec"

// declarations writes the API in order. The model already has each type before
// the uses that need it whole, so only pointers can run ahead.
func (h *header) declarations() {
	for s := range h.api.Structs() {
		h.unnamed[s] = s.Naming != spec.Untagged && !s.Foreign
	}
	for _, d := range h.api.Decls {
		if d.Info().Foreign {
			continue
		}
		spec.EachType(d, h.declareAhead)
		h.decl(d)
	}
}

// declareAhead declares the struct that t names, if C has not heard of it.
func (h *header) declareAhead(t *spec.Type) {
	switch s, _ := t.Decl.(*spec.Struct); {
	case !h.unnamed[s]:
	case s.Opaque:
		h.decl(s)
	default:
		h.unnamed[s] = false
		h.block(h.forward(s))
	}
}
