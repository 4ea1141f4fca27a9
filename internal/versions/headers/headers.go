// Package headers reviews one set of C headers against another, and accounts
// for every token that changed between them.
//
// Package diff compares what each target's compiler would see. That leaves out
// the branches that no target takes, and rests on guesses about what no header
// declares. So both sides are read again with such a condition turned round,
// or with other sizes assumed, and what those comparisons add is merged in.
package headers

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/versions/diff"
)

// Source names the headers of one side, which are read as one translation unit.
type Source struct {
	Label   string
	Paths   []string // none for a side that has nothing
	Options cheader.Options

	// Prepare, if set, may replace each model before it is compared.
	Prepare func(*spec.Spec) (*spec.Spec, error)
}

// Side is a [Source] that has been read.
type Side struct {
	source   Source
	headers  *cheader.Headers
	targets  []*spec.Target
	usual    readings                  // with nothing assumed
	prepared map[*spec.Spec]*spec.Spec // the usual models
}

// readings holds what a side declares on some targets, under one set of assumptions.
type readings map[*spec.Target]*cheader.Reading

// ErrNothing is the error for headers that declare nothing on any target.
var ErrNothing = errors.New("declares nothing that can be reviewed; is it a C header, and does it need a -D?")

// Read reads a side for the targets in review.
func Read(source Source, targets []*spec.Target) (*Side, error) {
	s := &Side{source: source, headers: cheader.Open(source.Paths, source.Options), targets: targets}
	usual, err := s.read(cheader.Assumed{}, targets)
	if err != nil {
		return nil, err
	}
	for _, r := range usual {
		if len(source.Paths) == 0 || DeclaresSomething(r.Spec) || slices.ContainsFunc(r.Skipped, mayCount) {
			s.usual = usual
			return s, nil
		}
	}
	s.usual = usual
	return s, ErrNothing // it may still be compared, as one of several
}

// DeclaresSomething reports whether a model holds more than what is unsupported.
func DeclaresSomething(model *spec.Spec) bool {
	return slices.ContainsFunc(model.APIs, func(api *spec.API) bool {
		return slices.ContainsFunc(api.Decls, func(d spec.Decl) bool {
			_, unsupported := d.(*spec.Unsupported)
			return !unsupported
		})
	})
}

func (s *Side) read(assumed cheader.Assumed, targets []*spec.Target) (readings, error) {
	all := readings{}
	if len(s.source.Paths) == 0 {
		for _, target := range targets {
			all[target] = &cheader.Reading{Spec: &spec.Spec{APIs: []*spec.API{{}}}}
		}
		return all, nil
	}
	list, err := s.headers.Read(assumed, targets...)
	if err != nil {
		return nil, err
	}
	prepared := map[*spec.Spec]*spec.Spec{}
	maps.Copy(prepared, s.prepared)
	if s.prepared == nil {
		s.prepared = prepared
	}
	for i, r := range list {
		if s.source.Prepare != nil {
			if prepared[r.Spec] == nil {
				prepared[r.Spec], err = s.source.Prepare(r.Spec)
				if err != nil {
					return nil, err
				}
			}
			r.Spec = prepared[r.Spec]
		}
		all[targets[i]] = r
	}
	return all, nil
}

// pair holds a value for the old side and one for the new.
type pair[T any] [2]T

const (
	older = 0
	newer = 1
)

// review is the state of one comparison.
type review struct {
	options diff.Options
	sides   pair[*Side]
	judged  []*spec.Target // those that neither side refuses

	findings []diff.Finding
	seen     map[findingKey]bool
	resized  map[restingKey]bool
	work     int // the tokens that were read again
}

// Compare reports what changed between two sides that were read for the same targets.
func Compare(options diff.Options, before, after *Side) *diff.Report {
	r := &review{options: options, sides: pair[*Side]{before, after}, seen: map[findingKey]bool{}, resized: map[restingKey]bool{}}
	usual := pair[readings]{before.usual, after.usual}
	r.judged = r.accepted(usual)
	options.Targets = r.judged
	options.Amend = func(found []diff.Finding) []diff.Finding {
		r.add(r.withOtherSizes(found, nil, usual, r.judged)...)
		r.add(r.unseen(r.unmodelled(usual, r.judged))...)
		r.add(r.refusals(usual)...)
		newSearch(r).run(usual)
		r.add(r.ignored(usual)...)
		return r.findings
	}
	return options.Compare(r.models(usual, older), r.models(usual, newer))
}

// read reads both sides again.
func (r *review) read(assumed cheader.Assumed, targets []*spec.Target) (both pair[readings], err error) {
	var errs pair[error]
	var reading sync.WaitGroup
	for i, side := range r.sides {
		reading.Go(func() { both[i], errs[i] = side.read(assumed, targets) })
	}
	reading.Wait()
	for _, readings := range both {
		for _, reading := range readings {
			r.work += reading.Tokens
		}
	}
	if errs[newer] != nil {
		return both, errs[newer]
	}
	return both, errs[older]
}

func (r *review) models(both pair[readings], side int) diff.Side {
	models := diff.Side{Label: r.sides[side].source.Label, Headers: map[*spec.Target]*spec.Spec{}}
	for target, reading := range both[side] {
		models.Headers[target] = reading.Spec
	}
	return models
}

// changes compares two readings.
func (r *review) changes(both pair[readings], targets []*spec.Target) []diff.Finding {
	if len(targets) == 0 {
		return nil
	}
	options := r.options
	options.Targets = targets
	found := options.Changes(r.models(both, older), r.models(both, newer))
	for i := range found {
		if found[i].Targets == nil && !slices.Equal(targets, r.judged) {
			found[i].Targets = namesOf(targets)
		}
	}
	return found
}

// unusual returns those of targets on which the models are not the ones that were judged first.
func (r *review) unusual(both pair[readings], targets []*spec.Target) []*spec.Target {
	return slices.DeleteFunc(slices.Clone(targets), func(t *spec.Target) bool {
		return slices.Contains(r.judged, t) &&
			both[older][t].Spec == r.sides[older].usual[t].Spec && both[newer][t].Spec == r.sides[newer].usual[t].Spec
	})
}

func namesOf(targets []*spec.Target) (names []string) {
	for _, target := range targets {
		names = append(names, target.Name)
	}
	return names
}
