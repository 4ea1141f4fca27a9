package core

import (
	"maps"
	"slices"
	"sync/atomic"

	"abikit/core/native"
)

// Registration numbers something that a plugin holds in the host until it gives it
// back or stops. Later ones are greater, none is zero, and none is reused in a process.
type Registration uint64

var lastRegistration atomic.Uint64

// Own records that p holds something which undo takes back. undo runs once, with no
// lock of this package held. If p has stopped, Own returns zero and never calls undo.
func (p *Plugin) Own(undo func()) Registration {
	native.Release() // What it registers may be called on another thread.
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Stopped() {
		return 0
	}
	r := Registration(lastRegistration.Add(1))
	p.held[r] = undo
	return r
}

// Withdraw undoes a registration and reports whether p still held it.
func (p *Plugin) Withdraw(r Registration) bool {
	p.mu.Lock()
	undo, held := p.held[r]
	delete(p.held, r)
	p.mu.Unlock()
	if held {
		undo()
	}
	return held
}

// stop kills p's handle, undoes its registrations, newest first, and refuses new ones.
func (p *Plugin) stop() {
	p.state.Store(stopped)
	p.Link.Stop()
	if p.killHandle != nil {
		p.killHandle()
	}
	p.mu.Lock()
	all := slices.Sorted(maps.Keys(p.held))
	p.mu.Unlock()
	for _, r := range slices.Backward(all) {
		p.Withdraw(r)
	}
}
