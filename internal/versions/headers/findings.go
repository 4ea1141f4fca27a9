package headers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/cpp"
	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/versions/diff"
)

var (
	cannotJudge   = diff.RuleByID("cannot-judge")
	linkChanged   = diff.RuleByID("convention-changed")
	targetDropped = diff.RuleByID("target-dropped")
	targetSkipped = diff.RuleByID("target-skipped")
	optInChanged  = diff.RuleByID("opt-in-changed")
	branchChanged = diff.RuleByID("branch-changed")
	inertChanged  = diff.RuleByID("inert-changed")
)

// findingKey is equal for findings that say the same under different assumptions.
type findingKey struct {
	rule    *diff.Rule
	subject string
}

func keyOfFinding(f diff.Finding) findingKey { return findingKey{f.Rule, f.Subject} }

// unseen returns the findings that the review does not have yet.
func (r *review) unseen(found []diff.Finding) []diff.Finding {
	return slices.DeleteFunc(found, func(f diff.Finding) bool { return r.seen[keyOfFinding(f)] })
}

func (r *review) add(found ...diff.Finding) {
	for _, f := range found {
		r.seen[keyOfFinding(f)] = true
	}
	r.findings = append(r.findings, found...)
}

// addUnder adds what was found under a way's assumptions. What does not count there becomes a note.
func (r *review) addUnder(way cpp.Way, found []diff.Finding) {
	const maxNotes = 20
	var notes []diff.Finding
	for _, f := range r.unseen(found) {
		f.Condition = way.Assume.String()
		switch {
		case f.Rule.Verdict == diff.Same:
		case counts(f, way):
			r.add(f)
		default:
			notes = append(notes, f)
		}
	}
	slices.SortStableFunc(notes, func(a, b diff.Finding) int { return int(b.Rule.Verdict - a.Rule.Verdict) })
	if more := len(notes) - maxNotes; more > 0 {
		notes = notes[:maxNotes]
		notes[maxNotes-1].Message += fmt.Sprintf("; %d more changes under this condition are not listed", more)
	}
	for _, f := range notes {
		if note := asNote(f, way); !r.seen[keyOfFinding(note)] {
			r.add(note)
		}
	}
}

// counts reports whether a finding under a way's assumptions is more than a note.
// In C++ only a sure break is, since the reader knows little of that language. Nor is a
// rewritten macro for another compiler, which mostly spells that compiler's extensions.
func counts(f diff.Finding, way cpp.Way) bool {
	switch {
	case way.Standing == cpp.Open:
		return f.Rule.Verdict > diff.Same
	case way.Assume[cpp.CPlusPlus].Defined:
		return way.Standing == cpp.Dialect && f.Rule.Verdict == diff.Breaking
	}
	return way.Standing == cpp.Dialect && (f.Rule.Verdict == diff.Breaking || f.Rule.Verdict == diff.Unknown && !strings.HasPrefix(f.OldText, "#define"))
}

func asNote(f diff.Finding, way cpp.Way) diff.Finding {
	note := diff.Finding{Rule: branchChanged, API: f.API, Subject: f.Subject, Message: f.Message, Old: f.Old, New: f.New, Condition: f.Condition}
	if defines := way.Assume.Defines(); way.Standing != cpp.Dead && defines != nil {
		note.Define = strings.Join(defines, " -D ")
	}
	if way.Standing == cpp.OptIn {
		note.Rule = optInChanged
	}
	return note
}

// unmodelled returns the changes between two readings that their models do not show.
func (r *review) unmodelled(both pair[readings], targets []*spec.Target) (found []diff.Finding) {
	byModels := map[pair[*spec.Spec]][]cheader.Change{}
	for _, target := range targets {
		before, after := both[older][target], both[newer][target]
		models := pair[*spec.Spec]{before.Spec, after.Spec}
		if _, done := byModels[models]; !done {
			byModels[models] = after.ChangesSince(before)
		}
		for _, c := range byModels[models] {
			i := slices.IndexFunc(found, func(f diff.Finding) bool { return f.Subject == c.Subject })
			if i < 0 && (r.options.Exclude == nil || !r.options.Exclude(c.Old.File)) {
				f := r.about(cannotJudge, newer, 0, c.Subject, "%s", c.Message)
				f.Old, f.New = c.Old, c.New
				if c.Breaks {
					f.Rule = linkChanged
				}
				i, found = len(found), append(found, f)
			}
			if i >= 0 {
				found[i].Targets = append(found[i].Targets, target.Name)
			}
		}
	}
	for i, f := range found {
		if len(f.Targets) == len(r.judged) {
			found[i].Targets = nil
		}
	}
	return found
}

// restingKey is equal for comparisons in which the same rests on assumed sizes.
type restingKey struct {
	target        *spec.Target
	before, after uint64
}

// withOtherSizes adds to what two readings showed what they show when the names
// that nothing declares have other sizes and values, and marks what depends on those.
func (r *review) withOtherSizes(found []diff.Finding, assume cpp.Assumptions, both pair[readings], targets []*spec.Target) []diff.Finding {
	var names []string
	fresh := false
	for _, target := range targets {
		before, after := both[older][target], both[newer][target]
		if key := (restingKey{target, before.Resting, after.Resting}); before.Resting != after.Resting {
			names, fresh = slices.Concat(names, before.Assumed, after.Assumed), fresh || !r.resized[key]
			r.resized[key] = true
		}
	}
	if !fresh {
		return found
	}
	slices.Sort(names)
	guess := "a size or value for what no header that was read declares (" + list(slices.Compact(names)) + ")"

	type wording struct {
		findingKey
		message string
	}
	known, repeats := map[findingKey]bool{}, map[wording]int{}
	for _, f := range found {
		known[keyOfFinding(f)] = true
	}
	for sizes := 1; sizes < cheader.SizeSets; sizes++ {
		other, err := r.read(cheader.Assumed{Macros: assume, Sizes: sizes}, targets)
		if err != nil {
			return append(found, r.about(cannotJudge, newer, 0, names[0], "the headers cannot be read with another size for %s: %v", list(names), err))
		}
		for _, f := range r.changes(other, targets) {
			if sizes != cheader.LargeSizes {
				repeats[wording{keyOfFinding(f), f.Message}]++
			}
			// A large size may make no sense, as in char rest[64 - sizeof(other_t)].
			if !known[keyOfFinding(f)] && (f.Rule.Verdict == diff.Breaking || f.Rule.Verdict > diff.Additive && sizes != cheader.LargeSizes) {
				known[keyOfFinding(f)], found = true, append(found, f)
				repeats[wording{keyOfFinding(f), f.Message}] = -cheader.SizeSets
			}
		}
	}
	for i, f := range found {
		if repeats[wording{keyOfFinding(f), f.Message}] < cheader.LargeSizes-1 {
			found[i].Guess = strings.TrimPrefix(f.Guess+", and "+guess, ", and ")
		}
	}
	return found
}

func list(names []string) string {
	const shown = 4
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown-1], ", "), len(names)-shown+1)
	}
	return strings.Join(names, ", ")
}

// about returns a finding at a place on one side.
func (r *review) about(rule *diff.Rule, side int, at clex.Offset, subject, format string, args ...any) diff.Finding {
	apis := r.sides[newer].usual[r.judged[0]].Spec.APIs
	f := diff.Finding{Rule: rule, API: apis[len(apis)-1].Name, Subject: subject, Message: fmt.Sprintf(format, args...)}
	switch {
	case at == 0:
		f.New = apis[len(apis)-1].Pos
	case side == newer:
		f.New = r.sides[side].headers.Pos(at)
	default:
		f.Old = r.sides[side].headers.Pos(at)
	}
	return f
}

// ignored names what came or went without being part of the ABI.
func (r *review) ignored(usual pair[readings]) (found []diff.Finding) {
	var texts pair[map[string]bool]
	for side := range texts {
		texts[side] = map[string]bool{}
		for _, target := range r.judged {
			for _, remark := range usual[side][target].Ignored {
				texts[side][remark.Text] = true
			}
		}
	}
	for side, verb := range []string{"gone", "new"} {
		var changed []string
		var at clex.Offset
		for _, target := range r.judged {
			for _, remark := range usual[side][target].Ignored {
				if !texts[1-side][remark.Text] && texts[side][remark.Text] && len(r.sides[1-side].source.Paths) > 0 {
					texts[side][remark.Text], changed, at = false, append(changed, remark.Text), cmp.Or(at, remark.At)
				}
			}
		}
		if changed != nil {
			found = append(found, r.about(inertChanged, side, at, changed[0], "%s, with no bearing on the ABI: %s", verb, list(changed)))
		}
	}
	return found
}
