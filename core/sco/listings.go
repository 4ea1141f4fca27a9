package sco

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"abikit/core"
	"abikit/core/sco/manifest"
	"abikit/internal/catalog"
	"abikit/internal/textlog"
)

// listing is a plugin as it outlasts its loads.
type listing struct {
	*catalog.Entry               // its state now
	found          catalog.Entry // as discovery left it
	builtin        *Builtin
	publicID       string  // the id, or an alias if the folder's name is not to be shown
	current        *Plugin // the latest load, if any
	loads          int
	retained       bool // it ended with a service table handed out, so it cannot be loaded again
}

func (l *listing) hasOwnCode() bool { return l.Kind() == manifest.Native || l.Kind() == manifest.Lua }

func (l *listing) restartRequired() error {
	return fmt.Errorf("'%s' is %s with its service table handed out; %w", l.ID, l.State, ErrRestartRequired)
}

// failure says why the plugin does not run, if it should.
func (l *listing) failure() error {
	if !l.State.Failed() {
		return nil
	}
	return fmt.Errorf("'%s' %s", l.ID, l.Verdict())
}

// reportDiscovery tells what discovery decided about the listings, and returns those that
// are ready, in load order.
func (h *Host) reportDiscovery(listings []*listing) []*listing {
	for _, l := range listings {
		if l.Manifest != nil && l.State != Off && l.State != Disabled {
			for _, warning := range l.Manifest.Warnings {
				h.log.As(textlog.Warning).Printf("[plugin] %s: warning: %s: %v", l.ID, manifest.FileName, &warning)
			}
		}
		if l.State != Ready {
			h.setStateAndReport(l, l.State, l.Reason)
		}
	}
	return catalog.LoadOrder(listings)
}

func (h *Host) builtinListings() []*listing {
	var listings []*listing
	for _, b := range h.opts.Builtins {
		e := &catalog.Entry{ID: b.ID, State: Refused}
		switch {
		case !manifest.ValidID(b.ID) || manifest.Reserved(b.ID):
			e.Reason = catalog.Because(catalog.ReservedID, "built-in id '%s' must be 1-%d characters of [a-z0-9_], and not reserved", b.ID, manifest.MaxID)
		case slices.ContainsFunc(listings, func(l *listing) bool { return l.ID == b.ID }):
			e.Reason = catalog.Taken(b.ID)
		case b.New == nil:
			e.Reason = catalog.Because(catalog.MissingEntry, "built-in '%s' has no code", b.ID)
		default:
			e.State, e.Manifest = Ready, &manifest.Manifest{ID: b.ID, Kind: manifest.Builtin}
		}
		listings = append(listings, &listing{Entry: e, found: *e, builtin: &b})
	}
	return listings
}

func (h *Host) discover() ([]*catalog.Entry, error) {
	if h.opts.Dir == "" {
		return nil, nil
	}
	opts := catalog.Options{
		Enabled:  h.opts.Enabled,
		Only:     h.opts.Only,
		Limit:    h.opts.Limit,
		API:      h.link.Version,
		Provides: func(name string) bool { return h.Has(name) || h.isHostService(name) },
		Vet:      h.vet,
	}
	for _, b := range h.opts.Builtins {
		opts.Builtins = append(opts.Builtins, b.ID)
	}
	return catalog.Discover(h.opts.Dir, opts)
}

func (h *Host) vet(m *manifest.Manifest) error {
	for _, hooks := range h.hooks {
		if hooks.Vet == nil {
			continue
		}
		if err := hooks.Vet(m); err != nil {
			return err
		}
	}
	return nil
}

// setListings replaces the list of plugins with the built-ins and the folders that were
// found. Those in kept stay as they are; it returns the other folders.
func (h *Host) setListings(builtins []*listing, found []*catalog.Entry, kept map[string]*listing) (fresh []*listing) {
	listings := slices.Clone(builtins)
	for _, e := range found {
		l := kept[e.ID]
		if l == nil {
			l = &listing{Entry: e, found: *e}
			if old := h.byID[e.ID]; old != nil && old.builtin == nil {
				l.loads = old.loads
			}
			fresh = append(fresh, l)
		}
		listings = append(listings, l)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listings, h.byID = listings, make(map[string]*listing, len(listings))
	for _, l := range slices.Backward(listings) { // a built-in keeps its id
		h.byID[l.ID] = l
	}
	aliases := 0
	for _, l := range listings {
		id := l.ID
		if l.Manifest == nil || l.Manifest.ID != id {
			for taken := true; taken; taken = h.byID[id] != nil {
				aliases++
				id = fmt.Sprint("unknown_", aliases)
			}
		}
		l.publicID = id
	}
	return fresh
}

// setState moves a plugin on, and tells those who follow.
func (h *Host) setState(l *listing, state State, why catalog.Reason) {
	h.mu.Lock()
	l.State, l.Reason = state, why
	h.mu.Unlock()
	if state == Refused {
		h.log.As(textlog.Error).Printf("[plugin] refused %s: %s", l.ID, why.Text)
	}
	if h.opts.Capture != nil {
		h.opts.Capture.State(l.publicID, state, why.Code)
	}
	if h.opts.OnChange != nil {
		h.opts.OnChange(l.Clone())
	}
}

// refusalCauses are the causes of the refusals that are not for a rule of sco's own.
var refusalCauses = map[catalog.Code]core.Cause{
	catalog.IncompatibleAPI: core.WrongVersion,
	catalog.MissingEntry:    core.BadFile,
	catalog.ProviderRefused: core.ProviderFailed,
}

// setStateAndReport is setState where no code is loaded, so that the runtime has no event to tell.
func (h *Host) setStateAndReport(l *listing, state State, why catalog.Reason) {
	h.setState(l, state, why)
	switch state {
	case Loaded:
		h.report(core.Event{Kind: core.Loaded, Plugin: l.ID, Text: string(state)})
	case Unloaded:
		h.report(core.Event{Kind: core.Unloaded, Plugin: l.ID, Text: string(state)})
	case Refused:
		cause := cmp.Or(refusalCauses[why.Code], core.HostRule)
		h.report(core.Event{Kind: core.Refused, Plugin: l.ID, Cause: cause, Text: why.Text, Err: errors.New(why.Text)})
	}
}
