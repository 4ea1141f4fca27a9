package sco

import (
	"errors"
	"slices"
	"sync/atomic"

	"abikit/core"
	"abikit/core/sco/manifest"
	"abikit/core/sco/scohost"
	"abikit/internal/catalog"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// Plugin is one load of one plugin: what a self handle stands for. A reload
// makes a new one.
type Plugin struct {
	life     *core.Plugin
	id       string
	dir      string
	manifest *manifest.Manifest

	// handedOut is set, under Host.mu's read lock, when a service table of the
	// plugin is first queried.
	handedOut atomic.Bool

	// commands keeps what list_commands showed alive for as long as the plugin's
	// code is mapped, since a fault withdraws them at any moment. Under Host.mu.
	commands []*command

	// The game thread's own.
	listing  *listing
	loaded   scohost.Loaded
	goPlugin *goPlugin
	script   Script
	prepared int // how many of the host's hooks have prepared it
}

// ID returns the plugin's id.
func (p *Plugin) ID() string { return p.id }

// Dir returns the plugin's folder, which a built-in lacks.
func (p *Plugin) Dir() string { return p.dir }

// Manifest returns the plugin's manifest, which must not be changed. A
// built-in's has only an id and a kind.
func (p *Plugin) Manifest() *manifest.Manifest { return p.manifest }

// Report adds an event about the plugin, such as a script's error, to the host's stream.
func (p *Plugin) Report(e core.Event) { p.life.Report(e) }

// release frees what an ended load may give up, and reports whether its code must stay.
func (h *Host) release(p *Plugin, ending core.Event) (inUse bool) {
	h.running = slices.DeleteFunc(h.running, func(other *Plugin) bool { return other == p })
	h.mu.Lock() // waits out a query that began before the withdrawal
	inUse = p.handedOut.Load()
	p.listing.retained = inUse && ending.Kind != core.Unloaded
	h.mu.Unlock()

	for _, hooks := range slices.Backward(h.hooks[:p.prepared]) {
		if hooks.Release != nil && !p.listing.retained {
			hooks.Release(p)
		}
	}
	switch {
	case p.script == nil || inUse:
	case ending.Kind == core.Crashed:
		h.crashed = append(h.crashed, p.script)
	default:
		p.script.Close()
	}
	return inUse
}

// changed gives p's listing the state that the runtime's event amounts to.
func (h *Host) changed(p *Plugin, e core.Event) {
	state, why := Unloaded, catalog.Reason{}
	switch e.Kind {
	case core.Loaded:
		state, h.running = Loaded, append(h.running, p)
		h.logLoaded(p.listing)
	case core.Unloaded:
		h.log.As(textlog.Routine).Print("[plugin] unloaded ", p.id)
	case core.Refused:
		state, why = Refused, p.refusal(e)
	case core.Crashed:
		state, why = Crashed, catalog.Because(catalog.Fault, "crashed in %s (%s)", faultPlace(e), e.Fault.Cause())
	}
	switch handedOut := p.handedOut.Load(); {
	case state == Crashed && handedOut:
		state, why.Text = Faulted, why.Text+"; restart-required: its service table was handed out, so restart the game"
		h.log.As(textlog.Error).Printf("[plugin] %s faulted: %s", p.id, why.Text)
		h.statusLine.Store(new(p.id + " faulted: restart the game"))
	case state == Crashed:
		h.log.As(textlog.Error).Printf("[plugin] %s %s and was disabled", p.id, why.Text)
	case state != Loaded && handedOut:
		h.log.Printf("[plugin] %s: kept mapped: its service table was handed out", p.id)
	}
	h.setState(p.listing, state, why)
}

// refusal words a refusal as sco does.
func (p *Plugin) refusal(e core.Event) catalog.Reason {
	if tooNew, ok := errors.AsType[*cabi.VersionError](e.Err); ok {
		return catalog.Because(catalog.IncompatibleAPI, "%s built for api %v", p.subject(), tooNew.Needs)
	}
	result, returned := errors.AsType[scoapi.Result](e.Err)
	switch {
	case e.Cause == core.BadFile, e.Cause == core.MissingSymbol, e.Cause == core.MissingLibrary:
		return catalog.Because(catalog.LoadFailed, "cannot load '%s': %s", p.manifest.Entry, e.Text)
	case p.goPlugin != nil && p.goPlugin.loadError != nil:
		return catalog.Because(catalog.LoadFailed, "%v", p.goPlugin.loadError)
	case returned && e.Cause == core.Declined:
		return catalog.Because(catalog.LoadFailed, "sco_plugin_load returned %v", result)
	}
	return catalog.Because(catalog.LoadFailed, "%s", e.Text)
}

func (p *Plugin) subject() string {
	if p.listing.builtin != nil {
		return "built-in"
	}
	return "DLL"
}
