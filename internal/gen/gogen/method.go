package gogen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/spec/cname"
)

// forCalling gives f the forms of the side that calls it, and returns f.
func (f *function) forCalling() *function {
	if f.reach(f.Call).isMethod() {
		f.this().hidden = true
	}
	for _, p := range f.with(input) {
		if h := f.handleOf(p.Type); h != nil {
			p.form = &form{goType: "*" + f.nameOf(h.decl), write: writeObject}
		}
	}
	for _, m := range f.handedBack() {
		f.asReceived(m)
	}
	return f
}

// asReceived gives m, a result or an output, the form in which a caller gets it.
func (f *function) asReceived(m *member) {
	switch h := f.handleOf(m.Type); {
	case f.Kind == contract.Callback:
	case m.Shape == contract.Extension && f.object() != "":
		m.form.read = found(m, "object")
	case f.opensAlone(m.Pointee()):
		m.form = f.clientForm(m, "cabi.Probe("+m.address()+")")
	case h != nil && m.Value == f.Makes:
		var values []string
		for _, field := range f.handleFields(h) {
			values = append(values, field.name+": "+field.value)
		}
		m.form = &form{goType: "*" + f.nameOf(h.decl), read: list("&"+f.nameOf(h.decl)+"{", values, "}")}
	}
}

// object returns the *cabi.Object that a caller reaches f through, or "".
func (f *function) object() string {
	switch f.reach(f.Call) {
	case byHandle:
		return "c.state"
	case byArgument:
		return f.this().goName + ".Object()"
	}
	if f.isObject(f.Table) {
		return "c.table.Object"
	}
	return ""
}

// thisWord returns what a method passes as its object.
func (f *function) thisWord() string {
	switch f.reach(f.Call) {
	case byTable:
		return "c.table.Address"
	case byField:
		return "c.this"
	}
	return "object.Address"
}

// takesLink reports whether the Go function that calls f is told the link.
func (f *function) takesLink() bool { return f.Table == nil && f.reach(f.Call) != byHandle }

// receiverParts declares those that code uses.
func (c *caller) receiverParts(code body) (b body) {
	switch {
	case !c.hasObject(c.Call) || !code.mentions("object"):
	case c.This == nil || c.reach(c.Call) != unreached:
		b.add("object := " + c.object())
	default:
		b.add("object := link.Object(cabi.Address(" + strings.TrimPrefix(c.words[c.This.Index], "cabi.Word(") + ")")
	}
	switch {
	case c.Kind == contract.Callback:
		return append(body{block("if f.Owner != nil", "link = f.Owner")}, b...)
	case c.Table != nil && slices.Concat(b, code).mentions("link"):
		return append(body{"link := c.table.Link"}, b...)
	case c.Table == nil && !c.takesLink():
		return append(body{"link, entries := c.link, c.entries"}, b...)
	}
	return b
}

// tracksObjects reports whether a call can fail because of an object or an extension.
func (f *function) tracksObjects() bool {
	mortal := func(o *contract.Object) bool { return f.isTracked(o) && (o.Destroy != nil || o.Stages != nil) }
	return f.Result != nil && f.Result.Shape == contract.Extension || f.reach(f.Call) == byArgument || f.reach(f.Call) == byHandle ||
		f.Table != nil && mortal(f.Table.Object) || slices.ContainsFunc(f.Args, func(v *contract.Value) bool { return mortal(v.Object) })
}

// enter returns what comes before the arguments are made: the checks of the object and the indexes.
func (c *caller) enter() (steps []step) {
	if r := c.reach(c.Call); r == byHandle || r == byArgument {
		steps = append(steps, step{code: fmt.Sprintf("object.Usable(%q, link)", c.Subject), fallible: true})
	}
	steps = append(steps, c.checkStage()...)
	switch {
	case c.mayBeLeftOut():
		steps = append(steps, step{code: block("if "+c.absent(), append(c.spell(c.leave()), "return nil")...)})
	case c.Kind == contract.Export && c.isOptional():
		steps = append(steps, c.leaveIf(c.absent(), fmt.Sprintf("cabi.MissingExportError(%q)", c.Subject)))
	}
	for _, index := range c.Indexes {
		if count, p := c.tableCount(index), c.params[index.Index]; count != "" && !p.hidden {
			outside := fmt.Sprintf("%s && cabi.Outside(%s, %s)", holds(index.Below), p.goName, count)
			steps = append(steps, c.leaveIf(outside, malformed(c.Subject+": "+index.Name+" is not below "+index.Below.Name)))
		}
	}
	return steps
}

// part returns the statement that marks the calling thread, if f belongs on a named one.
func (f *function) part() body {
	if f.Thread == nil || f.Thread.Index == 0 || f.Kind == contract.HostFunction {
		return nil
	}
	return body{fmt.Sprintf("defer link.Play(%q).End()", f.Thread.Name)}
}

// tableCount reads the field that an index must stay below, if that is in f's own table.
func (f *function) tableCount(index *contract.Value) string {
	if index.Below == nil || index.Below.Holder != f.Table {
		return ""
	}
	return fieldMember(index.Below, "c.table.Address").count()
}

// absent returns the condition under which the other side has left f out.
func (f *function) absent() string {
	if f.Table != nil {
		return "c.table.Omits(" + offsetOf(f.Slot) + ")"
	}
	return "entries." + f.field + " == 0"
}

// clientMethods returns the methods of receiver that call functions, and those that go with them.
func (g *generator) clientMethods(receiver string, functions []*function, names cname.Scope) (decls body) {
	for _, f := range functions {
		f.forCalling()
	}
	for _, f := range functions {
		f.noteGaps()
		decls.add(f.methods(receiver)...)
		if f.isOptional() && f.Table != nil {
			name := names.Claim("Has" + f.goName)
			decls.add(comment(name+" reports whether "+f.Subject+", which is optional, can be called.") +
				block("func ("+receiver+") "+name+"() bool", "return c.table.Func("+offsetOf(f.Slot)+") != 0"))
		}
		if f.Lists != nil {
			decls.add(f.lister(receiver, functions, names)...)
		}
	}
	return decls
}

// notes returns what f's comment says of its part in an object's life.
func (f *function) notes(calling bool) string {
	notes := []string{prose.Role(f.Call)}
	if calling && slices.ContainsFunc(f.stops(), func(stop string) bool { return stop != "" }) {
		notes = append(notes, "It first stops what was started.")
	}
	if calling && f.mayBeLeftOut() {
		notes = append(notes, "If the other side has left it out, there is nothing to do.")
	}
	return strings.Join(notes, " ")
}

func takenBy(functions []*function) cname.Scope {
	names := cname.NewScope()
	for _, f := range functions {
		names[f.goName], names[f.field] = true, true
	}
	return names
}

func objectMethod(client, object string) string {
	return comment("Object returns what is known of the object that c calls, or nil for nil.") +
		block("func (c *"+client+") Object() *cabi.Object", block("if c == nil", "return nil"), "return "+object)
}
