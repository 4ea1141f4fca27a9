package cgen

import (
	"fmt"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// derived writes the checks and helpers that follow from the declarations.
func (h *header) derived() {
	structs := h.laidOut()
	if len(structs) == 0 && h.Gate == "" && len(h.api.Exports) == 0 {
		return
	}
	h.blank()
	h.comment("What follows is derived from the declarations above. A name that ends in _ is private to this header.")
	h.linef("#ifndef ABIKIT_DECLARATIONS_ONLY")
	h.blank()
	h.template(`#if defined(__cplusplus) || (defined(__STDC_VERSION__) && __STDC_VERSION__ >= 199901L)
#define @_INLINE_ static inline
#else
#define @_INLINE_ static __inline
#endif
#if defined(__GNUC__) || defined(__clang__)
#define @_OFFSET_(type, member) __builtin_offsetof(type, member)
#else
#include <stddef.h>
#define @_OFFSET_(type, member) offsetof(type, member)
#endif`)
	h.blank()
	h.cxxMacros(h.renames())
	h.sizeHelpers()
	h.hasByVersion()
	h.accessors()
	h.gate()
	switch {
	case len(structs) == 0:
	case h.api.Described != nil: // in C++ its owner may nest a struct in another, or rename a member
		h.linef("#ifndef __cplusplus")
		h.layoutChecks(structs)
		h.block("#endif")
	default:
		h.layoutChecks(structs)
	}
	h.prototypes()
	h.block("#endif /* ABIKIT_DECLARATIONS_ONLY */")
}

// prototypes declares the entry points that the spec leaves undeclared. They come last,
// since their pragma holds for the rest of the file.
func (h *header) prototypes() {
	undeclared := lists.Filter(h.api.Decls, func(d spec.Decl) bool {
		e, ok := d.(*spec.Export)
		return ok && !e.Prototype && e.Role != spec.NoEntry
	})
	if undeclared != nil {
		h.comment("With these, an entry point of another type does not compile, and one in C++ gets C linkage.")
		h.linef(`#if defined(__cplusplus) && defined(__GNUC__) && !defined(__clang__) && __INCLUDE_LEVEL__
#pragma GCC system_header /* lets a definition add noexcept */
#endif`)
	}
	for _, e := range undeclared {
		h.linef("%s", Prototype(h.api.API, e.(*spec.Export)))
	}
	h.blank()
}

func (h *header) macroStem() string { return strings.ToUpper(h.stem) }

// covers spells the test that the size field of *pointer reaches the end of f.
func (h *header) covers(s *spec.Struct, pointer string, f *spec.Field) string {
	return fmt.Sprintf("%s_COVERS_(%s, %s, %s, %s)", h.macroStem(), typeName(s), pointer, s.SizeField().Name, h.member(f))
}

func (h *header) sizeHelpers() {
	sized := lists.Filter(h.Structs, func(s *SizedStruct) bool { return s.SizeField != nil })
	if len(sized) > 0 {
		h.sizePrimitives()
	}
	for _, s := range sized {
		size := s.SizeField
		h.template(`@_INLINE_ void %[1]s(%[3]s *to, const %[3]s *from) {
    const uint64_t size = $_min_((uint64_t)from->%[4]s, sizeof *to);
    $_copy_(to, from, size);
    $_zero_(to, size, sizeof *to);
    to->%[4]s = (%[5]s)size;
}
@_INLINE_ void %[2]s(%[3]s *to, const %[3]s *from) {
    const %[5]s room = to->%[4]s;
    $_copy_(to, from, $_min_((uint64_t)room, $_min_((uint64_t)from->%[4]s, sizeof *to)));
    to->%[4]s = room;
}`, s.CopyIn, s.CopyOut, typeName(s.Struct), size.Name, size.Type)
		h.blank()
	}
}

// sizePrimitives does without <string.h>, whose short names are the plugin's to use.
func (h *header) sizePrimitives() {
	h.template(`#define @_COVERS_(type, ptr, size, member) \
    ((ptr) && @_OFFSET_(type, member) + sizeof((ptr)->member) <= (uint64_t)(ptr)->size)

@_INLINE_ uint64_t $_min_(uint64_t a, uint64_t b) { return a < b ? a : b; }

@_INLINE_ void $_copy_(void *to, const void *from, uint64_t size) {
    uint64_t i;
    for (i = 0; i < size; i++) ((unsigned char *)to)[i] = ((const unsigned char *)from)[i];
}

@_INLINE_ void $_zero_(void *to, uint64_t start, uint64_t end) {
    for (; start < end; start++) ((unsigned char *)to)[start] = 0;
}`)
	h.blank()
	h.comment("Copying between structs of different minors. Neither pointer may be NULL.",
		"X_copy_in takes the other side's struct into a whole one of yours. It zeroes what from lacks, "+
			"and leaves the number of bytes that it had in the size field.",
		"X_copy_out fills the other side's struct from yours. It writes only what both size fields cover, "+
			"and leaves the size field as it was.")
}

func (h *header) hasByVersion() {
	if h.HasByVersion == "" {
		return
	}
	_, minor := h.versionIn(h.api.HostTable.Version, "api")
	h.comment("True if the host behind api is new enough to know a member of a struct. " +
		"Use it where the size field cannot tell: a member's comment says when.")
	h.template(`#define %s(api, type, member) \
    ($_host_minor_(api) >= $_since_##type##_dot_##member##_)

@_INLINE_ int $_host_minor_(const %s *api) { return api ? (int)(%s) : -1; }

enum {`, h.HasByVersion, typeName(h.api.HostTable.Struct), minor)
	var entries []string
	for _, s := range h.Structs {
		for _, f := range s.Fields {
			if f.Name != "" {
				entries = append(entries, fmt.Sprintf("%s%s_since_%s_dot_%s_ = %d", indent, h.stem, s.Name, f.Name, f.Since.Minor))
			}
		}
	}
	h.linef("%s\n};", strings.Join(entries, ",\n"))
	h.blank()
}

// versionIn spells the major and the minor that *pointer states. Either is empty if
// it states none.
func (h *header) versionIn(v contract.Version, pointer string) (major, minor string) {
	if v.Packed != nil {
		return h.majorOf(pointer + "->" + v.Packed.Name), h.minorOf(pointer + "->" + v.Packed.Name)
	}
	if v.Major != nil {
		major = pointer + "->" + v.Major.Name
	}
	if v.Minor != nil {
		minor = pointer + "->" + v.Minor.Name
	}
	return major, minor
}

func (h *header) accessors() {
	if h.exampleMember() == nil {
		return
	}
	h.comment("Accessors for members that a later minor added; from may be NULL.",
		"For a function, the accessor returns it, or NULL if it is missing.",
		"For a field, it stores the value in out and returns 1, or returns 0 and leaves out alone.")
	h.template(`#define @_ACCESSOR_(name, type, size, member) \
    @_INLINE_ name##_fn name(const type *from) { \
        name##_fn fn = 0; \
        if (@_COVERS_(type, from, size, member)) $_copy_(&fn, &from->member, sizeof fn); \
        return fn; \
    }`)
	for _, s := range h.Structs {
		h.blank()
		size := s.SizeField
		for _, m := range s.Later {
			switch {
			case m.Field.Func() != nil:
				h.linef("typedef %s;", spec.PointerTo(m.Field.Type.Elem).Declare(m.Accessor+"_fn"))
				h.linef("%s%s_ACCESSOR_(%s, %s, %s, %s)", h.deprecation(&m.Field.Item), h.macroStem(), m.Accessor, typeName(s.Struct), size.Name, m.Field.Name)
			case m.Accessor != "":
				h.fieldAccessor(s.Struct, m)
			}
		}
	}
	h.blank()
}

func (h *header) fieldAccessor(s *spec.Struct, m *LaterMember) {
	params := fmt.Sprintf("const %s *from, %s", typeName(s), destination(m.Field.Type).Declare("out"))
	missing := "!" + h.covers(s, "from", m.Field)
	if h.needsVersion(m) {
		params = fmt.Sprintf("const %s *api, %s", typeName(h.api.HostTable.Struct), params)
		missing = fmt.Sprintf("!%s(api, %s, %s) ||\n%s%[4]s%s", h.HasByVersion, s.Name, m.Field.Name, indent, missing)
	}
	h.buf.WriteString(h.deprecation(&m.Field.Item))
	h.template(`@_INLINE_ int %s(%s) {
    if (%s) return 0;
    %s_copy_(out, &from->%s, sizeof from->%[5]s);
    return 1;
}`, m.Accessor, params, missing, h.stem, h.member(m.Field))
}

// destination returns the type of a parameter through which a t is stored.
func destination(t *spec.Type) *spec.Type {
	inner, qualified := t, t.Volatile || t.Const || t.Underlying().Const
	for ; inner.Elem != nil; inner = inner.Elem {
		qualified = qualified || inner.Kind == spec.Array && inner.Elem.Const
	}
	switch {
	case qualified || inner.InPlace() != nil: // C has no writable type by that name
		return spec.PointerTo(&spec.Type{Kind: spec.Void})
	case t.Underlying().Kind == spec.Array:
		return t
	}
	return spec.PointerTo(t)
}
