package gogen

import (
	"slices"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// handle is an object that is no table, and whose functions Go makes its methods.
type handle struct {
	*contract.Object
	decl declared
	api  *contract.API
	home *contract.Record // the table whose functions create it, or nil for exports
}

// findHandles picks those that one table, or one API's exports, create. Any other
// stays an address of its own type, and an ordinary argument.
func (g *generator) findHandles() {
	g.handles = map[*spec.Item]*handle{}
	for _, api := range g.set.APIs {
		for _, o := range api.Objects {
			if s := o.Type.Pointee().Struct(); len(o.Create) == 0 || s != nil && !s.Opaque || !g.named(o.Type.Object()) {
				continue
			}
			h := &handle{o, o.Type.Object(), api, o.Create[0].Table}
			isInField := func(c *contract.Call) bool { return c.ThisFrom == contract.FromField }
			if !slices.ContainsFunc(o.Create, h.isAway) && !slices.ContainsFunc(o.Methods, isInField) &&
				(h.home == nil || g.isTable(h.home) && g.owners[h.home.Info()] == api) {
				g.handles[h.decl.Info()] = h
			}
		}
	}
}

// isAway reports whether c is declared apart from the functions that create h.
func (h *handle) isAway(c *contract.Call) bool {
	return c.Table != h.home || c.Table == nil && !slices.Contains(h.api.Exports, c)
}

// handleOf returns the handle that a value of type t is, or nil.
func (g *generator) handleOf(t *spec.Type) *handle {
	if d := t.Object(); d != nil {
		return g.handles[d.Info()]
	}
	return nil
}

// handlesAt returns those of the current API that a table creates or, for nil, its exports.
func (g *generator) handlesAt(home *contract.Record) (all []*handle) {
	for _, o := range g.api.Objects {
		if h := g.handleOf(o.Type); h != nil && h.home == home {
			all = append(all, h)
		}
	}
	return all
}

// handleField is a field of a handle's client, with its value in a function that creates one.
type handleField struct{ name, goType, value string }

func (g *generator) handleFields(h *handle) []handleField {
	object := handleField{"state", "*cabi.Object", "made"}
	if h.home == nil {
		return []handleField{{"entries", g.apiRef("%sEntryPoints"), "entries"}, {"link", "*cabi.Link", "link"}, object}
	}
	fields := []handleField{{"table", "cabi.Table", "c.table"}}
	if h.home.Handle != nil {
		fields = append(fields, handleField{"self", g.plainType(h.home.Handle), "c.self"})
	}
	return append(fields, object)
}

// methodsOf returns those of functions that are methods of h or, for nil, of no handle.
func methodsOf(h *handle, functions []*function) []*function {
	return lists.Filter(functions, func(f *function) bool {
		if f.reach(f.Call) != byHandle {
			return h == nil
		}
		return f.handleOf(f.This.Type) == h
	})
}

// handleClients returns the types of the handles that some of a home's functions create.
func (g *generator) handleClients(home *contract.Record, functions []*function) (decls body) {
	for _, h := range g.handlesAt(home) {
		name, own := g.nameOf(h.decl), methodsOf(h, functions)
		var fields []row
		for _, field := range g.handleFields(h) {
			fields = append(fields, pair(field.name, field.goType))
		}
		decls.add(g.doc(name+" calls a "+h.Name+" that "+h.Create[0].Subject+" has created.", h.decl.Info())+block("type "+name+" struct", columns(fields)...),
			objectMethod(name, "c.state"))
		decls.add(g.clientMethods("c *"+name, own, takenBy(own))...)
	}
	return decls
}

// methodNamer returns a function that names the methods of a home's handles, each in a scope of its own.
func (g *generator) methodNamer() func(*function) string {
	scopes := map[*contract.Object]cname.Scope{}
	return func(f *function) string {
		o := f.This.Object
		if scopes[o] == nil {
			scopes[o] = cname.NewScope("Object")
		}
		h := g.handleOf(o.Type)
		return scopes[o].Claim(exported(cname.TrimPrefix(stem(h.api, f.Name), g.stems[h.decl.Info()])))
	}
}

// handleInterfaces returns those of the handles that some of a home's functions create.
func (g *generator) handleInterfaces(home *contract.Record, functions []*function) (decls body) {
	for _, h := range g.handlesAt(home) {
		decls.add(declareInterface(g.interfaceOf(h.decl, home.IsHostTable()), h.Name, methodsOf(h, functions)))
	}
	return decls
}
