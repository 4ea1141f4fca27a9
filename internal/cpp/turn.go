package cpp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"abikit/internal/clex"
)

// Assumptions settle what conditions cannot know. A key is the name of a macro,
// a call such as __has_include(<x.h>), or a whole condition in parentheses. A
// macro is assumed only in conditions: in a declaration it stays a name.
type Assumptions map[string]Setting

// Setting is the state of a macro.
type Setting struct {
	Defined bool
	Value   int64
}

// String spells the assumptions as a condition of C.
func (a Assumptions) String() string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(a)) {
		s, text := a[key], key
		if isMacro(key) {
			text = "defined(" + key + ")"
		}
		switch {
		case !s.Defined:
			text = "!" + text
		case s != on:
			text = fmt.Sprintf("%s == %d", key, s.Value)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, " && ")
}

// AgreesWith reports whether a and b settle no key in different ways.
func (a Assumptions) AgreesWith(b Assumptions) bool {
	for key, s := range a {
		if other, ok := b[key]; ok && other != s {
			return false
		}
	}
	return true
}

func isMacro(key string) bool { return !strings.HasSuffix(key, ")") }

// Defines returns the operands of the -D options that come closest to the assumptions.
func (a Assumptions) Defines() (defines []string) {
	for _, key := range slices.Sorted(maps.Keys(a)) {
		if s := a[key]; s == on && isMacro(key) {
			defines = append(defines, key)
		} else if s.Defined && isMacro(key) {
			defines = append(defines, fmt.Sprintf("%s=%d", key, s.Value))
		}
	}
	return defines
}

// Way is assumptions under which a branch is entered.
type Way struct {
	Assume   Assumptions
	Standing Standing // the furthest of those that it adds
}

func (w Way) with(key string, s Setting, standing Standing) Way {
	assume := Assumptions{}
	maps.Copy(assume, w.Assume)
	assume[key] = s
	return Way{assume, max(w.Standing, standing)}
}

// maxWays bounds the search, which otherwise doubles with each ||.
const maxWays = 8

// maxDepth bounds how far a condition is taken apart. Each level can multiply the work by maxWays.
const maxDepth = 8

// Ways returns the nearest ways into b from the assumptions under which it was
// skipped: at least one, and all of one standing.
func (b *Branch) Ways(from Assumptions) []Way {
	ways := []Way{{Assume: from}}
	for t, want := range b.outcomes {
		ways = then(ways, func(w Way) []Way {
			_, forced := w.Assume[t.key]
			switch {
			case forced && t.holds(w.Assume) != want:
				return nil
			case forced || t.opaque:
				return []Way{w}
			}
			return t.satisfy(t.tokens, want, w, 0)
		})
	}
	if len(ways) == 0 {
		ways = []Way{{Assume: from, Standing: Dead}}
	}
	nearest := ways[0]
	ways = slices.DeleteFunc(ways, func(w Way) bool { return w.Standing != nearest.Standing || !b.isEntered(w.Assume) })
	if len(ways) > 0 {
		return ways
	}
	return []Way{b.turned(nearest)} // no values will do
}

// turned extends w into b by assuming the outcomes of whole conditions.
func (b *Branch) turned(w Way) Way {
	for t, want := range b.outcomes {
		if t.holds(w.Assume) != want {
			w = w.with(t.key, map[bool]Setting{true: on}[want], w.Standing)
		}
	}
	return w
}

// outcomes yields each test on the way to b, with the outcome that leads there.
func (b *Branch) outcomes(yield func(*test, bool) bool) {
	for i, t := range b.tests {
		if t != nil && !yield(t, i == len(b.tests)-1) {
			return
		}
	}
}

func (b *Branch) isEntered(a Assumptions) bool {
	for t, want := range b.outcomes {
		if t.holds(a) != want {
			return false
		}
	}
	return true
}

// then extends each of ways, and keeps the nearest results.
func then(ways []Way, extend func(Way) []Way) (extended []Way) {
	for _, w := range ways {
		extended = append(extended, extend(w)...)
	}
	return nearestOf(extended)
}

func nearestOf(ways []Way) []Way {
	slices.SortStableFunc(ways, func(a, b Way) int { return cmp.Compare(a.Standing, b.Standing) })
	return ways[:min(len(ways), maxWays)]
}

// satisfy returns extensions of w under which a part of the test comes out as wanted.
func (t *test) satisfy(part []clex.Token, want bool, w Way, depth int) []Way {
	if holds, _ := t.evaluate(part, w.Assume); holds == want {
		return []Way{w}
	}
	operands, isOr := splitLogic(part)
	switch last := len(part) - 1; {
	case depth == maxDepth:
	case len(operands) > 1 && isOr == want: // any one will do
		var ways []Way
		for _, operand := range operands {
			ways = nearestOf(append(ways, t.satisfy(operand, want, w, depth+1)...))
		}
		return ways
	case len(operands) > 1:
		ways := []Way{w}
		for _, operand := range operands {
			ways = then(ways, func(w Way) []Way { return t.satisfy(operand, want, w, depth+1) })
		}
		return ways
	case part[0].Text == "(" && clex.Closing(part, 0) == last:
		return t.satisfy(part[1:last], want, w, depth)
	case part[0].Text == "!" && (last == 1 || part[1].Text == "(" && clex.Closing(part, 1) == last):
		return t.satisfy(part[1:], !want, w, depth)
	}
	return t.tryValues(part, want, w)
}

// splitLogic parts an expression at its outermost || or else at its outermost &&.
func splitLogic(part []clex.Token) (operands [][]clex.Token, isOr bool) {
	cuts := map[string][]int{}
	for i := 0; i < len(part); i++ {
		switch op := part[i].Text; op {
		case "(":
			i = max(clex.Closing(part, i), i)
		case "?":
			return nil, false
		case "||", "&&":
			cuts[op] = append(cuts[op], i)
		}
	}
	at, isOr := cuts["||"]
	if !isOr {
		at = cuts["&&"]
	}
	start := 0
	for _, end := range append(at, len(part)) {
		operands, start = append(operands, part[start:end]), end+1
	}
	return operands, isOr
}

// maxTried bounds the variables, and the numbers, that are tried in one part of a test.
const maxTried = 16

// candidates returns the settings that are worth trying: on, off, and the numbers with their neighbours.
func (v variable) candidates(numbers []int64) (settings []Setting) {
	all := []Setting{on, {}}
	for _, n := range numbers[:min(len(numbers), maxTried)] {
		all = append(all, Setting{true, n}, Setting{true, n + 1}, Setting{true, n - 1})
	}
	for _, s := range all {
		if s.Value >= v.oldest && (v.asksDefined || s != Setting{Defined: true}) && !slices.Contains(settings, s) {
			settings = append(settings, s)
		}
	}
	return settings
}

// tryValues changes one variable at a time.
func (t *test) tryValues(part []clex.Token, want bool, w Way) (ways []Way) {
	numbers := numbersIn(part)
	tried, mayBeOpen := map[string]bool{}, false
	for _, token := range part {
		v, ok := t.variable(token.Text)
		mayBeOpen = mayBeOpen || ok && v.standing == Open
		if !ok || v.standing == Dead || tried[v.key] || len(tried) == maxTried {
			continue
		}
		tried[v.key] = true
		for _, s := range v.candidates(numbers) {
			next := w.with(v.key, s, v.standing)
			if holds, ok := t.evaluate(part, next.Assume); ok && holds == want {
				ways = append(ways, next)
			}
		}
	}
	ways = nearestOf(ways)
	if mayBeOpen && (len(ways) == 0 || ways[0].Standing > w.Standing) {
		ways = slices.Insert(ways, 0, w) // other values might do, which Ways stands in for
	}
	return ways
}
