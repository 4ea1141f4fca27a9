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

// server prints the Go side of a function that C calls: the Go signature to
// implement, and the handler that checks and converts each call.
type server struct{ *function }

// hosted reports whether the handler has a host, to look up handles and hear of refusals.
func (s server) hosted() bool { return s.Kind == contract.HostFunction }

// implementer names the variable that holds the Go implementation.
func (s server) implementer() string {
	if !s.isOptionalPart() {
		return "impl"
	}
	return "impl" + exported(s.Signature.Needs)
}

// isOptionalPart reports whether a host may lack the function. An object's implementation has all of its own.
func (s server) isOptionalPart() bool {
	return s.hosted() && s.Signature.Needs != "" && !s.isObject(s.Table) && s.reach(s.Call) != byHandle
}

// lacked names the variable that says that the host lacks what the function needs.
func (s server) lacked() string { return s.implementer() + "Absent" }

// signature returns the head of the Go implementation.
func (s server) signature(name string) string {
	return signature(name, s.inputs(), unnamed(s.results()))
}

// incoming returns the member whose Go value the implementation gets for p, or nil.
func (p *param) incoming() *member {
	switch {
	case p.hidden || p.goRole == filled || p.Role == contract.Fallback:
	case p.goRole != output:
		return p.member
	case p.Dir == spec.InOut:
		return p.pointee
	}
	return nil
}

func (s server) inputs() (all []variable) {
	if s.self != nil {
		all = append(all, variable{s.self.goName, "*P"})
	}
	for _, p := range s.params {
		if in := p.incoming(); in != nil {
			all = append(all, variable{p.goName, in.form.goType})
		}
	}
	return all
}

func (s server) results() (all []variable) {
	for _, p := range s.with(output, filled) {
		if p.goRole == output {
			all = append(all, variable{p.pointee.goName, p.pointee.form.goType})
		} else {
			all = append(all, variable{p.goName, s.contentType(p)})
		}
	}
	if own := s.ownResult(); own.name != "" {
		all = append(all, own)
	}
	if s.reportsFound() {
		all = append(all, variable{"found", "bool"})
	}
	return all
}

// ownResult returns the Go result that stands for the C one, if there is such.
func (s server) ownResult() variable {
	switch {
	case s.givesValue():
		return variable{"result", s.result.form.goType}
	case s.goEnding == contract.WithOK:
		return variable{"ok", "bool"}
	case s.goEnding.IsVerdict():
		return variable{"err", "error"}
	}
	return variable{}
}

// handler returns the function literal that serves a C call.
func (s server) handler() string {
	var b body
	for _, v := range s.Cleared {
		b.add(s.zero(s.params[v.Index])...)
	}
	var rest body
	s.admit(&rest)
	args := s.arguments(&rest)
	rest.add(s.takeBack()...)
	run := s.run(args)
	rest = slices.Concat(rest, s.objectKeepers(run, s.servingLink(), fromC), run)
	b = slices.Concat(b, s.findObjects(rest), rest)
	if b.mentions("member") {
		b = slices.Insert(b, 0, "const member = "+strconv.Quote(s.Subject))
	}
	return block("func(frame *cabi.Args) cabi.Word", b...)
}

// zero clears what p points to. It comes before the checks, so it trusts nothing.
func (f *function) zero(p *param) body {
	r := p.Reached()
	switch {
	case !slices.Contains(f.Cleared, p.Value):
		return nil
	case p.Shape >= contract.Span:
		return nil
	case p.Shape == contract.Array && p.Unlimited():
		return body{call("cabi.ZeroArray", p.address(), bytesOf(p.Elem), p.elements(), "cabi.Unlimited")}
	case p.Shape == contract.Array:
		return body{call("cabi.ZeroArray", p.address(), bytesOf(p.Elem), p.elements(), strconv.Itoa(cmp.Or(p.Limit, p.Count)))}
	case r != nil && r.SizeField != nil && sizeField(r, "p").count() != "":
		return body{call("cabi.ZeroSized["+rawNumber(r.SizeField.Type)+"]", p.address(), offsetOf(r.SizeField), sizeOf(r))}
	}
	return body{call("cabi.Zero", p.address(), bytesOf(p.Elem))}
}

// admit adds the contract's checks, in its order. Neighbours with one answer share a test.
func (s server) admit(b *body) {
	var broken []string
	flush := func() {
		if len(broken) > 0 {
			b.when(fill(broken, " ||"), s.emptying(contract.NotNull, s.refuse("BadArgument", s.Refused))...)
		}
		broken = nil
	}
	for _, c := range s.Checks {
		switch c.Rule {
		case contract.LiveHandle:
			lookup := "Live"
			if s.Signature.AfterUnload {
				lookup = "LiveOrRemains"
			}
			b.addf("%s := host.%s(%s)", s.self.goName, lookup, s.handle())
			b.when(s.self.goName+" == nil", s.emptying(c.Rule, s.refuse("DeadHandle", s.Answer(c.Rule)))...)
		case contract.OnMainThread, contract.OnThread:
			flush()
			b.when(s.offThread(), s.emptying(c.Rule, s.threadRefusal(s.Answer(c.Rule)))...)
		case contract.Available:
			if flush(); s.isOptionalPart() {
				b.when(s.lacked(), s.emptying(c.Rule, "return "+s.refusal(s.Answer(c.Rule)))...)
			}
		case contract.LiveObject: // it has been looked up
		case contract.WellFormed:
			if p := s.params[c.Of.Index]; p.reads() {
				flush()
				s.readChecked(b, p)
			} else if !p.form.client && s.contentsError(p.member) != "" {
				broken = append(broken, s.contentsError(p.member)+" != nil")
			}
		default:
			if condition, _ := s.params[c.Of.Index].broken(c.Rule); condition != "" {
				broken = append(broken, condition)
			}
		}
	}
	flush()
}

// reads reports whether the handler makes Go values of the records that p reaches.
func (p *param) reads() bool {
	return p.incoming() != nil && p.incoming().form.fallible
}

// mayBeAbsent reports whether p is an output whose pointer may be NULL.
func (p *param) mayBeAbsent() bool { return p.goRole == output && p.Null != spec.NotNull }

// readChecked gives p a variable, for a read that can fail or must wait for a test.
func (s server) readChecked(b *body, p *param) {
	f, name := p.incoming().form, p.goName
	if p.mayBeAbsent() {
		name = "given"
	}
	read := body{name + " := " + f.read}
	if f.fallible {
		read = body{name + ", malformed := " + f.read, block("if malformed != nil", s.emptying(contract.WellFormed, s.refuse("BadArgument", s.Refused))...)}
	}
	if p.mayBeAbsent() {
		b.add("var " + p.goName + " " + f.goType)
		b.when(p.word+" != 0", append(read, p.goName+" = given")...)
	} else {
		b.add(read...)
	}
}

// arguments returns those of the Go call, and adds the reads that no check has made.
func (s server) arguments(b *body) (args []string) {
	if s.self != nil {
		args = append(args, s.self.goName)
	}
	for _, p := range s.params {
		switch in := p.incoming(); {
		case in == nil:
		case p.reads() || p.mayBeAbsent():
			if !p.reads() || !p.Has(contract.WellFormed) {
				s.readChecked(b, p)
			}
			if s.hosted() && p.reads() {
				b.add(s.ownCallbacks(p.goName, in.Value)...)
			}
			args = append(args, p.goName)
		case s.hosted() && p.Shape == contract.Function && p.form.whyRaw == "":
			context := "0"
			if p.Context != nil {
				context = p.context().address()
			}
			args = append(args, p.form.goType+"("+call("host.Callback", s.handle(), p.as("cabi.Func"), context)+")")
		case in.form.readInScratch != "" && p.Lasts <= spec.ForCall:
			args = append(args, in.form.readInScratch)
		default:
			args = append(args, in.form.read)
		}
	}
	if body(args).mentions("scratch") {
		b.add("scratch := cabi.Borrow()", "defer scratch.Return()")
	}
	return args
}

// ownCallbacks makes the callbacks in the records that v brought end with the plugin that passed them.
func (s server) ownCallbacks(value string, v *contract.Value) (b body) {
	if v.Reached() == nil || reachesVariants(v) {
		return nil
	}
	inner := value
	if v.Shape != contract.Pointer && v.Shape != contract.Struct {
		inner = fmt.Sprintf("%s[i%d]", value, strings.Count(value, "["))
	}
	for _, m := range s.record(v.Reached()).fields {
		switch field := inner + "." + m.goName; {
		case m.hidden:
		case m.Shape == contract.Function && m.form.whyRaw == "":
			b.addf("%s.Owner = host.Callback(%s, %[1]s.Func, 0).Owner", field, s.handle())
		case m.form.fallible:
			b.add(s.ownCallbacks(field, m.Value)...)
		}
	}
	switch {
	case len(b) > 0 && inner != value:
		return body{block(fmt.Sprintf("for i%d := range %s", strings.Count(value, "["), value), b...)}
	case len(b) > 0 && v.Shape == contract.Pointer && v.Null != spec.NotNull:
		return body{block("if "+value+" != nil", b...)}
	}
	return b
}

// handle returns what tells which plugin calls: its handle, or else an object of the host's, or else 0.
func (s server) handle() string {
	switch {
	case s.self != nil:
		return s.self.address()
	case s.hosted() && s.ownsObject():
		return s.this().address()
	}
	return "0"
}

// thunk returns the function's entry in a []cabi.Thunk.
func (s server) thunk() string {
	pairs := []row{pair("Slot", s.slot())}
	if refused := s.fixedRefusal(s.Refused); refused != "0" {
		pairs = append(pairs, pair("Refused", refused))
	}
	if s.reach(s.Call).isMethod() {
		pairs = append(pairs, pair("ByThis", "true"))
	}
	return composite("", append(pairs, pair("Run", s.handler()))...) + ","
}
