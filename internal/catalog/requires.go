package catalog

import (
	"cmp"
	"slices"
	"strings"

	"abikit/core/sco/manifest"
)

// Resolve works out what each entry's requires list names, and refuses the
// ready entries whose needs cannot be met. Entries must be in folder order.
func Resolve(entries []*Entry, opts Options) {
	byID := make(map[string]*Entry, len(entries))
	for _, e := range entries {
		if !manifest.Reserved(e.ID) && !slices.Contains(opts.Builtins, e.ID) {
			byID[e.ID] = e
		}
	}
	for _, e := range entries {
		if e.State == Ready {
			resolveNames(e, byID, opts)
		}
	}
	refuseCycles(entries)

	room := cmp.Or(opts.Limit, DefaultLimit)
	for _, e := range LoadOrder(entries) {
		for _, id := range e.After {
			if provider := byID[id]; e.State == Ready && provider != nil && provider.State != Ready {
				e.refuse(Unmet(provider))
			}
		}
		if e.State != Ready {
			continue
		}
		if room--; room < 0 {
			e.refuse(Because(TooManyPlugins, "too many plugins"))
		}
	}
}

// resolveNames fills e.After. The first name that cannot be met gives the reason.
func resolveNames(e *Entry, byID map[string]*Entry, opts Options) {
	for _, name := range e.Manifest.Requires {
		var why Reason
		switch owner := manifest.Owner(name); {
		case opts.Provides != nil && opts.Provides(name):
		case owner == e.ID:
			why = cycleReason([]string{e.ID})
		case slices.Contains(opts.Builtins, owner), byID[owner] != nil:
			if !slices.Contains(e.After, owner) {
				e.After = append(e.After, owner)
			}
		case owner == name:
			why = Because(MissingCapability, "missing capability '%s'", name)
		default:
			why = Because(MissingService, "requires service %s: no plugin provides it", name)
		}
		if why != (Reason{}) && e.State == Ready {
			e.refuse(why)
		}
	}
}

// refuseCycles refuses every ready entry that can reach itself through ready entries.
func refuseCycles(entries []*Entry) {
	g := newGraph(ready(entries))
	component := g.components()
	for i, e := range g.entries {
		if e.State != Ready {
			continue
		}
		cycle := g.shortestCycle(i, component)
		if cycle == nil {
			continue
		}
		ids := make([]string, len(cycle))
		for n, member := range cycle {
			ids[n] = g.entries[member].ID
		}
		why := cycleReason(ids)
		for _, member := range cycle {
			if g.entries[member].State == Ready {
				g.entries[member].refuse(why)
			}
		}
	}
}

// cycleReason spells a cycle out, led by the member that sorts first.
func cycleReason(ids []string) Reason {
	lead := slices.Index(ids, slices.Min(ids))
	return Because(RequiresCycle, "requires cycle: %s", strings.Join(slices.Concat(ids[lead:], ids[:lead+1]), " -> "))
}

func ready(entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.State != Ready })
}

// LoadOrder returns the ready entries with providers before their dependents.
// Of those free to go next, the earliest in entries does.
func LoadOrder(entries []*Entry) []*Entry { return newGraph(ready(entries)).sorted() }

// Cascade returns the entries that start reports, and all that depend on them
// directly or through others, in load order. It passes through the entries for
// which follow is true and no others.
func Cascade(entries []*Entry, start, follow func(*Entry) bool) []*Entry {
	g := newGraph(entries)
	reached := make([]bool, len(entries))
	var queue []int
	for i, e := range entries {
		if start(e) {
			reached[i], queue = true, append(queue, i)
		}
	}
	for next := 0; next < len(queue); next++ {
		for _, dependent := range g.dependents[queue[next]] {
			if !reached[dependent] && follow(entries[dependent]) {
				reached[dependent], queue = true, append(queue, dependent)
			}
		}
	}
	slices.Sort(queue)
	group := make([]*Entry, len(queue))
	for n, i := range queue {
		group[n] = entries[i]
	}
	return newGraph(group).sorted()
}
