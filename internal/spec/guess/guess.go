// Package guess fills in what a C header says only through its habits: which
// member states a size, which space is reserved, which pointer leads to an array,
// which enumerator ends its list, and which macros state the version.
//
// It runs once, after reading, and writes its results into the model. The diff
// and the import take them from there, so both make the same of a header. A name
// is never enough: each guess also looks at types, values, neighbours and uses.
package guess

import (
	"iter"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// Apply guesses the conventions of an API that was read from C: the meanings,
// roles and version that a spec would state, and its [Hints].
func Apply(api *spec.API) {
	h := &header{API: api}
	for s := range api.Structs() {
		if f := sizeField(s); f != nil {
			f.Meaning, s.Grows = spec.Size, true
		}
		h.markReserved(s)
	}
	for _, d := range api.Decls {
		if e, ok := d.(*spec.Enum); ok {
			markRoles(e)
		}
	}
	h.hint()
	if r := h.mainRelease(h.releases()); r != nil {
		r.applyTo(api)
	}
}

// Hints guesses only what no spec can state. It leaves alone an API that has its hints.
func Hints(api *spec.API) {
	if !api.Hinted {
		(&header{API: api}).hint()
	}
}

func (h *header) hint() {
	h.Hinted = true
	h.hintValues()
	h.hintReaches()
	for s := range h.Structs() {
		h.hintMembers(s)
	}
}

// header is an API with indexes, each made when a guess first needs it.
type header struct {
	*spec.API
	writers   map[*spec.Struct][]string   // the functions and parameters that may write to each, by name
	constants []constant                  // macros and enumerators, in source order
	stamps    []constant                  // those that may be a struct's version
	versions  vocabulary                  // the names of those that state a version, so far
	versioned map[string]bool             // the structs with a version member, by ownerName
	names     []string                    // of its types and symbols, squashed and sorted
	accessed  map[string]bool             // the members that its macros and inline functions read or set
	calls     map[string][][][]clex.Token // the arguments of their calls, by function
}

// isDeclaration reports whether d is a type or has a symbol.
func isDeclaration(d spec.Decl) bool {
	switch d.(type) {
	case *spec.Const, *spec.Snippet, *spec.Unsupported:
		return false
	}
	return d.Info().Name != ""
}

func (h *header) declaredNames() []string {
	if h.names == nil {
		h.names = []string{}
		for _, d := range h.Decls {
			if isDeclaration(d) {
				h.names = append(h.names, squashed(d.Info().Name))
			}
		}
		slices.Sort(h.names)
	}
	return h.names
}

// declaresPrefix reports whether the squashed name of a type or symbol begins so.
func (h *header) declaresPrefix(prefix string) bool {
	names := h.declaredNames()
	i, _ := slices.BinarySearch(names, prefix)
	return i < len(names) && strings.HasPrefix(names[i], prefix)
}

// snippets yields the tokens of the macros and inline functions that hold one of the texts.
func (h *header) snippets(texts ...string) iter.Seq[[]clex.Token] {
	return func(yield func([]clex.Token) bool) {
		for _, d := range h.Decls {
			s, ok := d.(*spec.Snippet)
			if ok && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(s.C, text) }) && !yield(clex.Tokens(s.C)) {
				return
			}
		}
	}
}

// accesses reports whether a macro or inline function does more with a member of
// this name than to clear it.
func (h *header) accesses(member string) bool {
	if h.accessed == nil {
		h.accessed = map[string]bool{}
		for code := range h.snippets(".", "->") {
			clears := slices.ContainsFunc(code, func(t clex.Token) bool { return t.Text == "memset" })
			for i, t := range code {
				next := i + 2
				if clex.TextAt(code, next) == "[" {
					next = max(clex.Closing(code, next), next) + 1
				}
				value := clex.TextAt(code, next+1)
				cleared := clears || clex.TextAt(code, next) == "=" && (value == "0" || value == "NULL" || value == "{")
				if (t.Text == "." || t.Text == "->") && !cleared {
					h.accessed[clex.TextAt(code, i+1)] = true
				}
			}
		}
	}
	return h.accessed[member]
}

func isInteger(t *spec.Type) bool {
	info, _ := spec.LinuxAMD64.Number(t)
	return t.Enum() == nil && info.Integer()
}
