package gogen

import (
	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

var resultNames = map[ending]string{endsWithValue: "result", endsWithOK: "ok", endsWithStatus: "err", endsWithOutcome: "err"}

// answer adds what follows the Go call.
func (s server) answer(b *body) {
	if s.reportsFound() {
		b.when(src("!found"), src("return $", s.refusal(s.Refused)))
	}
	var outputs body
	for _, p := range s.with(output) {
		outputs = append(outputs, s.writeOutput(p)...)
	}
	succeeded, word := s.outcome(jen.Id(resultNames[s.ending]))
	if s.ending == endsWithOutcome && len(outputs) > 0 {
		b.add("result := $(err)", s.ref(s.Result.Enum.Info(), "%sOf"))
		word = src("cabi.Word(result)")
	}
	if succeeded != nil && len(outputs) > 0 {
		b.when(succeeded, outputs...)
	} else {
		*b = append(*b, outputs...)
	}
	for _, p := range s.with(filled) {
		put := src("cabi.PutSlice($, $, $)", p.address(), p.size.get(), p.goName)
		if p.Meaning == spec.String {
			put = src("cabi.PutString($, $, $)", p.address(), p.size.get(), p.goName)
		}
		if s.ending == endsWithLength {
			word = src("cabi.Word($)", put)
		} else {
			*b = append(*b, put)
		}
	}
	b.add("return $", word)
}

// outcome returns the word for the Go function's own result, and the condition
// under which its outputs count.
func (s server) outcome(value jen.Code) (succeeded, word jen.Code) {
	switch s.ending {
	case endsWithValue:
		return nil, s.resultWord(value)
	case endsWithOK:
		return value, src("cabi.Bool[cabi.Word]($)", value)
	case endsWithStatus:
		return src("$ == nil", value), src("cabi.Word(cabi.Status($))", value)
	case endsWithOutcome:
		outcomes := s.Result.Enum.Outcomes
		succeeded = src("result == $", s.ref(outcomes.OK.Info(), "%s"))
		if outcomes.Short != nil && len(s.with(handshake)) > 0 {
			// A caller that only asked for the size still learns the rest.
			succeeded = src("$ || result == $", succeeded, s.ref(outcomes.Short.Info(), "%s"))
		}
		return succeeded, src("cabi.Word($($))", s.ref(s.Result.Enum.Info(), "%sOf"), value)
	}
	return nil, jen.Lit(0)
}

func (s server) writeOutput(p *param) (b body) {
	value := jen.Id(p.resultName())
	if r := s.outRecord(p); r != nil {
		lifetime := spec.LifetimeUnstated
		for _, f := range r.fields {
			lifetime = max(lifetime, f.Lifetime)
		}
		// What lasts only for the call cannot be handed back, and comes out as NULL.
		var arena jen.Code = jen.Nil()
		if lifetime > spec.ForCall {
			arena = s.arenaFor(lifetime)
		}
		b.add("cabi.Overwrite($, $, $, $, $.Write)", p.address(), s.callerSize(p), r.size, arena, value)
	} else {
		b = statements(s.handOver(p.pointee, value))
	}
	if p.Null != spec.NotNull {
		return body{jen.If(src("$ != 0", p.word)).Block(b...)}
	}
	return b
}

func (s server) arenaFor(lifetime spec.Lifetime) jen.Code {
	if lifetime == spec.UntilNextCall {
		return src("link.UntilNextCall($).Arena()", jen.Lit(s.cName))
	}
	return src("link.ForPlugin().Arena()")
}

// handOver writes a value that must outlive the call.
func (s server) handOver(m *member, value jen.Code) []store {
	if m.Meaning != spec.String || m.Type.Pointee() == nil || m.Lifetime == spec.UntilNextCall {
		return m.form.write(value, s.arenaFor(m.Lifetime))
	}
	keep := src("cabi.ForProcess().String")
	if s.hosted && s.Thread == spec.MainThread && (m.Lifetime == spec.ForCallback || m.Lifetime == spec.ForFrame) {
		keep = src("link.ForFrame().MainString")
	}
	if m.Null == spec.Nullable {
		return []store{{m, src("$.Keep($)", value, keep)}}
	}
	return []store{{m, src("$($)", keep, value)}}
}

func (s server) resultWord(value jen.Code) jen.Code {
	return s.result.toWord(s.handOver(s.result, value)[0].value)
}

func (s server) refuse(why jen.Code) jen.Code {
	if s.hosted {
		return src("return host.Refuse(member, $, $, $)", why, s.handle(), s.refusal(s.Refused))
	}
	return src("return $", s.refusal(s.Refused))
}

// handle returns the call's handle, or 0 if it has none.
func (s server) handle() jen.Code {
	if s.self == nil {
		return jen.Lit(0)
	}
	return s.self.address()
}

func (s server) neverNull() bool {
	return s.result != nil && s.Result.Meaning == spec.String && s.Result.Null == spec.NotNull
}

// refusal returns the word that a refused call returns.
func (s server) refusal(r spec.Refusal) jen.Code {
	for _, p := range s.params {
		switch {
		case r.Param == nil || p.Value != &r.Param.Value:
		case s.neverNull():
			return src("cabi.Word(cabi.OrEmpty($))", p.address())
		default:
			return p.word
		}
	}
	if r.Computed && s.hosted && s.computesRefusal() {
		return s.resultWord(src("$.$()", s.implementer(), s.goName+"Refusal"))
	}
	return s.fixedRefusal(r)
}

func (f *function) computesRefusal() bool {
	return f.ending == endsWithValue && (f.Refused.Computed || f.WrongThread.Computed)
}

// fixedRefusal is refusal as far as it is known before the call.
func (s server) fixedRefusal(r spec.Refusal) jen.Code {
	value := integer(r.Int)
	if r.Name != nil && s.owners[r.Name.Info()] != nil && r.Int >= 0 {
		return src("cabi.Word($)", s.ref(r.Name.Info(), "%s"))
	}
	switch {
	case s.neverNull():
		return src(`cabi.Word(cabi.OrEmpty(0))`)
	case r.Int == 0:
		return value
	case floatBits(s.Result.Type) != "":
		return s.result.toWord(value)
	case r.Int < 0:
		return src("cabi.Signed($)", value)
	}
	return value
}
