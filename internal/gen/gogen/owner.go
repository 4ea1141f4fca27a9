package gogen

import (
	"cmp"
	"slices"
	"strconv"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// This file is about values that outlast a call: those that an object keeps, and those
// that their receiver frees.

// handed returns all that c passes in or hands back.
func handed(c *contract.Call) (all []*contract.Value) {
	for _, v := range append(slices.Clip(c.Args), c.Result) {
		if v != nil && v.Role == output {
			all = append(all, v.Elem)
		} else if v != nil {
			all = append(all, v)
		}
	}
	return all
}

// hasState reports whether the bindings keep anything for o, which may be nil.
func hasState(o *contract.Object) bool {
	keeps := func(v *contract.Value) bool { return v.Lasts == spec.ForObject || v.Lasts == spec.UntilReplaced }
	return o != nil && (o.Remembered != nil || slices.ContainsFunc(slices.Concat(o.Create, o.Methods), func(c *contract.Call) bool {
		return c.Owner() == o && slices.ContainsFunc(handed(c), keeps)
	}))
}

func (f *function) creates() bool {
	return f.Makes != nil && (hasState(f.Makes.Object) || f.isTracked(f.Makes.Object))
}

func (f *function) destroys() bool {
	return f.Entry == spec.DestroyEntry && (hasState(f.Owner()) || f.reach(f.Call) != unreached)
}

// objectKeeper returns what keeps values that last with the call's object.
func (f *function) objectKeeper(lifetime spec.Lifetime) string {
	switch {
	case f.Owner() == nil:
		return "link.ForPlugin()"
	case f.Makes != nil:
		return "made.Kept()"
	case lifetime == spec.UntilReplaced && len(f.Indexes) <= cabi.MaxIndexes:
		return "kept"
	}
	return "object.Kept()"
}

// objectKeepers declares the variables made and kept, as far as code uses them. What is made belongs to link.
func (f *function) objectKeepers(code body, link string, fromC bool) (b body) {
	counts := func(values []*contract.Value) (all []string) {
		for _, v := range values {
			all = append(all, cmp.Or(f.params[v.Index].factor(fromC), "-1"))
		}
		return all
	}
	if code.mentions("kept") {
		b.add("kept := " + call("object.Replaceable", append([]string{strconv.Quote(f.Subject)}, counts(f.Indexes)...)...))
	}
	if code.mentions("made") {
		b.add("made := " + call(link+".NewObject", counts(f.Makes.Object.Remembered)...))
	}
	return b
}

func (g *generator) findFrees() {
	g.frees = map[*contract.Call]bool{}
	for _, api := range g.set.APIs {
		for _, c := range slices.Concat(api.Functions, api.Exports) {
			for _, v := range handed(c) {
				g.frees[v.Free] = v.Free != nil
			}
		}
	}
}

// freed returns the argument that a function which frees is given.
func freed(free *contract.Call) *contract.Value {
	return lists.Find(free.Args, func(v *contract.Value) bool { return v.Role != contract.This && v.Role != contract.Self })
}

// whyNotFreed returns "" if the bindings can copy and free m, which f hands over.
func (f *function) whyNotFreed(m *member) string {
	name, reachable := "free", true
	if free := m.Free; free != nil {
		name = free.Subject
		reachable = f.whyNoCall(free) == "" && !passesStructs(free) && f.Kind != contract.Callback &&
			(free.Table == f.Table || free.Kind == contract.Export && f.Kind != contract.HostFunction) &&
			(free.This == nil || f.This != nil && f.This.Object == free.This.Object) && (free.With(contract.Self) == nil || f.self != nil)
	}
	switch {
	case !m.form.follows || f.borrows(m):
		return "it cannot be copied whole, so its receiver must give it to " + name
	case !reachable:
		return "the bindings cannot call " + name + " from here, so its receiver must"
	}
	return ""
}

// frees reports whether the bindings see to freeing m.
func (m *member) frees() bool { return m != nil && m.Owned() && m.form.whyRaw == "" }

// free returns the step that frees m, once the caller has its copy.
func (c *caller) free(m *member) []step {
	if !m.frees() {
		return nil
	}
	pointer, name, shape := "cabi.Word("+m.address()+")", "free", "cabi.Shape{Params: 1}"
	if m.at == "" {
		pointer = m.word
	}
	words, free := []string{pointer}, m.Free
	if free != nil {
		words, name, shape = nil, free.Name, c.shapeOf(free)
		for _, v := range free.Args {
			if v == freed(free) {
				words = append(words, pointer)
			} else {
				p := c.params[c.With(v.Role).Index]
				words = append(words, p.toWord(cmp.Or(c.supplied(p), p.goName)))
			}
		}
	}
	function := "link.Bridge.Find(" + c.target() + ", " + strconv.Quote(name) + ")"
	if free != nil && free.Table != nil {
		function = "c.table.Func(" + offsetOf(free.Slot) + ")"
	}
	return []step{{code: call("link.Free", append([]string{m.address(), function, shape}, words...)...), fallible: true}}
}

// gift returns the C value of one that its receiver frees.
func gift(m *member, value string) string {
	give := "cabi.Give"
	if m.FreeLibc {
		give = "link.GiveMalloced"
	}
	return call(give, block("func(scratch *cabi.Arena) cabi.Address", "return "+m.encode(value, "scratch")))
}

// takeBack returns the statement with which a function that frees sees to what the bindings gave.
func (s server) takeBack() body {
	if !s.frees[s.Call] {
		return nil
	}
	done := "0"
	switch s.goEnding {
	case contract.WithOK:
		done = "1"
	case contract.WithOutcome:
		done = s.word("nil")
	}
	return body{block("if cabi.TakeBack("+s.params[freed(s.Call).Index].address()+")", "return "+done)}
}
