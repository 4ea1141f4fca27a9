package spec

import (
	"maps"
	"slices"
)

// place is where a [Value] stands.
type place int

const (
	inField place = iota
	inParam
	inResult
)

// use is a value under check, with what a message needs to point at it.
type use struct {
	*Value
	name  string
	pos   Pos
	since Version
	place place
}

// scope holds the siblings that len, stride and tag may name.
type scope struct {
	uses  map[string]use
	outer *scope // of the struct that holds a definition in place
}

func (a *apiLoader) enter(s *scope, u use) {
	if first, taken := s.uses[u.name]; taken {
		fix := "rename one of the two"
		if first.Meaning == Self && u.place == inParam {
			fix = `leave it out, since the table passes self first, or add "self: false"`
		}
		a.errorf(u.pos, duplicate, "%s is already declared on line %d", u.name, first.pos.Line).fix("%s", fix)
	} else if u.name != "" {
		s.uses[u.name] = u
	}
}

// sibling resolves the name that u gives for key.
func (a *apiLoader) sibling(s *scope, u use, key, name string) (found use, ok bool) {
	for inner := s; inner != nil && !ok; inner = inner.outer {
		found, ok = inner.uses[name]
	}
	switch {
	case !ok || found.Value == u.Value:
		a.errorf(u.pos, badName, "%s has %s=%s, but nothing else beside it has that name", u.name, key, name).
			fix("%s", a.suggest(name, maps.Keys(s.uses), "name another parameter or field of the same entry"))
		return found, false
	case u.since.Before(found.since):
		a.errorf(u.pos, badVersion, "%s (since %s) depends on %s, which came in %s", u.name, u.since, name, found.since).fix("correct the since of one of the two")
	}
	return found, !found.Type.broken()
}

func (a *apiLoader) checkSignature(sig *Signature, user *Item, resultPos Pos) {
	s := &scope{uses: make(map[string]use, len(sig.Params))}
	uses := []use{{&sig.Result, "the result of " + user.Name, resultPos, user.Since, inResult}}
	for _, p := range sig.Params {
		uses = append(uses, use{&p.Value, p.Name, p.Pos, user.Since, inParam})
		a.enter(s, uses[len(uses)-1])
	}
	for _, u := range uses {
		if u.name == "" {
			u.name = "this parameter"
		}
		kind, held := u.Type.Underlying().Kind, u.Type.Struct()
		if held != nil && held.Opaque || u.place == inParam && kind == Void || u.place == inResult && (kind == Array || kind == Function) {
			a.errorf(u.pos, badType, "%s is %s, which cannot be passed by value", u.name, u.Type).fix("use a pointer to it")
		} else {
			a.checkValue(u, s)
		}
	}
	if sig.Result.Meaning == Length && !slices.ContainsFunc(sig.Params, func(p *Param) bool { return p.Dir != In || p.Type.broken() }) {
		a.errorf(resultPos, badMeaning, "%s returns a length, but has no out buffer", user.Name).fix(`mark the buffer, as in "out string len=size", or return a plain integer`)
	}
	a.checkSingles(uses[1:], Self)
}

// checkSingles reports a second use of a meaning that code must find by itself.
func (a *apiLoader) checkSingles(uses []use, meanings ...Meaning) {
	first := map[Meaning]string{}
	for _, u := range uses {
		if name, seen := first[u.Meaning]; seen {
			a.errorf(u.pos, badMeaning, "%s is already the %s here", name, u.Meaning).fix("give %s a plain C type", u.name)
		} else if slices.Contains(meanings, u.Meaning) {
			first[u.Meaning] = u.name
		}
	}
}

func fieldUse(f *Field) use { return use{&f.Value, f.label(), f.Pos, f.Since, inField} }

// enterFields also enters the fields of anonymous members, which C treats as s's own.
func (a *apiLoader) enterFields(names *scope, s *Struct) {
	for _, f := range s.Fields {
		if f.Name != "" {
			a.enter(names, fieldUse(f))
		} else if inner := f.Type.InPlace(); inner != nil {
			a.enterFields(names, inner)
		}
	}
}

// checkStruct checks s and what is defined in place in it. If s is a union
// with a tag, tags is the tag's enum.
func (a *apiLoader) checkStruct(s *Struct, outer *scope, tags *Enum) {
	names := &scope{uses: make(map[string]use, len(s.Fields)), outer: outer}
	a.enterFields(names, s)
	uses := make([]use, len(s.Fields))
	selected := map[*EnumValue]*Field{}
	for i, f := range s.Fields {
		uses[i] = fieldUse(f)
		a.checkValue(uses[i], names)
		a.checkField(f, s, i == len(s.Fields)-1)
		a.checkReplaced(f, s, names)
		enum, tagKnown := a.checkTag(f, names)
		if inner := f.Type.innermost().InPlace(); inner != nil && tagKnown {
			a.checkStruct(inner, names, enum)
		}
		for _, v := range f.When {
			switch {
			case !s.Union || tags == nil && s.Naming == Untagged:
				a.errorf(f.Pos, badMeaning, "%s has when, but is not in a union with a tag", f.label()).fix(`give the union's field "tag: FIELD", or leave when out`)
			case tags != nil && a.loader.values[v].decl != tags:
				a.errorf(f.Pos, badMeaning, "%s is not a value of %s, the enum of the tag", v.Name, tags.Name).fix("list only values of %s", tags.Name)
			case selected[v] != nil:
				a.errorf(f.Pos, duplicate, "%s already selects %s", v.Name, selected[v].label()).fix("list each value once")
			}
			selected[v] = f
		}
	}
	a.checkSingles(uses, Size)
}

// checkReplaced checks the reserved fields that older minors have in f's place.
func (a *apiLoader) checkReplaced(f *Field, owner *Struct, names *scope) {
	for ; f.Replaces != nil; f = f.Replaces {
		old := f.Replaces
		a.checkValue(fieldUse(old), names)
		a.checkField(old, owner, false)
		if other, taken := names.uses[old.Name]; taken && other.since.Before(f.Since) {
			a.errorf(old.Pos, duplicate, "before %s, %s would be declared both here and on line %d", f.Since, old.Name, other.pos.Line).
				fix("if that is what is left of the reserved field, give it the same since as %s", f.label())
		}
	}
}

func (a *apiLoader) checkTag(f *Field, names *scope) (tags *Enum, ok bool) {
	if f.Tag == "" {
		return nil, true
	}
	tag, ok := a.sibling(names, fieldUse(f), "tag", f.Tag)
	switch union := f.Type.Struct(); {
	case !ok || f.Type.broken():
	case union == nil || !union.Union:
		a.errorf(f.Pos, badMeaning, "%s has a tag, but is not a union", f.label()).fix("leave tag out")
	case tag.Enum == nil || !isInteger(tag.Type):
		a.errorf(f.Pos, badMeaning, "the tag %s carries no enum", f.Tag).fix(`give it a type such as "demo_kind as uint32_t"`)
	default:
		a.checkAge(&f.Item, a.loader.symbols[tag.Enum], f.Pos)
		return tag.Enum, true
	}
	return nil, false
}

func (a *apiLoader) checkField(f *Field, owner *Struct, last bool) {
	t := f.Type.Underlying()
	bits := 8 * a.loader.layout.Of(t).Size
	if t.Scalar == "bool" {
		bits = 1
	}
	switch {
	case t.broken():
	case f.Name == "" && !f.Bitfield && f.Type.InPlace() == nil:
		a.errorf(f.Pos, badValue, "this field has no name").fix("name it: only a bitfield, or a struct or union defined in place, can do without")
	case f.Bitfield && !isInteger(t):
		a.errorf(f.Pos, badType, "%s is a bitfield of %s", f.label(), f.Type).fix("use an integer type")
	case f.Bitfield && (f.Bits > bits || f.Bits == 0 && f.Name != ""):
		a.errorf(f.Pos, badType, "%s cannot be %d bits wide", f.label(), f.Bits).fix("write a width from 1 to %d", bits)
	case t.Kind == Array && t.Len < 0 && (!last || owner.Union || len(owner.Fields) == 1):
		a.errorf(f.Pos, badType, "%s has no length, which C allows only after a struct's other fields", f.label()).fix("give it a length, or move it to the end")
	case f.Meaning == Size && (f.Bitfield || owner.Union || f.Since != owner.Since):
		a.errorf(f.Pos, badMeaning, "the size field %s must be a whole field that its struct has always had", f.label()).fix("make it the first field, with no bits or since")
	}
}
