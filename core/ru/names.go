package ru

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// nameRule is the form of the names in one namespace.
type nameRule struct {
	form     string // as an error message states it
	valid    func(string) bool
	reserved []string
}

// isName reports whether s is 1 to max bytes, each a lower-case ASCII letter,
// a digit, an underscore or one of extra.
func isName(s string, max int, extra string) bool {
	if s == "" || len(s) > max {
		return false
	}
	for i := range len(s) {
		c := s[i]
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '_' && strings.IndexByte(extra, c) < 0 {
			return false
		}
	}
	return true
}

func plainNames(max int, extra string, reserved ...string) nameRule {
	return nameRule{
		form:     fmt.Sprintf("1-%d of a-z0-9_%s", max, extra),
		valid:    func(s string) bool { return isName(s, max, extra) },
		reserved: reserved,
	}
}

var (
	pluginNames  = plainNames(32, "-")
	consoleNames = nameRule{
		form:     "2-48 of a-z0-9_, starting with a letter",
		valid:    func(s string) bool { return len(s) >= 2 && isName(s, 48, "") && s[0] >= 'a' },
		reserved: []string{"ru"},
	}
	nameRules = map[Kind]nameRule{
		ChatCommand: {
			form:     ". or ! and then 1-31 of a-z0-9_-",
			valid:    func(s string) bool { return isChatCommand(s) && isName(s[1:], 31, "-") },
			reserved: []string{".ru", ".lang", ".version", ".ruversion", ".reload_config"},
		},
		ConsoleCommand:  consoleNames,
		ConsoleObserver: consoleNames,
		Subcommand:      plainNames(32, "-", "help", "list", "plugin", "plugins", "version", "selftest", "reload", "status_http", "license"),
		ClientFilter:    plainNames(48, "", "say", "say_team", "ru"),
		RawEvent:        plainNames(64, ""),
	}
	devSubcommands = []string{"sigtest", "chatcolors"}
)

// checkName says what is wrong with a lower-cased name, or returns "".
func checkName(kind Kind, name string, dev bool) (problem string) {
	switch rule := nameRules[kind]; {
	case !rule.valid(name):
		return "the name must be " + rule.form
	case slices.Contains(rule.reserved, name), dev && kind == Subcommand && slices.Contains(devSubcommands, name):
		return "the name is reserved"
	}
	return ""
}

// CheckPluginName says why no plugin can have that name, or returns nil.
func CheckPluginName(name string) error {
	if !pluginNames.valid(name) {
		return errors.New("a name is " + pluginNames.form)
	}
	return nil
}

// CanRegister reports whether a plugin may claim a lower-case name of that kind, if it is free.
func CanRegister(kind Kind, name string) bool {
	_, named := nameRules[kind]
	return named && checkName(kind, name, true) == ""
}

func isChatCommand(text string) bool { return text != "" && (text[0] == '.' || text[0] == '!') }

// lower folds ASCII only: strings.ToLower would let the Kelvin sign pass for a k.
func lower(s string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, s)
}

// librarySuffix ends the name of a plugin's file.
func librarySuffix() string {
	if runtime.GOOS == "windows" {
		return ".dll"
	}
	return ".so"
}

// FileName returns the name of a plugin's library on this platform.
func FileName(plugin string) string { return plugin + librarySuffix() }

// PluginName returns the name of the plugin whose library is at path, and
// reports whether the file is one that the folder scan tries to load.
func PluginName(path string) (name string, ok bool) {
	name, ok = strings.CutSuffix(filepath.Base(path), librarySuffix())
	return name, ok && name != "" && name[0] != '.'
}
