package cgen

import (
	"fmt"
	"strings"

	"abikit/internal/spec"
	"abikit/internal/textwrap"
)

// A plugin that targets an older minor must not use a newer member directly, yet
// must still be able to name it in the has macro. There are two ways to hide it.
//
// Wrapped in a struct, it keeps its name, place and size but cannot be called,
// tested or assigned. That suits a function. A field could still slip through a
// variadic call such as printf, so it is renamed instead, and the has macro
// looks up its new name. The macro sees no types, though: a field whose name
// another struct shares has to be wrapped.

func (h *header) hidden(f *spec.Field) bool { return h.api.TargetMacro != "" && h.later[f] != nil }

func (h *header) renamed(f *spec.Field) bool {
	return h.hidden(f) && (f.Bitfield || f.Func() == nil && h.later[f].uniqueName)
}

func needs(f *spec.Field) string { return fmt.Sprintf("needs_%d_%d", f.Since.Major, f.Since.Minor) }

// member spells the name of f for the header's own use, whatever the target.
func (h *header) member(f *spec.Field) string {
	if h.renamed(f) {
		return h.macroStem() + "_NAME_(" + f.Name + ")"
	}
	return f.Name
}

// ifTargeted opens a part that a plugin sees unless it targets a minor before v.
func (h *header) ifTargeted(v spec.Version) {
	h.linef("#if !defined(%s) || %[1]s >= %d", h.api.TargetMacro, v.Minor)
}

// hideable writes the members that one minor added, and their stand-ins.
func (h *header) hideable(s *spec.Struct, fields []*spec.Field) {
	h.ifTargeted(fields[0].Since)
	h.run(s, fields)
	h.linef("#else")
	var functions []*spec.Field
	for _, f := range fields {
		if f.Func() != nil && !f.Packed && f.Align == 0 {
			functions = append(functions, f)
			continue
		}
		h.wrappedFunctions(functions)
		functions = nil
		standIn := *f
		if h.renamed(f) {
			standIn.Name += "_" + needs(f)
		} else {
			standIn.Type = spelled("struct { " + f.Type.Declare(needs(f)) + "; }")
		}
		h.field(&standIn)
	}
	h.wrappedFunctions(functions)
	h.linef("#endif")
}

// wrappedFunctions writes a run of them as one declaration.
func (h *header) wrappedFunctions(functions []*spec.Field) {
	if len(functions) == 0 {
		return
	}
	var names []string
	for _, f := range functions {
		names = append(names, f.Name)
	}
	text := fmt.Sprintf("struct { void (*%s)(void); } %s;", needs(functions[0]), strings.Join(names, ", "))
	for i, line := range textwrap.Lines(text, width-2*len(indent)) {
		h.linef("%s%s", strings.Repeat(indent, min(i, 1)), line)
	}
}

// renames writes the macro that gives a field's name under the plugin's target, and
// returns how a macro then spells its parameter member.
func (h *header) renames() (member string) {
	var fields []*spec.Field
	for _, s := range h.Structs {
		for _, m := range s.Later {
			if h.renamed(m.Field) && !m.Field.Bitfield { // which has no address to test
				fields = append(fields, m.Field)
			}
		}
	}
	if len(fields) == 0 {
		return "member"
	}
	member = h.macroStem() + "_NAME_(member)"
	h.comment("A field that is too new for the target has another name, which this looks up.")
	h.template(`#ifndef %s
#define @_NAME_(member) member
#else
#define @_SECOND_(first, second, ...) second
#define @_PICK_(list) @_SECOND_ list
#define @_NAME_(member) @_PICK_((@_RENAMED_##member, member, ~))`, h.api.TargetMacro)
	for _, f := range fields {
		h.template("#if %s < %d\n#define @_RENAMED_%s ~, %[3]s_%s\n#endif", h.api.TargetMacro, f.Since.Minor, f.Name, needs(f))
	}
	if h.api.HasMacro != "" {
		h.linef("#undef %s", h.api.HasMacro)
		h.defineHas(member)
	}
	h.linef("#endif")
	h.blank()
	return member
}
