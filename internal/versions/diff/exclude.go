package diff

import (
	"cmp"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// exclude drops the findings about what excluded files declare, unless another
// file builds on it. What counts is where the subject was released.
func (c *comparison) exclude(excluded func(file string) bool) {
	if excluded == nil {
		return
	}
	needed, seen := map[string]bool{}, map[spec.Decl]bool{}
	var need func(d spec.Decl)
	need = func(d spec.Decl) {
		if seen[d] {
			return
		}
		seen[d], needed[d.Info().Name] = true, true
		for _, e := range []spec.Decl{d, c.partner[d]} {
			if e, ok := e.(*spec.Enum); ok {
				for _, v := range e.Values {
					needed[v.Name] = true
				}
			}
		}
		c.old.eachPart(d, need)
	}
	for _, d := range c.old.decls {
		if !excluded(d.Info().Pos.File) {
			need(d)
		}
	}
	c.findings = slices.DeleteFunc(c.findings, func(f Finding) bool {
		name, _, _ := strings.Cut(f.Subject, ".")
		return excluded(cmp.Or(f.Old, f.New).File) && !needed[name]
	})
}

// eachPart visits the declarations that d names.
func (s *scope) eachPart(d spec.Decl, visit func(spec.Decl)) {
	switch d := d.(type) {
	case *spec.Struct:
		for _, f := range d.Fields {
			eachNamed(f.Type, visit)
		}
	case *spec.Alias, *spec.Export, *spec.Variable:
		eachNamed(typeOf(d), visit)
	case *spec.Const, *spec.Snippet, *spec.Unsupported:
		s.eachMentioned(textOf(d), visit)
	}
}

func eachNamed(t *spec.Type, visit func(spec.Decl)) {
	t = t.Innermost()
	if t.Decl != nil {
		visit(t.Decl)
	} else if t.Func != nil {
		eachNamed(t.Func.Result.Type, visit)
		for _, p := range t.Func.Params {
			eachNamed(p.Type, visit)
		}
	}
}

func (s *scope) eachMentioned(text string, visit func(spec.Decl)) {
	for _, t := range clex.Tokens(text) {
		name := t.Text
		for _, names := range []map[string]spec.Decl{s.tags, s.typedefs, s.symbols, s.texts} {
			if d := names[name]; d != nil {
				visit(d)
			}
		}
		if v := s.values[name]; v != nil {
			visit(v.decl)
		}
	}
}
