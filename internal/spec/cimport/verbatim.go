package cimport

import (
	"cmp"

	"abikit/internal/spec"
)

// keepAsC replaces the declarations that have a reason, and those that share a
// C declaration with them, by their text.
func (im *importer) keepAsC(reasons map[spec.Decl]string, text func(spec.Decl) string) {
	base, decls := im.readings[0], im.api().Decls
	shared := map[int]string{}
	for _, d := range decls {
		if from := base.Origins[d].Declaration; from != 0 && reasons[d] != "" {
			shared[from] = reasons[d]
		}
	}
	var ahead []spec.Decl
	written := map[int]bool{}
	for i, d := range decls {
		from := base.Origins[d].Declaration
		reason := cmp.Or(reasons[d], shared[from])
		if reason == "" || isOpaque(d) && reasons[d] == "" {
			continue
		}
		if base.Origins[d].Macro {
			decls[i] = &spec.Snippet{Item: *d.Info(), C: text(d)}
			im.notef(d.Info().Pos, "%s is kept as C: %s", d.Info().Name, reason)
		} else if from != 0 && written[from] {
			im.replace(i, reason, "")
		} else {
			written[from] = true
			im.replace(i, reason, text(d))
		}
		if s, ok := d.(*spec.Struct); ok && base.Origins[s].Forward != nil && !s.Opaque {
			ahead = append(ahead, im.makeOpaque(s))
		}
	}
	im.api().Decls = append(ahead, decls...)
	base.relink()
}

// makeOpaque turns a struct whose definition is kept as C into its forward
// declaration, so that pointers to it do not drag that C ahead of what it needs.
func (im *importer) makeOpaque(s *spec.Struct) spec.Decl {
	delete(im.readings[0].replaced, s)
	*s = spec.Struct{Item: spec.Item{Name: s.Name, Pos: s.Pos, Since: s.Since}, Naming: s.Naming, Union: s.Union, Opaque: true}
	return s
}

// declareUnsupportedAhead restores the forward declarations of the structs that
// the reader gave up on.
func (im *importer) declareUnsupportedAhead() {
	base := im.readings[0]
	forwards := map[spec.Decl]*spec.Struct{}
	for d, origin := range base.Origins {
		if u, ok := d.(*spec.Unsupported); ok && origin.Forward != nil {
			forwards[cmp.Or(base.replaced[u], d)] = origin.Forward
		}
	}
	var ahead []spec.Decl
	for _, d := range im.api().Decls {
		if s := forwards[d]; s != nil {
			ahead, base.replaced[d] = append(ahead, im.makeOpaque(s)), s
		}
	}
	im.api().Decls = append(ahead, im.api().Decls...)
	base.relink()
}

// keepUnrepeatable keeps as C the structs with a member whose untagged type a
// spec would spell as another type: an enum, or one that two members share.
func (im *importer) keepUnrepeatable() {
	reasons := map[spec.Decl]string{}
	var check func(owner, s *spec.Struct)
	check = func(owner, s *spec.Struct) {
		for i, f := range s.Fields {
			inner := f.Type.InPlace()
			switch enum, _ := f.Type.Decl.(*spec.Enum); {
			case enum != nil && enum.Naming == spec.Untagged:
				reasons[owner] = "its member " + f.Name + " is of an enum with no name"
			case inner != nil && i > 0 && s.Fields[i-1].Type.InPlace() == inner:
				reasons[owner] = "its member " + f.Name + " shares a type with no name"
			case inner != nil:
				check(owner, inner)
			}
		}
	}
	for _, d := range im.api().Decls {
		if s, ok := d.(*spec.Struct); ok {
			check(s, s)
		}
	}
	im.keepAsC(reasons, im.readings[0].source)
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

// expandLostMacros spells out the inline functions that use a macro which the
// header later undefines or redefines, since a spec has only its last form.
func (im *importer) expandLostMacros() {
	for _, r := range im.readings {
		for _, d := range r.API.Decls {
			if s, ok := d.(*spec.Snippet); ok && s.Hidden != "" {
				origin := r.Origins[s]
				s.C, origin.C = s.Expanded, s.Expanded
				r.Origins[s] = origin
			}
		}
	}
}
