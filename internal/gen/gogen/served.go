package gogen

import (
	"fmt"
	"slices"
	"strconv"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// This file has what a handler does about objects and threads.

// forServing gives f the forms of the side that serves it, and returns f.
func (f *function) forServing() *function {
	s := server{f}
	if f.reach(f.Call).isMethod() {
		f.this().hidden = true
	}
	for _, p := range f.with(input) {
		if iface := s.implementation(p.Object); iface != "" && p.Dir == spec.In {
			p.form = &form{goType: iface, read: p.goName}
			f.implemented = append(f.implemented, p)
		}
	}
	if !s.hosted() {
		f.receiveClients(f)
	}
	if f.Kind == contract.PluginFunction {
		f.receiveClosures(f)
	}
	for _, m := range f.handedBack() {
		s.asReturned(m)
	}
	return f
}

// servingLink is the one that a server's objects belong to.
func (s server) servingLink() string {
	if s.hosted() {
		return "host.Link"
	}
	return "link"
}

// asReturned gives m, a result or an output, the form in which an implementation returns it.
func (s server) asReturned(m *member) {
	link, makes := s.servingLink(), m.Value == s.Makes && s.made(s.Call) != nil
	switch r := m.Pointee(); {
	case m == s.result && s.listsExtensions():
		s.params[m.ID.Index].hidden = true
		m.form = &form{goType: "[]cabi.Extension"}
	case m.Shape == contract.Extension, s.isTable(r) && !r.IsHostTable() && !s.hosted(), makes && r.IsHostTable() && s.hosted():
		m.form = &form{goType: "cabi.Offer", write: link + ".Serve(%[1]s)"}
	case makes && r == nil:
		m.form = &form{goType: s.implementation(m.Object), write: "cabi.NewHandle(" + link + ", %[1]s)"}
	}
}

// created returns address, which is that of a new object, having recorded what goes with it.
func (s server) created(address string) string {
	if s.Makes != nil && hasState(s.Makes.Object) {
		if s.made(s.Call) == nil {
			address = "cabi.Address(" + address + ")"
		}
		address = "made.Created(" + address + ")"
	}
	if s.made(s.Call) != nil && s.handle() != "0" {
		address = call("host.Link.MadeFor", s.pluginLink(), address)
	}
	return address
}

// listsExtensions reports whether f is a lookup that takes only an id. Its implementation
// then lists what it has, so that no table goes out under another's id.
func (f *function) listsExtensions() bool {
	other := func(v *contract.Value) bool { return v != f.Result.ID && (v != f.This || !f.reach(f.Call).isMethod()) }
	return f.Kind != contract.Callback && f.Result != nil && f.Result.Shape == contract.Extension && !slices.ContainsFunc(f.Args, other)
}

// implementation returns the interface behind o, which may be nil, if that is the server's own side's.
func (s server) implementation(o *contract.Object) string {
	if !s.isTracked(o) || (o.Provider == spec.HostSide) != s.hosted() {
		return ""
	}
	return s.interfaceOf(o.Type.Object(), s.hosted())
}

// interfaceOf refers to the one that implements a table or a handle. It is "" if that is in another host package.
func (g *generator) interfaceOf(d declared, hosted bool) string {
	switch {
	case !hosted:
		return g.ref(d, "%sProvider")
	case g.owners[d.Info()].Go.Host != g.dir:
		return ""
	}
	functions := []*contract.Call(nil)
	if h := g.handles[d.Info()]; h != nil {
		functions = h.home.Functions // one of its methods may return another handle
	} else if s, ok := d.(*spec.Struct); ok {
		functions = g.set.Record(s).Functions
	}
	name := g.in(g.dir, g.derived(d, "%s"), d.Info())
	if slices.ContainsFunc(functions, func(c *contract.Call) bool { return c.With(contract.Self) != nil }) {
		name += "[P]"
	}
	return name
}

// findObjects returns the look-ups of the objects that a call names, for the rest of its handler.
func (s server) findObjects(rest body) (b body) {
	refuse := "return " + s.fixedRefusal(s.Refused)
	if s.hosted() {
		refuse = "return host.Refuse(member, bind.DeadObject, " + s.handle() + ", " + s.fixedRefusal(s.Refused) + ")"
	}
	find := func(impl, object, iface string, p *param) {
		b.addf("%s, %s := cabi.Served[%s](%s, %s)", impl, object, iface, s.servingLink(), p.address())
		if p.Null == spec.NotNull || p.Value == s.This {
			b.when(object+" == nil", refuse)
		} else {
			b.when(object+" == nil && "+p.word+" != 0", refuse)
		}
	}
	switch r := s.reach(s.Call); {
	case r == byHandle:
		find("impl", "object", s.implementation(s.This.Object), s.this())
	case r.isMethod():
		find("impl", "object", s.interfaceOf(s.Table.Struct, s.hosted()), s.this())
	}
	for _, p := range s.implemented {
		object := "object"
		if p.Value != s.This {
			object = s.variable(p, "Object")
		}
		find(p.goName, object, p.form.goType, p)
	}
	if s.This != nil && !s.ownsObject() && rest.mentions("object") {
		b.add("object := link.Object(" + s.this().address() + ")")
	}
	if s.handle() != "0" && slices.ContainsFunc(s.with(input), func(p *param) bool { return mentions(p.form.read, "link") }) && rest.mentions("link") {
		b.add("link := " + s.pluginLink())
	}
	return b
}

// ownsObject reports whether the handler has looked up the object that the call is about.
func (s server) ownsObject() bool {
	return s.reach(s.Call).isMethod() || slices.Contains(s.implemented, s.this())
}

// run returns the end of a handler, given the arguments of the Go call.
func (s server) run(args []string) (b body) {
	target := s.implementer()
	if s.Kind != contract.Callback {
		target += "." + s.servedName()
	}
	if s.listsExtensions() {
		return body{"return cabi.Word(" + call("object.Extension", "cabi.String("+s.params[s.Result.ID.Index].address()+")", target) + ")"}
	}
	b = s.answer(call(target, args...))
	switch {
	case !s.destroys():
		return b
	case !s.goEnding.IsVerdict():
		return append(body{"defer object.End()"}, b...)
	}
	return body{block("word := func() cabi.Word", b...) + "()", block("if "+s.failed(), "return word"), "object.End()", "return word"}
}

// servedName is that of the Go method which serves f.
func (f *function) servedName() string {
	if f.listsExtensions() && f.onlyLookup {
		return "Extensions"
	}
	return f.goName
}

// offThread returns the condition under which a call is not on its thread.
func (s server) offThread() string {
	if s.Thread.Index == 0 {
		return "!host.OnThread()"
	}
	return fmt.Sprintf("!host.Link.Plays(%q)", s.Thread.Name)
}

// threadRefusal returns the statement that turns down a call that is off its thread.
func (s server) threadRefusal(answer contract.Answer) string {
	if s.Thread.Name == spec.MainThread.String() {
		return s.refuse("WrongThread", answer)
	}
	return "return " + call("host.RefuseOff", "member", strconv.Quote(s.Thread.Name), s.handle(), s.refusal(answer))
}
