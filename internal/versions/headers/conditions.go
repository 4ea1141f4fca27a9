package headers

import (
	"abikit/internal/cpp"
	"abikit/internal/spec"
)

// This file leads the search to the builds in which an edited condition has another outcome.

// addDisagreements makes leads of the ways in which each edited branch differs from its forerunner.
func (s *search) addDisagreements(from cpp.Way, both pair[readings], target *spec.Target, edited map[cpp.Signature]bool) {
	var branches pair[[]*cpp.Branch]
	for side, readings := range both {
		for _, b := range readings[target].Skipped {
			if edited[b.Own] {
				branches[side] = append(branches[side], b.Branch)
			}
		}
	}
	for i, b := range branches[newer] {
		where := place{newer, b.At, target}
		if s.paired[where] {
			continue
		}
		before := forerunner(b, i, branches[older])
		s.paired[where] = before != nil
		if before == nil || before.SameCondition(b) {
			continue
		}
		for _, way := range cpp.Disagreements(before, b, from) {
			l := &lead{place: where, Way: way, changed: true, always: true, alone: true}
			s.pending, s.leads = append(s.pending, l), append(s.leads, l)
		}
	}
}

// forerunner returns the old branch that b, the new side's i-th, most likely was, or nil. Where
// two conditions ask about nothing in common, any way into one already shows the difference.
func forerunner(b *cpp.Branch, i int, old []*cpp.Branch) *cpp.Branch {
	anyOther := func(*cpp.Branch) bool { return true }
	for _, alike := range []func(*cpp.Branch) bool{b.SameLines, b.SameCondition, anyOther} {
		for distance := range max(i+1, len(old)-i) {
			for _, j := range []int{i - distance, i + distance} {
				if 0 <= j && j < len(old) && alike(old[j]) && b.SharesQuestion(old[j]) {
					return old[j]
				}
			}
		}
	}
	return nil
}
