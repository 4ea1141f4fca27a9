package modcopy

import (
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"

	"abikit"
	"abikit/internal/owned"
)

// Part is a set of packages, with all of ours that they import.
type Part struct {
	packages []string // one that ends in /... stands for those below it too
	modules  []string // all that they import from, directly or not
}

var (
	// Bindings is what generated code needs.
	Bindings = Part{
		packages: []string{"sdk/go/cabi/...", "sdk/go/scope", "core/bind"},
		modules:  []string{"github.com/ebitengine/purego", "github.com/ianlancetaylor/demangle", "golang.org/x/sys"},
	}

	// Plugins adds the SDK of both APIs, and the hosts that test a plugin.
	Plugins = Part{
		packages: []string{"sdk/go/...", "core/..."},
		modules: append([]string{
			"github.com/ncruces/go-sqlite3", "github.com/ncruces/go-sqlite3-wasm/v6", "github.com/ncruces/julianday",
		}, Bindings.modules...),
	}
)

// files returns the sources of a part, by their paths below the module that gets them.
func (p Part) files() (owned.Files, error) {
	files := owned.Files{}
	queue := slices.Clone(p.packages)
	for i := 0; i < len(queue); i++ {
		needs, err := addPackage(files, queue[i])
		if err != nil {
			return nil, err
		}
		for _, need := range needs {
			if !slices.Contains(queue, need) {
				queue = append(queue, need)
			}
		}
	}
	return files, nil
}

// addPackage returns the packages of ours that the pattern brings along.
func addPackage(files owned.Files, pattern string) (needs []string, err error) {
	dir, whole := strings.CutSuffix(pattern, "/...")
	entries, err := abikit.Source.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.IsDir() && whole && entry.Name() != "testdata" {
			needs = append(needs, name+"/...")
		}
		if entry.IsDir() || !isSource(name) {
			continue
		}
		text, err := abikit.Source.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files[path.Join(Dir, name)] = text
		if path.Ext(name) != ".go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			return nil, err
		}
		for _, spec := range file.Imports {
			if need, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), modulePath+"/"); ours {
				needs = append(needs, need)
			}
		}
	}
	return needs, nil
}

func isSource(name string) bool {
	return slices.Contains([]string{".go", ".s", ".c", ".h", ".lua"}, path.Ext(name)) && !strings.HasSuffix(name, "_test.go")
}
