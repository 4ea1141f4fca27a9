package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/owned"
	"abikit/internal/spec"
	"abikit/internal/standin"
)

// starters write the sources of a plugin for any API, by language.
var starters = map[string]func(*plan) (owned.Files, error){"c": cStarter, "go": goStarter, "cpp": cppStarter, "rust": rustStarter}

// plan is what the starter for an API does, in no language, and so what its scenario expects.
//
// Every starter has each entry point, calls itself Name, and answers each call with
// success. Each list that it gives has one item, and it makes the objects that it is asked
// for. Of its extensions it has only those that make objects.
type plan struct {
	Name, Stem string // of the plugin, and of its files
	Set        *contract.Set
	API        *contract.API

	// These are functions of the table that the load entry point gets, and may be nil. The
	// starter passes a callback to Register as it loads. That callback calls Greet or, if there
	// is none, the load does: with the Greeting for a text, 1 for a number, and an enum's first value.
	Register, Greet *contract.Call
}

func newPlan(p project, s *spec.Spec) *plan {
	set := contract.Of(s)
	pl := &plan{Name: p.Name, Stem: p.Stem(), Set: set, API: lists.Find(set.APIs, func(a *contract.API) bool { return a.Name == p.API })}
	if !pl.API.Loadable {
		return pl
	}
	table := pl.HostTable().Pointee()
	hasHandle := table.SelfField != nil || slices.ContainsFunc(pl.API.Load.Args, func(v *contract.Value) bool { return v.Supply == contract.Handle })
	callable := func(callbacks int) []*contract.Call {
		return lists.Filter(table.Functions, func(c *contract.Call) bool {
			return isSimple(c, callbacks) && (hasHandle || c.With(contract.Self) == nil)
		})
	}
	pl.Register = lists.Find(callable(1), func(*contract.Call) bool { return true })
	pl.Greet = cmp.Or(lists.Find(callable(0), takesText), lists.Find(callable(0), func(*contract.Call) bool { return true }))
	return pl
}

// HostTable returns the argument of the load entry point that brings the host's table. The API must be Loadable.
func (p *plan) HostTable() *contract.Value {
	return lists.Find(p.API.Load.Args, func(v *contract.Value) bool { return v.Supply == contract.HostTable })
}

// Greeting is the text that the starter passes to the host.
func (p *plan) Greeting() string { return "Hello from " + p.Name }

// isSimple reports whether c can be called on the main thread with literals and that many callbacks to keep.
func isSimple(c *contract.Call, callbacks int) bool {
	onMain := func(c *contract.Call) bool { return c.Thread == nil || c.Thread.Index == 0 }
	for _, v := range c.Args {
		switch {
		case v.Role == contract.Self || v.Role == contract.Context:
		case v.Shape == contract.Function && v.Lasts > spec.ForCall && !v.Releases && onMain(v.Callback) && standin.CanCall(v.Callback):
			callbacks--
		case v.Role != contract.Input || v.Releases || v.Shape != contract.Text && (v.Shape != contract.Number || v.Meaning > spec.Bool):
			return false
		}
	}
	return callbacks == 0 && c.Certain() && onMain(c) && !c.Signature.Variadic && c.Deprecated == "" && c.Entry == spec.NoEntry
}

func isText(v *contract.Value) bool { return v.Shape == contract.Text }

func takesText(c *contract.Call) bool { return slices.ContainsFunc(c.Args, isText) }

// Callback returns the argument of Register that takes the callback.
func (p *plan) Callback() *contract.Value {
	return lists.Find(p.Register.Args, func(v *contract.Value) bool { return v.Shape == contract.Function })
}

// hasExtension reports whether the starter gives the table r to a lookup.
func hasExtension(r *contract.Record) bool {
	return !r.IsHostTable() && slices.ContainsFunc(r.Functions, func(c *contract.Call) bool { return c.Makes != nil })
}

// calls returns the exports, and the functions of the tables that a plugin provides.
func (p *plan) calls() []*contract.Call {
	return append(slices.Clip(p.API.Exports), lists.Filter(p.API.Functions, func(c *contract.Call) bool { return c.Kind == contract.PluginFunction })...)
}

// counts reports whether c says how long a list is.
func (p *plan) counts(c *contract.Call) bool {
	return slices.ContainsFunc(p.calls(), func(other *contract.Call) bool { return other.Lists != nil && other.Lists.Counted == c })
}

// scenario tests what every starter does.
func (p *plan) scenario() []byte {
	s := &scenario{plan: p, made: map[*contract.Call]bool{}}
	s.add(`# Each line is a verb; "ru run --help" lists them.`)
	greeted := func() {
		if p.Greet != nil {
			s.add("/expect " + p.Greet.Subject + "(")
		}
		if p.Greet != nil && takesText(p.Greet) {
			s.add("/expect " + strconv.Quote(p.Greeting()))
		}
	}
	if p.Register == nil {
		greeted()
	}
	s.add("/expect [" + p.Name + "] loaded")
	if p.Register != nil {
		s.add("", "# The host has kept the callback that it got.", standin.SampleLine(p.Register.Subject, p.Callback().Callback))
		greeted()
	}
	if create := lists.Find(p.calls(), func(c *contract.Call) bool { return c.Makes != nil }); create != nil {
		s.life(create)
	}
	isCallable := func(c *contract.Call) bool { return c.Deprecated == "" && standin.CanCall(c) }
	if first := lists.Find(p.API.Exports, isCallable); first != nil && p.API.Load == nil && p.API.Objects == nil {
		s.add("", "# The spec gives no function a role, so the host calls only what a script names.")
		s.call(first)
	}
	s.add("", "/reload", "/expect ["+p.Name+"] unloaded", "/expect ["+p.Name+"] loaded")
	return []byte(strings.Join(s.lines, "\n") + "\n")
}

type scenario struct {
	*plan
	lines []string
	made  map[*contract.Call]bool
}

func (s *scenario) add(lines ...string) { s.lines = append(s.lines, lines...) }

// life makes an object, starts it and destroys it, if a script can get that far.
func (s *scenario) life(create *contract.Call) {
	before, o := len(s.lines), create.Makes.Object
	s.add("", "# A call goes to the newest object that suits it, and _ has the host make a value up.")
	if !s.call(create) {
		s.lines = s.lines[:before]
		return
	}
	s.add(fmt.Sprintf("/expect %s#", o.Name))
	for _, stage := range o.Stages {
		s.call(stage.Start)
	}
	for _, stage := range slices.Backward(o.Stages) {
		if s.made[stage.Start] && stage.Stop != nil {
			s.call(stage.Stop)
		}
	}
	if o.Destroy != nil {
		s.call(o.Destroy)
	}
}

// call adds the line for c, after those that give what it needs. It reports whether it could.
func (s *scenario) call(c *contract.Call) (made bool) {
	if made, tried := s.made[c]; tried {
		return made
	}
	s.made[c] = false
	if !standin.CanCall(c) || c.Table != nil && !s.reach(c.Table) {
		return false
	}
	for _, v := range c.Args {
		if v.From != nil && !s.reach(v.From.Holder) {
			return false
		}
	}
	s.add(standin.SampleLine(c.Subject, c))
	s.made[c] = true
	return true
}

// reach sees to it that the plugin has given the host an r.
func (s *scenario) reach(r *contract.Record) bool {
	if s.API.Entry != nil && s.API.Entry.Table == r {
		return true
	}
	return slices.ContainsFunc(s.calls(), func(c *contract.Call) bool {
		switch {
		case c.Result == nil:
			return false
		case slices.Contains(r.Lookups, c.Result): // the host looks it up by itself
			return hasExtension(r) && (c.Table == nil || s.reach(c.Table))
		}
		return c.Result.Pointee() == r && (c == s.API.Info || c == s.API.Load || s.call(c))
	})
}
