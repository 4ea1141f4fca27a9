package standin

import (
	"cmp"
	"slices"

	"abikit/core"
	"abikit/core/bind"
	"abikit/core/native"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// handler serves the calls of c, on any thread.
func (s *side) handler(c *contract.Call) cabi.Handler {
	return framed(c, func(frame *group) {
		frame.clearOutputs()
		l := s.caller(frame)
		for _, check := range c.Checks {
			if cause := s.refusal(frame, check); cause != "" {
				l.refuse(frame, check.Rule, cause)
				return
			}
		}
		l.serve(frame)
	})
}

// framed gives serve the arguments of a call, and returns the result that it leaves among them.
func framed(c *contract.Call, serve func(frame *group)) cabi.Handler {
	passed := len(c.Args)
	if c.Result != nil && c.Result.Shape == contract.Struct {
		passed++ // the room for it
	}
	return func(args *cabi.Args) cabi.Word {
		scratch := cabi.Borrow()
		defer scratch.Return()
		frame := &group{base: scratch.Alloc(frameSize(c)), call: c}
		copy(frame.words(), args[:passed])
		serve(frame)
		return frame.resultWord()
	}
}

// resultWord widens a narrow integer, as callers that were built by clang expect.
func (g *group) resultWord() cabi.Word {
	if v := g.call.Result; v != nil && v.Shape == contract.Number && !scalarOf(v).Float {
		return cabi.Word(g.cell(v).int())
	}
	return g.words()[len(g.call.Args)]
}

// clearOutputs comes before the checks, so it trusts no length.
func (g *group) clearOutputs() {
	for _, v := range g.call.Cleared {
		switch c := g.cell(v); {
		case c.pointer() == 0:
		case v.Shape == contract.Pointer:
			overwrite(c.elem(0), nil)
		case c.count() > 0 && c.count() <= min(cmp.Or(v.Limit, cabi.Unlimited), cabi.Unlimited):
			clear(cabi.View[byte](c.pointer(), c.count()*sizeOf(v.Elem)))
		}
	}
}

// overwrite fills c with an image and then zeros. A struct's size field stays, and limits that.
func overwrite(c cell, image []byte) {
	to := c.bytes()
	if c.Record != nil && c.Record.SizeField != nil {
		g := c.open()
		to = to[:max(0, min(g.size, len(to)))]
		defer g.cell(c.Record.SizeField).setInt(int64(g.size))
	}
	clear(to[copy(to, image):])
}

func (g *group) handle() cabi.Address {
	if self := g.call.With(contract.Self); self != nil {
		return g.cell(self).pointer()
	}
	return 0
}

// caller works out which load makes a call, and on what object.
func (s *side) caller(frame *group) *load {
	if p := s.runtime.Plugin(frame.handle()); p != nil {
		return s.loadOf(p)
	}
	if v := frame.call.This; v != nil {
		this := frame.cell(v).pointer()
		if frame.this = s.newest(func(o *object) bool { return o.at == this && o.isA(v) }); frame.this != nil {
			return frame.this.load
		}
	}
	for _, v := range lists.Filter(frame.call.Args, func(v *contract.Value) bool { return v.Shape == contract.Function }) {
		if p := s.runtime.Owner(native.ImageAt(cabi.Func(frame.cell(v).pointer()))); p != nil && !p.Stopped() {
			return s.loadOf(p)
		}
	}
	if l := s.entered.Load(); l != nil && l.side == s {
		return l
	}
	return s.anyone
}

// refusal returns why a call fails a check, or "".
func (s *side) refusal(frame *group, check contract.Check) core.Cause {
	passed, cause := true, bind.DeadHandle
	switch check.Rule {
	case contract.LiveHandle:
		passed = s.runtime.Plugin(frame.handle()) != nil || frame.call.Signature.AfterUnload && s.runtime.HasRemains(frame.handle())
	case contract.LiveObject:
		passed, cause = frame.this != nil, bind.DeadObject
	case contract.OnMainThread:
		passed, cause = s.runtime.OnThread(), bind.WrongThread
	case contract.OnThread:
		part, _ := s.parts.Load(native.CurrentThread())
		passed, cause = part == frame.call.Thread.Name, bind.WrongThread
	case contract.Available: // the stand-in has every part
	default:
		passed, cause = frame.cell(check.Of).broken(check.Rule) == nil, bind.BadArgument
	}
	if passed {
		return ""
	}
	return cause
}

func (l *load) refuse(frame *group, rule contract.Rule, cause core.Cause) {
	c := frame.call
	for _, v := range c.Emptied(rule) {
		frame.cell(v.Length).setLength(0)
	}
	frame.give(c.Answer(rule))
	if handle := cmp.Or(frame.handle(), l.self()); cause == bind.WrongThread {
		l.runtime.RefuseOff(c.Subject, c.Thread.Name, handle, 0)
	} else {
		l.runtime.Refuse(c.Subject, cause, handle, 0)
	}
}

// setLength writes through the pointer of a handshake, unless it is NULL.
func (c cell) setLength(n int) {
	if c.pointer() != 0 {
		c.elem(0).setInt(int64(n))
	}
}

// give makes one of the spec's own answers the result.
func (g *group) give(a contract.Answer) {
	if g.call.Result == nil {
		return
	}
	result := g.cell(g.call.Result)
	switch {
	case a.Kind == contract.Argument:
		copy(result.bytes(), g.cell(a.Arg).bytes())
	case result.Shape == contract.Number:
		result.setInt(a.Int)
	}
	if g.call.NeverNullText() {
		result.setPointer(cabi.OrEmpty(result.pointer()))
	}
}

// succeeded reports whether the result says that the call was done, so that its outputs count.
func (g *group) succeeded() bool {
	switch c := g.call; c.Ending {
	case contract.WithOK, contract.WithHandle:
		return g.cell(c.Result).int() != 0
	case contract.WithStatus:
		return g.cell(c.Result).int() == 0
	case contract.WithOutcome:
		return slices.ContainsFunc(c.Successes, func(e *spec.EnumValue) bool { return e.Value == g.cell(c.Result).int() })
	}
	return true
}

// serve answers and prints a call that has passed its checks, and keeps what it brings.
func (l *load) serve(frame *group) {
	c, s := frame.call, &lesson{load: l, frame: frame}
	printout := l.begin(frame)
	written := l.answer(frame)
	if frame.succeeded() {
		l.release(frame)
		for _, v := range lists.Filter(c.Args, func(v *contract.Value) bool { return v.Dir != spec.Out && v.Role != contract.This }) {
			s.learn(frame.cell(v))
		}
	}
	l.print(printout.asked + printout.outcome(written))
	if c.Entry == spec.DestroyEntry && frame.this != nil {
		l.forget(frame.this)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, k := range s.kept {
		if c.Ending == contract.WithHandle {
			k.handle = frame.cell(c.Result).int()
		}
	}
}
