package ru

import (
	"slices"
	"strings"
)

// route is where a typed line leads: to a plugin's command, to one of the host's own, or nowhere.
type route struct {
	invocation
	own *ownCommand
}

func (r route) taken() bool { return r.command != nil || r.own != nil }

func (h *Host) follow(r route) {
	switch {
	case r.command != nil:
		h.invocations.Push(r.invocation)
	case r.own != nil:
		h.runOwn(r)
	}
}

// routeToPlugin goes by the first word alone.
func (h *Host) routeToPlugin(kind Kind, from sender, l line) route {
	return route{invocation: invocation{command: h.find(kind, l.word(0)), from: from, line: l}}
}

func (h *Host) routeConsole(l line) route {
	if l.word(0) == "ru" {
		return h.routeRu(console, l)
	}
	return h.routeToPlugin(ConsoleCommand, console, l)
}

func (h *Host) routeChat(from sender, l line) route {
	if l.word(0) == ".ru" {
		return h.routeRu(from, l)
	}
	r := h.routeToPlugin(ChatCommand, from, l)
	r.own = ownChatCommand(l.word(0))
	r.adminOnly = l.word(0) == ".reload_config"
	return r
}

// routeRu routes `ru ...` and `.ru ...`, which are always taken.
func (h *Host) routeRu(from sender, l line) route {
	r := h.findRu(from, l)
	r.adminOnly = !h.isPublic(l)
	return r
}

func (h *Host) findRu(from sender, l line) route {
	switch {
	case l.word(1) == "" && from != console:
		return route{invocation{from: from, line: l}, &ownCommand{run: (*Host).announceVersion}}
	case l.word(1) == "help" && h.find(Subcommand, l.word(2)) != nil:
		l = parseLine(l.words[0] + " " + l.words[2] + " help")
	case l.word(1) == "perf" && from == console && h.find(Subcommand, "perf") == nil:
		l = l.shift("ru plugin ")
	}
	r := route{invocation{command: h.find(Subcommand, l.word(1)), from: from, line: l}, ownSubcommand(l.word(1))}
	if r.taken() {
		return r
	}
	kind, mark := ChatCommand, "."
	if from == console {
		kind, mark = ConsoleCommand, ""
	}
	if plain := h.routeToPlugin(kind, from, l.shift(mark)); plain.taken() {
		return plain
	}
	r.own = &ownCommand{run: (*Host).showUnknown}
	return r
}

// publicSubcommands are the host's own that every player may use.
var publicSubcommands = []string{"help", "list", "version"}

// isPublic reports whether a line that starts with .ru is open to every player.
func (h *Host) isPublic(l line) bool {
	subject := l.word(1)
	if subject == "help" {
		subject = l.word(2)
	}
	return subject == "" || slices.Contains(publicSubcommands, subject) ||
		slices.Contains(h.options.PublicForms, strings.TrimSpace(l.word(1)+" "+l.word(2)))
}
