// Package simtest runs a Go plugin's scenarios under go test, against the
// simulated game of ru run. The plugin runs inside the test, so it needs no C
// compiler, and coverage, the race detector and a debugger all see it.
//
// A failed /expect, a refusal, a crash or a panic fails the test, which then shows
// the game's log.
package simtest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"abikit/core/sco/manifest"
	"abikit/core/sim"
	"abikit/sdk/go/ruapi"
	"abikit/sdk/go/ruplugin"
	"abikit/sdk/go/scoapi"
	"abikit/sdk/go/scoplugin"
)

// Game is a running game, which stops when the test ends. It belongs to the test's goroutine.
type Game struct {
	*sim.Server

	t        testing.TB
	log      log
	reported int // failures
}

// Option changes how a game starts, for instance to present an older core.
type Option func(*sim.Options)

// RU starts a game with a Ready Up plugin.
func RU(t testing.TB, p ruplugin.Plugin, options ...Option) *Game {
	t.Helper()
	return start(t, options, func(o *sim.Options) {
		builtins := map[string]func() ruapi.Lifecycle{p.Name: p.New}
		maps.Copy(builtins, o.RU.Builtins)
		o.RU.Builtins = builtins
	})
}

// Sco starts a game with a sco plugin. If the test's folder has a plugin.ini, it applies.
func Sco(t testing.TB, p scoplugin.Plugin, options ...Option) *Game {
	t.Helper()
	return start(t, options, func(o *sim.Options) {
		t.Helper()
		o.Sco.StandIns = map[string]func() scoapi.Lifecycle{p.Name: p.New}
		if err := install(filepath.Join(o.Path, p.Name), p.Name); err != nil {
			t.Fatal(err)
		}
	})
}

// With puts a copy of the plugins in a folder beside the one under test.
func With(t testing.TB, plugins string) Option {
	return func(o *sim.Options) {
		if err := os.CopyFS(o.Path, os.DirFS(plugins)); err != nil {
			t.Fatal(err)
		}
	}
}

// install makes a plugin's folder, with an empty file in its library's place.
func install(dir, id string) error {
	text, err := os.ReadFile(manifest.FileName)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = []byte("id = "+id+"\nname = "+id+"\nversion = 0\napi = 1.0\nkind = native\nentry = "+id+".so\n"), nil
	}
	if err := errors.Join(err, os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, manifest.FileName), text, 0o644)); err != nil {
		return err
	}
	m, err := manifest.Parse(text)
	if err != nil {
		return nil // the host refuses it, and says why
	}
	return os.WriteFile(filepath.Join(dir, m.Entry), nil, 0o644)
}

func start(t testing.TB, options []Option, addPlugin Option) *Game {
	t.Helper()
	g := &Game{t: t}
	o := sim.Options{Path: t.TempDir(), DataDir: t.TempDir(), Output: &g.log}
	for _, option := range options {
		option(&o)
	}
	addPlugin(&o)
	var err error
	g.Server, err = sim.Start(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := g.Close(); err != nil {
			t.Error(err)
		}
		g.report()
		if t.Failed() || testing.Verbose() {
			t.Logf("the game's log:\n%s", g.Log())
		}
	})
	g.report()
	return g
}

// Run runs lines of a scenario.
func (g *Game) Run(lines ...string) {
	g.t.Helper()
	g.run("Run", strings.NewReader(strings.Join(lines, "\n")))
}

// RunFile runs the scenario in a file, as ru run --script does.
func (g *Game) RunFile(name string) {
	g.t.Helper()
	script, err := os.ReadFile(name)
	if err != nil {
		g.t.Fatal(err)
	}
	g.run(name, bytes.NewReader(script))
}

func (g *Game) run(name string, script io.Reader) {
	g.t.Helper()
	if err := g.RunScript(name, script); err != nil {
		g.t.Fatal(err)
	}
	g.report()
}

func (g *Game) report() {
	g.t.Helper()
	if n := g.Failures(); n > g.reported {
		g.t.Errorf("failed expectations, refusals, crashes or panics: %d; see the game's log", n-g.reported)
		g.reported = n
	}
}

// Log returns all that the game has printed.
func (g *Game) Log() string {
	g.log.mu.Lock()
	defer g.log.mu.Unlock()
	return g.log.text.String()
}

type log struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *log) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}
