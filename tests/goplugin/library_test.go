//go:build linux

// Package goplugin tests Go plugins as shared libraries, in our hosts and in one written in C++.
package goplugin

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"abikit/core/sim"
	"abikit/internal/testkit"
	"abikit/sdk/go/ruapi"
	"abikit/sdk/go/ruplugin"
)

func TestLibrary(t *testing.T) {
	library := testkit.GoLibrary(t, "testdata/busy")
	t.Run("C++ host", func(t *testing.T) { inCXXHost(t, library) })
	t.Run("busy Go host", func(t *testing.T) { inBusyHost(t, library) })
}

func inCXXHost(t *testing.T, library string) {
	compiler, host := testkit.Compiler("g++"), filepath.Join(t.TempDir(), "host")
	testkit.Need(t, compiler)
	if out, err := exec.Command(compiler, "-std=c++17", "-I"+testkit.Include(), "testdata/host.cpp", "-o", host, "-pthread", "-ldl").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	out, err := testkit.Command(host, library).CombinedOutput()
	const want = `1 ru_api.on_frame came in 1.2
busy loads with 0
0 count 1
2 panic: boom
2   at main.startRU
2   at main.startRU
0 count 2
0 collected
0 collected here
0 bye after 2
2 cannot start: no data folder
busy loads with 1
1 ru_api.on_frame came in 1.2
busy loads with 0
0 count 1
0 bye after 1
sco: 0 collected
sco: 0 collected
sco: 0 collected
sco: 0 collected
`
	if got := regexp.MustCompile(`\.func.*main\.go:\d+\)`).ReplaceAllString(string(out), ""); got != want || err != nil {
		t.Errorf("%v; got:\n%s\nwant:\n%s", err, out, want)
	}
}

// Each reload adds a Go runtime to the process, and all of them must stay able to
// preempt their goroutines.
func inBusyHost(t *testing.T, library string) {
	plugins := t.TempDir()
	testkit.Install(t, library, filepath.Join(plugins, "busy.so"))
	testkit.Install(t, library, filepath.Join(plugins, "busy", "busy.so"))
	manifest := "id = busy\nname = Busy\nversion = 1.0\napi = 1.1\nkind = native\nentry = busy.so\n"
	if err := os.WriteFile(filepath.Join(plugins, "busy", "plugin.ini"), []byte(manifest), 0o644); err != nil {
		t.Fatal(err)
	}
	var collector sync.WaitGroup
	defer collector.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	collector.Go(func() {
		for ctx.Err() == nil {
			runtime.GC()
		}
	})
	spinner := ruplugin.Plugin{Name: "spinner", Start: func(host *ruplugin.Host) error {
		host.Go(func(ctx context.Context) {
			for ctx.Err() == nil {
				for i := 0; i < 20e6; i++ {
				}
			}
		})
		return nil
	}}
	options := sim.Options{Path: plugins, DataDir: t.TempDir(), Output: t.Output()}
	options.RU.Builtins = map[string]func() ruapi.Lifecycle{spinner.Name: spinner.New}
	game, err := sim.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	const rounds = 3
	script := strings.Repeat(`work
count
/expect count 1
panic
/expect panic: boom
collect
/expect collected here
/invoke busy.collect
/expect OK "collected"
ru plugin reload busy
/expect bye after 1
sco.reload busy
/expect reloaded busy
`, rounds)
	if err := errors.Join(game.RunScript("script", strings.NewReader(script)), game.Close()); err != nil {
		t.Fatal(err)
	}
	if game.Failures() != rounds {
		t.Errorf("%d failures, want only each round's panic", game.Failures())
	}
}
