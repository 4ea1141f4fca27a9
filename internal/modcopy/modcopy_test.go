package modcopy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"abikit/internal/atomicfile"
	"abikit/internal/modcopy"
)

type project struct {
	*testing.T
	dir string
}

func newProject(t *testing.T, goMod string) project {
	p := project{t, t.TempDir()}
	p.write("go.mod", goMod)
	return p
}

func (p project) write(name, text string) {
	if err := atomicfile.Write(filepath.Join(p.dir, name), []byte(text), 0o644); err != nil {
		p.Fatal(err)
	}
}

func (p project) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(p.dir, name))
	return string(text)
}

func (p project) provide(part modcopy.Part) []string {
	p.Helper()
	changed, err := modcopy.Provide(p.dir, part)
	if err != nil {
		p.Fatal(err)
	}
	return changed
}

func TestEachPartHasAllThatItImports(t *testing.T) {
	for name, part := range map[string]modcopy.Part{"bindings": modcopy.Bindings, "plugins": modcopy.Plugins} {
		p := newProject(t, "module example\ngo 1.21\n")
		for _, file := range p.provide(part) {
			if strings.HasSuffix(file, "_test.go") || strings.Contains(file, "testdata") || name == "bindings" && strings.Contains(file, "interp") {
				t.Errorf("%s: %s was copied", name, file)
			}
		}
		for _, system := range []string{"linux", "windows"} {
			list := exec.Command("go", "list", "-mod=readonly", "-deps", "abikit/...")
			list.Dir, list.Env = p.dir, append(os.Environ(), "GOOS="+system, "GOPROXY=off", "GOWORK=off")
			if out, err := list.CombinedOutput(); err != nil || !strings.Contains(string(out), "abikit/core/bind") {
				t.Errorf("%s on %s: %v\n%s", name, system, err, out)
			}
		}
	}
}

func TestGoModIsLaidOutAsByTheGoCommand(t *testing.T) {
	p := newProject(t, "module example\n")
	p.provide(modcopy.Plugins)
	if goMod := p.read("go.mod"); !strings.Contains(goMod, "\nrequire abikit v0.0.0\n") || strings.Count(goMod, "require (") != 1 {
		t.Errorf("go.mod is:\n%s", goMod)
	}
}

func TestRefresh(t *testing.T) {
	p := newProject(t, "module example // mine\r\n\r\nrequire golang.org/x/sys v9.0.0+incompatible\r\n")
	p.provide(modcopy.Plugins)
	if goMod := p.read("go.mod"); !strings.Contains(goMod, "// mine") || !strings.Contains(goMod, "x/sys v9.0.0") {
		t.Errorf("go.mod lost something:\n%s", goMod)
	}
	p.write("go.mod", "module example\nrequire abikit v0.0.0\nreplace abikit => ./third_party/abikit\n") // tidied
	if changed := p.provide(modcopy.Bindings); changed != nil {
		t.Errorf("a second run changed %v", changed)
	}

	edited, gone, notes := modcopy.Dir+"/core/sim/sim.go", modcopy.Dir+"/core/old.go", modcopy.Dir+"/notes.txt"
	for _, name := range []string{edited, gone, notes} {
		p.write(name, "older")
	}
	stale, err := modcopy.Stale(p.dir, modcopy.Bindings)
	if !slices.Equal(stale, []string{gone, edited}) || err != nil || p.read(gone) == "" {
		t.Errorf("stale: %v, %v", stale, err)
	}
	p.provide(modcopy.Bindings)
	if p.read(edited) == "older" || p.read(gone) != "" || p.read(notes) != "older" {
		t.Error("the copy is not as it should be")
	}
}

func TestWhatIsLeftAlone(t *testing.T) {
	for _, goMod := range []string{"module abikit\n", "module example\nreplace abikit => ../abikit\n", "module example\nrequire abikit v0.0.0\n"} {
		if changed := newProject(t, goMod).provide(modcopy.Plugins); changed != nil {
			t.Errorf("with %q, it changed %v", goMod, changed)
		}
	}
	p := newProject(t, "module example\n")
	p.write(modcopy.Dir+"/mine.go", "package mine")
	if _, err := modcopy.Provide(p.dir, modcopy.Plugins); err == nil || p.read("go.mod") != "module example\n" || p.read(modcopy.Dir+"/mine.go") == "" {
		t.Errorf("someone else's folder gave %v", err)
	}
}
