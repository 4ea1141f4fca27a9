package ru

import (
	"sync/atomic"

	"abikit/core"
	"abikit/core/ru/ruhost"
	"abikit/sdk/go/ruapi"
)

// Plugin is one load of one plugin. A dead handle keeps a copy without the session.
type Plugin struct {
	name string
	life *core.Plugin
	*session
}

// Name returns the plugin's name.
func (p *Plugin) Name() string { return p.name }

// session is what a plugin has from the opening of its image to the closing.
type session struct {
	serial uint64 // its place among the host's loads
	loaded ruhost.Loaded
	path   string
	config configFile
	held   map[ruapi.Handle]*holding // under Host.mu
	costs  [kindCount]cost
}

// Kind is a kind of registration or of callback.
type Kind uint8

const (
	ChatCommand Kind = iota
	ConsoleCommand
	ConsoleObserver
	Subcommand
	Tick
	Frame
	Event
	RawEvent
	LogLine
	ClientFilter
	Interface
	AdminProvider
	Task
	CvarAnswer
	kindCount
)

var kindNames = [kindCount]string{
	ChatCommand: "chat command", ConsoleCommand: "console command", ConsoleObserver: "console observer",
	Subcommand: "ru subcommand", Tick: "on_tick", Frame: "on_frame", Event: "event", RawEvent: "game event",
	LogLine: "log line", ClientFilter: "client filter", Interface: "interface", AdminProvider: "admin provider",
	Task: "task", CvarAnswer: "cvar answer",
}

func (k Kind) String() string { return kindNames[k] }

// Registration describes something that a plugin has registered.
type Registration struct {
	Kind Kind
	Name string // of the command, event or interface, if it has one
}

func (r Registration) String() string {
	if r.Name == "" {
		return r.Kind.String()
	}
	return r.Kind.String() + " " + r.Name
}

// holding is a registration in force.
type holding struct {
	Registration
	where  string // the registration, as reports name its callback
	owner  *Plugin
	handle ruapi.Handle
	feeds  []membership
	gone   atomic.Bool
}

// live reports whether the holding's callback may be called.
func (r *holding) live() bool { return !r.gone.Load() && r.owner.life.Running() }

// hold gives r to its owner until the handle is unregistered or the owner stops,
// and then runs undo.
func (h *Host) hold(r *holding, undo func()) ruapi.Handle {
	r.where = r.String()
	r.owner.life.Trace(core.Registered, r.where)
	h.mu.Lock()
	defer h.mu.Unlock()
	r.handle = ruapi.Handle(r.owner.life.Own(func() {
		r.gone.Store(true)
		h.mu.Lock()
		delete(r.owner.held, r.handle)
		h.mu.Unlock()
		undo()
	}))
	r.owner.held[r.handle] = r
	return r.handle
}

func (r *holding) withdraw() bool { return r.owner.life.Withdraw(core.Registration(r.handle)) }

func (h api) Unregister(self *Plugin, handle ruapi.Handle) bool {
	r := self.held[handle]
	// These two are listed with the rest, but their handles are never handed out.
	return r != nil && r.Kind != Interface && r.Kind != AdminProvider && r.withdraw()
}
