// Package review turns what a user names on a command line into comparisons:
// it finds specs, headers, folders, releases and git revisions, and reads a
// project's settings and waivers.
package review

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"abikit/internal/sourcetree"
	"abikit/internal/spec"
	"abikit/internal/versions"
	"abikit/internal/versions/diff"
)

// Reviewer makes reviews under one set of settings.
type Reviewer struct {
	Settings
	Embedded fs.FS // the project to use outside any other

	find       sync.Once
	project    *versions.Project
	projectErr error
}

// Project returns the project around the working folder, or else the embedded one.
func (r *Reviewer) Project() (*versions.Project, error) {
	r.find.Do(func() { r.project, r.projectErr = versions.Find(".", r.Embedded) })
	return r.project, r.projectErr
}

// Compare reviews two sides, each a spec, a header, a folder of headers,
// API@MAJOR.MINOR or git:REV[:PATH]. An empty after is the working tree.
func (r *Reviewer) Compare(before, after string) (*diff.Report, error) {
	oldPlace, newPlace, err := both(func() (*place, error) { return locate(before) }, func() (*place, error) {
		if after == "" {
			return &place{label: "the working tree", tree: sourcetree.OnDisk(".")}, nil
		}
		return locate(after)
	})
	defer oldPlace.close()
	defer newPlace.close()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(r.imply(oldPlace, newPlace), r.imply(newPlace, oldPlace)); err != nil {
		return nil, err
	}
	if !oldPlace.isSpec() && !newPlace.isSpec() {
		sourcetree.Separate(oldPlace.tree, newPlace.tree)
	}
	c := &comparison{Reviewer: r, places: [2]*place{oldPlace, newPlace}}
	return c.run()
}

func (r *Reviewer) options() diff.Options {
	return diff.Options{Targets: r.InReview(), Waivers: r.Waivers, RequireBump: r.RequireBump}
}

// compareSpecs compares two sides that hold no header.
func (r *Reviewer) compareSpecs(before, after side) *diff.Report {
	return placed(r.options().Compare(before.Side, after.Side), before.place, after.place)
}

// placed marks the positions that are not in the working tree.
func placed(report *diff.Report, oldPlace, newPlace func(file string) string) *diff.Report {
	for i := range report.Findings {
		f := &report.Findings[i]
		f.Old.File = oldPlace(f.Old.File)
		if f.Rule.ID != "stale-waiver" {
			f.New.File = newPlace(f.New.File)
		}
	}
	return report
}

// builtIn keeps a review outside any project from passing for one of the files at hand.
const builtIn = " built into ru (there is no spec here)"

// Pending reviews the working spec against the last releases or, if it has
// nothing to release, each API's last release against the one before.
func (r *Reviewer) Pending() (*diff.Report, error) {
	p, err := r.Project()
	if err != nil {
		return nil, err
	}
	if p.Embedded && r.File != "" {
		return nil, errors.New("headers have no frozen release; name the one to compare with, as in git:v1.2.0")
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
	working := side{diff.Side{Label: "the working spec", Spec: p.Spec}, placeIn(p)}
	if p.Embedded {
		working.Label = "the spec" + builtIn
	}
	report := r.compareSpecs(last, working)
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
	return r.compareSpecs(previous, last), nil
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
	return side{diff.Side{Spec: all}, placeIn(p)}, errors.Join(errs...)
}

func apiNames(s *spec.Spec) []string {
	names := make([]string, len(s.APIs))
	for i, api := range s.APIs {
		names[i] = api.Name
	}
	return names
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
