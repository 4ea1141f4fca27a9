// Package ruplugin is how to write a Ready Up plugin in Go.
//
// A [Plugin] is a name and a start function. Pass its New method to
// [abikit/sdk/go/ruapi/export.Register] to build a library, or list it among a
// host's built-ins.
package ruplugin

import (
	"cmp"
	"errors"
	"fmt"

	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
	"abikit/sdk/go/scope"
)

// Version is a major and a minor of the API.
type Version = cabi.Version

// TooOldError is the error of a call to a member that the core does not have.
type TooOldError = cabi.TooOldError

// ErrNotOffered is the error that [Lookup] wraps.
var ErrNotOffered = errors.New("no plugin offers it")

// Plugin describes a plugin.
type Plugin struct {
	Name                         string // the library's file name, less its extension
	Version, Author, Description string

	// Needs is the oldest core that will do, and by default the newest that this SDK
	// knows. On an older core than that, newer members give a *[TooOldError].
	Needs Version

	// Start runs on the game thread at each load. Keep state in its variables rather
	// than in the package's, so that a reload starts afresh. An error is logged and
	// refuses the load.
	Start func(*Host) error

	// OnPanic, if set, hears of each panic. They are recovered and logged in any case.
	OnPanic func(value any, stack []byte)
}

// Host is the core, as one load of a plugin sees it.
type Host struct {
	*ruapi.API
	*scope.Scope
}

// New returns the plugin's entry points for one load.
func (p Plugin) New() ruapi.Lifecycle { return &load{plugin: p} }

type load struct {
	plugin Plugin
	owner  scope.Owner
}

func (l *load) Info() *ruapi.PluginInfo {
	p := l.plugin
	return &ruapi.PluginInfo{
		APIVersion: cmp.Or(p.Needs, ruapi.Version),
		Name:       p.Name, Version: p.Version, Author: p.Author, Description: p.Description,
	}
}

var levels = [...]ruapi.LogLevel{scope.Info: ruapi.LogInfo, scope.Warning: ruapi.LogWarn, scope.Error: ruapi.LogError}

func (l *load) Load(api *ruapi.API, _ cabi.Version) error {
	l.owner = scope.New(func(level scope.Level, line string) { api.Log(levels[level], line) }, l.plugin.OnPanic)
	l.owner.Attach(api.Link())
	return l.owner.Start(func() error { return l.plugin.Start(&Host{api, l.owner.Scope}) })
}

func (l *load) Unload() { l.owner.Close() }

// Provide offers an interface to other plugins until this one unloads. table comes
// from a generated function such as [ruapi.OfferWhitelistV1].
func (h *Host) Provide(name string, version uint32, table cabi.Offer) error {
	address, err := table(h.Link())
	if err == nil {
		err = h.ProvideInterface(name, version, address)
	}
	if err != nil {
		return fmt.Errorf("interface %s: %w", name, err)
	}
	return nil
}

// Lookup finds another plugin's interface. client is a generated function such as
// [ruapi.NewWhitelistV1]. Look it up in every callback and do not keep the result,
// since its provider may be unloaded in between.
func Lookup[T any](h *Host, name string, minVersion uint32, client func(*cabi.Link, cabi.Address) *T) (*T, error) {
	address, err := h.GetInterface(name, minVersion)
	if err == nil && address == 0 {
		err = ErrNotOffered
	}
	if err != nil {
		return nil, fmt.Errorf("interface %s, version %d: %w", name, minVersion, err)
	}
	return client(h.Link(), address), nil
}
