package headers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"abikit/internal/clex"
	"abikit/internal/cpp"
	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/versions/diff"
)

// The limits on how often both sides are read again.
const (
	maxReadings     = 256
	maxNoteReadings = 32      // of those that can only give notes
	maxToldApart    = 32      // conditions that showed something when turned together
	maxCarefulWork  = 1 << 20 // tokens, after which every condition is turned along with others
	maxWork         = 4 << 20 // tokens, after which only the conditions that may be live are
)

// search visits the branches that were skipped. It enters each that changed, and
// each that may be live, since a change elsewhere can reach it.
type search struct {
	*review
	pending []*lead
	leads   []*lead // all that were ever pending
	known   map[leadKey]bool
	paired  map[place]bool         // the new side's edited branches that were held against their forerunners
	entered map[place]cpp.Standing // the nearest under which it was
	tried   map[string]error       // by assumptions and targets
	notes   int                    // readings that could only give notes

	anyEdited bool // some skipped branch is not as it was

	// What showed when many conditions were turned at once, which those that can be
	// told apart have the first claim to.
	joint []func()
}

// place is a branch on one side and one target or, if target is nil, on any.
type place struct {
	side   int
	at     clex.Offset
	target *spec.Target
}

// lead is a way into a skipped branch.
type lead struct {
	place
	cpp.Way
	changed bool // it, or the declaration around it, is not as it was
	edited  bool // its own tokens or its condition changed
	alone   bool // its condition is not to be turned along with others
	stuck   bool // turning it along with others did not enter the branch
	always  bool // it is followed even if another way has entered the branch
	err     error
}

// rank puts the nearest first and, of those, the ones that tell best what a finding hangs on.
func (l *lead) rank() int {
	if l.alone {
		return 2 * int(l.Standing)
	}
	return 2*int(l.Standing) + 1
}

type leadKey struct {
	place
	standing cpp.Standing
}

func newSearch(r *review) *search {
	return &search{review: r, known: map[leadKey]bool{}, paired: map[place]bool{}, entered: map[place]cpp.Standing{}, tried: map[string]error{}}
}

// mayCount reports whether a branch holds something that may be live.
func mayCount(b cheader.Branch) bool { return !b.Empty() && b.Ways(nil)[0].Standing == cpp.Open }

func (s *search) run(usual pair[readings]) {
	s.record(cpp.Way{}, usual, s.judged)
	s.discover(cpp.Way{}, usual, s.sides[newer].targets)
	for len(s.tried) < maxReadings {
		s.pending = slices.DeleteFunc(s.pending, s.needless)
		if len(s.pending) == 0 {
			break
		}
		if s.work >= maxCarefulWork {
			s.notes = maxNoteReadings
		}
		first := slices.MinFunc(s.pending, func(a, b *lead) int { return cmp.Compare(a.rank(), b.rank()) })
		if first.Standing != cpp.Open && s.work >= maxWork {
			break
		}
		if first.stuck || first.Standing > cpp.Dialect || first.alone && s.work < maxCarefulWork {
			s.followAlone(first)
		} else {
			s.followTogether(first)
		}
	}
	for _, add := range s.joint {
		add()
	}
	s.reportUnreached()
}

// needless reports whether a lead's branch has been judged, or is no longer worth the work.
func (s *search) needless(l *lead) bool {
	return !l.always && s.reached(l) || l.Standing != cpp.Open && !l.changed && s.work >= maxCarefulWork
}

// reached reports whether the lead's branch has been judged. One that may be live must be so on each
// target. So must one for another compiler, if an edit in some branch may reach it on just one.
func (s *search) reached(l *lead) bool {
	where := l.place
	if l.Standing > cpp.Dialect || l.Standing == cpp.Dialect && !s.anyEdited {
		where.target = nil
	}
	standing, ok := s.entered[where]
	return ok && standing <= l.Standing
}

func (s *search) record(way cpp.Way, both pair[readings], targets []*spec.Target) {
	for side, readings := range both {
		for _, target := range targets {
			for _, at := range readings[target].Entered {
				for _, where := range []place{{side, at, target}, {side, at, nil}} {
					if standing, ok := s.entered[where]; !ok || way.Standing < standing {
						s.entered[where] = way.Standing
					}
				}
			}
		}
	}
}

// discover makes leads of the branches that were skipped under a way's assumptions.
func (s *search) discover(from cpp.Way, both pair[readings], targets []*spec.Target) {
	edited := differing(both, targets, func(b cheader.Branch) cpp.Signature { return b.Own })
	moved := differing(both, targets, func(b cheader.Branch) cpp.Signature { return b.Placed })
	for side, readings := range both {
		for _, target := range targets {
			var wanted []string // the opt-in macros that stand before what changed
			for _, b := range slices.Backward(readings[target].Skipped) {
				changed := edited[b.Own] || moved[b.Placed] || slices.ContainsFunc(wanted, b.Defines)
				s.anyEdited = s.anyEdited || edited[b.Own]
				nearest := max(from.Standing, b.Nearest())
				if s.known[leadKey{place{side, b.At, target}, nearest}] {
					continue
				}
				if !changed && (!mayBeReached(b, nearest) || s.sides[side].headers.Isolated(b)) {
					continue
				}
				ways := b.Ways(from.Assume)
				key := leadKey{place{side, b.At, target}, max(from.Standing, ways[0].Standing)}
				switch {
				case s.known[key], !changed && !mayBeReached(b, key.standing):
				case key.standing != cpp.Open && !slices.Contains(s.judged, target):
				case key.standing == cpp.Dead && b.Empty():
				default:
					s.addLeads(key, ways, changed, edited[b.Own], b.Empty())
					if key.standing == cpp.OptIn {
						wanted = slices.AppendSeq(wanted, maps.Keys(ways[0].Assume))
					}
				}
			}
		}
	}
	if from.Standing <= cpp.Dialect {
		for _, target := range targets {
			s.addDisagreements(from, both, target, edited)
		}
	}
}

// mayBeReached reports whether a change elsewhere could count in an unchanged branch.
func mayBeReached(b cheader.Branch, standing cpp.Standing) bool {
	return standing == cpp.Open || standing == cpp.Dialect && b.Shapes()
}

func (s *search) addLeads(key leadKey, ways []cpp.Way, changed, edited, empty bool) {
	s.known[key] = true
	// An edited condition may differ from the old one in just one of its ways.
	always := edited && key.standing <= cpp.Dialect
	if !always {
		ways = ways[:1]
	}
	for _, way := range ways {
		way.Standing = key.standing
		l := &lead{place: key.place, Way: way, changed: changed, edited: edited && !empty, always: always, alone: always || changed && key.standing != cpp.Open}
		s.pending, s.leads = append(s.pending, l), append(s.leads, l)
	}
}

// differing returns the signatures that the two sides do not have equally often.
func differing(both pair[readings], targets []*spec.Target, of func(cheader.Branch) cpp.Signature) map[cpp.Signature]bool {
	type occurrence struct {
		at        clex.Offset
		signature cpp.Signature
	}
	balance := map[cpp.Signature]int{}
	for side, weight := range []int{-1, 1} {
		counted := map[occurrence]bool{}
		for _, target := range targets {
			for _, b := range both[side][target].Skipped {
				if o := (occurrence{b.At, of(b)}); !counted[o] {
					counted[o] = true
					balance[o.signature] += weight
				}
			}
		}
	}
	differs := map[cpp.Signature]bool{}
	for signature, n := range balance {
		differs[signature] = n != 0
	}
	return differs
}

func (s *search) followAlone(l *lead) {
	s.pending = slices.DeleteFunc(s.pending, func(other *lead) bool { return other == l })
	targets := s.sides[newer].targets
	if l.Standing > cpp.Dialect {
		targets = []*spec.Target{l.target}
	}
	key := fmt.Sprint(l.Assume, l.Standing, targets)
	if err, tried := s.tried[key]; tried || l.Standing > cpp.Dialect && s.notes == maxNoteReadings {
		l.err = err
		return
	}
	if l.Standing > cpp.Dialect {
		s.notes++
	}
	var found []diff.Finding
	found, l.err = s.visit(l.Way, targets, true)
	s.tried[key] = l.err
	s.addUnder(l.Way, found)
}

// followTogether turns, in one reading, all the unchanged conditions that agree with first.
// Mostly that shows nothing new. If it does, each is then turned alone, to learn which it was.
func (s *search) followTogether(first *lead) {
	way := cpp.Way{Assume: cpp.Assumptions{}, Standing: first.Standing}
	maps.Copy(way.Assume, first.Assume)
	var together []*lead
	careful := s.work < maxCarefulWork
	for _, l := range s.pending {
		if (l == first || !l.stuck && (!l.alone || !careful)) && l.Standing == way.Standing && l.Assume.AgreesWith(way.Assume) {
			together = append(together, l)
			maps.Copy(way.Assume, l.Assume)
		}
	}
	targets := slices.DeleteFunc(slices.Clone(s.sides[newer].targets), func(t *spec.Target) bool {
		return !slices.ContainsFunc(together, func(l *lead) bool { return l.target == t })
	})
	found, err := s.visit(way, targets, false)
	s.tried[fmt.Sprint(len(s.tried))] = err
	found = slices.DeleteFunc(s.unseen(found), func(f diff.Finding) bool { return careful && !counts(f, way) })
	s.joint = append(s.joint, func() { s.addUnder(way, found) })
	stuck := !slices.ContainsFunc(together, s.reached)
	for _, l := range together {
		l.always = careful && len(found) > 0 && len(together) <= maxToldApart
		l.alone, l.stuck = l.always || stuck, stuck
	}
	if careful {
		s.followWithEdits(way, targets)
	}
}

// followWithEdits also enters the edited branches, since an edit may break only along with another condition.
func (s *search) followWithEdits(from cpp.Way, targets []*spec.Target) {
	way := cpp.Way{Assume: maps.Clone(from.Assume), Standing: from.Standing}
	for _, l := range s.leads {
		if l.changed && l.Standing <= way.Standing && l.Assume.AgreesWith(way.Assume) {
			maps.Copy(way.Assume, l.Assume)
		}
	}
	if len(way.Assume) > len(from.Assume) {
		found, _ := s.visit(way, targets, false) // each branch reports its own error
		found = slices.DeleteFunc(found, func(f diff.Finding) bool { return !counts(f, way) })
		s.joint = append(s.joint, func() { s.addUnder(way, found) })
	}
}

// visit compares the sides under a way's assumptions. Where they make a compiler stop, no build
// has them; that settles the branches on the way only if they were turned alone.
func (s *search) visit(way cpp.Way, targets []*spec.Target, alone bool) (found []diff.Finding, err error) {
	both, err := s.read(cheader.Assumed{Macros: way.Assume}, targets)
	if err != nil {
		return nil, err
	}
	accepted := targets
	if way.Standing <= cpp.Dialect && len(s.accepting(pair[readings]{s.sides[older].usual, s.sides[newer].usual}, s.sides[newer].targets)) > 0 {
		accepted = s.accepting(both, targets)
		found = slices.DeleteFunc(s.refusals(both), func(f diff.Finding) bool { return f.Rule != targetDropped })
	}
	unusual := s.unusual(both, accepted)
	changes := s.changes(both, unusual)
	if way.Standing == cpp.Open || way.Standing == cpp.Dialect && s.work < maxCarefulWork {
		changes = s.withOtherSizes(changes, way.Assume, both, unusual)
	}
	settled := targets
	if !alone {
		settled = slices.DeleteFunc(slices.Clone(targets), func(t *spec.Target) bool { return slices.Contains(s.judged, t) && !slices.Contains(accepted, t) })
	}
	s.record(way, both, settled)
	s.discover(way, both, accepted)
	return slices.Concat(changes, s.unmodelled(both, unusual), found), nil
}

// reportUnreached names the branches that should have been judged and were not.
func (s *search) reportUnreached() {
	reported := map[place]bool{}
	for _, l := range s.leads {
		unfinished := l.Standing == cpp.Open && slices.Contains(s.pending, l)
		if !unfinished && (!l.edited || s.reached(l)) || reported[place{side: l.side, at: l.at}] {
			continue
		}
		reported[place{side: l.side, at: l.at}] = true
		condition := l.Assume.String()
		f := s.about(cannotJudge, l.side, l.at, "#if", "this branch changed, and no assumption that was tried enters it")
		switch {
		case l.err != nil:
			f.Message = fmt.Sprintf("this branch changed, and cannot be read: %v", l.err)
		case unfinished:
			f.Message = fmt.Sprintf("more than %d conditions hang on headers that were not read; make those available with -I, or settle macros with -D", maxReadings)
			s.addUnder(l.Way, []diff.Finding{f})
			continue
		case l.Standing > cpp.Dialect && s.notes == maxNoteReadings, s.work >= maxWork:
			f.Message = "this branch changed, and was not read"
		}
		f.Subject, f.Condition = condition, condition
		if l.Standing != cpp.Open {
			f = asNote(f, l.Way)
		}
		s.add(s.unseen([]diff.Finding{f})...)
	}
}
