package headers

import (
	"slices"
	"strings"

	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/versions/diff"
)

// refusal returns where a target's compiler would stop, or nil. What stops every
// target is left out: the header wants a -D or another header first, and the
// rest of it can still be judged.
func (r *review) refusal(side int, reading *cheader.Reading) *cheader.Remark {
	for i, remark := range reading.Refusals {
		for _, usual := range r.sides[side].usual {
			if !slices.Contains(usual.Refusals, remark) {
				return &reading.Refusals[i]
			}
		}
	}
	return nil
}

// accepting returns those of targets that neither side refuses.
func (r *review) accepting(both pair[readings], targets []*spec.Target) []*spec.Target {
	return slices.DeleteFunc(slices.Clone(targets), func(t *spec.Target) bool {
		return r.refusal(older, both[older][t]) != nil || r.refusal(newer, both[newer][t]) != nil
	})
}

// accepted returns the targets to judge on. If the sides leave none, it is all of them.
func (r *review) accepted(usual pair[readings]) []*spec.Target {
	if targets := r.accepting(usual, r.sides[newer].targets); len(targets) > 0 {
		return targets
	}
	return r.sides[newer].targets
}

// refusals reports the targets that the new side refuses, or that were not judged.
func (r *review) refusals(both pair[readings]) (found []diff.Finding) {
	type cause struct {
		rule *diff.Rule
		side int
		cheader.Remark
	}
	var causes []cause
	targets := map[cause][]*spec.Target{}
	for _, target := range r.sides[newer].targets {
		before, after := both[older][target], both[newer][target]
		var c cause
		switch {
		case after == nil:
			continue
		case len(after.Refusals) > 0 && len(before.Refusals) == 0 && len(r.sides[older].source.Paths) > 0:
			c = cause{targetDropped, newer, after.Refusals[0]}
		case slices.Contains(r.judged, target):
			continue
		case r.refusal(newer, after) != nil:
			c = cause{targetSkipped, newer, *r.refusal(newer, after)}
		case r.refusal(older, before) != nil:
			c = cause{targetSkipped, older, *r.refusal(older, before)}
		default:
			continue
		}
		if targets[c] == nil {
			causes = append(causes, c)
		}
		targets[c] = append(targets[c], target)
	}
	for _, c := range causes {
		format := "nothing is judged on %s, where a compiler stops at %s"
		if c.rule == targetDropped {
			format = "a compiler for %s now stops at %s"
		}
		names := strings.Join(namesOf(targets[c]), " or ")
		if len(targets[c]) == len(spec.AllTargets) {
			names = "any target"
		}
		found = append(found, r.about(c.rule, c.side, c.At, targets[c][0].Name, format, names, c.Text))
	}
	return found
}
