package gogen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// table is a struct of functions.
type table struct {
	*spec.Struct
	name      string
	size      int
	functions []*function
	data      []*tableField // every other member, and the functions that Go cannot express
	self      *spec.Type    // the handle that its functions take, if any
}

type tableField struct {
	*member
	item        *spec.Item
	offset, end int
	local       string
}

// table returns nil unless s is a table that is laid out alike on every target.
func (g *generator) table(s *spec.Struct) *table {
	if !s.IsTable() || s.Union || !g.bound(s) || g.layoutOf(s) == nil {
		return nil
	}
	layout := g.layoutOf(s)
	t := &table{Struct: s, name: g.derived(s.Info(), "%s"), size: layout.Size}
	methods, params := newScope("Link"), newScope(append(locals, "p", "size")...)
	for i, f := range s.Fields {
		at := layout.Fields[i]
		if sig := f.Func(); sig != nil && f.Meaning != spec.Reserved {
			if fn := g.function(s.Name+"."+f.Name, f.Info(), sig); fn != nil {
				fn.goName, fn.offset, fn.optional = methods.claim(exported(f.Name)), at.Offset, f.Null == spec.Nullable
				if s.Provider == spec.HostSide {
					fn.self = fn.take(spec.Self)
				}
				if fn.self != nil {
					t.self = fn.self.Type
				}
				t.functions = append(t.functions, fn)
				continue
			}
		}
		m := fieldMember(f, at.Offset)
		if f.Meaning == spec.Reserved || f.Bitfield || !g.shape(group{m}) {
			continue
		}
		m.goName = methods.claim(exported(f.Name))
		t.data = append(t.data, &tableField{m, f.Info(), at.Offset, at.End(), params.claim(g.local(f.Name))})
	}
	return t
}

func (t *table) fieldWith(meaning spec.Meaning) *tableField {
	for _, f := range t.data {
		if f.Meaning == meaning {
			return f
		}
	}
	return nil
}

// supplied returns the data that whoever implements the table must state.
func (t *table) supplied() []*tableField {
	return slices.DeleteFunc(slices.Clone(t.data), func(f *tableField) bool {
		return slices.Contains([]spec.Meaning{spec.Self, spec.Size, spec.Packed, spec.Major, spec.Minor}, f.Meaning)
	})
}

// takesSelf reports whether a client must be told the handle.
func (t *table) takesSelf() bool { return t.self != nil && t.fieldWith(spec.Self) == nil }

// client returns the type through which Go calls a table.
func (g *generator) client(t *table) []jen.Code {
	fields := []jen.Code{src("table cabi.Table")}
	params := []jen.Code{src("link *cabi.Link, p cabi.Address")}
	var size jen.Code = jen.Lit(t.size)
	if f := t.fieldWith(spec.Size); f != nil {
		size = src("int($)", f.form.read)
	}
	values := []jen.Code{src("table: cabi.Table{Link: link, Address: p, Size: $}", size)}
	if t.self != nil {
		fields = append(fields, src("self $", g.plainType(t.self)))
		if t.takesSelf() {
			params, values = append(params, src("self $", g.plainType(t.self))), append(values, src("self: self"))
		} else {
			values = append(values, src("self: $", t.fieldWith(spec.Self).form.read))
		}
	}
	open := g.derived(t.Info(), "New%s")
	decls := []jen.Code{
		g.doc(t.name+" calls a "+t.Name+".", t.Info(), "A method whose member the table lacks returns a *cabi.TooOldError.").
			Type().Id(t.name).Struct(fields...),
		comment(open+" returns a client of the table at p, or nil if p is NULL.").Add(src("func $($) *$", open, params, t.name)).Block(
			jen.If(src("p == 0")).Block(src("return nil")),
			src("return &$$", t.name, lines(values...))),
		comment("Link returns the link that calls go through.").Add(src("func (c *$) Link() *cabi.Link { return c.table.Link }", t.name)),
	}
	if t.takesSelf() {
		decls = append(decls, comment("Self returns the handle that calls pass.").
			Add(src("func (c *$) $() $ { return c.self }", t.name, t.selfMethod(), g.plainType(t.self))))
	}
	for _, f := range t.data {
		if !f.hidden && !f.form.fallible {
			decls = append(decls, g.getter(t, f))
		}
	}
	trusted := g.trusted(t)
	for _, f := range t.functions {
		c := caller{
			generator: g, function: f,
			certain: trusted && f.item.Since == t.Since && !f.optional,
			wary:    !trusted && f.followsResult(),
		}
		decls = append(decls, g.doc(f.goName+" calls "+f.cName+".", f.item, f.notes()...).
			Add(src("func (c *$) $$", t.name, f.goName, c.declaration())))
	}
	return decls
}

// trusted reports whether only plugins call t. A host must hear of every fault, so
// each of its calls has an error.
func (g *generator) trusted(t *table) bool {
	return t.Provider == spec.HostSide && g.hasLoad() && !slices.ContainsFunc(g.api.Decls, func(d spec.Decl) bool {
		e, ok := d.(*spec.Export)
		return ok && e.Func.Result.Type.Pointee() != nil && e.Func.Result.Type.Pointee().Struct() == t.Struct
	})
}

// selfMethod names the client's accessor of the handle.
func (t *table) selfMethod() string {
	taken := scope{}
	for _, f := range t.Fields {
		taken[exported(f.Name)] = true
	}
	return taken.claim("Self")
}

func (g *generator) getter(t *table, f *tableField) jen.Code {
	var b body
	result := f.form.goType
	if f.item.Since != t.Since || !g.trusted(t) {
		result = src("(v $)", result)
		b.when(src("!c.table.Holds($)", f.end), src("return v"))
	}
	inTable := &member{Value: f.Value, name: f.name, at: plus(src("c.table.Address"), f.offset)}
	g.shape(group{inTable})
	b.add("return $", inTable.form.read)
	var notes []string
	if f.Type.Kind == spec.Pointer && f.Type.Callback() != nil {
		notes = append(notes, inexpressible)
	}
	return g.doc(f.goName+" returns "+t.Name+"."+f.name+".", f.item, notes...).
		Add(src("func (c *$) $() $", t.name, f.goName, result)).Block(b...)
}

// fill returns the parameters that supply a table's data, and the statements that
// write it to the size bytes at p.
func (g *generator) fill(t *table, version jen.Code) (params []jen.Code, b body) {
	for _, f := range t.supplied() {
		params = append(params, src("$ $", f.local, f.form.goType))
	}
	for _, f := range t.data {
		var value jen.Code
		switch f.Meaning {
		case spec.Self:
			continue
		case spec.Size:
			value = src("$(size)", f.form.goType)
		case spec.Packed:
			value = version
		case spec.Major:
			value = src("$($.Major)", f.form.goType, version)
		case spec.Minor:
			value = src("$($.Minor)", f.form.goType, version)
		default:
			value = jen.Id(f.local)
		}
		write := statements(server{generator: g, function: &function{cName: t.Name + "." + f.name}}.handOver(f.member, value))
		if f.item.Since != t.Since {
			b.when(src("size >= $", f.end), write...)
		} else {
			b = append(b, write...)
		}
	}
	return params, b
}

// methods returns the interface methods that serve functions.
func (g *generator) methods(functions []*function) (all []jen.Code) {
	for i, f := range functions {
		if i > 0 {
			all = append(all, jen.Empty())
		}
		all = append(all, g.doc(f.goName+" serves "+f.cName+".", f.item, f.notes()...).
			Id(f.goName).Add(server{generator: g, function: f}.signature()))
	}
	return all
}

const borrowing = "Strings and structs are copies, but a slice of bytes or numbers is C's own memory, and lasts only for the call."

// provider returns what a Go plugin needs to publish a table.
func (g *generator) provider(t *table) []jen.Code {
	iface, serve := g.derived(t.Info(), "%sProvider"), g.derived(t.Info(), "Serve%s")
	var thunks []jen.Code
	for _, f := range t.functions {
		g.receiveClients(f)
		g.receiveClosures(f)
		thunks = append(thunks, server{generator: g, function: f, target: src("impl.$", f.goName)}.thunk())
	}
	params, fill := g.fill(t, g.apiRef("%sVersion"))
	var b body
	b.add("const size = $", t.size)
	b.add("p, err := link.NewTable(size, []cabi.Thunk$)", lines(thunks...))
	b.when(src("err != nil"), src("return 0, err"))
	b = append(append(b, fill...), src("return p, nil"))
	params = append([]jen.Code{src("impl $", iface)}, params...)
	args := []jen.Code{src("link, impl")}
	for _, f := range t.supplied() {
		args = append(args, jen.Id(f.local))
	}
	offer := g.derived(t.Info(), "Offer%s")
	return []jen.Code{
		comment(iface+" implements a "+t.Name+" in Go.", borrowing).Type().Id(iface).Interface(g.methods(t.functions)...),
		comment(serve + " returns a " + t.Name + " whose functions run impl. It lasts as long as link.").
			Add(src("func $(link *cabi.Link, $) (cabi.Address, error)", serve, params)).Block(b...),
		comment(offer + " returns impl in the form that a plugin publishes.").
			Add(src("func $($) cabi.Offer", offer, params)).Block(
			src("return func(link *cabi.Link) (cabi.Address, error) { return $($) }", serve, args)),
	}
}
