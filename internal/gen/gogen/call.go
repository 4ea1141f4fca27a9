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

// caller prints a Go function that calls C.
type caller struct {
	*function

	// pointer is the C function to call. If it is empty, the caller is a method of a
	// table's client: it takes closures, and sizes handshake buffers by itself.
	pointer string
	trusted bool // its table is contract.Record.Trusted
}

func (c caller) client() bool { return c.pointer == "" }

// closureOf returns the callback type of p, if the Go caller passes a closure for it.
func (c caller) closureOf(p *param) *spec.Alias {
	if !c.client() || p.Shape != contract.Function || p.Releases || p.form.whyRaw != "" || whyNoCall(p.Callback) != "" {
		return nil
	}
	return p.Type.Decl.(*spec.Alias)
}

func (c caller) returnsError() bool {
	return !c.Certain() || c.ending != contract.Silent && c.ending != contract.WithValue || c.result != nil && c.result.form.fallible ||
		slices.ContainsFunc(c.params, func(p *param) bool {
			return p.role != input || c.closureOf(p) != nil || p.hidden && p.Role == contract.Counter && len(p.Users) > 1
		})
}

// pointedRecord returns the struct whose pointers fill the buffer p, if that is what it holds.
func (c caller) pointedRecord(p *param) *contract.Record {
	if p.Elem.IsData() && c.hasForm(p.Elem.Pointee()) {
		return p.Elem.Pointee()
	}
	return nil
}

func (c caller) results() (all []variable) {
	for _, p := range c.with(input, output, filled, handshake) {
		switch {
		case c.closureOf(p) != nil && p.Releasable:
			all = append(all, variable{p.variable("C"), p.form.goType}) // what the releasing function takes
		case p.role == output:
			all = append(all, variable{p.resultName(), p.pointee.form.goType})
		case p.role == filled && c.pointedRecord(p) != nil:
			all = append(all, variable{p.goName, "[]" + c.ref(c.pointedRecord(p).Info(), "%s")})
		case p.role == filled, p.role == handshake && c.client():
			all = append(all, variable{p.goName, c.contentType(p)})
		}
	}
	if c.givesValue() {
		all = append(all, variable{"result", c.result.form.goType})
	}
	if c.reportsFound() && !c.givesValue() {
		all = append(all, variable{"found", "bool"})
	}
	if c.returnsError() {
		all = append(all, variable{"err", "error"})
	}
	return all
}

// declaration returns the function, whose body starts with first.
func (c caller) declaration(name string, first ...string) string {
	var params []variable
	if !c.client() {
		params = append(params, variable{"link", "*cabi.Link"})
	}
	for _, p := range c.with(input, output, handshake) {
		switch alias := c.closureOf(p); {
		case alias != nil:
			params = append(params, variable{p.goName, c.closureRef(alias)})
		case p.isInput():
			params = append(params, variable{p.goName, p.inputForm().goType})
		case p.role == handshake && !c.client():
			params = append(params, variable{p.goName, p.bufferType()})
		}
	}
	results := c.results()
	if !c.returnsError() && c.result != nil {
		results[0].name = ""
	}
	b := c.statements()
	if c.client() {
		first = append(first, "this := "+c.slot())
		if slices.ContainsFunc(b, func(code string) bool { return mentions(code, "link") }) {
			first = append(first, "link := c.table.Link")
		}
	}
	return block(signature(name, params, results), append(first, b...)...)
}

// visits reports whether the function follows a pointer that may be wild, or that
// lasts only until its thread's next call.
func (c caller) visits() bool {
	risky := func(m *member) bool {
		follows := m.form.follows || m.form.client || c.returnsError() && m.Has(contract.WellFormed)
		return follows && (!c.trusted || m.Lasts == spec.UntilNextCall)
	}
	return c.result != nil && risky(c.result) || slices.ContainsFunc(c.with(output, filled), func(p *param) bool {
		return p.role == output && risky(p.pointee) || p.role == filled && !c.trusted && c.pointedRecord(p) != nil
	})
}

func (c caller) statements() (b body) {
	if c.visits() {
		err := "nil"
		if c.returnsError() {
			err = "&err"
		}
		b.addf("defer link.Visit(%q, %s).End()", c.Subject, err)
	}
	b.add("scratch := cabi.Borrow()", "defer scratch.Return()")
	if !c.returnsError() {
		made := call("c.table.CallOr", append([]string{c.constantRefusal(), "this", "scratch"}, c.words()...)...)
		if c.result == nil {
			return append(b, made)
		}
		return append(b, "word := "+made, "return "+c.result.form.read)
	}
	s := &steps{caller: c}
	s.wrapClosures()
	for _, p := range c.sizedBuffers() {
		s.addf("%s := %d", p.variable("Room"), min(cmp.Or(p.Count, firstCapacity), p.Limit))
	}
	b.add(s.body...)
	if c.ending == contract.WithLength || c.client() && len(c.with(handshake)) > 0 { // it may go round again with more room
		return append(b, block("for", c.attempt()...))
	}
	return append(b, c.attempt()...)
}

// sizedBuffers returns the buffers that the generated function allocates.
func (c caller) sizedBuffers() []*param {
	if c.client() {
		return c.with(filled, handshake)
	}
	return c.with(filled)
}

func (s *steps) wrapClosures() {
	for _, p := range s.with(input) {
		alias := s.closureOf(p)
		if alias == nil {
			continue
		}
		how, name := s.sharing(p), p.variable("C")
		if p.Lasts == spec.UntilCalled {
			how = strings.TrimSuffix("cabi.Once|"+how, "|0")
		}
		if !p.Releasable {
			s.add("var " + name + " " + p.form.goType)
		}
		s.orReturn(name + ", err = " + call(s.ref(alias.Info(), "New%s"), "link", how, p.goName))
		if p.Lasts == spec.ForCall {
			s.addf("defer link.Release(cabi.Callback(%s))", name)
		} else {
			s.addf("defer link.ReleaseIf(&err, cabi.Callback(%s))", name)
		}
	}
}

// sharing returns how C will tell the closure p from others: by a context of its own,
// by its place among those that share one, or by its address.
func (s *steps) sharing(p *param) string {
	apart := func(v *contract.Value) bool { return v.Releasable || s.closureOf(s.params[v.Index]) == nil }
	if p.Context == nil || slices.ContainsFunc(p.Context.Users, apart) {
		return "cabi.Distinct"
	}
	if len(p.Context.Users) == 1 {
		return "0"
	}
	together, place := s.params[p.Context.Index].variable("Sharers"), slices.Index(p.Context.Users, p.Value)
	if place == 0 {
		s.addf("%s := link.Together(%d)", together, len(p.Context.Users))
	}
	return fmt.Sprintf("%s[%d]", together, place)
}

// arena returns where an argument goes, to last as its contract says. Only a host
// knows when frames and callbacks end; any other link keeps them as long as itself.
func (c caller) arena(p *param) string {
	arena := "scratch"
	if p.Lends().Has(spec.ForPlugin) {
		arena += ".On(link)"
	}
	switch p.Lasts {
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

// words returns the C arguments.
func (c caller) words() []string {
	values := make([]string, len(c.params))
	if c.self != nil {
		values[c.self.Index] = "c.self"
	}
	if c.own != nil {
		values[c.own.Index] = "f.Context"
	}
	for _, p := range c.with(input) {
		if c.closureOf(p) != nil {
			p.source = p.variable("C")
		}
	}
	for _, p := range c.with(input, output, filled, handshake) {
		switch buffer := p.goName; p.role {
		case input:
			for _, s := range p.form.write(p.value(), c.arena(p)) {
				values[s.to.Index] = s.value
			}
		case handshake:
			if c.client() {
				buffer = p.variable("At")
			}
			values[p.Index], values[p.Length.Index] = buffer+".Data", buffer+".Size"
		case filled:
			values[p.Index], values[p.Length.Index] = p.variable("At"), p.variable("Room")
		default:
			values[p.Index] = p.variable("At")
		}
	}
	for i, p := range c.params {
		values[i] = p.toWord(values[i])
	}
	return values
}

// checkedWords returns the C arguments, having made the checks that a Go value can fail.
// A host makes its own, but a plugin makes none, and would be blamed for the crash.
func (s *steps) checkedWords() []string {
	var checks body
	for _, check := range s.Checks {
		if s.Kind == contract.HostFunction {
			break
		}
		switch p := s.params[check.Of.Index]; {
		case p.role != input || p.hidden:
		case check.Rule == contract.WellFormed:
			if p.form.whyRaw == "" && needsPointer(p.Reached(), map[*contract.Record]bool{}) {
				checks.when("err := "+s.contentsError(p.member)+"; err != nil", s.leave("err"))
			}
		case p.Shape == contract.Text || p.Shape == contract.Array && p.form.whyRaw == "":
		default:
			if condition, why := p.broken(check.Rule); condition != "" {
				checks.when(condition, s.leave(fmt.Sprintf("cabi.MalformedError(%q)", s.Subject+": "+why)))
			}
		}
	}
	if len(checks) == 0 {
		return s.words()
	}
	s.add(list("frame := [...]cabi.Word{", s.words(), "}"))
	s.add(checks...)
	return []string{"frame[:]..."}
}

// needsPointer reports whether r, or a record that it reaches, has a field that must
// not be NULL and whose zero value in Go is.
func needsPointer(r *contract.Record, seen map[*contract.Record]bool) bool {
	if seen[r] {
		return false
	}
	seen[r] = true
	return slices.ContainsFunc(r.Flat(), func(v *contract.Value) bool {
		return v.Has(contract.NotNull) && v.Shape != contract.Text || v.Has(contract.WellFormed) && needsPointer(v.Reached(), seen)
	})
}

// landing returns the value behind an output parameter, where the caller put it.
func (c caller) landing(p *param) *member {
	m := &member{Value: p.Elem, at: p.variable("At")}
	c.shape(group{m})
	if r := m.Record; r != nil && r.Lends.Has(spec.ForCall) {
		m.form.read = c.read(r, "Read%sOutput", m.at, sizeOf(r))
	}
	return m
}

// attempt returns the statements of one call.
func (c caller) attempt() body {
	s := &steps{caller: c}
	s.makeRoom()
	words := s.checkedWords()
	made := call("c.table.Call", append([]string{"this", "scratch"}, words...)...)
	if !c.client() {
		made = call("link.Call", append([]string{c.pointer, c.callShape(), "scratch"}, words...)...)
	}
	if c.result == nil {
		s.orReturn("_, err = " + made)
	} else {
		s.add("word, err := " + made)
		s.when("err != nil", c.leave("err"))
	}
	s.growBuffers()
	for _, p := range c.with(filled) {
		s.readFilled(p) // a reply also explains a failure
	}
	s.checkResult()
	for _, p := range c.with(input, output, handshake) {
		switch {
		case p.role == output:
			s.assign(p.resultName(), c.landing(p).form)
		case p.role == handshake && c.client() && p.Meaning == spec.String:
			s.set(p.goName, call("cabi.InlineString", p.variable("At")+".Data", p.variable("Room")))
		case p.role == handshake && c.client():
			s.set(p.goName, p.variable("At")+".Contents("+p.variable("Room")+")")
		case c.closureOf(p) != nil && c.ending == contract.WithHandle && c.Result.Releasable:
			s.addf("link.Registered(cabi.Word(result), cabi.Callback(%s))", p.variable("C"))
		case !p.Releases || !c.client():
		case p.Shape == contract.Function && p.form.whyRaw == "":
			s.addf("link.Release(cabi.Callback(%s))", p.goName)
		case p.Shape == contract.Number:
			s.addf("link.Unregistered(cabi.Word(%s))", p.goName)
		}
	}
	return s.finish()
}

func (s *steps) makeRoom() {
	for _, p := range s.with(output) {
		at := p.variable("At")
		s.addf("%s := scratch.Alloc(%d)", at, p.Elem.Size)
		if r := p.Pointee(); p.Dir == spec.InOut {
			s.add(statements(s.landing(p).form.write(p.goName, s.arena(p)))...)
		} else if r != nil && r.SizeField != nil {
			s.add(statements([]store{sizeField(r, at).setCount(sizeOf(r))})...)
		}
	}
	for _, p := range s.sizedBuffers() {
		at, room := p.variable("At"), p.variable("Room")
		switch {
		case p.role == handshake:
			s.addf("%s := cabi.NewBuffer[%s](scratch, %s)", at, rawNumber(p.Length.Elem.Type), room)
		case p.Elem.Size > 1:
			s.add(at + " := scratch.Alloc(" + room + " * " + strconv.Itoa(p.Elem.Size) + ")")
		default:
			s.addf("%s := scratch.Alloc(%s)", at, room)
		}
	}
}
