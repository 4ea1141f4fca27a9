package gogen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// firstCapacity is the room that a call first offers a buffer, unless the spec states it.
const firstCapacity = 256

// pass adds all that the caller does about one parameter.
func (c *caller) pass(p *param) {
	switch {
	case c.supplied(p) != "":
		c.words[p.Index] = c.supplied(p)
	case p.hidden: // it is passed with a sibling
	case p.goRole == output:
		c.passOutput(p)
	case p.goRole == filled:
		c.passFilled(p)
	case p.goRole == handshake:
		c.passHandshake(p)
	default:
		c.passInput(p)
	}
}

// supplied returns the value of a parameter that the bindings pass by themselves, or "".
func (c *caller) supplied(p *param) string {
	switch {
	case p == c.self:
		return "c.self"
	case p == c.ownContext:
		return "f.Context"
	case p.hidden && p.Value == c.This:
		return c.thisWord()
	}
	return ""
}

func (c *caller) passInput(p *param) {
	arena := c.arena(p)
	c.roomy = c.roomy || !p.form.lends && strings.Contains(p.form.write, "%[2]s") || arena != "scratch"
	if p.form.lends {
		c.lent++
	}
	if elem, isBuffer := strings.CutPrefix(p.form.goType, "cabi.Memory["); isBuffer { // a caller knows its length
		c.words[p.Index] = p.encode("cabi.MemoryOf("+p.value()+")", arena)
		c.take(p.goName, "[]"+strings.TrimSuffix(elem, "]"))
		return
	}
	c.words[p.Index] = p.encode(p.value(), arena)
	for _, sibling := range p.companions(arena) {
		c.words[sibling.Index] = sibling.encoded
	}
	afterwards := func(format string) { c.outputs = append(c.outputs, step{code: fmt.Sprintf(format, p.value())}) }
	if alias := c.closureOf(p); alias != nil {
		c.take(p.goName, c.closureRef(alias))
		if p.Releasable {
			c.give(p.value(), p.form.goType) // what the releasing function takes
		}
		if c.goEnding == contract.WithHandle && c.Result.Releasable {
			afterwards("link.Registered(cabi.Word(result), cabi.Callback(%s))")
		}
		if (p.Lasts == spec.ForObject || p.Lasts == spec.UntilReplaced) && c.Owner() != nil {
			afterwards(map[bool]string{true: "made", false: "object"}[c.Makes != nil] + ".Hold(cabi.Callback(%s))")
		}
		return
	}
	c.take(p.goName, p.form.goType)
	switch {
	case !p.Releases || c.Table == nil:
	case p.Shape == contract.Function && p.form.whyRaw == "":
		afterwards("link.Release(cabi.Callback(%s))")
	case p.Shape == contract.Number:
		afterwards("link.Unregistered(cabi.Word(%s))")
	}
}

// arena returns where an argument goes, to last as its contract says. Only a host
// knows when frames and callbacks end; any other link keeps them as long as itself.
func (c *caller) arena(p *param) string {
	arena := "scratch"
	if needsLink(p.Value) || c.Kind != contract.HostFunction && c.findsClients(p.Value) {
		arena += ".On(link)"
	}
	lasts := p.Lasts
	if p.Shape == contract.Struct {
		lasts = p.FieldsLast()
	}
	switch lasts {
	case spec.UntilReplaced, spec.ForObject:
		return arena + ".Keeping(" + c.objectKeeper(lasts) + ")"
	case spec.UntilNextCall:
		return fmt.Sprintf("%s.Keeping(link.UntilNextCall(%q))", arena, c.Subject+"."+p.goName)
	case spec.ForFrame:
		return arena + ".Keeping(&link.ForFrame().Keeper)"
	case spec.ForCallback, spec.ForPlugin:
		return arena + ".Keeping(link.ForPlugin())"
	case spec.ForProcess:
		return arena + ".Keeping(cabi.ForProcess())"
	}
	return arena
}

// closureOf returns the callback type of p, if the Go caller passes a closure for it.
// Only a table's client takes closures.
func (c *caller) closureOf(p *param) *spec.Alias {
	if c.Table == nil || p.Shape != contract.Function || p.Releases || p.form.whyRaw != "" || c.whyNoCall(p.Callback) != "" {
		return nil
	}
	return p.Type.Decl.(*spec.Alias)
}

// wrap makes a C callback of the closure p, which is then the source of its words.
func (c *caller) wrap(p *param) {
	p.source = c.variable(p, "C")
	how := c.wrapping(p)
	if p.Lasts == spec.UntilCalled {
		how = strings.TrimSuffix("cabi.Once|"+how, "|0")
	}
	if !p.Releasable {
		c.setup = append(c.setup, step{code: "var " + p.source + " " + p.form.goType})
	}
	release := "defer link.ReleaseIf(&err, cabi.Callback(" + p.source + "))"
	if p.Lasts == spec.ForCall {
		release = "defer link.Release(cabi.Callback(" + p.source + "))"
	}
	c.setup = append(c.setup, step{p.source, call(c.ref(c.closureOf(p), "New%s"), "link", how, p.goName), true}, step{code: release})
}

// wrapping returns how C will tell the closure p from others: by a context of its own,
// by its place among those that share one, or by its address.
func (c *caller) wrapping(p *param) string {
	apart := func(v *contract.Value) bool { return v.Releasable || c.closureOf(c.params[v.Index]) == nil }
	if p.Context == nil || slices.ContainsFunc(p.Context.Users, apart) {
		return "cabi.Distinct"
	}
	if len(p.Context.Users) == 1 {
		return "0"
	}
	context, place := c.params[p.Context.Index], slices.Index(p.Context.Users, p.Value)
	if place == 0 {
		context.source = c.variable(context, "Sharers")
		c.setup = append(c.setup, step{code: fmt.Sprintf("%s := link.Together(%d)", context.source, len(p.Context.Users))})
	}
	return fmt.Sprintf("%s[%d]", context.source, place)
}

func (c *caller) passOutput(p *param) {
	out := &member{Value: p.Elem, goName: p.pointee.goName, at: c.variable(p, "At")}
	c.handBack(out)
	c.asReceived(out)
	c.words[p.Index] = out.at
	c.prepare = append(c.prepare, step{code: fmt.Sprintf("%s := scratch.Alloc(%d)", out.at, out.Size)})
	if p.Dir != spec.Out {
		c.take(p.goName, out.form.goType)
		c.prepare = append(c.prepare, step{code: out.store(out.encode(p.goName, c.arena(p)))})
	} else if r := out.Record; r != nil && r.SizeField != nil {
		c.prepare = append(c.prepare, step{code: storeSize(r, out.at, sizeOf(r))})
	}
	if p.Dir == spec.In { // one of its choices
		return
	}
	c.give(out.goName, out.form.goType)
	c.follow(out)
	c.outputs = append(c.outputs, c.receive(out)...)
}

func (c *caller) passFilled(p *param) {
	at, room := c.buffer(p)
	size, n := room, "length"
	if p.Elem.Size > 1 {
		size += " * " + strconv.Itoa(p.Elem.Size)
	}
	if !p.Unlimited() {
		n = "min(length, " + room + ")"
	}
	c.prepare = append(c.prepare, step{code: at + " := scratch.Alloc(" + size + ")"})
	c.words[p.Index], c.words[p.Length.Index] = at, room

	goType, needed, reply := c.contentType(p), "length", step{result: p.goName}
	switch r := p.Elem.Pointee(); {
	case p.Meaning == spec.String:
		needed, reply.code = "length+1", call("cabi.InlineString", at, room+"-1")
	case p.Elem.IsData() && c.hasForm(r) && outerFactors(r) == nil:
		goType, c.visits = "[]"+c.nameOf(r), c.visits || !c.trusted()
		reply.code, reply.fallible = call("cabi.ReadEach", call("cabi.View[cabi.Address]", at, n), c.reader(&member{Value: p.Elem}, sizeOf(r))), true
	default:
		reply.code = call("cabi.Clone["+c.elementType(p.member)+"]", at, n)
	}
	c.give(p.goName, goType)
	c.replies = append(c.replies, reply)
	if c.goEnding == contract.WithLength {
		c.growTo(p, room, needed)
	}
}

// passHandshake leaves the buffer to the user, unless it is for a table's client.
func (c *caller) passHandshake(p *param) {
	if c.Table == nil {
		c.take(p.goName, p.form.goType)
		c.words[p.Index], c.words[p.Length.Index] = p.goName+".Data", p.goName+".Size"
		return
	}
	at, room := c.buffer(p)
	c.prepare = append(c.prepare, step{code: fmt.Sprintf("%s := cabi.NewBuffer[%s](scratch, %s)", at, rawNumber(p.Length.Elem.Type), room)})
	c.words[p.Index], c.words[p.Length.Index] = at+".Data", at+".Size"
	c.growTo(p, room, at+".Len()")
	contents := at + ".Contents(" + room + ")"
	if p.Meaning == spec.String {
		contents = call("cabi.InlineString", at+".Data", room)
	}
	c.give(p.goName, c.contentType(p))
	c.outputs = append(c.outputs, step{result: p.goName, code: contents})
}

// buffer names the variables of one that the caller allocates, and gives it its first size.
func (c *caller) buffer(p *param) (at, room string) {
	at, room = c.variable(p, "At"), c.variable(p, "Room")
	c.setup = append(c.setup, step{code: fmt.Sprintf("%s := %d", room, min(cmp.Or(p.Count, firstCapacity), p.Limit))})
	return at, room
}

// growTo has the call made again if the buffer p needed more room, and may have it.
func (c *caller) growTo(p *param, room, needed string) {
	if !p.Unlimited() {
		needed = fmt.Sprintf("min(%s, %d)", needed, p.Limit)
	}
	c.short = append(c.short, needed+" > "+room)
	c.grow.addf("%s = max(%[1]s, %s)", room, needed)
}
