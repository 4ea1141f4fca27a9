// Package modcopy lets another Go module import abikit, which has no public home.
// It writes a copy of the packages below that module, and points go.mod at it.
package modcopy

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abikit/internal/owned"
)

const (
	// Dir is where the copy goes, below the folder of the module's go.mod.
	Dir = "third_party/abikit"

	modulePath = "abikit"
	readme     = Dir + "/README.md"
	notice     = "A copy of abikit, written by `abigen` or `ru new`. Commit it, and do not edit it: `abigen` replaces it.\n"
)

// Provide brings the module in dir up to date with part, and returns the files that
// it changed, slash-separated and below dir. A copy never shrinks to a smaller part.
// A module that is abikit, or gets it from elsewhere, is left alone.
func Provide(dir string, part Part) (changed []string, err error) {
	p, err := plan(dir, part)
	if err != nil || p.Changes == nil {
		return nil, err
	}
	// So that an interrupted run can be repeated, the notice that marks the copy as ours
	// comes first, and the module's own go.mod and go.sum sort before the rest.
	if _, err := (owned.Files{readme: []byte(notice)}).Write(dir, owned.Claim{Text: true}); err != nil {
		return nil, err
	}
	return names(p), p.Apply()
}

// Stale returns the files that [Provide] would change.
func Stale(dir string, part Part) ([]string, error) {
	p, err := plan(dir, part)
	if err != nil {
		return nil, err
	}
	return names(p), nil
}

func names(p *owned.Plan) (names []string) {
	for _, c := range p.Changes {
		names = append(names, c.Name)
	}
	return names
}

func plan(dir string, part Part) (*owned.Plan, error) {
	m, err := readModule(dir)
	if err != nil || !m.wantsCopy() {
		return new(owned.Plan), err
	}
	earlier, err := listCopy(dir)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(earlier, func(name string) bool { return path.Dir(name) == Dir+"/core/sim" }) {
		part = Plugins
	}
	files, err := part.files()
	if err != nil {
		return nil, err
	}
	files[readme] = []byte(notice)
	if err := m.link(part, files); err != nil {
		return nil, err
	}
	return files.Plan(dir, owned.Claim{Earlier: earlier, Text: true})
}

// listCopy returns the sources of an earlier copy, and fails if its folder is anything else.
func listCopy(module string) (sources []string, err error) {
	empty := true
	err = fs.WalkDir(os.DirFS(module), Dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			return err
		}
		empty = false
		if isSource(name) {
			sources = append(sources, name)
		}
		return nil
	})
	dir := filepath.Join(module, Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	text, _ := os.ReadFile(filepath.Join(module, readme))
	if !empty && string(owned.ToLF(text)) != notice {
		return nil, fmt.Errorf("%s is not a copy that abigen or ru wrote, so nothing has been changed\n"+
			"  fix: move it away, or if it is a checkout of abikit, run: go mod edit -replace abikit=./%s", dir, Dir)
	}
	return sources, nil
}
