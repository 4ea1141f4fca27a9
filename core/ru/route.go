package ru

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
		h.runOwn(r.own, r.from, r.line)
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
	return r
}

// routeRu routes `ru ...` and `.ru ...`, which are always taken.
func (h *Host) routeRu(from sender, l line) route {
	if l.word(1) == "help" && h.find(Subcommand, l.word(2)) != nil {
		l = parseLine(l.words[0] + " " + l.words[2] + " help")
	}
	r := route{invocation{command: h.find(Subcommand, l.word(1)), from: from, line: l, adminOnly: true}, ownSubcommand(l.word(1))}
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
	r.own = &ownCommand{public: true, run: (*Host).showUnknown}
	return r
}
