// Package scoplugin is how to write a sco plugin in Go.
//
// A [Plugin] is a name and a start function. Pass its New method to
// [abikit/sdk/go/scoapi/export.Register] to build a library, or list it among a
// host's built-ins.
package scoplugin

import (
	"cmp"

	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
	"abikit/sdk/go/scope"
)

// Version is a major and a minor, of the API or of a service.
type Version = cabi.Version

// TooOldError is the error of a call to a member that the host does not have.
type TooOldError = cabi.TooOldError

// Plugin describes a plugin.
type Plugin struct {
	Name            string // the id in plugin.ini
	Version, Author string

	// Needs is the oldest host that will do, and by default the newest that this SDK
	// knows. On an older host than that, newer members give a *[TooOldError].
	Needs Version

	// Start runs on the game thread at each load. Keep state in its variables rather
	// than in the package's, so that a reload starts afresh. An error is logged and
	// refuses the load.
	Start func(*Host) error

	// OnPanic, if set, hears of each panic. They are recovered and logged in any case.
	OnPanic func(value any, stack []byte)
}

// Host is the host, as one load of a plugin sees it.
type Host struct {
	*scoapi.API
	*scope.Scope

	owner scope.Owner
}

// New returns the plugin's entry points for one load.
func (p Plugin) New() scoapi.Lifecycle { return &load{plugin: p} }

type load struct {
	plugin Plugin
	owner  scope.Owner
}

func (l *load) Info() *scoapi.PluginInfo {
	p, needs := l.plugin, cmp.Or(l.plugin.Needs, scoapi.Version)
	return &scoapi.PluginInfo{
		APIMajor: uint16(needs.Major), APIMinor: uint16(needs.Minor),
		Name: p.Name, Version: p.Version, Author: p.Author,
	}
}

var levels = [...]scoapi.LogLevel{scope.Info: scoapi.LogInfo, scope.Warning: scoapi.LogWarn, scope.Error: scoapi.LogError}

func (l *load) Load(api *scoapi.API) error {
	l.owner = scope.New(func(level scope.Level, line string) { api.Log(levels[level], line) }, l.plugin.OnPanic)
	l.owner.Attach(api.Link())
	return l.owner.Start(func() error { return l.plugin.Start(&Host{api, l.owner.Scope, l.owner}) })
}

func (l *load) Unload() { l.owner.Close() }
