package spec

import (
	"math"
	"slices"
)

// At returns a deep copy of a as it stood at minor v: without what came later,
// with spent reserved fields back and count enumerators moved down. The APIs
// that it uses are shared with a.
func (a *API) At(v Version) *API {
	return newProjection().api(a, v)
}

// At returns a deep copy of s in which api stands at minor v. An API that needs
// a type which api did not have then is left out.
func (s *Spec) At(api *API, v Version) *Spec {
	p, out := newProjection(), &Spec{Output: s.Output}
	for _, a := range s.APIs {
		at := a.Version
		if a == api {
			at = v
		}
		p.incomplete = false
		if projected := p.api(a, at); p.incomplete && a != api {
			p.apis[a] = nil
		} else {
			out.APIs = append(out.APIs, projected)
		}
	}
	return out
}

// Clone returns a deep copy of s.
func (s *Spec) Clone() *Spec { return s.At(nil, Version{}) }

// projection maps originals to their copies, or to nil if they came too late.
// What has no entry belongs to an API that is not being copied.
type projection struct {
	at         Version
	apis       map[*API]*API
	decls      map[Decl]Decl
	values     map[*EnumValue]*EnumValue
	incomplete bool // a copy refers to something that was left out
}

func newProjection() *projection {
	return &projection{apis: map[*API]*API{}, decls: map[Decl]Decl{}, values: map[*EnumValue]*EnumValue{}}
}

func (p *projection) api(a *API, v Version) *API {
	p.at = v
	out := new(*a)
	if !v.Before(a.Version) { // nothing is newer, even in a header with no version
		p.at = Version{Major: math.MaxInt}
	} else {
		out.Version = v
	}
	if v.Before(a.Released) {
		out.Released = v
	}
	out.Imported = slices.DeleteFunc(slices.Clone(a.Imported), out.Version.Before)
	out.Includes, out.Waivers, out.Uses = slices.Clone(a.Includes), slices.Clone(a.Waivers), slices.Clone(a.Uses)
	for i, used := range a.Uses {
		out.Uses[i] = counterpart(p, p.apis, used)
	}
	if copied, seen := p.apis[a.Succeeds]; seen {
		out.Succeeds = copied
	}
	p.apis[a] = out

	// Types refer to each other in any order, so all exist before any is linked.
	out.Decls = nil
	for _, d := range a.Decls {
		p.decls[d] = nil
		if !p.at.Before(d.Info().Since) {
			p.decls[d] = p.shell(d)
			out.Decls = append(out.Decls, p.decls[d])
		}
	}
	for _, d := range out.Decls {
		p.link(d)
	}
	layout := NewLayout(LinuxAMD64)
	for s := range out.Structs() {
		if s.MinSize > 0 && s.MinSize > layout.Struct(s).Size { // it was raised later
			s.MinSize = 0
		}
	}
	return out
}

// counterpart returns the copy of original, or original if there is none.
func counterpart[T comparable](p *projection, copies map[T]T, original T) T {
	var none T
	c, seen := copies[original]
	if c == none {
		p.incomplete = p.incomplete || seen
		return original
	}
	return c
}

func (p *projection) shell(d Decl) Decl {
	switch d := d.(type) {
	case *Const:
		return new(*d)
	case *Enum:
		return p.enum(d)
	case *Struct:
		return new(*d)
	case *Alias:
		return new(*d)
	case *Export:
		return new(*d)
	case *Variable:
		return new(*d)
	case *Snippet:
		return new(*d)
	}
	return new(*d.(*Unsupported))
}

func (p *projection) enum(e *Enum) *Enum {
	out := new(*e)
	out.Values = nil
	var count int64
	shrank := false
	for _, v := range e.Values {
		p.values[v] = nil
		if p.at.Before(v.Since) {
			shrank = shrank || v.Role == UsableValue
			continue
		}
		p.values[v] = new(*v)
		out.Values = append(out.Values, p.values[v])
		if v.Role == UsableValue {
			count = max(count, v.Value+1)
		}
	}
	for _, v := range out.Values {
		if shrank && v.Role == CountValue {
			v.Value = count
		}
	}
	if o := e.Outcomes; o != nil {
		out.Outcomes = &Outcomes{
			OK: p.values[o.OK], Refused: p.values[o.Refused], WrongThread: p.values[o.WrongThread],
			Unavailable: p.values[o.Unavailable], Short: p.values[o.Short], Failed: p.values[o.Failed],
		}
		if out.Outcomes.OK == nil || out.Outcomes.Refused == nil {
			out.Outcomes = nil
		}
	}
	return out
}

func (p *projection) enumValue(v *EnumValue) *EnumValue {
	if c, seen := p.values[v]; seen {
		return c
	}
	return v
}

func (p *projection) link(d Decl) {
	switch d := d.(type) {
	case *Struct:
		fields := d.FieldsAt(p.at)
		d.Fields = nil
		for _, f := range fields {
			d.Fields = append(d.Fields, p.field(f))
		}
		p.selectors(d)
	case *Alias:
		d.Type = p.typ(d.Type)
	case *Export:
		d.Func = p.signature(d.Func)
	case *Variable:
		d.Type = p.typ(d.Type)
	}
}

// selectors leaves an extension the ids, and a variant the cases, that it had then.
func (p *projection) selectors(s *Struct) {
	ids := s.IDs
	s.IDs, s.Conditions = nil, slices.Clone(s.Conditions)
	for _, id := range ids {
		if c, seen := p.decls[id]; !seen {
			s.IDs = append(s.IDs, id)
		} else if c != nil {
			s.IDs = append(s.IDs, c.(*Const))
		}
	}
	for i, c := range s.Conditions {
		s.Conditions[i].Cases = slices.DeleteFunc(slices.Clone(c.Cases), func(c Case) bool { return p.at.Before(c.Since) })
	}
}

func (p *projection) field(f *Field) *Field {
	if f == nil {
		return nil
	}
	out := new(*f)
	out.Value, out.Replaces, out.When = p.value(f.Value), p.field(f.Replaces), nil
	for _, v := range f.When {
		v = p.enumValue(v)
		if v != nil {
			out.When = append(out.When, v)
		}
	}
	return out
}

func (p *projection) value(v Value) Value {
	v.Type = p.typ(v.Type)
	if choice := v.To; choice != nil {
		v.To = new(Choice)
		for _, t := range choice.Types {
			v.To.Types = append(v.To.Types, p.typ(t))
		}
	}
	if v.Enum != nil {
		if c, seen := p.decls[v.Enum]; seen { // an integer may be older than the enum that it carries
			v.Enum, _ = c.(*Enum)
		}
	}
	return v
}

func (p *projection) typ(t *Type) *Type {
	if t == nil {
		return nil
	}
	out := new(*t)
	out.Elem = p.typ(t.Elem)
	if t.Func != nil {
		out.Func = p.signature(t.Func)
	}
	if s := t.InPlace(); s != nil && p.decls[s] == nil {
		p.decls[s] = new(*s)
		p.link(p.decls[s])
	}
	if t.Decl != nil {
		out.Decl = counterpart(p, p.decls, t.Decl)
	}
	return out
}

func (p *projection) signature(sig *Signature) *Signature {
	out := new(*sig)
	out.Result, out.Params = p.value(sig.Result), slices.Clone(sig.Params)
	for i, param := range sig.Params {
		out.Params[i] = new(*param)
		out.Params[i].Value = p.value(param.Value)
	}
	for _, r := range []*Refusal{&out.Refused, &out.WrongThread, &out.Unavailable} {
		r.Name = p.enumValue(r.Name)
		if i := slices.Index(sig.Params, r.Param); i >= 0 {
			r.Param = out.Params[i]
		}
	}
	return out
}
