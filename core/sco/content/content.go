// Package content indexes the files that data packs ship, and serves them to plugins.
//
// An [Index] lists files and never opens one: a feature asks it for paths and reads
// them itself. A [Service] is an index that also publishes sco.content. A pack is indexed whole or not at all, and no path leads
// through a link.
package content

import (
	"slices"
	"sync"
)

// Kind is what a file is for.
type Kind string

// The kinds of content.
const (
	Mission  Kind = "mission"  // missions/*.cwmission
	Rules    Kind = "rules"    // rules/*.rules
	Script   Kind = "script"   // scripts/**.xml
	Scom     Kind = "scom"     // missions/<id>.scom
	List     Kind = "list"     // lists/*.txt
	DataCore Kind = "datacore" // datacore/*.toml
)

// Item is one file of a pack.
type Item struct {
	Kind   Kind
	Plugin string // the pack's id
	Name   string // relative to the pack, with forward slashes: "missions/a.cwmission"
	Path   string // to open
}

// Index holds the files of a host's packs, and is its sco.PackIndex. The zero
// value is empty. It is safe for concurrent use.
//
// Queries list packs in the order they were added, and a pack's files by name.
type Index struct {
	mu    sync.RWMutex
	packs []pack
}

type pack struct {
	id    string
	items []Item // sorted by name
}

// Add indexes the pack in dir, in the place of an earlier one with this id.
// After an error the index holds nothing of it.
func (x *Index) Add(id, dir string) error {
	items, err := Scan(id, dir)
	if err != nil {
		x.Remove(id)
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if i := x.position(id); i >= 0 {
		x.packs[i].items = items
	} else {
		x.packs = append(x.packs, pack{id, items})
	}
	return nil
}

// Remove forgets a pack.
func (x *Index) Remove(id string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if i := x.position(id); i >= 0 {
		x.packs = slices.Delete(x.packs, i, i+1)
	}
}

func (x *Index) position(id string) int {
	return slices.IndexFunc(x.packs, func(p pack) bool { return p.id == id })
}

// Items returns every file of one kind.
func (x *Index) Items(kind Kind) []Item {
	x.mu.RLock()
	defer x.mu.RUnlock()
	var found []Item
	for _, p := range x.packs {
		for _, item := range p.items {
			if item.Kind == kind {
				found = append(found, item)
			}
		}
	}
	return found
}

// Find returns one item for each pack that ships a file with exactly this name.
func (x *Index) Find(kind Kind, name string) []Item {
	x.mu.RLock()
	defer x.mu.RUnlock()
	var found []Item
	for _, p := range x.packs {
		if i, ok := slices.BinarySearchFunc(p.items, Item{Name: name}, byName); ok && p.items[i].Kind == kind {
			found = append(found, p.items[i])
		}
	}
	return found
}

// Count returns how many files a pack has.
func (x *Index) Count(id string) int { return len(x.FromPlugin(id)) }

// FromPlugin returns every file of one pack.
func (x *Index) FromPlugin(id string) []Item {
	x.mu.RLock()
	defer x.mu.RUnlock()
	if i := x.position(id); i >= 0 {
		return slices.Clone(x.packs[i].items)
	}
	return nil
}
