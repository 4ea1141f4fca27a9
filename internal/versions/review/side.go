package review

import (
	"fmt"
	"strings"

	"abikit/internal/spec/cimport"
	"abikit/internal/spec/specfile"
	"abikit/internal/versions"
	"abikit/internal/versions/diff"
)

// side is a loaded side.
type side struct {
	diff.Side
	place func(file string) string // a file's name in the report
}

// openSpec loads a release, a spec or a snapshot.
func (r *Reviewer) openSpec(p *place) (side, error) {
	if p.tree == nil {
		return r.openRelease(p.label)
	}
	name := p.tree.Name(p.paths[0].Path)
	if !p.tree.IsFile(name) {
		return side{}, p.lacks(p.paths[0])
	}
	data, err := p.tree.ReadFile(name)
	if err != nil {
		return side{}, err
	}
	s := side{place: p.tree.Place}
	if versions.IsSnapshot(data) {
		var release *versions.Release
		release, err = versions.ParseSnapshot(name, data)
		if err == nil {
			s.Side = release.Side()
		}
	} else {
		s.Spec, err = specfile.Importer(cimport.Described).LoadFS(p.tree, name)
	}
	s.Label = p.label
	return s, p.blame(err)
}

// blame says which revision an error's file names are of.
func (p *place) blame(err error) error {
	if err != nil && p.tree.IsRevision() {
		return fmt.Errorf("in %s:\n%w", p.label, err)
	}
	return err
}

func (r *Reviewer) openRelease(name string) (side, error) {
	p, err := r.Project()
	if err != nil {
		return side{}, err
	}
	api, _, _ := strings.Cut(name, "@")
	p, err = p.For(api)
	if err != nil {
		return side{}, err
	}
	release, err := p.Release(name)
	if err != nil {
		return side{}, err
	}
	return side{release.Side(), placeIn(p)}, nil
}

func placeIn(p *versions.Project) func(file string) string {
	return func(file string) string {
		if p.Embedded && file != "" {
			return "embedded:" + file
		}
		return file
	}
}
