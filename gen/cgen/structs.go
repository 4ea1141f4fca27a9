package cgen

import (
	"fmt"
	"strings"

	"abikit/gen/prose"
	"abikit/spec"
)

// forward declares a struct without defining it.
func forward(s *spec.Struct) string {
	if s.Naming == spec.TagOnly {
		return s.Keyword() + " " + s.Name + ";"
	}
	return fmt.Sprintf("typedef %s %s %[2]s;", s.Keyword(), s.Name)
}

// typeName spells a struct as C code refers to it.
func typeName(s *spec.Struct) string { return (&spec.Type{Kind: spec.Named, Decl: s}).String() }

func keyword(s *spec.Struct) string {
	if s.Align > 0 {
		return fmt.Sprintf("%s __attribute__((aligned(%d)))", s.Keyword(), s.Align)
	}
	return s.Keyword()
}

func (h *header) structure(s *spec.Struct) {
	naming, named := s.Naming, !h.unnamed[s]
	h.unnamed[s] = false
	switch {
	case s.Opaque && !named:
		h.describe(&s.Item, h.api.First)
		h.linef("%s", forward(s))
		return
	case s.Opaque:
		return
	case named: // C99 allows a typedef only once
		naming = spec.TagOnly
	}
	open, end := braces(keyword(s), s.Name, naming)
	h.packed(s, func() {
		h.describe(&s.Item, h.api.First)
		h.linef("%s", open)
		h.members(s)
		h.linef("%s", end)
	})
}

// packed runs write with the packing of s in force.
func (h *header) packed(s *spec.Struct, write func()) {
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
}

func (h *header) run(s *spec.Struct, fields []*spec.Field) {
	for i, f := range fields {
		if sig := f.Func(); sig == nil {
			h.describe(&f.Item, s.Since, prose.Field(f), h.Caveat(s, f))
		} else {
			if i > 0 {
				h.blank()
			}
			h.describeFunc(&f.Item, sig, prose.Join(prose.Refusals(s, sig), h.Caveat(s, f)))
		}
		h.declaration("", f)
	}
}

func (h *header) hidden(f *spec.Field) bool { return h.api.TargetMacro != "" && h.later[f] != nil }

// hideable writes the members that one minor added. For an older target each is
// wrapped in a struct: it keeps its name, place and size, so that tests for it
// compile, but cannot be called, read or assigned.
func (h *header) hideable(s *spec.Struct, fields []*spec.Field) {
	since := fields[0].Since
	h.ifTargeted(since)
	h.run(s, fields)
	h.linef("#else")
	reason := fmt.Sprintf("needs_%d_%d", since.Major, since.Minor)
	var functions []string
	for _, f := range fields {
		if f.Func() == nil || f.Packed || f.Align > 0 {
			h.slots(reason, functions)
			functions = nil
			h.declaration("", wrapped(f, reason))
		} else {
			functions = append(functions, f.Name)
		}
	}
	h.slots(reason, functions)
	h.linef("#endif")
}

// slots writes a run of wrapped functions as one declaration.
func (h *header) slots(reason string, names []string) {
	if len(names) == 0 {
		return
	}
	text := fmt.Sprintf("struct { void (*%s)(void); } %s;", reason, strings.Join(names, ", "))
	for i, line := range wrap(text, width-2*len(indent)) {
		h.linef("%s%s", strings.Repeat(indent, min(i, 1)), line)
	}
}

func wrapped(f *spec.Field, reason string) *spec.Field {
	outer := *f
	if f.Bitfield { // it has no address to test, so another name will do
		outer.Name += "_" + reason
		return &outer
	}
	outer.Type = spelled("struct { " + f.Type.Declare(reason) + "; }")
	return &outer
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
		h.linef("%s%s%s {", lead, before, keyword(inner))
		h.members(inner)
		h.linef("}%s;", after)
	})
}
