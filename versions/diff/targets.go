package diff

import (
	"fmt"
	"slices"

	"abikit/spec"
)

// sharedTargets returns the targets that neither side refuses, and a finding for
// each that only the new side does.
func sharedTargets(all []*spec.Target, before, after Side) (shared []*spec.Target, refusals []Finding) {
	var dropped []*spec.Target
	for _, target := range all {
		switch {
		case before.model(target) == nil:
		case after.model(target) == nil:
			dropped = append(dropped, target)
		default:
			shared = append(shared, target)
		}
	}
	if len(shared) == 0 {
		message := "nothing can be compared: on each target, one of the headers stops with #error"
		return nil, []Finding{{Rule: cannotJudge, Subject: "#error", Message: message, New: spec.Pos{File: after.Label}}}
	}
	for _, target := range dropped {
		apis := after.model(shared[0]).APIs
		message := fmt.Sprintf("the header now stops with #error on %s", target)
		refusals = append(refusals, Finding{Rule: targetDropped, Subject: target.Name, Message: message, New: apis[len(apis)-1].Pos})
	}
	return shared, refusals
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

// branchFindings returns what the branches show beyond the known findings.
func (o Options) branchFindings(known []Finding) (found []Finding) {
	type key struct {
		rule    *Rule
		subject string
	}
	seen := map[key]bool{}
	for _, f := range known {
		seen[key{f.Rule, f.Subject}] = true
	}
	// A branch that counts comes before one that could report the same as a note.
	for _, optIn := range []bool{false, true} {
		for _, b := range o.Branches {
			if optIn != (b.Define != "") {
				continue
			}
			side := func(model *spec.Spec) Side { return Side{Headers: map[*spec.Target]*spec.Spec{b.Target: model}} }
			for _, f := range o.compareOn(b.Target, side(b.Old), side(b.New)).findings {
				if seen[key{f.Rule, f.Subject}] || f.Rule.Verdict == Same {
					continue
				}
				seen[key{f.Rule, f.Subject}] = true
				f.Condition, f.Define = b.Condition, b.Define
				if optIn {
					f.Rule, f.Layout = optInChanged, nil
				}
				found = append(found, f)
			}
		}
	}
	return found
}

// tablesOf shows each struct once, as its worst finding has it.
func tablesOf(sorted []Finding) []Table {
	var tables []Table
	shown := map[string]bool{}
	for _, f := range sorted {
		if t := f.Layout; t != nil && !shown[t.Name] {
			tables, shown[t.Name] = append(tables, *t), true
		}
	}
	return tables
}
