// Package modcopy lets another Go module import abikit, which has no public home.
// It writes a copy of the packages below that module, and points go.mod at it.
package modcopy

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"abikit"
	"abikit/internal/atomicfile"
)

const (
	// Dir is where the copy goes, below the folder of the module's go.mod.
	Dir = "third_party/abikit"

	modulePath = "abikit"
	readme     = "README.md"
	notice     = "A copy of abikit, written by `abigen` or `ru new`. Commit it, and do not edit it: `abigen` replaces it.\n"
)

// Part is a set of packages that builds by itself.
type Part struct {
	folders []string
	modules []string // all that they import from, directly or not
}

var (
	// Bindings is what generated code needs.
	Bindings = Part{
		folders: []string{"sdk/go/cabi", "sdk/go/scope", "core/native", "core/bind", "internal/scratch"},
		modules: []string{"github.com/ebitengine/purego", "golang.org/x/sys"},
	}

	// Plugins adds the SDK of both APIs, and the hosts that test a plugin.
	Plugins = Part{
		folders: []string{"sdk/go", "core", "internal/atomicfile", "internal/scratch"},
		modules: append([]string{
			"github.com/ncruces/go-sqlite3", "github.com/ncruces/go-sqlite3-wasm/v6", "github.com/ncruces/julianday",
		}, Bindings.modules...),
	}
)

// Provide brings the module in dir up to date with part, and returns the paths that
// it changed, slash-separated and below dir. A copy never shrinks to a smaller part.
// A module that is abikit, or gets it from elsewhere, is left alone.
func Provide(dir string, part Part) (changed []string, err error) {
	changes, err := plan(dir, part)
	if err != nil {
		return nil, err
	}
	// So that an interrupted run can be repeated, the notice that marks the copy as ours
	// comes first, and the module's own go.mod and go.sum sort before the rest.
	changed = slices.Sorted(maps.Keys(changes))
	for _, name := range append([]string{path.Join(Dir, readme)}, changed...) {
		data, pending := changes[name]
		delete(changes, name)
		switch file := filepath.Join(dir, name); {
		case !pending:
		case data == nil:
			err = os.Remove(file)
		default:
			err = atomicfile.Write(file, data, 0o644)
		}
		if err != nil {
			return nil, err
		}
	}
	return changed, nil
}

// Stale returns the paths that [Provide] would change.
func Stale(dir string, part Part) ([]string, error) {
	changes, err := plan(dir, part)
	return slices.Sorted(maps.Keys(changes)), err
}

// plan returns the files to write, and with nil contents those to remove.
func plan(dir string, part Part) (map[string][]byte, error) {
	m, err := readModule(dir)
	if err != nil || !m.wantsCopy() {
		return nil, err
	}
	present, err := listCopy(filepath.Join(dir, Dir))
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(present, func(name string) bool { return path.Dir(name) == "core/sim" }) {
		part = Plugins
	}
	files, err := part.files()
	if err != nil {
		return nil, err
	}
	if err := m.link(part, files); err != nil {
		return nil, err
	}
	changes := map[string][]byte{}
	for _, name := range present {
		if name = path.Join(Dir, name); files[name] == nil && isSource(name) {
			changes[name] = nil
		}
	}
	for name, want := range files {
		have, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if !bytes.Equal(toLF(have), toLF(want)) {
			changes[name] = want
		}
	}
	return changes, nil
}

// toLF allows for a checkout that has turned line endings into CRLF.
func toLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

// listCopy returns the files of an earlier copy, and fails if the folder is anything else.
func listCopy(dir string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if text, _ := os.ReadFile(filepath.Join(dir, readme)); len(names) > 0 && string(toLF(text)) != notice {
		return nil, fmt.Errorf("%s is not a copy that abigen or ru wrote, so nothing has been changed\n"+
			"  fix: move it away, or if it is a checkout of abikit, run: go mod edit -replace abikit=./%s", dir, Dir)
	}
	return names, nil
}

// files returns the sources of a part, by their paths below the module.
func (p Part) files() (map[string][]byte, error) {
	files := map[string][]byte{path.Join(Dir, readme): []byte(notice)}
	for _, folder := range p.folders {
		err := fs.WalkDir(abikit.Source, folder, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.Name() == "testdata":
				return fs.SkipDir
			case !entry.IsDir() && isSource(name):
				files[path.Join(Dir, name)], err = abikit.Source.ReadFile(name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func isSource(name string) bool {
	return slices.Contains([]string{".go", ".s", ".c", ".h", ".lua"}, path.Ext(name)) && !strings.HasSuffix(name, "_test.go")
}
