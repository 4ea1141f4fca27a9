package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/spec"
	"abikit/internal/versions/diff"
	"abikit/internal/versions/headers"
)

// comparison is the review of two places, the old one first.
type comparison struct {
	*Reviewer
	places  [2]*place
	headers [2]*headerSide // nil for a spec
}

func (c *comparison) run() (*diff.Report, error) {
	open := func(i int) func() (*headerSide, error) {
		return func() (*headerSide, error) {
			if c.places[i].isSpec() {
				return nil, nil
			}
			return c.openHeaders(c.places[i], i == 0)
		}
	}
	before, after, err := both(open(0), open(1))
	if err != nil {
		return nil, err
	}
	c.headers = [2]*headerSide{before, after}
	opts := c.options()
	if c.Exclude != nil {
		opts.Exclude = c.excluded
	}
	if before == nil || after == nil {
		return c.withSpec(opts)
	}

	var parts []*diff.Report
	var more []diff.Finding
	if before.oneNamed || after.oneNamed {
		parts = make([]*diff.Report, 1)
		oldNames, newNames, namesErr := both(before.asOne, after.asOne)
		err = namesErr
		if err == nil {
			parts[0], err = compareHeaders(opts, before, after, oldNames, newNames)
		}
	} else {
		parts, more, err = compareFolders(opts, before, after)
	}
	if err != nil {
		return nil, err
	}
	for _, s := range c.headers {
		if !s.declares.Load() {
			return nil, fmt.Errorf("%s %w", s.label, headers.ErrNothing)
		}
	}
	notes, err := c.doubts()
	if err != nil {
		return nil, err
	}
	report := parts[0]
	more = append(more, notes...)
	if len(parts) > 1 || len(more) > 0 {
		report = opts.Merge(parts, more...)
	}
	report.Old, report.New = before.label, after.label
	return placed(report, before.tree.Place, after.tree.Place), nil
}

// excluded reports whether a file of either side promises nothing.
func (c *comparison) excluded(name string) bool {
	sides := slices.DeleteFunc(slices.Clone(c.headers[:]), func(s *headerSide) bool { return s == nil || !s.tree.IsFile(name) })
	own := slices.DeleteFunc(slices.Clone(sides), func(s *headerSide) bool { return s.tree.Local(name) == "" })
	if len(own) > 0 {
		sides = own
	}
	return slices.ContainsFunc(sides, func(s *headerSide) bool { return s.excluded(name) })
}

// doubts fails if the wrong file may have been read. It notes what it cannot tell.
func (c *comparison) doubts() (notes []diff.Finding, err error) {
	for _, s := range slices.Backward(c.headers[:]) {
		var faults []string
		for _, finder := range s.finders {
			for _, d := range finder.Doubts(s.reached) {
				if d.Fix != "" {
					faults = append(faults, d.Message+"; "+d.Fix)
				} else if s == c.headers[1] {
					notes = append(notes, diff.Finding{Rule: diff.RuleByID("not-reviewed"), Subject: d.File, Message: d.Message, New: spec.Pos{File: d.File}})
				}
			}
		}
		slices.Sort(faults)
		if faults != nil { // the old side's would say the same
			const mostShown = 10
			faults = slices.Compact(faults)
			return nil, errors.New(strings.Join(faults[:min(len(faults), mostShown)], "\n"))
		}
	}
	slices.SortFunc(notes, func(a, b diff.Finding) int { return strings.Compare(a.Message, b.Message) })
	return notes, nil
}

// withSpec compares sides of which at least one is a spec.
func (c *comparison) withSpec(opts diff.Options) (*diff.Report, error) {
	load := func(i int) func() (side, error) {
		return func() (side, error) {
			s := c.headers[i]
			if s == nil {
				return c.openSpec(c.places[i])
			}
			names, err := s.asOne()
			if err != nil {
				return side{}, err
			}
			read, err := s.read(names)
			return side{read, s.tree.Place}, err
		}
	}
	before, after, err := both(load(0), load(1))
	if err != nil {
		return nil, err
	}
	for _, pair := range [][2]side{{before, after}, {after, before}} {
		if api, other := pair[0].API, pair[1]; api != "" && other.Spec != nil && other.Spec.API(api) == nil && (other.API != "" || len(other.Spec.APIs) > 1) {
			return nil, fmt.Errorf("%s is a release of %s, which %s does not hold", pair[0].Label, api, other.Label)
		}
	}
	return placed(opts.Compare(before.Side, after.Side), before.place, after.place), nil
}
