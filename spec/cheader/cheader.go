// Package cheader reads C headers into the model of package spec, with no C
// compiler or system header installed.
//
// A header is preprocessed, split into declarations, and parsed straight into
// the model. Its constant expressions go to modernc.org/cc, along with just the
// declarations that they refer to. Nothing is dropped: a declaration that cannot
// be parsed or represented, or an include that cannot be found, becomes a
// [spec.Unsupported], and the rest is still read.
package cheader

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"abikit/spec"
	"abikit/spec/cheader/internal/cpp"
	conventions "abikit/spec/guess"
)

// Options say where headers and their includes come from.
type Options struct {
	// ReadFile returns the file at a slash-separated path, such as one of a git
	// revision. If it is nil, files come from the operating system.
	ReadFile func(path string) ([]byte, error)

	// Find, if set, takes the place of IncludeDirs. It is asked first about each
	// #include in the project's file from, and returns the path of the project's
	// file that is meant, or "" if the project has none. An error ends the reading.
	Find func(name string, quoted bool, from string) (path string, err error)

	IncludeDirs []string // as -I
	Defines     []string // as -D: NAME or NAME=VALUE
}

// Read reads the headers at paths as one translation unit, once for each
// target. Each result holds one API. Targets for which the headers cannot
// differ share one *spec.Spec.
func Read(paths []string, opts Options, targets ...*spec.Target) ([]*spec.Spec, error) {
	readings, err := newReader(paths, opts).readAll(targets)
	if err != nil {
		return nil, err
	}
	specs := make([]*spec.Spec, len(readings))
	for i, r := range readings {
		specs[i] = r.spec
	}
	return specs, nil
}

// reading is what headers declare for one target, with the converter that knows
// where each declaration came from.
type reading struct {
	*converter
	spec *spec.Spec
}

// reader reads one set of headers for one target after another.
type reader struct {
	files    *cpp.Files
	paths    []string
	defines  []string
	verbatim bool // keep what is no part of the API, but that C kept as text may need
	earlier  []*reading
}

func newReader(paths []string, opts Options) *reader {
	r := &reader{paths: paths, defines: opts.Defines}
	r.files = &cpp.Files{Read: opts.ReadFile, Find: opts.Find, System: standIn, IncludeDirs: opts.IncludeDirs}
	if opts.ReadFile == nil {
		r.files.Read = readFile
	}
	return r
}

func (r *reader) readAll(targets []*spec.Target) ([]*reading, error) {
	if len(r.paths) == 0 {
		return nil, errors.New("no header to read")
	}
	for _, target := range targets {
		next, err := r.read(target)
		if err != nil {
			return nil, err
		}
		r.earlier = append(r.earlier, next)
	}
	return r.earlier, nil
}

// read repeats only the steps whose input differs from an earlier target's.
func (r *reader) read(target *spec.Target) (*reading, error) {
	alike := slices.DeleteFunc(slices.Clone(r.earlier), func(e *reading) bool { return !e.depends.agree(e.target, target) })
	if len(alike) > 0 && !alike[0].unit.Varies {
		return alike[0], nil
	}
	env, err := environment(target, r.defines)
	if err != nil {
		return nil, err
	}
	unit, err := cpp.Run(r.files, env, r.paths)
	if err != nil {
		return nil, err
	}
	if !r.verbatim { // they are switches, or hooks for attributes, and show in the declarations
		unit.Macros = slices.DeleteFunc(unit.Macros, func(m *cpp.Macro) bool { return !m.Function && len(m.Expansion) == 0 })
	}
	if i := slices.IndexFunc(alike, func(e *reading) bool { return sameUnit(e.unit, unit) }); i >= 0 {
		return alike[i], nil
	}
	p, err := newProgram(r.files, unit, target)
	if err != nil {
		return nil, err
	}
	if err := p.translate(alike); err != nil {
		return nil, err
	}
	c, name := newConverter(p, r.verbatim), filepath.Base(r.paths[0])
	decls, err := c.convert()
	if err != nil {
		return nil, err
	}
	api := &spec.API{
		Name:     strings.TrimSuffix(name, filepath.Ext(name)),
		Pos:      spec.Pos{File: unit.Files[0]},
		Header:   name,
		Includes: unit.System,
		Decls:    decls,
	}
	conventions.Apply(api)
	return &reading{c, &spec.Spec{APIs: []*spec.API{api}}}, nil
}

func sameUnit(a, b *cpp.Unit) bool {
	return slices.Equal(a.Tokens, b.Tokens) && slices.Equal(a.Packs, b.Packs) && slices.Equal(a.Gaps, b.Gaps) &&
		slices.EqualFunc(a.Macros, b.Macros, func(m, n *cpp.Macro) bool {
			return m.Start == n.Start && slices.Equal(m.Expansion, n.Expansion)
		})
}

// readFile is os.ReadFile with a bound, since an include may name a device.
func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() && info.Size() <= cpp.MaxBytes {
		data := make([]byte, info.Size())
		if _, err := io.ReadFull(f, data); err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
		return data, nil
	}
	return io.ReadAll(io.LimitReader(f, cpp.MaxBytes+1))
}
