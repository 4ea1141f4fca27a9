package gogen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// caller prints a Go function that calls C: a method of a table's client, of a
// callback, or of the entry points. Each parameter adds its parts, by its role.
type caller struct {
	*function
	takes, gives []variable // the Go function's parameters and results
	words        []string   // the C function's arguments

	fallible bool // it returns an error
	visits   bool // it follows a pointer that may be wild, or lasts only until its thread's next call
	roomy    bool // it needs room in an arena
	lent     int  // the slices that it lends

	setup   []step   // before the first attempt
	prepare []step   // before each
	short   []string // the conditions under which a buffer was too small
	grow    body     // what makes room for another attempt
	replies []step   // these read what also explains a failure
	outputs []step   // these follow a success
}

// step is a statement of a caller. It evaluates code, and assigns the value to result
// if there is one. If it is fallible, code also gives an error, which ends the function.
type step struct {
	result, code string
	fallible     bool
}

func (f *function) caller() *caller {
	c := &caller{function: f, words: make([]string, len(f.params))}
	c.fallible = c.canFail()
	for _, p := range f.with(input) {
		if c.closureOf(p) != nil { // before any is passed, since those that share a context go together
			c.wrap(p)
		}
	}
	for _, p := range f.params {
		c.pass(p)
	}
	for i, p := range f.params {
		c.words[i] = p.toWord(c.words[i])
	}
	if f.result != nil {
		c.follow(f.result)
	}
	if f.result != nil && f.result.at != "" {
		c.prepare = append(c.prepare, step{code: "resultAt := scratch.Alloc(" + sizeOf(f.Result.Record) + ")"})
		c.words = append(c.words, "cabi.Word(resultAt)")
	}
	if body(c.words).mentions("kept") {
		c.outputs = slices.Insert(c.outputs, 0, step{code: "kept.Replace()"})
	}
	if f.givesValue() {
		c.give("result", f.result.form.goType)
	} else if f.reportsFound() {
		c.give("found", "bool")
	}
	if c.fallible {
		c.give("err", "error")
	}
	return c
}

func (c *caller) take(name, goType string) { c.takes = append(c.takes, variable{name, goType}) }
func (c *caller) give(name, goType string) { c.gives = append(c.gives, variable{name, goType}) }

func (c *caller) canFail() bool {
	sharedLength := func(p *param) bool { return p.hidden && p.Role == contract.Counter && len(p.Users) > 1 }
	return !c.Certain() || c.hasOutputs() || c.tracksObjects() || c.creates() || c.destroys() || c.result.frees() || c.Result != nil && c.Result.Shape == contract.Span ||
		c.goEnding != contract.Silent && (c.goEnding != contract.WithValue || c.result.form.fallible) ||
		slices.ContainsFunc(c.params, func(p *param) bool { return c.closureOf(p) != nil || sharedLength(p) || p.refusable() })
}

// refusable reports whether the Go value of p can be one that C must not get, such as a slice that is too short.
func (p *param) refusable() bool {
	seen := map[*contract.Record]bool{}
	var refusable func(*contract.Value) bool
	refusable = func(v *contract.Value) bool {
		if r := v.Record; r != nil && !r.Table && !seen[r] {
			seen[r] = true
			return r.Header != nil || slices.ContainsFunc(r.Flat(), refusable)
		}
		return v.Shape >= contract.Span || v.Elem != nil && refusable(v.Elem)
	}
	return p.form.whyRaw == "" && refusable(p.Value)
}

func (c *caller) trusted() bool { return c.Table != nil && c.Table.Trusted }

// follow notes that the function reads m from C.
func (c *caller) follow(m *member) {
	follows := m.form.follows || m.form.client || c.fallible && m.Has(contract.WellFormed)
	c.visits = c.visits || follows && (!c.trusted() || m.Lasts == spec.UntilNextCall)
}

// methods returns those of receiver that call f, with their comments.
func (f *function) methods(receiver string) (all body) {
	for _, f := range f.picks() {
		all.add(f.describe(f.goName, "calls") + f.caller().method(receiver, f.goName))
	}
	return all
}

// slotVariable names the one that describes f's slot, which then costs a call nothing.
func (f *function) slotVariable() string {
	return f.helper("slot"+exported(f.Subject), f.Item, func(name string) string { return "var " + name + " = " + f.slot() })
}

// method returns the function as a method of receiver.
func (c *caller) method(receiver, name string) string {
	takes, gives, b := c.inputs(), c.gives, c.statements()
	var first body
	if c.Table != nil {
		first.add("this := &" + c.slotVariable())
	}
	first.add(c.receiverParts(b)...)
	if !c.fallible {
		gives = unnamed(gives)
	}
	return block(signature("func ("+receiver+") "+name, takes, gives), append(first, b...)...)
}

func (c *caller) statements() (b body) {
	if c.fallible {
		b.add(c.spell(c.enter())...)
	}
	b.add(c.part()...)
	if c.visits {
		b.add(visit("link", c.Subject, c.fallible))
	}
	var rest body
	switch {
	case c.fallible:
		rest = c.spellToEnd(slices.Concat(c.prepare, c.cross(), c.retry(), c.replies, c.checkResult(), c.outputs, c.leave()))
		if c.short != nil {
			rest = body{block("for", rest...)}
		}
		rest = append(c.spell(c.setup), rest...)
	case c.result == nil:
		rest.add(c.callOr())
	default:
		rest.add("word := "+c.callOr(), "return "+c.result.form.read)
	}
	b.add(c.objectKeepers(rest, "link", fromGo)...)
	switch {
	case c.scratch() == "nil":
	case c.roomy || c.prepare != nil || c.lent > cabi.FewSlices:
		b.add("scratch := cabi.Borrow()", "defer scratch.Return()")
	default: // it stays on the stack
		b.add("scratch := new(cabi.Arena)")
	}
	return append(b, rest...)
}

// scratch names the arena of the arguments, or is nil if they need none.
func (c *caller) scratch() string {
	if c.prepare != nil || body(c.words).mentions("scratch") {
		return "scratch"
	}
	return "nil"
}

func (c *caller) callOr() string {
	return call("c.table.CallOr", append([]string{c.constantRefusal(), "this", c.scratch()}, c.words...)...)
}

// target returns the address of the function to call.
func (c *caller) target() string {
	switch c.Kind {
	case contract.Callback:
		return "f.Func"
	case contract.Export:
		return "entries." + c.field
	}
	return "c.table.Func(this.Offset)"
}

// visit returns the statement that makes a wild pointer the other side's fault.
func visit(link, subject string, hasError bool) string {
	if hasError {
		return fmt.Sprintf("defer %s.Visit(%q, &err).End()", link, subject)
	}
	return fmt.Sprintf("defer %s.Visit(%q, nil).End()", link, subject)
}

// cross makes the C call.
func (c *caller) cross() []step {
	steps, words := c.checkArguments(), c.words
	if steps != nil {
		steps = slices.Insert(steps, 0, step{code: list("frame := [...]cabi.Word{", words, "}")})
		words = []string{"frame[:]..."}
	}
	function, args := "c.table.Call", []string{"this", c.scratch()}
	if c.Table == nil {
		function, args = "link.Call", []string{c.target(), c.callShape(), c.scratch()}
	}
	made := call(function, append(args, words...)...)
	if c.result == nil || c.result.at != "" {
		return append(steps, step{"_", made, true})
	}
	return append(steps, step{code: "word, err := " + made}, c.leaveIf("err != nil", "err"))
}

// checkArguments makes the checks that a Go value can fail. A host makes its own, but
// a plugin makes none, and would be blamed for the crash.
func (c *caller) checkArguments() (steps []step) {
	if c.Kind == contract.HostFunction {
		return nil
	}
	for _, check := range c.Checks {
		switch p := c.params[check.Of.Index]; {
		case p.goRole != input || p.hidden:
		case check.Rule == contract.WellFormed:
			if p.form.whyRaw == "" && mayBeMalformed(p.Value, map[*contract.Record]bool{}) && c.contentsError(p.member) != "" {
				steps = append(steps, step{code: c.contentsError(p.member), fallible: true})
			}
		case p.Shape == contract.Text || slices.Contains([]contract.Shape{contract.Array, contract.Span, contract.List}, p.Shape) && p.form.whyRaw == "":
		default:
			if condition, why := p.broken(check.Rule); condition != "" {
				steps = append(steps, c.leaveIf(condition, malformed(c.Subject+": "+why)))
			}
		}
	}
	if steps != nil && c.scratch() != "nil" { // a slice that was too short has become NULL
		steps = slices.Insert(steps, 0, step{code: "scratch.Refusal()", fallible: true})
	}
	return steps
}

// retry reads a result that is a length, and calls again if a buffer was too small.
func (c *caller) retry() (steps []step) {
	if c.goEnding == contract.WithLength {
		steps = append(steps, step{code: "length := int(" + c.result.form.read + ")"})
		if n, _ := numberOf(c.Result.Type); n.signed {
			steps = append(steps, c.leaveIf("length < 0", "nil"))
		} else if c.MayLack {
			steps = append(steps, c.leaveIf(c.result.raw()+" == "+n.constant(n.name, c.Refused.Int), "nil"))
		}
	}
	if c.short != nil {
		steps = append(steps, step{code: block("if "+fill(c.short, " ||"), append(c.grow, "continue")...)})
	}
	return steps
}

// checkResult returns if the call failed, and otherwise reads its result.
func (c *caller) checkResult() (steps []step) {
	refused := "cabi.ErrRefused"
	if c.Table != nil {
		refused = "this.Refused()"
	}
	switch c.goEnding {
	case contract.WithOK:
		return []step{c.leaveIf(c.result.raw()+" == 0", refused)}
	case contract.WithStatus:
		return []step{c.leaveIf(c.result.raw()+" != 0", "cabi.StatusError("+c.result.raw()+")")}
	case contract.WithOutcome:
		return []step{{code: c.result.form.read + ".Err()", fallible: true}}
	case contract.WithHandle:
		if c.made(c.Call) != nil && c.Makes == c.Result {
			return append([]step{c.leaveIf("word == 0", refused)}, c.receive(c.result)...)
		}
		return append(c.receive(c.result), c.leaveIf("result == 0", refused))
	case contract.WithValue:
		if c.Result.Has(contract.NotNull) && c.Result.Shape != contract.Text { // a NULL string reads as empty
			steps = append(steps, c.leaveIf("word == 0", malformed(c.Subject+" returned NULL")))
		}
		if condition, why := c.result.outOfRange(contract.ExtentFits); condition != "" {
			steps = append(steps, c.leaveIf(condition, malformed(c.Subject+": the result"+why)))
		}
		// A client tests each member as it is used, unless a gate must read it first.
		if f := c.result.form; c.Result.Has(contract.WellFormed) && !f.fallible && (!f.client || c.Gate != nil) {
			steps = append(steps, step{code: c.contentsError(c.result), fallible: true})
		}
		return append(steps, c.receive(c.result)...)
	}
	return nil
}

// receive reads a result or an output, and sees to what comes with having it.
func (c *caller) receive(m *member) (steps []step) {
	if c.creates() && c.Makes == m.Value {
		steps = append(steps, c.begin(m))
	}
	return append(append(steps, step{m.goName, c.readOutput(m), m.form.fallible}), c.free(m)...)
}

// leaveIf returns the results so far, with err, under a condition.
func (c *caller) leaveIf(condition, err string) step {
	return step{code: block("if "+condition, c.returning(map[string]string{"found": "false", "err": err}))}
}

// returning returns the statement that returns the results, or values in their place.
func (c *caller) returning(values map[string]string) string {
	var all []string
	for _, r := range c.gives {
		all = append(all, cmp.Or(values[r.name], r.name))
	}
	return "return " + strings.Join(all, ", ")
}

func (c *caller) spell(steps []step) (b body) {
	for _, s := range steps {
		switch {
		case s.fallible && s.result == "":
			b.add(c.leaveIf("err := "+s.code+"; err != nil", "err").code)
		case s.fallible:
			b.add(c.leaveIf(s.result+", err = "+s.code+"; err != nil", "err").code)
		case s.result != "":
			b.add(s.result + " = " + s.code)
		default:
			b.add(s.code)
		}
	}
	return b
}

// spellToEnd is spell and a return, which spares the last step its test or its variable.
func (c *caller) spellToEnd(steps []step) body {
	b, values := c.spell(steps[:len(steps)-1]), map[string]string{"found": "true", "err": "nil"}
	switch last := steps[len(steps)-1]; {
	case last.fallible && last.result == "":
		values["err"] = last.code
	case last.fallible:
		b.add(last.result + ", err = " + last.code)
		values["err"] = "err"
	case last.result != "":
		values[last.result] = last.code
	default:
		b.add(last.code)
	}
	return append(b, c.returning(values))
}
