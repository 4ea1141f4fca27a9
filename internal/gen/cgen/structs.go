package cgen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/gen/prose"
	"abikit/internal/spec"
)

// forward declares a struct without defining it.
func (h *header) forward(s *spec.Struct) string {
	if s.Naming == spec.TagOnly {
		return s.Keyword() + " " + h.deprecation(&s.Item) + s.Name + ";"
	}
	return fmt.Sprintf("%stypedef %s %s %[3]s;", h.deprecation(&s.Item), s.Keyword(), s.Name)
}

// typeName spells a struct as C code refers to it.
func typeName(s *spec.Struct) string { return (&spec.Type{Kind: spec.Named, Decl: s}).String() }

// keyword packs the whole struct if it can. On each member it would mean the same, but
// gcc warns of a packed char.
func (h *header) keyword(s *spec.Struct) string {
	return s.Keyword() + " " + h.layoutAttributes(allPacked(s), s.Align)
}

func allPacked(s *spec.Struct) bool {
	return len(s.Fields) > 0 && !slices.ContainsFunc(s.Fields, func(f *spec.Field) bool { return !f.Packed })
}

func (h *header) structure(s *spec.Struct) {
	naming, named := s.Naming, !h.unnamed[s]
	h.unnamed[s] = false
	switch {
	case s.Opaque && !named:
		h.describe(&s.Item, h.api.First)
		h.linef("%s", h.forward(s))
		return
	case s.Opaque:
		return
	case named: // C99 allows a typedef only once
		naming = spec.TagOnly
	}
	open, end := h.braces(h.keyword(s), &s.Item, naming)
	h.packed(s, func() {
		h.describe(&s.Item, h.api.First, prose.Record(h.set.Record(s)))
		h.linef("%s", open)
		h.members(s)
		h.linef("%s", end)
	})
}

// packed runs write with the packing of s in force.
func (h *header) packed(s *spec.Struct, write func()) {
	if allPacked(s) { // MSVC has only the pragma
		h.linef("#if %s\n#pragma pack(push, 1)\n#endif", isMSVC)
		defer h.linef("#if %s\n#pragma pack(pop)\n#endif", isMSVC)
	}
	outer := h.pack
	switch s.Pack {
	case outer:
		write()
		return
	case 0:
		h.linef("#pragma pack(push)\n#pragma pack()")
	default:
		h.linef("#pragma pack(push, %d)", s.Pack)
	}
	h.pack = s.Pack
	write()
	h.pack = outer
	h.linef("#pragma pack(pop)")
}

func (h *header) members(s *spec.Struct) {
	outer := h.allPacked
	h.allPacked = allPacked(s)
	h.depth++
	for rest := s.Fields; len(rest) > 0; {
		hidden, n := h.hidden(rest[0]), 1
		for n < len(rest) && h.hidden(rest[n]) == hidden && rest[n].Since == rest[0].Since {
			n++
		}
		if rest[0].Func() != nil {
			h.blank()
		}
		if hidden {
			h.hideable(s, rest[:n])
		} else {
			h.run(s, rest[:n])
		}
		rest = rest[n:]
	}
	h.depth--
	h.allPacked = outer
}

func (h *header) run(s *spec.Struct, fields []*spec.Field) {
	for i, f := range fields {
		if i > 0 && (f.Func() != nil || fields[i-1].Func() != nil) {
			h.blank()
		}
		if sig := f.Func(); sig == nil {
			h.describe(&f.Item, s.Since, prose.Field(h.set.Field(f)), h.Caveat(s, f))
		} else {
			h.describeFunc(&f.Item, h.set.Call(sig), h.Caveat(s, f))
		}
		h.field(f)
	}
}

// field writes a member, less the attribute that its struct carries for all of them.
func (h *header) field(f *spec.Field) {
	plain := *f
	plain.Packed, plain.Align = false, 0
	lead := h.layoutAttributes(f.Packed && !h.allPacked, f.Align)
	if f.Name != "" {
		lead = h.deprecation(&f.Item) + lead
	} else if f.Type.InPlace() != nil { // GCC drops what stands before an anonymous member
		plain.Packed, plain.Align, lead = f.Packed && !h.allPacked, f.Align, ""
	}
	h.declaration(lead, &plain)
}

// spelled makes a type of C text, for the declarator printer to build on.
func spelled(text string) *spec.Type { return &spec.Type{Kind: spec.Basic, Scalar: spec.Scalar(text)} }

// declaration writes a member, or with a lead, a typedef or a variable. A struct
// that is defined in place gets its lines and comments.
func (h *header) declaration(lead string, f *spec.Field) {
	const body = "\x00"
	shell := *f
	slot := &shell.Type
	for (*slot).Elem != nil {
		link := **slot
		*slot, slot = &link, &link.Elem
	}
	inner := (*slot).InPlace()
	if inner == nil {
		h.linef("%s%s;", lead, f.Declare())
		return
	}
	marker := spelled(body)
	marker.Const, marker.Volatile = (*slot).Const, (*slot).Volatile
	*slot = marker
	before, after, _ := strings.Cut(shell.Declare(), body)
	h.packed(inner, func() {
		h.linef("%s%s%s{", lead, before, h.keyword(inner))
		h.members(inner)
		h.linef("}%s;", after)
	})
}
