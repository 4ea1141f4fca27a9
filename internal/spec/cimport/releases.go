package cimport

import (
	"errors"
	"fmt"
	"slices"

	"abikit/internal/lazy"
	"abikit/internal/sourcetree"
	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/spec/guess"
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
	readings []*reading // parallel to spec.AllTargets
	tops     []string   // the files that were named
	includes includes
	headers  map[string]string // the path below the include folder of each file that was read

	family   []*spec.API             // one for each version that its macros state, the named header's last
	separate map[string]spec.Version // of the files that do not go by the last of them
	version  spec.Version            // of the other files, in the spec
}

func (r *release) api() *spec.API { return r.readings[0].API }

// readRelease reads headers as one. If other is not empty, it is a header of
// another release, whose files are kept apart.
func readRelease(paths []string, other string, opts Options) (*release, error) {
	tree := sourcetree.OnDisk(paths[0])
	if other != "" {
		sourcetree.Separate(tree, sourcetree.OnDisk(other))
	}
	r := &release{includes: includes{}, separate: map[string]spec.Version{}}
	for _, path := range paths {
		r.tops = append(r.tops, tree.Name(path))
	}
	finder := tree.Finder(r.tops, opts.IncludeDirs, func(string) bool { return true }) // releases may share what one lacks
	return r, r.read(finder.Options(opts.Defines))
}

// read reads the tops once for each target.
func (r *release) read(opts cheader.Options) error {
	sources, err := cheader.ReadSource(r.tops, r.includes.record(opts), spec.AllTargets...)
	if err != nil {
		return err
	}
	files := slices.Clone(r.tops)
	for i, source := range sources {
		if first := slices.Index(sources, source); first < i {
			r.readings = append(r.readings, r.readings[first])
		} else {
			r.readings, files = append(r.readings, &reading{source, map[spec.Decl]spec.Decl{}}), append(files, source.Files...)
		}
	}
	slices.Sort(files)
	r.headers = headerPaths(slices.Compact(files), r.includes)
	family, err := guess.Family(&spec.Spec{APIs: []*spec.API{r.api()}}, guess.VersionMacros{})
	if err != nil {
		return err
	}
	r.family = family.APIs
	for _, member := range r.family[:len(r.family)-1] {
		for _, d := range member.Decls {
			r.separate[d.Info().Pos.File] = member.Version
		}
	}
	return nil
}

func readReleases(paths []string, grouping Grouping, opts Options) (releases []*release, err error) {
	if len(paths) == 0 {
		return nil, errors.New("no header to import")
	}
	readEach := func(other func(i int) string) error {
		releases = make([]*release, len(paths))
		for i, path := range paths {
			releases[i], err = readRelease([]string{path}, other(i), opts)
			if err != nil {
				return err
			}
		}
		return nil
	}
	if grouping == Guess && len(paths) > 1 {
		if err := readEach(func(int) string { return "" }); err != nil {
			return nil, err
		}
		grouping, err = guessGrouping(releases)
		if err != nil {
			return nil, err
		}
	}
	if grouping == Releases && len(paths) > 1 {
		last := len(paths) - 1
		err := readEach(func(i int) string {
			if i == last {
				return paths[0]
			}
			return paths[last]
		})
		return releases, err
	}
	r, err := readRelease(paths, "", opts)
	return []*release{r}, err
}

// guessGrouping goes by what neighbours both define in files of their own: C allows
// that of two releases, and not of two headers that are used together.
func guessGrouping(candidates []*release) (Grouping, error) {
	var grouping Grouping
	for i, b := range candidates[1:] {
		a := candidates[i]
		ours, theirs := a.definitions(b), b.definitions(a)
		common, commonTypes := 0, 0
		for k := range ours {
			if theirs[k] {
				common++
				if !k.macro {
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

var versionInPath = lazy.Regexp(`(\d+)[._](\d+)(?:[._]\d+)*\D*$`)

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
		if m := versionInPath().FindStringSubmatch(r.api().Pos.File); m != nil && len(releases) > 1 {
			v, _ = spec.ParseVersion(m[1] + "." + m[2])
		}
		return v
	}
	if !adopt(func(_ int, r *release) spec.Version { return r.family[len(r.family)-1].Version }) && !adopt(fromPath) {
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
