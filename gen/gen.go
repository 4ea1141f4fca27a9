// Package gen turns a spec into files, and brings an output folder up to date
// with them.
//
// [Files] builds everything in memory, and gives the same bytes for the same
// spec. [Compare] only reads the folder; nothing is written until [Plan.Apply].
package gen

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"abikit/gen/cgen"
	"abikit/gen/gogen"
	"abikit/gen/markdown"
	"abikit/spec"
	"golang.org/x/mod/modfile"
)

var emitters = []func(*spec.Spec) (map[string][]byte, error){
	cgen.Files,
	gogen.Files,
	markdown.Files,
}

// Files returns all that s generates, keyed by slash-separated path below the
// output folder.
func Files(s *spec.Spec) (map[string][]byte, error) {
	var running sync.WaitGroup
	outputs, errs := make([]map[string][]byte, len(emitters)), make([]error, len(emitters))
	for i, emit := range emitters {
		running.Go(func() { outputs[i], errs[i] = emit(s) })
	}
	running.Wait()

	files := map[string][]byte{}
	for _, output := range outputs {
		for _, name := range slices.Sorted(maps.Keys(output)) {
			if files[name] != nil {
				errs = append(errs, fmt.Errorf("two outputs are both named %s\n  fix: give the header another name", name))
			}
			files[name] = output[name]
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return files, nil
}

// ImportPath returns the Go import path of dir, which need not exist, by the
// nearest go.mod at or above it. It returns "" if there is none.
func ImportPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for below := ""; ; dir, below = filepath.Dir(dir), path.Join(filepath.Base(dir), below) {
		file := filepath.Join(dir, "go.mod")
		data, err := os.ReadFile(file)
		switch module := modfile.ModulePath(data); {
		case module != "":
			return path.Join(module, below), nil
		case err == nil:
			return "", fmt.Errorf("%s names no module", file)
		case !errors.Is(err, fs.ErrNotExist):
			return "", err
		case filepath.Dir(dir) == dir:
			return "", nil
		}
	}
}
