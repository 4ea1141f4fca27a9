package cheader

import (
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// Source is what headers declare for one target, with the C behind each
// declaration, for a caller that will write the headers out again. Unlike
// [Read]'s result, it also holds empty macros and repeated prototypes.
type Source struct {
	API       *spec.API
	Files     []string          // the project's files that were read, in order
	Preambles map[string]string // the comment that each of Files opens with
	Origins   map[spec.Decl]Origin
}

// Origin is the C that a [spec.Decl] was read from.
type Origin struct {
	C           string       // stands on its own
	Macro       bool         // C is a #define
	Mentions    []string     // the identifiers in a macro's body
	Declaration int          // equal for the Decls of one C declaration; 0 for a directive
	Forward     *spec.Struct // what pointers named before the struct was defined, if any did
}

// ReadSource is like [Read]. Targets for which the headers cannot differ share one *Source.
func ReadSource(paths []string, opts Options, targets ...*spec.Target) ([]*Source, error) {
	_, readings, err := newHeaders(paths, opts, verbatim).read(Assumed{}, targets)
	if err != nil {
		return nil, err
	}
	sources := make([]*Source, len(readings))
	for i, r := range readings {
		if first := slices.Index(readings, r); first < i {
			sources[i] = sources[first]
		} else {
			sources[i] = r.source()
		}
	}
	return sources, nil
}

func (r *parse) source() *Source {
	s := &Source{API: r.spec.APIs[0], Files: r.unit.Files, Preambles: map[string]string{}, Origins: map[spec.Decl]Origin{}}
	for _, file := range s.Files {
		s.Preambles[file] = r.files.Preamble(file)
	}
	forwards := map[spec.Decl]*spec.Struct{}
	for forward := range r.forward {
		forwards[forward] = forward
		if r.replaced[forward] != nil {
			forwards[r.replaced[forward]] = forward
		}
	}
	for _, d := range s.API.Decls {
		from, o := r.origins[d], Origin{C: r.written(d), Forward: forwards[d]}
		if from.declaration != nil {
			o.Declaration = from.declaration.index + 1
		}
		if from.macro != nil {
			o.Macro = true
			for _, t := range from.macro.Body {
				if t.Kind == clex.Ident {
					o.Mentions = append(o.Mentions, t.Text)
				}
			}
		}
		s.Origins[d] = o
	}
	return s
}

// written returns the C that d was read from, or "".
func (r *parse) written(d spec.Decl) string {
	from := r.origins[d]
	switch d := d.(type) {
	case *spec.Snippet:
		return d.C
	case *spec.Unsupported:
		if strings.HasPrefix(d.Name, "#error") { // what was read for this target is not to be trusted
			return d.Name
		}
		return d.Tokens
	case *spec.Struct:
		if d.Outside {
			return ""
		}
		if d.Naming == spec.TagAndTypedef && !slices.ContainsFunc(from.declaration.names, func(t clex.Token) bool { return t.Text == d.Name }) {
			return forwardTypedef(d.Keyword(), d.Name) + from.declaration.text()
		}
	}
	if from.macro != nil {
		return definition(from.macro, from.macro.Body)
	}
	return from.declaration.text()
}
