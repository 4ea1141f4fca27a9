//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native_test

import (
	"flag"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"abikit/core/native"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

var overflowRuns = flag.Int("overflows", 3, "how many processes overflow their stacks")

const largeFrames = `
	#include <string.h>
	static volatile int never;
	void huge(void) { char buf[10 << 20]; memset(buf, 0x5a, sizeof buf); __asm__ volatile("" : : "r"(buf) : "memory"); }
	void sized(void) { char buf[(100 << 20) + never]; memset(buf, 0x5a, sizeof buf); __asm__ volatile("" : : "r"(buf) : "memory"); }
	void wide(void) { char buf[64 << 10]; memset(buf, 0x5a, 4096); __asm__ volatile("" : : "r"(buf) : "memory"); if (!never) wide(); }`

// Each run is a process, since what lies below a stack differs from one to the next.
func TestLargeFramesAreContained(t *testing.T) {
	flags := []string{"-fno-stack-clash-protection"}
	if runtime.GOOS == "windows" {
		flags = nil // whose convention has every large frame probe
	}
	built := testkit.C(t, largeFrames, flags...)
	for run := range *overflowRuns {
		t.Run(fmt.Sprint(run), func(t *testing.T) { inChild(t, func() { overflowEverywhere(t, built) }) })
	}
}

func overflowEverywhere(t *testing.T, built string) {
	l := open(t, "greedy", built)
	overflow := func(cabi.Word) cabi.Word {
		for _, fn := range []string{"huge", "sized", "wide"} {
			_, err := l.call(fn)
			if f, ok := err.(*native.Fault); !ok || f.Kind != native.StackOverflow || f.Image != l.Library || f.Symbol != fn {
				t.Errorf("%s gave %v", fn, err)
			}
			runtime.GC()
		}
		return 1
	}
	var threads sync.WaitGroup
	for range 3 {
		threads.Go(func() {
			runtime.LockOSThread()
			overflow(0)
		})
	}
	threads.Wait()
	if got := calls(t).get("repeat_on_threads", export(hostModule(t), overflow), 1, 2); got != 2 {
		t.Errorf("%d of a plugin's two threads came back", got)
	}
}
