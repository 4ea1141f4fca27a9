package sdk

import (
	"fmt"
	"slices"
	"strings"

	"abikit"
	"abikit/internal/spec"
	"abikit/internal/versions"
)

// Find returns the spec of the project that dir is in. Outside any project, or if
// that one lacks the named API, it returns the one built in. The name may be empty.
func Find(dir, api string) (*spec.Spec, error) {
	p, err := project(dir, api)
	if err != nil {
		return nil, err
	}
	return p.Spec, nil
}

func project(dir, api string) (*versions.Project, error) {
	p, err := versions.Find(dir, abikit.Files)
	if err != nil || api == "" {
		return p, err
	}
	if owner, err := p.For(api); err == nil {
		return owner, nil
	}
	return p, nil // the caller says which APIs there are
}

// At is like [Find], with the APIs named by releases such as "demo@1.6" as they were
// then. A bare name stands for the newest.
func At(dir string, releases ...string) (s *spec.Spec, err error) {
	var names []string
	for _, release := range releases {
		name, _, _ := strings.Cut(release, "@")
		if slices.Contains(names, name) {
			return nil, fmt.Errorf("%s is named twice, and a folder holds one release of it", name)
		}
		names = append(names, name)
	}
	p, err := project(dir, append(names, "")[0])
	if err != nil {
		return nil, err
	}
	s = p.Spec
	for i := 0; err == nil && i < len(releases); i++ {
		s, err = at(p, s, releases[i])
	}
	return s, err
}

func at(p *versions.Project, s *spec.Spec, release string) (*spec.Spec, error) {
	name, number, numbered := strings.Cut(release, "@")
	api := s.API(name)
	if api == nil {
		var known []string
		for _, api := range s.APIs {
			known = append(known, api.Name)
		}
		return nil, fmt.Errorf("there is no API named %q; choose from %s", name, strings.Join(known, ", "))
	}
	switch v, err := spec.ParseVersion(number); {
	case !numbered:
		return s, nil
	case err != nil:
		return nil, fmt.Errorf("%q is not a release such as %s@%s", release, name, api.First)
	case v.Major < api.First.Major: // only its snapshot remembers an older major
		frozen, err := p.Release(release)
		if err != nil {
			return nil, err
		}
		return frozen.Spec, nil
	case api.Released.Before(api.First):
		return nil, fmt.Errorf("%s %d has no release yet; abigen freeze makes the first", name, api.First.Major)
	case !slices.Contains(api.Minors(), v) || api.Released.Before(v):
		return nil, fmt.Errorf("the spec has no release %s; those of %s go from %s to %s", release, name, api.First, api.Released)
	default:
		return s.At(api, v), nil
	}
}

// Narrow returns the part of s that a plugin of one API needs: that API, those
// named below it as "demo.audio" is below "demo", and any that they use.
func Narrow(s *spec.Spec, name string) *spec.Spec {
	part, used := *s, map[*spec.API]bool{}
	for _, api := range slices.Backward(s.APIs) {
		used[api] = used[api] || strings.HasPrefix(api.Name+".", name+".")
		if used[api] {
			for _, other := range api.Uses {
				used[other] = true
			}
		}
	}
	part.APIs = slices.DeleteFunc(slices.Clone(s.APIs), func(api *spec.API) bool { return !used[api] })
	return &part
}
