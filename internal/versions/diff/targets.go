package diff

import (
	"slices"
	"sync"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// Changes returns what changed on the options' targets, with no regard to versions or waivers.
func (o Options) Changes(before, after Side) []Finding {
	found, _ := o.changes(before, after)
	return found
}

func (o Options) changes(before, after Side) (found []Finding, apis []apiPair) {
	for _, only := range majors(before, after) {
		before.only, after.only = only, only
		if runs := o.compareOnEach(before, after); len(runs) > 0 {
			found, apis = append(found, mergeTargets(runs)...), append(apis, runs[0].apis...)
		}
	}
	return found, apis
}

// majors splits the APIs of two specs into sets that share no C name. It returns
// one nil set if they need no splitting.
func majors(before, after Side) []map[string]bool {
	if before.isHeader() || after.isHeader() || before.API != "" || after.API != "" {
		return []map[string]bool{nil}
	}
	generations := map[string][2]int{} // an API that one side lacks is taken to have the same on both
	for side, s := range []*spec.Spec{before.Spec, after.Spec} {
		for n, apis := range s.Generations() {
			for _, a := range apis {
				pair, seen := generations[a.Name]
				if pair[side] = n; !seen {
					pair[1-side] = n
				}
				generations[a.Name] = pair
			}
		}
	}
	var keys [][2]int
	var sets []map[string]bool
	for _, a := range slices.Concat(after.Spec.APIs, before.Spec.APIs) {
		i := slices.Index(keys, generations[a.Name])
		if i < 0 {
			i, keys, sets = len(keys), append(keys, generations[a.Name]), append(sets, map[string]bool{})
		}
		sets[i][a.Name] = true
	}
	if len(sets) < 2 {
		return []map[string]bool{nil}
	}
	return sets
}

func (c *comparison) pairNamed(name string) apiPair {
	return lists.Find(c.apis, func(p apiPair) bool { return p.name == name })
}

// supports is false for a target that either side's spec leaves out.
func (p apiPair) supports(t *spec.Target) bool {
	return (p.old == nil || p.old.Supports(t)) && (p.new == nil || p.new.Supports(t))
}

func (p apiPair) compareTargets(report func(*Rule, string, ...any)) {
	for _, t := range spec.Targets {
		switch was, is := p.old.Supports(t), p.new.Supports(t); {
		case was && !is:
			report(targetDropped, "%s no longer supports %s", p.name, t)
		case is && !was:
			report(added, "%s now supports %s", p.name, t)
		}
	}
}

func (o Options) compareOnEach(before, after Side) []*comparison {
	targets := slices.DeleteFunc(slices.Clone(o.Targets), func(t *spec.Target) bool { return before.model(t) == nil || after.model(t) == nil })
	runs := make([]*comparison, len(targets))
	var wg sync.WaitGroup
	indexes := map[[2]*spec.Spec]func() index{}
	for i, target := range targets {
		models := [2]*spec.Spec{before.model(target), after.model(target)}
		if indexes[models] == nil {
			indexes[models] = sync.OnceValue(func() index { return newIndex(before, after, target) })
		}
		shared := indexes[models]
		wg.Go(func() { runs[i] = o.compareOn(target, before, after, shared()) })
	}
	wg.Wait()
	return runs
}

// mergeTargets makes one finding of what several targets found. A subject that
// fares differently from target to target keeps its worst fate.
func mergeTargets(runs []*comparison) []Finding {
	var merged []Finding
	bySubject := map[string][]int{}
	for _, run := range runs {
		for _, f := range run.findings {
			target := run.target.Name
			others := bySubject[f.Subject]
			i := slices.IndexFunc(others, func(i int) bool {
				return merged[i].Rule == f.Rule && !slices.Contains(merged[i].Targets, target)
			})
			if i < 0 {
				i, others = len(others), append(others, len(merged))
				merged, bySubject[f.Subject] = append(merged, f), others
			}
			merged[others[i]].Targets = append(merged[others[i]].Targets, target)
		}
	}
	var kept []Finding
	for _, f := range merged {
		outranked := slices.ContainsFunc(bySubject[f.Subject], func(i int) bool {
			shared := slices.ContainsFunc(merged[i].Targets, func(t string) bool { return slices.Contains(f.Targets, t) })
			return !shared && merged[i].Rule.Verdict > f.Rule.Verdict
		})
		if len(f.Targets) == len(runs) {
			f.Targets = nil
		}
		if !outranked {
			kept = append(kept, f)
		}
	}
	return kept
}
