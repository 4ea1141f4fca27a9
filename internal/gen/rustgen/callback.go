package rustgen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// whyNoClosure returns "" if a closure can stand for the function pointer v.
func (g *generator) whyNoClosure(v *contract.Value) string {
	own := v.Callback.With(contract.OwnContext)
	switch {
	case own == nil && v.Context == nil && v.Place == nil: // one that captures nothing will do
	case own == nil || v.Context == nil || own.Type.Pointee() == nil || v.Context.Type.Pointee() == nil:
		return "no context goes with it"
	}
	if g.serving[v.Callback] {
		return "it takes a function of its own type"
	}
	return whyUnbound(v.Callback)
}

func (g *generator) callbackParam(f *function, p *param, v *contract.Value) (why string) {
	p.form, p.mode = &form{Value: v, kind: coded, optional: v.Null == spec.Nullable}, callback
	switch {
	case v.Dir != spec.In:
		return "the callee writes through it"
	case f.served:
		p.optional = v.Null != spec.NotNull
		p.form.name, why = g.foreign(v)
		return why
	case v.Releases:
		p.mode, p.form.name = token, "crate::Registration<"+g.rawType(v.Type, "raw::")+">"
		return ""
	}
	return g.whyNoClosure(v)
}

// isRegistered reports whether a closure is later named by its C function, to release it.
func isRegistered(v *contract.Value) bool { return v.Releasable && term(v.Lasts) == kept }

// The terms for which the other side has a closure, as rt names them.
const (
	lent = "Lent"
	once = "Once"
	kept = "Kept"
)

func term(l spec.Lifetime) string {
	switch l {
	case spec.ForCall:
		return lent
	case spec.UntilCalled:
		return once
	}
	return kept
}

// closure is one way to take a closure for a callback type.
type closure struct {
	*contract.Call
	term  string
	place int // among the callbacks that share a context
}

// exclusive reports whether it is an FnMut, which only one thread calls.
func (c closure) exclusive() bool { return c.term == lent && c.onMain() }

// stateless reports whether it gets no context, and so can capture nothing.
func (c closure) stateless() bool { return c.With(contract.OwnContext) == nil }

func (c closure) onMain() bool { return c.Thread != nil && c.Thread.Index == 0 }

// closureShim returns the bound of a closure's type, and the name of the C function that calls it.
func (g *generator) closureShim(c closure) (bound, shim string, s *server) {
	s = g.server(c.Call)
	g.serving[c.Call] = true
	g.resolve(s.function, asStated)
	delete(g.serving, c.Call)
	_, types := s.signature()

	trait, context := "Fn", ""
	if !c.stateless() {
		context = s.params[c.With(contract.OwnContext).Index].name
	}
	s.target, s.prologue = "closure", line("let closure = rt::closure::<F>(%s, %d)?;", context, c.place)
	switch {
	case c.stateless():
		s.prologue = code{"let closure = rt::stateless::<F>();"}
	case c.exclusive():
		trait, s.prologue = "FnMut", code{fmt.Sprintf("let closure = rt::closure::<RefCell<F>>(%s, %d)?;", context, c.place), "let closure = &mut *closure.borrow_mut();"}
	case c.term == once:
		trait, s.prologue = "FnOnce", line("let closure = rt::closure_once::<F>(%s, %d)?;", context, c.place)
	}
	if host := g.hostTable(g.api); host != nil && c.term != lent {
		types, s.leading = slices.Insert(types, 0, g.tableType(host, "", s.thread)), []string{"host_table"}
		s.prologue.add("let host_table = %s::linked(rt::host::<raw::%s>());", g.ref(host.Struct, ""), g.rawName(host.Struct))
	}
	bound = call(trait, types...) + arrow(g.returns(s.function, s.valueTypes()))
	if g.once[c] == "" {
		g.noteGaps(s.function)
		suffix := map[string]string{lent: "_lent", once: "_once"}[c.term]
		g.once[c] = g.scope.Claim("serve_" + snake(cname.TrimPrefix(c.Subject, g.api.Prefix)) + suffix)
		g.shims.item(s.shim(g.once[c], "F", []string{"F: " + bound}, s.body())...)
	}
	return bound, g.once[c], s
}

// hostTable returns the table that a plugin of api is loaded with, or nil.
func (g *generator) hostTable(api *contract.API) *contract.Record {
	if api.Load != nil {
		if v := lists.Find(api.Load.Args, func(v *contract.Value) bool { return v.Supply == contract.HostTable }); v != nil && g.whyNoTable(v.Pointee()) == "" {
			return v.Pointee()
		}
	}
	for _, other := range g.set.APIs {
		if slices.Contains(api.Uses, other.API) && api.Load == nil && g.hostTable(other) != nil {
			return g.hostTable(other)
		}
	}
	return nil
}

// crossing returns what a closure must be, to be made on thread from and run on its own.
func (c closure) crossing(from *contract.Thread) (bounds []string) {
	switch {
	case c.stateless():
		return []string{"Copy", "Send", "'static"}
	case c.onMain() && from == nil:
		bounds = []string{"Sendable<T>"}
	case c.onMain() && from.Index == 0:
	case c.onMain() || c.term == once:
		bounds = []string{"Send"}
	case c.term == lent:
		bounds = []string{"Sync"}
	default:
		bounds = []string{"Send", "Sync"}
	}
	if c.term != lent {
		bounds = append(bounds, "'static")
	}
	return bounds
}

// predicates bounds a type parameter, on one line if that fits in a method.
func predicates(param, function string, more []string) []string {
	if all := param + ": " + strings.Join(append([]string{function}, more...), " + "); more == nil || fits(step, step, all, ",") {
		return []string{all}
	}
	return []string{param + ": " + function, param + ": " + strings.Join(more, " + ")}
}

const pointersFromClosure = "The pointers that the closure returns are valid as the API requires."

func (m *caller) passClosure(p *param) (arg, typ string) {
	c := closure{p.Callback, kept, 0}
	if !c.stateless() {
		c.term, c.place = term(p.Lasts), slices.Index(p.Context.Users, p.Value)
	}
	bound, shim, s := m.closureShim(c)
	if m.closures = append(m.closures, s); s.returnsPointers() {
		m.conditions = append(m.conditions, pointersFromClosure)
	}
	typ = "F"
	if len(m.typeParams) > 0 {
		typ = m.module.scope.Claim(fmt.Sprint("F", len(m.typeParams)+1))
		delete(m.module.scope, typ)
	}
	m.typeParams, m.bounds = append(m.typeParams, typ), append(m.bounds, predicates(typ, bound, c.crossing(m.Thread))...)

	value := p.name
	switch {
	case c.exclusive() && p.optional:
		value += ".map(RefCell::new)"
	case c.exclusive():
		value = "Some(RefCell::new(" + value + "))"
	case !p.optional:
		value = call("Some", value)
	}
	hold := call("rt::check_stateless", value)
	if !c.stateless() {
		hold = call("rt::hold::<"+threadType(c.Thread)+">", "call", "rt::"+c.term, m.context(p), fmt.Sprint(c.place), value)
	}
	if isRegistered(p.Value) {
		m.extra = append(m.extra, "crate::Registration<"+m.rawType(p.Type, "raw::")+">")
	}
	if p.optional {
		m.before.add("let %s = %s;", p.name, hold)
		return fmt.Sprintf("%s.then_some(%s::<%s>)", p.name, shim, typ), "Option<" + typ + ">"
	}
	m.before.add("%s;", hold)
	return fmt.Sprintf("Some(%s::<%s>)", shim, typ), typ
}

// context returns the variable that holds a closure's, or else NULL.
func (f *function) context(p *param) string {
	if p.Context == nil {
		return noAddress
	}
	return f.params[p.Context.Index].name
}

const noAddress = "std::ptr::null::<()>()"

// callbackName claims the name of a type for a callback, which may be written in place.
func (g *generator) callbackName(v *contract.Value, suffix string) string {
	if alias, ok := v.Type.Decl.(*spec.Alias); ok && g.homes[alias.Info()] == g.module && suffix == "" {
		return g.own(alias)
	}
	return g.scope.Claim(cname.Pascal(cname.TrimPrefix(v.Callback.Subject, g.api.Prefix), nil) + suffix)
}

// closureField is a closure in a struct, which has a type for it.
func (g *generator) closureField(r *record, v *contract.Value) *field {
	why := g.whyNoClosure(v)
	if why == "" && (len(v.Context.Users) > 1 || r.Table || v.Selector != nil) {
		why = "no closure can stand for it here"
	}
	if why != "" {
		return &field{form: g.rawForm(v, why)}
	}
	type key struct{ *contract.Call }
	if g.once[key{v.Callback}] == "" {
		g.once[key{v.Callback}] = g.callbackName(v, "")
		g.shims.item(g.closureType(v, g.once[key{v.Callback}])...)
	}
	optional := v.Null != spec.NotNull || r.mayLack(v)
	return &field{closure: true, form: &form{Value: v, kind: coded, name: g.once[key{v.Callback}], optional: optional, traits: traits{noDefault: !optional, noEq: true}}}
}

func (g *generator) closureType(v *contract.Value, name string) code {
	bound, shim, s := g.closureShim(closure{v.Callback, kept, 0})
	constructor := func(doc, head string, more ...string) code {
		c, fn := line("/// %s", doc), "pub fn "
		if s.returnsPointers() {
			c, fn = unsafeBecause(c, pointersFromClosure), "pub unsafe fn "
		}
		return append(c, block(fn+head+" -> Self"+where(predicates("F", bound, more)),
			line("let function: %s = Some(%s::<F>);", g.rawType(v.Type, "raw::"), shim), code{"Self(rt::Callback::new(function, closure))"})...)
	}
	methods := constructor("Wraps a closure.", "new<F>(closure: F)", "Send", "Sync", "'static")
	if (closure{Call: v.Callback}).onMain() {
		methods.item(constructor("Wraps a closure that need not be `Send`, on the main thread.", "local<F>(_: impl Into<MainThread>, closure: F)", "'static")...)
	}
	c := append(g.about(v.Callback.Item, "One that the other side made can be neither called nor sent."),
		"#[derive(Clone)]", fmt.Sprintf("pub struct %s(rt::Callback<%s>);", name, g.rawType(v.Type, "raw::")))
	c.item("rt::debug_as_name!(" + name + ");")
	c.item(block("impl "+name, methods)...)
	return c
}

func (g *generator) readClosure(f *field, raw string) string {
	value := call("rt::Callback::foreign", raw, f.form.name)
	if f.optional {
		return value
	}
	return call("rt::required", value) + "?"
}

func (g *generator) writeClosure(r *record, f *field, value string) code {
	closure := "&" + value
	if f.optional {
		closure = "closure"
	}
	c := code{
		fmt.Sprintf("let (function, context) = %s.0.hand_over(call, rt::%s)?;", strings.TrimPrefix(closure, "&"), term(f.Lifetime)),
		r.raw.fields[f.Index].set("raw", "function"), r.raw.fields[f.Context.Index].set("raw", "context"),
	}
	if f.optional {
		return block("if let Some(closure) = &"+value, c)
	}
	return c
}

// foreign returns the type through which the plugin calls a function that it is given.
func (g *generator) foreign(v *contract.Value) (name, why string) {
	c := v.Callback
	own := c.With(contract.OwnContext)
	switch {
	case v.Releases || v.Lasts == spec.UntilCalled:
		return "", "Rust cannot keep track of its registration"
	case own != nil && (v.Context == nil || own.Type.Pointee() == nil || v.Context.Type.Pointee() == nil):
		return "", "no context goes with it"
	case whyUnbound(c) != "":
		return "", whyUnbound(c)
	}
	if g.once[c] == "" {
		name = g.callbackName(v, "Ref")
		g.once[c] = name
		method := g.method(c, "call", "self.0.function()?", "'a")
		g.shims.item(block("rt::threaded!", g.about(c.Item), line("%s<'a>(rt::Foreign<%s>)", name, g.rawType(v.Type, "raw::")))...)
		g.shims.item(implFor(name, "'a", c.Thread, method)...)
	}
	return g.once[c], ""
}

func (s *server) receiveFunction(p *param) (c code) {
	c.add("let %s = rt::Foreign::wrap(%[1]s, %s, %s::linked);", p.name, s.context(p), p.form.name)
	if !p.optional {
		c.add("let %s = rt::required(%[1]s)?;", p.name)
	}
	return c
}
