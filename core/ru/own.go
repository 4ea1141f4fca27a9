package ru

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/lists"
	"abikit/internal/textlog"
)

// ownCommand is a command that the host answers itself, on the game thread.
type ownCommand struct {
	name, summary string
	run           func(h *Host, from sender, l line)
}

// ownSubcommands is a function because `ru help` reads the table that names it.
func ownSubcommands() []*ownCommand {
	return []*ownCommand{
		{"help", "show this list, or a plugin's help with `ru help NAME`", (*Host).showHelp},
		{"license", "show the licence's state", (*Host).showLicense},
		{"list", "list the plugins' commands", (*Host).showCommands},
		{"plugin", pluginUsage, (*Host).managePlugins},
		{"reload", "read " + hostConfig + " again", (*Host).reloadSettings},
		{"selftest", "run the host's and the plugins' checks", (*Host).showSelfTest},
		{"version", "show the host's version", (*Host).showVersion},
	}
}

// ownSubcommand returns nil if the host has none of that name, as does ownChatCommand.
func ownSubcommand(name string) *ownCommand {
	switch name {
	case "":
		name = "help"
	case "plugins":
		name = "plugin"
	}
	return lists.Find(ownSubcommands(), func(c *ownCommand) bool { return c.name == name })
}

func ownChatCommand(name string) *ownCommand {
	switch name {
	case ".lang":
		return &ownCommand{run: (*Host).chooseLanguage}
	case ".version", ".ruversion":
		return ownSubcommand("version")
	case ".reload_config":
		return ownSubcommand("reload")
	}
	return nil
}

// runOwn answers at once where that runs no plugin code and the thread is right,
// and otherwise at the start of the next frame.
func (h *Host) runOwn(r route) {
	c, from, l := r.own, r.from, r.line
	_, changesPlugins := pluginVerbs[l.word(2)]
	runsPluginCode := from != console || c.name == "selftest" || c.name == "plugin" && changesPlugins
	if !runsPluginCode && h.runtime.OnThread() {
		c.run(h, from, l)
		return
	}
	h.requests.Push(func() {
		if !r.adminOnly || h.permits(from) {
			c.run(h, from, l)
		}
	})
}

// showsOnlyPublic tells a player who is no admin what they may type, and reports whether it did.
func (h *Host) showsOnlyPublic(from sender) bool {
	if h.isAdmin(from) {
		return false
	}
	forms := slices.DeleteFunc(slices.Clone(h.options.PublicForms), func(form string) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(form, "help "), " ")
		return h.find(Subcommand, name) == nil
	})
	h.reply(from, "commands: .ru "+strings.Join(slices.Concat(publicSubcommands, forms), ", .ru "))
	return true
}

func (h *Host) showHelp(from sender, l line) {
	if h.showsOnlyPublic(from) {
		return
	}
	if ownSubcommand(l.word(2)) == nil {
		h.reply(from, fmt.Sprintf("no help for %q; the subcommands are:", l.words[2]))
	}
	for _, c := range ownSubcommands() {
		h.reply(from, fmt.Sprintf("ru %-9s %s", c.name, c.summary))
	}
	for _, name := range h.names(Subcommand) {
		h.reply(from, fmt.Sprintf("ru %-9s from %s; see `ru help %[1]s`", name, h.find(Subcommand, name).owner.name))
	}
}

func (h *Host) showCommands(from sender, _ line) {
	if h.showsOnlyPublic(from) {
		return
	}
	for _, kind := range []Kind{ChatCommand, ConsoleCommand, Subcommand} {
		h.reply(from, kind.String()+"s: "+cmp.Or(strings.Join(h.names(kind), " "), "none"))
	}
}

func (h *Host) showUnknown(from sender, l line) {
	h.replyAs(textlog.Mistake, from, fmt.Sprintf("unknown command %q; try `%s help`", l.words[0]+" "+l.words[1], l.word(0)))
}

func (h *Host) showVersion(from sender, _ line) {
	h.reply(from, fmt.Sprintf("%s (plugin api %s)", h.options.Release, h.link.Version))
}

func (h *Host) announceVersion(sender, line) { h.say(everyone, "Ready Up "+h.options.Release, 0) }

// showLicense leaves the key out: it is a secret, and logs are shared.
func (h *Host) showLicense(from sender, _ line) {
	license := h.license()
	h.reply(from, "license: "+cmp.Or(license.PlayerLine, "no licensee"))
	if license.Stopped != "" {
		h.reply(from, "license: new matches are barred: "+license.Stopped)
	}
}

func (h *Host) reloadSettings(from sender, _ line) {
	h.loadSettings()
	h.reply(from, "reloaded "+hostConfig)
}
