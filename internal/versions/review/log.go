package review

import (
	"slices"

	"abikit/internal/versions"
	"abikit/internal/versions/diff"
)

// Entry is one minor in an API's changelog.
type Entry struct {
	API            string
	versions.Minor      // with no fingerprint if it is not released yet
	First          bool // there is nothing before it to compare with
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
	minors, newest, err := p.History(name)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for i, minor := range minors {
		entries = append(entries, Entry{name, minor, i == 0})
	}
	var previous diff.Side
	if newest != nil {
		previous = newest.Side()
	}
	// What has no snapshot is told from the spec's own since marks.
	if api := p.Spec.API(name); api != nil {
		for _, v := range api.Minors() {
			if len(entries) == 0 || entries[len(entries)-1].Version.Before(v) {
				e, next := Entry{name, versions.Minor{Version: v}, len(entries) == 0}, diff.Side{Spec: p.Spec.At(api, v), API: name}
				if !e.First {
					e.Findings = versions.Changes(previous, next)
				}
				entries, previous = append(entries, e), next
			}
		}
	}
	return entries, nil
}
