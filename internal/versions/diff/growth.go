package diff

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// growth is how the reader of a struct learns how much of it there is.
type growth int

const (
	fixed growth = iota
	bySize
	byVersion
)

// announcerOf returns the struct that tells the size or the version of s: itself, or
// a header that it begins with, which is common to several.
func announcerOf(s *spec.Struct) *spec.Struct {
	for len(s.Fields) > 0 && s.Fields[0].Hint == spec.HeaderHint && !s.Grows && s.SizeField() == nil && stampOf(s) == nil {
		s = s.Fields[0].Type.Struct()
	}
	return s
}

func stampOf(s *spec.Struct) *spec.Field {
	return lists.Find(s.Fields, func(f *spec.Field) bool { return f.Hint == spec.StampHint })
}

// statedGrowth is what a struct offers, whatever the release makes of it.
func statedGrowth(s *spec.Struct) growth {
	switch s = announcerOf(s); {
	case s.Union || len(s.Fields) == 0 || s.Outside:
		return fixed
	case s.SizeField() != nil && !s.Grows:
		return fixed // its spec says so
	case s.SizeField() != nil:
		return bySize
	case s.Grows || stampOf(s) != nil:
		return byVersion
	}
	return fixed
}

// growthOf is fixed also for a struct whose old and new writers state the same version.
func (c *comparison) growthOf(s *spec.Struct) growth {
	stated := statedGrowth(s)
	if stated == fixed && c.headers && c.giverOf(s) != "" && c.anyVersionRose() {
		return byVersion
	}
	if stated != byVersion || !c.headers || stampOf(announcerOf(s)).Type.Callback() != nil {
		return stated
	}
	before := announcerOf(s)
	after, _ := c.partner[before].(*spec.Struct)
	if after != nil && after.Revision > before.Revision || before.Revision == 0 && c.anyVersionRose() {
		return byVersion
	}
	return fixed
}

// giverOf names the function that hands out a table in the version that it is asked for, if there is one.
func (c *comparison) giverOf(s *spec.Struct) string {
	for _, u := range c.usesOf(s) {
		if u.requested && s.IsTable() {
			return u.where
		}
	}
	return ""
}

func (c *comparison) anyVersionRose() bool {
	return c.versionRose || slices.ContainsFunc(c.apis, func(p apiPair) bool { return p.old.Version.Before(p.new.Version) })
}

// whyItMayGrow words the guess on which a struct's growth passes.
func (c *comparison) whyItMayGrow(s *spec.Struct) string {
	switch announcer := announcerOf(s); {
	case announcer.SizeField() != nil:
		return "readers check " + announcer.SizeField().Name + ", which holds the writer's sizeof"
	case c.growthOf(s) == byVersion && stampOf(announcer) != nil:
		return "readers check " + stampOf(announcer).Name + ", which tells the writer's version"
	case c.growthOf(s) == byVersion && c.giverOf(s) != "":
		return c.giverOf(s) + " refuses a version that it does not have"
	case slices.ContainsFunc(c.usesOf(s), func(u use) bool { return u.kind == measured }):
		return "the size that travels beside the pointer is the writer's sizeof"
	}
	return ""
}

// obstacle is why a struct may not grow.
type obstacle struct {
	rule *Rule
	why  string
}

// obstacleTo returns what keeps p from growing as it has, or nil. Only the old
// side's uses matter: no old binary knows the others.
func (c *comparison) obstacleTo(p *structPair) *obstacle {
	if p.judged {
		return p.obstacle
	}
	p.judged = true
	uses, unsized := c.usesOf(p.before), c.growthOf(p.before) == fixed
	noSize := &obstacle{grewUnsized, "it has no size field"}
	if p.before.SizeField() != nil {
		noSize.why = "its spec says that it does not grow"
	} else if statedGrowth(p.before) == byVersion {
		noSize.why = "it has no size field, and no number for its version member has gone up"
	}
	if unsized && len(uses) == 0 { // it travels as a void*
		p.obstacle = noSize
	}
	for _, u := range uses {
		var found *obstacle
		switch u.kind {
		case passed:
			found = &obstacle{grewByValue, u.where + " passes it by value"}
		case element:
			found = &obstacle{grewInArray, u.where + " is an array of it"}
		case embedded:
			found = c.obstacleInHolder(p, u)
		case pointed:
			if unsized {
				p.obstacle = noSize
			}
		}
		if found != nil {
			p.obstacle = found
			break
		}
	}
	return p.obstacle
}

// obstacleInHolder decides whether the struct that embeds p has room for its growth.
func (c *comparison) obstacleInHolder(p *structPair, u use) *obstacle {
	holder := c.pair(u.holder)
	if holder == nil || holder.after.Opaque {
		return nil
	}
	m := u.member
	extra := span{m.end, m.start + p.newSize}
	// Nobody reads the new bytes unless a size or a new tag says that they are there.
	guarded := p.before.Union || c.growthOf(p.before) != fixed
	rest := holder.oldAll.from(m.end)
	next := slices.IndexFunc(rest, func(f *member) bool { return !f.reserved && (m.union == nil || f.union == nil || *f.union != *m.union) })
	blocked := &obstacle{grewByValue, u.where + " holds it by value"}
	switch {
	case holder.spare.covers(extra):
		return nil
	case next >= 0 && extra.end > rest[next].start:
		blocked.why += ", which moves " + rest[next:].names()
	case next >= 0 || extra.end <= holder.oldSize:
		if guarded {
			return nil
		}
	default:
		outer := c.obstacleTo(holder)
		if outer == nil {
			return nil
		}
		blocked.why += fmt.Sprintf(", and that cannot grow: %s", outer.why)
	}
	return blocked
}

// use is one place where a struct appears.
type use struct {
	kind   useKind
	where  string
	holder *spec.Struct // if it, or an array of it, is a member
	member *member

	returnsArray bool // a pointer to a pointer, through which an array comes back
	requested    bool // it is the constant result of a function that takes only a version
}

type useKind int

const (
	pointed  useKind = iota // one, behind a pointer or as a variable
	measured                // behind a pointer that travels with a size or a stride
	passed                  // an argument or a result
	embedded                // a member
	element                 // in an array, or behind a pointer that travels with a count
)

func (c *comparison) usesOf(s *spec.Struct) []use {
	if c.uses == nil {
		c.uses = map[*spec.Struct][]use{}
		for _, d := range c.old.decls {
			switch d := d.(type) {
			case *spec.Struct:
				c.indexMembers(d, d.Name)
			case *spec.Export, *spec.Variable:
				c.indexType(typeOf(d), use{kind: pointed, where: d.Info().Name})
			case *spec.Alias:
				if d.Type.Held() == nil && (d.Type.Pointee() == nil || d.Callback() != nil) {
					c.indexType(d.Type, use{kind: pointed, where: d.Name})
				}
			}
		}
	}
	return c.uses[s]
}

// valueUses counts the places that depend on the size of s.
func (c *comparison) valueUses(s *spec.Struct) (n int) {
	for _, u := range c.usesOf(s) {
		if u.kind >= passed {
			n++
		}
	}
	return n
}

func (c *comparison) indexMembers(s *spec.Struct, name string) {
	for _, m := range flatten(c.old.layout, s) {
		if m.Type.Underlying().Kind == spec.Basic { // as most are
			continue
		}
		u := use{kind: embedded, where: name + "." + m.Name, holder: s, member: m}
		if m.Type.Pointee() != nil {
			u = pointerUse(&m.Value, u.where)
		}
		c.indexType(m.Type, u)
	}
}

// indexType records the struct that t leads to. The use's kind is that of t
// itself or, if t is a pointer, of what it points to.
func (c *comparison) indexType(t *spec.Type, u use) {
	if alias, ok := t.Decl.(*spec.Alias); ok && (alias.Callback() != nil || t.Underlying().Func != nil) {
		return // indexed at its declaration
	}
	switch t = t.Underlying(); t.Kind {
	case spec.Named:
		if s := t.Struct(); s != nil {
			c.uses[s] = append(c.uses[s], u)
			if _, listed := c.old.api[s]; s.Naming == spec.Untagged && !listed && len(c.uses[s]) == 1 {
				c.indexMembers(s, u.where)
			}
		}
	case spec.Array:
		if t.Elem.Pointee() != nil {
			u = use{kind: pointed, where: u.where}
		} else if t.Len != 1 || u.kind != embedded {
			u.kind = element
		}
		c.indexType(t.Elem, u)
	case spec.Pointer:
		if t.Elem.Pointee() != nil && !u.returnsArray {
			u.kind = pointed // a count counts the pointers
		}
		c.indexType(t.Elem, u)
	case spec.Function:
		c.indexSignature(t.Func, u.where)
	}
}

func (c *comparison) indexSignature(sig *spec.Signature, where string) {
	index := func(name string, p *spec.Value) {
		u := use{kind: passed, where: where}
		if p.Type.Underlying().Elem != nil {
			u = pointerUse(p, where)
			u.requested = p.Type == sig.Result.Type && p.Type.Underlying().Elem.Const && len(sig.Params) == 1 && sig.Params[0].Type.Pointee() == nil &&
				strings.Contains(strings.ToLower(sig.Params[0].Name), "version")
		}
		if u.kind == element && name != "" {
			u.where = fmt.Sprintf("parameter %s of %s", name, where)
		} else if u.kind == element {
			u.where = "a pointer in " + where
		}
		c.indexType(p.Type, u)
	}
	for _, p := range sig.Params {
		index(p.Name, &p.Value)
	}
	index("", &sig.Result)
}

// pointerUse tells from a pointer's contract, or else from its hint, whether it
// leads to one struct or to an array.
func pointerUse(p *spec.Value, where string) use {
	u := use{kind: pointed, where: where}
	switch {
	case p.Stride != "":
		u.kind = measured
	case p.Len != "" || p.Product != "" || p.Count > 1:
		u.kind = element
	case p.Reach == spec.ReachMeasured:
		u.kind = measured
	case p.Reach == spec.ReachMany:
		u.kind, u.returnsArray = element, true
	}
	return u
}
