package core

import (
	"sync"
	"sync/atomic"
	"time"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// Plugin is one load of a plugin; a reload makes a new one. It runs, may then be
// unloading, and ends stopped. The zero value is stopped.
type Plugin struct {
	// Link is for calls into this load. A fault in one stops whoever is to blame, and
	// once the load has ended they give [cabi.ErrStopped]. What is lent through it lasts
	// while the plugin's code is mapped.
	Link *cabi.Link

	// Self is the plugin's handle, once [Handles.Issue] has given it one.
	Self cabi.Address

	runtime    *Runtime
	build      *Build
	steps      Steps
	image      native.Image
	hostFuncs  *native.Module // the host's functions that were made for this load
	killHandle func()         // makes Self a dead handle

	state    atomic.Int32
	calls    atomic.Int32          // in progress through Call
	ending   atomic.Pointer[Event] // whichever came first of a refusal, an unload and a fault
	faulted  atomic.Bool           // even after it had ended
	finished atomic.Bool
	reported sync.Map

	mu     sync.Mutex
	held   map[Registration]func()
	inCall activity
}

const (
	stopped = iota
	running
	unloading
)

// unloadPatience is how long an unload waits for calls on other threads.
const unloadPatience = 5 * time.Second

// Name returns that of the plugin's [Build].
func (p *Plugin) Name() string { return p.build.Name }

// Running reports whether the host may still send the plugin work.
func (p *Plugin) Running() bool { return p.state.Load() == running }

// Stopped reports whether the plugin's handle is dead and its registrations are withdrawn.
func (p *Plugin) Stopped() bool { return p.state.Load() == stopped }

// Busy reports whether a call through [Plugin.Link] or [Plugin.Call] is in progress.
func (p *Plugin) Busy() bool { return p.calls.Load() > 0 || p.hostFuncs.Busy() }

// Restored reports whether this load brings a previous build back.
func (p *Plugin) Restored() bool { return p.build.previous }

// Path returns the file that the plugin was loaded from, or "" for Go code.
func (p *Plugin) Path() string { return p.build.Path }

// PluginOf returns the load whose [Plugin.Link] is link, or nil if there is none or it has stopped.
func PluginOf(link *cabi.Link) *Plugin {
	if link == nil || link.Stopped() {
		return nil
	}
	if b, ok := link.Bridge.(*bridge); ok {
		return b.plugin
	}
	return nil
}

// Library returns the plugin's library, or nil for Go code.
func (p *Plugin) Library() *native.Library {
	library, _ := p.image.(*native.Library)
	return library
}

// Unload calls the plugin's unload entry point, withdraws the plugin and closes its code,
// none of which may be on the caller's stack. If it had ended, the error is [cabi.ErrStopped].
func (p *Plugin) Unload() error {
	if !p.state.CompareAndSwap(running, unloading) {
		if p.ending.Load() != nil {
			p.finish()
		}
		return cabi.ErrStopped
	}
	err := p.run(p.steps.Unload)
	p.end(Event{Kind: Unloaded, Text: "unloaded"})
	return err
}

// end finishes p with e, unless something else has ended it.
func (p *Plugin) end(e Event) {
	p.endWith(&e)
	p.finish()
}

// endWith stops all further calls, and reports whether e is the first ending.
func (p *Plugin) endWith(e *Event) bool {
	defer p.hostFuncs.Shut()
	return p.ending.CompareAndSwap(nil, e)
}

// finish takes back all that an ended load has. Only its first call does anything.
func (p *Plugin) finish() {
	if p.finished.Swap(true) {
		return
	}
	ending := *p.ending.Load()
	p.stop()
	inUse := !p.awaitCalls()
	if p.steps.Release != nil && p.steps.Release(ending) {
		inUse = true
	}
	switch library := p.Library(); {
	case !inUse:
		p.unmap()
	case library != nil:
		library.Abandon() // it stays mapped for good, and p answers for it
	}
	if p.steps.Changed != nil {
		p.steps.Changed(ending)
	}
	if ending.Kind != Crashed { // that was told at once
		p.Report(ending)
	}
}

// awaitCalls reports whether p's code has come to rest. After a fault it never
// counts as that: its threads may still run.
func (p *Plugin) awaitCalls() bool {
	for deadline := time.Now().Add(unloadPatience); p.Busy() && !p.faulted.Load(); time.Sleep(100 * time.Microsecond) {
		if time.Now().After(deadline) {
			p.Report(Event{Kind: LeftMapped, Text: "the library stays mapped, because a call on another thread has not returned"})
			return false
		}
	}
	return !p.faulted.Load()
}

// adopt makes image p's, so that p answers for its faults.
func (p *Plugin) adopt(image native.Image) {
	p.image = image
	p.runtime.owners.Store(image, p)
	image.OnStrayFault(func(fault *native.Fault) { p.crash(Event{Where: OffThread, Fault: fault}, OffThread) })
	image.OnAlarm(p.alarmed)
}

func (p *Plugin) unmap() {
	if library := p.Library(); library != nil {
		for _, signal := range library.Handlers() {
			p.Report(Event{Kind: LeftHandler, Where: signal, Text: "its handler for " + signal + " was still installed after the unload"})
		}
	}
	if cause := p.close(); cause != "" {
		p.Report(Event{Kind: LeftMapped, Text: "the library is still mapped after the unload: " + cause})
		return
	}
	p.hostFuncs.Close()
}

// close closes p's code. If a library stays mapped it returns the likely cause, and
// p still answers for it.
func (p *Plugin) close() (pinned string) {
	switch image := p.image.(type) {
	case *native.Library:
		pinned = image.Close()
	case *native.Module:
		image.Close()
	}
	if pinned == "" {
		p.runtime.owners.Delete(p.image)
	}
	return pinned
}
