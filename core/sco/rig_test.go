package sco_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"abikit/core/sco"
	"abikit/core/sco/manifest"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// rig is a plugins folder, a host on it, and all that the host has logged.
type rig struct {
	*sco.Host
	t    testing.TB
	opts sco.Options

	mu     sync.Mutex
	log    []string
	frames string // the stacks of faults, which differ between platforms
	unread int    // the first line that no expectation has passed
}

func newRig(t testing.TB, puppets ...puppet) *rig {
	// Not t.TempDir: Windows cannot delete a library that stays mapped.
	dir, err := os.MkdirTemp("", "sco")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	r := &rig{t: t}
	r.opts = sco.Options{Dir: dir, Enabled: true, Product: "testhost 1.0", Log: r, Extensions: []sco.Extension{r}}
	r.install(puppets...)
	return r
}

func (r *rig) start() *rig {
	r.t.Helper()
	host, err := sco.Start(r.opts)
	r.ok(err)
	r.Host = host
	r.t.Cleanup(func() { host.Stop() })
	return r
}

func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if frame, ok := strings.CutPrefix(string(line), "[plugin]   "); ok {
		r.frames += frame
	} else {
		r.log = append(r.log, strings.TrimSuffix(string(line), "\n"))
	}
	return len(line), nil
}

// Open makes the rig an extension that logs its hooks.
func (r *rig) Open(h *sco.Host) (sco.Hooks, error) {
	return sco.Hooks{
		Prepare: func(p *sco.Plugin) error { h.Logf("prepare %s", p.ID()); return nil },
		Release: func(p *sco.Plugin) { h.Logf("release %s", p.ID()) },
		Close:   func() error { h.Logf("close"); return nil },
	}, nil
}

// puppet is testdata/puppet.c with an id and its scripts.
type puppet struct{ id, requires, query, load, unload string }

var puppetImage []byte

func (r *rig) install(puppets ...puppet) {
	r.t.Helper()
	for _, p := range puppets {
		if puppetImage == nil {
			puppetImage = r.read(testkit.File(r.t, "testdata/puppet.c"))
		}
		image := bytes.Clone(puppetImage)
		for mark, text := range map[string]string{"@id@": p.id, "@query@": p.query, "@load@": p.load, "@unload@": p.unload} {
			copy(image[bytes.Index(image, []byte(mark)):], text+strings.Repeat("\x00", len(mark)))
		}
		r.library(p.id, p.requires, image)
	}
}

func (r *rig) library(id, requires string, image []byte) {
	r.manifest(id, manifest.Native, id+".dll", requires)
	r.write(id+"/"+id+".dll", string(image))
}

func (r *rig) manifest(id string, kind manifest.Kind, entry, requires string) {
	text := fmt.Sprintf("id = %s\nname = Display Name\nauthor = Ada\nversion = 1.0.0\napi = 1.0\nkind = %s\nrequires = %s\n", id, kind, requires)
	if entry != "" {
		text += "entry = " + entry
	}
	r.write(id+"/plugin.ini", text)
}

func (r *rig) path(name string) string { return filepath.Join(r.opts.Dir, name) }

func (r *rig) write(name, text string) {
	r.ok(os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	r.ok(os.WriteFile(r.path(name), []byte(text), 0o755))
}

func (r *rig) read(path string) []byte {
	data, err := os.ReadFile(path)
	r.ok(err)
	return data
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.fatalf("%v", err)
	}
}

func (r *rig) fatalf(format string, args ...any) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.t.Fatalf("%s\nlog, read up to line %d:\n%s", fmt.Sprintf(format, args...), r.unread, strings.Join(r.log, "\n"))
}

// matches compares text with a pattern in which "..." stands for anything.
func matches(text, pattern string) bool {
	head, tail, wild := strings.Cut(pattern, "...")
	rest, ok := strings.CutPrefix(text, head)
	if !ok || !wild {
		return ok && rest == ""
	}
	for i := range len(rest) + 1 {
		if matches(rest[i:], tail) {
			return true
		}
	}
	return false
}

// fresh returns the lines logged since the last look.
func (r *rig) fresh() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	lines := r.log[r.unread:]
	r.unread = len(r.log)
	return lines
}

var routine = regexp.MustCompile(`^\[plugin\] (un)?loaded `)

// logged requires the fresh lines, but for the routine ones, to be exactly those of the patterns.
func (r *rig) logged(patterns ...string) {
	r.t.Helper()
	lines := slices.DeleteFunc(slices.Clone(r.fresh()), routine.MatchString)
	for i := range max(len(lines), len(patterns)) {
		if i >= len(lines) || i >= len(patterns) || !matches(lines[i], patterns[i]) {
			r.fatalf("logged:\n  %s\nwant:\n  %s", strings.Join(lines, "\n  "), strings.Join(patterns, "\n  "))
		}
	}
}

// loggedAmong requires the patterns to match some of the fresh lines, in order.
func (r *rig) loggedAmong(patterns ...string) {
	r.t.Helper()
	for _, line := range r.fresh() {
		if len(patterns) > 0 && matches(line, patterns[0]) {
			patterns = patterns[1:]
		}
	}
	if len(patterns) > 0 {
		r.fatalf("not logged: %s", patterns[0])
	}
}

// states requires each plugin, in order, to match "id state: reason".
func (r *rig) states(patterns ...string) {
	r.t.Helper()
	plugins := r.Plugins()
	if len(plugins) != len(patterns) {
		r.fatalf("plugins: %v", plugins)
	}
	for i, p := range plugins {
		if got := p.ID + " " + p.Verdict(); !matches(got, patterns[i]) {
			r.fatalf("state: %s\n want: %s", got, patterns[i])
		}
	}
}

// invoke runs a command that takes one string.
func (r *rig) invoke(name, arg string, want scoapi.Result, wantReply string) {
	r.t.Helper()
	result, reply := r.Invoke(name, scoapi.Arg{Type: scoapi.ArgString, S: cabi.Some(arg)})
	if result != want || !matches(reply, wantReply) {
		r.fatalf("%s %s: %v %q, want %v %q", name, arg, result, reply, want, wantReply)
	}
}

// tell has a puppet take a step that succeeds.
func (r *rig) tell(id, step string) {
	r.t.Helper()
	r.invoke(id+".do", step, scoapi.OK, "from "+id)
}

func (r *rig) tick() {
	r.t.Helper()
	r.ok(r.Tick(100))
}
