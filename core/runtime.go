// Package core is the runtime under every host. It owns a plugin's whole life:
// opening, the version gate, loading, blame for faults, the withdrawal of
// registrations, unloading and reloading. It tells of each step with an [Event].
//
// It knows no API. A host describes a plugin's code as a [Build], whose [Steps]
// generated bindings supply, and gets a [Plugin] for each load of it. Most programs
// meet only the events, and leave the rest to their bindings or to package ru or sco.
package core

import (
	"runtime"
	"sync"
	"sync/atomic"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// Config sets up a [Runtime].
type Config struct {
	Version cabi.Version // that the host presents
	OnEvent func(Event)
	Policy  Policy
	Traced  bool // see [Plugin.Trace]

	// MemberAt names the table member that a newer host would have at an address.
	MemberAt func(cabi.Address) (cabi.Slot, bool)
}

// Policy is the little in which hosts differ. The zero value suits one that only makes
// calls through [Plugin.Link].
type Policy struct {
	// Frames says that the host calls [Runtime.BeginFrame], and makes its calls through
	// [Plugin.Call]. The cleaning up after a fault on another thread waits for a frame.
	Frames bool

	// GameThreadWithdraws leaves even the withdrawal of registrations to that frame.
	GameThreadWithdraws bool

	// SpareCallers leaves a plugin running when it faults in the code of one that has
	// ended. Otherwise it is stopped, for having kept a pointer.
	SpareCallers bool
}

// Runtime runs the plugins of one host. It is safe for concurrent use, but one
// plugin must not be loaded, unloaded or reloaded by two threads at once.
type Runtime struct {
	// Link is for what the host shares among its plugins. A fault in a call through
	// it is only returned.
	Link *cabi.Link

	config   Config
	thread   atomic.Uintptr
	pending  atomic.Bool // crashed is not empty
	owners   sync.Map    // the *Plugin of each native.Image that is mapped
	reported sync.Map    // the events that are not repeated, of no plugin

	mu      sync.Mutex
	crashed []*Plugin // on other threads, and not yet cleaned up after
}

// New returns a runtime that has no game thread yet.
func New(config Config) (*Runtime, error) {
	r := &Runtime{config: config}
	module, err := native.NewHostModule(r.panicked)
	if err != nil {
		return nil, err
	}
	r.Link = cabi.NewLink(sharedBridge{module, r}, config.Version)
	return r, nil
}

func (r *Runtime) panicked(fault *native.Fault) {
	r.Report(Event{Kind: HostBug, Text: "a call into the host was refused: " + fault.Error(), Fault: fault})
}

// ClaimThread makes the caller's thread the game thread, unless there is one already,
// and locks the calling goroutine to it. It reports whether the caller is on it.
func (r *Runtime) ClaimThread() bool {
	runtime.LockOSThread()
	if !r.thread.CompareAndSwap(0, uintptr(native.CurrentThread())) {
		runtime.UnlockOSThread()
	}
	return r.OnThread()
}

// OnThread reports whether the caller is on the game thread.
func (r *Runtime) OnThread() bool { return r.thread.Load() == uintptr(native.CurrentThread()) }

// ReleaseThread undoes ClaimThread. Called from another thread it does nothing.
func (r *Runtime) ReleaseThread() {
	if r.thread.CompareAndSwap(uintptr(native.CurrentThread()), 0) {
		runtime.UnlockOSThread()
	}
}

// BeginFrame frees what plugins were lent for the last frame, and does what
// [Runtime.Settle] does. It belongs on the game thread, outside any call into a plugin.
func (r *Runtime) BeginFrame() {
	r.Link.EndFrame()
	if r.pending.Load() {
		r.Settle()
	}
}

// Settle cleans up after the plugins that crashed on other threads. It belongs on the game thread.
func (r *Runtime) Settle() {
	r.mu.Lock()
	crashed := r.crashed
	r.crashed = nil
	r.pending.Store(false)
	r.mu.Unlock()
	for _, p := range crashed {
		p.finish()
	}
}

// Owner returns the load that an image belongs to, or nil.
func (r *Runtime) Owner(image native.Image) *Plugin {
	owner, _ := r.owners.Load(image)
	p, _ := owner.(*Plugin)
	return p
}
