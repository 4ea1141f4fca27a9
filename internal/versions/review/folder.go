package review

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"abikit/internal/clex"
	"abikit/internal/spec"
	"abikit/internal/versions/diff"
)

// A folder is not read as one, since its headers may clash, or refuse different
// targets. It is compared in units, each of which starts from a top header: one
// that no other includes.

// unit is the keys of headers that are read together.
type unit []string

// folders compares two sides unit by unit.
type folders struct {
	diff.Options
	before, after *outline

	units   []unit
	reports []*diff.Report // parallel to units; nil until compared
}

func compareFolders(opts diff.Options, before, after *headerSide) (parts []*diff.Report, more []diff.Finding, err error) {
	c := &folders{Options: opts}
	c.before, c.after, err = both(before.outline, after.outline)
	if err != nil {
		return nil, nil, err
	}
	keys := c.after.tops()
	for _, key := range c.before.tops() {
		if after.names[key] == "" {
			keys = append(keys, key)
		}
	}
	// What a top header includes only in a comment or a dead branch is left for a later round.
	for done := map[string]bool{}; ; keys = nil {
		if keys == nil {
			keys = c.unreached(done)
			if keys == nil {
				break
			}
		}
		for _, key := range keys {
			c.units, c.reports, done[key] = append(c.units, unit{key}), append(c.reports, nil), true
		}
		if err := c.compare(); err != nil {
			return nil, nil, err
		}
	}
	c.joinMoves()
	err = c.compare()
	return c.reports, c.lostHeaders(), err
}

// unreached returns the next headers to start from, of those that no unit has read.
func (c *folders) unreached(done map[string]bool) (keys []string) {
	for _, o := range []*outline{c.after, c.before} {
		covered := map[string]bool{}
		for _, key := range slices.Concat(o.tops(), slices.Sorted(maps.Keys(o.names))) {
			if name := o.names[key]; !done[key] && !covered[key] && !o.excluded(name) && !o.reached(name) && !slices.Contains(keys, key) {
				keys = append(keys, key)
				o.reach(key, covered)
			}
		}
	}
	return keys
}

// compare fills in the missing reports.
func (c *folders) compare() error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	errs := make([]error, len(c.units))
	for i, u := range c.units {
		if c.reports[i] == nil {
			group.Go(func() error {
				c.reports[i], errs[i] = c.compareUnit(u)
				return nil
			})
		}
	}
	group.Wait()
	return errors.Join(errs...)
}

func (c *folders) compareUnit(u unit) (*diff.Report, error) {
	oldNames, newNames := c.before.namesOf(u, c.after), c.after.namesOf(u, c.before)
	report, err := compareHeaders(c.Options, c.before.headerSide, c.after.headerSide, oldNames, newNames)
	if err == nil {
		return report, nil
	}
	o := c.after
	if o.names[u[0]] == "" {
		o = c.before
	}
	name := o.names[u[0]]
	// A folder may hold C++ or a fragment, which is no matter while it is unchanged.
	// What it includes is then read some other way.
	if len(u) == 1 && c.unchanged(u[0]) && c.before.unreadable(oldNames) {
		c.before.forget(oldNames)
		c.after.forget(newNames)
		reason, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "in "+c.before.label+":\n"), "\n")
		return &diff.Report{Findings: []diff.Finding{{
			Rule: diff.RuleByID("not-reviewed"), Subject: name, New: spec.Pos{File: name},
			Message: fmt.Sprintf("%s is unchanged, and was not reviewed: %s", name, reason),
		}}}, nil
	}
	return nil, fmt.Errorf("%w\n  to leave the header out, pass --exclude %s", err, o.tree.Local(name))
}

func (c *folders) unchanged(key string) bool {
	before, oldErr := c.before.tree.ReadFile(c.before.names[key])
	after, newErr := c.after.tree.ReadFile(c.after.names[key])
	return oldErr == nil && newErr == nil && slices.EqualFunc(clex.Tokens(string(before)), clex.Tokens(string(after)), sameText)
}

func sameText(a, b clex.Token) bool { return a.Text == b.Text }

// joinMoves makes one unit of any that lost a name and any that gained it, so
// that a declaration which moved to another header is held against its old self.
func (c *folders) joinMoves() {
	gained := map[string][]int{}
	for i, report := range c.reports {
		for _, f := range report.Findings {
			if f.Old.File == "" && f.Rule.Verdict == diff.Additive {
				gained[f.Subject] = append(gained[f.Subject], i)
			}
		}
	}
	leader := make([]int, len(c.units))
	for i := range leader {
		leader[i] = i
	}
	join := func(a, b int) {
		from, into := max(leader[a], leader[b]), min(leader[a], leader[b])
		for i := range leader {
			if leader[i] == from {
				leader[i] = into
			}
		}
	}
	for i, report := range c.reports {
		for _, f := range report.Findings {
			for _, subject := range append([]string{f.Subject}, f.Also...) {
				if to := gained[subject]; f.New.File == "" && to != nil {
					join(i, to[0])
				}
			}
		}
	}
	joined := map[int]unit{}
	for i, u := range c.units {
		joined[leader[i]] = append(joined[leader[i]], u...)
	}
	for i, report := range c.reports {
		u := joined[leader[i]]
		if len(u) == 1 {
			continue
		}
		// What changed in place stands, in case the joined headers clash and hide it.
		report.Findings = slices.DeleteFunc(report.Findings, func(f diff.Finding) bool {
			return f.Old.Line == 0 || f.New.Line == 0 || f.Rule.Verdict < diff.Unknown
		})
		if len(report.Findings) == 0 {
			report.Steps = nil
		}
		if leader[i] == i {
			c.units, c.reports = append(c.units, u), append(c.reports, nil)
		}
	}
}

// lostHeaders reports the files that source can no longer include.
func (c *folders) lostHeaders() (lost []diff.Finding) {
	for _, key := range slices.Sorted(maps.Keys(c.before.names)) {
		if name := c.before.names[key]; c.after.names[key] == "" && !c.before.excluded(name) {
			lost = append(lost, diff.Finding{
				Rule: diff.RuleByID("name-removed"), Subject: key, Message: "the header " + key + " is gone", Old: spec.Pos{File: name},
			})
		}
	}
	return lost
}
