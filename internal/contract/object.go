package contract

import (
	"cmp"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// Object is a kind of thing that both sides know by its address, and that functions
// are reached through.
type Object struct {
	Name     string
	Type     *spec.Type // the pointer that stands for it
	Table    *Record    // set if it is a table itself; nil for a handle
	Provider spec.Side  // who makes it

	Create  []*Call // none, if it is there without being asked for
	Destroy *Call
	Stages  []Stage // started in this order, and stopped in reverse
	Methods []*Call // all that take it as This, those of extensions too

	// Remembered are the arguments of its one Create that some Extent needs.
	Remembered []*Value
}

// Stage is a step in an object's life. Stop is nil if only destroying the object undoes it.
type Stage struct{ Start, Stop *Call }

// ThisFrom says where a binding gets a call's This.
type ThisFrom int

// The places.
const (
	FromCaller ThisFrom = iota // an object that the caller holds
	FromTable                  // the address of the call's own table
	FromField                  // that table's ThisField
	FromLookup                 // the object on which that table, an extension, was looked up
)

// Owner returns the object whose end is also that of what lasts ForObject or
// UntilReplaced: the one that c creates, or else its This. It is nil if there is neither.
func (c *Call) Owner() *Object {
	if v := cmp.Or(c.Makes, c.This); v != nil {
		return v.Object
	}
	return nil
}

// declareObjects makes an object of each type that a function of api takes as this, or creates.
func (r *resolver) declareObjects(api *API) {
	add := func(t *spec.Type) {
		if t == nil || r.objects[t.Object()] != nil {
			return
		}
		o := &Object{Name: t.Object().Info().Name, Type: t}
		if s := t.Pointee().Struct(); s != nil {
			if r.record(s).Object = o; s.IsTable() {
				o.Table, o.Provider = r.record(s), s.Provider
			}
		}
		r.objects[t.Object()] = o
		home := lists.Find(r.APIs, func(a *API) bool { return a.Decl(o.Name) == t.Object() })
		home = cmp.Or(home, api)
		home.Objects = append(home.Objects, o)
	}
	for p := range api.Parts() {
		if sig, role := p.Function(); role == spec.CreateEntry {
			add(sig.Made())
		} else if p.Value != nil && p.Meaning == spec.This {
			add(p.Type)
		}
	}
}

// linkObjects gives each object its functions, in the order of the spec.
func (r *resolver) linkObjects() {
	var calls []*Call
	for _, api := range r.APIs {
		for p := range api.Parts() {
			if sig, _ := p.Function(); r.calls[sig] != nil {
				calls = append(calls, r.calls[sig])
			}
		}
	}
	calls = append(calls, lists.Filter(r.allCalls, func(c *Call) bool { return c.Kind == Callback })...)
	for _, c := range calls {
		if c.Entry == spec.CreateEntry {
			c.linkMaker()
		}
		if c.This != nil {
			c.linkMethod()
		}
		c.findListing()
	}
	for _, c := range calls {
		c.linkRemembered()
	}
}

func (c *Call) linkMaker() {
	made := c.Signature.Made()
	if c.Makes = c.Result; made != c.Signature.Result.Type {
		c.Makes = lists.Find(c.Args, func(v *Value) bool { return v.Role == Output && v.Elem.Type == made }).Elem
	}
	o := c.Makes.Object
	if o.Create = append(o.Create, c); o.Table == nil {
		o.Provider = c.server()
	}
}

func (c *Call) server() spec.Side {
	if c.Kind == HostFunction {
		return spec.HostSide
	}
	return spec.PluginSide
}

func (c *Call) linkMethod() {
	o := c.This.Object
	if o.Table == nil && o.Create == nil && o.Methods == nil {
		o.Provider = c.server()
	}
	o.Methods = append(o.Methods, c)
	switch c.Entry {
	case spec.DestroyEntry:
		o.Destroy = c
	case spec.StartEntry:
		o.Stages = append(o.Stages, Stage{Start: c})
	case spec.StopEntry:
		o.Stages[len(o.Stages)-1].Stop = c
	}
	lookedUpOn := func(lookup *Value) bool { return lookup.on == o }
	switch {
	case c.Table == nil:
	case c.Table == o.Table:
		c.ThisFrom = FromTable
	case c.Table.ThisField != nil && c.Table.ThisField.Object == o:
		c.ThisFrom = FromField
	case lists.Find(c.Table.Lookups, lookedUpOn) != nil:
		c.ThisFrom = FromLookup
	}
}

func (c *Call) findListing() {
	if len(c.Indexes) != 1 || c.Entry != spec.NoEntry {
		return
	}
	index, givesPointer := c.Indexes[0], c.Result != nil && c.Result.Type.Pointee() != nil
	bounded := index.Below != nil || index.Counted != nil
	if givesPointer || bounded && (c.Ending.IsValue() || c.With(Output) != nil || c.With(Filled) != nil) {
		c.Lists = index
	}
}
