package spec

import (
	"iter"
	"slices"

	"abikit/internal/lists"
)

// API returns the API of that name, or nil.
func (s *Spec) API(name string) *API {
	return lists.Find(s.APIs, func(a *API) bool { return a.Name == name })
}

// Decl searches a's declarations for one of that name, and returns nil if there is none.
func (a *API) Decl(name string) Decl {
	return lists.Find(a.Decls, func(d Decl) bool { return d.Info().Name == name })
}

// Entry returns the entry point that plays role, or nil.
func (a *API) Entry(role EntryRole) *Export {
	for _, d := range a.Decls {
		if e, ok := d.(*Export); ok && e.Role == role {
			return e
		}
	}
	return nil
}

// EntryVariable returns the variable through which a host reaches a plugin, or nil.
func (a *API) EntryVariable() *Variable {
	for _, d := range a.Decls {
		if v, ok := d.(*Variable); ok && v.Entry {
			return v
		}
	}
	return nil
}

// Supports reports whether the ABI is meant for t's platform.
func (a *API) Supports(t *Target) bool {
	return a.Targets == nil || slices.ContainsFunc(a.Targets, func(own *Target) bool { return own == t || own.windows && t.windows })
}

// Minors lists every known minor from First to Version.
func (a *API) Minors() []Version {
	var minors []Version
	for v := a.First; v.Major == a.Version.Major && !a.Version.Before(v); v.Minor++ {
		if a.Knows(v) {
			minors = append(minors, v)
		}
	}
	return minors
}

// Knows is false for a minor that an import was not given, before the last that it was.
func (a *API) Knows(v Version) bool {
	later := slices.ContainsFunc(a.Imported, func(given Version) bool { return given.Major == v.Major && v.Before(given) })
	return !later || slices.Contains(a.Imported, v)
}

// ExactSince reports whether what is marked as since v is known to have come in v, and not before.
func (a *API) ExactSince(v Version) bool {
	return v.Minor == 0 || a.Knows(Version{v.Major, v.Minor - 1})
}

// Unreleased reports whether the header shows a minor that is not frozen yet.
func (a *API) Unreleased() bool { return a.Released != a.Version }

// Structs yields a's structs and unions, each before those defined in place in it.
func (a *API) Structs() iter.Seq[*Struct] {
	return func(yield func(*Struct) bool) {
		for _, d := range a.Decls {
			if s, ok := d.(*Struct); ok && !s.walk(yield) {
				return
			}
		}
	}
}

func (s *Struct) walk(yield func(*Struct) bool) bool {
	if !yield(s) {
		return false
	}
	for _, f := range s.Fields {
		if inner := f.Type.Innermost().InPlace(); inner != nil && !inner.walk(yield) {
			return false
		}
	}
	return true
}

// Field returns the field of that name, or nil.
func (s *Struct) Field(name string) *Field {
	return lists.Find(s.Fields, func(f *Field) bool { return f.Name == name })
}

// SizeField returns the field that holds the writer's sizeof, or nil.
func (s *Struct) SizeField() *Field {
	return lists.Find(s.Fields, func(f *Field) bool { return f.Meaning == Size })
}

// IsTable reports whether s has a function among its members.
func (s *Struct) IsTable() bool {
	return slices.ContainsFunc(s.Fields, func(f *Field) bool { return f.Func() != nil })
}

// Param returns the parameter of that name, or nil.
func (s *Signature) Param(name string) *Param {
	return lists.Find(s.Params, func(p *Param) bool { return p.Name == name })
}

// ParamWith returns the first parameter that has meaning m, or nil.
func (s *Signature) ParamWith(m Meaning) *Param {
	return lists.Find(s.Params, func(p *Param) bool { return p.Meaning == m })
}

// Callback returns the signature of an alias of a pointer to a function, or nil.
func (a *Alias) Callback() *Signature { return a.Type.Callback() }

// Callback returns the signature if t, behind its aliases, points to a
// function, or else nil.
func (t *Type) Callback() *Signature {
	if elem := t.Pointee(); elem != nil {
		return elem.Underlying().Func
	}
	return nil
}

// Pointee returns what t points to behind its aliases, or nil if it is no pointer.
func (t *Type) Pointee() *Type {
	t = t.Underlying()
	if t.Kind == Pointer {
		return t.Elem
	}
	return nil
}

// Struct returns the struct or union that t is behind its aliases, or nil.
func (t *Type) Struct() *Struct {
	s, _ := t.Underlying().Decl.(*Struct)
	return s
}

// Enum returns the enum that t is behind its aliases, or nil.
func (t *Type) Enum() *Enum {
	e, _ := t.Underlying().Decl.(*Enum)
	return e
}

// Held returns the struct or union that t is, or is an array of, or nil.
func (t *Type) Held() *Struct {
	for t = t.Underlying(); t.Kind == Array; {
		t = t.Elem.Underlying()
	}
	return t.Struct()
}

// InPlace returns the untagged struct or union that t defines, or nil.
func (t *Type) InPlace() *Struct {
	if s, ok := t.Decl.(*Struct); ok && s.Naming == Untagged {
		return s
	}
	return nil
}

// Innermost strips pointers and arrays, but no aliases.
func (t *Type) Innermost() *Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

// IsFuncEntry reports whether a spec's func entry can say all there is to say of f.
func (f *Field) IsFuncEntry() bool {
	return f.Type.PlainFunc() != nil && f.When == nil && f.Value == Value{Type: f.Type, Null: f.Null}
}

// PlainFunc returns the signature if t is an unqualified pointer to a function.
func (t *Type) PlainFunc() *Signature {
	if t.Kind != Pointer || t.Const || t.Volatile {
		return nil
	}
	return t.Elem.Func
}

// Essential reports whether a library that lacks e is no plugin. One that could not be unloaded is none.
func (e *Export) Essential() bool { return e.Required || e.Role != NoEntry && e.Role <= UnloadEntry }

// Generations groups the APIs, in order, by how many majors the spec keeps before them
// or before those that they use. The APIs of one group never share a C name.
func (s *Spec) Generations() (groups [][]*API) {
	generation := map[*API]int{}
	for _, a := range s.APIs {
		n := 0
		if older, kept := generation[a.Succeeds]; kept {
			n = older + 1
		}
		for _, used := range a.Uses {
			n = max(n, generation[used])
		}
		if generation[a] = n; n == len(groups) {
			groups = append(groups, nil)
		}
		groups[n] = append(groups[n], a)
	}
	return groups
}
