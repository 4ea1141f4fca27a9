package specfile

import (
	"maps"
	"slices"

	"abikit/internal/spec"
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
	*spec.Value
	name  string
	pos   spec.Pos
	since spec.Version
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
		if first.Meaning == spec.Self && u.place == inParam {
			fix = `leave it out, since the table passes self first, or add "self: false"`
		}
		a.Errorf(u.pos, duplicate, "%s is already declared on line %d", u.name, first.pos.Line).Advise("%s", fix)
	} else if u.name != "" {
		s.uses[u.name] = u
	}
}

// sibling resolves the name that u gives for key.
func (a *apiLoader) sibling(s *scope, u use, key, name string) (found use, ok bool) {
	for inner := s; inner != nil && !ok; inner = inner.outer {
		found, ok = inner.uses[name]
	}
	if !ok || found.Value == u.Value {
		a.Errorf(u.pos, badName, "%s has %s=%s, but nothing else beside it has that name", u.name, key, name).
			Advise("%s", a.Suggest(name, maps.Keys(s.uses), "name another parameter or field of the same entry"))
		return found, false
	}
	a.checkOrder(u.name, &spec.Item{Since: u.since, Pos: u.pos}, &spec.Item{Name: name, Since: found.since})
	return found, !isBroken(found.Type)
}

// checkOrder reports a user that an older minor of the same API would have without what it needs.
func (a *apiLoader) checkOrder(name string, user, needed *spec.Item) {
	if user.Since.Before(needed.Since) {
		a.Errorf(user.Pos, badVersion, "%s (since %s) depends on %s, which came in %s", name, user.Since, needed.Name, needed.Since).Advise("correct the since of one of the two")
	}
}

func (a *apiLoader) checkSignature(sig *spec.Signature, user *spec.Item, resultPos spec.Pos) {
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
		if held != nil && held.Opaque || u.place == inParam && kind == spec.Void || u.place == inResult && (kind == spec.Array || kind == spec.Function) {
			a.Errorf(u.pos, badType, "%s is %s, which cannot be passed by value", u.name, u.Type).Advise("use a pointer to it")
		} else {
			a.checkValue(u, s)
		}
	}
	if sig.Result.Meaning == spec.Length && !slices.ContainsFunc(sig.Params, func(p *spec.Param) bool { return p.Dir != spec.In || isBroken(p.Type) }) {
		a.Errorf(resultPos, badMeaning, "%s returns a length, but has no out buffer", user.Name).Advise(`mark the buffer, as in "out string len=size", or return a plain integer`)
	}
	a.checkSingles(uses[1:], spec.Self, spec.This)
}

// checkSingles reports a second use of a meaning that code must find by itself.
func (a *apiLoader) checkSingles(uses []use, meanings ...spec.Meaning) {
	first := map[spec.Meaning]string{}
	for _, u := range uses {
		if name, seen := first[u.Meaning]; seen {
			a.Errorf(u.pos, badMeaning, "%s is already the %s here", name, u.Meaning).Advise("give %s a plain C type", u.name)
		} else if slices.Contains(meanings, u.Meaning) {
			first[u.Meaning] = u.name
		}
	}
}

func fieldUse(f *spec.Field) use { return use{&f.Value, f.Label(), f.Pos, f.Since, inField} }

// enterFields also enters the fields of anonymous members, which C treats as s's own.
func (a *apiLoader) enterFields(names *scope, s *spec.Struct) {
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
func (a *apiLoader) checkStruct(s *spec.Struct, outer *scope, tags *spec.Enum) {
	names := &scope{uses: make(map[string]use, len(s.Fields)), outer: outer}
	a.enterFields(names, s)
	uses := make([]use, len(s.Fields))
	selected := map[*spec.EnumValue]*spec.Field{}
	for i, f := range s.Fields {
		uses[i] = fieldUse(f)
		a.checkValue(uses[i], names)
		a.checkField(f, s, i == len(s.Fields)-1)
		a.checkReplaced(f, s, names)
		enum, tagKnown := a.checkTag(f, names)
		if inner := f.Type.Innermost().InPlace(); inner != nil && tagKnown {
			a.checkStruct(inner, names, enum)
		}
		for _, v := range f.When {
			switch {
			case !s.Union || tags == nil && s.Naming == spec.Untagged:
				a.Errorf(f.Pos, badMeaning, "%s has when, but is not in a union with a tag", f.Label()).Advise(`give the union's field "tag: FIELD", or leave when out`)
			case tags != nil && a.loader.values[v].decl != tags:
				a.Errorf(f.Pos, badMeaning, "%s is not a value of %s, the enum of the tag", v.Name, tags.Name).Advise("list only values of %s", tags.Name)
			case selected[v] != nil:
				a.Errorf(f.Pos, duplicate, "%s already selects %s", v.Name, selected[v].Label()).Advise("list each value once")
			}
			selected[v] = f
		}
	}
	a.checkSingles(uses, spec.Size, spec.This)
}

// checkReplaced checks the reserved fields that older minors have in f's place.
func (a *apiLoader) checkReplaced(f *spec.Field, owner *spec.Struct, names *scope) {
	for ; f.Replaces != nil; f = f.Replaces {
		old := f.Replaces
		a.checkValue(fieldUse(old), names)
		a.checkField(old, owner, false)
		if other, taken := names.uses[old.Name]; taken && other.since.Before(f.Since) {
			a.Errorf(old.Pos, duplicate, "before %s, %s would be declared both here and on line %d", f.Since, old.Name, other.pos.Line).
				Advise("if that is what is left of the reserved field, give it the same since as %s", f.Label())
		}
	}
}

func (a *apiLoader) checkTag(f *spec.Field, names *scope) (tags *spec.Enum, ok bool) {
	if f.Tag == "" {
		return nil, true
	}
	tag, ok := a.sibling(names, fieldUse(f), "tag", f.Tag)
	switch union := f.Type.Struct(); {
	case !ok || isBroken(f.Type):
	case union == nil || !union.Union:
		a.Errorf(f.Pos, badMeaning, "%s has a tag, but is not a union", f.Label()).Advise("leave tag out")
	case tag.Enum == nil || !isInteger(tag.Type):
		a.Errorf(f.Pos, badMeaning, "the tag %s carries no enum", f.Tag).Advise(`give it a type such as "demo_kind as uint32_t"`)
	default:
		a.checkAge(&f.Item, a.loader.symbols[tag.Enum], f.Pos)
		return tag.Enum, true
	}
	return nil, false
}

func (a *apiLoader) checkField(f *spec.Field, owner *spec.Struct, last bool) {
	t := f.Type.Underlying()
	bits := 8 * a.loader.layout.Of(t).Size
	if t.Scalar == "bool" {
		bits = 1
	}
	switch {
	case isBroken(t):
	case f.Name == "" && !f.Bitfield && f.Type.InPlace() == nil:
		a.Errorf(f.Pos, badValue, "this field has no name").Advise("name it: only a bitfield, or a struct or union defined in place, can do without")
	case f.Bitfield && !isInteger(t):
		a.Errorf(f.Pos, badType, "%s is a bitfield of %s", f.Label(), f.Type).Advise("use an integer type")
	case f.Bitfield && (f.Bits > bits || f.Bits == 0 && f.Name != ""):
		a.Errorf(f.Pos, badType, "%s cannot be %d bits wide", f.Label(), f.Bits).Advise("write a width from 1 to %d", bits)
	case t.Kind == spec.Array && t.Len < 0 && (!last || owner.Union || len(owner.Fields) == 1):
		a.Errorf(f.Pos, badType, "%s has no length, which C allows only after a struct's other fields", f.Label()).Advise("give it a length, or move it to the end")
	case f.Meaning == spec.Size && (f.Bitfield || owner.Union || f.Since != owner.Since):
		a.Errorf(f.Pos, badMeaning, "the size field %s must be a whole field that its struct has always had", f.Label()).Advise("make it the first field, with no bits or since")
	}
}
