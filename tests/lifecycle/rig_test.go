// Package lifecycle holds every host to the same rules of loading, reloading and blame:
// Ready Up's, sco's, and one made from a third party's spec.
package lifecycle

import (
	_ "embed"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"abikit/core"
	"abikit/core/native"
	"abikit/internal/testkit"
)

//go:embed testdata/plugin.h
var pluginHeader string

// host is the little that the suite needs of one.
type host interface {
	path(name string) string
	load(name string) // or reload
	unload(name string)
	tick()
}

type system struct {
	flag          string // for the compiler
	sparesCallers bool
	start         func(*rig) host
}

// rig is a running host, and a transcript of its events and of what its plugins say.
type rig struct {
	system
	host
	t   *testing.T
	dir string

	mu    sync.Mutex
	lines []string
	last  map[core.Kind]core.Event
}

func newRig(t *testing.T, s system) *rig {
	dir, err := os.MkdirTemp("", "lifecycle") // Windows cannot delete a library that stays mapped
	r := &rig{system: s, t: t, dir: dir, last: map[core.Kind]core.Event{}}
	r.ok(err)
	t.Cleanup(func() {
		filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if native.IsPrivateCopy(path) {
				t.Errorf("%s was left behind", path)
			}
			return nil
		})
		os.RemoveAll(dir)
	})
	r.host = s.start(r)
	return r
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// put builds testdata/plugin.h with macros, given as "NAME text", and loads or reloads it.
func (r *rig) put(name string, macros ...string) {
	r.t.Helper()
	source := `#define NAME "` + name + "\"\n"
	for _, macro := range macros {
		source += "#define " + macro + "\n"
	}
	testkit.Install(r.t, testkit.C(r.t, source+pluginHeader, r.flag, "-w"), r.path(name))
	r.load(name)
}

var said = regexp.MustCompile(`<(\w .*)>`)

// Write takes the host's log.
func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if match := said.FindSubmatch(line); match != nil {
		r.lines = append(r.lines, string(match[1]))
	}
	return len(line), nil
}

func (r *rig) heard(e core.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines = append(r.lines, strings.TrimSpace(e.Plugin+": "+string(e.Kind)+" "+string(e.Cause)))
	r.last[e.Kind] = e
}

func (r *rig) take() (lines []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	lines, r.lines = r.lines, nil
	return lines
}

// expect checks the whole transcript since the last look: "a: kind cause" is an
// event, and "a text" something that a said.
func (r *rig) expect(want ...string) {
	r.t.Helper()
	if got := r.take(); !slices.Equal(got, want) {
		r.t.Fatalf("\n got %q\nwant %q", got, want)
	}
}

// provider loads the plugin b, and returns the C expression that calls one of its functions.
func (r *rig) provider(function string) string {
	r.put("b", "ON_LOAD SAY_ADDRESS("+function+")", `ON_TICK SAY("tick")`, `ON_UNLOAD SAY("unload")`)
	return "((void (*)(void))" + strings.TrimPrefix(r.take()[0], "b ") + "ull)()"
}
