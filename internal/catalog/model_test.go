package catalog_test

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"abikit/core/sco/manifest"
	"abikit/internal/catalog"
)

// model is a dependency graph, judged in the slowest and plainest way.
type model map[string][]string

// reaches reports whether a chain of one or more requirements leads from one
// plugin to another, through plugins that pass.
func (m model) reaches(from, to string, passes func(string) bool) bool {
	seen := map[string]bool{from: true}
	for range len(m) {
		for id := range seen {
			for _, provider := range m[id] {
				if provider == to {
					return true
				}
				if passes(provider) {
					seen[provider] = true
				}
			}
		}
	}
	return false
}

// order places, again and again, the first of ids that waits for no plugin that counts.
func (m model) order(ids []string, counts func(string) bool) []string {
	var placed []string
	for {
		next := slices.IndexFunc(ids, func(id string) bool {
			return !slices.Contains(placed, id) && !slices.ContainsFunc(m[id], func(provider string) bool {
				return counts(provider) && !slices.Contains(placed, provider)
			})
		})
		if next < 0 {
			return placed
		}
		placed = append(placed, ids[next])
	}
}

func all(string) bool { return true }

func TestRandomGraphsAgreeWithTheModel(t *testing.T) {
	property := func(t *rapid.T) {
		names := strings.Split("abcdefghij"[:rapid.IntRange(1, 10).Draw(t, "plugins")], "")
		m, shelved, stopped := model{}, map[string]bool{}, map[string]bool{}
		var entries []*catalog.Entry
		for _, id := range names {
			others := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == id })
			others = rapid.Permutation(others).Draw(t, "providers")
			m[id] = others[:min(len(others), rapid.SampledFrom([]int{0, 0, 1, 1, 1, 2, 3}).Draw(t, "edges"))]
			e := &catalog.Entry{ID: id, State: catalog.Ready, Manifest: &manifest.Manifest{}}
			for _, provider := range m[id] {
				e.Manifest.Requires = append(e.Manifest.Requires, provider+rapid.SampledFrom([]string{"", ".svc"}).Draw(t, "form"))
			}
			switch rapid.IntRange(0, 9).Draw(t, "fate") {
			case 8:
				stopped[id] = true
			case 9:
				shelved[id], e.State = true, catalog.Disabled
			}
			entries = append(entries, e)
		}
		catalog.Resolve(entries, catalog.Options{})

		enabled := func(id string) bool { return !shelved[id] }
		want := m.order(slices.DeleteFunc(slices.Clone(names), func(id string) bool { return shelved[id] }), all)
		order := catalog.LoadOrder(entries)
		if !slices.Equal(ids(order), want) {
			t.Fatalf("load order %v, want %v", ids(order), want)
		}
		for _, e := range entries {
			if onCycle := enabled(e.ID) && m.reaches(e.ID, e.ID, enabled); onCycle != (e.Reason.Code == catalog.RequiresCycle) {
				t.Fatalf("%v; on a cycle: %v", e, onCycle)
			}
			if text, ok := strings.CutPrefix(e.Reason.Text, "requires cycle: "); ok {
				checkCycle(t, m, e.ID, strings.Split(text, " -> "))
			}
		}
		if len(want) == 0 {
			return
		}

		target := rapid.SampledFrom(want).Draw(t, "target")
		running := func(id string) bool { return slices.Contains(want, id) && !stopped[id] }
		members := map[string]bool{target: true}
		for _, id := range names {
			if running(id) && m.reaches(id, target, running) {
				members[id] = true
			}
		}
		want = m.order(slices.Sorted(maps.Keys(members)), func(id string) bool { return members[id] })
		got := ids(catalog.Cascade(entries,
			func(e *catalog.Entry) bool { return e.ID == target },
			func(e *catalog.Entry) bool { return running(e.ID) }))
		if !slices.Equal(got, want) {
			t.Fatalf("cascade from %s is %v, want %v", target, got, want)
		}
	}
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.checks", "2000")
	rapid.Check(t, property)
}

func checkCycle(t *rapid.T, m model, member string, cycle []string) {
	if !slices.Contains(cycle, member) || cycle[0] != slices.Min(cycle) || cycle[0] != cycle[len(cycle)-1] {
		t.Fatalf("%s is refused for the cycle %v", member, cycle)
	}
	for i, id := range cycle[1:] {
		if !slices.Contains(m[cycle[i]], id) {
			t.Fatalf("in the cycle %v, %s does not require %s", cycle, cycle[i], id)
		}
	}
}
