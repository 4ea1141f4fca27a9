package sco

import (
	"fmt"
	"slices"

	"abikit/core/sco/manifest"
	"abikit/internal/catalog"
)

// record is a plugin as it outlasts its loads.
type record struct {
	*catalog.Entry               // its state now
	found          catalog.Entry // as discovery left it
	builtin        *Builtin
	publicID       string  // the id, or an alias if the folder's name is not to be shown
	current        *Plugin // the latest load, if any
	loads          int
	retained       bool // it ended with a service table handed out, so it cannot be loaded again
}

func newRecords(entries []*catalog.Entry) []*record {
	records := make([]*record, len(entries))
	for i, e := range entries {
		records[i] = &record{Entry: e, found: *e}
	}
	return records
}

func entriesOf(records []*record) []*catalog.Entry {
	entries := make([]*catalog.Entry, len(records))
	for i, r := range records {
		entries[i] = r.Entry
	}
	return entries
}

// recordsOf is the reverse of entriesOf, for entries that passed discovery.
func (h *Host) recordsOf(entries []*catalog.Entry) []*record {
	records := make([]*record, len(entries))
	for i, e := range entries {
		records[i] = h.byID[e.ID]
	}
	return records
}

func (h *Host) builtinRecords() []*record {
	var records []*record
	for _, b := range h.opts.Builtins {
		e := &catalog.Entry{ID: b.ID, State: catalog.Refused}
		switch {
		case !manifest.ValidID(b.ID) || manifest.Reserved(b.ID):
			e.Reason = catalog.Because(catalog.ReservedID, "built-in id '%s' must be 1-%d characters of [a-z0-9_], and not reserved", b.ID, manifest.MaxID)
		case slices.ContainsFunc(records, func(r *record) bool { return r.ID == b.ID }):
			e.Reason = catalog.Taken(b.ID)
		case b.New == nil:
			e.Reason = catalog.Because(catalog.MissingEntry, "built-in '%s' has no code", b.ID)
		default:
			e.State, e.Manifest = catalog.Ready, &manifest.Manifest{ID: b.ID, Kind: manifest.Builtin}
		}
		records = append(records, &record{Entry: e, found: *e, builtin: &b})
	}
	return records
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

// setRecords replaces the list of plugins.
func (h *Host) setRecords(records []*record) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.records, h.byID = records, make(map[string]*record, len(records))
	for _, r := range slices.Backward(records) { // a built-in keeps its id
		h.byID[r.ID] = r
	}
	aliases := 0
	for _, r := range records {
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
func (h *Host) setState(r *record, state catalog.State, why catalog.Reason) {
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
