package gogen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/callshape"
	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// The roles that a Go signature shows.
const (
	input     = contract.Input
	output    = contract.Output
	filled    = contract.Filled
	handshake = contract.Handshake
)

// function is a call as Go sees it.
type function struct {
	*generator
	*contract.Call
	goName string
	field  string // of an export, in the struct of entry points

	locals      cname.Scope
	params      []*param
	self        *param // the handle that a host's table checks, and its client supplies
	ownContext  *param // of a callback
	result      *member
	implemented []*param        // of a server: those that it gets as its own implementations
	onlyLookup  bool            // no other method of its interface lists extensions
	goEnding    contract.Ending // the contract's, or WithValue if Go cannot read the result that way
}

// param is a parameter with the part that it plays in Go. That is the contract's
// role, or a plain input if Go has no form for that.
type param struct {
	*member
	goRole  contract.Role
	pointee *member // of an output: the value behind the pointer, named as the Go result
}

// function returns nil if c is nil, or Go cannot express it.
func (g *generator) function(c *contract.Call) *function {
	if c == nil || g.whyNoCall(c) != "" {
		return nil
	}
	f := &function{generator: g, Call: c, goEnding: c.Ending, locals: cname.Scope{"object": g.hasObject(c)}}
	all := make(group, len(c.Args))
	for i, v := range c.Args {
		all[i] = &member{
			Value: v, goName: f.locals.Claim(g.local(cmp.Or(v.Name, "arg"+strconv.Itoa(i)))), word: "frame[" + strconv.Itoa(i) + "]",
			calleeTrusts: c.Kind != contract.HostFunction, call: c,
		}
		f.params = append(f.params, &param{member: all[i], goRole: input})
	}
	g.shape(all)
	for _, p := range f.params {
		f.assignRole(p)
	}
	for _, p := range f.params { // a handshake that Go cannot make leaves its length to the user
		if p.Role == contract.Counter && p.Shape == contract.Pointer && !p.hidden {
			f.asOutput(p)
		}
	}
	if c.Result != nil {
		f.result = &member{Value: c.Result, goName: "result", word: "word", siblings: all, returned: true}
		if c.Result.Shape == contract.Struct {
			f.result.at = "resultAt"
		}
		f.handBack(f.result)
	}
	if f.goEnding == contract.WithLength && len(f.with(filled)) != 1 || f.goEnding == contract.WithOutcome && !g.named(c.Result.Enum) {
		f.goEnding = contract.WithValue
	}
	return f
}

func (f *function) assignRole(p *param) {
	switch p.Role {
	case contract.Self:
		f.self, p.hidden = p, true
	case contract.OwnContext:
		f.ownContext, p.hidden = p, true
	case output:
		f.asOutput(p)
	case filled:
		if p.form.whyRaw == "" {
			p.goRole = filled
		}
	case handshake:
		if f.elementType(p.member) == "byte" {
			p.goRole, p.length().hidden = handshake, true
			buffer := "cabi.Buffer[" + rawNumber(p.Length.Elem.Type) + "]"
			p.form = &form{goType: buffer, read: buffer + "{Data: " + p.address() + ", Size: " + p.length().address() + "}"}
		}
	}
}

func (f *function) asOutput(p *param) {
	pointee := &member{Value: p.Elem, goName: p.goName, at: p.address()}
	if f.handBack(pointee); pointee.form == nil {
		return
	}
	if p.Dir == spec.InOut {
		pointee.goName = f.variable(p, "After")
	}
	p.goRole, p.pointee = output, pointee
}

// handBack gives a result, or the value behind an out parameter, its form.
func (f *function) handBack(m *member) {
	m.outlives = true
	if m.form = f.formOf(m); m.Owned() && m.form != nil && m.form.whyRaw == "" {
		m.whyRaw = f.whyNotFreed(m)
		m.form = f.formOf(m)
	}
}

// variable returns a new name for something that goes with p, such as the room for it.
func (f *function) variable(p *param, suffix string) string { return f.locals.Claim(p.goName + suffix) }

// with returns the visible parameters that play one of the roles.
func (f *function) with(roles ...contract.Role) []*param {
	return lists.Filter(f.params, func(p *param) bool { return !p.hidden && slices.Contains(roles, p.goRole) })
}

// hasOutputs reports whether anything comes back through a parameter.
func (f *function) hasOutputs() bool { return len(f.with(output, filled, handshake)) > 0 }

// givesValue reports whether the Go function's own result is the C function's.
func (f *function) givesValue() bool { return f.goEnding.IsValue() }

// reportsFound reports whether the implementation says if it has an answer.
func (f *function) reportsFound() bool { return f.MayLack && f.goEnding == f.Ending }

func (f *function) callShape() string { return f.shapeOf(f.Call) }

func (g *generator) shapeOf(c *contract.Call) string {
	var fields []string
	plain := callshape.Plain(c)
	if plain.Params > 0 {
		fields = append(fields, fmt.Sprintf("Params: %d", plain.Params))
	}
	if plain.Floats != 0 {
		fields = append(fields, fmt.Sprintf("Floats: %#b", plain.Floats))
	}
	if plain.FloatResult {
		fields = append(fields, "FloatResult: true")
	}
	shape := "cabi.Shape{" + strings.Join(fields, ", ") + "}"
	if !passesStructs(c) {
		return shape
	}
	return g.helper("shapeOf"+exported(c.Subject), c.Item, func(name string) string {
		var structs []row
		for _, i := range slices.Sorted(maps.Keys(callshape.Structs(c, 0))) {
			size := byTarget(func(t int) int { return callshape.Structs(c, t)[i].Size })
			passing := byTarget(func(t int) string { return callshape.Structs(c, t)[i].Passing })
			structs = append(structs, pair(strings.Replace(strconv.Itoa(i), "-1", "cabi.Result", 1), "{Size: "+size+", Passing: "+passing+"}"))
		}
		return "var " + name + " = " + shape + ".ByValue(" + composite("map[int]cabi.Struct", structs...) + ")"
	})
}

func passesStructs(c *contract.Call) bool { return len(callshape.Structs(c, 0)) > 0 }

func (f *function) slot() string {
	return fmt.Sprintf("cabi.Slot{Name: %q, Offset: %s, Since: %s, Shape: %s}", f.Subject, offsetOf(f.Slot), versionLiteral(f.Since), f.callShape())
}

// describe returns f's comment, for a Go function that does what verb says to the C one.
func (f *function) describe(name, verb string) string {
	return f.doc(name+" "+verb+" "+f.Subject+".", f.Item, f.notes(verb == "calls"), prose.Thread(f.Signature))
}

// contentType returns the Go type of what a buffer holds.
func (g *generator) contentType(p *param) string {
	if p.Meaning == spec.String {
		return "string"
	}
	return "[]" + g.elementType(p.member)
}
