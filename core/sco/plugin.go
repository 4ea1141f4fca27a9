package sco

import (
	"slices"
	"sync/atomic"

	"abikit/core"
	"abikit/core/sco/manifest"
	"abikit/internal/catalog"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// Plugin is one load of one plugin: what a self handle stands for. A reload
// makes a new one.
type Plugin struct {
	life     core.Plugin
	id       string
	dir      string
	manifest *manifest.Manifest
	self     cabi.Address

	// ending is set once, by whichever comes first of an unload, a refusal and a fault.
	ending atomic.Pointer[ending]

	// handedOut is set, under Host.mu's read lock, when a service table of the
	// plugin is first queried. reserved, under the write lock, shuts that door.
	handedOut atomic.Bool
	reserved  bool

	// commands keeps what list_commands showed alive for as long as the plugin's
	// code is mapped, since a fault withdraws them at any moment. Under Host.mu.
	commands []*command

	// The game thread's own.
	record   *record
	entries  scoapi.EntryPoints
	goPlugin *goPlugin
	script   Script
	prepared int // how many of the host's hooks have prepared it
	calls    int // its callbacks under way, apart from event listeners
	settled  bool
}

// ID returns the plugin's id.
func (p *Plugin) ID() string { return p.id }

// Dir returns the plugin's folder, which a built-in lacks.
func (p *Plugin) Dir() string { return p.dir }

// Manifest returns the plugin's manifest, which must not be changed. A
// built-in's has only an id and a kind.
func (p *Plugin) Manifest() *manifest.Manifest { return p.manifest }

// ending is how a load ended.
type ending struct {
	state  catalog.State // Unloaded, Refused or Crashed
	reason catalog.Reason
}

// end withdraws p from any thread: its handle dies, and its services, listeners,
// commands and queued work go. It reports whether e is what ended p.
func (h *Host) end(p *Plugin, e ending) bool {
	first := p.ending.CompareAndSwap(nil, &e)
	h.withdraw(p)
	return first
}

func (h *Host) withdraw(p *Plugin) {
	h.binding.Kill(p.self, nil)
	p.life.Stop()
	h.dropWork(p)
}

// settle is the game thread's half of ending p: it releases what may be
// released and records the verdict. Only its first call does anything.
func (h *Host) settle(p *Plugin) {
	if p.settled {
		return
	}
	p.settled = true
	h.withdraw(p) // another thread may be only part of the way through
	h.running = slices.DeleteFunc(h.running, func(other *Plugin) bool { return other == p })
	e := *p.ending.Load()

	// The lock waits out a query that began before the withdrawal.
	h.mu.Lock()
	handedOut := p.handedOut.Load()
	p.record.retained = handedOut && e.state != catalog.Unloaded
	h.mu.Unlock()

	if !p.record.retained {
		h.release(p)
	}
	switch {
	case e.state == catalog.Crashed && handedOut:
		e.state, e.reason.Text = catalog.Faulted, e.reason.Text+"; restart-required: its service table was handed out, so restart the game"
		h.images.Abandon(p)
		h.log.Printf("[plugin] %s faulted: %s", p.id, e.reason.Text)
		h.statusLine.Store(new(p.id + " faulted: restart the game"))
	case e.state == catalog.Crashed:
		h.images.Abandon(p)
		h.log.Printf("[plugin] %s %s and was disabled", p.id, e.reason.Text)
		if p.script != nil {
			h.chores.Push(p.script.Close) // it may be on the stack now
		}
	case handedOut:
		h.images.Abandon(p)
		h.log.Printf("[plugin] %s: kept mapped: its service table was handed out", p.id)
	default:
		h.closeImage(p)
	}
	h.setState(p.record, e.state, e.reason)
}

func (h *Host) release(p *Plugin) {
	for _, hooks := range slices.Backward(h.hooks[:p.prepared]) {
		if hooks.Release != nil {
			hooks.Release(p)
		}
	}
}

func (h *Host) closeImage(p *Plugin) {
	if p.script != nil {
		p.script.Close()
	}
	if cause := h.images.Close(p); cause != "" {
		h.log.Printf("[plugin] %s: still mapped after it was closed: %s", p.id, cause)
		if h.opts.OnLeftover != nil {
			h.opts.OnLeftover(p.id, cause)
		}
	}
}
