package review

import (
	"slices"

	"abikit/internal/spec"
	"abikit/internal/versions"
	"abikit/internal/versions/diff"
)

// Entry is one minor in an API's changelog.
type Entry struct {
	API         string
	Version     spec.Version
	Fingerprint string         // empty for the minor that is not released yet
	First       bool           // there is nothing before it to compare with
	Findings    []diff.Finding // against the minor before
}

// Log returns the changelog of the named API, or of every API if name is
// empty. Each API's newest minor comes first.
func (r *Reviewer) Log(name string) ([]Entry, error) {
	p, err := r.Project()
	if err != nil {
		return nil, err
	}
	names := apiNames(p.Spec)
	if name != "" {
		p, err = p.For(name)
		if err != nil {
			return nil, err
		}
		names = []string{name}
	}
	var log []Entry
	for _, name := range names {
		entries, err := history(p, name)
		if err != nil {
			return nil, err
		}
		slices.Reverse(entries)
		log = append(log, entries...)
	}
	return log, nil
}

func history(p *versions.Project, name string) ([]Entry, error) {
	var entries []Entry
	var previous diff.Side
	add := func(next diff.Side, fingerprint string) {
		e := Entry{API: name, Version: next.Spec.API(name).Version, Fingerprint: fingerprint, First: len(entries) == 0}
		if !e.First {
			e.Findings = slices.DeleteFunc(diff.Compare(previous, next).Findings, func(f diff.Finding) bool {
				return f.Rule.Verdict == diff.Same
			})
		}
		entries, previous = append(entries, e), next
	}
	for _, v := range p.Released(name) {
		release, err := p.Load(name, v)
		if err != nil {
			return nil, err
		}
		add(release.Side(), release.Fingerprint)
	}
	// What has no snapshot is told from the spec's own since marks.
	if api := p.Spec.API(name); api != nil {
		for _, v := range api.Minors() {
			if len(entries) == 0 || entries[len(entries)-1].Version.Before(v) {
				add(diff.Side{Spec: p.Spec.At(api, v), API: name}, "")
			}
		}
	}
	return entries, nil
}
