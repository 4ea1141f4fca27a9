package cheader

import (
	"cmp"
	"slices"

	"abikit/spec"
	"abikit/spec/cheader/internal/cpp"
)

// keepAsC replaces the declarations that have a reason, and those that share a
// C declaration with them, by their text.
func (im *importer) keepAsC(reasons map[spec.Decl]string, text func(spec.Decl) string) {
	base, decls := im.readings[0], im.api().Decls
	shared := map[*declaration]string{}
	for _, d := range decls {
		if from := base.origins[d].declaration; from != nil && reasons[d] != "" {
			shared[from] = reasons[d]
		}
	}
	var ahead []spec.Decl
	written := map[*declaration]bool{}
	for i, d := range decls {
		from := base.origins[d].declaration
		reason := cmp.Or(reasons[d], shared[from])
		if s, ok := d.(*spec.Struct); reason == "" || ok && s.Opaque && reasons[d] == "" {
			continue
		}
		if base.origins[d].macro != nil {
			decls[i] = &spec.Snippet{Item: *d.Info(), C: text(d)}
			im.notef(d.Info().Pos, "%s is kept as C: %s", d.Info().Name, reason)
		} else if from != nil && written[from] {
			im.replace(i, reason, "")
		} else {
			written[from] = true
			im.replace(i, reason, text(d))
		}
		// Pointers to it must not drag its text ahead of what that text needs.
		if s, ok := d.(*spec.Struct); ok && base.forward[s] && !s.Opaque {
			delete(base.replaced, s)
			*s = spec.Struct{Item: spec.Item{Name: s.Name, Pos: s.Pos, Since: im.api().First}, Naming: s.Naming, Union: s.Union, Opaque: true}
			ahead = append(ahead, s)
		}
	}
	im.api().Decls = append(ahead, decls...)
	base.relink()
}

// source returns the C that d was read from, or "".
func (r *reading) source(d spec.Decl) string {
	from := r.origins[d]
	switch d := d.(type) {
	case *spec.Snippet:
		return d.C
	case *spec.Unsupported:
		return d.Tokens
	case *spec.Struct:
		if d.Naming == spec.TagAndTypedef && !slices.ContainsFunc(from.declaration.names, func(t cpp.Token) bool { return t.Text == d.Name }) {
			return forwardTypedef(d.Keyword(), d.Name) + from.declaration.text()
		}
	}
	if from.macro != nil {
		return definition(from.macro)
	}
	return from.declaration.text()
}

// replace puts an Unsupported in the place of a declaration.
func (im *importer) replace(i int, reason, tokens string) {
	decls := im.api().Decls
	u := &spec.Unsupported{Item: *decls[i].Info(), Reason: reason, Tokens: tokens}
	u.Name = spelledName(decls[i])
	im.readings[0].replaced[decls[i]], decls[i] = u, u
}

// leaveToSystem keeps the generated header from declaring again what a system
// header does, such as FILE.
func (im *importer) leaveToSystem() {
	for i, d := range im.api().Decls {
		if s, ok := d.(*spec.Struct); ok && isSystem(s) {
			im.replace(i, "a system header declares it", "")
		}
	}
	im.readings[0].relink()
}
