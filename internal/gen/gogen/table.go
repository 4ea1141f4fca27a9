package gogen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// table is a struct of functions.
type table struct {
	*contract.Record
	name      string
	methods   cname.Scope // of its client
	functions []*function
	data      group // every other member, and the functions that Go cannot express
	formless  group // the members that Go leaves out
}

// isTable reports whether r, which may be nil, has a client.
func (g *generator) isTable(r *contract.Record) bool {
	return r != nil && r.Table && g.whyFormless(r) == ""
}

// table returns nil unless r has a client. Its data is at p.
func (g *generator) table(r *contract.Record) *table {
	if !g.isTable(r) {
		return nil
	}
	methods, params, nameMethod := cname.NewScope("Link"), cname.NewScope("p", "size", "object"), g.methodNamer()
	methods["Object"] = g.isObject(r)
	t := &table{Record: r, name: g.derived(r, "%s"), methods: methods}
	var data group
	for _, v := range r.Members {
		if f := g.function(g.set.Call(v.Field.Func())); f != nil && v.Role != contract.Reserved {
			if t.functions = append(t.functions, f); g.reach(f.Call) == byHandle {
				f.goName = nameMethod(f)
			} else {
				f.goName = methods.Claim(exported(v.Name))
			}
		} else if v.Role != contract.Reserved {
			m := fieldMember(v, "p")
			m.goName, m.source = methods.Claim(exported(v.Name)), params.Claim(g.local(cmp.Or(v.Name, "field")))
			data = append(data, m)
		}
	}
	g.shapeFields(data)
	for _, m := range data {
		if m.form == nil && !m.hidden {
			t.formless = append(t.formless, m)
		} else {
			t.data = append(t.data, m)
		}
	}
	return t
}

// shapeFields gives a table's data its forms. A context stays apart from its callback.
func (g *generator) shapeFields(data group) {
	for _, m := range data {
		m.outlives = true
	}
	g.shape(lists.Filter(data, func(m *member) bool { return m.Role != contract.Context }))
	g.shape(lists.Filter(data, func(m *member) bool { return m.Role == contract.Context }))
}

// takesSelf reports whether a client of r must be told the handle.
func takesSelf(r *contract.Record) bool { return r.Handle != nil && r.SelfField == nil }

// client returns the type through which Go calls a table.
func (g *generator) client(t *table) body {
	fields, params := []row{pair("table", "cabi.Table")}, "link *cabi.Link, p cabi.Address"
	open := body{block("if p == 0", "return nil"), "c = &" + t.name + "{table: cabi.Table{Link: link, Address: p}}"}
	if !t.Trusted {
		open.add(visit("link", t.Name, false))
	}
	if f := t.data.of(t.SizeField); f != nil {
		open.add("c.table.Open(" + f.count() + ", " + sizeOf(t.Record) + ")")
	} else {
		open.addf("c.table.Open(%s, %[1]s)", sizeOf(t.Record))
	}
	if t.Handle != nil {
		fields = append(fields, pair("self", g.plainType(t.Handle)))
		if takesSelf(t.Record) {
			params += ", self " + g.plainType(t.Handle)
			open.add("c.self = self")
		} else {
			open.add("c.self = " + t.data.of(t.SelfField).form.read)
		}
	}
	if g.takesOwner(t.Record) {
		params += ", on *cabi.Object"
		open.add("c.table.Object = on")
	} else if g.isObject(t.Record) {
		open.add("c.table.Object = link.Object(p)")
	}
	if t.ThisField != nil {
		fields = append(fields, pair("this", "cabi.Address"))
		open.add("c.this = " + fieldMember(t.ThisField, "p").address())
	}
	constructor, method := g.derived(t, "New%s"), "func (c *"+t.name+") "
	decls := body{
		g.doc(t.name+" calls a "+t.Name+".", t.Info(), prose.Record(t.Record), "A method whose member the table lacks returns an error that wraps cabi.ErrAbsent.") +
			block("type "+t.name+" struct", columns(fields)...),
		comment(constructor+" returns a client of the table at p, or nil if p is NULL.") +
			block(fmt.Sprintf("func %s(%s) (c *%s)", constructor, params, t.name), append(open, "return c")...),
		comment("Link returns the link that calls go through.") + block(method+"Link() *cabi.Link", "return c.table.Link"),
	}
	if g.isObject(t.Record) {
		decls.add(objectMethod(t.name, "c.table.Object"))
	}
	if takesSelf(t.Record) {
		taken := cname.Scope{}
		for _, f := range t.Fields {
			taken[exported(f.Name)] = true
		}
		decls.add(comment("Self returns the handle that calls pass.") + block(method+taken.Claim("Self")+"() "+g.plainType(t.Handle), "return c.self"))
	}
	for _, m := range t.formless {
		g.gap(m.Pos, t.Name+"."+m.Name, isLeftOut, "Go has no form for it")
	}
	var inClient group
	for _, m := range t.data {
		field := fieldMember(m.Value, "c.table.Address")
		field.goName = m.goName
		inClient = append(inClient, field)
	}
	g.shapeFields(inClient)
	for _, m := range inClient {
		if m.Role != contract.OwnSize && m.Value != t.ThisField {
			decls.add(g.getter(t, m))
		}
	}
	return slices.Concat(decls, g.clientMethods("c *"+t.name, methodsOf(nil, t.functions), t.methods), g.handleClients(t.Record, t.functions))
}

// holds returns the condition under which a client's table has a field, and those that go with it.
func holds(field *contract.Value) string {
	return "c.table.Holds(" + byTarget(func(t int) int { return field.SizeNeeded[t] }) + ")"
}

// withLink returns code, after declaring the variable link if it uses that.
func withLink(link string, code ...string) body {
	if body(code).mentions("link") {
		return append(body{"link := " + link}, code...)
	}
	return code
}

func (g *generator) getter(t *table, m *member) string {
	subject, note := t.Name+"."+m.Name, ""
	switch {
	case m.Field.Func() != nil:
		note = g.noCall(m.Callback)
	case m.Context != nil:
		g.gap(m.Pos, subject, "lacks its context", "each of a table's fields has a method of its own; use "+m.Context.Name+" with it")
	default:
		g.noteRaw(t.Name, m)
	}
	var b body
	results, zero := []variable{{"v", m.form.goType}}, "return v"
	if m.form.fallible {
		results, zero = append(results, variable{"err", "error"}), "return v, nil"
	}
	if m.Field.Since != t.Since || !t.Trusted || t.Object != nil && t.Object.Destroy != nil {
		b.when("!"+holds(m.Value), strings.Replace(zero, "nil", "c.table.Err()", 1))
	} else {
		results = unnamed(results)
	}
	if !t.Trusted && m.form.follows {
		b.add(visit("c.table.Link", subject, m.form.fallible))
	}
	for _, check := range m.Checks { // a NULL reads as empty
		if condition, why := m.outOfRange(check.Rule); condition != "" {
			results[0].name = "v"
			b.when(condition, strings.Replace(zero, "nil", malformed(t.Name+"."+why), 1))
		}
	}
	return g.doc(m.goName+" returns "+subject+".", m.Field.Info(), note) +
		block(signature("func (c *"+t.name+") "+m.goName, nil, results), append(b, withLink("c.table.Link", "return "+m.form.read)...)...)
}

// fill returns the parameters that supply a table's data, and the statements that
// write it to the size bytes at p. What it points to lasts for good, as a table may, unless
// the spec ties it to the object.
func (g *generator) fill(t *table, version string) (params []variable, b body) {
	for _, m := range t.data {
		value := g.supplied(m, version)
		switch {
		case m.hidden && m.Role == contract.Counter: // it is written with its array
			continue
		case m.Supply == contract.Handle: // each plugin's copy gets its own
			continue
		case m.Role == contract.OwnSize:
			value = m.form.goType + "(size)"
		case value == "":
			value = m.value()
			params = append(params, variable{value, m.form.goType})
		}
		kept := forProcess
		if m.Lasts == spec.ForObject && g.isObject(t.Record) {
			kept = keeper{code: "object.Kept()"}
		}
		write := body{m.store(kept.encode(m, value))}
		for _, sibling := range m.companions(kept.arena(m.Value)) {
			write.add(sibling.store(sibling.encoded))
		}
		if m.Field.Since != t.Since {
			b.when("size >= "+byTarget(func(t int) int { return m.SizeNeeded[t] }), write...)
		} else {
			b.add(write...)
		}
	}
	return params, b
}

// methods returns the interface methods that serve functions.
func methods(functions []*function) (all body) {
	for _, f := range functions {
		all.add(f.describe(f.servedName(), "serves") + server{f}.signature(f.servedName()))
		if f.ComputesAnswer() {
			all.add(comment(f.goName+"Refusal returns what a refused "+f.Subject+" gives. Thread: any.") + f.goName + "Refusal() " + f.result.form.goType)
		}
	}
	return all
}

func interfaceType(head string, methods body) string {
	if len(methods) == 0 {
		return "type " + head + " interface{}"
	}
	return block("type "+head+" interface", strings.Join(methods, "\n\n"))
}

func thunks(functions []*function) string {
	if len(functions) == 0 {
		return "nil"
	}
	var all body
	for _, f := range functions {
		all.add(server{f}.thunk())
	}
	return "[]cabi.Thunk{\n" + strings.Join(all, "\n") + "\n}"
}

const borrowing = "Strings and structs are copies, but a slice of bytes or numbers is C's own memory, and lasts only for the call."
