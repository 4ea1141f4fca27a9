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
	for _, p := range s.with(output) {
		if goType := s.plainType(p.pointee.Type); p.Zeroed && goType != nil {
			b.when(src("$ != 0", p.word), src("cabi.Store($, $(0))", p.address(), goType))
		}
	}
	s.admit(&b)
	args := s.arguments(&b)
	call := src("$($)", s.target, args)
	if all := s.results(); len(all) > 0 {
		var names []jen.Code
		for _, r := range all {
			names = append(names, jen.Id(r.name))
		}
		assign := ":="
		if len(all) == 1 && all[0].name == "err" && slices.ContainsFunc(s.with(input, output), (*param).readMayFail) {
			assign = "="
		}
		call = src("$ $ $", names, assign, call)
	}
	b = append(b, call)
	s.answer(&b)
	return src("func(frame *cabi.Args) cabi.Word").Block(b...)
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
		refusal.add("$.SetLen(0)", p.buffer())
	}
	plugin := "nil"
	if s.self != nil {
		plugin = s.self.goName
	}
	refusal.add("return host.RefuseThread($, $, $)", jen.Lit(s.cName), plugin, s.refusal(s.WrongThread))
	b.when(src("!host.OnThread()"), refusal...)
}

func (p *param) buffer() jen.Code {
	return src("${Data: $, Size: $}", p.bufferType(), p.address(), p.size.address())
}

func (s server) checkArguments(b *body) {
	var broken []jen.Code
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
			broken = append(broken, src("$ && ($).Len() != 0", p.isNull(), p.buffer()))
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
	if len(broken) > 0 {
		b.when(join("||", broken), s.refuse(src("bind.BadArgument")))
	}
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
			args = append(args, p.buffer())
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

// answer adds what follows the Go call.
func (s server) answer(b *body) {
	if s.reportsFound() {
		b.when(src("!found"), src("return $", s.refusal(s.Refused)))
	}
	var outputs body
	for _, p := range s.with(output) {
		outputs = append(outputs, s.writeOutput(p)...)
	}
	var succeeded, word jen.Code = nil, jen.Lit(0)
	switch s.ending {
	case endsWithValue:
		word = s.resultWord(jen.Id("result"))
	case endsWithOK:
		succeeded, word = src("ok"), src("cabi.Bool[cabi.Word](ok)")
	case endsWithStatus:
		succeeded, word = src("err == nil"), src("cabi.Word(cabi.Status(err))")
	case endsWithOutcome:
		outcomes := s.Result.Enum.Outcomes
		outcome := src("$(err)", s.ref(s.Result.Enum.Info(), "%sOf"))
		if len(outputs) > 0 {
			b.add("result := $", outcome)
			outcome = src("result")
		}
		succeeded, word = src("result == $", s.ref(outcomes.OK.Info(), "%s")), src("cabi.Word($)", outcome)
		if outcomes.Short != nil && len(s.with(handshake)) > 0 {
			// A caller that only asked for the size still learns the rest.
			succeeded = src("$ || result == $", succeeded, s.ref(outcomes.Short.Info(), "%s"))
		}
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
		return src("link.UntilNextCall($)", jen.Lit(s.cName))
	}
	return src("link.Forever()")
}

// handOver writes a value that must outlive the call.
func (s server) handOver(m *member, value jen.Code) []store {
	if m.Meaning != spec.String || m.Type.Pointee() == nil || m.Lifetime == spec.UntilNextCall {
		return m.form.write(value, s.arenaFor(m.Lifetime))
	}
	keep := src("link.Intern")
	if s.hosted && s.Thread == spec.MainThread && (m.Lifetime == spec.ForCallback || m.Lifetime == spec.ForFrame) {
		keep = src("link.FrameString")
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
		return src("return host.Refuse($, $, $)", jen.Lit(s.cName), why, s.refusal(s.Refused))
	}
	return src("return $", s.refusal(s.Refused))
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
			return src("cabi.Word(link.OrEmpty($))", p.address())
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
		return src(`cabi.Word(link.Intern(""))`)
	case r.Int == 0:
		return value
	case floatBits(s.Result.Type) != "":
		return s.result.toWord(value)
	case r.Int < 0:
		return src("cabi.Signed($)", value)
	}
	return value
}

// thunk returns the function's entry in a []cabi.Thunk.
func (s server) thunk() jen.Code {
	fields := []jen.Code{src("Slot: $", s.slot())}
	if s.Refused.Int != 0 || s.neverNull() {
		fields = append(fields, src("Refused: $", s.fixedRefusal(s.Refused)))
	}
	return lines(append(fields, src("Run: $", s.handler()))...)
}
