package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/spec"
)

// apiPair is one API on both sides. One side is nil for an API that came or went.
type apiPair struct {
	name      string
	old, new  *spec.API
	oldIsSpec bool
	newIsSpec bool
}

func pairAPIs(before, after []*spec.API, oldIsHeader, newIsHeader bool) []apiPair {
	pair := func(a, b *spec.API) apiPair {
		p := apiPair{name: cmp.Or(b, a).Name, old: a, new: b, oldIsSpec: !oldIsHeader, newIsSpec: !newIsHeader}
		if newIsHeader && !oldIsHeader {
			p.name = a.Name
		}
		return p
	}
	if oldIsHeader || newIsHeader || len(before) == 1 && len(after) == 1 {
		// An API comes after those that it includes.
		var pairs []apiPair
		included := &spec.Spec{APIs: before[:len(before)-1]}
		for _, b := range after[:len(after)-1] {
			if a := included.API(b.Name); a != nil && oldIsHeader && newIsHeader {
				pairs = append(pairs, pair(a, b))
			}
		}
		return append(pairs, pair(before[len(before)-1], after[len(after)-1]))
	}
	var pairs []apiPair
	for _, b := range after {
		pairs = append(pairs, pair((&spec.Spec{APIs: before}).API(b.Name), b))
	}
	for _, a := range before {
		if (&spec.Spec{APIs: after}).API(a.Name) == nil {
			pairs = append(pairs, pair(a, nil))
		}
	}
	return pairs
}

func frozen(a *spec.API) bool { return a.Released != spec.Version{} }

// covers reports whether the old side has released minor v.
func (p apiPair) covers(v spec.Version) bool {
	return p.oldIsSpec && p.old != nil && frozen(p.old) && v != spec.Version{} && !p.old.Released.Before(v)
}

// versions returns the two sides' versions, or zero ones unless they number the same thing.
func (p apiPair) versions() (before, after spec.Version) {
	if p.old != nil {
		before = p.old.Version
	}
	if p.new != nil {
		after = p.new.Version
	}
	if p.oldIsSpec != p.newIsSpec && (p.old.MinorMacro != p.new.MinorMacro || p.old.MinorMacro == "") {
		return spec.Version{}, spec.Version{}
	}
	return before, after
}

func (p apiPair) step(findings []Finding) Step {
	step := Step{API: p.name}
	step.Old, step.New = p.versions()
	for _, f := range findings {
		switch {
		case f.API != p.name || f.Rule.Verdict == Same || f.Rule == deprecated:
		case f.Rule.Verdict == Breaking && f.Waived == "" && f.Rule != versionReused && f.Rule != versionLowered:
			step.Needed = MajorBump
		default:
			step.Needed = max(step.Needed, MinorBump)
		}
	}
	return step
}

// versionFindings holds the API's numbers against what else was found.
func (p apiPair) versionFindings(findings []Finding, requireBump bool) []Finding {
	var found []Finding
	report := func(rule *Rule, format string, args ...any) {
		f := Finding{Rule: rule, API: p.name, Subject: p.name, Message: fmt.Sprintf(format, args...)}
		if p.old != nil {
			f.Old = p.old.Pos
		}
		if p.new != nil {
			f.New = p.new.Pos
		}
		found = append(found, f)
	}
	switch {
	case p.old == nil:
		report(added, "API %s is new", p.name)
		return found
	case p.new == nil:
		report(apiRemoved, "API %s is gone", p.name)
		return found
	case p.oldIsSpec && p.newIsSpec:
		p.compareConventions(report)
		p.compareTargets(report)
	}

	before, after := p.versions()
	var additions, backdated []string
	var firstBackdated spec.Pos
	stamped := false
	for _, f := range findings {
		stamped = stamped || f.Rule == versionMoved && f.API == p.name
		if f.API == p.name && f.Rule.Verdict == Additive && f.Rule != deprecated && f.Rule != limitMoved && f.Rule != extended {
			additions = append(additions, f.Subject)
			if p.newIsSpec && p.covers(f.since) && f.since.Major == before.Major {
				firstBackdated = cmp.Or(firstBackdated, f.New)
				backdated = append(backdated, fmt.Sprintf("%s (since %s)", f.Subject, f.since))
			}
		}
	}
	names := func(all []string) string { return list(len(all), func(i int) string { return all[i] }) }
	switch none := (spec.Version{}); {
	case before == none || after == none:
		if requireBump && len(additions) > 0 && !stamped {
			report(bumpMissing, "%s states no version that could go up, with %s added", p.name, names(additions))
		}
	case after.Before(before) && (p.covers(before) || !p.oldIsSpec):
		report(versionLowered, "the version of %s went down from %s to %s", p.name, before, after)
	case len(backdated) > 0:
		report(versionReused, "%s %s was released without %s", p.name, p.old.Released, names(backdated))
		found[len(found)-1].New = firstBackdated
	case len(additions) == 0 || before != after:
	case p.covers(before):
		report(versionReused, "%s %s is released, but differs here in %s", p.name, before, names(additions))
	case (!stamped || requireBump) && !(p.oldIsSpec && frozen(p.old)):
		report(bumpMissing, "%s is still %s, with %s added", p.name, before, names(additions))
	}
	return found
}

func (p apiPair) compareConventions(report func(rule *Rule, format string, args ...any)) {
	if p.old.MinorBits != p.new.MinorBits {
		report(constantChanged, "%s packs its minor into %d bits, was %d", p.name, p.new.MinorBits, p.old.MinorBits)
	}
	if p.old.Header != p.new.Header && p.old.Name == p.new.Name {
		report(renamed, "the header %s is now %s", p.old.Header, p.new.Header)
	}
	for _, macro := range conventionMacros(p.old) {
		if macro != "" && !slices.Contains(conventionMacros(p.new), macro) {
			report(nameRemoved, "macro %s is gone", macro)
		}
	}
}

// waive marks the findings that a waiver accepts, and reports the waivers that
// accept none. One that the old side has too is about an earlier release.
func (r *Report) waive(apis []apiPair, extra []spec.Waiver) {
	type key struct{ rule, subject string }
	waivers, earlier := slices.Clone(extra), map[key]bool{}
	for _, p := range apis {
		if p.new != nil {
			waivers = append(waivers, p.new.Waivers...)
		}
		if p.old != nil {
			for _, w := range p.old.Waivers {
				earlier[key{w.Rule, w.Subject}] = true
			}
		}
	}
	reasons, used := map[key]string{}, map[key]bool{}
	for _, w := range waivers {
		reasons[key{w.Rule, w.Subject}] = w.Reason
	}
	for i, f := range r.Findings {
		// Whoever accepts a change that could not be judged has accepted it whole, should
		// a later release of the review be able to say more.
		whole, _, _ := strings.Cut(f.Subject, ".")
		k := key{f.Rule.ID, f.Subject}
		if reasons[k] == "" && f.Rule.Verdict > Source {
			k = key{cannotJudge.ID, f.Subject}
			if reasons[k] == "" {
				k.subject = whole
			}
		}
		r.Findings[i].Waived, used[k] = reasons[k], true
		for _, subject := range f.Also {
			used[key{f.Rule.ID, subject}] = true
		}
	}
	for i, w := range waivers {
		k, inSpec := key{w.Rule, w.Subject}, i >= len(extra)
		if used[k] || inSpec && (earlier[k] || RuleByID(w.Rule) == nil || !apis[0].oldIsSpec) {
			continue // a spec's other waivers are for its lint
		}
		r.Findings = append(r.Findings, Finding{
			Rule: staleWaiver, Subject: w.Subject, New: w.Pos,
			Message: fmt.Sprintf("the waiver of %s for %s matches no finding", w.Rule, w.Subject),
		})
	}
}
