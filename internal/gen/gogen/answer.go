package gogen

import (
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// answer returns the Go call and what follows it.
func (s server) answer(goCall string) (b body) {
	var names []string
	for _, r := range s.results() {
		names = append(names, r.name)
	}
	if len(names) == 0 {
		return body{goCall, "return 0"}
	}
	var onSuccess, always, onFailure body
	word := s.word(s.ownResult().name)
	for _, p := range s.with(input, output, filled) {
		switch {
		case p.goRole == output:
			onSuccess.add(s.writeOutput(p))
		case p.goRole == input && s.goEnding.IsVerdict():
			onFailure.add(s.zero(p)...) // the Go function wrote the buffer in place
		case p.goRole == input:
		case s.goEnding == contract.WithLength:
			word = "cabi.Word(" + p.put() + ")"
		case p.Zeroed:
			onSuccess.add(p.put())
		default: // a reply also explains a failure
			always.add(p.put())
		}
	}
	if s.Result != nil && s.Result.Shape == contract.Struct {
		always.addf("resultAt := cabi.Address(frame[%d])", len(s.params))
		always.add(s.keeper(s.Result.Lasts).encode(s.result, "result"))
		word = "0"
	} else if len(names) == 1 && len(s.with(output, filled)) == 0 && onFailure == nil && !s.Result.IsData() && !s.result.frees() {
		return body{"return " + s.word(goCall)}
	}
	b.add(strings.Join(names, ", ") + " := " + goCall)
	if s.reportsFound() {
		b.when("!found", "return "+s.refusal(s.Refused))
	}
	if s.goEnding == contract.WithOutcome && len(onSuccess)+len(onFailure) > 0 {
		b.add("result := " + s.ref(s.Result.Enum, "%sOf") + "(err)")
		word = "cabi.Word(result)"
	}
	if s.goEnding.IsVerdict() && onSuccess != nil {
		onSuccess = body{block("if "+s.succeeded(), onSuccess...)}
	}
	if onFailure != nil {
		always.when("!("+s.succeeded()+")", onFailure...)
	}
	rest := slices.Concat(onSuccess, always, body{"return " + word})
	return slices.Concat(b, s.keepers(rest), rest)
}

// word returns the C result for value, the Go function's own.
func (s server) word(value string) string {
	switch s.goEnding {
	case contract.WithValue, contract.WithHandle:
		encoded := s.keeper(s.Result.Lasts).encode(s.result, value)
		if s.Makes == s.Result {
			encoded = s.created(encoded)
		}
		return s.result.toWord(encoded)
	case contract.WithOK:
		return "cabi.Bool[cabi.Word](" + value + ")"
	case contract.WithStatus:
		return "cabi.Word(cabi.Status(" + value + "))"
	case contract.WithOutcome:
		return "cabi.Word(" + s.ref(s.Result.Enum, "%sOf") + "(" + value + "))"
	}
	return "0"
}

// succeeded returns the condition under which the outputs of a call with a verdict count.
func (s server) succeeded() string {
	switch s.goEnding {
	case contract.WithOK:
		return "ok"
	case contract.WithStatus:
		return "err == nil"
	}
	var tests body
	for _, success := range s.Successes {
		tests.add("result == " + s.nameOf(success))
	}
	if len(tests) > 1 { // the second says that a buffer is too small
		tests[1] += " && !cabi.IsSizeOnly(err)"
	}
	return strings.Join(tests, " || ")
}

// put fills the buffer p from the Go result of its name, and gives the full length.
func (p *param) put() string {
	if p.Meaning == spec.String {
		return call("cabi.PutString", p.address(), p.length().count(), p.goName)
	}
	return call("cabi.PutSlice", p.address(), p.length().count(), p.goName)
}

func (s server) writeOutput(p *param) (write string) {
	out, keeper := p.pointee, s.keeper(p.Elem.Lasts)
	if r := out.Record; r != nil {
		room := sizeOf(r)
		if r.SizeField != nil {
			room = sizeField(r, out.at).count()
		}
		write = call("cabi.Overwrite", out.at, room, sizeOf(r), keeper.arena(out.Value), out.goName+".Write")
	} else {
		write = out.store(keeper.encode(out, out.goName))
	}
	if created := s.created(out.address()); s.Makes == p.Elem && created != out.address() {
		write += "\n" + created
	}
	if p.mayBeAbsent() {
		return block("if "+p.word+" != 0", write)
	}
	return write
}

// refuse returns the statement that turns a call down, for a cause of package bind.
func (s server) refuse(cause string, answer contract.Answer) string {
	if s.hosted() {
		return "return host.Refuse(member, bind." + cause + ", " + s.handle() + ", " + s.refusal(answer) + ")"
	}
	return "return " + s.refusal(answer)
}

// emptying returns a refusal by rule: what it does to the buffers, and then its return.
func (s server) emptying(rule contract.Rule, leave string) (b body) {
	for _, v := range s.Emptied(rule) {
		if p := s.params[v.Index]; p.goRole == handshake {
			b.add(p.form.read + ".SetLen(0)")
		}
	}
	return append(b, leave)
}

// refusal returns the word that a refused call returns.
func (s server) refusal(a contract.Answer) string {
	switch {
	case a.Kind == contract.Argument && s.NeverNullText():
		return "cabi.Word(cabi.OrEmpty(" + s.params[a.Arg.Index].address() + "))"
	case a.Kind == contract.Argument:
		return s.params[a.Arg.Index].word
	case a.Kind == contract.Computed: // the plugin may be gone, and the thread is any
		return s.result.toWord(forProcess.encode(s.result, s.implementer()+"."+s.goName+"Refusal()"))
	}
	return s.fixedRefusal(a)
}

// fixedRefusal is refusal as far as it is known before the call.
func (f *function) fixedRefusal(a contract.Answer) string {
	switch {
	case a.Name != nil && f.named(a.Name) && a.Int >= 0:
		return "cabi.Word(" + f.nameOf(a.Name) + ")"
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
