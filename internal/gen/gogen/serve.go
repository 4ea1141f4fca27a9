package gogen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"abikit/spec"
)

// server emits the Go side of a function that C calls: the Go signature to
// implement, and the handler that checks and converts each call.
type server struct {
	*generator
	*function
	target jen.Code // the Go function to call

	// hosted is set for a host's table, whose handlers check the handle and the
	// thread and report what they refuse.
	hosted bool

	named bool // name even a lone result
}

// signature returns the parameters and results of the Go implementation.
func (s server) signature() jen.Code {
	var params, results []jen.Code
	if s.self != nil {
		params = append(params, src("$ *P", s.self.goName))
	}
	for _, p := range s.with(input, output, filled, handshake) {
		switch {
		case p.role == handshake:
			params = append(params, src("$ $", p.goName, p.bufferType()))
		case p.isInput() && !s.isFallback(p):
			params = append(params, src("$ $", p.goName, p.inputForm().goType))
		}
	}
	all := s.results()
	for _, r := range all {
		if len(all) == 1 && !s.named {
			results = append(results, r.goType)
		} else {
			results = append(results, src("$ $", r.name, r.goType))
		}
	}
	return src("($) ($)", params, results)
}

// result is one of a Go function's results.
type result struct {
	name   string
	goType jen.Code
}

func (p *param) readMayFail() bool { return p.isInput() && p.inputForm().fallible }

// resultName names what comes back through p.
func (p *param) resultName() string {
	if p.Dir == spec.InOut && p.role == output {
		return p.goName + "After"
	}
	return p.goName
}

func (s server) results() (all []result) {
	for _, p := range s.with(output, filled) {
		if p.role == output {
			all = append(all, result{p.resultName(), p.pointee.form.goType})
		} else {
			all = append(all, result{p.goName, s.contentType(p)})
		}
	}
	switch s.ending {
	case endsWithValue:
		all = append(all, result{"result", s.result.form.goType})
	case endsWithOK:
		all = append(all, result{"ok", jen.Bool()})
	case endsWithStatus, endsWithOutcome:
		all = append(all, result{"err", jen.Error()})
	}
	if s.reportsFound() {
		all = append(all, result{"found", jen.Bool()})
	}
	return all
}

// reportsFound reports whether the implementation may have no answer, and leave
// it to the refusal value.
func (s server) reportsFound() bool {
	return s.mayLack() || s.Refused.Param != nil && s.ending == endsWithValue
}

// handler returns the function literal that serves a C call.
func (s server) handler() jen.Code {
	var b body
	if s.hosted && s.mayRefuse() {
		b.add("const member = $", jen.Lit(s.cName))
	}
	for _, p := range s.with(handshake) {
		b.add("$ := ${Data: $, Size: $}", p.goName, p.bufferType(), p.address(), p.size.address())
	}
	for _, p := range s.with(output) {
		if goType := s.plainType(p.pointee.Type); p.Zeroed && goType != nil {
			b.when(src("$ != 0", p.word), src("cabi.Store($, $(0))", p.address(), goType))
		}
	}
	s.admit(&b)
	args := s.arguments(&b)
	call := src("$($)", s.target, args)
	var names []jen.Code
	for _, r := range s.results() {
		names = append(names, jen.Id(r.name))
	}
	switch {
	case len(names) == 0:
		b = append(b, call, src("return 0"))
	case len(names) == 1 && len(s.with(output, filled)) == 0:
		_, word := s.outcome(call)
		b.add("return $", word)
	default:
		b.add("$ := $", names, call)
		s.answer(&b)
	}
	return src("func(frame *cabi.Args) cabi.Word").Block(b...)
}

func (s server) mayRefuse() bool {
	return s.self != nil || s.Thread == spec.MainThread || len(s.brokenArguments()) > 0 ||
		slices.ContainsFunc(s.with(input, output), func(p *param) bool { return p.readMayFail() && !s.isFallback(p) })
}

// admit adds the checks that come before anything is read.
func (s server) admit(b *body) {
	if s.self != nil {
		lookup := "Live"
		if s.AfterUnload {
			lookup = "LiveOrRemains"
		}
		b.add("$ := host.$($)", s.self.goName, lookup, s.self.address())
		b.when(src("$ == nil", s.self.goName), s.refuse(src("bind.DeadHandle")))
	}
	// Where the two answers differ, a bad argument is reported whatever the thread.
	// Where they do not, the thread comes first, so that the mistake gets logged.
	if s.WrongThread == s.Refused {
		s.checkThread(b)
		s.checkArguments(b)
	} else {
		s.checkArguments(b)
		s.checkThread(b)
	}
}

func (s server) checkThread(b *body) {
	if !s.hosted || s.Thread != spec.MainThread {
		return
	}
	var refusal body
	for _, p := range s.with(handshake) {
		refusal.add("$.SetLen(0)", jen.Id(p.goName))
	}
	refusal.add("return host.Refuse(member, bind.WrongThread, $, $)", s.handle(), s.refusal(s.WrongThread))
	b.when(src("!host.OnThread()"), refusal...)
}

func (s server) checkArguments(b *body) {
	if broken := s.brokenArguments(); len(broken) > 0 {
		b.when(join("||", broken), s.refuse(src("bind.BadArgument")))
	}
}

// brokenArguments returns the conditions under which a call breaks the spec.
func (s server) brokenArguments() (broken []jen.Code) {
	for _, p := range s.with(input, output, filled, handshake) {
		if s.isFallback(p) {
			continue
		}
		for _, c := range p.form.checks {
			broken = append(broken, c.broken)
		}
		switch r := s.outRecord(p); {
		case p.role == handshake:
			if p.size.Null == spec.NotNull {
				broken = append(broken, p.size.isNull())
			}
			broken = append(broken, src("$ && $.Len() != 0", p.isNull(), jen.Id(p.goName)))
		case p.role == output && p.Dir == spec.InOut && p.Null != spec.NotNull:
			broken = append(broken, p.isNull()) // Go has no value to stand for it
		case r != nil && r.sizeField != nil:
			short := src("$ < $", s.callerSize(p), r.minSize)
			if p.Null != spec.NotNull {
				short = src("$ != 0 && $", p.word, short)
			}
			broken = append(broken, short)
		}
	}
	return broken
}

func (g *generator) outRecord(p *param) *record {
	if p.role != output {
		return nil
	}
	return g.record(p.pointee.Type.Struct())
}

// callerSize reads the size field of the struct that an output parameter points to.
func (s server) callerSize(p *param) jen.Code {
	r := s.outRecord(p)
	if r.sizeField == nil {
		return jen.Lit(r.size)
	}
	return src("int(cabi.Load[$]($))", r.sizeField.number.name, r.sizeAt(p.address()))
}

// arguments returns those of the Go call, and adds the reads that can fail.
func (s server) arguments(b *body) (args []jen.Code) {
	if s.self != nil {
		args = append(args, jen.Id(s.self.goName))
	}
	for _, p := range s.with(input, output, handshake) {
		switch {
		case p.role == handshake:
			args = append(args, jen.Id(p.goName))
		case !p.isInput() || s.isFallback(p):
		case p.readMayFail():
			b.add("$, err := $", p.goName, p.inputForm().read)
			b.when(src("err != nil"), s.refuse(src("bind.BadArgument")))
			args = append(args, jen.Id(p.goName))
		default:
			args = append(args, p.inputForm().read)
		}
	}
	return args
}

// thunk returns the function's entry in a []cabi.Thunk.
func (s server) thunk() jen.Code {
	fields := []jen.Code{src("Slot: $", s.slot())}
	if s.Refused.Int != 0 || s.neverNull() {
		fields = append(fields, src("Refused: $", s.fixedRefusal(s.Refused)))
	}
	return lines(append(fields, src("Run: $", s.handler()))...)
}
