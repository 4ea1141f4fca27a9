package spec

import "iter"

// subject is a part of an API under the dotted name that a waiver gives it:
// "demo_api", "demo_api.log", "demo_api.log.level". An enumerator goes by its
// own name, and a result by its function's.
type subject struct {
	path string
	*Item
	*Value // nil for a declaration or an enumerator

	decl Decl // set for a declaration

	// nested is set in a signature that a spec writes as part of a C type, where
	// it cannot state what the values mean.
	nested bool
}

// subjects yields every part of a, each before its own parts.
func (a *API) subjects() iter.Seq[subject] {
	return func(yield func(subject) bool) {
		more := true
		w := walker(func(s subject) { more = more && yield(s) })
		for _, d := range a.Decls {
			w.decl(d)
		}
	}
}

type walker func(subject)

func (w walker) decl(d Decl) {
	item := d.Info()
	w(subject{path: item.Name, Item: item, decl: d})
	switch d := d.(type) {
	case *Enum:
		for _, v := range d.Values {
			w(subject{path: v.Name, Item: &v.Item})
		}
	case *Struct:
		w.fields(d.Name, d)
	case *Alias:
		w.parts(d.Name, item, d.Type, plainFunc(d.Type) == nil)
	case *Variable:
		w.parts(d.Name, item, d.Type, true)
	case *Export:
		w.parts(d.Name, item, &Type{Kind: Function, Func: d.Func}, false)
	}
}

func (w walker) fields(path string, s *Struct) {
	for _, f := range s.Fields {
		path := joinPath(path, f.Name)
		w(subject{path: path, Item: &f.Item, Value: &f.Value})
		w.parts(path, &f.Item, f.Type, !f.isFuncEntry())
	}
}

// parts visits the signature or the struct that t spells out, if any.
func (w walker) parts(path string, owner *Item, t *Type, nested bool) {
	t = t.innermost()
	if s := t.InPlace(); s != nil {
		w.fields(path, s)
	}
	if t.Func == nil {
		return
	}
	visit := func(name string, pos Pos, v *Value) {
		path, item := joinPath(path, name), &Item{Name: name, Since: owner.Since, Pos: pos}
		w(subject{path: path, Item: item, Value: v, nested: nested})
		w.parts(path, item, v.Type, true)
	}
	for _, p := range t.Func.Params {
		visit(p.Name, p.Pos, &p.Value)
	}
	visit("", owner.Pos, &t.Func.Result)
}

func joinPath(path, name string) string {
	if name == "" {
		return path
	}
	return path + "." + name
}
