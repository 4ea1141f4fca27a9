package cppgen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// callbackDecl returns the declaration of v's type that has a class, or nil.
func (g *generator) callbackDecl(v *contract.Value) *spec.Alias {
	for t := v.Type; ; {
		if t.Kind == spec.Pointer { // to a typedef of a function's type
			t = t.Elem
		}
		alias, _ := t.Decl.(*spec.Alias)
		if alias == nil || g.homes[alias.Info()] == nil {
			return nil
		}
		if alias.Type.PlainFunc() != nil {
			return alias
		}
		t = alias.Type
	}
}

func whyNoClass(c *contract.Call) string {
	switch own := c.With(contract.OwnContext); {
	case c.Signature.Variadic:
		return "it is variadic"
	case c.Signature.Convention != "":
		return "it has the calling convention " + c.Signature.Convention
	case own != nil && !isVoidPointer(own.Type):
		return "its context is not a void pointer"
	}
	return ""
}

func (g *generator) whyNoClass(v *contract.Value) string {
	if g.callbackDecl(v) == nil {
		return "its type has no name; declare it as a callback"
	}
	return whyNoClass(v.Callback)
}

// callbacks returns those of the API that have a class.
func (g *generator) callbacks() (all []*spec.Alias) {
	for _, d := range g.api.Decls {
		if a, ok := d.(*spec.Alias); ok && a.Type.PlainFunc() != nil && whyNoClass(g.set.Call(a.Callback())) == "" {
			all = append(all, a)
		}
	}
	return all
}

func (g *generator) callbackClass(a *spec.Alias) lines {
	c, name := g.set.Call(a.Callback()), g.ref(a.Info(), "")
	caller, server := g.function(c, false), g.function(c, true)
	body := lines{"public:", "using Callback::Callback;", head(caller.resultType(), "operator()", caller.params()...) + " const;"}

	var thunk lines
	contextAt := "detail::no_context"
	if own := c.With(contract.OwnContext); own != nil {
		contextAt = strconv.Itoa(own.Index)
		for _, f := range g.servers(c) {
			if f.plain {
				thunk.addf("using Plain = %s;", f.signature())
			}
			thunk.add("static " + head(f.cResult(), f.thunkName(), f.cParams(f.callbackBody(name))...) + ";")
		}
		if g.echoes(c) {
			thunk.add("using Echoes = std::true_type;")
		}
	}
	if c.Result != nil {
		typ := server.cResult()
		if c.Result.Type.Pointee() != nil {
			typ = constant(typ)
		}
		thunk.addf("static constexpr %s = %s;", variable{typ, "refused"}, server.fixedAnswer(c.Refused))
		thunk.addf("static constexpr %s = %s;", variable{typ, "failed"}, server.failure())
	}
	if done := server.done(); done != "" {
		thunk.addf("static constexpr auto done = %s;", done)
	}
	if thunk != nil {
		body = slices.Concat(body, lines{"", "private:", "friend Callback;"}, class("struct Thunk", thunk))
	}
	return append(caller.comment(), class(fmt.Sprintf("class %s : public detail::Callback<%[1]s, %s, %s, %s>", name, g.cName(a), server.signature(), contextAt), body)...)
}

func (f *function) signature() string { return head(f.resultType(), "", used(nil, f.params()...)...) }

// servers returns the ways in which a lambda is served. The second is for one that knows how
// long an array of records is, and takes it uncopied.
func (g *generator) servers(c *contract.Call) []*function {
	typed, plain := g.function(c, true), g.function(c, true)
	plain.plain = true
	if !slices.ContainsFunc(typed.with(contract.Input), typed.isRecords) {
		return []*function{typed}
	}
	return []*function{typed, plain}
}

// isRecords reports whether v is a counted array of records that are copied from or to their mirrors.
func (f *function) isRecords(v *contract.Value) bool {
	return v.Shape == contract.Array && v.Length != nil && v.Stride == "" && f.hasMirror(v.Elem.Record) && enclosing(v.Elem.Record) == nil &&
		f.form(v).view == "Span<const "+f.mirrorOf(v.Elem.Record)+">"
}

func (f *function) thunkName() string { return pick(f.plain, "serve_plain", "serve") }

// registrars returns the API's functions that take the callback with its context.
func (g *generator) registrars(callback *contract.Call) []*contract.Call {
	all := slices.Clone(g.api.Exports)
	for _, r := range g.api.Records {
		all = append(all, r.Functions...)
	}
	return lists.Filter(all, func(c *contract.Call) bool {
		return slices.ContainsFunc(c.Args, func(v *contract.Value) bool { return v.Callback == callback && v.Context != nil })
	})
}

// namesAll reports whether the callback is registered, and always under a text with v's name.
func (g *generator) namesAll(v *contract.Value, callback *contract.Call) bool {
	all := g.registrars(callback)
	return v.Shape == contract.Text && len(all) > 0 && !slices.ContainsFunc(all, func(c *contract.Call) bool {
		name := lists.Find(c.Args, func(v *contract.Value) bool { return v.Role == contract.Input && (isName(v) || v.Pointee() != nil) })
		return name == nil || !isName(name) || name.Name != v.Name
	})
}

// echoes reports whether a callback's first argument only repeats the name that it was registered under.
func (g *generator) echoes(callback *contract.Call) bool {
	first := lists.Find(callback.Args, func(v *contract.Value) bool { return v.Role != contract.OwnContext })
	return first != nil && g.namesAll(first, callback)
}

// done is the result that says yes, or "" if f has none.
func (f *function) done() string {
	switch {
	case f.resultType() == "bool":
		return "true"
	case f.ending == contract.WithOutcome:
		return f.Successes[0].Name
	case f.ending == contract.WithStatus:
		return "0"
	}
	return ""
}

// callbackBody serves a call of a lambda. What that throws is caught further out.
func (f *function) callbackBody(class string) lines {
	plain := f.plain
	f = f.generator.function(f.Call, true)
	f.plain = plain
	closure := f.locals.Claim("closure")
	f.link = "*" + closure + ".link"
	body := append(f.clearing(f.Cleared), f.admit("")...)
	body.addf("auto &%s = %s::body%s(%s);", closure, class, pick(plain, "<Plain>", ""), f.names[f.With(contract.OwnContext)])
	return append(body, f.explaining(f.serve(closure))...)
}

func (g *generator) callbackMethods(a *spec.Alias) lines {
	c, name := g.set.Call(a.Callback()), g.ref(a.Info(), "")
	caller := g.function(c, false)
	all := block("inline "+head(caller.resultType(), name+"::operator()", caller.params()...)+" const", caller.calling("*this->target().owner"))
	if c.With(contract.OwnContext) == nil {
		return all
	}
	for _, f := range g.servers(c) {
		body := f.callbackBody(name)
		all = paragraphs(all, block("inline "+head(f.cResult(), name+"::Thunk::"+f.thunkName(), f.cParams(body)...), body))
	}
	return all
}

// callbackForm is sized if a lease stands for the callback and its context.
func (s *site) callbackForm(v *contract.Value) *form {
	if why := s.whyNoClass(v); why != "" {
		return s.raw(v, why)
	}
	class, own := s.ref(s.callbackDecl(v).Info(), ""), v.Callback.With(contract.OwnContext) != nil
	f := simple(class, call(class, s.link, s.at[v], cmp.Or(s.at[v.Context], "nullptr")), format("VALUE.function()"))
	switch {
	case v.Releases && own && v.Context == nil && !s.serving:
		f.view, f.write = "Subscription", format("ARENA.alias<"+class+">(VALUE)")
	case own && v.Context != nil && isVoidPointer(v.Context.Type) && v.Selector == nil:
		f.sized = true
	case own && !v.Releases:
		return s.raw(v, "no void pointer beside it is its context")
	case !own:
		f.whyRaw = "it has no context, so it can be only a C function, which must not throw"
	}
	return f
}

func isVoidPointer(t *spec.Type) bool {
	return t.Pointee() != nil && *t.Pointee() == spec.Type{Kind: spec.Void}
}

// lend returns the statement that leases the callbacks which share a context, and names what C gets.
func (s *site) lend(arena string, context *contract.Value, value, name func(*contract.Value) string) string {
	method, lifetime := "lend", "call"
	var values, names []string
	for _, user := range context.Users {
		values, names = append(values, value(user)), append(names, name(user))
		switch {
		case user.Lasts == spec.UntilCalled && len(context.Users) == 1:
			lifetime = "once"
		case user.Lasts != spec.ForCall:
			lifetime = "plugin"
		}
	}
	if subscribes(context) {
		method = "lend_alias"
	}
	return fmt.Sprintf("const auto [%s, %s] = %s.%s(detail::Lifetime::%s, %s);", strings.Join(names, ", "), name(context), arena, method, lifetime, strings.Join(values, ", "))
}

// subscribes reports whether the other side knows the callback of that context by its function.
func subscribes(context *contract.Value) bool {
	return len(context.Users) == 1 && context.Users[0].Releasable && context.Users[0].Lasts > spec.UntilCalled
}
