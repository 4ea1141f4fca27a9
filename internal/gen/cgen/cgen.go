// Package cgen writes a spec's C headers, one for each API.
//
// A header starts with what the spec declares, which is what a plugin author
// reads. The checks and helpers derived from it follow, inside
// #ifndef ABIKIT_DECLARATIONS_ONLY: they change with every minor, and a tool that
// compares two headers defines that macro to leave them out.
//
// The output is C89 to C23 and C++, and uses a compiler's extension only behind a
// test for that compiler, or where the spec itself asks for an attribute.
package cgen

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
)

// Emit returns the headers. C can express all of a spec, so there are no gaps.
func Emit(set *contract.Set) (contract.Emitted, error) {
	out, folder := contract.Emitted{Files: map[string][]byte{}}, set.Spec.Output.Include
	if folder == "" {
		return out, nil
	}
	for _, helpers := range HelpersOf(set) {
		h := &header{Helpers: helpers, set: set, unnamed: map[*spec.Struct]bool{}}
		h.write()
		out.Files[path.Join(folder, h.api.Header)] = h.buf.Bytes()
	}
	return out, nil
}

// Files is [Emit] for one who wants only the headers of s.
func Files(s *spec.Spec) (map[string][]byte, error) {
	out, err := Emit(contract.Of(s))
	return out.Files, err
}

// header is one API's header while it is written.
type header struct {
	writer
	*Helpers
	set *contract.Set

	unnamed   map[*spec.Struct]bool // the API's structs that C has not heard of yet
	pack      int                   // the #pragma pack in force
	allPacked bool                  // the struct being written has the packed attribute
	inConsts  bool                  // the last declaration was a constant
}

func (h *header) write() {
	h.linef("/* %s */", prose.Notice)
	h.blank()
	h.comment(h.introduction()...)
	h.linef("#ifndef %s\n#define %[1]s", h.includeGuard)
	h.blank()
	h.includes()
	h.block("#ifdef __cplusplus\nextern \"C\" {\n#endif")
	h.versionMacros()
	h.hasMacro()
	h.exportMacro()
	h.quietly(func() {
		attributes := h.defineAttributes()
		h.declarations()
		h.derived()
		for _, name := range attributes {
			h.template("#undef @_%s_", name)
		}
	})
	h.block("#ifdef __cplusplus\n}\n#endif")
	h.linef("#endif /* %s */", h.includeGuard)
}

func (h *header) introduction() []string {
	title := h.api.Name
	if h.versioned() {
		title += " " + prose.Current(h.api.API)
	}
	paragraphs := []string{title, h.api.Doc}
	if h.versioned() && h.api.Unreleased() {
		paragraphs = append(paragraphs, fmt.Sprintf("What %s adds may still change. Ship no plugin that relies on it.", h.api.Version))
	}
	paragraphs = append(paragraphs, h.Guide()...)
	var lines []string
	for _, p := range paragraphs {
		if p != "" {
			lines = append(lines, p, paragraphBreak)
		}
	}
	return lines[:len(lines)-1]
}

func (h *header) versioned() bool { return h.api.Version != spec.Version{} }

func (h *header) includes() {
	if h.api.Described != nil {
		h.includeDescribed()
	}
	for _, name := range h.api.Includes {
		h.linef("#include <%s>", name)
	}
	if h.needsStdint() && !slices.Contains(h.api.Includes, "stdint.h") {
		h.linef("#include <stdint.h>")
	}
	h.blank()
	for _, used := range h.api.Uses {
		// Relative, so that it is found wherever the SDK is copied. Both lie in one folder, so there is a way.
		name, _ := filepath.Rel(path.Dir(h.api.Header), used.Header)
		h.linef(`#include "%s"`, filepath.ToSlash(name))
	}
	h.blank()
}

// needsStdint reports whether the header's own macros and helpers do.
func (h *header) needsStdint() bool {
	return len(h.Structs) > 0 || h.api.HasMacro != "" || h.api.MajorOfMacro != "" || h.api.MinorOfMacro != ""
}

// template writes C text in which $ and @ stand for the API's stem in lower and
// upper case. The arguments are left as they are.
func (h *header) template(format string, args ...any) {
	h.linef(strings.NewReplacer("$", h.stem, "@", strings.ToUpper(h.stem)).Replace(format), args...)
}
