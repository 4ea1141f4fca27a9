package modcopy

import (
	"errors"
	"go/version"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"abikit"
	"abikit/internal/lists"
	"abikit/internal/owned"
)

// module is the go.mod and go.sum of the module that gets a copy.
type module struct {
	*modfile.File
	dir       string
	text, sum []byte
}

func readModule(dir string) (m module, err error) {
	m.dir = dir
	name := filepath.Join(dir, "go.mod")
	m.text, err = os.ReadFile(name)
	if err != nil {
		return m, err
	}
	m.sum, err = os.ReadFile(filepath.Join(dir, "go.sum"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return m, err
	}
	m.File, err = modfile.Parse(name, m.text, nil)
	return m, err
}

func (m module) wantsCopy() bool {
	if m.Module != nil && m.Module.Mod.Path == modulePath {
		return false
	}
	if r := m.replacement(); r != nil {
		_, noCheckout := os.Stat(filepath.Join(m.dir, Dir, "cmd"))
		return path.Clean(r.New.Path) == Dir && noCheckout != nil
	}
	return m.required(modulePath) == nil // else a workspace supplies it
}

func (m module) replacement() *modfile.Replace {
	return lists.Find(m.Replace, func(r *modfile.Replace) bool { return r.Old.Path == modulePath })
}

func (m module) required(path string) *modfile.Require {
	return lists.Find(m.Require, func(r *modfile.Require) bool { return r.Mod.Path == path })
}

// link adds the copy's go.mod to files, and the module's own go.mod and go.sum
// with all that the go command would otherwise ask for.
func (m module) link(part Part, files owned.Files) error {
	text, err := abikit.Source.ReadFile("go.mod")
	if err != nil {
		return err
	}
	ours, err := modfile.ParseLax("go.mod", text, nil)
	if err != nil {
		return err
	}
	needs := slices.DeleteFunc(ours.Require, func(r *modfile.Require) bool { return !slices.Contains(part.modules, r.Mod.Path) })

	copied := new(modfile.File)
	err = errors.Join(copied.AddModuleStmt(modulePath), copied.AddGoStmt(ours.Go.Version))
	for _, r := range needs {
		copied.AddNewRequire(r.Mod.Path, r.Mod.Version, false)
	}
	name := path.Join(Dir, "go.mod")
	files[name] = modfile.Format(copied.Syntax)

	// While the needs stay the same, what go mod tidy has since removed stays out.
	if old, _ := os.ReadFile(filepath.Join(m.dir, name)); m.required(modulePath) != nil && slices.Equal(owned.ToLF(old), files[name]) {
		return err
	}
	before := modfile.Format(m.Syntax)
	err = errors.Join(err, m.require(ours.Go.Version, needs))
	if after := modfile.Format(m.Syntax); !slices.Equal(before, after) {
		files["go.mod"] = after
	}
	return errors.Join(err, m.addSums(needs, files))
}

// require leaves alone what the module has at a later version.
func (m module) require(goVersion string, needs []*modfile.Require) (err error) {
	if m.Go == nil || version.Compare("go"+m.Go.Version, "go"+goVersion) < 0 {
		err = m.AddGoStmt(goVersion)
	}
	if m.required(modulePath) == nil {
		m.AddNewRequire(modulePath, "v0.0.0", false)
	}
	if m.replacement() == nil {
		err = errors.Join(err, m.AddReplace(modulePath, "", "./"+Dir, ""))
	}
	for _, need := range needs {
		switch have := m.required(need.Mod.Path); {
		case have == nil:
			m.AddNewRequire(need.Mod.Path, need.Mod.Version, true)
		case semver.Compare(have.Mod.Version, need.Mod.Version) < 0:
			err = errors.Join(err, m.AddRequire(need.Mod.Path, need.Mod.Version))
		}
	}
	m.SetRequireSeparateIndirect(slices.Clone(m.Require)) // as go mod tidy lays them out
	m.Cleanup()
	return err
}

func (m module) addSums(needs []*modfile.Require, files owned.Files) error {
	ours, err := abikit.Source.ReadFile("go.sum")
	lines := strings.FieldsFunc(string(m.sum), isLineEnd)
	had := len(lines)
	for _, line := range strings.FieldsFunc(string(ours), isLineEnd) {
		needed := slices.ContainsFunc(needs, func(r *modfile.Require) bool {
			rest, ok := strings.CutPrefix(line, r.Mod.Path+" "+r.Mod.Version)
			return ok && (rest[0] == ' ' || rest[0] == '/') && m.required(r.Mod.Path).Mod == r.Mod
		})
		if needed && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(lines) > had {
		slices.Sort(lines)
		files["go.sum"] = []byte(strings.Join(lines, "\n") + "\n")
	}
	return err
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }
