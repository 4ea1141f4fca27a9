package ru

import (
	"maps"
	"slices"
	"strings"

	"abikit/sdk/go/cabi"
)

// State is where a plugin stands.
type State string

// The states.
const (
	Loaded   State = "loaded"
	Unloaded State = "unloaded" // by a command, or by Close
	Disabled State = "disabled" // by plugins.json
	Blocked  State = "blocked"  // by its needs.json
	Refused  State = "refused"
	Crashed  State = "crashed"
)

func (s State) String() string { return string(s) }

// PluginStatus describes a plugin that the host has met.
type PluginStatus struct {
	Name, Version, Author, Description string

	Path          string       // empty for a built-in
	API           cabi.Version // the version that it asks for
	State         State
	Reason        string         // for Blocked, Refused and Crashed
	Registrations []Registration // oldest first
}

// listing is what the host knows of one name.
type listing struct {
	PluginStatus
	plugin *Plugin // nil unless Loaded
}

// setState records what became of p, which may have got no further than its name.
func (h *Host) setState(p *Plugin, state State, reason string) {
	l := listing{PluginStatus: PluginStatus{Name: p.name, State: state, Reason: reason}}
	if p.session != nil {
		l.Path = p.path
		if info := p.loaded.Info; info != nil {
			l.Version, l.Author, l.Description, l.API = info.Version, info.Author, info.Description, info.APIVersion
		}
	}
	if state == Loaded {
		l.plugin = p
	}
	h.setListing(l)
}

func (h *Host) setListing(l listing) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listings[l.Name] = l
}

func (h *Host) forget(name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.listings, name)
}

// Plugins describes every plugin that the host has met, in name order. It is safe from any thread.
func (h *Host) Plugins() []PluginStatus {
	h.mu.RLock()
	defer h.mu.RUnlock()
	var all []PluginStatus
	for _, name := range slices.Sorted(maps.Keys(h.listings)) {
		l := h.listings[name]
		if l.plugin != nil {
			for _, handle := range slices.Sorted(maps.Keys(l.plugin.held)) {
				l.Registrations = append(l.Registrations, l.plugin.held[handle].Registration)
			}
		}
		all = append(all, l.PluginStatus)
	}
	return all
}

// listed returns the plugins that are in a state, in name order.
func (h *Host) listed(state State) []listing {
	h.mu.RLock()
	defer h.mu.RUnlock()
	all := slices.SortedFunc(maps.Values(h.listings), func(a, b listing) int { return strings.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(all, func(l listing) bool { return l.State != state })
}

// Failures counts the refusals and crashes so far, including those that a later
// load put right. It is safe from any thread.
func (h *Host) Failures() int { return int(h.failures.Load()) }

// names returns the registered names of one kind, sorted.
func (h *Host) names(kind Kind) (names []string) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for key := range h.commands {
		if key.Kind == kind {
			names = append(names, key.Name)
		}
	}
	slices.Sort(names)
	return names
}

// ChatCommands returns the commands that a player can type, sorted. It is safe from any thread.
func (h *Host) ChatCommands() []string {
	return slices.Sorted(slices.Values(append(h.names(ChatCommand), nameRules[ChatCommand].reserved...)))
}

// Completions returns the console lines that the host and its plugins take, sorted,
// for a prompt to complete. It is safe from any thread.
func (h *Host) Completions() []string {
	lines := append(h.names(ConsoleCommand), "ru plugin list", "ru plugin perf", "ru plugin perf reset")
	for _, own := range ownSubcommands() {
		lines = append(lines, "ru "+own.name)
	}
	for _, name := range h.names(Subcommand) {
		lines = append(lines, "ru "+name, "ru help "+name)
	}
	plugins, _ := h.available() // an unreadable folder only means fewer suggestions
	for _, plugin := range plugins {
		for verb := range pluginVerbs {
			lines = append(lines, "ru plugin "+verb+" "+plugin)
		}
	}
	slices.Sort(lines)
	return lines
}
