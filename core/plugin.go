// Package core holds what the Ready Up and sco hosts share: the life of one
// load of a plugin and of what it registers, the images its code lives in and
// the blame for their faults, the queues that feed a frame, the game thread and
// the log. It knows neither system's table.
package core

import (
	"sync"
	"sync/atomic"
)

// Plugin is one load of a plugin. It is running from its zero value, may then be
// unloading, and ends stopped; a reload makes a new one. All its methods are
// safe from any thread.
type Plugin struct {
	state atomic.Int32

	mu     sync.Mutex
	newest *Registration
}

const (
	running = iota
	unloading
	stopped
)

// Running reports whether the host may still send the plugin work.
func (p *Plugin) Running() bool { return p.state.Load() == running }

// Stopped reports whether [Plugin.Stop] has been called.
func (p *Plugin) Stopped() bool { return p.state.Load() == stopped }

// BeginUnload ends Running and leaves the registrations in place for the unload
// entry point. It reports whether the plugin was running.
func (p *Plugin) BeginUnload() bool { return p.state.CompareAndSwap(running, unloading) }

// Stop withdraws every registration, newest first, and refuses new ones. It
// reports whether this call was the one that stopped the plugin.
func (p *Plugin) Stop() bool {
	first := p.state.Swap(stopped) != stopped
	for {
		p.mu.Lock()
		r := p.newest
		p.mu.Unlock()
		if r == nil {
			return first
		}
		r.Withdraw()
	}
}

// Registration is something that a plugin holds in the host until it gives it
// back or stops.
type Registration struct {
	owner        *Plugin
	undo         func() // nil once withdrawn
	older, newer *Registration
}

// Own records that p holds something which undo takes back. undo runs once,
// with no lock of this package held. If p has stopped, Own returns nil and never
// calls undo.
func (p *Plugin) Own(undo func()) *Registration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Stopped() {
		return nil
	}
	r := &Registration{owner: p, undo: undo, older: p.newest}
	if r.older != nil {
		r.older.newer = r
	}
	p.newest = r
	return r
}

// Withdraw undoes the registration and reports whether it was still held.
func (r *Registration) Withdraw() bool {
	undo := r.unlink()
	if undo == nil {
		return false
	}
	undo()
	return true
}

func (r *Registration) unlink() (undo func()) {
	p := r.owner
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.undo == nil {
		return nil
	}
	if r.older != nil {
		r.older.newer = r.newer
	}
	if r.newer != nil {
		r.newer.older = r.older
	} else {
		p.newest = r.older
	}
	undo, r.undo, r.older, r.newer = r.undo, nil, nil, nil
	return undo
}
