package gogen

import (
	"math"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// firstCapacity is the room that a call first offers a buffer, unless the spec states it.
const firstCapacity = 256

// caller emits a Go function that calls C.
type caller struct {
	*generator
	*function

	// pointer is the C function to call. If it is nil, the caller is a method of a
	// table's client: it takes closures, and sizes handshake buffers by itself.
	pointer jen.Code

	// certain is set if the function cannot be missing, so needs no error for that.
	certain bool

	// wary is set if the result is a pointer from code that has not earned trust yet.
	wary bool
}

func (c caller) client() bool { return c.pointer == nil }

// closureOf returns the callback type of p, if the Go caller passes a closure for it.
func (c caller) closureOf(p *param) *spec.Alias {
	alias, _ := p.Type.Decl.(*spec.Alias)
	if !c.client() || p.Releases || alias == nil || alias.Callback() == nil || !c.bound(alias) || c.callbackFunction(alias) == nil {
		return nil
	}
	return alias
}

func (c caller) returnsHandle() bool {
	alias, _ := c.Result.Type.Decl.(*spec.Alias)
	return c.ending == endsWithValue && alias != nil && alias.Handle
}

func (c caller) returnsError() bool {
	return !c.certain || c.returnsHandle() || c.result != nil && c.result.form.fallible ||
		c.ending != endsSilently && c.ending != endsWithValue ||
		slices.ContainsFunc(c.params, func(p *param) bool { return p.role != input || c.closureOf(p) != nil })
}

// pointedRecord returns the struct whose pointers fill the buffer p, if that is what it holds.
func (c caller) pointedRecord(p *param) *record {
	if elem := p.Type.Pointee().Pointee(); elem != nil && elem.Const {
		return c.record(elem.Struct())
	}
	return nil
}

func (c caller) results() (all []result) {
	for _, p := range c.with(input, output, filled, handshake) {
		switch alias := c.closureOf(p); {
		case alias != nil && c.released[alias]:
			all = append(all, result{p.goName + "C", p.form.goType}) // what the releasing function takes
		case p.role == output:
			all = append(all, result{p.resultName(), p.pointee.form.goType})
		case p.role == filled && c.pointedRecord(p) != nil:
			all = append(all, result{p.goName, src("[]$", c.pointedRecord(p).goType)})
		case p.role == filled, p.role == handshake && c.client():
			all = append(all, result{p.goName, c.contentType(p)})
		}
	}
	if c.ending == endsWithValue {
		all = append(all, result{"result", c.result.form.goType})
	}
	if c.mayLack() {
		all = append(all, result{"found", jen.Bool()})
	}
	if c.returnsError() {
		all = append(all, result{"err", jen.Error()})
	}
	return all
}

// declaration returns the parameters, results and body.
func (c caller) declaration() jen.Code {
	var params, results []jen.Code
	if !c.client() {
		params = append(params, src("link *cabi.Link"))
	}
	for _, p := range c.with(input, output, handshake) {
		switch alias := c.closureOf(p); {
		case alias != nil:
			params = append(params, src("$ $", p.goName, c.closureRef(alias)))
		case p.isInput():
			params = append(params, src("$ $", p.goName, p.inputForm().goType))
		case p.role == handshake && !c.client():
			params = append(params, src("$ $", p.goName, p.bufferType()))
		}
	}
	for _, r := range c.results() {
		results = append(results, src("$ $", r.name, r.goType))
	}
	if !c.returnsError() && c.result != nil {
		results = []jen.Code{c.result.form.goType}
	}
	return src("($) ($)", params, results).Block(c.statements()...)
}

func (c caller) statements() (b body) {
	if c.client() {
		b.add("this := $", c.slot())
		if c.usesLink() {
			b.add("link := c.table.Link")
		}
	}
	if c.wary {
		b.add("defer cabi.CatchWildPointer(&err)()")
	}
	b.add("scratch := cabi.Borrow()")
	b.add("defer scratch.Return()")
	c.wrapClosures(&b)
	if !c.returnsError() {
		call := src("c.table.CallOr($, this, scratch, $)", c.missingWord(), c.words())
		if c.ending == endsSilently {
			return append(b, call)
		}
		b.add("word := $", call)
		b.add("return $", c.result.form.read)
		return b
	}
	for _, p := range c.sizedBuffers() {
		capacity := firstCapacity
		if p.Count > 0 {
			capacity = p.Count
		}
		b.add("$ := $", p.goName+"Room", capacity)
	}
	if c.result != nil {
		b.add("var word cabi.Word")
	}
	attempt, retries := c.attempt()
	if retries {
		return append(b, jen.For().Block(attempt...))
	}
	return append(b, attempt...)
}

// missingWord is the result of a certain function that was not there after all.
func (c caller) missingWord() jen.Code {
	if c.Refused.Int == 0 {
		return jen.Lit(0)
	}
	return server{generator: c.generator, function: c.function}.fixedRefusal(c.Refused)
}

func (c caller) usesLink() bool {
	return slices.ContainsFunc(c.params, func(p *param) bool {
		if p.hidden {
			return false
		}
		if elem := p.Type.Pointee(); p.role == input && p.form.fallible && p.Len == "" && c.record(elem.Struct()).versioned {
			return true
		}
		return c.closureOf(p) != nil || p.Releases
	})
}

// sizedBuffers returns the buffers that the generated function allocates.
func (c caller) sizedBuffers() []*param {
	if c.client() {
		return c.with(filled, handshake)
	}
	return c.with(filled)
}

func (c caller) wrapClosures(b *body) {
	for _, p := range c.with(input) {
		alias := c.closureOf(p)
		if alias == nil {
			continue
		}
		var how []jen.Code
		if p.Lifetime == spec.UntilCalled {
			how = append(how, src("cabi.Once"))
		}
		if p.context() == nil || c.released[alias] {
			how = append(how, src("cabi.Distinct"))
		}
		if how == nil {
			how = append(how, jen.Lit(0))
		}
		name := p.goName + "C"
		if !c.released[alias] {
			b.add("var $ $", name, p.form.goType)
		}
		b.orReturn(src("$, err = $(link, $, $)", name, c.ref(alias.Info(), "New%s"), join("|", how), p.goName))
		if p.Lifetime == spec.ForCall {
			b.add("defer link.Release(cabi.Callback($))", name)
		} else {
			// With no lifetime stated, C may keep it: a leak is better than a stale call.
			b.add("defer link.ReleaseIf(&err, cabi.Callback($))", name)
		}
	}
}

// words returns the C arguments.
func (c caller) words() []jen.Code {
	values := map[*member]jen.Code{}
	if c.self != nil {
		values[c.self.member] = src("c.self")
	}
	if c.own != nil {
		values[c.own.member] = src("f.Context")
	}
	for _, p := range c.with(input, output, filled, handshake) {
		var stores []store
		switch buffer := p.goName; {
		case c.closureOf(p) != nil:
			stores = p.form.write(jen.Id(p.goName+"C"), nil)
		case p.role == input:
			stores = p.form.write(jen.Id(p.goName), jen.Id("scratch"))
		case p.role == handshake:
			if c.client() {
				buffer += "At"
			}
			stores = []store{{p.member, src("$.Data", buffer)}, {p.size.member, src("$.Size", buffer)}}
		case p.role == filled:
			stores = []store{{p.member, jen.Id(p.goName + "At")}, {p.size.member, jen.Id(p.goName + "Room")}}
		default:
			stores = []store{{p.member, jen.Id(p.goName + "At")}}
		}
		for _, s := range stores {
			values[s.to] = s.value
		}
	}
	var words []jen.Code
	for _, p := range c.params {
		words = append(words, p.toWord(values[p.member]))
	}
	return words
}

// landing returns the value behind an output parameter, where the caller put it.
func (c caller) landing(p *param) *member {
	m := &member{Value: p.pointee.Value, name: p.name, at: jen.Id(p.goName + "At")}
	c.shape(group{m})
	if r := c.outRecord(p); r != nil && c.readsOutputApart(r) {
		output := *r
		output.readFunc = c.ref(r.Info(), "Read%sOutput")
		m.form.read = output.read(m.at, jen.Lit(r.size))
	}
	return m
}

// attempt returns the statements of one call, and whether they may go round again
// with larger buffers.
func (c caller) attempt() (b body, retries bool) {
	c.makeRoom(&b)
	call := src("c.table.Call(this, scratch, $)", c.words())
	if !c.client() {
		call = src("link.Call($, $, scratch, $)", c.pointer, c.callShape(), c.words())
	}
	word := "word"
	if c.result == nil {
		word = "_"
	}
	b.orReturn(src("$, err = $", word, call))
	retries = c.growBuffers(&b)
	for _, p := range c.with(filled) {
		c.readFilled(&b, p) // a reply also explains a failure
	}
	c.checkResult(&b)
	for _, p := range c.with(input, output, handshake) {
		switch {
		case p.role == output:
			c.assign(&b, p.resultName(), c.landing(p).form)
		case p.role == handshake && c.client() && p.Meaning == spec.String:
			b.add("$ = cabi.InlineString($.Data, $)", p.goName, p.goName+"At", p.goName+"Room")
		case p.role == handshake && c.client():
			b.add("$ = $.Contents($)", p.goName, p.goName+"At", p.goName+"Room")
		case c.closureOf(p) != nil && c.returnsHandle() && c.released[c.Result.Type.Decl]:
			b.add("link.Registered(cabi.Word(result), cabi.Callback($))", p.goName+"C")
		case p.Releases && c.client() && p.Type.Callback() != nil:
			b.add("link.Release(cabi.Callback($))", p.goName)
		case p.Releases && c.client():
			b.add("link.Unregistered(cabi.Word($))", p.goName)
		}
	}
	b.finish()
	return b, retries
}

// constant returns i as the function's result type has it.
func (c caller) constant(i int64) jen.Code {
	n, _ := c.numberOf(c.Result.Type)
	if i < 0 && !n.signed {
		return jen.Op(strconv.FormatUint(uint64(i)&(math.MaxUint64>>(64-8*n.size)), 10))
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
func (c caller) growBuffers(b *body) bool {
	if c.ending == endsWithLength {
		p := c.with(filled)[0]
		b.add("length := int($)", c.result.form.read)
		if n, _ := c.numberOf(c.Result.Type); n.signed {
			b.when(src("length < 0"), src("return"))
		} else if c.mayLack() {
			b.when(src("$ == $", c.rawResult(), c.constant(c.Refused.Int)), src("return"))
		}
		needed := src("length")
		if p.Meaning == spec.String {
			needed = src("length + 1")
		}
		b.when(src("$ > $", needed, p.goName+"Room"), src("$ = $", p.goName+"Room", needed), jen.Continue())
		if c.mayLack() {
			b.add("found = true")
		}
		return true
	}
	var short []jen.Code
	var grow body
	for _, p := range c.sizedBuffers() {
		if at, room := p.goName+"At", p.goName+"Room"; p.role == handshake {
			short = append(short, src("$.Len() > $", at, room))
			grow.add("$ = max($, $.Len())", room, room, at)
		}
	}
	if short == nil {
		return false
	}
	b.when(join("||", short), append(grow, jen.Continue())...)
	return true
}

func (c caller) readFilled(b *body, p *param) {
	at := p.goName + "At"
	switch r := c.pointedRecord(p); {
	case p.Meaning == spec.String:
		b.add("$ = cabi.InlineString($, $-1)", p.goName, at, p.goName+"Room")
	case r != nil:
		b.orReturn(src("$, err = cabi.ReadEach(cabi.View[cabi.Address]($, length), $)", p.goName, at, r.reader(jen.Lit(r.size))))
	default:
		b.add("$ = slices.Clone(cabi.View[$]($, length))", p.goName, c.elementType(p.member), at)
	}
}

// checkResult adds the step that returns if the call failed.
func (c caller) checkResult(b *body) {
	refused := src("cabi.ErrRefused")
	if c.client() {
		refused = src("this.Refused()")
	}
	fail := func(failed, err jen.Code) { b.when(failed, src("err = $", err), src("return")) }
	switch c.ending {
	case endsWithOK:
		fail(src("$ == 0", c.rawResult()), refused)
	case endsWithStatus:
		fail(src("$ != 0", c.rawResult()), src("cabi.StatusError($)", c.rawResult()))
	case endsWithOutcome:
		b.orReturn(src("err = $.Err()", c.result.form.read))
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
	return c.result.as(jen.Id(n.name))
}

func (c caller) assign(b *body, name string, f *form) {
	if f.fallible {
		b.orReturn(src("$, err = $", name, f.read))
	} else {
		b.add("$ = $", name, f.read)
	}
}
