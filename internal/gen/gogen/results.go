package gogen

import (
	"fmt"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// steps collects the statements of a caller that has an error to return.
type steps struct {
	caller
	body

	// If the statement at last is the final one, it needs no test and no variable: the
	// function returns value as the result called name or, without a name, runs value.
	last        int
	name, value string
}

func (s *steps) mayEndWith(statement, name, value string) {
	s.add(statement)
	s.last, s.name, s.value = len(s.body), name, value
}

func (s *steps) set(result, value string) { s.mayEndWith(result+" = "+value, result, value) }

// orReturn adds an assignment that sets err, and returns if that is not nil.
func (s *steps) orReturn(assignment string) {
	s.mayEndWith(block("if "+assignment+"; err != nil", s.leave("err")), "", assignment)
}

func (s *steps) assign(result string, f *form) {
	if f.fallible {
		s.orReturn(result + ", err = " + f.read)
	} else {
		s.set(result, f.read)
	}
}

func (s *steps) finish() body {
	values := map[string]string{"found": "true", "err": "nil"}
	switch {
	case s.last != len(s.body):
	case s.name == "":
		s.body[s.last-1], values["err"] = s.value, "err"
	default:
		s.body, values[s.name] = s.body[:s.last-1], s.value
	}
	return append(s.body, s.returning(values))
}

// leave returns the statement that returns the results so far.
func (c caller) leave(err string) string {
	return c.returning(map[string]string{"found": "false", "err": err})
}

func (c caller) returning(values map[string]string) string {
	var all []string
	for _, r := range c.results() {
		if v := values[r.name]; v != "" {
			r.name = v
		}
		all = append(all, r.name)
	}
	return "return " + strings.Join(all, ", ")
}

// growBuffers adds the step that calls again if a buffer was too small and may be larger.
func (s *steps) growBuffers() {
	var short []string
	var grow body
	need := func(p *param, needed string) {
		if !p.Unlimited() {
			needed = fmt.Sprintf("min(%s, %d)", needed, p.Limit)
		}
		short = append(short, needed+" > "+p.variable("Room"))
		grow.addf("%s = max(%[1]s, %s)", p.variable("Room"), needed)
	}
	if s.ending == contract.WithLength {
		s.add("length := int(" + s.result.form.read + ")")
		if n, _ := numberOf(s.Result.Type); n.signed {
			s.when("length < 0", s.leave("nil"))
		} else if s.MayLack {
			s.when(s.rawResult()+" == "+n.constant(n.name, s.Refused.Int), s.leave("nil"))
		}
		if p := s.with(filled)[0]; p.Meaning == spec.String {
			need(p, "length+1")
		} else {
			need(p, "length")
		}
	}
	for _, p := range s.sizedBuffers() {
		if p.role == handshake {
			need(p, p.variable("At")+".Len()")
		}
	}
	if short != nil {
		s.when(fill(short, " ||"), append(grow, "continue")...)
	}
}

func (s *steps) readFilled(p *param) {
	at, room := p.variable("At"), p.variable("Room")
	n := "length"
	if !p.Unlimited() {
		n = "min(length, " + room + ")"
	}
	switch r := s.pointedRecord(p); {
	case p.Meaning == spec.String:
		s.set(p.goName, call("cabi.InlineString", at, room+"-1"))
	case r != nil:
		s.orReturn(p.goName + ", err = " + call("cabi.ReadEach", call("cabi.View[cabi.Address]", at, n), s.reader(r, sizeOf(r))))
	default:
		s.set(p.goName, "slices.Clone("+call("cabi.View["+s.elementType(p.member)+"]", at, n)+")")
	}
}

// checkResult adds the step that returns if the call failed.
func (s *steps) checkResult() {
	refused := "cabi.ErrRefused"
	if s.client() {
		refused = "this.Refused()"
	}
	switch s.ending {
	case contract.WithOK:
		s.when(s.rawResult()+" == 0", s.leave(refused))
	case contract.WithStatus:
		s.when(s.rawResult()+" != 0", s.leave("cabi.StatusError("+s.rawResult()+")"))
	case contract.WithOutcome:
		err := s.result.form.read + ".Err()"
		s.mayEndWith(block("if err := "+err+"; err != nil", s.leave("err")), "err", err)
	case contract.WithHandle:
		s.assign("result", s.result.form)
		s.when("result == 0", s.leave(refused))
	case contract.WithValue:
		if s.Result.Has(contract.NotNull) && s.Result.Shape != contract.Text { // a NULL string reads as empty
			s.when("word == 0", s.leave(fmt.Sprintf("cabi.MalformedError(%q)", s.Subject+" returned NULL")))
		}
		// A client tests each member as it is used, unless a gate must read it first.
		if f := s.result.form; s.Result.Has(contract.WellFormed) && !f.fallible && (!f.client || s.Gate != nil) {
			s.when("err := "+s.contentsError(s.result)+"; err != nil", s.leave("err"))
		}
		s.assign("result", s.result.form)
	}
}

func (c caller) rawResult() string { return c.result.as(rawNumber(c.Result.Type)) }
