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
		room--
		if room < 0 {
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
	ordered := map[*Entry]bool{}
	for _, e := range LoadOrder(entries) {
		ordered[e] = true
	}
	stuck := slices.DeleteFunc(ready(entries), func(e *Entry) bool { return ordered[e] })
	g := newGraph(stuck)
	for i, e := range stuck {
		if e.State != Ready {
			continue
		}
		cycle := g.shortestCycle(i)
		if cycle == nil {
			continue
		}
		ids := make([]string, len(cycle))
		for n, member := range cycle {
			ids[n] = stuck[member].ID
		}
		why := cycleReason(ids)
		for _, member := range cycle {
			if stuck[member].State == Ready {
				stuck[member].refuse(why)
			}
		}
	}
}

// cycleReason spells a cycle out, led by the member that sorts first.
func cycleReason(ids []string) Reason {
	lead := slices.Index(ids, slices.Min(ids))
	return Because(RequiresCycle, "requires cycle: %s", strings.Join(slices.Concat(ids[lead:], ids[:lead+1]), " -> "))
}
