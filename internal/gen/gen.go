// Package gen turns a spec into files, and brings an output folder up to date
// with them.
//
// [Files] builds everything in memory, and gives the same bytes for the same
// spec. [Compare] only reads the folder; nothing is written until [Plan.Apply].
package gen

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"abikit/internal/contract"
	"abikit/internal/gen/cgen"
	"abikit/internal/gen/cppgen"
	"abikit/internal/gen/csgen"
	"abikit/internal/gen/gogen"
	"abikit/internal/gen/jsongen"
	"abikit/internal/gen/markdown"
	"abikit/internal/gen/rustgen"
	"abikit/internal/spec"
	"golang.org/x/mod/modfile"
)

// emitters has one for each language. Each prints the contracts that it is given.
var emitters = map[spec.Language]emitter{
	spec.C:      cgen.Emit,
	spec.CPP:    cppgen.Emit,
	spec.Go:     gogen.Emit,
	spec.Rust:   rustgen.Emit,
	spec.CSharp: csgen.Emit,
	spec.JSON:   jsongen.Emit,
}

type emitter = func(*contract.Set) (contract.Emitted, error)

// Output is all that a spec generates. Its Gaps are in the spec's order.
type Output struct {
	contract.Emitted
	madeFor map[string]string // each file's language, or reference
}

// reference stands where a language would for the Markdown pages, which every run writes.
const reference = "reference"

// Files returns the output of s in the languages that it chooses.
func Files(s *spec.Spec) (*Output, error) {
	names, chosen := []string{reference}, []emitter{markdown.Emit}
	for l := range s.Output.Languages.All() {
		names, chosen = append(names, l.String()), append(chosen, emitters[l])
	}
	var running sync.WaitGroup
	set := contract.Of(s)
	parts, errs := make([]contract.Emitted, len(chosen)), make([]error, len(chosen))
	for i, emit := range chosen {
		running.Go(func() { parts[i], errs[i] = emit(set) })
	}
	running.Wait()

	out := &Output{contract.Emitted{Files: map[string][]byte{}}, map[string]string{}}
	for i, part := range parts {
		for _, name := range slices.Sorted(maps.Keys(part.Files)) {
			if out.Files[name] != nil {
				errs = append(errs, fmt.Errorf("two outputs are both named %s\n  fix: give the header another name", name))
			}
			out.Files[name], out.madeFor[name] = part.Files[name], names[i]
		}
		out.Gaps = append(out.Gaps, part.Gaps...)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	slices.SortStableFunc(out.Gaps, func(a, b contract.Gap) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), a.Pos.Line-b.Pos.Line)
	})
	out.Gaps = slices.Compact(out.Gaps)
	return out, nil
}

// ModuleDir returns the nearest folder at or above dir, which need not exist, that
// holds a go.mod. It returns "" if there is none.
func ModuleDir(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		switch _, err := os.Stat(filepath.Join(dir, "go.mod")); {
		case !errors.Is(err, fs.ErrNotExist):
			return dir, err
		case filepath.Dir(dir) == dir:
			return "", nil
		}
	}
	return "", err
}

// ImportPath returns the Go import path of dir, or "" if it is in no module.
func ImportPath(dir string) (string, error) {
	root, err := ModuleDir(dir)
	if root == "" || err != nil {
		return "", err
	}
	file := filepath.Join(root, "go.mod")
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	module := modfile.ModulePath(data)
	if module == "" {
		return "", fmt.Errorf("%s names no module", file)
	}
	dir, err = filepath.Abs(dir)
	return path.Join(module, filepath.ToSlash(strings.TrimPrefix(dir, root))), err
}
