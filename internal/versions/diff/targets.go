package diff

import (
	"slices"
	"sync"

	"abikit/internal/spec"
)

// Changes returns what changed on the options' targets, with no regard to versions or waivers.
func (o Options) Changes(before, after Side) []Finding {
	return mergeTargets(o.compareOnEach(before, after))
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
