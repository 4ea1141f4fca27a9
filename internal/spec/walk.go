package spec

import "iter"

// Part is a part of an API under the dotted name that a waiver gives it:
// "demo_api", "demo_api.log", "demo_api.log.level". An enumerator goes by its
// own name, and a result by its function's.
type Part struct {
	Path string
	*Item
	*Value // nil for a declaration or an enumerator

	Decl Decl // set for a declaration

	// These are what it is in, or is: each is nil if there is none.
	Owner     *Struct
	Field     *Field
	Signature *Signature // set only for a parameter or a result

	// Nested is set in a signature that a spec writes as part of a C type, where
	// it cannot state what the values mean.
	Nested bool
}

// Function returns the signature and the role of an export or a table's function, and nil for any other part.
func (p Part) Function() (*Signature, EntryRole) {
	if e, ok := p.Decl.(*Export); ok {
		return e.Func, e.Role
	}
	if p.Field != nil && p.Signature == nil {
		return p.Field.Func(), p.Field.Role
	}
	return nil, NoEntry
}

// Parts yields every part of a, each before its own parts.
func (a *API) Parts() iter.Seq[Part] {
	return func(yield func(Part) bool) {
		more := true
		w := walker(func(s Part) { more = more && yield(s) })
		for _, d := range a.Decls {
			w.decl(d)
		}
	}
}

type walker func(Part)

func (w walker) decl(d Decl) {
	whole := Part{Path: d.Info().Name, Item: d.Info(), Decl: d}
	w(whole)
	switch d := d.(type) {
	case *Enum:
		for _, v := range d.Values {
			w(Part{Path: v.Name, Item: &v.Item})
		}
	case *Struct:
		w.fields(d.Name, d)
	case *Alias:
		w.parts(whole, d.Type, d.Type.PlainFunc() == nil)
	case *Variable:
		w.parts(whole, d.Type, true)
	case *Export:
		w.parts(whole, &Type{Kind: Function, Func: d.Func}, false)
	}
}

func (w walker) fields(path string, s *Struct) {
	for _, f := range s.Fields {
		field := Part{Path: JoinPath(path, f.Name), Item: &f.Item, Value: &f.Value, Owner: s, Field: f}
		w(field)
		w.parts(field, f.Type, !f.IsFuncEntry())
	}
}

// parts visits the signature or the struct that t spells out, if any.
func (w walker) parts(owner Part, t *Type, nested bool) {
	t = t.Innermost()
	if s := t.InPlace(); s != nil {
		w.fields(owner.Path, s)
	}
	if t.Func == nil {
		return
	}
	visit := func(name string, pos Pos, v *Value) {
		part := Part{
			Path: JoinPath(owner.Path, name), Item: &Item{Name: name, Since: owner.Since, Pos: pos}, Value: v,
			Owner: owner.Owner, Field: owner.Field, Signature: t.Func, Nested: nested,
		}
		w(part)
		w.parts(part, v.Type, true)
	}
	for _, p := range t.Func.Params {
		visit(p.Name, p.Pos, &p.Value)
	}
	visit("", owner.Pos, &t.Func.Result)
}

// JoinPath returns the [Part.Path] of a member. An unnamed one goes by its owner's.
func JoinPath(path, name string) string {
	if name == "" {
		return path
	}
	return path + "." + name
}

// EachType visits every type that d spells out, each before its parts.
func EachType(d Decl, visit func(*Type)) {
	var walk func(t *Type)
	walk = func(t *Type) {
		visit(t)
		switch {
		case t.Elem != nil:
			walk(t.Elem)
		case t.Func != nil:
			walk(t.Func.Result.Type)
			for _, p := range t.Func.Params {
				walk(p.Type)
			}
		case t.InPlace() != nil:
			EachType(t.InPlace(), visit)
		}
	}
	switch d := d.(type) {
	case *Alias:
		walk(d.Type)
	case *Variable:
		walk(d.Type)
	case *Export:
		walk(&Type{Kind: Function, Func: d.Func})
	case *Struct:
		for _, f := range d.Fields {
			walk(f.Type)
		}
	}
}
