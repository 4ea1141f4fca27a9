package ru

import (
	"slices"
	"strings"

	"abikit/sdk/go/ruapi"
)

// command is a registration that is found by its name.
type command struct {
	holding
	run    ruapi.CommandFn
	filter ruapi.ClientCommandFilterFn
	hide   bool
}

// sender is who typed a command.
type sender struct {
	slot    int
	steamID uint64
	name    string
}

var console = sender{slot: -1, name: "Console"}

// invocation is a queued command. It is tied to the registration, not to the name,
// so that it cannot reach a reloaded plugin.
type invocation struct {
	*command
	from      sender
	line      line
	adminOnly bool
}

func (h api) RegisterChatCommand(self *Plugin, name string, fn ruapi.CommandFn) ruapi.Handle {
	return h.RegisterChatCommandEx(self, name, 0, fn)
}

func (h api) RegisterChatCommandEx(self *Plugin, name string, flags ruapi.CommandFlags, fn ruapi.CommandFn) ruapi.Handle {
	return h.claim(self, ChatCommand, name, &command{run: fn, hide: flags&ruapi.CmdHide != 0})
}

func (h api) RegisterConsoleCommand(self *Plugin, name string, fn ruapi.CommandFn) ruapi.Handle {
	return h.RegisterConsoleCommandEx(self, name, 0, fn)
}

func (h api) RegisterConsoleCommandEx(self *Plugin, name string, flags ruapi.CommandFlags, fn ruapi.CommandFn) ruapi.Handle {
	if flags&ruapi.CmdObserve != 0 {
		return h.claim(self, ConsoleObserver, name, &command{run: fn})
	}
	return h.claim(self, ConsoleCommand, name, &command{run: fn})
}

func (h api) RegisterRuSubcommand(self *Plugin, name string, fn ruapi.CommandFn) ruapi.Handle {
	return h.claim(self, Subcommand, name, &command{run: fn})
}

func (h api) FilterClientCommand(self *Plugin, name string, fn ruapi.ClientCommandFilterFn) ruapi.Handle {
	return h.claim(self, ClientFilter, name, &command{filter: fn})
}

// claim gives p a name in kind's namespace. Only observers share one.
func (h *Host) claim(p *Plugin, kind Kind, name string, c *command) ruapi.Handle {
	if !p.mayRegister() {
		return 0
	}
	key := Registration{kind, lower(name)}
	problem := checkName(kind, key.Name, h.settings.Load().dev)
	if first := h.find(kind, key.Name); problem == "" && first != nil && kind != ConsoleObserver {
		problem = "the name is taken by " + first.owner.name
	}
	if problem != "" {
		p.refuse(Registration{kind, name}, problem)
		return 0
	}
	c.Registration, c.owner = key, p
	h.mu.Lock()
	h.commands[key] = append(h.commands[key], c)
	h.mu.Unlock()
	return h.hold(&c.holding, func() { h.release(c) })
}

func (h *Host) release(c *command) {
	h.mu.Lock()
	defer h.mu.Unlock()
	all := h.commands[c.Registration]
	if len(all) == 1 {
		delete(h.commands, c.Registration)
		return
	}
	for i, other := range slices.Backward(all) { // an unload releases the newest first
		if other == c {
			h.commands[c.Registration] = slices.Delete(all, i, i+1)
			return
		}
	}
}

func (h *Host) find(kind Kind, name string) *command {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if all := h.commands[Registration{kind, name}]; len(all) > 0 {
		return all[0]
	}
	return nil
}

// Console offers the first line of text to the host and the plugins, and reports
// whether one of them took it. If not, it is the game's. It is safe from any thread.
func (h *Host) Console(text string) (consumed bool) {
	l := parseLine(firstLine(strings.TrimLeft(text, asciiSpace)))
	h.mu.RLock()
	for _, observer := range h.commands[Registration{ConsoleObserver, l.word(0)}] {
		h.invocations.Push(invocation{command: observer, from: console, line: l})
	}
	h.mu.RUnlock()
	r := h.routeConsole(l)
	h.follow(r)
	return r.taken()
}

func (h *Host) runCommand(in invocation) {
	// Asking who is an admin runs plugin code, which may unregister the command.
	if !in.live() || in.adminOnly && (!h.permits(in.from) || !in.live()) {
		return
	}
	ctx := ruapi.CommandCtx{
		Steamid64: in.from.steamID, Slot: int32(h.slotOf(in.from)), IsConsole: in.from == console,
		Name: in.from.name, Text: in.line.text, Argv: in.line.words,
	}
	h.call(in.owner, in.Kind, in.where, func() error { return in.run.Call(h.link, &ctx) })
}

func (h *Host) isAdmin(from sender) bool { return from == console || h.IsAdmin(from.steamID) }

// permits reports whether from may use an admin's command, and tells a player who may not.
func (h *Host) permits(from sender) bool {
	if h.isAdmin(from) {
		return true
	}
	h.reply(from, "not authorized")
	return false
}

// ClientCommand offers a player's console command to the plugin that filters it, at
// once, and reports whether to block it. Off the game thread nothing is blocked.
func (h *Host) ClientCommand(slot int, steamID uint64, text string) (blocked bool) {
	l := parseLine(firstLine(text))
	c := h.find(ClientFilter, l.word(0))
	if c == nil || !h.runtime.OnThread() || !c.live() {
		return false
	}
	h.depth++
	defer func() { h.depth-- }()
	h.call(c.owner, c.Kind, c.where, func() error {
		verdict, err := c.filter.Call(h.link, int32(slot), steamID, c.Name, l.words)
		blocked = err == nil && verdict == 1
		return err
	})
	return blocked
}

func (h api) ServerCommand(self *Plugin, cmd string) bool {
	return cmd != "" && self.within(len(cmd), maxCommandLine, "bytes in a command") && h.game.Console != nil && h.game.Console.Execute(cmd)
}
