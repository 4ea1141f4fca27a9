// Package review turns what a user names on a command line into comparisons:
// it finds specs, headers, releases and git revisions, and reads waivers.
package review

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"abikit/spec"
	"abikit/versions"
	"abikit/versions/diff"
)

// Reviewer holds the options that apply to a whole review. Paths are relative
// to the working folder.
type Reviewer struct {
	Embedded    fs.FS    // the project to use outside any other
	IncludeDirs []string // as -I
	Defines     []string // as -D
	Waivers     []spec.Waiver

	find       sync.Once
	project    *versions.Project
	projectErr error
}

// Project returns the project around the working folder, or else the embedded one.
func (r *Reviewer) Project() (*versions.Project, error) {
	r.find.Do(func() { r.project, r.projectErr = versions.Find(".", r.Embedded) })
	return r.project, r.projectErr
}

// Compare reviews two sides, each a spec, a header, API@MAJOR.MINOR or git:REV[:PATH].
func (r *Reviewer) Compare(before, after string) (*diff.Report, error) {
	var oldSide, newSide side
	var oldErr, newErr error
	var loading sync.WaitGroup
	loading.Go(func() { oldSide, oldErr = r.open(before, after) })
	newSide, newErr = r.open(after, before)
	loading.Wait()
	if oldErr != nil && newErr != nil && oldErr.Error() == newErr.Error() {
		newErr = nil
	}
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	for _, pair := range [][2]side{{oldSide, newSide}, {newSide, oldSide}} {
		if api, other := pair[0].API, pair[1]; api != "" && other.Spec != nil && other.Spec.API(api) == nil && (other.API != "" || len(other.Spec.APIs) > 1) {
			return nil, fmt.Errorf("%s is a release of %s, which %s does not hold", pair[0].Label, api, other.Label)
		}
	}
	return compare(oldSide, newSide, r.Waivers), nil
}

// compare also marks the positions that are not in the working tree.
func compare(before, after side, waivers []spec.Waiver) *diff.Report {
	report := diff.Compare(before.Side, after.Side, waivers...)
	for i := range report.Findings {
		f := &report.Findings[i]
		if f.Old.File != "" {
			f.Old.File = before.origin + f.Old.File
		}
		if f.New.File != "" && f.Rule.ID != staleWaiver {
			f.New.File = after.origin + f.New.File
		}
	}
	return report
}

const staleWaiver = "stale-waiver"

// builtIn keeps a review outside any project from passing for one of the files at hand.
const builtIn = " built into ru (there is no spec here)"

// Pending reviews the working spec against the last releases or, if it has
// nothing to release, each API's last release against the one before.
func (r *Reviewer) Pending() (*diff.Report, error) {
	p, err := r.Project()
	if err != nil {
		return nil, err
	}
	if err := p.CheckSnapshots(); err != nil {
		return nil, err
	}
	last, err := latest(p, 0, append(apiNames(p.Spec), p.Lost()...))
	if err != nil {
		return nil, err
	}
	if len(last.Spec.APIs) == 0 {
		return nil, fmt.Errorf("%s has no release to compare with; name two sides, or run abigen freeze", p.File)
	}
	last.Label = "the last release"
	working := side{diff.Side{Label: "the working spec", Spec: p.Spec}, originOf(p)}
	if p.Embedded {
		working.Label = "the spec" + builtIn
	}
	report := compare(last, working, r.Waivers)
	for _, step := range report.Steps {
		if step.Old != step.New || report.Verdict() != diff.Same {
			return report, nil
		}
	}

	var names []string
	for _, name := range apiNames(p.Spec) {
		if len(p.Released(name)) > 1 {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return report, nil
	}
	previous, previousErr := latest(p, 1, names)
	last, err = latest(p, 0, names)
	if err := cmp.Or(previousErr, err); err != nil {
		return nil, err
	}
	previous.Label, last.Label = "the release before last", "the last release (nothing is pending)"
	if p.Embedded {
		last.Label = "the last release" + builtIn
	}
	return compare(previous, last, r.Waivers), nil
}

// latest gathers into one side each named API's newest release but skip.
func latest(p *versions.Project, skip int, names []string) (side, error) {
	releases, errs := make([]*versions.Release, len(names)), make([]error, len(names))
	var loading sync.WaitGroup
	for i, name := range names {
		if released := p.Released(name); len(released) > skip {
			loading.Go(func() { releases[i], errs[i] = p.Load(name, released[len(released)-1-skip]) })
		}
	}
	loading.Wait()
	all := &spec.Spec{}
	for _, release := range releases {
		if release != nil {
			all.APIs = append(all.APIs, release.API)
		}
	}
	return side{diff.Side{Spec: all}, originOf(p)}, errors.Join(errs...)
}

func apiNames(s *spec.Spec) []string {
	names := make([]string, len(s.APIs))
	for i, api := range s.APIs {
		names[i] = api.Name
	}
	return names
}

func originOf(p *versions.Project) string {
	if p.Embedded {
		return "embedded:"
	}
	return ""
}

// Names lists every API and every release, for a shell to complete.
func (r *Reviewer) Names() (apis, releases []string) {
	p, err := r.Project()
	if err != nil {
		return nil, nil
	}
	apis = apiNames(p.Spec)
	for _, api := range apis {
		for _, v := range p.Released(api) {
			releases = append(releases, api+"@"+v.String())
		}
	}
	return apis, releases
}
