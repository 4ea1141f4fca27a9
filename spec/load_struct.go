package spec

import (
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"
)

const (
	maxPack  = 16
	maxAlign = 1 << 13 // the most that a Windows object file can ask for
)

// table holds what a struct's functions inherit from it.
type table struct {
	self   *Type
	thread Thread
}

func (a *apiLoader) defineStruct(s *Struct, e entry) {
	if s.Opaque {
		return
	}
	defaults := &table{thread: word(e, "thread", threadWords, ThreadUnstated)}
	if n := e.get("self"); n != nil {
		defaults.self = a.selfType(n)
	}
	s.Provider = word(e, "provider", sideWords, HostSide)
	s.MinSize = e.number("min_size", 1, MaxTypeSize, 0)
	a.members(s, e, defaults)
	s.Grows = e.flag("grows", s.SizeField() != nil)
	a.checkStruct(s, nil, nil)
}

func (a *apiLoader) members(s *Struct, e entry, defaults *table) {
	s.Pack, s.Align = e.powerOfTwo("pack", maxPack), e.powerOfTwo("align", maxAlign)
	e.need("members", "[{field: NAME, type: TYPE}, ...]")
	a.memberList(s, e.list("members"), defaults)
}

func (a *apiLoader) memberList(s *Struct, list []*yaml.Node, defaults *table) {
	for _, n := range list {
		if f := a.member(n, s, defaults); f != nil {
			s.Fields = append(s.Fields, f)
		}
	}
	if len(s.Fields) == len(list) && len(list) > 0 && len(s.fieldsAt(s.Since)) == 0 {
		a.errorf(s.Pos, badVersion, "this %s has no member in %s, when it was added", s.Keyword(), s.Since).fix("give it the since of its oldest member")
	}
}

func (a *apiLoader) member(n *yaml.Node, owner *Struct, defaults *table) *Field {
	sh, ok := kindOf(n, memberShapes)
	if !ok {
		if cmp.Or(lookup(n, "struct"), lookup(n, "union"), lookup(n, "bits")) == nil {
			a.unknownKind(n, "member", memberShapes)
			return nil
		}
		sh = memberShapes[1] // a field with no name
	}
	e := a.source.entry(n, sh)
	f := &Field{Item: a.item(e, sh.name, owner.Since), Packed: e.flag("packed", false), Align: e.powerOfTwo("align", maxAlign)}
	if sh.name == "func" {
		f.Value = Value{Type: pointerTo(&Type{Kind: Function, Func: a.signature(e, &f.Item, defaults)}), Null: a.nulls}
		if e.has("nullable") {
			if f.Null = NotNull; e.flag("nullable", false) {
				f.Null = Nullable
			}
		}
	} else {
		a.field(f, e, defaults)
	}
	newMajor := e.has("since") && f.Since == a.First // it has no older minor to restore
	if n := e.get("replaces"); n != nil && !newMajor {
		f.Replaces = a.member(n, owner, defaults)
		if old := f.Replaces; old != nil && !old.Type.broken() && (old.Meaning != Reserved || !old.Since.Before(f.Since)) {
			a.errorf(old.Pos, badMeaning, "%s can only replace a reserved field of an older minor", f.label()).
				fix(`give the old field as it was, with "reserved as" before its type, and the new one "since: next"`)
		}
	}
	return f
}

func (a *apiLoader) field(f *Field, e entry, defaults *table) {
	f.Value = a.typed(e, &f.Item, defaults)
	f.Tag = e.optional("tag", identifierForm, "")
	f.Bitfield, f.Bits = e.has("bits"), e.number("bits", 0, 128, 0)
	for _, n := range e.list("when") {
		if v := a.enumerator(nil, n); v != nil {
			f.When = append(f.When, v)
		}
	}
	if t := f.Type.Underlying(); (t.Kind != Array || t.Len >= 0) && !a.requireComplete(f.Type, e.at("type")) {
		f.Value = Value{Type: brokenType}
	}
}

// typed reads an entry's type, with the struct or union that it may define in place.
func (a *apiLoader) typed(e entry, user *Item, defaults *table) Value {
	var inPlace *Struct
	if n := cmp.Or(e.get("struct"), e.get("union")); n != nil {
		if e.has("struct") && e.has("union") {
			a.errorf(e.at("union"), badValue, "%s is both a struct and a union", user.label()).fix("keep one of the two")
		}
		inPlace = &Struct{Item: Item{Since: user.Since, Pos: user.Pos}, Naming: Untagged, Union: !e.has("struct")}
		if n.Kind == yaml.SequenceNode {
			a.memberList(inPlace, n.Content, defaults)
		} else {
			body := a.source.entry(n, inPlaceShape)
			inPlace.Doc = body.text("doc", "")
			a.members(inPlace, body, defaults)
		}
		if !e.has("type") {
			return Value{Type: &Type{Kind: Named, Decl: inPlace}}
		}
	}
	if !e.need("type", "a C type, such as uint32_t") {
		return Value{Type: brokenType}
	}
	return a.value(e.get("type"), user, cmp.Or(defaults.self, a.self), inPlace)
}

// bareType reads the type of an alias or a variable, which has no meaning to state.
func (a *apiLoader) bareType(e entry, user *Item) *Type {
	v := a.typed(e, user, new(table))
	bare := Value{Type: v.Type, Enum: v.Type.Enum()}
	if bare.Null = defaultNull(&bare, a.nulls); v != bare && !v.Type.broken() && v.Type.InPlace() == nil {
		a.errorf(e.at("type"), badMeaning, "%s takes a plain C type", e.shape.phrase()).fix("write %s, and state the rest where %s is used", v.Type, user.Name)
	}
	if s := v.Type.innermost().InPlace(); s != nil {
		a.checkStruct(s, nil, nil)
	}
	return v.Type
}

func (a *apiLoader) defineAlias(alias *Alias, e entry) {
	if e.shape.name == "callback" {
		alias.Type = pointerTo(&Type{Kind: Function, Func: a.signature(e, &alias.Item, nil)})
		return
	}
	t := a.bareType(e, &alias.Item)
	if aliasDepth(t) >= MaxNesting {
		a.errorf(alias.Pos, pastLimit, "%s goes through more than %d aliases", alias.Name, MaxNesting).fix("name the type behind them")
		return
	}
	alias.Type, alias.Handle = t, e.flag("handle", false)
	if alias.Handle && !isInteger(t) {
		a.errorf(e.at("handle"), badMeaning, "a handle is an integer, and %s is %s", alias.Name, t).fix("use an integer type such as uint64_t, or leave handle out")
	}
}

func aliasDepth(t *Type) int {
	depth := 0
	for alias, ok := t.innermost().Decl.(*Alias); ok; alias, ok = alias.Type.innermost().Decl.(*Alias) {
		depth++
	}
	return depth
}

// checkSizes runs once every struct of the API is complete.
func (a *apiLoader) checkSizes() {
	for s := range a.Structs() {
		layout := a.loader.layout.Struct(s)
		if layout.Size > MaxTypeSize {
			a.errorf(s.Pos, pastLimit, "this %s is larger than %d bytes", s.Keyword(), MaxTypeSize).fix("hold its large parts through pointers")
		}
		if s.MinSize == 0 || slices.ContainsFunc(s.Fields, func(f *Field) bool { return f.Type.broken() }) {
			continue
		}
		pos := a.loader.symbols[s].entry.at("min_size")
		if i := slices.Index(s.Fields, s.SizeField()); i < 0 {
			a.errorf(pos, badMeaning, "%s has a min_size but no size field", s.Name).fix(`give its size field the type "size as uint32_t"`)
		} else if low := layout.Fields[i].End(); s.MinSize < low || s.MinSize > layout.Size && !layout.Unknown {
			a.errorf(pos, badValue, "no %s can have a size of %d", s.Name, s.MinSize).fix("write a number from %d to %d", low, layout.Size)
		}
	}
}
