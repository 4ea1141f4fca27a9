package ru

import (
	"fmt"

	"abikit/core"
	"abikit/core/native"
)

// Incident is a plugin's breach of the rules.
type Incident struct {
	Plugin string
	Kind   IncidentKind
	Detail string // as logged
}

// IncidentKind says which rule was broken.
type IncidentKind uint8

const (
	Fault           IncidentKind = iota // it crashed and was stopped
	OffThread                           // it called a game-thread member from another thread
	LeftoverImage                       // its library stayed mapped after the unload
	BadRegistration                     // it asked for a malformed, reserved or taken name
	OverLimit                           // it asked the host to keep more than it may
)

func (h *Host) notify(p *Plugin, kind IncidentKind, detail string) {
	if h.options.OnIncident != nil {
		h.options.OnIncident(Incident{p.name, kind, detail})
	}
}

func (h *Host) warn(plugin, text string) { h.log.Print("plugin[", plugin, "]: warn: ", text) }

// complain logs an incident that leaves the plugin running.
func (h *Host) complain(p *Plugin, kind IncidentKind, detail string) {
	h.warn(p.name, detail)
	h.notify(p, kind, detail)
}

func (h *Host) refuse(p *Plugin, r Registration, problem string) {
	h.complain(p, BadRegistration, fmt.Sprintf("%s %q was refused: %s", r.Kind, r.Name, problem))
}

// calledOffThread reports a refused call.
func (h *Host) calledOffThread(p *Plugin, member string) {
	h.complainOnce(p, OffThread, member+" was called off the game thread and refused; use post_to_game_thread")
}

// complainOnce is complain for what a loop would flood the log with.
func (h *Host) complainOnce(p *Plugin, kind IncidentKind, detail string) {
	h.mu.Lock()
	first := !h.closed && !p.warned[detail]
	if first {
		p.warned[detail] = true
	}
	h.mu.Unlock()
	if first {
		h.complain(p, kind, detail+" (repeats are not logged)")
	}
}

// panicked reports a panic in the host, or in a part of the game, under a plugin's call.
func (h *Host) panicked(fault *native.Fault) {
	h.failures.Add(1)
	h.logFault("plugin: ", "a call into the host was refused: "+fault.Error(), fault)
}

func (h *Host) logFault(tag, message string, fault *native.Fault) {
	h.log.Print(tag, "error: ", message)
	h.log.PrintLines(tag+"  ", fault.Stack)
}

// blame stops whoever is at fault for a call into callee that did not finish.
// It is safe from any thread.
func (h *Host) blame(callee *Plugin, where string, err error) {
	culprit, fault := h.images.Blame(callee, err)
	switch {
	case culprit == callee:
	case culprit.life.Running():
		where = fmt.Sprintf("a call from %s's %s", callee.name, where)
	default:
		// Blaming the dead would let the caller fault again in every frame.
		where = fmt.Sprintf("%s, through a pointer that it kept into %s", where, culprit.name)
		culprit = callee
	}
	h.crash(culprit, where, fault)
}

// crash stops p without calling it again. It is safe from any thread.
func (h *Host) crash(p *Plugin, where string, fault *native.Fault) {
	if p.crashed.Swap(true) {
		return
	}
	p.life.BeginUnload()
	h.failures.Add(1)
	message := core.CrashMessage(p.name, where, fault) + h.bindings.ExplainOverread(fault, "RU_API_HAS")
	h.logFault("plugin["+p.name+"]: ", message, fault)
	h.notify(p, Fault, message)

	stop := func() {
		if h.listings[p.name].plugin == p {
			h.setState(p, Crashed, message)
			h.log.Printf("plugin: stopped %s; `ru plugin load %[1]s` starts it again", p.name)
		}
		h.withdraw(p)
		h.images.Abandon(p) // its threads may still run
	}
	if h.thread.IsCurrent() {
		stop()
	} else {
		h.chores.Push(stop)
	}
}
