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
	builtins, folders := h.listings[:len(h.opts.Builtins)], h.listings[len(h.opts.Builtins):]
	kept, outgoing := splitStale(folders, found, changed)
	var c *change
	if err == nil {
		c, err = h.beginChange(outgoing, true)
	}
	if err != nil {
		h.log.Printf("[plugin] refresh: %v", err)
		return err
	}
	defer c.end()

	for _, l := range slices.Backward(catalog.Cascade(outgoing, isLoaded, isLoaded)) {
		h.unload(l)
	}
	incoming := h.setListings(builtins, found, kept)
	for _, l := range outgoing {
		if h.byID[l.ID] == nil {
			h.log.Printf("[plugin] %s is gone from the folder", l.ID)
		}
	}
	for _, l := range incoming {
		c.failures = append(c.failures, l.failure())
		if l.State == Off || l.State == Disabled {
			h.log.Printf("[plugin] %v", l.Entry)
		}
	}
	for _, l := range h.reportDiscovery(incoming) {
		c.load(l, h.build(l))
	}
	return c.failures.err()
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
	differs := func(l *listing) bool { return !reflect.DeepEqual(&l.found, same[l.ID]) }
	stale = catalog.Dependents(listings, differs, func(*listing) bool { return true })
	kept = map[string]*listing{}
	for _, l := range listings {
		kept[l.ID] = l
	}
	for _, l := range stale {
		delete(kept, l.ID)
	}
	return kept, stale
}
