package sco

import (
	"reflect"
	"slices"

	"abikit/internal/catalog"
)

// Refresh brings the host into line with its folder, for a development loop.
// changed names the plugin folders in which any file was touched.
//
// Unlike [Host.Reload] it reads every manifest again, loads new folders, unloads
// those that are gone, and gives refused and crashed plugins another try. It
// takes the changed plugins and their dependents, and leaves the rest running.
// If one of them has handed out a service table, it changes nothing and returns
// [ErrRestartRequired]. It belongs on the game thread, outside any callback.
func (h *Host) Refresh(changed ...string) error {
	if err := h.checkIdle(); err != nil {
		return err
	}
	h.settle()
	found, err := h.discover()
	if err != nil {
		h.log.Printf("[plugin] refresh: %v", err)
		return err
	}
	builtins, folders := h.listings[:len(h.opts.Builtins)], h.listings[len(h.opts.Builtins):]
	kept, outgoing := splitStale(folders, found, changed)
	if err := h.beginRefresh(outgoing); err != nil {
		h.log.Printf("[plugin] refresh: %v", err)
		return err
	}
	defer h.endChange(nil)

	previous := keep(currentLoads(outgoing))
	defer previous.discard()
	wasLoaded := h.unloadAll(outgoing)
	next := newListings(found)
	var incoming []*listing
	for i, r := range next {
		if old := kept[r.ID]; old != nil {
			next[i] = old
			continue
		}
		if old := h.byID[r.ID]; old != nil && old.builtin == nil {
			r.loads = old.loads
		}
		incoming = append(incoming, r)
	}
	h.setListings(slices.Concat(builtins, next))
	for _, r := range outgoing {
		if h.byID[r.ID] == nil {
			h.log.Printf("[plugin] %s is gone from the folder", r.ID)
		}
	}
	fallbacks := h.loadAll(incoming, previous)
	for _, r := range incoming {
		switch {
		case r.State.Failed() || fallbacks[r.ID] != nil: // which has been logged
		case r.State == catalog.Loaded && wasLoaded[r.ID]:
			h.log.Printf("[plugin] reloaded %s", r.ID)
		default:
			h.log.Printf("[plugin] %v", r.Entry)
		}
	}
	return failures(incoming, fallbacks)
}

// splitStale sorts the listings into those that stand, by id, and those that
// changed, are gone, are judged differently now, or depend on such a one.
func splitStale(listings []*listing, found []*catalog.Entry, changed []string) (kept map[string]*listing, stale []*listing) {
	same := make(map[string]*catalog.Entry, len(found))
	for _, e := range found {
		same[e.ID] = e
	}
	for _, id := range changed {
		delete(same, id)
	}
	isStale := map[string]bool{}
	for _, r := range listings {
		isStale[r.ID] = !reflect.DeepEqual(&r.found, same[r.ID])
	}
	for _, e := range catalog.Cascade(entriesOf(listings),
		func(e *catalog.Entry) bool { return isStale[e.ID] },
		func(*catalog.Entry) bool { return true }) {
		isStale[e.ID] = true
	}
	kept = map[string]*listing{}
	for _, r := range listings {
		if isStale[r.ID] {
			stale = append(stale, r)
		} else {
			kept[r.ID] = r
		}
	}
	return kept, stale
}

func (h *Host) beginRefresh(outgoing []*listing) error {
	for _, r := range outgoing {
		if r.retained {
			return r.restartRequired()
		}
	}
	return h.beginChange(currentLoads(outgoing))
}

// unloadAll unloads those of the listings that are loaded, dependents first, and
// returns their ids.
func (h *Host) unloadAll(listings []*listing) map[string]bool {
	loaded := map[string]bool{}
	isLoaded := func(e *catalog.Entry) bool { return e.State == catalog.Loaded }
	for _, r := range slices.Backward(h.listingsOf(catalog.Cascade(entriesOf(listings), isLoaded, isLoaded))) {
		loaded[r.ID] = true
		h.unload(r)
	}
	return loaded
}
