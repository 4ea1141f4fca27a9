package gogen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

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

// serving prepares functions for the side that serves them, and returns those that are no handle's methods.
func serving(functions []*function) []*function {
	for _, f := range functions {
		f.forServing()
		rival := func(other *function) bool {
			alike := f.reach(f.Call) == byHandle == (f.reach(other.Call) == byHandle)
			return other != f && alike && (other.listsExtensions() || other.goName == "Extensions")
		}
		f.onlyLookup = !slices.ContainsFunc(functions, rival)
	}
	return methodsOf(nil, functions)
}

// declareObject gives functions that are no object's somewhere to keep their extensions, if they have any.
func declareObject(functions []*function) body {
	if slices.ContainsFunc(functions, func(f *function) bool { return f.listsExtensions() && f.This == nil }) {
		return body{"object := cabi.Implement(link, impl)"}
	}
	return nil
}

// handleInterfaces returns those of the handles that some of a home's functions create.
func (g *generator) handleInterfaces(home *contract.Record, functions []*function) (decls body) {
	for _, h := range g.handlesAt(home) {
		decls.add(declareInterface(g.interfaceOf(h.decl, home.IsHostTable()), h.Name, methodsOf(h, functions)))
	}
	return decls
}

func declareInterface(iface, cName string, functions []*function) string {
	name, _, _ := strings.Cut(iface, "[")
	return comment(name+" implements a "+cName+" in Go.", borrowing) + interfaceType(strings.Replace(iface, "[P]", "[P any]", 1), methods(functions))
}

// unsupplied returns t without the fields in which C would keep an object's state.
func (g *generator) unsupplied(t *table) *table {
	rest := *t
	rest.data = lists.Filter(t.data, func(m *member) bool {
		return !g.isObject(t.Record) || m.Value != t.ThisField && (m.Meaning != spec.Context || len(m.Users) > 0)
	})
	return &rest
}

// serveTable returns the parameters that supply t's data, and the statements that serve it with impl.
func (g *generator) serveTable(t *table, version, size, life, thunks string) (data []variable, b body) {
	data, fill := g.fill(g.unsupplied(t), version)
	layout := []row{pair("Size", "size"), pair("Life", life)}
	if t.ThisField != nil {
		layout = append(layout, pair("This", "new("+offsetOf(t.ThisField)+")"))
	}
	if fill != nil {
		layout = append(layout, pair("Fill", block("func(p cabi.Address)", fill...)))
	}
	layout = append(layout, pair("Thunks", thunks))
	return data, body{size, "object := cabi.Implement(link, impl)", "return object.Serve(" + composite("cabi.Layout", layout...) + ")"}
}

// offerFunc returns the function that defers a call of serve, which takes first and then params, until C asks for the table.
func (g *generator) offerFunc(t *table, name, typeParams, serve string, first variable, params []variable) string {
	args, link := []string{first.name}, "link "
	for _, p := range params {
		args = append(args, p.name)
	}
	if first.name != "link" {
		params, link = append([]variable{first}, params...), ""
	}
	offer, result, as := block("func("+link+"*cabi.Link) (cabi.Address, error)", "return "+call(serve, args...)), "cabi.Offer", "in the form that is handed to the other side"
	if isAskedFor(t.Record) {
		offer, result, as = g.offering(t.Record, offer), "cabi.Extension", "as an extension"
	}
	return comment(name+" returns impl "+as+".") + block(signature("func "+name+typeParams, params, []variable{{"", result}}), "return "+offer)
}

// provider returns what a Go plugin needs to publish a table.
func (g *generator) provider(t *table) body {
	iface, serve := g.derived(t, "%sProvider"), g.derived(t, "Serve%s")
	decls := append(body{declareInterface(iface, t.Name, serving(t.functions))}, g.handleInterfaces(t.Record, t.functions)...)
	life, lasts := "cabi.Static", "as long as link"
	if t.IDs != nil {
		life, lasts = "cabi.Owned", "as long as what it extends"
	}
	if t.Object != nil && t.Object.Create != nil {
		life, lasts = "cabi.Owned", "until it is destroyed"
	}
	data, b := g.serveTable(t, g.apiRef("%sVersion"), declareSize(t.Record), life, thunks(t.functions))
	link, params := variable{"link", "*cabi.Link"}, append([]variable{{"impl", iface}}, data...)
	return append(decls,
		comment(fmt.Sprintf("%s returns a %s whose functions run impl. It lasts %s.", serve, t.Name, lasts))+
			block(signature("func "+serve, append([]variable{link}, params...), []variable{{"", "(cabi.Address, error)"}}), b...),
		g.offerFunc(t, g.derived(t, "Offer%s"), "", serve, link, params))
}

// hostedObject returns what a Go host needs to hand out a table of which there are many, or that is looked up.
func (g *generator) hostedObject(t *table) body {
	iface := g.interfaceOf(t.Struct, true)
	decls := append(body{declareInterface(iface, t.Name, serving(t.functions))}, g.handleInterfaces(t.Record, t.functions)...)
	version, size := g.hostedSize(t)
	data, b := g.serveTable(t, version, "size := "+size, "cabi.Hosted", "host.Watched("+thunks(t.functions)+")")
	host, params := variable{"host", "*bind.Host[P]"}, append([]variable{{"impl", iface}}, data...)
	all, serve := append([]variable{host}, params...), g.in(g.dir, "serve"+t.name, t.Info())
	if isAskedFor(t.Record) || t.Object != nil && t.Object.Create != nil {
		decls.add(g.offerFunc(t, g.in(g.dir, "Offer"+t.name, t.Info()), "[P any]", serve, host, params))
	}
	if !isAskedFor(t.Record) {
		var args []string
		for _, p := range all {
			args = append(args, p.name)
		}
		name, result, made := g.in(g.dir, "Serve"+t.name, t.Info()), "cabi.Address", body{"return " + call(serve, args...)}
		if g.opensAlone(t.Record) {
			result, made = "*"+g.nameOf(t), body{"p, err := " + call(serve, args...), "return " + call(g.ref(t, "New%s"), "host.Link", "p") + ", err"}
		}
		decls.add(comment(name+" returns a "+t.Name+" whose functions check each call and pass it on to impl, until its object's End. Make one for each party that impl must tell apart.") +
			block(signature("func "+name+"[P any]", all, []variable{{"", "(" + result + ", error)"}}), made...))
	}
	return append(decls, block(signature("func "+serve+"[P any]", all, []variable{{"", "(cabi.Address, error)"}}), append(body{"link := host.Link"}, b...)...))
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
