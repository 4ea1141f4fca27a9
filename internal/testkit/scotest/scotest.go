// Package scotest runs a real sco host on a temporary folder, for the tests of
// its optional packages.
package scotest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"abikit/core/sco"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// Host is a plugins folder and, once started, the host on it.
type Host struct {
	*sco.Host
	Options sco.Options

	t   testing.TB
	mu  sync.Mutex
	log string // what no expectation has passed yet
}

// New returns a host that is not started, on an empty folder.
func New(t testing.TB, opts sco.Options) *Host {
	h := &Host{t: t}
	// Not t.TempDir: Windows cannot delete the library of a plugin that crashed.
	dir, err := os.MkdirTemp("", "scotest")
	h.OK(err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	opts.Dir, opts.Enabled, opts.Log = dir, true, h
	h.Options = opts
	return h
}

// Start starts the host, after stopping it if it runs. The test's end stops it.
func (h *Host) Start() *Host {
	h.t.Helper()
	if h.Host != nil {
		h.Stop()
	}
	host, err := sco.Start(h.Options)
	h.OK(err)
	h.Host = host
	h.t.Cleanup(func() { host.Stop() })
	return h
}

// OK ends the test if err is not nil.
func (h *Host) OK(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatalf("%v\n%s", err, h.Logged())
	}
}

// Script writes a Lua plugin. Each of more is a line to end its plugin.ini with.
func (h *Host) Script(id, source string, more ...string) *Host {
	h.write(id, "main.lua", source)
	return h.manifest(id, "lua", "main.lua", more)
}

// Library writes a native plugin, from a library that testkit built.
func (h *Host) Library(id, built string, more ...string) *Host {
	testkit.Install(h.t, built, filepath.Join(h.Options.Dir, id, id+".dll"))
	return h.manifest(id, "native", id+".dll", more)
}

// Pack writes a data pack with the given files. Each of more is a line to end its plugin.ini with.
func (h *Host) Pack(id string, files map[string]string, more ...string) *Host {
	for name, text := range files {
		h.write(id, name, text)
	}
	return h.manifest(id, "data", "", more)
}

func (h *Host) manifest(id, kind, entry string, more []string) *Host {
	if entry != "" {
		entry = "entry = " + entry
	}
	h.write(id, "plugin.ini", fmt.Sprintf("id = %s\nname = The %[1]s\nversion = 1\napi = 1.0\nkind = %s\n%s\n%s",
		id, kind, entry, strings.Join(more, "\n")))
	return h
}

func (h *Host) write(id, name, text string) {
	path := filepath.Join(h.Options.Dir, id, name)
	h.OK(os.MkdirAll(filepath.Dir(path), 0o777))
	h.OK(os.WriteFile(path, []byte(text), 0o666))
}

// Builtin adds a Go plugin that has only a load function.
func (h *Host) Builtin(id string, load func(*scoapi.API) error) *Host {
	h.Options.Builtins = append(h.Options.Builtins, sco.Builtin{ID: id, New: func() scoapi.Lifecycle { return builtin{id, load} }})
	return h
}

type builtin struct {
	id   string
	load func(*scoapi.API) error
}

func (b builtin) Info() *scoapi.PluginInfo   { return &scoapi.PluginInfo{APIMajor: 1, Name: b.id} }
func (b builtin) Load(api *scoapi.API) error { return b.load(api) }
func (builtin) Unload()                      {}

// Write receives the host's log.
func (h *Host) Write(line []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.log += string(line)
	return len(line), nil
}

// Logged returns the log from where the last expectation ended.
func (h *Host) Logged() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.log
}

// Expect requires the log to hold each text, in order, and moves past them.
func (h *Host) Expect(texts ...string) {
	h.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, text := range texts {
		_, rest, found := strings.Cut(h.log, text)
		if !found {
			h.t.Fatalf("%q is not in the log:\n%s", text, h.log)
		}
		h.log = rest
	}
}

// Replies runs a command with string arguments and requires its outcome, given as "RESULT reply".
func (h *Host) Replies(want, command string, words ...string) {
	h.t.Helper()
	var args []scoapi.Arg
	for _, word := range words {
		args = append(args, scoapi.Arg{Type: scoapi.ArgString, S: cabi.Some(word)})
	}
	result, reply := h.Invoke(command, args...)
	if got := strings.TrimSpace(result.String() + " " + reply); got != want {
		h.t.Fatalf("%s %q: got %q, want %q\n%s", command, words, got, want, h.Logged())
	}
}
