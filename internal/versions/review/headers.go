package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"abikit/internal/sourcetree"
	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/spec/guess"
	"abikit/internal/versions/diff"
	"abikit/internal/versions/headers"
)

// headerSide is a side made of headers.
type headerSide struct {
	*place
	headerSet
	settings *Settings
	older    bool
	declares atomic.Bool // a header that was read declares something

	mu      sync.Mutex
	finders map[string]*sourcetree.Finder // by the headers that each has served
}

func (r *Reviewer) openHeaders(p *place, older bool) (*headerSide, error) {
	set, err := p.headers(older)
	if err != nil {
		return nil, err
	}
	s := &headerSide{place: p, headerSet: set, settings: &r.Settings, older: older, finders: map[string]*sourcetree.Finder{}}
	for _, name := range set.names {
		if !s.excluded(name) {
			return s, nil
		}
	}
	return nil, fmt.Errorf("every header of %s is excluded, so there is nothing to review", p.label)
}

func (s *headerSide) excluded(name string) bool {
	return slices.ContainsFunc(s.settings.Exclude, func(glob string) bool { return excludes(glob, name, s.tree.Local(name)) })
}

// finder returns a finder whose doubts will count.
func (s *headerSide) finder(names []string) *sourcetree.Finder {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.tree.Finder(names, s.settings.IncludeDirs, s.excluded)
	s.finders[strings.Join(names, "\n")] = f
	return f
}

// forget takes back that the named headers, and what they include, were read.
func (s *headerSide) forget(names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.finders, strings.Join(names, "\n"))
}

func (s *headerSide) unreadable(names []string) bool {
	_, err := s.open(names)
	return err != nil
}

// reached reports whether the named file has been read as part of some header.
func (s *headerSide) reached(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.finders {
		if f.Reached(name) {
			return true
		}
	}
	return false
}

// divide gives each header with a version of its own an API.
func (s *headerSide) divide(model *spec.Spec) (*spec.Spec, error) {
	family, err := guess.Family(model, s.settings.Version)
	if err != nil && s.older { // it may be from before the macros that the settings name
		return guess.Family(model, guess.VersionMacros{})
	}
	return family, err
}

// read reads the named headers as one, to be compared with a spec.
func (s *headerSide) read(names []string) (diff.Side, error) {
	targets := s.settings.InReview()
	read := diff.Side{Label: s.label, Headers: map[*spec.Target]*spec.Spec{}}
	models, err := cheader.Read(names, s.finder(names).Options(s.settings.Defines), targets...)
	if err != nil {
		return read, s.blame(err)
	}
	for i, target := range targets {
		if first := slices.Index(models, models[i]); first < i {
			read.Headers[target] = read.Headers[targets[first]]
		} else if read.Headers[target], err = s.divide(models[i]); err != nil {
			return read, s.blame(err)
		}
	}
	if !slices.ContainsFunc(models, headers.DeclaresSomething) {
		return read, fmt.Errorf("%s %w", s.tree.Place(names[0]), headers.ErrNothing)
	}
	return read, nil
}

// compareHeaders compares some headers of one side with some of the other, each lot read as one.
func compareHeaders(opts diff.Options, before, after *headerSide, oldNames, newNames []string) (*diff.Report, error) {
	oldSide, newSide, err := both(func() (*headers.Side, error) { return before.open(oldNames) }, func() (*headers.Side, error) { return after.open(newNames) })
	if err != nil {
		return nil, err
	}
	return headers.Compare(opts, oldSide, newSide), nil
}

// open reads the named headers as one, to be compared with other headers.
func (s *headerSide) open(names []string) (*headers.Side, error) {
	source := headers.Source{Label: s.label, Paths: names, Prepare: s.divide}
	if len(names) > 0 {
		source.Options = s.finder(names).Options(s.settings.Defines)
	}
	side, err := headers.Read(source, s.settings.InReview())
	switch {
	case errors.Is(err, headers.ErrNothing) && s.oneNamed:
		return nil, fmt.Errorf("%s %w", s.tree.Place(names[0]), err)
	case errors.Is(err, headers.ErrNothing): // in a folder, it may be a stub or all behind a macro
	case err != nil:
		return nil, s.blame(err)
	case len(names) > 0:
		s.declares.Store(true)
	}
	return side, nil
}

// both runs two loaders side by side. An error that they share is given once.
func both[T any](loadOld, loadNew func() (T, error)) (before, after T, err error) {
	var loading sync.WaitGroup
	loading.Go(func() { before, err = loadOld() })
	after, newErr := loadNew()
	loading.Wait()
	if err != nil && newErr != nil && err.Error() == newErr.Error() {
		newErr = nil
	}
	return before, after, errors.Join(err, newErr)
}
