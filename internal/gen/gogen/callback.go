package gogen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
)

// callbackFunction returns nil unless a is a callback that Go can express.
func (g *generator) callbackFunction(a *spec.Alias) *function {
	return g.function(g.set.Call(a.Callback()))
}

// closureName returns the name of the Go func type for a callback: TickFunc for TickFn.
func (g *generator) closureName(a *spec.Alias) string {
	name := strings.TrimSuffix(strings.TrimSuffix(g.derived(a, "%s"), "Fn"), "Proc")
	if strings.HasSuffix(name, "Func") || strings.HasSuffix(name, "Function") {
		name += "Closure"
	} else {
		name += "Func"
	}
	return g.in(g.owners[a.Info()].Go.Plugin, name, a.Info())
}

func (g *generator) closureRef(a *spec.Alias) string {
	return g.qualified(g.owners[a.Info()].Go.Plugin, g.closureName(a))
}

// noCall is a comment's note on a function that Go cannot express, which it reports.
func (g *generator) noCall(c *contract.Call) string {
	g.gap(c.Pos, c.Subject, "is a raw function pointer, with no checks", g.whyNoCall(c))
	return "Go cannot implement or call it: " + g.whyNoCall(c) + "."
}

// callback returns a callback's C value, its Go closure, and the way from each to the other.
func (g *generator) callback(a *spec.Alias) body {
	name := g.derived(a, "%s")
	f := g.callbackFunction(a)
	if f == nil {
		return body{g.intro(a.Info(), g.noCall(g.set.Call(a.Callback()))) + "type " + name + " cabi.Callback"}
	}
	f.noteGaps()
	closure, wrap := g.closureName(a), g.derived(a, "New%s")
	kind, how := "Shape: "+f.callShape(), "how|cabi.Distinct"
	if f.ownContext != nil {
		kind, how = kind+", Context: "+strconv.Itoa(f.ownContext.Index), "how"
	}
	if refused := f.fixedRefusal(f.Refused); refused != "0" {
		kind += ", Refused: " + refused
	}
	decls := body{
		g.doc(closure+" is a "+a.Name+" written in Go.", a.Info(), prose.Thread(f.Signature)) + server{f}.signature("type "+closure+" func"),
		comment(name+" is a "+a.Name+" as C holds it: a function and its context.") + "type " + name + " cabi.Callback",
		comment(wrap+" returns a callback that runs impl, or NULL for nil. It lasts until link releases it.") +
			block(fmt.Sprintf("func %s(link *cabi.Link, how cabi.Wrapping, impl %s) (%s, error)", wrap, closure, name),
				block("if impl == nil", "return "+name+"{}, nil"),
				"callback := cabi.CallbackType{"+kind+"}",
				"cb, err := link.Wrap(callback, "+how+", "+server{f}.handler()+")",
				"return "+name+"(cb), err"),
		comment("Call calls f, through the link of its owner if it has one. In a host, a fault comes back as the error.") +
			f.caller().method("f "+name, "Call"),
		comment("Withdrawn reports whether the plugin that gave f to the host has been unloaded or stopped.") +
			block("func (f "+name+") Withdrawn() bool", "return f.Owner != nil && f.Owner.Stopped()"),
	}
	if f.LentToPlugin && f.wrappable() {
		decls.add(g.closureMethod(a, f))
	}
	return decls
}

// dispatcher returns the function that calls a list of callbacks in one crossing,
// unless no host keeps them or they have something to answer.
func (g *generator) dispatcher(a *spec.Alias) body {
	f := g.callbackFunction(a)
	if f == nil || !f.KeptByHost || f.result != nil || f.hasOutputs() || passesStructs(f.Call) {
		return nil
	}
	c, context := f.caller(), -1
	if f.ownContext != nil {
		c.words[f.ownContext.Index], context = "0", f.ownContext.Index
	}
	params := append([]variable{{"list", "*native.List[T]"}, {"link", "*cabi.Link"}, {"scratch", "*cabi.Arena"}}, c.takes...)
	name := g.in(g.dir, "Dispatch"+g.derived(a, "%s"), a.Info())
	b := append(f.part(), list("frame := cabi.Args{", c.words, "}"))
	if slices.ContainsFunc(f.params, (*param).refusable) {
		b.when("err := scratch.Refusal(); err != nil", "panic(err)")
	}
	b.addf("list.Dispatch(%s, &frame, %d, onFault)", f.callShape(), context)
	return body{comment(name+" calls every "+a.Name+" in list, in one crossing, and tells onFault of each that faults. The arguments are put in scratch, which the caller resets.") +
		block(signature("func "+name+"[T any]", append(params, variable{"onFault", "func(T, *native.Fault)"}), nil), b...)}
}

// receiveClosures gives a plugin's function a Go func for each callback that lasts
// only for the call and is simple enough to wrap: it answers with one value at most.
func (g *generator) receiveClosures(f *function) {
	for _, p := range f.with(input) {
		if p.Shape != contract.Function || p.Lasts != spec.ForCall || p.form.whyRaw != "" {
			continue
		}
		alias := p.Type.Decl.(*spec.Alias)
		if callee := g.callbackFunction(alias); callee != nil && callee.wrappable() {
			p.form.goType, p.form.read = g.closureRef(alias), p.form.read+".Closure(link)"
		}
	}
}

func (f *function) wrappable() bool {
	return !f.hasOutputs() && f.Refused.Kind != contract.Argument && (f.result == nil || f.givesValue())
}

// closureMethod returns the method that turns a C callback into a Go func.
func (g *generator) closureMethod(a *spec.Alias, f *function) string {
	args := []string{"link.CutAtNUL()"} // a func has no error to return
	for _, p := range f.with(input) {
		args = append(args, p.goName)
	}
	made := body{call("f.Call", args...)}
	if f.result != nil {
		made = body{"result, _ := " + made[0], "return result"}
	}
	return comment("Closure returns f as a Go func, or nil for NULL. It is for a plugin, whose host hears of a fault in f.") +
		block("func (f "+g.derived(a, "%s")+") Closure(link *cabi.Link) "+g.closureName(a),
			block("if f.Func == 0", "return nil"),
			block(server{f}.signature("return func"), made...))
}
