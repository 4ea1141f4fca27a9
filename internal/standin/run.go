package standin

import (
	"cmp"
	"runtime"
	"slices"

	"abikit/core"
	"abikit/core/native"
	"abikit/internal/callshape"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// outcome is what a call has given.
type outcome struct {
	frame   *group
	objects []*object // that are new
}

// invoke calls c with values, and makes up the other arguments.
func (l *load) invoke(c *contract.Call, subject *object, values given) (outcome, error) {
	t, err := l.aim(c, subject)
	if err != nil {
		return outcome{}, err
	}
	frame, err := l.prepare(t, values)
	if err != nil {
		return outcome{}, err
	}
	return l.run(t, frame)
}

// run makes a call, prints what it gives and learns from that.
func (l *load) run(t target, frame *group) (result outcome, err error) {
	c := t.call
	printout := l.begin(frame)
	l.lend(frame)
	l.trace(core.Reached, t.name)
	if err := l.cross(t, frame); err != nil {
		return result, err
	}
	defer l.plugin.Link.Visit(c.Subject, &err).End()
	received := lists.Filter(c.Args, func(v *contract.Value) bool { return v.Role == contract.Output && frame.succeeded() })
	if c.Result != nil {
		received = append(received, c.Result)
		if err := frame.firstBroken(c.Result.Checks); err != nil {
			l.plugin.Report(core.Event{Kind: core.BadCall, Where: c.Subject, Cause: core.BadArgument, Text: c.Subject + " returned what the spec does not allow: " + err.Error()})
			return result, err
		}
	}
	s := &lesson{load: l, frame: frame, parent: t.subject}
	for _, v := range received {
		if at := frame.cell(v); v == c.Result {
			s.learn(at)
		} else if at.pointer() != 0 {
			s.learn(at.elem(0))
		}
	}
	written := lists.Filter(c.Args, func(v *contract.Value) bool { return isWritten(v) && (v.Role == contract.Filled || frame.succeeded()) })
	if gave := printout.outcome(written); gave != "" {
		l.print(printout.asked + gave)
	}
	for _, o := range lists.Filter(s.objects, func(o *object) bool { return o.table != nil }) {
		if fields := l.formatRecord(o.fields()); fields != "{}" {
			l.print(o.String() + " = " + fields)
		}
	}
	l.printLoans()
	l.advance(t, frame)
	for _, v := range received {
		l.free(frame.cell(v), t.subject)
	}
	return outcome{frame, s.objects}, nil
}

// cross enters the plugin, on a thread that plays the part which the function needs.
func (l *load) cross(t target, frame *group) (err error) {
	shape, _ := callshape.Of(t.call) // prepare has checked it
	words := frame.words()
	call := func() {
		err = l.plugin.Call(t.name, func() error {
			var args cabi.Args
			copy(args[:], words)
			result, err := l.link.Bridge.Call(t.fn, shape, &args)
			if v := t.call.Result; v != nil && v.Shape != contract.Struct {
				words[len(words)-1] = result
			}
			return err
		})
	}
	defer l.entered.Store(l.entered.Swap(l))
	if t.call.Thread == nil || t.call.Thread.Index == 0 {
		call()
		return err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		l.parts.Store(native.CurrentThread(), t.call.Thread.Name)
		defer l.parts.Delete(native.CurrentThread())
		call()
	}()
	<-done
	return err
}

// advance notes what a call with a role has done to the plugin or to its object.
func (l *load) advance(t target, frame *group) {
	c, o := t.call, t.subject
	switch {
	case c == l.api.Load:
		l.started, l.isStarted = frame.words()[len(c.Args)], frame.succeeded()
	case c == l.api.Unload:
		l.isStarted = false
	case o == nil || o.kind == nil:
	case c.Entry == spec.DestroyEntry:
		l.forget(o)
	case c.Entry == spec.StopEntry:
		o.stops = lists.Filter(o.stops, func(stop *contract.Call) bool { return stop != c })
	case c.Entry == spec.StartEntry && frame.succeeded():
		if stop := lists.Find(o.kind.Stages, func(s contract.Stage) bool { return s.Start == c }).Stop; stop != nil && !slices.Contains(o.stops, stop) {
			o.stops = append(o.stops, stop)
		}
	}
}

// free gives back a result or an output that is the receiver's to free.
func (l *load) free(c cell, subject *object) {
	if c.Role == contract.Output && c.pointer() != 0 {
		c = c.elem(0)
	}
	switch {
	case !c.Owned() || c.pointer() == 0:
	case c.FreeLibc:
		native.Free(c.pointer())
	default:
		if t, err := l.aim(c.Free, subject); err == nil {
			frame := &group{base: native.Alloc(frameSize(c.Free)), call: c.Free}
			for _, v := range c.Free.Args {
				frame.cell(v).setPointer(cmp.Or(map[spec.Meaning]cabi.Address{spec.This: t.this, spec.Self: l.self()}[v.Meaning], c.pointer()))
			}
			l.trace(core.Reached, t.name)
			l.cross(t, frame)
		}
	}
}
