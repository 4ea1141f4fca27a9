package gogen

import (
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// answer adds the Go call and what follows it.
func (s server) answer(b *body, goCall string) {
	var names []string
	for _, r := range s.results() {
		names = append(names, r.name)
	}
	var rezero body // for the buffers that the Go function writes in place
	for _, p := range s.with(input) {
		if s.ending.IsVerdict() {
			rezero.add(s.zero(p)...)
		}
	}
	switch {
	case len(names) == 0:
		b.add(goCall, "return 0")
		return
	case len(names) == 1 && len(s.with(output, filled)) == 0 && len(rezero) == 0 && !s.Result.IsData():
		_, word := s.outcome(goCall)
		b.add("return " + word)
		return
	}
	b.add(strings.Join(names, ", ") + " := " + goCall)
	if s.reportsFound() {
		b.when("!found", "return "+s.refusal(s.Refused))
	}
	var outputs, after body
	for _, p := range s.with(output) {
		outputs.add(s.writeOutput(p)...)
	}
	succeeded, word := s.outcome(s.ownResult().name)
	for _, p := range s.with(filled) {
		put := call("cabi.PutSlice", p.address(), p.length().count(), p.goName)
		if p.Meaning == spec.String {
			put = call("cabi.PutString", p.address(), p.length().count(), p.goName)
		}
		switch {
		case s.ending == contract.WithLength:
			word = "cabi.Word(" + put + ")"
		case p.Zeroed:
			outputs.add(put)
		default: // a reply also explains a failure
			after.add(put)
		}
	}
	if s.ending == contract.WithOutcome && len(outputs)+len(rezero) > 0 {
		b.add("result := " + s.ref(s.Result.Enum.Info(), "%sOf") + "(err)")
		word = "cabi.Word(result)"
	}
	if succeeded != "" && len(outputs) > 0 {
		outputs = body{block("if "+succeeded, outputs...)}
	}
	if len(rezero) > 0 {
		after.when("!("+succeeded+")", rezero...)
	}
	rest := slices.Concat(outputs, after, body{"return " + word})
	b.add(s.keepers(strings.Join(rest, "\n"))...)
	b.add(rest...)
}

// outcome returns the word for the Go function's own result, and the condition
// under which its outputs count.
func (s server) outcome(value string) (succeeded, word string) {
	switch s.ending {
	case contract.WithValue, contract.WithHandle:
		return "", s.result.toWord(handOver(s.result, value, s.keeper(s.Result.Lasts))[0].value)
	case contract.WithOK:
		return value, "cabi.Bool[cabi.Word](" + value + ")"
	case contract.WithStatus:
		return value + " == nil", "cabi.Word(cabi.Status(" + value + "))"
	case contract.WithOutcome:
		var tests body
		for _, success := range s.Successes {
			tests.add("result == " + s.ref(success.Info(), "%s"))
		}
		return strings.Join(tests, " || "), "cabi.Word(" + s.ref(s.Result.Enum.Info(), "%sOf") + "(" + value + "))"
	}
	return "", "0"
}

func (s server) writeOutput(p *param) (b body) {
	keeper := s.keeper(p.Elem.Lasts)
	if r := p.Pointee(); r != nil {
		room := sizeOf(r)
		if r.SizeField != nil {
			room = sizeField(r, p.address()).count()
		}
		b.add(call("cabi.Overwrite", p.address(), room, sizeOf(r), keeper.arena(p.Elem), p.resultName()+".Write"))
	} else {
		b = statements(handOver(p.pointee, p.resultName(), keeper))
	}
	if p.Null != spec.NotNull {
		return body{block("if "+p.word+" != 0", b...)}
	}
	return b
}

// keeper is the code for what holds values of one lifetime. It is empty for those
// that last only for the call, which cannot be handed back and come out as NULL.
type keeper struct {
	code string
	link string // the one that keeps fields with a plugin's lifetime, if code itself does not
	main bool   // it is a cabi.Span, and this is the main thread
}

// The variables that [server.keepers] declares.
const untilNextCall, forCallback = "untilNextCall", "forCallback"

func (s server) keeper(lifetime spec.Lifetime) keeper {
	link, onMain := s.pluginLink(), s.Has(contract.OnMainThread)
	switch {
	case lifetime <= spec.ForCall:
		return keeper{}
	case lifetime == spec.UntilNextCall:
		return keeper{untilNextCall, link, false}
	case lifetime == spec.ForCallback && onMain:
		return keeper{"link.ForCallback()", link, true}
	case lifetime == spec.ForCallback && s.hosted():
		return keeper{forCallback, link, false}
	case lifetime == spec.ForFrame:
		return keeper{"link.ForFrame()", link, onMain}
	case lifetime == spec.ForProcess:
		return keeper{code: "cabi.ForProcess()"}
	}
	return keeper{code: link + ".ForPlugin()"}
}

// pluginLink is the link that ends with the calling plugin, where that is known.
func (s server) pluginLink() string {
	if s.self == nil {
		return "link"
	}
	return "host.LinkOf(" + s.handle() + ")"
}

// keepers declares those that code uses.
func (s server) keepers(code string) (b body) {
	if mentions(code, untilNextCall) {
		b.add(untilNextCall + " := " + s.pluginLink() + ".UntilNextCall(member)")
	}
	if mentions(code, forCallback) { // a host knows only its main thread's callbacks
		b.add(forCallback + " := " + s.pluginLink() + ".ForPlugin()")
		b.when("host.OnThread()", forCallback+" = &link.ForCallback().Keeper")
	}
	return b
}

func (k keeper) arena(v *contract.Value) string {
	switch {
	case k.code == "":
		return "nil"
	case v.Lends().Has(spec.ForPlugin) && k.link != "":
		return k.code + ".Arena().On(" + k.link + ")"
	}
	return k.code + ".Arena()"
}

// handOver writes a value that must outlive the call.
func handOver(m *member, value string, k keeper) []store {
	if m.Shape != contract.Text {
		return m.form.write(value, k.arena(m.Value))
	}
	keep := k.code + ".String"
	if k.main {
		keep = k.code + ".MainString"
	}
	if m.Null == spec.Nullable {
		return []store{{m, value + ".Keep(" + keep + ")"}}
	}
	return []store{{m, keep + "(" + value + ")"}}
}

// refuse returns the statement that turns a call down, for a cause of package bind.
func (s server) refuse(cause string, answer contract.Answer) string {
	if s.hosted() {
		return "return host.Refuse(member, bind." + cause + ", " + s.handle() + ", " + s.refusal(answer) + ")"
	}
	return "return " + s.refusal(answer)
}

// refusal returns the word that a refused call returns.
func (s server) refusal(a contract.Answer) string {
	switch {
	case a.Kind == contract.Argument && s.NeverNullText():
		return "cabi.Word(cabi.OrEmpty(" + s.params[a.Arg.Index].address() + "))"
	case a.Kind == contract.Argument:
		return s.params[a.Arg.Index].word
	case a.Kind == contract.Computed: // the plugin may be gone, and the thread is any
		return s.result.toWord(handOver(s.result, s.implementer()+"."+s.goName+"Refusal()", keeper{code: "cabi.ForProcess()"})[0].value)
	}
	return s.fixedRefusal(a)
}

// fixedRefusal is refusal as far as it is known before the call.
func (f *function) fixedRefusal(a contract.Answer) string {
	switch {
	case a.Name != nil && f.owners[a.Name.Info()] != nil && a.Int >= 0:
		return "cabi.Word(" + f.ref(a.Name.Info(), "%s") + ")"
	case f.NeverNullText():
		return "cabi.Word(cabi.OrEmpty(0))"
	case a.Int == 0:
		return "0"
	case floatBits(f.Result.Type) != "":
		return f.result.toWord(integer(a.Int))
	case a.Int < 0:
		return "cabi.Signed(" + integer(a.Int) + ")"
	}
	return integer(a.Int)
}

// constantRefusal is the word for a call that could not be made or finished.
func (f *function) constantRefusal() string {
	if f.Refused.Kind != contract.Constant {
		return "0"
	}
	return f.fixedRefusal(f.Refused)
}
