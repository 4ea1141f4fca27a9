package sco

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"abikit/core"
	"abikit/core/sco/manifest"
	"abikit/internal/catalog"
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

func (r *listing) hasOwnCode() bool { return r.Kind() == manifest.Native || r.Kind() == manifest.Lua }

func (r *listing) restartRequired() error {
	return fmt.Errorf("'%s' is %s with its service table handed out; %w", r.ID, r.State, ErrRestartRequired)
}

// failure says why the plugin does not run, if it should.
func (r *listing) failure() error {
	if !r.State.Failed() {
		return nil
	}
	return fmt.Errorf("'%s' %s", r.ID, r.Verdict())
}

// announce tells what discovery decided about the listings, and returns those that
// are ready, in load order.
func (h *Host) announce(listings []*listing) []*listing {
	for _, r := range listings {
		if r.State != Ready {
			h.decide(r, r.State, r.Reason)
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
		case slices.ContainsFunc(listings, func(r *listing) bool { return r.ID == b.ID }):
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
		Provides: func(name string) bool { return h.has(name) || h.isHostService(name) },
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
		r := kept[e.ID]
		if r == nil {
			r = &listing{Entry: e, found: *e}
			if old := h.byID[e.ID]; old != nil && old.builtin == nil {
				r.loads = old.loads
			}
			fresh = append(fresh, r)
		}
		listings = append(listings, r)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listings, h.byID = listings, make(map[string]*listing, len(listings))
	for _, r := range slices.Backward(listings) { // a built-in keeps its id
		h.byID[r.ID] = r
	}
	aliases := 0
	for _, r := range listings {
		id := r.ID
		if r.Manifest == nil || r.Manifest.ID != id {
			for taken := true; taken; taken = h.byID[id] != nil {
				aliases++
				id = fmt.Sprint("unknown_", aliases)
			}
		}
		r.publicID = id
	}
	return fresh
}

// setState moves a plugin on, and tells those who follow.
func (h *Host) setState(r *listing, state State, why catalog.Reason) {
	h.mu.Lock()
	r.State, r.Reason = state, why
	h.mu.Unlock()
	if state == Refused {
		h.log.Printf("[plugin] refused %s: %s", r.ID, why.Text)
	}
	if h.opts.Capture != nil {
		h.opts.Capture.State(r.publicID, state, why.Code)
	}
	if h.opts.OnChange != nil {
		h.opts.OnChange(r.Clone())
	}
}

// refusalCauses are the causes of the refusals that are not for a rule of sco's own.
var refusalCauses = map[catalog.Code]core.Cause{
	catalog.IncompatibleAPI: core.WrongVersion,
	catalog.MissingEntry:    core.BadFile,
	catalog.ProviderRefused: core.ProviderFailed,
}

// decide is setState where no code is loaded, so that the runtime has no event to tell.
func (h *Host) decide(r *listing, state State, why catalog.Reason) {
	h.setState(r, state, why)
	switch state {
	case Loaded:
		h.report(core.Event{Kind: core.Loaded, Plugin: r.ID, Text: string(state)})
	case Unloaded:
		h.report(core.Event{Kind: core.Unloaded, Plugin: r.ID, Text: string(state)})
	case Refused:
		cause := cmp.Or(refusalCauses[why.Code], core.HostRule)
		h.report(core.Event{Kind: core.Refused, Plugin: r.ID, Cause: cause, Text: why.Text, Err: errors.New(why.Text)})
	}
}
