package diff

import (
	"cmp"
	"slices"
	"sync"

	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/guess"
	"abikit/internal/versions/diff/internal/code"
)

// scope is one side's C namespace on one target.
type scope struct {
	layout *spec.Layout
	*names

	creators map[spec.Decl]*spec.Signature // by the kind of object; made when first needed
	members  map[*spec.API]*spec.Scope     // likewise
}

// names is what a side declares. Targets that have the same models share it.
type names struct {
	decls []spec.Decl          // those under review, in source order
	api   map[spec.Decl]string // the API that each is reported under

	tags     map[string]spec.Decl // structs, unions and enums
	typedefs map[string]spec.Decl // aliases, and the types that are their own typedef
	symbols  map[string]spec.Decl // functions and variables
	texts    map[string]spec.Decl // snippets, and what is unsupported
	values   map[string]*value    // constants and enumerators
	ordered  []*value

	companion map[spec.Decl]bool // declared only along with an entry point
}

// index is the APIs that are under review, with their names.
type index struct {
	apis     []apiPair
	old, new *names
}

func newIndex(before, after Side, target *spec.Target) index {
	oldAPIs := reviewed(before, after, target)
	newAPIs := reviewed(after, before, target)
	pairs := pairAPIs(oldAPIs, newAPIs, before.isHeader(), after.isHeader())

	// A spec states its version and helper macros as conventions, not as declarations.
	implied := map[string]bool{}
	if before.isHeader() != after.isHeader() {
		described := oldAPIs
		if before.isHeader() {
			described = newAPIs
		}
		for _, api := range described {
			for _, name := range conventionMacros(api) {
				implied[name] = true
			}
		}
	}
	return index{pairs, namesOf(oldAPIs, pairs, implied), namesOf(newAPIs, pairs, implied)}
}

func conventionMacros(a *spec.API) []string {
	return []string{
		a.MajorMacro, a.MinorMacro, a.VersionMacro, a.MajorOfMacro, a.MinorOfMacro,
		a.HasMacro, a.TargetMacro, a.ExportMacro,
	}
}

// reviewed returns the APIs of side that it makes sense to hold against other.
func reviewed(side, other Side, target *spec.Target) []*spec.API {
	model := side.model(target)
	if side.isHeader() {
		return headersOf(model, other)
	}
	hint(model)
	api := model.API(cmp.Or(side.API, other.API))
	if !other.isHeader() {
		if api != nil {
			return []*spec.API{api}
		}
		return lists.Filter(model.APIs, func(a *spec.API) bool { return side.only == nil || side.only[a.Name] })
	}
	// A header shows its own API and those that it includes.
	declared := map[string]bool{}
	for _, a := range headersOf(other.model(target), side) {
		for _, d := range a.Decls {
			if s, ok := d.(*spec.Struct); !ok || !s.Opaque {
				declared[d.Info().Name] = true
			}
		}
	}
	shown := slices.DeleteFunc(slices.Clone(model.APIs), func(a *spec.API) bool {
		return a != api && !slices.ContainsFunc(a.Decls, func(d spec.Decl) bool { return declared[d.Info().Name] })
	})
	if len(shown) == 0 {
		return model.APIs
	}
	return shown
}

var hinting sync.Mutex

// hint gives a spec the hints that a header gets when it is read.
func hint(model *spec.Spec) {
	hinting.Lock()
	defer hinting.Unlock()
	for _, api := range model.APIs {
		guess.Hints(api)
	}
}

// headersOf returns the APIs that were read from C. Against one API of a spec, it
// leaves out the included files that have nothing of that API: they only lend types.
func headersOf(model *spec.Spec, other Side) []*spec.API {
	if other.API == "" || other.isHeader() || other.Spec.API(other.API) == nil || len(other.Spec.API(other.API).Uses) == 0 {
		return model.APIs
	}
	wanted := map[string]bool{}
	for _, d := range other.Spec.API(other.API).Decls {
		wanted[d.Info().Name] = true
	}
	own := *model.APIs[len(model.APIs)-1]
	files := map[string]bool{own.Pos.File: true}
	own.Decls = nil
	for _, api := range model.APIs {
		own.Decls = append(own.Decls, api.Decls...)
	}
	for _, d := range own.Decls {
		files[d.Info().Pos.File] = files[d.Info().Pos.File] || wanted[d.Info().Name]
	}
	own.Decls = slices.DeleteFunc(own.Decls, func(d spec.Decl) bool { return !files[d.Info().Pos.File] })
	return []*spec.API{&own}
}

func namesOf(apis []*spec.API, pairs []apiPair, implied map[string]bool) *names {
	decls := 0
	for _, api := range apis {
		decls += len(api.Decls)
	}
	s := &names{
		decls:    make([]spec.Decl, 0, decls),
		api:      make(map[spec.Decl]string, decls),
		tags:     map[string]spec.Decl{},
		typedefs: map[string]spec.Decl{},
		symbols:  map[string]spec.Decl{},
		texts:    map[string]spec.Decl{},
		values:   make(map[string]*value, decls),

		companion: map[spec.Decl]bool{},
	}
	for _, api := range apis {
		pair := pairs[len(pairs)-1] // for a header that only one side has
		if i := slices.IndexFunc(pairs, func(p apiPair) bool { return p.old == api || p.new == api }); i >= 0 {
			pair = pairs[i]
		}
		if pair.old == nil || pair.new == nil {
			continue // one finding covers it all
		}
		for _, d := range api.Decls {
			if name := d.Info().Name; name == "" || !implied[name] {
				s.add(d, pair.name)
			}
		}
	}
	return s
}

func (s *names) add(d spec.Decl, api string) {
	s.decls, s.api[d] = append(s.decls, d), api
	name := d.Info().Name
	if tag := tagOf(d); tag != "" {
		s.tags[tag] = d
	}
	if typedefOf(d) != "" {
		s.typedefs[name] = d
	}
	switch d := d.(type) {
	case *spec.Const:
		s.addValue(&value{Item: &d.Item, Literal: d.Value, api: api, decl: d})
	case *spec.Enum:
		for _, v := range d.Values {
			s.addValue(&value{Item: &v.Item, Literal: spec.Literal{Int: v.Value, Type: "int"}, api: api, decl: d, enum: d, role: v.Role})
		}
	case *spec.Export:
		s.symbols[name] = d
		for _, companion := range companions(d) {
			s.add(companion, api)
			s.companion[companion] = true
		}
	case *spec.Variable:
		s.symbols[name] = d
	case *spec.Snippet, *spec.Unsupported:
		s.texts[name] = d
	}
}

func (s *names) addValue(v *value) {
	if s.values[v.Name] == nil {
		s.ordered, s.values[v.Name] = append(s.ordered, v), v
	}
}

// declares reports whether C source may use name in any way other than as a tag.
func (s *scope) declares(name string) bool {
	return s.typedefs[name] != nil || s.symbols[name] != nil || s.texts[name] != nil || s.values[name] != nil
}

// companions returns what a header declares along with an entry point.
func companions(e *spec.Export) []spec.Decl {
	var decls []spec.Decl
	if e.PointerType != "" {
		pointer := &spec.Type{Kind: spec.Pointer, Elem: typeOf(e)}
		decls = append(decls, &spec.Alias{Item: spec.Item{Name: e.PointerType, Since: e.Since, Pos: e.Pos}, Type: pointer})
	}
	if e.SymbolMacro != "" {
		text := spec.Literal{Kind: spec.TextLiteral, Text: e.Name}
		decls = append(decls, &spec.Const{Item: spec.Item{Name: e.SymbolMacro, Since: e.Since, Pos: e.Pos}, Value: text})
	}
	return decls
}

func namingOf(d spec.Decl) spec.Naming {
	switch d := d.(type) {
	case *spec.Struct:
		return d.Naming
	case *spec.Enum:
		return d.Naming
	case *spec.Alias:
		return spec.TypedefOnly
	}
	return spec.Untagged
}

func tagOf(d spec.Decl) string {
	if n := namingOf(d); n == spec.TagAndTypedef || n == spec.TagOnly {
		return d.Info().Name
	}
	return ""
}

func typedefOf(d spec.Decl) string {
	if n := namingOf(d); n == spec.TagAndTypedef || n == spec.TypedefOnly {
		return d.Info().Name
	}
	return ""
}

// typeOf returns the type that d has, or stands for.
func typeOf(d spec.Decl) *spec.Type {
	switch d := d.(type) {
	case *spec.Alias:
		return d.Type
	case *spec.Variable:
		return d.Type
	case *spec.Export:
		return &spec.Type{Kind: spec.Function, Func: d.Func}
	}
	return &spec.Type{Kind: spec.Named, Decl: d}
}

// kindOf names a declaration's kind for a message.
func kindOf(d spec.Decl) string {
	switch d := d.(type) {
	case *spec.Struct:
		return d.Keyword()
	case *spec.Enum:
		return "enum"
	case *spec.Alias:
		return "typedef"
	case *spec.Export:
		return "function"
	case *spec.Variable:
		return "variable"
	case *spec.Const:
		return "macro"
	case *spec.Snippet:
		if code.IsMacro(d.C) {
			return "macro"
		}
		return "inline function"
	}
	return "declaration"
}
