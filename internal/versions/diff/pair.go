package diff

import (
	"fmt"
	"strings"

	"abikit/internal/spec"
)

// pairTypes finds the new self of each old struct, union and enum: by its tag,
// by a typedef, by the places where it is used, and at last by its shape.
func (c *comparison) pairTypes() {
	var pending []*spec.Struct
	bind := func(before, after spec.Decl) {
		if c.partner[before] != nil || !sameKind(before, after) {
			return
		}
		c.partner[before], c.claimed[after] = after, true
		if s, ok := before.(*spec.Struct); ok {
			pending = append(pending, s)
		}
	}
	// A typedef outranks a tag, since source is written with it.
	for _, d := range c.old.decls {
		if after := c.new.typedefs[typedefOf(d)]; after != nil {
			before, after := typeOf(d).Underlying().Decl, typeOf(after).Underlying().Decl
			if before == d || c.new.tags[tagOf(before)] == nil {
				bind(before, after)
			}
		}
	}
	for _, d := range c.old.decls {
		bind(d, c.new.tags[tagOf(d)])
	}

	var follow func(before, after *spec.Type)
	follow = func(before, after *spec.Type) {
		if name := typedefOf(before.Decl); name != "" && name == typedefOf(after.Decl) {
			return // followed from its declaration
		}
		before, after = before.Underlying(), after.Underlying()
		switch {
		case before.Elem != nil && after.Elem != nil:
			follow(before.Elem, after.Elem)
		case before.Func != nil && after.Func != nil:
			follow(before.Func.Result.Type, after.Func.Result.Type)
			for i := range min(len(before.Func.Params), len(after.Func.Params)) {
				follow(before.Func.Params[i].Type, after.Func.Params[i].Type)
			}
		case !c.claimed[after.Decl] && !c.old.borrows(before.Decl) && !c.new.borrows(after.Decl) && c.mayBeOne(before, after):
			bind(before.Decl, after.Decl)
		}
	}
	followMembers := func() {
		for ; len(pending) > 0; pending = pending[1:] {
			p := c.pair(pending[0])
			for _, m := range p.kept {
				follow(m.old.Type, m.new.Type)
			}
			for _, m := range p.gone {
				if at := p.fresh.at(m.start); len(at) == 1 {
					follow(m.Type, at[0].Type)
				}
			}
		}
	}
	for _, d := range c.old.decls {
		name := d.Info().Name
		if after := c.new.symbols[name]; after != nil && c.old.symbols[name] == d {
			follow(typeOf(d), typeOf(after))
		} else if after := c.new.typedefs[typedefOf(d)]; after != nil {
			follow(typeOf(d).Underlying(), typeOf(after).Underlying())
		}
	}
	followMembers()

	byShape := map[string]spec.Decl{}
	for _, d := range c.new.decls {
		if !c.claimed[d] {
			byShape[shapeOf(d)] = d
		}
	}
	for _, d := range c.old.decls {
		if c.partner[d] != nil {
			continue
		}
		if shape := shapeOf(d); shape != "" && !c.claimed[byShape[shape]] {
			bind(d, byShape[shape])
			followMembers()
		}
	}
	c.pairEnumsByValue(bind)
}

// mayBeOne reports whether two types that stand in one place can be one type
// under two names: structs with definitions must share members or their bytes.
func (c *comparison) mayBeOne(before, after *spec.Type) bool {
	a, b := before.Struct(), after.Struct()
	if a == nil || b == nil || a.Opaque || b.Opaque || a.Naming == spec.Untagged && b.Naming == spec.Untagged && a.Union == b.Union {
		return true
	}
	shared := 0
	for _, f := range a.Fields {
		if b.Field(f.Name) != nil {
			shared++
		}
	}
	return a.Union == b.Union && (2*shared > len(a.Fields) || len(a.Fields) == len(b.Fields) && c.old.layout.Of(before) == c.new.layout.Of(after))
}

// pairEnumsByValue pairs the enums that are left by an enumerator they share.
func (c *comparison) pairEnumsByValue(bind func(before, after spec.Decl)) {
	for _, v := range c.old.ordered {
		if after := c.new.values[v.Name]; v.enum != nil && after != nil && after.enum != nil {
			bind(v.enum, after.enum)
		}
	}
}

// borrows reports whether d belongs to an API that is not under review.
func (s *scope) borrows(d spec.Decl) bool {
	_, reviewed := s.api[d]
	return !reviewed && namingOf(d) != spec.Untagged
}

func sameKind(a, b spec.Decl) bool {
	switch a.(type) {
	case *spec.Struct:
		_, ok := b.(*spec.Struct)
		return ok
	case *spec.Enum:
		_, ok := b.(*spec.Enum)
		return ok
	}
	return false
}

// shapeOf sums up a struct's members, or returns "" for what has too few to
// be told from a stranger.
func shapeOf(d spec.Decl) string {
	s, ok := d.(*spec.Struct)
	if !ok || len(s.Fields) < 2 {
		return ""
	}
	var shape strings.Builder
	for _, f := range s.Fields {
		fmt.Fprintf(&shape, "%s:%d;", f.Name, f.Type.Underlying().Kind)
	}
	return shape.String()
}
