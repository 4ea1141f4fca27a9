package gogen

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

const inexpressible = "Go cannot implement or call it: it is variadic, has a calling convention of its own or over 16 parameters, or passes a struct by value or a type such as long double or va_list."

// callbackFunction returns nil if Go cannot express the callback's signature.
func (g *generator) callbackFunction(a *spec.Alias) *function {
	f := g.function(a.Name, a.Info(), a.Callback())
	if f != nil {
		f.own = f.take(spec.Context)
	}
	return f
}

// closureName returns the name of the Go func type for a callback: TickFunc for TickFn.
func (g *generator) closureName(a *spec.Alias) string {
	name := strings.TrimSuffix(strings.TrimSuffix(g.derived(a.Info(), "%s"), "Fn"), "Proc")
	if strings.HasSuffix(name, "Func") || strings.HasSuffix(name, "Function") {
		name += "Closure"
	} else {
		name += "Func"
	}
	return g.names.in(g.owners[a.Info()].Go.Plugin, name, a.Info())
}

func (g *generator) closureRef(a *spec.Alias) jen.Code {
	return jen.Qual(g.importPath(g.owners[a.Info()].Go.Plugin), g.closureName(a))
}

// callback returns a callback's C value, its Go closure, and the way from each to the other.
func (g *generator) callback(a *spec.Alias) []jen.Code {
	name := g.derived(a.Info(), "%s")
	f := g.callbackFunction(a)
	if f == nil {
		return []jen.Code{g.intro(a.Info(), inexpressible).Type().Id(name).Add(src("cabi.Callback"))}
	}
	closure, wrap := g.closureName(a), g.derived(a.Info(), "New%s")
	s := server{generator: g, function: f, target: jen.Id("impl")}
	kind := []jen.Code{src("Shape: $", f.callShape())}
	how := src("how|cabi.Distinct")
	if f.own != nil {
		kind, how = append(kind, src("Context: $", slices.Index(f.params, f.own))), src("how")
	}
	if f.Refused.Int != 0 {
		kind = append(kind, src("Refused: $", s.fixedRefusal(f.Refused)))
	}
	decls := []jen.Code{
		g.doc(closure+" is a "+a.Name+" written in Go.", a.Info(), f.notes()...).Type().Id(closure).Func().Add(s.signature()),
		comment(name + " is a " + a.Name + " as C holds it: a function and its context.").Type().Id(name).Add(src("cabi.Callback")),
		comment(wrap+" returns a callback that runs impl, or NULL for nil. It lasts until link releases it.").
			Add(src("func $(link *cabi.Link, how cabi.Wrapping, impl $) ($, error)", wrap, closure, name)).Block(
			jen.If(src("impl == nil")).Block(src("return ${}, nil", name)),
			src("callback := cabi.CallbackType{$}", kind),
			src("cb, err := link.Wrap(callback, $, $)", how, s.handler()),
			src("return $(cb), err", name)),
		comment("Call calls f. In a host, a fault comes back as the error.").
			Add(src("func (f $) Call$", name, caller{generator: g, function: f, pointer: src("f.Func"), wary: f.followsResult()}.declaration())),
	}
	if g.lent[a] && f.wrappable() {
		decls = append(decls, g.closureMethod(a, f))
	}
	return decls
}

// dispatcher returns the function that calls a list of callbacks in one crossing,
// or nil if they have something to answer.
func (g *generator) dispatcher(a *spec.Alias) jen.Code {
	f := g.callbackFunction(a)
	if f == nil || f.result != nil || len(f.with(output, filled, handshake)) > 0 {
		return nil
	}
	params := []jen.Code{src("list *native.List[T], link *cabi.Link, scratch *cabi.Arena")}
	for _, p := range f.with(input) {
		params = append(params, src("$ $", p.goName, p.form.goType))
	}
	words := caller{generator: g, function: f, pointer: jen.Null()}.words()
	context := slices.Index(f.params, f.own)
	if context >= 0 {
		words[context] = jen.Lit(0)
	}
	name := g.names.in(g.api.Go.Host, "Dispatch"+g.derived(a.Info(), "%s"), a.Info())
	return comment(name+" calls every "+a.Name+" in list, in one crossing, and tells onFault of each that faults. The arguments are put in scratch, which the caller resets.").
		Add(src("func $[T any]($, onFault func(T, *native.Fault))", name, params)).Block(
		src("frame := cabi.Args{$}", words),
		src("list.Dispatch($, &frame, $, onFault)", f.callShape(), context))
}

// receiveClosures gives a plugin's function a Go func for each callback that lasts
// only for the call and is simple enough to wrap: it answers with one value at most.
func (g *generator) receiveClosures(f *function) {
	for _, p := range f.with(input) {
		alias, _ := p.Type.Decl.(*spec.Alias)
		if p.Lifetime != spec.ForCall || alias == nil || alias.Callback() == nil || !g.bound(alias) {
			continue
		}
		if callee := g.callbackFunction(alias); callee != nil && callee.wrappable() {
			p.form.goType, p.form.read = g.closureRef(alias), src("$.Closure(link)", p.form.read)
		}
	}
}

func (f *function) wrappable() bool {
	return len(f.with(output, filled, handshake)) == 0 && f.Refused.Param == nil && (f.result == nil || f.ending == endsWithValue)
}

// closureMethod returns the method that turns a C callback into a Go func.
func (g *generator) closureMethod(a *spec.Alias, f *function) jen.Code {
	args := []jen.Code{jen.Id("link")}
	for _, p := range f.with(input) {
		args = append(args, jen.Id(p.goName))
	}
	call := body{src("f.Call($)", args)}
	if f.result != nil {
		call = body{src("result, _ := f.Call($)", args), src("return result")}
	}
	return comment("Closure returns f as a Go func, or nil for NULL. It is for a plugin, whose host hears of a fault in f.").
		Add(src("func (f $) Closure(link *cabi.Link) $", g.derived(a.Info(), "%s"), g.closureName(a))).Block(
		jen.If(src("f.Func == 0")).Block(src("return nil")),
		src("return func$", server{generator: g, function: f}.signature()).Block(call...))
}
