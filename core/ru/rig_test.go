package ru

import (
	_ "embed"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"abikit/core"
	"abikit/internal/testkit"
	"abikit/sdk/go/ruapi"
)

//go:embed testdata/fixture.h
var fixtureHeader string

// rig is a host with a small fake game, whose output joins the host's log.
type rig struct {
	*Host
	t      testing.TB
	dir    string
	now    atomic.Uint64 // the bits of the simulated time
	roster []Player
	mu     sync.Mutex
	output []string
	events map[core.Kind]int
}

const (
	alice, bob = 76561198000000001, 76561198000000002
	aliceSlot  = 3
)

func newRig(t testing.TB, adjust ...func(*Options)) *rig {
	r := &rig{t: t, dir: t.TempDir(), events: map[core.Kind]int{}, roster: []Player{
		{Slot: 0, Name: "Bot", Team: ruapi.TeamT, Bot: true},
		{Slot: aliceSlot, SteamID: alice, Name: "Alice", Team: ruapi.TeamCT},
		{Slot: 5, SteamID: bob, Name: "Bob"},
	}}
	options := Options{
		PluginsDir: r.dir,
		Log:        r,
		Clock:      func() float64 { return math.Float64frombits(r.now.Load()) },
		Game:       Game{Console: r, Chat: r, Players: r, Panels: r},
		OnEvent: func(e core.Event) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.events[e.Kind]++
		},
	}
	for _, f := range adjust {
		f(&options)
	}
	var err error
	r.Host, err = New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	r.write(hostConfig, "perf_gap_warn_ms = 0")
	r.loadSettings()
	return r
}

// start returns a rig whose first frame has loaded source as the plugin "a".
func start(t testing.TB, source string, adjust ...func(*Options)) *rig {
	t.Helper()
	r := newRig(t, adjust...)
	r.install("a", source)
	r.Frame(true)
	if r.state("a") != Loaded {
		t.Fatalf("the plugin did not load:\n%s", strings.Join(r.take(), "\n"))
	}
	return r
}

// build compiles a plugin on testdata/fixture.h, as C++ if it throws or uses std.
func build(t testing.TB, name, source string, flags ...string) string {
	t.Helper()
	flags = append(flags, fmt.Sprintf("-DNAME=%q", name), "-w")
	if strings.Contains(source, "void unload(") {
		flags = append(flags, "-DHAS_UNLOAD")
	}
	if strings.Contains(source, "throw ") || strings.Contains(source, "std::") {
		return testkit.CXX(t, fixtureHeader+source, flags...)
	}
	return testkit.C(t, fixtureHeader+source, flags...)
}

func (r *rig) path(name string) string { return filepath.Join(r.dir, name+librarySuffix()) }

func (r *rig) install(name, source string, flags ...string) {
	r.t.Helper()
	testkit.Install(r.t, build(r.t, name, source, flags...), r.path(name))
}

func (r *rig) write(file, text string) {
	r.t.Helper()
	if err := os.WriteFile(filepath.Join(r.dir, file), []byte(text), 0o644); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) pass(seconds float64) { r.now.Store(math.Float64bits(r.clock() + seconds)) }

// run types console lines and then runs a frame.
func (r *rig) run(lines ...string) {
	for _, line := range lines {
		r.Console(line)
	}
	r.Frame(true)
}

// says has Alice type in chat, long enough after her last line, and runs a frame.
func (r *rig) says(text string) ChatResult {
	r.pass(1)
	defer r.Frame(true)
	return r.Chat(aliceSlot, alice, "Alice", text)
}

func (r *rig) status(name string) PluginStatus {
	r.t.Helper()
	all := r.Plugins()
	i := slices.IndexFunc(all, func(s PluginStatus) bool { return s.Name == name })
	if i < 0 {
		r.t.Fatalf("the host knows no plugin %s", name)
	}
	return all[i]
}

func (r *rig) state(name string) State { return r.status(name).State }

func (r *rig) count(kind core.Kind) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.events[kind]
}

func (r *rig) note(line string) {
	if strings.Contains(line, "CHECK FAILED") {
		r.t.Error(line)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.output = append(r.output, line)
}

// take returns the output since the last take.
func (r *rig) take() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	lines := r.output
	r.output = nil
	return lines
}

// noise is the output that only some tests care about: loads, and the stack under a crash.
var noise = regexp.MustCompile(`^plugin: loaded \S+ \S+ \(api|^plugin\[\S+\]:   `)

// expect checks the whole of the output since the last take, noise apart. In a wanted
// line, * stands for any text, and "a: " for "plugin[a]: ".
func (r *rig) expect(want ...string) {
	r.t.Helper()
	got := slices.DeleteFunc(r.take(), noise.MatchString)
	if !slices.EqualFunc(got, want, matches) {
		r.t.Errorf("output:\n\t%s\nwant:\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

// expectAmong checks that the wanted lines appear in order in the output since the last take.
func (r *rig) expectAmong(want ...string) {
	r.t.Helper()
	got := r.take()
	for _, line := range got {
		if len(want) > 0 && matches(line, want[0]) {
			want = want[1:]
		}
	}
	if len(want) > 0 {
		r.t.Errorf("no %q in:\n\t%s", want[0], strings.Join(got, "\n\t"))
	}
}

func matches(got, want string) bool {
	if len(want) > 2 && want[1:3] == ": " {
		want = "plugin[" + want[:1] + "]" + want[1:]
	}
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\*`, ".*") + "$").MatchString(got)
}

func (r *rig) Write(line []byte) (int, error) {
	text, ok := strings.CutPrefix(string(line), logPrefix)
	if !ok {
		r.t.Errorf("%q lacks the prefix", line)
	}
	r.note(strings.TrimSuffix(text, "\n"))
	return len(line), nil
}

func (r *rig) Players() []Player     { return r.roster }
func (r *rig) Broadcast(text string) { r.note("all> " + text) }

func (r *rig) Execute(line string) bool {
	if !r.Console(line) {
		r.note("game> " + line)
	}
	return true
}

func (r *rig) Tell(slot int, text string) bool {
	_, present := r.humanInSlot(slot)
	if present {
		r.note(fmt.Sprintf("%d> %s", slot, text))
	}
	return present
}

func (r *rig) ShowPanel(slot int, html string, seconds int) bool {
	return r.Tell(slot, fmt.Sprintf("panel %s %ds", html, seconds))
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func offThread(f func()) {
	var done sync.WaitGroup
	done.Go(f)
	done.Wait()
}

const (
	idle = `static int load(void) { return 0; }`

	// aliceIsAdmin is a plugin that provides an admin.
	aliceIsAdmin = `
		static int provider(void *user, uint64_t id) { return id == 76561198000000001; }
		static int load(void) { return !CALL(set_admin_provider, provider, NULL); }`
)
