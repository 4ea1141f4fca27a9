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
	h.settleFaults()
	h.runChores()
	found, err := h.discover()
	if err != nil {
		h.log.Printf("[plugin] refresh: %v", err)
		return err
	}
	builtins, folders := h.records[:len(h.opts.Builtins)], h.records[len(h.opts.Builtins):]
	kept, outgoing := splitStale(folders, found, changed)
	if err := h.beginRefresh(outgoing); err != nil {
		h.log.Printf("[plugin] refresh: %v", err)
		return err
	}
	defer h.endChange(nil)

	wasLoaded := h.unloadAll(outgoing)
	next := newRecords(found)
	var incoming []*record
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
	h.setRecords(slices.Concat(builtins, next))
	for _, r := range outgoing {
		if h.byID[r.ID] == nil {
			h.log.Printf("[plugin] %s is gone from the folder", r.ID)
		}
	}
	h.loadAll(incoming)
	for _, r := range incoming {
		if r.State == catalog.Loaded && wasLoaded[r.ID] {
			h.log.Printf("[plugin] reloaded %s", r.ID)
		} else if !r.State.Failed() {
			h.log.Printf("[plugin] %v", r.Entry)
		}
	}
	return notLoaded(incoming)
}

// splitStale sorts the records into those that stand, by id, and those that
// changed, are gone, are judged differently now, or depend on such a one.
func splitStale(records []*record, found []*catalog.Entry, changed []string) (kept map[string]*record, stale []*record) {
	same := make(map[string]*catalog.Entry, len(found))
	for _, e := range found {
		same[e.ID] = e
	}
	for _, id := range changed {
		delete(same, id)
	}
	isStale := map[string]bool{}
	for _, r := range records {
		isStale[r.ID] = !reflect.DeepEqual(&r.found, same[r.ID])
	}
	for _, e := range catalog.Cascade(entriesOf(records),
		func(e *catalog.Entry) bool { return isStale[e.ID] },
		func(*catalog.Entry) bool { return true }) {
		isStale[e.ID] = true
	}
	kept = map[string]*record{}
	for _, r := range records {
		if isStale[r.ID] {
			stale = append(stale, r)
		} else {
			kept[r.ID] = r
		}
	}
	return kept, stale
}

func (h *Host) beginRefresh(outgoing []*record) error {
	for _, r := range outgoing {
		if r.retained {
			return r.restartRequired()
		}
	}
	return h.beginChange(currentLoads(outgoing))
}

// unloadAll unloads those of the records that are loaded, dependents first, and
// returns their ids.
func (h *Host) unloadAll(records []*record) map[string]bool {
	loaded := map[string]bool{}
	isLoaded := func(e *catalog.Entry) bool { return e.State == catalog.Loaded }
	for _, r := range slices.Backward(h.recordsOf(catalog.Cascade(entriesOf(records), isLoaded, isLoaded))) {
		loaded[r.ID] = true
		h.unload(r)
	}
	return loaded
}
