package review

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/spec"
	"abikit/versions/diff"
	"golang.org/x/sync/errgroup"
)

// A folder is not read as one, since its headers may clash, or refuse different
// targets. It is compared in units, each of which starts from a top header: one
// that no other includes.

// unit is the keys of headers that are read together.
type unit []string

// outline is what a glance at a side's headers shows, without obeying a condition.
type outline struct {
	*headerSide
	includes  map[string][]string // by key
	versioner string              // the key of the header that defines the version macros of the settings
}

func (s *headerSide) outline() (*outline, error) {
	o, keys := &outline{headerSide: s, includes: map[string][]string{}}, map[string]string{}
	for key, name := range s.names {
		keys[name] = key
	}
	version := s.settings.Version
	for _, key := range slices.Sorted(maps.Keys(s.names)) {
		name := s.names[key]
		data, err := s.tree.ReadFile(name)
		if err != nil {
			return nil, err
		}
		find := s.tree.Finder([]string{name}, s.settings.IncludeDirs, s.excluded).Options(nil).Find
		for line := range bytes.Lines(data) {
			if !bytes.HasPrefix(bytes.TrimLeft(line, " \t\ufeff"), []byte("#")) {
				continue
			}
			switch tokens := clex.Tokens(string(line)); {
			case len(tokens) < 3:
			case tokens[1].Text == "include":
				spelled := clex.Spell(tokens[2:])
				found, _ := find(strings.Trim(spelled, `"<>`), spelled[0] == '"', name) // reading will meet the same error
				if included, ok := keys[found]; ok && included != key {
					o.includes[key] = append(o.includes[key], included)
				}
			case tokens[1].Text == "define" && (tokens[2].Text == version.Major || tokens[2].Text == version.Packed):
				o.versioner = key
			}
		}
	}
	return o, nil
}

// tops returns the keys of the headers under review that no other of them includes.
func (o *outline) tops() []string {
	included := map[string]bool{}
	for key, includes := range o.includes {
		for _, other := range includes {
			included[other] = included[other] || !o.excluded(o.names[key])
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.names)), func(key string) bool { return included[key] || o.excluded(o.names[key]) })
}

// reach adds to seen the header of that key, and all that it includes.
func (o *outline) reach(key string, seen map[string]bool) {
	if !seen[key] && o.names[key] != "" {
		seen[key] = true
		for _, included := range o.includes[key] {
			o.reach(included, seen)
		}
	}
}

// namesOf returns the headers to read for a unit. They take in what the unit
// includes on the other side only, which has not come or gone for that.
func (o *outline) namesOf(u unit, other *outline) []string {
	theirs := map[string]bool{}
	for _, key := range u {
		other.reach(key, theirs)
	}
	var names []string
	ours := map[string]bool{}
	for _, key := range slices.Concat(u, slices.Sorted(maps.Keys(theirs)), []string{o.versioner}) {
		if !ours[key] && o.names[key] != "" {
			names = append(names, o.names[key])
			o.reach(key, ours)
		}
	}
	return names
}

// asOne returns the headers to read if the side must be one model.
func (s *headerSide) asOne() ([]string, error) {
	if s.oneNamed {
		return []string{s.names[""]}, nil
	}
	o, err := s.outline()
	if err != nil {
		return nil, err
	}
	return o.namesOf(slices.Concat(o.tops(), slices.Sorted(maps.Keys(o.names))), o), nil
}

// folders compares two sides unit by unit.
type folders struct {
	diff.Options
	before, after *outline

	units   []unit
	reports []*diff.Report // parallel to units; nil until compared
}

func compareFolders(opts diff.Options, before, after *headerSide) (parts []*diff.Report, more []diff.Finding, err error) {
	c := &folders{Options: opts}
	if c.before, c.after, err = both(before.outline, after.outline); err != nil {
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
			if keys = c.unreached(done); keys == nil {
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
	// A folder may hold C++ or a fragment. That is no matter while no text that it leads to has changed.
	if c.unchanged(u) {
		reason, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "in "+c.before.label+":\n"), "\n")
		return &diff.Report{Findings: []diff.Finding{{
			Rule: diff.RuleByID("not-reviewed"), Subject: name, New: spec.Pos{File: name},
			Message: fmt.Sprintf("%s is unchanged, and was not reviewed: %s", name, reason),
		}}}, nil
	}
	return nil, fmt.Errorf("%w\n  to leave the header out, pass --exclude %s", err, o.tree.Local(name))
}

func (c *folders) unchanged(u unit) bool {
	keys := map[string]bool{}
	for _, key := range u {
		keys[key] = false
		c.after.reach(key, keys)
	}
	for key := range keys {
		before, oldErr := c.before.tree.ReadFile(c.before.names[key])
		after, newErr := c.after.tree.ReadFile(c.after.names[key])
		if oldErr != nil || newErr != nil || !slices.EqualFunc(clex.Tokens(string(before)), clex.Tokens(string(after)), sameText) {
			return false
		}
	}
	return true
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
	for i, report := range c.reports {
		for _, f := range report.Findings {
			if to := gained[f.Subject]; f.New.File == "" && to != nil && leader[to[0]] != leader[i] {
				from, into := max(leader[i], leader[to[0]]), min(leader[i], leader[to[0]])
				for j := range leader {
					if leader[j] == from {
						leader[j] = into
					}
				}
			}
		}
	}
	for i := len(c.units) - 1; i >= 0; i-- {
		if into := leader[i]; into != i {
			c.units[into], c.reports[into] = append(c.units[into], c.units[i]...), nil
			c.units, c.reports = slices.Delete(c.units, i, i+1), slices.Delete(c.reports, i, i+1)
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
