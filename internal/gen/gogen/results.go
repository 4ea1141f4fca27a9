package gogen

import (
	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// step is a statement that sets the result called name. If it comes last, the
// function can return value in its place.
type step struct {
	*jen.Statement
	name  string
	value jen.Code
}

func (b *body) set(result string, value jen.Code) {
	*b = append(*b, step{src("$ = $", result, value), result, value})
}

// leave returns the statement that returns the results so far, with err if that is given.
func (c caller) leave(err jen.Code) jen.Code {
	return c.returning(map[string]jen.Code{"found": jen.False(), "err": err})
}

func (c caller) returning(values map[string]jen.Code) jen.Code {
	var all []jen.Code
	for _, r := range c.results() {
		if v := values[r.name]; v != nil {
			all = append(all, v)
		} else {
			all = append(all, jen.Id(r.name))
		}
	}
	return jen.Return(all...)
}

// orReturn adds an assignment that sets err, and returns if that is not nil.
func (c caller) orReturn(b *body, assignment jen.Code) {
	*b = append(*b, step{Statement: jen.If(assignment, src("err != nil")).Block(c.leave(nil)), value: assignment})
}

// finish ends the function. Its last step needs no test and no variable.
func (c caller) finish(b *body) {
	values := map[string]jen.Code{"found": jen.True(), "err": jen.Nil()}
	if last, ok := (*b)[len(*b)-1].(step); ok && last.name == "" {
		(*b)[len(*b)-1], values["err"] = last.value, nil
	} else if ok {
		*b, values[last.name] = (*b)[:len(*b)-1], last.value
	}
	*b = append(*b, c.returning(values))
}

// constant returns i as the function's result type has it.
func (c caller) constant(i int64) jen.Code {
	n, _ := c.numberOf(c.Result.Type)
	if i < 0 && !n.signed {
		return src("^$($)", n.goType(), integer(^i))
	}
	return integer(i)
}

func (c caller) makeRoom(b *body) {
	for _, p := range c.with(output) {
		at := p.goName + "At"
		b.add("$ := scratch.Alloc($)", at, c.layouts[0].Of(p.pointee.Type).Size)
		if r := c.outRecord(p); p.Dir == spec.InOut {
			*b = append(*b, statements(c.landing(p).form.write(jen.Id(p.goName), jen.Id("scratch")))...)
		} else if r != nil && r.sizeField != nil {
			b.add("cabi.Store($, $($))", r.sizeAt(jen.Id(at)), r.sizeField.number.name, r.size)
		}
	}
	for _, p := range c.sizedBuffers() {
		at, room := p.goName+"At", p.goName+"Room"
		switch size := c.layouts[0].Of(p.Type.Pointee()).Size; {
		case p.role == handshake:
			b.add("$ := cabi.NewBuffer[$](scratch, $)", at, p.size.number.name, room)
		case size > 1:
			b.add("$ := scratch.Alloc($ * $)", at, room, size)
		default:
			b.add("$ := scratch.Alloc($)", at, room)
		}
	}
}

// growBuffers adds the step that calls again if a buffer was too small.
func (c caller) growBuffers(b *body) {
	if c.ending == endsWithLength {
		p := c.with(filled)[0]
		b.add("length := int($)", c.result.form.read)
		if n, _ := c.numberOf(c.Result.Type); n.signed {
			b.when(src("length < 0"), c.leave(jen.Nil()))
		} else if c.mayLack() {
			b.when(src("$ == $", c.rawResult(), c.constant(c.Refused.Int)), c.leave(jen.Nil()))
		}
		needed := src("length")
		if p.Meaning == spec.String {
			needed = src("length + 1")
		}
		b.when(src("$ > $", needed, p.goName+"Room"), src("$ = $", p.goName+"Room", needed), jen.Continue())
		return
	}
	var short []jen.Code
	var grow body
	for _, p := range c.sizedBuffers() {
		if at, room := p.goName+"At", p.goName+"Room"; p.role == handshake {
			short = append(short, src("$.Len() > $", at, room))
			grow.add("$ = max($, $.Len())", room, room, at)
		}
	}
	if short != nil {
		b.when(join("||", short), append(grow, jen.Continue())...)
	}
}

func (c caller) readFilled(b *body, p *param) {
	at := p.goName + "At"
	switch r := c.pointedRecord(p); {
	case p.Meaning == spec.String:
		b.set(p.goName, src("cabi.InlineString($, $-1)", at, p.goName+"Room"))
	case r != nil:
		c.orReturn(b, src("$, err = cabi.ReadEach(cabi.View[cabi.Address]($, length), $)", p.goName, at, r.reader(jen.Lit(r.size))))
	default:
		b.set(p.goName, src("slices.Clone(cabi.View[$]($, length))", c.elementType(p.member), at))
	}
}

// checkResult adds the step that returns if the call failed.
func (c caller) checkResult(b *body) {
	refused := src("cabi.ErrRefused")
	if c.client() {
		refused = src("this.Refused()")
	}
	fail := func(failed, err jen.Code) { b.when(failed, c.leave(err)) }
	switch c.ending {
	case endsWithOK:
		fail(src("$ == 0", c.rawResult()), refused)
	case endsWithStatus:
		fail(src("$ != 0", c.rawResult()), src("cabi.StatusError($)", c.rawResult()))
	case endsWithOutcome:
		err := src("$.Err()", c.result.form.read)
		*b = append(*b, step{Statement: jen.If(src("err := $; err != nil", err)).Block(c.leave(nil)), name: "err", value: err})
	case endsWithValue:
		if c.Result.Meaning != spec.String { // a NULL string reads as empty
			for _, check := range c.result.form.checks {
				fail(check.broken, src("cabi.MalformedError($)", jen.Lit(c.cName+" returned NULL")))
			}
		}
		c.assign(b, "result", c.result.form)
		if c.returnsHandle() {
			fail(src("result == 0"), refused)
		}
	}
}

func (c caller) rawResult() jen.Code {
	n, _ := c.numberOf(c.Result.Type)
	return c.result.as(n.goType())
}

func (c caller) assign(b *body, name string, f *form) {
	if f.fallible {
		c.orReturn(b, src("$, err = $", name, f.read))
	} else {
		b.set(name, f.read)
	}
}
