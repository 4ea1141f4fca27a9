package lifecycle

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"abikit/core/ru"
	"abikit/core/sco"
	"abikit/internal/gen/gentest/overlay"
	"abikit/internal/testkit"
)

type readyUp struct {
	*ru.Host
	dir string
}

func (h readyUp) path(name string) string { return filepath.Join(h.dir, ru.FileName(name)) }
func (h readyUp) load(name string)        { h.Reload(name); h.Frame(false) }
func (h readyUp) unload(name string)      { h.Unload(name); h.Frame(false) }
func (h readyUp) tick()                   { h.Frame(true) }

func TestReadyUp(t *testing.T) {
	suite(t, system{flag: "-DREADY_UP", start: func(r *rig) host {
		h, err := ru.New(ru.Options{PluginsDir: r.dir, DataDir: r.t.TempDir(), NoScan: true, Log: r, OnEvent: r.heard})
		r.ok(err)
		r.t.Cleanup(func() { r.ok(h.Close()) })
		return readyUp{h, r.dir}
	}})
}

type scoHost struct {
	*sco.Host
	r *rig
}

func (h scoHost) path(name string) string { return filepath.Join(h.r.dir, name, "plugin.dll") }
func (h scoHost) ini(name string) string  { return filepath.Join(h.r.dir, name, "plugin.ini") }
func (h scoHost) tick()                   { h.r.ok(h.Tick(0)) }

func (h scoHost) load(name string) {
	text := "id = " + name + "\nname = x\nversion = 1\napi = 1.0\nkind = native\nentry = plugin.dll\n"
	h.r.ok(os.WriteFile(h.ini(name), []byte(text), 0o644))
	h.Refresh(name)
}

func (h scoHost) unload(name string) {
	h.r.ok(os.Remove(h.ini(name)))
	h.Refresh(name)
}

func TestSco(t *testing.T) {
	suite(t, system{flag: "-DSCO", sparesCallers: true, start: func(r *rig) host {
		h, err := sco.Start(sco.Options{Dir: r.dir, Enabled: true, Log: r, OnEvent: r.heard})
		r.ok(err)
		r.t.Cleanup(func() { r.ok(h.Stop()) })
		return scoHost{h, r}
	}})
}

// The third party's host is testdata/deck_test.go. An overlay adds it to this
// package, with bindings from today's generator.
func TestThirdParty(t *testing.T) {
	t.Parallel()
	here, program := filepath.Join(testkit.Root(), "tests", "lifecycle"), filepath.Join(t.TempDir(), "deck.exe")
	bindings, include := overlay.Generate(t, here, "deck_test.go")
	testkit.Go(t, here, "test", "-c", "-vet=off", bindings, "-o", program)
	run := testkit.Command(program, "-test.v", "-test.run=TestDeck")
	run.Env = append(run.Environ(), "DECK_INCLUDE="+include)
	if output, err := run.CombinedOutput(); err != nil || !bytes.Contains(output, []byte("--- PASS: TestDeck ")) {
		t.Errorf("%v:\n%s", err, output)
	}
}
