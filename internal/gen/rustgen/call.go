package rustgen

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
)

// caller prints a method that calls the other side.
type caller struct {
	*generator
	*function
	lifetime string // of the table

	args, conditions []string // what C gets, and what an unsafe method's caller must see to
	signature        []string
	typeParams       []string
	bounds           []string
	closures         []*server
	extra, values    []string // the types that follow those of the answers, and all the variables that are returned

	counts, before, inLoop, after, onSuccess code
	retries, copies                          []string // the tests for another try, and the variables that each makes anew
}

// method returns one that calls the C function in the expression callee.
func (g *generator) method(c *contract.Call, name, callee, lifetime string) code {
	m := &caller{generator: g, function: &function{Call: c, rustName: name}, lifetime: lifetime, signature: []string{"&self"}}
	g.resolve(m.function, m.reshape(c))
	g.noteGaps(m.function)
	g.callers[c] = m
	if m.result != nil {
		m.values = []string{"result"}
	}
	for _, p := range m.params {
		m.pass(p)
	}
	for _, p := range m.params {
		m.takeBack(p)
	}
	if c.Entry == spec.DestroyEntry {
		m.conditions = append(m.conditions, "Nothing uses the object afterwards.")
	}
	typ, wrapper, tail := g.returns(m.function, append(m.valueTypes(), m.extra...)), "certain", ")"
	lacking := ""
	switch certain := c.Table == nil || c.Certain(); {
	case m.fallible():
		wrapper = "fallible"
	case !certain:
		wrapper, lacking = "optional", "Returns None if the other side does not have this function."
		if strings.HasPrefix(typ, "Option<") {
			tail, lacking = ")?", "Also returns None if the other side does not have this function."
		} else {
			typ = "Option<" + typ + ">"
		}
	}
	if slices.ContainsFunc(m.params, func(p *param) bool { return p.mode == callback && p.Context == nil }) {
		lacking = prose.Join("The callback has no context, so its closure can capture nothing.", lacking)
	}
	finish := m.finish() // which adds to m.before
	body := slices.Concat(line("let function = %s;", callee), m.counts, m.before, m.invoke(), m.after, finish)
	head, doc := "pub fn ", g.docs(c.Item, prose.Role(c), lacking)
	if m.conditions != nil {
		head, doc = "pub unsafe fn ", unsafeBecause(doc, strings.Join(m.conditions, " "))
		g.noteUnsafe(m.function, "is unsafe", m.conditions...)
	} else {
		body = append(code{"// SAFETY: the types of the arguments hold each to the function's contract."}, body...)
	}
	head += name + generics(m.typeParams...) + call("", m.signature...) + arrow(typ) + where(m.bounds)
	opening := fmt.Sprintf("rt::%s(|%s| unsafe", wrapper, used("call", body))
	return append(doc, block(head, block(opening, body).closedBy(tail))...)
}

func where(bounds []string) string {
	if bounds == nil {
		return ""
	}
	return " where " + list(bounds)
}

// reshape gives the result of a lookup its form.
func (m *caller) reshape(c *contract.Call) func(*contract.Value) *param {
	return func(v *contract.Value) *param {
		lasts := v.Lifetime == spec.LifetimeUnstated || isLasting(v.Lifetime) || v.Lifetime == spec.ForObject
		if v != c.Result || v.Shape != contract.Extension || v.ID == nil || c.Table == nil || !lasts {
			return nil
		}
		name := "crate::Extension<" + m.lifetime + ", raw::" + m.rawName(c.Table.Struct) + ">"
		return &param{form: &form{Value: v, kind: coded, name: name, optional: true}}
	}
}

func (m *caller) pass(p *param) {
	v, arg, typ := m.Args[len(m.args)], p.name, ""
	switch p.mode {
	case input:
		typ = m.passInput(p)
	case implicit:
		arg = m.supply(p)
	case output:
		m.before.add("let %s = rt::output(call);", p.name)
	case update:
		arg, typ = "copy_of_"+p.name, "&mut "+p.owned()
		m.inLoop.add("let %s = rt::put_pointee(call, %s)?;", arg, p.name)
		m.copies = append(m.copies, arg)
		if p.holdsPointers {
			m.conditions = append(m.conditions, condition(v))
		}
	case scratch:
		arg, typ = p.name+".as_mut_ptr()"+castIf(p.kind == bytes), p.bufferType()
		if v.Length == nil {
			m.before.add("rt::spanning(&%s, %s)?;", p.name, m.place().count(v))
		}
	case answer, reply:
		arg, typ = m.passBuffer(p)
	case callback:
		arg, typ = m.passClosure(p)
	case token:
		arg, typ = p.name+".function", p.form.name
		m.onSuccess.add("%s.release(self.1);", p.name)
	}
	if typ != "" {
		m.signature = append(m.signature, p.name+": "+typ)
	}
	m.args = append(m.args, arg)
}

func castIf(needed bool) string {
	if needed {
		return ".cast()"
	}
	return ""
}

// condition says what an unsafe function's caller must see to.
func condition(v *contract.Value) string {
	return "The pointers in `" + paramName(v.Name, v.Index) + "` are valid as the API requires."
}

func (m *caller) passInput(p *param) (typ string) {
	lifetime := "'_"
	if p.borrows && (p.Lasts > spec.ForCall || (p.Lends() &^ (1 << spec.LifetimeUnstated)).PastCall()) {
		lifetime = "'static"
	}
	if p.kind != asIs {
		m.before.add("let %s = %s;", p.name, m.encode(p.form, p.name, p.Lasts, m.place(), p.name))
	}
	switch {
	case p.kind == asIs && p.Type.Pointee() != nil:
		m.conditions = append(m.conditions, "`"+p.name+"` is valid as the API requires.")
	case p.holdsPointers:
		m.conditions = append(m.conditions, condition(p.Value))
	case p.Meaning == spec.Index:
		m.checkIndex(p)
	case p.Releases && p.Shape == contract.Number && p.kind == coded:
		m.onSuccess.add("rt::release::<%s>(self.1, %s);", p.form.name, p.name)
	}
	return p.borrowed(lifetime, (*form).given)
}

// checkIndex is needed since the contract leaves an index's range to the caller.
func (m *caller) checkIndex(p *param) {
	member := func(v *contract.Value) string { return "self." + m.rawRecord(m.Table.Struct).fields[v.Index].name }
	switch counter := p.Counted; {
	case p.Below == nil && counter == nil:
	case p.Below != nil && p.Below.Holder == m.Table && m.rawRecord(m.Table.Struct).statesSize(p.Below.Index):
		m.before.add("rt::below(%s, rt::field!(%s))?;", p.name, member(p.Below))
	case counter != nil && counter.Table == m.Table && m.Table != nil && (counter.Thread == nil || counter.Thread == m.Thread) && len(counter.Args) == 1 && counter.This != nil && m.This != nil:
		m.before.add("let length = rt::function!(%s);", member(counter.Slot))
		m.before.add("rt::below(%s, length(%s))?;", p.name, m.args[m.This.Index])
	default:
		m.conditions = append(m.conditions, "`"+p.name+"` is in range.")
	}
}

// supply returns an argument that the author does not give.
func (m *caller) supply(p *param) string {
	field := func(v *contract.Value) string {
		return "rt::field!(self." + m.rawRecord(m.Table.Struct).fields[v.Index].name + ")"
	}
	switch {
	case p.Role == contract.OwnContext:
		return "self.0.context()"
	case p.Meaning == spec.Self && m.Table.SelfField != nil:
		return field(m.Table.SelfField)
	case p.Role == contract.This && m.ThisFrom == contract.FromField:
		return field(m.Table.ThisField)
	case p.Role == contract.This && m.ThisFrom == contract.FromTable:
		return "self.0.address()"
	case p.Role == contract.This, p.Meaning == spec.Self:
		return "self.0.handle()"
	}
	user := m.params[p.Users[0].Index]
	switch {
	case user.mode == token:
		return user.name + ".context()"
	case user.mode == callback:
		m.counts.add("let %s = rt::context();", p.name)
	case user.mode == answer && user.Role == contract.Handshake:
		return m.buffer(user) + ".size()"
	case user.mode == answer, user.mode == reply:
		return m.buffer(user) + ".capacity()"
	case user.Step == p.Value:
		m.counts.add("let %s = rt::narrow(size_of::<%s>())?;", p.name, m.rawType(user.Elem.Type, "raw::"))
	default:
		var arrays []string
		for _, v := range p.Users {
			arrays = append(arrays, m.params[v.Index].name)
		}
		m.counts.add("let %s = %s?;", p.name, call("rt::count!", arrays...))
	}
	return p.name
}

func (m *caller) buffer(p *param) string {
	if p.mode == reply {
		return "buffer_of_" + p.name
	}
	return p.name
}

// These are the capacities that a buffer has at first, unless the spec gives one.
const firstAnswer, replySize = 256, 4096

func (m *caller) passBuffer(p *param) (arg, typ string) {
	name, kind, capacity, limit := m.buffer(p), "Buffer", cmp.Or(p.Count, firstAnswer), min(cmp.Or(p.Limit, p.Count), math.MaxInt32)
	if p.kind != array {
		kind = "Bytes"
	}
	if p.Length == nil {
		kind += "::<usize>"
	}
	switch {
	case p.mode == reply:
		capacity, typ = cmp.Or(p.Count, replySize), p.bufferType()
	case p.Role == contract.Handshake:
		m.retries = append(m.retries, name+".grew()?")
	case p.kind == chars:
		m.retries = append(m.retries, name+".grew_for(result, 1)?")
	default:
		m.retries = append(m.retries, name+".grew_for(result, 0)?")
	}
	m.before.add("let mut %s = rt::%s::new(%d, %s);", name, kind, min(capacity, limit), integer(int64(limit), false))
	return name + ".data()" + castIf(p.kind != array), typ
}

// invoke makes the call, and again for as long as a buffer was too small.
func (m *caller) invoke() (c code) {
	bind := ""
	if m.Result != nil {
		bind = "let result = "
	}
	c = append(m.inLoop, bind+call("function", m.args...)+";")
	if m.retries == nil {
		return c
	}
	if m.mayLack() {
		c = append(c, block(fmt.Sprintf("if rt::lacks(result, %d)", m.Refused.Int), code{"return Ok(None);"})...)
	}
	again := m.retries[0]
	if len(m.retries) > 1 {
		again = "again"
		c.add("let again = %s;", m.retries[0])
		for _, retry := range m.retries[1:] {
			c.add("let again = %s || again;", retry)
		}
	}
	kept := m.copies
	if m.Result != nil && m.ending != contract.WithLength {
		kept = append(kept, "result")
	}
	if kept == nil {
		return block("loop", c, block("if !"+again, code{"break;"}))
	}
	return block("let "+tuple(kept)+" = loop", c, block("if !"+again, line("break %s;", tuple(kept)))).closedBy(";")
}

// takeBack reads what the callee wrote.
func (m *caller) takeBack(p *param) {
	v := m.Args[slices.Index(m.params, p)]
	value := ""
	switch {
	case p.mode == reply:
		m.after.add("*%s = %s.text();", p.name, m.buffer(p))
	case p.mode == update:
		m.onSuccess.add("*%s = rt::get_pointee(rt::COPIED, %s)?;", p.name, m.args[v.Index])
	case p.mode == output && p.Type.Pointee() != nil:
		value = m.copyOut(&m.onSuccess, p.form, "*"+p.name, p.name)
	case p.mode == output:
		value = "rt::get_pointee(rt::COPIED, " + p.name + ")?"
	case p.mode == answer:
		value = p.name + map[kind]string{chars: ".text()", bytes: ".bytes()", array: ".items()?"}[p.kind]
	}
	if value != "" {
		m.onSuccess.add("let %s = %s;", p.name, value)
		m.values = append(m.values, p.name)
	}
}

// copyOut returns the safe value of the answer raw. If that must be freed, it adds the steps to c.
func (m *caller) copyOut(c *code, f *form, raw, name string) string {
	value := m.decode(f, "rt::COPIED", raw, m.place(), false)
	if f.freeWith == nil {
		return value
	}
	free := &caller{generator: m.generator, function: &function{Call: f.freeWith}}
	var args []string
	for _, v := range free.Args {
		if isSupplied(free.Call, v) {
			args = append(args, free.supply(&param{form: &form{Value: v}}))
		} else {
			args = append(args, call("rt::Pointer::new", raw))
		}
	}
	m.before.add("let free_of_%s = rt::function!(self.%s);", name, m.rawRecord(m.Table.Struct).fields[free.Slot.Index].name)
	c.add("let value_of_%s = %s;", name, strings.TrimSuffix(value, "?"))
	*c = append(*c, block("if "+call("rt::not_null", raw)+".is_ok()", line("%s;", call("free_of_"+name, args...)))...)
	return "value_of_" + name + "?"
}

func (m *caller) finish() (c code) {
	switch m.ending {
	case contract.WithOK, contract.WithHandle:
		c.add("rt::done(result)?;")
	case contract.WithStatus:
		c.add("rt::status(result)?;")
	case contract.WithOutcome:
		c.add("rt::outcome::<%s>(result)?;", m.ref(m.Result.Enum, ""))
	}
	switch f := m.result; {
	case f == nil || f.kind == asIs:
	case f.Shape == contract.Extension:
		on := noAddress
		if m.This != nil {
			on = strings.Replace(m.args[m.This.Index], "()", "::<*const ()>()", 1)
		}
		c.add("let result = %s;", call("crate::Extension::found", m.args[f.ID.Index], "result", on))
	default:
		value := m.copyOut(&c, f, "result", "result")
		c.add("let result = %s;", value)
	}
	values := m.values
	for _, p := range m.params {
		if p.mode == callback && m.ending == contract.WithHandle && m.Result.Releasable && p.Lasts != spec.ForCall && p.Lasts != spec.UntilCalled {
			c.add("rt::name::<%s>(result, %s);", m.result.name, m.context(p))
		}
		if p.mode == callback && isRegistered(p.Value) {
			c.add("let %s = crate::Registration::<%s>::new(%s, %s);", p.name, m.rawType(p.Type, "raw::"), m.args[p.Index], m.context(p))
			values = append(values, p.name)
		}
	}
	value := tuple(values)
	if m.mayLack() {
		value = call("Some", value)
	}
	return slices.Concat(c, m.onSuccess, line("Ok(%s)", value))
}
