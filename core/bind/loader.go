package bind

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"abikit/core"
	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// ErrBusy is the error of an unload or a reload during a call into the plugin.
var ErrBusy = errors.New("a call into the plugin is in progress")

// Loaded is a library that a generated loader has opened. Calls into it are safe from
// any thread. [Loaded.Reload] rewrites its fields, so nothing may use them meanwhile.
type Loaded struct {
	// Link is for calls into this plugin. A fault in one stops the plugin that is to
	// blame, and calls into a stopped or unloaded plugin give [cabi.ErrStopped].
	Link *cabi.Link

	Self    cabi.Address // the plugin's handle
	Library *native.Library

	plugin *core.Plugin
	reload func() error
}

// Running reports whether the plugin has been neither unloaded nor stopped by a fault.
func (l *Loaded) Running() bool { return l.plugin.Running() }

// Unload destroys the plugin's objects, calls its unload entry point, withdraws its handle
// and callbacks, and closes the library.
func (l *Loaded) Unload() error {
	if l.Running() && l.plugin.Busy() {
		return ErrBusy
	}
	return l.plugin.Unload()
}

// Reload unloads the plugin, if it runs, and loads its file afresh. If the new build
// fails, the previous one runs on or is loaded again, and the error says so.
func (l *Loaded) Reload() error {
	if l.Running() && l.plugin.Busy() {
		return ErrBusy
	}
	return l.reload()
}

// embedsLoaded is any type that embeds [Loaded].
type embedsLoaded interface{ loaded() *Loaded }

func (l *Loaded) loaded() *Loaded { return l }

// Generated is the Loaded type of generated bindings, which embeds [Loaded].
type Generated[L any] interface {
	*L
	embedsLoaded

	// Steps returns the steps of the load p, which fill in the rest of the L.
	Steps(p *core.Plugin, table *Table) core.Steps
}

// Open opens and gates the library at path, whose handle stands for self and, once it is
// dead, for remains.
func Open[L any, G Generated[L], P any](host *Host[P], path string, self, remains *P) (*L, error) {
	return load(host, path, self, remains, func(l G, p *core.Plugin) core.Steps {
		steps := l.Steps(p, nil)
		steps.Load, steps.Admit, steps.Unload = core.Step{}, nil, core.Step{}
		return steps
	})
}

// Load is [Open], and also starts the plugin. table is nil if its load entry point takes none.
func Load[L any, G Generated[L], P any](host *Host[P], table *Table, path string, self, remains *P) (*L, error) {
	return load(host, path, self, remains, func(l G, p *core.Plugin) core.Steps { return l.Steps(p, table) })
}

func load[L any, G Generated[L], P any](host *Host[P], path string, self, remains *P, stepsOf func(G, *core.Plugin) core.Steps) (*L, error) {
	path, err := filepath.Abs(path) // a reload may come after a change of directory
	if err != nil {
		return nil, err
	}
	var latest G
	prepare := func(p *core.Plugin) (core.Steps, error) {
		latest = new(L)
		steps := stepsOf(latest, p)
		steps.Unload = afterObjects(p.Link, steps.Unload)
		p.Own(func() { host.Link.EndMadeFor(p.Link) })
		return steps, host.Issue(p, self, remains)
	}
	result := new(L)
	l := G(result).loaded()
	l.reload = func() error {
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		p, err := host.Reload(l.plugin, &core.Build{Name: name, Path: path, Prepare: prepare})
		if p != nil && p != l.plugin {
			*latest.loaded() = Loaded{Link: p.Link, Self: p.Self, Library: p.Library(), plugin: p, reload: l.reload}
			*result = *latest
		}
		return err
	}
	if err := l.reload(); err != nil {
		return nil, err
	}
	return result, nil
}

// afterObjects returns a step that destroys what is left of a plugin's objects before it runs unload.
func afterObjects(link *cabi.Link, unload core.Step) core.Step {
	return core.Step{Export: cmp.Or(unload.Export, "the unload"), Call: func() error {
		err := link.DestroyObjects()
		if unload.Call == nil || link.Stopped() {
			return err
		}
		return cmp.Or(unload.Call(), err)
	}}
}
