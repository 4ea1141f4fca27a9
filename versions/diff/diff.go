// Package diff judges the change between two models of a C ABI.
//
// [Compare] pairs old declarations with new ones, applies the [Rules] of
// size-prefixed ABIs on every target, and returns a plain, sorted [Report] in
// which one cause is one finding. Printing is another package's job.
// docs/release-review.md defines "compatible" and lists the blind spots.
package diff

import (
	"fmt"
	"slices"
	"sync"

	"abikit/spec"
)

// Side is one of the two things compared.
type Side struct {
	Label string // as the user would name it
	Spec  *spec.Spec
	API   string // if set, the only API under review; the others just lend types

	// Headers takes the place of Spec for C text, which may declare something
	// else on each target.
	Headers map[*spec.Target]*spec.Spec
}

func (s Side) isHeader() bool { return s.Headers != nil }

func (s Side) model(t *spec.Target) *spec.Spec {
	if s.isHeader() {
		return s.Headers[t]
	}
	return s.Spec
}

// Compare reports what changed from before to after. The waivers apply along
// with those that after's spec states.
func Compare(before, after Side, waivers ...spec.Waiver) *Report {
	report := compareAsGiven(before, after, waivers)
	if report.Verdict() <= Additive {
		return report
	}
	// What was never released may still change, so only a release can be broken.
	if released, ok := withoutUnreleased(before); ok {
		return compareAsGiven(released, after, waivers)
	}
	return report
}

func withoutUnreleased(side Side) (released Side, changed bool) {
	if side.isHeader() {
		return side, false
	}
	released = side
	for _, api := range side.Spec.APIs {
		current := released.Spec.API(api.Name)
		if current != nil && frozen(api) && api.Unreleased() && api.Released.Major == api.Version.Major {
			released.Spec, changed = released.Spec.At(current, api.Released), true
		}
	}
	released.Label += " as released"
	return released, changed
}

func compareAsGiven(before, after Side, waivers []spec.Waiver) *Report {
	runs := make([]*comparison, len(spec.Targets))
	var wg sync.WaitGroup
	for i, target := range spec.Targets {
		wg.Go(func() { runs[i] = compareOn(target, before, after) })
	}
	wg.Wait()

	report := &Report{Old: before.Label, New: after.Label, Findings: mergeTargets(runs), Tables: mergeTables(runs)}
	apis := runs[0].apis
	for _, pair := range apis {
		report.Findings = append(report.Findings, pair.versionFindings(report.Findings)...)
	}
	report.waive(apis, waivers)
	for _, pair := range apis {
		report.Steps = append(report.Steps, pair.step(report.Findings))
	}
	report.sort()
	return report
}

// comparison is the work for one target.
type comparison struct {
	target   *spec.Target
	old, new *scope
	apis     []apiPair
	specs    bool // both sides are specs, so a default is a statement too
	headers  bool // both are C text

	partner map[spec.Decl]spec.Decl // an old struct or enum to its new self
	claimed map[spec.Decl]bool      // the new ones that have an old self
	structs map[*spec.Struct]*structPair
	alike   map[[2]*spec.Struct]bool
	uses    map[*spec.Struct][]use
	settled map[string]bool // new names that a finding has already accounted for

	newAliases map[string][]*spec.Alias // by type; candidates for a rename

	findings []Finding
	tables   []Table
}

func compareOn(target *spec.Target, before, after Side) *comparison {
	c := &comparison{
		target:  target,
		specs:   !before.isHeader() && !after.isHeader(),
		headers: before.isHeader() && after.isHeader(),
		partner: map[spec.Decl]spec.Decl{},
		claimed: map[spec.Decl]bool{},
		structs: map[*spec.Struct]*structPair{},
		alike:   map[[2]*spec.Struct]bool{},
		settled: map[string]bool{},
	}
	c.openScopes(before, after)
	c.pairTypes()
	c.compareValues()
	c.compareDecls()
	return c
}

// site is the subject of a finding on both sides. Either item may be nil.
type site struct {
	api, subject string
	old, new     *spec.Item
}

// within returns the site of a member of s.
func (s site) within(name string, before, after *spec.Item) site {
	return site{s.api, s.subject + "." + name, before, after}
}

func (c *comparison) report(rule *Rule, at site, format string, args ...any) {
	f := Finding{Rule: rule, API: at.api, Subject: at.subject, Message: fmt.Sprintf(format, args...)}
	if at.old != nil {
		f.Old = at.old.Pos
	}
	if at.new != nil {
		f.New = at.new.Pos
	}
	if at.old == nil && at.new != nil {
		f.Doc, f.since = at.new.Doc, at.new.Since
	}
	c.findings = append(c.findings, f)
}

// mergeTargets makes one finding of what several targets found. A subject that
// fares differently from target to target keeps its worst fate.
func mergeTargets(runs []*comparison) []Finding {
	var merged []Finding
	bySubject := map[string][]int{}
	for _, run := range runs {
		for _, f := range run.findings {
			target := run.target.Name
			others := bySubject[f.Subject]
			i := slices.IndexFunc(others, func(i int) bool {
				return merged[i].Rule == f.Rule && !slices.Contains(merged[i].Targets, target)
			})
			if i < 0 {
				i, others = len(others), append(others, len(merged))
				merged, bySubject[f.Subject] = append(merged, f), others
			}
			merged[others[i]].Targets = append(merged[others[i]].Targets, target)
		}
	}
	var kept []Finding
	for _, f := range merged {
		outranked := slices.ContainsFunc(bySubject[f.Subject], func(i int) bool {
			shared := slices.ContainsFunc(merged[i].Targets, func(t string) bool { return slices.Contains(f.Targets, t) })
			return !shared && merged[i].Rule.Verdict > f.Rule.Verdict
		})
		if len(f.Targets) == len(runs) {
			f.Targets = nil
		}
		if !outranked {
			kept = append(kept, f)
		}
	}
	return kept
}

// mergeTables shows each struct once, on the first target where it changed.
func mergeTables(runs []*comparison) []Table {
	var tables []Table
	shown := map[string]bool{}
	for _, run := range runs {
		for _, t := range run.tables {
			if !shown[t.Name] {
				tables, shown[t.Name] = append(tables, t), true
			}
		}
	}
	return tables
}
