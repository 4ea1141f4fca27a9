package diff

import (
	"fmt"

	"abikit/internal/spec"
)

// Merge makes one report of those that o gave for several parts of one project,
// and of further findings. Parts may overlap: what two of them found counts once,
// and a subject that they judge differently keeps its worst fate.
func (o Options) Merge(parts []*Report, more ...Finding) *Report {
	merged := &Report{requireBump: o.RequireBump}
	type site struct {
		subject  string
		old, new spec.Pos
	}
	type key struct {
		site
		rule *Rule
	}
	worst, steps := map[site]Verdict{}, map[string]int{}
	for _, part := range parts {
		names := map[string]string{}
		for _, step := range part.Steps {
			names[step.API] = merged.addStep(step, steps)
		}
		for _, f := range part.Findings {
			at := site{f.Subject, f.Old, f.New}
			f.API = names[f.API]
			if f.Rule != staleWaiver {
				more, worst[at] = append(more, f), max(worst[at], f.Rule.Verdict)
			}
		}
	}
	excused := func(f Finding) bool {
		i, ok := steps[f.API]
		return ok && merged.Steps[i].Made() == MajorBump
	}
	index := map[key]int{}
	for _, f := range more {
		k := key{site{f.Subject, f.Old, f.New}, f.Rule}
		switch i, seen := index[k]; {
		case f.Rule.Verdict <= Additive && worst[k.site] > Additive && f.Rule != deprecated:
		case !seen:
			index[k], merged.Findings = len(merged.Findings), append(merged.Findings, f)
		case merged.Findings[i].Targets != nil && f.Targets == nil, excused(merged.Findings[i]) && !excused(f):
			merged.Findings[i] = f
		}
	}
	merged.waive(nil, o.Waivers)
	merged.sort()
	return merged
}

// addStep returns the name that step's API has in r. Headers of one name in two
// folders may differ in version, and one's new major must not excuse the other.
func (r *Report) addStep(step Step, index map[string]int) string {
	for name, n := step.API, 2; ; step.API, n = fmt.Sprintf("%s (%d)", name, n), n+1 {
		i, taken := index[step.API]
		if !taken {
			index[step.API], r.Steps = len(r.Steps), append(r.Steps, step)
			return step.API
		}
		if known := &r.Steps[i]; known.Old == step.Old && known.New == step.New {
			known.Needed = max(known.Needed, step.Needed)
			return step.API
		}
	}
}
