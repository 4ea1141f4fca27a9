package ru

import (
	"maps"
	"slices"
	"strings"

	"abikit/sdk/go/cabi"
)

// State is where a plugin stands.
type State uint8

const (
	Loaded   State = iota
	Unloaded       // by a command, or by Close
	Disabled       // by plugins.json
	Blocked        // by its needs.json
	Refused
	Crashed
)

func (s State) String() string {
	return [...]string{"loaded", "unloaded", "disabled", "blocked", "refused", "crashed"}[s]
}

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
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listings[p.name] = l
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

func (h *Host) statusesIn(state State) (found []PluginStatus) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, l := range h.listings {
		if l.State == state {
			found = append(found, l.PluginStatus)
		}
	}
	slices.SortFunc(found, func(a, b PluginStatus) int { return strings.Compare(a.Name, b.Name) })
	return found
}

// loadedPlugins returns the running plugins in name order.
func (h *Host) loadedPlugins() (loaded []*Plugin) {
	for _, status := range h.statusesIn(Loaded) {
		loaded = append(loaded, h.listings[status.Name].plugin)
	}
	return loaded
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
		for _, verb := range pluginVerbs() {
			lines = append(lines, "ru plugin "+verb.name+" "+plugin)
		}
	}
	slices.Sort(lines)
	return lines
}
