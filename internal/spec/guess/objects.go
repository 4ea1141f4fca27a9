package guess

import (
	"slices"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// plugin works out the shape of an ABI from how its types are used. It takes the
// exports and variables for a plugin's, and follows each value from there.
type plugin struct {
	*spec.API
	functions []*function
	byFirst   map[spec.Decl][]*function // by the kind of object that they take first

	sides   map[*spec.Struct]spec.Side // who makes each
	called  map[*spec.Signature]bool
	passed  []func() // what is only passed in; one who returns a struct has the better claim
	holders map[*spec.Struct]*function
}

func newPlugin(api *spec.API, functions []*function) *plugin {
	p := &plugin{
		API: api, functions: functions, byFirst: map[spec.Decl][]*function{},
		sides: map[*spec.Struct]spec.Side{}, called: map[*spec.Signature]bool{}, holders: map[*spec.Struct]*function{},
	}
	for _, f := range functions {
		if object := f.object(); object != nil {
			p.byFirst[object] = append(p.byFirst[object], f)
		}
	}
	return p
}

func (p *plugin) guess() {
	p.providers()
	for _, f := range p.functions {
		if f.table != nil && f.object() == spec.Decl(f.table) {
			f.takeThis()
		}
	}
	p.entry()
	p.lives()
	p.extensions()
	for _, f := range p.functions {
		if p.sideOf(f) == spec.PluginSide || f.ParamWith(spec.This) != nil {
			f.indexes()
		}
	}
}

// object returns the kind of object that f's first parameter points to, or nil.
func (f *function) object() spec.Decl {
	if len(f.Params) == 0 || f.Params[0].Dir != spec.In || f.Params[0].Counted() || isText(f.Params[0].Type) {
		return nil
	}
	return f.Params[0].Type.Object()
}

func (f *function) takeThis() { f.Params[0].Meaning, f.Params[0].Null = spec.This, spec.NotNull }

// own returns the parameters of sig other than its object.
func own(sig *spec.Signature) []*spec.Param {
	return lists.Filter(sig.Params, func(p *spec.Param) bool { return p.Meaning != spec.This })
}

func (p *plugin) sideOf(f *function) spec.Side {
	if f.table == nil {
		return spec.PluginSide
	}
	return p.sides[f.table]
}

func (p *plugin) providers() {
	used := map[spec.Decl]bool{}
	for _, d := range p.Decls {
		spec.EachType(d, func(t *spec.Type) { used[t.Decl] = true })
	}
	for _, d := range p.Decls {
		switch d := d.(type) {
		case *spec.Export:
			p.implements(d.Func, spec.PluginSide)
		case *spec.Variable:
			p.makes(d.Type, spec.PluginSide)
		case *spec.Alias:
			if d.Type.Callback() != nil && !used[d] { // the type of an entry point
				p.makes(d.Type, spec.PluginSide)
			}
		}
	}
	lookups := lists.Filter(p.functions, (*function).looksUp)
	for found := true; found; {
		for ; len(p.passed) > 0; p.passed = p.passed[1:] {
			p.passed[0]()
		}
		found = false
		for s := range p.Structs() {
			if _, known := p.sides[s]; !known && s.IsTable() {
				if lookup := lists.Find(lookups, func(f *function) bool { return p.gives(f, s) }); lookup != nil {
					p.holders[s], found = lookup, true
					p.makes(&spec.Type{Kind: spec.Named, Decl: s}, p.sideOf(lookup))
				}
			}
		}
	}
}

// makes notes that a value of type t comes from side.
func (p *plugin) makes(t *spec.Type, side spec.Side) {
	for t = t.Underlying(); t.Elem != nil; {
		t = t.Elem.Underlying()
	}
	if t.Func != nil {
		p.implements(t.Func, side)
	}
	s := t.Struct()
	if _, known := p.sides[s]; s == nil || known {
		return
	}
	if p.sides[s] = side; s.IsTable() && s.Naming != spec.Untagged {
		s.Provider = side
	}
	for _, f := range s.Fields {
		p.makes(f.Type, side)
	}
}

func (p *plugin) implements(sig *spec.Signature, side spec.Side) {
	if p.called[sig] {
		return
	}
	p.called[sig] = true
	p.makes(sig.Result.Type, side)
	for _, param := range sig.Params {
		if elem := param.Type.Pointee(); elem != nil && !elem.Const && elem.Pointee() != nil {
			p.makes(elem, side) // it is handed back
		} else {
			p.passed = append(p.passed, func() { p.makes(param.Type, spec.HostSide+spec.PluginSide-side) })
		}
	}
}

var (
	lookupWords  = wordsOf("extension ext factory interface")
	idWords      = wordsOf("id uri ext extension")
	createWords  = wordsOf("create new construct instantiate open make")
	destroyWords = wordsOf("destroy destruct cleanup delete free close")
	indexWords   = wordsOf("index idx")
)

// looksUp reports whether f turns a text into an untyped pointer, and is named for that.
func (f *function) looksUp() bool {
	result, n := f.Result.Type.Pointee(), len(f.Params)
	return result != nil && result.Underlying().Kind == spec.Void && lookupWords.isIn(f.Name) &&
		(n == 1 || n == 2 && f.object() != nil) && f.Params[n-1].Meaning == spec.String && f.Params[n-1].Name != ""
}

// gives reports whether lookup is the way to table s: its functions take the lookup's
// object, or it is named as the lookup is.
func (p *plugin) gives(lookup *function, s *spec.Struct) bool {
	if _, known := p.sides[lookup.table]; lookup.table != nil && !known {
		return false
	}
	first := &function{Signature: lists.Find(s.Fields, func(f *spec.Field) bool { return f.Func() != nil }).Func()}
	switch object := first.object(); {
	case object == nil || object == spec.Decl(s):
		return lookup.object() == nil && lastWord(lookup.Name) == "factory" && hasStem(nameWords(s.Name), "factory")
	case lookup.object() != nil:
		return object == lookup.object()
	default:
		return lookup.table != nil && slices.ContainsFunc(p.byFirst[object], func(f *function) bool { return f.table == lookup.table })
	}
}

// extensions ties each table that a lookup gives to the text constant that is named like it.
func (p *plugin) extensions() {
	for s := range p.Structs() {
		lookup := p.holders[s]
		if lookup == nil || s.Naming == spec.Untagged {
			continue
		}
		holder := lookup.Name
		if lookup.table != nil {
			holder = lookup.table.Name
		}
		subject := func(name string) []string {
			return slices.DeleteFunc(nameWords(name), func(word string) bool {
				return idWords[word] || word == "t" || slices.Contains(nameWords(holder), word)
			})
		}
		for _, d := range p.Decls {
			if c, ok := d.(*spec.Const); ok && c.Value.Kind == spec.TextLiteral && s.IDs == nil && slices.Equal(subject(c.Name), subject(s.Name)) {
				s.Extends, s.IDs = holder, []*spec.Const{c}
				lookup.Result.Meaning, lookup.Result.Null, lookup.Result.KeyedBy = spec.Extension, spec.Nullable, lookup.Params[len(lookup.Params)-1].Name
			}
		}
		for _, f := range p.byFirst[lookup.object()] {
			if f.table == s && s.Extends != "" {
				f.takeThis()
			}
		}
	}
}

// entry takes the one variable that is a table for the way into a plugin.
func (p *plugin) entry() {
	tables := lists.Filter(p.Decls, func(d spec.Decl) bool {
		v, ok := d.(*spec.Variable)
		return ok && v.Type.Struct() != nil && v.Type.Struct().Provider == spec.PluginSide
	})
	if len(tables) != 1 {
		return
	}
	entry := tables[0].(*spec.Variable)
	entry.Entry = true
	for _, f := range p.functions {
		params := own(f.Signature)
		switch takesPath := len(params) == 1 && params[0].Meaning == spec.String && lastWord(params[0].Name) == "path"; {
		case f.table != entry.Type.Struct():
		case f.Name == "deinit" && params == nil:
			f.play(spec.UnloadEntry)
		case f.Name == "init" && (params == nil || takesPath) && f.play(spec.LoadEntry) && takesPath:
			params[0].Meaning = spec.Path
		}
	}
}

// play gives f a role, unless its result is a number that could mean anything.
func (f *function) play(role spec.EntryRole) bool {
	switch result := f.Result.Type.Underlying(); {
	case result.Scalar == "bool":
		f.Result.Meaning = spec.OK
	case result.Kind != spec.Void:
		return false
	}
	*f.role = role
	return true
}

// lives finds the objects that a plugin makes: each has one function that ends it, and one that gives it.
func (p *plugin) lives() {
	makers := map[spec.Decl][]*function{}
	for _, f := range p.functions {
		if object := f.Result.Type.Object(); object != nil && createWords.isIn(f.Name) && p.sideOf(f) == spec.PluginSide {
			makers[object] = append(makers[object], f)
		}
	}
	for object, creates := range makers {
		methods := lists.Filter(p.byFirst[object], func(f *function) bool { return p.sideOf(f) == spec.PluginSide })
		ends := lists.Filter(methods, func(f *function) bool {
			return len(f.Params) == 1 && destroyWords.isIn(f.Name) && p.holders[f.table] == nil
		})
		if len(ends) != 1 || !ends[0].play(spec.DestroyEntry) {
			continue
		}
		for _, f := range creates {
			*f.role, f.Result.Null = spec.CreateEntry, spec.Nullable
		}
		started := false
		for _, f := range methods {
			if f.table == ends[0].table || p.holders[f.table] != nil {
				f.takeThis()
			}
			switch verb := firstWord(f.Name); {
			case f.table != ends[0].table || f.table == nil:
			case verb == "init" || verb == "activate" || verb == "start":
				started = f.play(spec.StartEntry)
			case started && (verb == "deactivate" || verb == "stop"):
				started = !f.play(spec.StopEntry)
			}
		}
	}
}

// indexes finds the parameters that pick one of a list, and the member that counts it.
func (f *function) indexes() {
	var counters []*spec.Field
	if f.table != nil {
		counters = lists.Filter(f.table.Fields, func(member *spec.Field) bool {
			sig := member.Func()
			counts := numberWords.isIn(member.Name) || sig != nil && member.Name == "size"
			return counts && (sig == nil && isInteger(member.Type) || sig != nil && isInteger(sig.Result.Type) && own(sig) == nil)
		})
	}
	for _, param := range own(f.Signature) {
		if !isInteger(param.Type) || param.Meaning != spec.Plain {
			continue
		}
		topic := indexWords.without(nameWords(param.Name))
		isIndex := len(topic) == 0 && indexWords.isIn(param.Name)
		counter := lists.Find(counters, func(member *spec.Field) bool {
			counted := slices.DeleteFunc(numberWords.without(nameWords(member.Name)), func(word string) bool { return word == "get" })
			return isIndex && len(counters) == 1 || len(topic) > 0 && slices.Equal(counted, topic)
		})
		switch {
		case counter != nil:
			param.Meaning, param.CountedBy = spec.Index, counter.Name
		case isIndex && counters == nil && len(own(f.Signature)) == 1 && f.Result.Type.Object() != nil:
			param.Meaning, f.Result.Null = spec.Index, spec.Nullable
		}
	}
}
