package cimport

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"abikit/spec"
	"abikit/spec/cheader"
)

// Grouping says how several headers given to [Import] relate.
type Grouping int

// The groupings.
const (
	Guess    Grouping = iota // tell from how much they have in common
	Releases                 // successive releases of one header, oldest first
	Together                 // the headers of one release
)

// ErrAmbiguous is returned by [Import] when [Guess] cannot tell.
var ErrAmbiguous = errors.New("cannot tell whether these are releases of one header or headers of one release")

// release is one version of the headers.
type release struct {
	readings []*reading   // parallel to spec.Targets
	stated   spec.Version // by its macros
	version  spec.Version // in the spec
}

func (r *release) api() *spec.API { return r.readings[0].API }

func readRelease(paths []string, opts cheader.Options) (*release, error) {
	sources, err := cheader.ReadSource(paths, opts, spec.Targets...)
	if err != nil {
		return nil, err
	}
	r := &release{stated: sources[0].API.Version}
	for i, source := range sources {
		if first := slices.Index(sources, source); first < i {
			r.readings = append(r.readings, r.readings[first])
		} else {
			r.readings = append(r.readings, &reading{source, map[spec.Decl]spec.Decl{}})
		}
	}
	return r, nil
}

func readReleases(paths []string, grouping Grouping, opts cheader.Options) (releases []*release, err error) {
	if grouping != Together && len(paths) > 1 {
		for _, path := range paths {
			r, err := readRelease([]string{path}, opts)
			if err != nil {
				return nil, err
			}
			releases = append(releases, r)
		}
		if grouping == Guess {
			if grouping, err = guess(releases); err != nil {
				return nil, err
			}
		}
		if grouping == Releases {
			return releases, nil
		}
	}
	r, err := readRelease(paths, opts)
	return []*release{r}, err
}

// guess goes by what neighbours both define in files of their own: C allows
// that of two releases, and not of two headers that are used together.
func guess(candidates []*release) (Grouping, error) {
	var grouping Grouping
	for i, b := range candidates[1:] {
		a := candidates[i]
		ours, theirs := a.definitions(b), b.definitions(a)
		common, commonTypes := 0, 0
		for k := range ours {
			if theirs[k] {
				if common++; !k.macro {
					commonTypes++
				}
			}
		}
		pair := Guess
		if common > 0 && 2*common >= min(len(ours), len(theirs)) {
			pair = Releases
		} else if commonTypes == 0 {
			pair = Together
		}
		if pair == Guess || i > 0 && pair != grouping {
			return Guess, fmt.Errorf("%w: %s and %s have %d of %d declarations in common",
				ErrAmbiguous, a.api().Pos, b.api().Pos, common, max(len(ours), len(theirs)))
		}
		grouping = pair
	}
	return grouping, nil
}

// definitions returns what r defines outside the files that other reads too.
func (r *release) definitions(other *release) map[key]bool {
	shared := map[string]bool{}
	for _, file := range other.readings[0].Files {
		shared[file] = true
	}
	keys := map[key]bool{}
	for k, d := range r.readings[0].byKey() {
		s, isStruct := d.(*spec.Struct)
		_, unsupported := d.(*spec.Unsupported)
		if !shared[d.Info().Pos.File] && !isSystem(d) && !unsupported && !(isStruct && s.Opaque) {
			keys[k] = true
		}
	}
	return keys
}

var versionInPath = regexp.MustCompile(`(\d+)[._](\d+)(?:[._]\d+)*\D*$`)

// number gives each release a version: from its macros, else from its path, else
// by counting. It returns those of the newest major, oldest first.
func (im *importer) number(releases []*release) []*release {
	adopt := func(version func(i int, r *release) spec.Version) bool {
		distinct := map[spec.Version]bool{}
		for i, r := range releases {
			r.version = version(i, r)
			distinct[r.version] = true
		}
		return !distinct[spec.Version{}] && (len(distinct) > 1 || len(releases) == 1)
	}
	fromPath := func(_ int, r *release) (v spec.Version) {
		if m := versionInPath.FindStringSubmatch(r.api().Pos.File); m != nil && len(releases) > 1 {
			v, _ = spec.ParseVersion(m[1] + "." + m[2])
		}
		return v
	}
	if !adopt(func(_ int, r *release) spec.Version { return r.stated }) && !adopt(fromPath) {
		adopt(func(i int, _ *release) spec.Version { return spec.Version{Major: 1, Minor: i} })
		if last := releases[len(releases)-1]; len(releases) > 1 {
			im.notef(last.api().Pos, "no macro or path tells the releases apart, so they are 1.0 to %s in the order given", last.version)
		}
	}
	slices.SortStableFunc(releases, func(a, b *release) int { return a.version.Compare(b.version) })
	major := releases[len(releases)-1].version.Major
	for releases[0].version.Major != major {
		im.notef(releases[0].api().Pos, "%s is left out, since a spec holds the history of one major", releases[0].version)
		releases = releases[1:]
	}
	return releases
}
