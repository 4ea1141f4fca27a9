package cgen

import (
	"fmt"
	"slices"

	"abikit/internal/spec"
)

// attributes says which of them an API needs. Each compiler spells them in its own way,
// so the declarations use macros, which are undefined again after them.
type attributes struct{ deprecated, deprecatedValue, aligned, packed bool }

func attributesOf(api *spec.API) (a attributes) {
	for _, d := range api.Decls {
		switch d := d.(type) {
		case *spec.Const, *spec.Snippet, *spec.Unsupported:
			continue
		case *spec.Enum:
			a.deprecatedValue = a.deprecatedValue || slices.ContainsFunc(d.Values, func(v *spec.EnumValue) bool { return v.Deprecated != "" })
		case *spec.Struct:
			a.add(d)
		}
		a.deprecated = a.deprecated || d.Info().Deprecated != ""
		spec.EachType(d, func(t *spec.Type) {
			if s := t.InPlace(); s != nil {
				a.add(s)
			}
		})
	}
	return a
}

func (a *attributes) add(s *spec.Struct) {
	a.aligned = a.aligned || s.Align > 0
	for _, f := range s.Fields {
		a.deprecated, a.aligned, a.packed = a.deprecated || f.Deprecated != "", a.aligned || f.Align > 0, a.packed || f.Packed
	}
}

// isMSVC is false for a tool that compares headers, so that it sees what the spec says and no more.
const isMSVC = "defined(_MSC_VER) && !defined(__clang__) && !defined(ABIKIT_DECLARATIONS_ONLY)"

// defineAttributes returns the names of the macros that it defined, less the stem.
func (h *header) defineAttributes() (names []string) {
	define := func(needed bool, name, text string, args ...any) {
		if needed {
			h.template(text, args...)
			h.blank()
			names = append(names, name)
		}
	}
	a := attributesOf(h.api.API)
	define(a.deprecated, "DEPRECATED", `#if defined(__GNUC__) || defined(__clang__)
#define @_DEPRECATED_(advice) __attribute__((deprecated(advice)))
#elif %s
#define @_DEPRECATED_(advice) __declspec(deprecated(advice))
#else
#define @_DEPRECATED_(advice)
#endif`, isMSVC)
	define(a.deprecatedValue, "DEPRECATED_VALUE", `#if defined(__GNUC__) || defined(__clang__)
#define @_DEPRECATED_VALUE_(advice) __attribute__((deprecated(advice)))
#else
#define @_DEPRECATED_VALUE_(advice)
#endif`)
	define(a.aligned, "ALIGNED", `#if %s
#define @_ALIGNED_(n) __declspec(align(n))
#else
#define @_ALIGNED_(n) __attribute__((aligned(n)))
#endif`, isMSVC)
	define(a.packed, "PACKED", `#if %s
#define @_PACKED_
#else
#define @_PACKED_ __attribute__((packed))
#endif`, isMSVC)
	return names
}

// deprecation returns what goes before a declaration to make its use a warning.
func (h *header) deprecation(item *spec.Item) string {
	if item.Deprecated == "" {
		return ""
	}
	return h.macroStem() + "_DEPRECATED_(" + quote(item.Deprecated) + ") "
}

// deprecateMacro warns at the use of a constant. GCC has no way that an #if would survive.
func (h *header) deprecateMacro(item *spec.Item) {
	if item.Deprecated != "" {
		h.linef("#if defined(__clang__) && __clang_major__ >= 14\n#pragma clang deprecated(%s, %s)\n#endif", item.Name, quote(item.Deprecated))
	}
}

// layoutAttributes returns what goes before a member, or after a struct's keyword.
func (h *header) layoutAttributes(packed bool, align int) (text string) {
	if packed {
		text = h.macroStem() + "_PACKED_ "
	}
	if align > 0 {
		text += fmt.Sprintf("%s_ALIGNED_(%d) ", h.macroStem(), align)
	}
	return text
}

// quietly runs write with the warnings off that the header's own C would raise: about its
// use of what is deprecated, about idioms that C++ has replaced, and about unused helpers.
func (h *header) quietly(write func()) {
	h.block(`#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wunused-function"
#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wold-style-cast"
#pragma GCC diagnostic ignored "-Wzero-as-null-pointer-constant"
#endif
#elif defined(_MSC_VER)
#pragma warning(push)
#pragma warning(disable : 4996)
#endif`)
	write()
	h.block(`#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic pop
#elif defined(_MSC_VER)
#pragma warning(pop)
#endif`)
}
