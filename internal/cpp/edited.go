package cpp

import (
	"cmp"
	"maps"
	"slices"

	"abikit/internal/clex"
)

// This file holds an edited condition against the one that it replaces. The ways into
// each need not show the edit: an added operand may matter only where another fails.

// SameCondition reports whether the tests that lead to two branches come to the same, if builds may differ in them.
func (b *Branch) SameCondition(other *Branch) bool {
	return len(b.tests) == len(other.tests) && b.meaning() == other.meaning()
}

// SameLines reports whether two branches hold the same tokens.
func (b *Branch) SameLines(other *Branch) bool {
	return slices.EqualFunc(b.tokens, other.tokens, func(s, t clex.Token) bool { return s.Text == t.Text })
}

// SharesQuestion reports whether two branches hang on one thing that builds may differ in.
func (b *Branch) SharesQuestion(other *Branch) bool {
	for v := range b.liveVariables {
		for w := range other.liveVariables {
			if v.key == w.key {
				return true
			}
		}
	}
	return false
}

func (b *Branch) liveVariables(yield func(variable) bool) {
	for t := range b.outcomes {
		for _, v := range t.variables {
			if v.standing <= Dialect && !yield(v) {
				return
			}
		}
	}
}

// maxCombinations bounds the settings that are tried for one pair of conditions.
const maxCombinations = 1 << 10

// Disagreements returns the nearest way into a but not b, and into b but not a, where there
// are such. Both were skipped under from. A way that cannot be ruled out is
// taken to exist, and turns the whole condition.
func Disagreements(a, b *Branch, from Way) []Way {
	var tokens []clex.Token
	for _, t := range slices.Concat(a.tests, b.tests) {
		if t != nil {
			tokens = append(tokens, t.tokens...)
		}
	}
	variables := slices.AppendSeq(slices.Collect(a.liveVariables), b.liveVariables)
	ways, all := combinations(variables, numbersIn(tokens), from)
	var found []Way
	for _, pair := range [][2]*Branch{{a, b}, {b, a}} {
		into, past := pair[0], pair[1]
		i := slices.IndexFunc(ways, func(w Way) bool { return into.isEntered(w.Assume) && !past.isEntered(w.Assume) })
		if i >= 0 {
			found = append(found, ways[i])
		} else if !all {
			found = append(found, into.turned(Way{from.Assume, max(from.Standing, min(a.Nearest(), b.Nearest()))}))
		}
	}
	return found
}

// combinations returns ways to set the variables that from leaves open, the nearest first.
// If there are too many, the later variables are changed only by themselves.
func combinations(variables []variable, numbers []int64, from Way) (ways []Way, all bool) {
	choices, standings := map[string][]Setting{}, map[string]Standing{}
	for _, v := range variables {
		if _, settled := from.Assume[v.key]; settled {
			continue
		}
		standings[v.key] = v.standing
		settings := v.candidates(numbers)
		if v.asksDefined {
			settings = v.candidates(nil)
			if slices.ContainsFunc(variables, func(w variable) bool { return w.key == v.key && !w.asksDefined }) {
				settings = append(settings, Setting{Defined: true})
			}
		}
		for _, s := range settings {
			if s != v.usual && !slices.Contains(choices[v.key], s) {
				choices[v.key] = append(choices[v.key], s)
			}
		}
	}
	ways, all = []Way{from}, true
	for _, key := range slices.Sorted(maps.Keys(choices)) {
		bases := ways
		if len(ways)*(len(choices[key])+1) > maxCombinations {
			bases, all = ways[:1], false
		}
		for _, s := range choices[key] {
			for _, w := range bases {
				ways = append(ways, w.with(key, s, standings[key]))
			}
		}
	}
	slices.SortStableFunc(ways, func(a, b Way) int {
		return cmp.Or(cmp.Compare(a.Standing, b.Standing), cmp.Compare(len(a.Assume), len(b.Assume)))
	})
	return ways, all
}
