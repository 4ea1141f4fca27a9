package gogen

import (
	"fmt"
	"slices"
	"strconv"

	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
)

// This file has a caller's part in an object's life: its creation, its stages and its end.

// isOptional reports whether the spec lets the other side leave f out.
func (f *function) isOptional() bool {
	return f.Kind == contract.Export && !f.Required || f.Table != nil && f.Slot.Null == spec.Nullable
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
