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

func newListings(entries []*catalog.Entry) []*listing {
	listings := make([]*listing, len(entries))
	for i, e := range entries {
		listings[i] = &listing{Entry: e, found: *e}
	}
	return listings
}

func entriesOf(listings []*listing) []*catalog.Entry {
	entries := make([]*catalog.Entry, len(listings))
	for i, r := range listings {
		entries[i] = r.Entry
	}
	return entries
}

// listingsOf is the reverse of entriesOf, for entries that passed discovery.
func (h *Host) listingsOf(entries []*catalog.Entry) []*listing {
	listings := make([]*listing, len(entries))
	for i, e := range entries {
		listings[i] = h.byID[e.ID]
	}
	return listings
}

func (h *Host) builtinListings() []*listing {
	var listings []*listing
	for _, b := range h.opts.Builtins {
		e := &catalog.Entry{ID: b.ID, State: catalog.Refused}
		switch {
		case !manifest.ValidID(b.ID) || manifest.Reserved(b.ID):
			e.Reason = catalog.Because(catalog.ReservedID, "built-in id '%s' must be 1-%d characters of [a-z0-9_], and not reserved", b.ID, manifest.MaxID)
		case slices.ContainsFunc(listings, func(r *listing) bool { return r.ID == b.ID }):
			e.Reason = catalog.Taken(b.ID)
		case b.New == nil:
			e.Reason = catalog.Because(catalog.MissingEntry, "built-in '%s' has no code", b.ID)
		default:
			e.State, e.Manifest = catalog.Ready, &manifest.Manifest{ID: b.ID, Kind: manifest.Builtin}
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

// setListings replaces the list of plugins.
func (h *Host) setListings(listings []*listing) {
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
}

// setState moves a plugin on, and tells those who follow.
func (h *Host) setState(r *listing, state catalog.State, why catalog.Reason) {
	h.mu.Lock()
	r.State, r.Reason = state, why
	h.mu.Unlock()
	if state == catalog.Refused {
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
func (h *Host) decide(r *listing, state catalog.State, why catalog.Reason) {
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
