package cimport

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/spec/specfile"
)

// Described reads the headers that a spec describes, as a [specfile.Importer]. It
// guesses no meanings: they would change unasked when the headers do.
func Described(h specfile.Headers) (*spec.API, error) {
	im, described, err := readDescribed(h)
	if err != nil {
		return nil, err
	}
	api, err := im.whole(h)
	if err == nil {
		api.Described = described
	}
	return api, err
}

func readDescribed(h specfile.Headers) (*importer, *spec.Described, error) {
	search := &search{Headers: h, texts: map[string][]byte{}}
	described := &spec.Described{Defines: h.Defines, Files: map[string][]byte{}, OnlyC: true}
	r := &release{includes: includes{}, separate: map[string]spec.Version{}}
	for _, name := range h.Names {
		file, err := search.top(name)
		if err != nil {
			return nil, nil, err
		}
		r.tops = append(r.tops, file)
	}
	if err := r.read(cheader.Options{ReadFile: search.read, Find: search.find, Defines: h.Defines}); err != nil {
		return nil, nil, err
	}
	for file := range r.headers {
		name, installed := search.includeName(file)
		if name != "" {
			r.headers[file] = name
		}
		if !installed {
			described.Files[r.headers[file]] = search.texts[file]
		}
		described.OnlyC = described.OnlyC && !bytes.Contains(search.texts[file], []byte("__cplusplus"))
	}
	for _, file := range r.tops {
		described.Headers = append(described.Headers, r.headers[file])
	}
	r.narrow(h.Targets)
	im := &importer{release: r, releases: []*release{r}}
	return im, described, im.reconcile()
}

// narrow gives each target that the API does without the reading of one that it has.
func (r *release) narrow(targets []string) {
	counts := func(t *spec.Target) bool { return slices.Contains(targets, strings.TrimSuffix(t.Name, "-msvc")) }
	first := slices.IndexFunc(spec.AllTargets, counts)
	for i, t := range spec.AllTargets {
		if first >= 0 && !counts(t) {
			r.readings[i] = r.readings[first]
		}
	}
}

// whole returns the release as one API that loads, with its dates and without meanings.
func (im *importer) whole(h specfile.Headers) (*spec.API, error) {
	forgetMeanings(im.api())
	for {
		api := &spec.API{Name: "described", Header: "described.h", Decls: im.api().Decls}
		api.Conventions = spec.Conventions{Prefix: api.Name, MinorBits: im.minorBits()}
		im.dateAfter(h, api)
		var outside []string
		for _, r := range im.readings {
			outside = append(outside, r.API.Includes...)
		}
		im.addIncludes(api, outside)
		text := specfile.MarshalBare(&spec.Spec{APIs: []*spec.API{api}})
		_, err := specfile.Parse(scratchName, text)
		if err == nil {
			return api, nil
		}
		if err := im.keepRefused(err, text, []*part{{decls: im.api().Decls}}); err != nil {
			return nil, err
		}
	}
}

func (im *importer) minorBits() int {
	const usual = 16
	if stated := im.family[len(im.family)-1]; stated.VersionMacro != "" && stated.MinorBits < 32 {
		return stated.MinorBits
	}
	return usual
}

func forgetMeanings(api *spec.API) {
	for part := range api.Parts() {
		if part.Value != nil {
			*part.Value = spec.Value{Type: part.Type, Enum: part.Type.Enum()}
		}
		switch d := part.Decl.(type) {
		case *spec.Enum:
			for _, v := range d.Values {
				v.Role = spec.UsableValue
			}
		case *spec.Export:
			d.Role = spec.NoEntry
		case *spec.Variable:
			d.Entry = false
		}
	}
	for s := range api.Structs() {
		s.Grows, s.Extends, s.IDs = false, "", nil
		for _, f := range s.Fields {
			f.Role = spec.NoEntry
		}
	}
}

// dateAfter gives api the version that its headers state. What its last release lacks is
// of that version or, if they state no newer one, of the next minor.
func (im *importer) dateAfter(h specfile.Headers, api *spec.API) {
	stated := im.family[len(im.family)-1].Version
	if h.Numbered {
		stated = spec.Version{}
	}
	d := dater{importer: im, layout: spec.NewLayout(spec.AllTargets[0])}
	var before *release
	switch last := h.Released; {
	case last == nil || last.Version.Major < stated.Major:
		api.First = stated
		if stated == (spec.Version{}) {
			api.First.Major = 1
		}
		api.Version, d.number = api.First, api.First
		if stated.Minor > 0 {
			api.Imported = []spec.Version{stated}
		}
	default:
		api.First, api.Released, api.Version, api.Imported = last.First, last.Version, last.Version, last.Imported
		d.number, before = last.Version.Next(), &release{readings: []*reading{{Source: &cheader.Source{API: last}}}}
		if last.Version.Before(stated) {
			api.Version, d.number, api.Imported = stated, stated, append(last.Minors(), stated)
		}
	}
	d.release(before, im.release)
	settleAll(api)
}

// search finds headers as a compiler does, but leaves the system's own to the reader.
type search struct {
	specfile.Headers
	texts map[string][]byte
}

// installedDirs are the folders in which a compiler looks unasked.
func installedDirs() []string {
	dirs := slices.Concat(filepath.SplitList(os.Getenv("CPATH")), filepath.SplitList(os.Getenv("C_INCLUDE_PATH")), []string{"/usr/local/include", "/usr/include"})
	return lists.Filter(dirs, filepath.IsAbs)
}

func (s *search) read(file string) (text []byte, err error) {
	if s.texts[file] == nil {
		text, err = s.ReadFile(file)
		if err != nil {
			return nil, err
		}
		s.texts[file] = append([]byte{}, text...)
	}
	return s.texts[file], nil
}

func (s *search) top(name string) (string, error) {
	if bare, ok := strings.CutPrefix(name, "<"); ok {
		if file := s.in(s.dirs(), strings.TrimSuffix(bare, ">")); file != "" {
			return file, nil
		}
		return "", notFound(fmt.Sprintf("there is no %s in %s", name, strings.Join(s.dirs(), ", ")))
	}
	_, err := s.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = notFound("there is no file " + name)
	}
	return name, err
}

type notFound string

func (e notFound) Error() string { return string(e) }
func (notFound) Unwrap() error   { return fs.ErrNotExist }

func (s *search) dirs() []string { return slices.Concat(s.IncludeDirs, installedDirs()) }

func (s *search) find(name string, quoted bool, from string) (string, error) {
	var dirs []string
	if quoted {
		dirs = append(dirs, path.Dir(from))
	}
	if !cheader.IsSystemHeader(name) {
		dirs = append(dirs, s.dirs()...)
	} else if _, installed := s.includeName(from); installed {
		return "", nil
	}
	return s.in(dirs, name), nil
}

func (s *search) in(dirs []string, name string) string {
	for _, dir := range dirs {
		file := path.Join(filepath.ToSlash(dir), name)
		if _, err := s.read(file); err == nil {
			return file
		}
	}
	return ""
}

// includeName returns a file's path below the first include folder that holds it, or "".
func (s *search) includeName(file string) (name string, installed bool) {
	for i, dir := range s.dirs() {
		if rel, err := filepath.Rel(dir, file); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel), i >= len(s.IncludeDirs)
		}
	}
	return "", false
}
