package sdk

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"abikit"
	"abikit/spec"
)

// Find returns the spec of the project that dir is in. Outside any project, or if
// that one lacks the named API, it returns the one built in. The name may be empty.
func Find(dir, api string) (*spec.Spec, error) {
	file, err := spec.Find(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return builtIn()
	} else if err != nil {
		return nil, err
	}
	own, err := spec.Load(file)
	if err != nil || api == "" || own.API(api) != nil {
		return own, err
	}
	if s, err := builtIn(); err != nil || s.API(api) != nil {
		return s, err
	}
	return own, nil
}

func builtIn() (*spec.Spec, error) { return spec.LoadFS(abikit.Kit, "spec/abi.yaml") }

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
	s, err = Find(dir, append(names, "")[0])
	for i := 0; err == nil && i < len(releases); i++ {
		s, err = at(s, releases[i])
	}
	return s, err
}

func at(s *spec.Spec, release string) (*spec.Spec, error) {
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
	case api.Released.Before(api.First):
		return nil, fmt.Errorf("%s %d has no release yet; abigen freeze makes the first", name, api.First.Major)
	case v.Before(api.First) || api.Released.Before(v):
		return nil, fmt.Errorf("the spec has no release %s; those of %s go from %s to %s", release, name, api.First, api.Released)
	default:
		return s.At(api, v), nil
	}
}

// Family returns the part of s that a plugin of one API needs: that API, those
// named below it as "demo.audio" is below "demo", and any that they use.
func Family(s *spec.Spec, name string) *spec.Spec {
	family, used := *s, map[*spec.API]bool{}
	for _, api := range slices.Backward(s.APIs) {
		if used[api] = used[api] || strings.HasPrefix(api.Name+".", name+"."); used[api] {
			for _, other := range api.Uses {
				used[other] = true
			}
		}
	}
	family.APIs = slices.DeleteFunc(slices.Clone(s.APIs), func(api *spec.API) bool { return !used[api] })
	return &family
}
