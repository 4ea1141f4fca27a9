package standin

import (
	"cmp"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// mostListed ends an enumeration that does not end by itself.
const mostListed = 1024

// Exercise calls all in a plugin that the spec says enough about to call it rightly: each callback, and
// each export and object, from creation to destruction. It tells next of each call before it
// makes it, and skipped of each function that it leaves to a script.
func (h *Host) Exercise(plugin string, next func(name string), skipped func(name, why string)) {
	for _, l := range lists.Filter(h.running(), func(l *load) bool { return l.name == plugin }) {
		x := &exercise{load: l, next: next, skipped: skipped, explored: map[*object]bool{}}
		if l.own != nil && l.api.Load != nil && !l.isStarted {
			continue
		}
		x.callbacks()
		if l.own != nil {
			given := lists.Filter(h.snapshot(), func(o *object) bool { return o.load == l && !o.ofHost })
			x.explore(nil)
			for _, o := range given {
				x.explore(o)
			}
		}
	}
}

func (h *Host) snapshot() []*object {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.objects)
}

// exercise is one walk through one plugin.
type exercise struct {
	*load
	next     func(name string)
	skipped  func(name, why string)
	explored map[*object]bool
}

// callbacks leaves out those that came beside another, since one such as destroy ends the first.
func (x *exercise) callbacks() {
	for _, k := range x.keptWhere(func(*kept) bool { return true }) {
		why := obstacle(k.value.Callback)
		if !k.first {
			why = "it came beside another callback, and the spec does not say when it is due"
		}
		if why != "" {
			x.skipped(k.name(), why)
		} else if x.plugin.Running() {
			x.next(k.name())
			x.callBack(k, nil)
		}
	}
}

// explore takes an object through its life. nil stands for the library, whose functions are its exports.
func (x *exercise) explore(o *object) {
	if x.explored[o] {
		return
	}
	x.explored[o] = true
	calls := lists.Filter(x.pluginCalls(), func(c *contract.Call) bool {
		if o == nil {
			return c.Table == nil && c.This == nil && x.exports[c] != 0 && c != x.api.Info
		}
		return isSubject(o, c)
	})
	ordinary := lists.Filter(calls, func(c *contract.Call) bool {
		return (c.Entry == spec.NoEntry || c.Entry == spec.CreateEntry) && !x.frees(c) && takenFrom(c) == nil
	})
	slices.SortStableFunc(ordinary, func(a, b *contract.Call) int { return turn(a) - turn(b) })
	connections := lists.Filter(ordinary, connects)
	why := ""
	for _, c := range connections {
		if unmet := x.connect(c, o); unmet != "" {
			why = unmet
		}
	}
	for i := 0; why == "" && o != nil && o.kind != nil && i < len(o.kind.Stages); i++ {
		why = x.start(o.kind.Stages[i].Start, o)
	}
	for _, c := range ordinary[len(connections):] {
		if why == "" {
			x.try(c, o, calls)
		} else {
			x.skipped(c.Subject, why)
		}
	}
	if o != nil && (o.creation != nil || o.stops != nil) && x.plugin.Running() {
		x.next("the end of " + o.String())
		x.end(o)
	}
}

// connects reports whether c gives an object a buffer to keep, which its other functions may need.
func connects(c *contract.Call) bool {
	return c.This != nil && c.Entry == spec.NoEntry && slices.ContainsFunc(c.Args, func(v *contract.Value) bool { return v.Lasts == spec.UntilReplaced })
}

// turn orders calls so that each comes after those that may show what it needs.
func turn(c *contract.Call) int {
	switch {
	case connects(c):
		return 0
	case c.Makes != nil:
		return 3
	case c.Indexes != nil:
		return 2
	}
	return 1
}

func takenFrom(c *contract.Call) *contract.Value {
	if v := lists.Find(c.Args, func(v *contract.Value) bool { return v.From != nil }); v != nil {
		return v.From
	}
	return nil
}

// frees reports whether c takes back what another function gives.
func (l *load) frees(c *contract.Call) bool {
	isFreedBy := func(v *contract.Value) bool { return v != nil && (v.Free == c || v.Elem != nil && v.Elem.Free == c) }
	return slices.ContainsFunc(l.pluginCalls(), func(giver *contract.Call) bool {
		return isFreedBy(giver.Result) || slices.ContainsFunc(giver.Args, isFreedBy)
	})
}

// connect calls c for every index. It returns why it could not.
func (x *exercise) connect(c *contract.Call, o *object) (why string) {
	if _, err := x.aim(c, o); err != nil {
		return ""
	}
	if why := x.try(c, o, nil); why != "" {
		return c.Subject + " must come first, and " + why
	}
	return ""
}

func (x *exercise) start(c *contract.Call, o *object) (why string) {
	if _, err := x.aim(c, o); err != nil { // a plugin may do without, but not without the stop
		if stop := lists.Find(o.kind.Stages, func(s contract.Stage) bool { return s.Start == c }).Stop; stop != nil {
			o.stops = append(o.stops, stop)
		}
		return ""
	}
	if why := obstacle(c); why != "" {
		x.skipped(c.Subject, why)
		return c.Subject + " must come first, and " + why
	}
	if result := x.call(c, o, nil); result.frame == nil || !result.frame.succeeded() {
		return c.Subject + " must come first, and it failed"
	}
	return ""
}

// call returns the zero outcome if the call was not made, or did not finish.
func (x *exercise) call(c *contract.Call, o *object, values given) outcome {
	if !x.plugin.Running() {
		return outcome{}
	}
	x.next(c.Subject)
	result, _ := x.invoke(c, o, values)
	return result
}

// try calls c for each index or id that it takes, and explores what it gives. After
// each, it tries the siblings whose argument comes from that. It returns why it would not.
func (x *exercise) try(c *contract.Call, o *object, siblings []*contract.Call) (why string) {
	if why = x.reservation(c, o); why != "" {
		x.skipped(c.Subject, why)
		return why
	}
	for _, values := range x.cases(c, o) {
		result := x.call(c, o, values)
		if result.frame == nil || c.Lists != nil && isPointer(cmp.Or(c.Result, c.Lists)) && result.frame.cell(c.Result).pointer() == 0 {
			break
		}
		for _, made := range result.objects {
			x.explore(made)
		}
		for _, sibling := range siblings {
			if field := takenFrom(sibling); field != nil && result.frame.succeeded() && shows(c, field.Holder) {
				x.try(sibling, o, nil)
			}
		}
	}
	return ""
}

func shows(c *contract.Call, r *contract.Record) bool {
	return c.Result != nil && c.Result.Reached() == r || slices.ContainsFunc(c.Args, func(v *contract.Value) bool { return v.Dir == spec.Out && v.Reached() == r })
}

// cases returns the arguments to try c with, beyond those that are made up.
func (x *exercise) cases(c *contract.Call, o *object) (all []given) {
	if c.Result != nil && c.Result.Shape == contract.Extension {
		for _, r := range c.Result.Extensions {
			for _, id := range r.IDs {
				all = append(all, given{c.Result.ID: {kind: text, text: id.Value.Text}})
			}
		}
		return all
	}
	if c.Indexes == nil {
		return []given{nil}
	}
	index := c.Indexes[0]
	n, known := x.below(index, o)
	switch {
	case index.Counted != nil:
		if counted := x.call(index.Counted, o, nil).frame; counted != nil {
			n = int(counted.cell(index.Counted.Result).int())
		}
	case !known && index.Below == nil:
		n = mostListed
	}
	if !connects(c) { // one that is left unconnected would be followed
		n = min(n, mostListed)
	}
	for i := range min(n, mostListed*mostListed) {
		all = append(all, given{index: number(i)})
	}
	return all
}

// reservation returns why the exercise leaves c alone, or "".
func (x *exercise) reservation(c *contract.Call, o *object) string {
	onlyAsks := c.Lists != nil || takenFrom(c) != nil && c.With(contract.Output) != nil || c.Makes != nil || slices.ContainsFunc(x.pluginCalls(), func(other *contract.Call) bool {
		return other.Lists != nil && other.Lists.Counted == c
	})
	successor := lists.Find(x.pluginCalls(), func(other *contract.Call) bool {
		if other.Table != c.Table || strings.TrimRight(other.Name, "0123456789") != c.Name || len(other.Args) <= len(c.Args) {
			return false
		}
		_, lacking := x.aim(other, o)
		return lacking == nil
	})
	switch {
	case successor != nil: // as update2 is to update
		return "the plugin has " + successor.Subject + " too, and the spec does not say which of them it serves"
	case len(c.Indexes) > 1:
		return "it takes several indexes"
	case len(c.Indexes) == 1 && c.Lists == nil && c.Indexes[0].Below == nil && c.Indexes[0].Counted == nil:
		return "the spec does not say how far " + c.Indexes[0].Name + " goes (below=)"
	case onlyAsks:
	case c.Table != nil && c.Table.IDs != nil:
		return "it is in an extension, whose order of calls the spec does not state"
	case x.api.Load == nil && x.api.Objects == nil:
		return "the spec gives no function a role, so the order of calls is not known"
	}
	return obstacle(c)
}
