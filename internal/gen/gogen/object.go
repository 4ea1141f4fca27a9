package gogen

import (
	"slices"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// A Go value stands for an object in one of two ways. The side that calls it has a client,
// which is that of its table or, for a handle, a type of its own. The side that serves it
// has its implementation of an interface.

// isObject reports whether r, which may be nil, is a table of which there are many, or that is looked up.
func (g *generator) isObject(r *contract.Record) bool {
	return g.isTable(r) && (r.Object != nil || r.ThisField != nil || r.IDs != nil)
}

// opensAlone reports whether r, which may be nil, has a client that an address is enough for.
func (g *generator) opensAlone(r *contract.Record) bool {
	return g.isTable(r) && !takesSelf(r) && !g.takesOwner(r)
}

// takesOwner reports whether a client of r must be told the object that it was looked up on.
func (g *generator) takesOwner(r *contract.Record) bool {
	return slices.ContainsFunc(r.Functions, func(c *contract.Call) bool { return g.reach(c) == byLookup })
}

// isTracked reports whether Go keeps a cabi.Object for each o, which may be nil.
func (g *generator) isTracked(o *contract.Object) bool {
	return o != nil && (g.handleOf(o.Type) != nil || g.isTable(o.Table) && !takesSelf(o.Table))
}

// reach is how a function's object is known.
type reach int

const (
	unreached  reach = iota // it has none, or is given a bare address
	byArgument              // it is given the object's Go value
	byTable                 // it is a method of its own table
	byField                 // the same, and passes a field of that
	byLookup                // it is a method of an extension, which passes what it extends
	byHandle                // it is a method of a handle
)

func (g *generator) reach(c *contract.Call) reach {
	if c.This == nil || c.Kind == contract.Callback {
		return unreached
	}
	isField := func(lookup *contract.Value) bool { return lookup.Place != nil }
	switch h := g.handleOf(c.This.Type); {
	case c.ThisFrom == contract.FromTable:
		return byTable
	case c.ThisFrom == contract.FromField:
		return byField
	case !g.isTracked(c.This.Object):
		return unreached
	case h != nil && !h.isAway(c):
		return byHandle
	case c.ThisFrom == contract.FromLookup && c.Table.Object == nil && !slices.ContainsFunc(c.Table.Lookups, isField):
		return byLookup
	}
	return byArgument
}

// isMethod reports whether the bindings pass the object by themselves.
func (r reach) isMethod() bool { return r > byArgument }

// hasObject reports whether the code of c may have the variable object, which is then no parameter's name.
func (g *generator) hasObject(c *contract.Call) bool {
	return c.This != nil || g.isObject(c.Table) || c.Result != nil && c.Result.Shape == contract.Extension
}

// made returns the object that c creates, if Go tracks it.
func (g *generator) made(c *contract.Call) *contract.Object {
	if c.Makes == nil || !g.isTracked(c.Makes.Object) {
		return nil
	}
	return c.Makes.Object
}

// objectForm returns nil unless m is an object or an extension. It is the form that both sides
// can use; [function.forCalling] and [function.forServing] have better ones for each.
func (g *generator) objectForm(m *member) *form {
	switch r := m.Pointee(); {
	case m.Shape == contract.Extension && m.Place != nil:
		return &form{goType: "cabi.Encoder", read: found(m, ""), write: "cabi.Encode(%[2]s, %[1]s)"}
	case m.Shape == contract.Extension:
		return &form{goType: "cabi.Found", read: found(m, ""), write: "%[1]s.Address"}
	case g.isObject(r) && g.opensAlone(r) && m.Dir == spec.In:
		return g.clientForm(m, m.address())
	case g.handleOf(m.Type) != nil:
		return g.rawForm(m, "only a function that creates or is given a "+m.Object.Name+" has its Go value; compare it with that value's Object().Address")
	}
	return nil
}

func found(m *member, on string) string {
	if on != "" {
		on = ", On: " + on
	}
	return "cabi.Found{Link: link, Address: " + m.address() + on + "}"
}

const writeObject = "%[1]s.Object().Encode(%[2]s)"

// clientForm is that of a pointer to a table, whose constructor takes args after the link.
func (g *generator) clientForm(m *member, args ...string) *form {
	table := m.Pointee()
	return &form{goType: "*" + g.nameOf(table), read: call(g.ref(table, "New%s"), append([]string{"link"}, args...)...), write: writeObject, client: true}
}

// findsClients reports whether Go makes a client or finds an extension when it reads v.
func (g *generator) findsClients(v *contract.Value) bool {
	if r := v.Reached(); r != nil && !r.Table {
		return g.readsWithLink(r) || reachesVariants(v) && slices.ContainsFunc(r.Variants, g.readsWithLink)
	}
	return v.Shape == contract.Extension || g.isObject(v.Pointee()) || v.Elem != nil && g.findsClients(v.Elem)
}

// readsWithLink reports whether the reader of r takes a link.
func (g *generator) readsWithLink(r *contract.Record) bool {
	takes, known := g.linked[r]
	if !known {
		g.linked[r] = false // a pointer that leads back here is not followed
		takes = slices.ContainsFunc(r.Flat(), func(v *contract.Value) bool { return !v.Loops && g.findsClients(v) })
		g.linked[r] = takes
	}
	return takes
}

// handedBack returns f's result and what its outputs point to.
func (f *function) handedBack() (all group) {
	if f.result != nil {
		all = append(all, f.result)
	}
	for _, p := range f.with(output) {
		all = append(all, p.pointee)
	}
	return all
}

// this returns the parameter that holds f's object, or nil.
func (f *function) this() *param {
	if f.This == nil {
		return nil
	}
	return f.params[f.This.Index]
}
