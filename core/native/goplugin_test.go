//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native_test

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"abikit/core/native"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

// Each case has a process of its own, since a Go library never leaves one.
func TestGoLibraries(t *testing.T) {
	const built = "ABIKIT_TEST_GO_LIBRARY"
	if os.Getenv(built) == "" {
		t.Setenv(built, testkit.GoLibrary(t, "testdata/goplugin"))
	}
	path := os.Getenv(built)

	for name, body := range map[string]func(*testing.T, string){
		"arguments": goLibraryPassesArguments,
		"busy":      busyRuntimesShareSignals,
		"sleep":     loadingLeavesSleepersAlone,
		"limit":     goLibrariesRunOut,
	} {
		t.Run(name, func(t *testing.T) {
			if output, err := testkit.InChild(t, func() { body(t, path) }); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
	t.Run("unrecovered panic", func(t *testing.T) {
		wantDeath(t, func() { open(t, "gopher", path).call("die") }, goPanicWords...)
	})
}

func goLibraryPassesArguments(t *testing.T, path string) {
	g, c := open(t, "gopher", path), calls(t)
	for name, floats := range floatParams {
		wrapper := must(g.call("wrap", cabi.Word(c.fn("weigh_"+name)), 16, cabi.Word(floats), 1))
		got := must(native.Call(c.fn("send_"+name), cabi.Shape{Params: 1, FloatResult: true}, &cabi.Args{wrapper}))
		if got != double(sumOfSquaresTo16) {
			t.Errorf("%s: got %x", name, got)
		}
	}
	if pinned := g.Close(); !strings.Contains(pinned, "Go runtime") {
		t.Errorf("Close said %q", pinned)
	}
}

func busyRuntimesShareSignals(t *testing.T, path string) {
	var stopped atomic.Bool
	var busy sync.WaitGroup
	defer busy.Wait()
	defer stopped.Store(true)
	busy.Go(func() {
		for !stopped.Load() {
		}
	})
	busy.Go(func() {
		for !stopped.Load() {
			runtime.GC()
		}
	})

	c, faulty := calls(t), faults(t)
	back := export(hostModule(t), recoverFromNil)
	var all []library
	for range 2 {
		g := open(t, "gopher", path)
		must(g.call("start_spinning"))
		defer g.call("stop_spinning")
		all = append(all, g)
	}
	for _, g := range all {
		must(g.call("collect"))
		runtime.GC()
		throughPlugin := must(g.call("wrap", back, 1, 0, 0))
		got := must(g.call("recovers")) + must(g.call("write_to_closed_pipe")) + must(c.call("repeat_on_threads", throughPlugin, 2, 4))
		if got != 1+1+8 {
			t.Errorf("got %d", got)
		}
		_, err := faulty.call("strlen_wild")
		wantFault(t, err, native.Crash, faulty.Library)
	}
}

func loadingLeavesSleepersAlone(t *testing.T, path string) {
	sleeper := open(t, "sleeper", testkit.C(t, `
		#include <pthread.h>
		#include <unistd.h>
		static volatile int stop, naps, woken;
		static pthread_t thread;
		static void *nap(void *unused) { for (; !stop; naps++) woken += usleep(20000) != 0; return 0; }
		void start(void) { pthread_create(&thread, 0, nap, 0); while (!naps) usleep(1000); }
		int finish(void) { stop = 1; pthread_join(thread, 0); return woken; }`))
	sleeper.get("start")
	for range 3 {
		open(t, "gopher", path)
	}
	if woken := sleeper.get("finish"); woken != 0 {
		t.Errorf("another plugin's sleep was cut short %d times", woken)
	}
}

func goLibrariesRunOut(t *testing.T, path string) {
	path = install(t, "gopher", path)
	for native.GoLibrariesLeft() > 0 {
		g := library{must(native.Open("gopher", path))}
		if must(g.call("recovers")) != 1 {
			t.Fatal("the library did not recover")
		}
		g.Close()
	}
	if _, err := native.Open("gopher", path); !errors.Is(err, native.ErrGoLimit) {
		t.Errorf("got %v", err)
	}
	l := faults(t)
	_, err := l.call("write_wild")
	wantFault(t, err, native.Crash, l.Library)
}
