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
	"abikit/internal/gen/gogen"
	"abikit/internal/gen/markdown"
	"abikit/internal/spec"
	"golang.org/x/mod/modfile"
)

// emitters lists the languages. Each prints the contracts that it is given.
var emitters = []func(*contract.Set) (contract.Emitted, error){
	cgen.Emit,
	gogen.Emit,
	markdown.Emit,
}

// Files returns all that s generates, keyed by slash-separated path below the
// output folder, and what could not be bound, in the spec's order.
func Files(s *spec.Spec) (map[string][]byte, []contract.Gap, error) {
	var running sync.WaitGroup
	set := contract.Of(s)
	outputs, errs := make([]contract.Emitted, len(emitters)), make([]error, len(emitters))
	for i, emit := range emitters {
		running.Go(func() { outputs[i], errs[i] = emit(set) })
	}
	running.Wait()

	files := map[string][]byte{}
	var gaps []contract.Gap
	for _, output := range outputs {
		for _, name := range slices.Sorted(maps.Keys(output.Files)) {
			if files[name] != nil {
				errs = append(errs, fmt.Errorf("two outputs are both named %s\n  fix: give the header another name", name))
			}
			files[name] = output.Files[name]
		}
		gaps = append(gaps, output.Gaps...)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, nil, err
	}
	slices.SortStableFunc(gaps, func(a, b contract.Gap) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), a.Pos.Line-b.Pos.Line)
	})
	return files, slices.Compact(gaps), nil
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
