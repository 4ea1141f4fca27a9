package gogen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/lists"
	"abikit/internal/spec"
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

// isOptional reports whether the spec lets the other side leave f out.
func (f *function) isOptional() bool {
	return f.Kind == contract.Export && !required(f.Call) || f.Table != nil && f.Slot.Null == spec.Nullable
}

// mayBeLeftOut reports whether f is a step in a life that the other side need not have, and is then done.
func (f *function) mayBeLeftOut() bool {
	isStep := f.Entry != spec.NoEntry && f.Entry != spec.InfoEntry && f.Entry != spec.CreateEntry
	return isStep && (f.isOptional() || f.Table != nil && f.Since != f.Table.Since) && f.onlyActs()
}

// onlyActs reports whether an error is all that a caller gets.
func (f *function) onlyActs() bool {
	return !f.hasOutputs() && (f.result == nil || f.goEnding.IsVerdict())
}

// stage returns the place of a start or a stop among its object's stages, or -1.
func (f *function) stage() int {
	if f.reach(f.Call) == unreached || !f.isTracked(f.This.Object) {
		return -1
	}
	return slices.IndexFunc(f.This.Object.Stages, func(s contract.Stage) bool { return s.Start == f.Call || s.Stop == f.Call })
}

// checkStage refuses a start or a stop that is out of turn. A destroy makes the stops that are due.
func (c *caller) checkStage() (steps []step) {
	for i, stop := range slices.Backward(c.stops()) {
		if stop != "" {
			due := fmt.Sprintf("if object.Reached(%d) && !object.Ended()", i+1)
			steps = append(steps, step{code: block(due, c.spell([]step{{code: "c." + stop + "()", fallible: true}})...)})
		}
	}
	i := c.stage()
	if i < 0 {
		return steps
	}
	stages := c.This.Object.Stages
	least, most, rule := i, i, c.Subject+" was called already"
	if c.Entry == spec.StopEntry {
		later := stages[i+1:]
		least, most, rule = i+1, len(stages), c.Subject+" must follow "+stages[i].Start.Name
		if next := slices.IndexFunc(later, func(s contract.Stage) bool { return s.Stop != nil }); next >= 0 {
			most, rule = i+1+next, rule+", or "+later[next].Stop.Name
		}
	} else if i > 0 {
		rule = c.Subject + " must follow " + stages[i-1].Start.Name + ", and not be in effect"
	}
	return []step{{code: fmt.Sprintf("object.Between(%d, %d, %q)", least, most, rule), fallible: true}}
}

// stops names, if f destroys its receiver, the method that stops each stage, or has "" for it.
func (f *function) stops() (all []string) {
	if r := f.reach(f.Call); f.Entry == spec.DestroyEntry && (r == byTable || r == byHandle) {
		for _, stage := range f.This.Object.Stages {
			all = append(all, f.plainMethod(stage.Stop))
		}
	}
	return all
}

// begin returns the step that records m as the object that the call has created. Where Go has
// a value for the object, NULL is a failure.
func (c *caller) begin(m *member) step {
	if c.made(c.Call) == nil {
		return step{code: "made.Created(" + m.address() + ")"}
	}
	return step{code: fmt.Sprintf("made.Begin(%q, %s)", c.Subject, m.address()), fallible: true}
}

// leave returns what a call that has succeeded means for its object.
func (c *caller) leave() []step {
	switch i, o := c.stage(), c.made(c.Call); {
	case i >= 0 && c.Entry == spec.StartEntry:
		return []step{{code: "object.Reach(" + strconv.Itoa(i+1) + ")"}}
	case i >= 0:
		return []step{{code: "object.Reach(" + strconv.Itoa(i) + ")"}}
	case c.destroys():
		return []step{{code: "object.End()"}}
	case o != nil && c.plainMethod(o.Destroy) != "":
		made := lists.Find(c.handedBack(), func(m *member) bool { return m.Value == c.Makes })
		if made != nil && made.form.whyRaw == "" {
			return []step{{code: "made.DestroyWith(" + made.goName + "." + c.plainMethod(o.Destroy) + ")"}}
		}
	}
	return nil
}

// plainMethod names the method of c's own object that calls it, if that takes nothing and gives only an error.
func (g *generator) plainMethod(c *contract.Call) string {
	if c == nil || g.reach(c) != byTable && g.reach(c) != byHandle || len(c.Args) > 1 {
		return ""
	}
	if f := g.namedFunction(c); f != nil && f.onlyActs() {
		return f.goName
	}
	return ""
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
