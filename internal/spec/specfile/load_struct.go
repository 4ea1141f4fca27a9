package specfile

import (
	"cmp"
	"slices"

	"abikit/internal/spec"

	"gopkg.in/yaml.v3"
)

const (
	maxPack  = 16
	maxAlign = 1 << 13 // the most that a Windows object file can ask for
)

// table holds what a struct's functions inherit from it.
type table struct {
	self, this *spec.Type
	thread     string
}

// thisOf returns what the bare word this stands for among the members of s.
func thisOf(s *spec.Struct) *spec.Type {
	if s.Naming == spec.TypedefOnly { // C has no name for it yet
		return nil
	}
	return spec.PointerTo(&spec.Type{Kind: spec.Named, Decl: s, Const: true})
}

func (a *apiLoader) defineStruct(s *spec.Struct, e entry) {
	if s.Opaque {
		return
	}
	defaults := &table{this: thisOf(s), thread: a.threadWord(e, "")}
	if n := e.get("self"); n != nil {
		defaults.self = a.selfType(n)
	}
	s.Provider = word(e, "provider", spec.SideWords, spec.HostSide)
	s.MinSize = e.number("min_size", 1, MaxTypeSize, 0)
	a.members(s, e, defaults)
	s.Grows = e.flag("grows", s.SizeField() != nil)
	a.checkStruct(s, nil, nil)
	a.extension(s, e)
	a.variant(s, e)
	a.cppRecord(s, e)
}

func (a *apiLoader) members(s *spec.Struct, e entry, defaults *table) {
	s.Pack, s.Align = e.powerOfTwo("pack", maxPack), e.powerOfTwo("align", maxAlign)
	e.need("members", "[{field: NAME, type: TYPE}, ...]")
	a.memberList(s, e.list("members"), defaults)
}

func (a *apiLoader) memberList(s *spec.Struct, list []*yaml.Node, defaults *table) {
	for _, n := range list {
		if f := a.member(n, s, defaults); f != nil {
			s.Fields = append(s.Fields, f)
		}
	}
	if len(s.Fields) == len(list) && len(list) > 0 && len(s.FieldsAt(s.Since)) == 0 {
		a.Errorf(s.Pos, badVersion, "this %s has no member in %s, when it was added", s.Keyword(), s.Since).Advise("give it the since of its oldest member")
	}
}

func (a *apiLoader) member(n *yaml.Node, owner *spec.Struct, defaults *table) *spec.Field {
	sh, ok := kindOf(n, memberShapes)
	if !ok {
		if cmp.Or(lookup(n, "struct"), lookup(n, "union"), lookup(n, "bits")) == nil {
			a.unknownKind(n, "member", memberShapes)
			return nil
		}
		sh = memberShapes[1] // a field with no name
	}
	e := a.source.entry(n, sh)
	f := &spec.Field{Item: a.item(e, sh.name, owner.Since), Packed: e.flag("packed", false), Align: e.powerOfTwo("align", maxAlign)}
	if sh.name == "func" {
		f.Value = spec.Value{Type: spec.PointerTo(&spec.Type{Kind: spec.Function, Func: a.signature(e, &f.Item, defaults)}), Null: a.nulls}
		f.Role = word(e, "role", spec.EntryRoleWords, spec.NoEntry)
		if e.has("nullable") {
			f.Null = spec.NotNull
			if e.flag("nullable", false) {
				f.Null = spec.Nullable
			}
		}
	} else {
		a.field(f, e, defaults)
	}
	newMajor := e.has("since") && f.Since == a.First // it has no older minor to restore
	if n := e.get("replaces"); n != nil && !newMajor {
		f.Replaces = a.member(n, owner, defaults)
		if old := f.Replaces; old != nil && !isBroken(old.Type) && (old.Meaning != spec.Reserved || !old.Since.Before(f.Since)) {
			a.Errorf(old.Pos, badMeaning, "%s can only replace a reserved field of an older minor", f.Label()).
				Advise(`give the old field as it was, with "reserved as" before its type, and the new one "since: next"`)
		}
	}
	return f
}

func (a *apiLoader) field(f *spec.Field, e entry, defaults *table) {
	f.Value = a.typed(e, &f.Item, defaults)
	f.Tag = e.optional("tag", identifierForm, "")
	f.Bitfield, f.Bits = e.has("bits"), e.number("bits", 0, 128, 0)
	for _, n := range e.list("when") {
		if v := a.enumerator(nil, n); v != nil {
			f.When = append(f.When, v)
		}
	}
	if t := f.Type.Underlying(); (t.Kind != spec.Array || t.Len >= 0) && !a.requireComplete(f.Type, e.at("type")) {
		f.Value = spec.Value{Type: brokenType}
	}
}

// typed reads an entry's type, with the struct or union that it may define in place.
func (a *apiLoader) typed(e entry, user *spec.Item, defaults *table) spec.Value {
	var inPlace *spec.Struct
	if n := cmp.Or(e.get("struct"), e.get("union")); n != nil {
		if e.has("struct") && e.has("union") {
			a.Errorf(e.at("union"), badValue, "%s is both a struct and a union", user.Label()).Advise("keep one of the two")
		}
		inPlace = &spec.Struct{Item: spec.Item{Since: user.Since, Pos: user.Pos}, Naming: spec.Untagged, Union: !e.has("struct")}
		if n.Kind == yaml.SequenceNode {
			a.memberList(inPlace, n.Content, defaults)
		} else {
			body := a.source.entry(n, inPlaceShape)
			inPlace.Doc = body.text("doc", "")
			a.members(inPlace, body, defaults)
		}
		if !e.has("type") {
			return spec.Value{Type: &spec.Type{Kind: spec.Named, Decl: inPlace}}
		}
	}
	if !e.need("type", "a C type, such as uint32_t") {
		return spec.Value{Type: brokenType}
	}
	return a.value(e.get("type"), user, defaults, inPlace)
}

// bareType reads the type of an alias or a variable, which has no meaning to state.
func (a *apiLoader) bareType(e entry, user *spec.Item) *spec.Type {
	v := a.typed(e, user, new(table))
	bare := spec.Value{Type: v.Type, Enum: v.Type.Enum()}
	bare.Null = defaultNull(&bare, a.nulls)
	if v != bare && !isBroken(v.Type) && v.Type.InPlace() == nil {
		a.Errorf(e.at("type"), badMeaning, "%s takes a plain C type", e.shape.phrase()).Advise("write %s, and state the rest where %s is used", v.Type, user.Name)
	}
	if s := v.Type.Innermost().InPlace(); s != nil {
		a.checkStruct(s, nil, nil)
	}
	return v.Type
}

func (a *apiLoader) defineAlias(alias *spec.Alias, e entry) {
	if e.shape.name == "callback" {
		alias.Type = spec.PointerTo(&spec.Type{Kind: spec.Function, Func: a.signature(e, &alias.Item, nil)})
		return
	}
	t := a.bareType(e, &alias.Item)
	if aliasDepth(t) >= MaxNesting {
		a.Errorf(alias.Pos, pastLimit, "%s goes through more than %d aliases", alias.Name, MaxNesting).Advise("name the type behind them")
		return
	}
	alias.Type, alias.Handle = t, e.flag("handle", false)
	if alias.Handle && !isInteger(t) {
		a.Errorf(e.at("handle"), badMeaning, "a handle is an integer, and %s is %s", alias.Name, t).Advise("use an integer type such as uint64_t, or leave handle out")
	}
}

func aliasDepth(t *spec.Type) int {
	depth := 0
	for alias, ok := t.Innermost().Decl.(*spec.Alias); ok; alias, ok = alias.Type.Innermost().Decl.(*spec.Alias) {
		depth++
	}
	return depth
}

// checkSizes runs once every struct of the API is complete.
func (a *apiLoader) checkSizes() {
	for s := range a.Structs() {
		layout := a.loader.layout.Struct(s)
		if layout.Size > MaxTypeSize {
			a.Errorf(s.Pos, pastLimit, "this %s is larger than %d bytes", s.Keyword(), MaxTypeSize).Advise("hold its large parts through pointers")
		}
		if s.MinSize == 0 || slices.ContainsFunc(s.Fields, func(f *spec.Field) bool { return isBroken(f.Type) }) {
			continue
		}
		pos := a.loader.symbols[s].entry.at("min_size")
		if i := slices.Index(s.Fields, s.SizeField()); i < 0 {
			a.Errorf(pos, badMeaning, "%s has a min_size but no size field", s.Name).Advise(`give its size field the type "size as uint32_t"`)
		} else if low := layout.Fields[i].End(); s.MinSize < low || s.MinSize > layout.Size && !layout.Unknown {
			a.Errorf(pos, badValue, "no %s can have a size of %d", s.Name, s.MinSize).Advise("write a number from %d to %d", low, layout.Size)
		}
	}
}
