// Package cheader reads C headers into the model of package spec, with no C
// compiler or system header installed.
//
// A header is preprocessed, split into declarations, and parsed and checked by
// modernc.org/cc. Nothing is dropped: a declaration that cannot be parsed or
// represented, or an include that cannot be found, becomes a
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
)

// Options say where headers and their includes come from.
type Options struct {
	// ReadFile returns the file at a slash-separated path, such as one of a git
	// revision. If it is nil, files come from the operating system.
	ReadFile func(path string) ([]byte, error)

	IncludeDirs []string // as -I
	Defines     []string // as -D: NAME or NAME=VALUE
}

// Read reads the headers at paths as one translation unit, once for each
// target. Each result holds one API. Targets for which the headers cannot
// differ share one *spec.Spec.
func Read(paths []string, opts Options, targets ...*spec.Target) ([]*spec.Spec, error) {
	readings, err := read(paths, opts, targets)
	if err != nil {
		return nil, err
	}
	specs := make([]*spec.Spec, len(readings))
	for i, r := range readings {
		specs[i] = r.spec
	}
	return specs, nil
}

// reading is what headers declare for one target.
type reading struct {
	spec     *spec.Spec
	unit     *cpp.Unit
	program  *program
	portable bool // no constant depends on the size or sign that a target gives a type
}

func read(paths []string, opts Options, targets []*spec.Target) ([]*reading, error) {
	if len(paths) == 0 {
		return nil, errors.New("no header to read")
	}
	files := &cpp.Files{Read: opts.ReadFile, System: standIn, IncludeDirs: opts.IncludeDirs}
	if files.Read == nil {
		files.Read = readFile
	}
	var readings []*reading
	for _, target := range targets {
		r, err := readTarget(files, paths, opts.Defines, target, readings)
		if err != nil {
			return nil, err
		}
		readings = append(readings, r)
	}
	return readings, nil
}

// readTarget repeats only the steps whose input differs from an earlier target's.
func readTarget(files *cpp.Files, paths, defines []string, target *spec.Target, earlier []*reading) (*reading, error) {
	if len(earlier) > 0 && earlier[0].portable && !earlier[0].unit.Varies {
		return earlier[0], nil
	}
	env, err := environment(target, defines)
	if err != nil {
		return nil, err
	}
	unit, err := cpp.Run(files, env, paths)
	if err != nil {
		return nil, err
	}
	var reusable []*program
	for _, r := range earlier {
		if r.portable && sameUnit(r.unit, unit) {
			return r, nil
		}
		if r.portable {
			reusable = append(reusable, r.program)
		}
	}
	p, err := newProgram(files, unit, target)
	if err != nil {
		return nil, err
	}
	if err := p.translate(reusable); err != nil {
		return nil, err
	}
	c := newConverter(p)
	api := &spec.API{
		Name:     strings.TrimSuffix(filepath.Base(paths[0]), filepath.Ext(paths[0])),
		Pos:      spec.Pos{File: paths[0]},
		Header:   filepath.Base(paths[0]),
		Includes: unit.System,
		Decls:    c.convert(),
	}
	recogniseConventions(api)
	return &reading{spec: &spec.Spec{APIs: []*spec.API{api}}, unit: unit, program: p, portable: c.portable}, nil
}

func sameUnit(a, b *cpp.Unit) bool {
	return slices.Equal(a.Tokens, b.Tokens) && slices.Equal(a.Packs, b.Packs) && slices.Equal(a.Gaps, b.Gaps) &&
		slices.EqualFunc(meaningful(a.Macros), meaningful(b.Macros), func(m, n *cpp.Macro) bool {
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
