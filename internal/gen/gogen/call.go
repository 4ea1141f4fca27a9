package gogen

import (
	"slices"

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
	if !c.retries() {
		return append(b, c.attempt()...)
	}
	return append(b, jen.For().Block(c.attempt()...))
}

// retries reports whether the call may go round again with larger buffers.
func (c caller) retries() bool {
	return c.ending == endsWithLength || c.client() && len(c.with(handshake)) > 0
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
		c.orReturn(b, src("$, err = $(link, $, $)", name, c.ref(alias.Info(), "New%s"), join("|", how), p.goName))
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

// attempt returns the statements of one call.
func (c caller) attempt() (b body) {
	c.makeRoom(&b)
	call := src("c.table.Call(this, scratch, $)", c.words())
	if !c.client() {
		call = src("link.Call($, $, scratch, $)", c.pointer, c.callShape(), c.words())
	}
	if c.result == nil {
		c.orReturn(&b, src("_, err = $", call))
	} else {
		b.add("word, err := $", call)
		b.when(src("err != nil"), c.leave(nil))
	}
	c.growBuffers(&b)
	for _, p := range c.with(filled) {
		c.readFilled(&b, p) // a reply also explains a failure
	}
	c.checkResult(&b)
	for _, p := range c.with(input, output, handshake) {
		switch {
		case p.role == output:
			c.assign(&b, p.resultName(), c.landing(p).form)
		case p.role == handshake && c.client() && p.Meaning == spec.String:
			b.set(p.goName, src("cabi.InlineString($.Data, $)", p.goName+"At", p.goName+"Room"))
		case p.role == handshake && c.client():
			b.set(p.goName, src("$.Contents($)", p.goName+"At", p.goName+"Room"))
		case c.closureOf(p) != nil && c.returnsHandle() && c.released[c.Result.Type.Decl]:
			b.add("link.Registered(cabi.Word(result), cabi.Callback($))", p.goName+"C")
		case p.Releases && c.client() && p.Type.Callback() != nil:
			b.add("link.Release(cabi.Callback($))", p.goName)
		case p.Releases && c.client():
			b.add("link.Unregistered(cabi.Word($))", p.goName)
		}
	}
	c.finish(&b)
	return b
}
