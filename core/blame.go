package core

import (
	"fmt"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// OffThread is the [Event.Where] of a fault that no call from the host could return.
const OffThread = "a call off the game thread"

// activity is the call into a plugin that a thread is making.
type activity struct {
	where  string
	thread native.Thread
}

func (p *Plugin) begin(a activity) (outer activity) {
	p.mu.Lock()
	outer, p.inCall = p.inCall, a
	p.mu.Unlock()
	return outer
}

// where names the call that thread is making, or returns otherwise.
func (p *Plugin) where(thread native.Thread, otherwise string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.inCall.thread == thread && p.inCall.where != "" {
		return p.inCall.where
	}
	return otherwise
}

// Entered returns the native plugin that this thread is in a named call to. It returns nil
// if there is none, or one plugin has led to another.
func (r *Runtime) Entered() (entered *Plugin) {
	for _, owner := range r.owners.Range {
		if p := owner.(*Plugin); p != entered && p.where(native.CurrentThread(), "") != "" {
			if entered != nil {
				return nil
			}
			entered = p
		}
	}
	return entered
}

// Call runs call, which enters the plugin through [Runtime.Link], on any thread, and
// passes a fault to [Plugin.Blame]. where names the callback. If the load has ended,
// the error is [cabi.ErrStopped].
func (p *Plugin) Call(where string, call func() error) error {
	p.calls.Add(1) // first, so that an unload either sees the call or is seen
	defer p.calls.Add(-1)
	if p.ending.Load() != nil {
		return cabi.ErrStopped
	}
	native.Acquire()
	if !p.runtime.OnThread() {
		defer native.Release() // An unload waits for the call.
	} else if where != "" {
		defer p.begin(p.begin(activity{where, native.CurrentThread()}))
	}
	err := call()
	if fault, ok := err.(*native.Fault); ok {
		return p.Blame(where, fault)
	}
	return err
}

// Blame stops whoever is at fault for a call into p that did not finish: the first
// plugin on the faulting stack, or else p. Its error wraps fault, and names the
// culprit if that is another plugin. It is safe from any thread.
func (p *Plugin) Blame(where string, fault *native.Fault) error {
	if where == "" {
		where = p.where(native.CurrentThread(), "a call from the host")
	}
	e := Event{Where: where, Fault: fault}
	switch culprit := p.runtime.Owner(fault.Image); {
	case culprit == nil || culprit == p:
		p.crash(e, where)
	case culprit.ending.Load() == nil || p.runtime.config.Policy.SpareCallers:
		e.Caller = p.build.Name
		culprit.crash(e, "a call from "+e.Caller+" in "+where)
		return fmt.Errorf("plugin %q crashed: %w", culprit.build.Name, fault)
	default: // Blaming the dead would let the caller fault again in every frame.
		p.crash(e, where+", through a pointer that it kept into "+culprit.build.Name)
	}
	return fault
}

// crash stops p without calling it again. during is e.Where as the text gives it.
func (p *Plugin) crash(e Event, during string) {
	r := p.runtime
	e.Kind, e.Text = Crashed, fmt.Sprintf("crashed inside plugin %q during %s: %v", p.build.Name, during, e.Fault)
	r.explainOverread(&e)
	p.faulted.Store(true)
	if !p.endWith(&e) {
		e.Kind = CrashedAgain
		p.Report(e)
		return
	}
	p.state.CompareAndSwap(running, unloading)
	if !r.config.Policy.GameThreadWithdraws {
		p.stop()
	}
	p.Report(e)
	if !r.config.Policy.Frames || r.OnThread() {
		p.finish()
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.crashed = append(r.crashed, p)
	r.pending.Store(true)
}

func (r *Runtime) explainOverread(e *Event) {
	if slot, found := r.config.MemberAt(e.Fault.Address); found {
		e.Missing = slot
		e.Text += fmt.Sprintf("; it used %s (since %s) on a %s host", slot.Name, slot.Since, r.Link.Version)
	}
}

// alarmed passes on a hang or a fatal fault. The value of a [native.List] entry names
// its callback, if it has a String method.
func (p *Plugin) alarmed(a *native.Alarm) {
	if name, ok := a.Value.(fmt.Stringer); ok {
		a.Callback = name.String()
	} else {
		a.Callback = p.where(a.Thread, a.Callback)
	}
	e := Event{Kind: Hung, Where: a.Callback, Text: a.String(), Fault: a.Fault, Alarm: a}
	if a.Fatal != "" {
		e.Kind = Fatal
		p.runtime.explainOverread(&e)
	}
	p.Report(e)
}

// bridge carries the calls of [Plugin.Link].
type bridge struct {
	*native.Module
	plugin *Plugin
}

func newBridge(p *Plugin) *bridge {
	b, span := &bridge{p.hostFuncs, p}, p.runtime.Link.ForCallback()
	if p.runtime.config.Policy.Frames { // Such a host ends the span itself.
		span = nil
	}
	b.Supervise(b, span)
	return b
}

// Before implements [native.Supervisor].
func (b *bridge) Before() {
	if r := b.plugin.runtime; !r.config.Policy.Frames && r.OnThread() && !native.Calling() {
		r.Link.EndCallback() // not when the last call returned: its result may point there
	}
	native.Acquire()
}

// After implements [native.Supervisor].
func (b *bridge) After(fault *native.Fault) error {
	if !b.plugin.runtime.OnThread() {
		native.Release() // An unload waits for the call.
	}
	if fault == nil {
		return nil
	}
	return b.plugin.Blame("", fault)
}

// WildPointer hears that the host could not follow a pointer which the plugin gave it.
func (b *bridge) WildPointer(what string, at cabi.Address) error {
	return b.plugin.Blame("", &native.Fault{Kind: native.BadPointer, Address: at, Symbol: what})
}

// sharedBridge carries the calls of [Runtime.Link], which belongs to no plugin.
type sharedBridge struct {
	*native.Module
	runtime *Runtime
}

// WildPointer tells of the fault as well as returning it: reading a table's field has no error to return.
func (b sharedBridge) WildPointer(what string, at cabi.Address) error {
	fault := &native.Fault{Kind: native.BadPointer, Address: at, Symbol: what}
	b.runtime.Report(Event{Kind: BadCall, Where: what, Cause: BadArgument, Text: fault.Error(), Fault: fault})
	return fault
}
