package ru

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/textlog"
)

const pluginUsage = "list | perf [reset] | load|unload|reload|enable|disable NAME"

// pluginVerb is a `ru plugin` command that changes what is loaded.
type pluginVerb struct {
	done string
	run  func(h *Host, plugin string) error
}

var pluginVerbs = map[string]pluginVerb{
	"load":    {"loaded", (*Host).load},
	"unload":  {"unloaded", (*Host).unload},
	"reload":  {"reloaded", (*Host).reload},
	"enable":  {"enabled", (*Host).enable},
	"disable": {"disabled", (*Host).disable},
}

// Load asks the next frame to load a plugin, even one that plugins.json disables.
// It is safe from any thread, as are Unload and Reload; the outcome is logged.
func (h *Host) Load(name string) { h.requestVerb("load", name) }

// Unload asks the next frame to unload a plugin.
func (h *Host) Unload(name string) { h.requestVerb("unload", name) }

// Reload asks the next frame to load a plugin's file afresh, whatever state the plugin is in.
func (h *Host) Reload(name string) { h.requestVerb("reload", name) }

func (h *Host) requestVerb(verb, plugin string) {
	h.requests.Push(func() { h.applyVerb(console, verb, plugin) })
}

func (h *Host) applyVerb(from sender, verb, plugin string) {
	tone, outcome := textlog.Routine, fmt.Sprintf("plugin: %s %s", pluginVerbs[verb].done, plugin)
	if err := pluginVerbs[verb].run(h, plugin); err != nil {
		tone, outcome = textlog.Error, fmt.Sprintf("plugin: %s %s failed: %v", verb, plugin, err)
		if err == errLoaded || err == errNotLoaded {
			tone = textlog.Mistake
		}
	} else if verb == "disable" {
		outcome += " (stays off after a restart; ru plugin enable " + plugin + ")"
	}
	h.log.As(tone).Print(outcome)
	if from != console {
		h.reply(from, outcome)
	}
}

// managePlugins is `ru plugin ...`.
func (h *Host) managePlugins(from sender, l line) {
	word, argument, words := l.word(2), l.word(3), len(l.words)
	_, isVerb := pluginVerbs[word]
	switch {
	case word == "", word == "list" && words == 3:
		h.listPlugins(from)
	case word == "perf" && words == 3:
		h.showCosts(from)
	case word == "perf" && words == 4 && argument == "reset":
		h.resetCosts()
		h.reply(from, "plugin: perf counters reset")
	case isVerb && words == 4 && pluginNames.valid(argument):
		h.applyVerb(from, word, argument)
	default:
		h.replyAs(textlog.Mistake, from, "usage: ru plugin "+pluginUsage)
	}
}

func (h *Host) listPlugins(from sender) {
	all := h.Plugins()
	h.reply(from, fmt.Sprintf("plugin: %d loaded (host api %s) from %s", len(h.listed(Loaded)), h.link.Version, h.options.PluginsDir))
	for _, p := range all {
		if p.State != Loaded {
			continue
		}
		var commands, ticks, subscriptions int
		for _, r := range p.Registrations {
			switch r.Kind {
			case ChatCommand, ConsoleCommand, ConsoleObserver, Subcommand:
				commands++
			case Tick, Frame:
				ticks++
			case Event, RawEvent, LogLine, ClientFilter:
				subscriptions++
			}
		}
		h.reply(from, fmt.Sprintf("plugin:   %s %s (api %s) cmds=%d ticks=%d subs=%d - %s",
			p.Name, p.Version, p.API, commands, ticks, subscriptions, p.Description))
	}
	for _, p := range all {
		if p.Reason != "" {
			h.reply(from, fmt.Sprintf("plugin:   %s %s: %s", p.Name, p.State, p.Reason))
		}
	}
	list, _ := readPluginsFile(h.pluginsFilePath()) // the scan has reported a broken one
	names, _ := h.available()
	if names = slices.DeleteFunc(names, func(name string) bool { return !list.disables(name) }); len(names) > 0 {
		h.reply(from, "plugin:   disabled (plugins.json): "+strings.Join(names, " "))
	}
}
