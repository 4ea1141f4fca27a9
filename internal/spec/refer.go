package spec

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Product is a length as a spec writes it, such as "w*h*4": names, and then a
// constant if that is not 1.
type Product string

// ThisPrefix starts a factor that names an argument of the call that created the object.
const ThisPrefix = "this."

// NewProduct multiplies names and a constant.
func NewProduct(names []string, constant int) Product {
	if constant != 1 || len(names) == 0 {
		names = append(names[:len(names):len(names)], strconv.Itoa(constant))
	}
	return Product(strings.Join(names, "*"))
}

// Factors takes p apart. A name is a sibling's, this.ARGUMENT or STRUCT.FIELD.
func (p Product) Factors() (names []string, constant int) {
	if p == "" {
		return nil, 1
	}
	names = strings.Split(string(p), "*")
	if n, err := strconv.Atoi(names[len(names)-1]); err == nil {
		return names[:len(names)-1], n
	}
	return names, 1
}

// LibcFree is the name by which a value's FreedBy means the C library's function.
const LibcFree = "free"

// Scope resolves the names by which one part of an API refers to another.
type Scope struct {
	structs map[string]*Struct // by tag, and by every typedef
	exports map[string]*Export
}

// Scope returns the names of a and of the APIs that it uses.
func (a *API) Scope() *Scope {
	s := &Scope{map[string]*Struct{}, map[string]*Export{}}
	for _, api := range a.WithUsed() {
		for _, d := range api.Decls {
			switch d := d.(type) {
			case *Struct:
				s.structs[d.Name] = d
			case *Export:
				s.exports[d.Name] = d
			case *Alias:
				if named := d.Type.Struct(); named != nil {
					s.structs[d.Name] = named
				}
			}
		}
	}
	return s
}

// WithUsed lists the APIs that a uses, however indirectly, and then a.
func (a *API) WithUsed() (all []*API) {
	seen := map[*API]bool{}
	var visit func(*API)
	visit = func(api *API) {
		if !seen[api] {
			seen[api] = true
			for _, used := range api.Uses {
				visit(used)
			}
			all = append(all, api)
		}
	}
	visit(a)
	return all
}

// Referent is what a name leads to: an export, a struct, or a struct's field.
// It is zero if there is none.
type Referent struct {
	Export *Export
	Struct *Struct
	Field  *Field
}

// Func returns the signature of an export or of a table's function, or else nil.
func (r Referent) Func() *Signature {
	switch {
	case r.Export != nil:
		return r.Export.Func
	case r.Field != nil:
		return r.Field.Func()
	}
	return nil
}

// Member resolves STRUCT.FIELD, a member of within, which may be nil, or else an export.
func (s *Scope) Member(name string, within *Struct) Referent {
	if owner, field, dotted := strings.Cut(name, "."); dotted {
		within, name = s.structs[owner], field
	} else if within == nil || within.Field(name) == nil {
		return Referent{Export: s.exports[name]}
	}
	if within == nil || within.Field(name) == nil {
		return Referent{}
	}
	return Referent{Struct: within, Field: within.Field(name)}
}

// Extended resolves what an extension extends: a struct, or else an export.
func (s *Scope) Extended(extension *Struct) Referent {
	if found := s.structs[extension.Extends]; found != nil && extension.Extends != "" {
		return Referent{Struct: found}
	}
	return Referent{Export: s.exports[extension.Extends]}
}

// Object returns the declaration that names the kind of object which t points to:
// the struct, or else the alias of the pointer. It is nil if there is neither.
func (t *Type) Object() Decl {
	if t.Pointee() == nil || t.Callback() != nil {
		return nil
	}
	if s := t.Pointee().Struct(); s != nil {
		return s
	}
	var last Decl
	for alias, ok := t.Decl.(*Alias); ok; alias, ok = alias.Type.Decl.(*Alias) {
		last = alias
	}
	return last
}

// Made returns the type of the object that a function with the create role gives:
// its result or, failing that, what an out parameter receives. It is nil if there is none.
func (s *Signature) Made() *Type {
	if s.Result.Type.Object() != nil {
		return s.Result.Type
	}
	for _, p := range s.Params {
		if p.Dir == Out && !p.Counted() && p.Type.Pointee() != nil && p.Type.Pointee().Object() != nil {
			return p.Type.Pointee()
		}
	}
	return nil
}

// Header returns the struct that s is a variant of, or nil.
func (s *Struct) Header() *Struct {
	if len(s.Conditions) == 0 || len(s.Fields) == 0 {
		return nil
	}
	return s.Fields[0].Type.Struct()
}

// Overlaps reports whether one header could meet the conditions of both variants.
func (s *Struct) Overlaps(other *Struct) bool {
	for _, a := range s.Conditions {
		for _, b := range other.Conditions {
			if a.Field == b.Field && !slices.ContainsFunc(a.Cases, func(c Case) bool { return b.Has(c.Int) }) {
				return false
			}
		}
	}
	return true
}

// Has reports whether value meets c.
func (c Condition) Has(value int64) bool {
	return slices.ContainsFunc(c.Cases, func(c Case) bool { return c.Int == value })
}

// Mentions maps the declarations of a, and of the APIs that it uses, to those that they
// need although their C types do not lead there.
func (a *API) Mentions() map[Decl][]Decl {
	named, mentions := map[string][]Decl{}, map[Decl][]Decl{}
	wanted := map[Decl][]string{}
	for _, api := range a.WithUsed() {
		var d Decl
		for p := range api.Parts() {
			d = cmp.Or(p.Decl, d)
			if p.Value == nil {
				named[p.Name] = append(named[p.Name], d)
			} else {
				wanted[d] = append(wanted[d], p.names()...)
			}
			if sig, role := p.Function(); role >= CreateEntry && sig.Subject(role) != nil {
				mentions[sig.Subject(role)] = append(mentions[sig.Subject(role)], d)
			}
			if s, ok := p.Decl.(*Struct); ok {
				wanted[d] = append(wanted[d], s.names()...)
			}
		}
	}
	for d, names := range wanted {
		for _, name := range names {
			if owner, _, _ := strings.Cut(name, "."); owner != "" {
				mentions[d] = append(mentions[d], named[owner]...)
			}
		}
	}
	return mentions
}

// names lists what v refers to, siblings aside.
func (v *Value) names() []string {
	length, _ := v.Product.Factors()
	each, _ := v.Each.Factors()
	names := slices.DeleteFunc(append(length, each...), func(name string) bool { return !strings.Contains(name, ".") })
	if v.To != nil {
		for _, t := range v.To.Types {
			if t.Decl != nil {
				names = append(names, t.Decl.Info().Name)
			}
		}
	}
	return append(names, v.CountedBy, v.TakenFrom, v.FreedBy)
}

func (s *Struct) names() []string {
	names := []string{s.Extends}
	for _, id := range s.IDs {
		names = append(names, id.Name)
	}
	for _, condition := range s.Conditions {
		for _, c := range condition.Cases {
			names = append(names, c.Name)
		}
	}
	return names
}

// Subject returns the kind of object that a function with a role creates, or else takes as this. It may be nil.
func (s *Signature) Subject(role EntryRole) Decl {
	if made := s.Made(); role == CreateEntry && made != nil {
		return made.Object()
	}
	if this := s.ParamWith(This); this != nil && role != CreateEntry {
		return this.Type.Object()
	}
	return nil
}
