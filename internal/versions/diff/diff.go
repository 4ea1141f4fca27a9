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

	"abikit/internal/spec"
	"abikit/internal/versions/diff/internal/code"
)

// Side is one of the two things compared.
type Side struct {
	Label string // as the user would name it
	Spec  *spec.Spec
	API   string // if set, the only API under review; the others just lend types

	// Headers takes the place of Spec for C text, which may declare something
	// else on each target. Targets that it lacks are left out.
	Headers map[*spec.Target]*spec.Spec

	only map[string]bool // if set, the APIs of the one major that is compared now
}

func (s Side) isHeader() bool { return s.Headers != nil }

func (s Side) model(t *spec.Target) *spec.Spec {
	if s.isHeader() {
		return s.Headers[t]
	}
	return s.Spec
}

// Options say what a comparison covers, and what it accepts.
type Options struct {
	Targets []*spec.Target // nil for every target
	Waivers []spec.Waiver  // apply along with those that the new side's spec states

	// Amend, if set, may add to the changes before versions and waivers are judged.
	Amend func(changes []Finding) []Finding

	// Exclude reports whether a file promises nothing. What other files use of it
	// is still judged.
	Exclude func(file string) bool

	// RequireBump makes an addition fail the review unless a version went up.
	RequireBump bool
}

// Compare reports what changed from before to after, on every target.
func Compare(before, after Side, waivers ...spec.Waiver) *Report {
	return Options{Waivers: waivers}.Compare(before, after)
}

// Compare reports what changed from before to after.
func (o Options) Compare(before, after Side) *Report {
	if o.Targets == nil {
		o.Targets = spec.AllTargets
	}
	report := o.compareAsGiven(before, after)
	if report.Verdict() <= Additive {
		return report
	}
	// What was never released may still change, so only a release can be broken.
	if released, ok := withoutUnreleased(before); ok {
		return o.compareAsGiven(released, after)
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

func (o Options) compareAsGiven(before, after Side) *Report {
	report := &Report{Old: before.Label, New: after.Label, requireBump: o.RequireBump}
	var apis []apiPair
	report.Findings, apis = o.changes(before, after)
	if o.Amend != nil {
		report.Findings = o.Amend(report.Findings)
	}
	for _, pair := range apis {
		report.Findings = append(report.Findings, pair.versionFindings(report.Findings, o.RequireBump)...)
	}
	report.Findings = fold(report.Findings)
	report.waive(apis, o.Waivers)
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
	unreadable map[string]*spec.Unsupported

	depth int // of the types being compared, which may lead back to themselves

	// What has been found so far, for the sake of all that depends on it.
	changes     code.Changes
	failing     map[string]bool     // names for which a finding stops the release
	stepped     map[string]upstream // versions, counts and masks that have moved
	versionRose bool
	fates       map[string]upstream
	texts       []func()    // comparisons of C text, which wait for the types and values
	followers   [][2]*value // constants that have another value with the same definition
	unchanged   []textPair  // definitions that mean the same by themselves

	findings []Finding
}

func (o Options) compareOn(target *spec.Target, before, after Side, in index) *comparison {
	c := &comparison{
		target:  target,
		apis:    in.apis,
		old:     &scope{layout: spec.NewLayout(target), names: in.old},
		new:     &scope{layout: spec.NewLayout(target), names: in.new},
		specs:   !before.isHeader() && !after.isHeader(),
		headers: before.isHeader() && after.isHeader(),
		partner: map[spec.Decl]spec.Decl{},
		claimed: map[spec.Decl]bool{},
		structs: map[*spec.Struct]*structPair{},
		alike:   map[[2]*spec.Struct]bool{},
		settled: map[string]bool{},
		changes: code.Changes{Renamed: map[string]string{}, Values: map[string]bool{}, Members: map[string]bool{}, Last: map[string]string{}, Appended: map[[2]int]bool{}},
		failing: map[string]bool{},
		stepped: map[string]upstream{},
		fates:   map[string]upstream{},
	}
	c.pairTypes()
	c.compareValues()
	c.compareDecls()
	c.compareDependents()
	c.blameFiles()
	c.exclude(o.Exclude)
	c.findings = slices.DeleteFunc(c.findings, func(f Finding) bool { return !c.pairNamed(f.API).supports(target) })
	return c
}

// site is the subject of a finding on both sides. Either item may be nil.
type site struct {
	api, subject string
	old, new     *spec.Item

	cause, guess string    // as a [Finding] has them
	texts        [2]string // old and new
}

// within returns the site of a member of s.
func (s site) within(name string, before, after *spec.Item) site {
	return site{api: s.api, subject: s.subject + "." + name, old: before, new: after}
}

func (c *comparison) report(rule *Rule, at site, format string, args ...any) {
	f := Finding{Rule: rule, API: at.api, Subject: at.subject, Message: fmt.Sprintf(format, args...)}
	f.Cause, f.OldText, f.NewText, f.alike = at.cause, at.texts[0], at.texts[1], at.cause != ""
	if !c.specs {
		f.Guess = at.guess
	}
	if rule.Verdict > Source {
		c.failing[at.subject] = true
	} else if rule == renamed && at.old != nil && at.new != nil {
		c.changes.Renamed[at.old.Name] = at.new.Name
	}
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
