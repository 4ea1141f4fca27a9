package lint

import "abikit/internal/spec"

// kinds holds what the whole spec says of its objects and headers.
type kinds struct {
	headers   map[*spec.Struct]bool
	destroyed map[spec.Decl]bool
	given     map[spec.Decl]bool // some value other than a this parameter holds one
	reported  map[spec.Decl]bool
}

func kindsOf(s *spec.Spec) kinds {
	k := kinds{map[*spec.Struct]bool{}, map[spec.Decl]bool{}, map[spec.Decl]bool{}, map[spec.Decl]bool{}}
	for _, a := range s.APIs {
		for p := range a.Parts() {
			if sig, role := p.Function(); role == spec.DestroyEntry {
				k.destroyed[sig.Subject(role)] = true
			}
			if def, ok := p.Decl.(*spec.Struct); ok && def.Header() != nil {
				k.headers[def.Header()] = true
			}
			if p.Value != nil && (p.Meaning != spec.This || p.Signature == nil) {
				for t := p.Type; t != nil; t = t.Underlying().Elem {
					k.given[t.Object()] = true
				}
			}
		}
	}
	return k
}

func variantCut(l *linter, s spec.Part) {
	if s.Value == nil || s.Signature == nil && s.Owner.Header() != nil && s.Field == s.Owner.Fields[0] {
		return
	}
	held := s.Type.Held()
	if s.Counted() && s.Stride == "" && s.Type.Pointee() != nil {
		held = s.Type.Pointee().Held()
	}
	if l.headers[held] {
		l.flag(s.Path, s.Pos, "holds %s by value, which has variants", held.Name).
			Because("whatever follows the header in a variant would be cut off").
			Advise(`use a pointer to each one or, if this is a variant too, give its struct "when"`)
	}
}

func endlessList(l *linter, s spec.Part) {
	sig, _ := s.Function()
	if sig == nil || sig.Result.Null != spec.NotNull {
		return
	}
	if index := sig.ParamWith(spec.Index); index != nil && index.CountedBy == "" {
		l.flag(s.Path, s.Pos, "lists by %s, and nothing ends the list", index.Name).
			Advise("make the result nullable, or add below=NAME to %s", index.Name)
	}
}

func objectLife(l *linter, s spec.Part) {
	sig, role := s.Function()
	if sig == nil || sig.Subject(role) == nil {
		return
	}
	object := sig.Subject(role)
	table, _ := object.(*spec.Struct)
	switch {
	case l.reported[object]:
	case role == spec.CreateEntry && !l.destroyed[object]:
		l.reported[object] = true
		l.flag(s.Path, s.Pos, "creates a %s, which nothing destroys", object.Info().Name).
			Advise(`give the function that ends it "role: destroy", or leave this role out if it lasts as long as the plugin`)
	case !l.given[object] && (table == nil || !table.IsTable()):
		l.reported[object] = true
		l.flag(s.Path, s.Pos, "takes a %s, which nothing gives", object.Info().Name).
			Advise(`return one from a function with "role: create"`)
	}
}
