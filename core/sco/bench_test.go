package sco_test

import (
	"fmt"
	"testing"

	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// loadRig hosts testdata/load.c.
func loadRig(t testing.TB) *rig {
	r := newRig(t)
	r.opts.Capabilities = []string{"teleport"}
	r.library("load", "", r.read(testkit.File(t, "testdata/load.c")))
	return r.start()
}

// repeat has the plugin make one kind of call n times.
func (r *rig) repeat(call string, n int, onWorker bool) {
	result, _ := r.Invoke("load.run",
		scoapi.Arg{Type: scoapi.ArgString, S: cabi.Some(call)},
		scoapi.Arg{Type: scoapi.ArgInt, I: int64(n)},
		scoapi.Arg{Type: scoapi.ArgBool, I: cabi.Bool[int64](onWorker)})
	r.ok(result.Err())
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	r := loadRig(t)
	r.repeat("subscribe", 32, false)
	if n := testing.AllocsPerRun(100, func() { r.Tick(1) }); n != 0 {
		t.Errorf("a tick allocates %v times", n)
	}
}

func BenchmarkTick(b *testing.B) {
	for _, listeners := range []int{0, 1, 32, 512} {
		b.Run(fmt.Sprint(listeners), func(b *testing.B) {
			r := loadRig(b)
			r.repeat("subscribe", listeners, false)
			for b.Loop() {
				r.Tick(1)
			}
		})
	}
}

func BenchmarkCall(b *testing.B) {
	for _, call := range []string{"has", "query", "invoke", "raw"} {
		b.Run(call, func(b *testing.B) {
			r := loadRig(b)
			b.ResetTimer()
			r.repeat(call, b.N, false)
		})
	}
}

// BenchmarkTask times the posting of tasks from a plugin's own thread, and then their running.
func BenchmarkTask(b *testing.B) {
	const batch = 50_000
	for _, half := range []string{"post", "run"} {
		b.Run(half, func(b *testing.B) {
			r := loadRig(b)
			timeIf := func(on bool) {
				if b.StopTimer(); on {
					b.StartTimer()
				}
			}
			b.ResetTimer()
			for left := b.N; left > 0; left -= batch {
				timeIf(half == "post")
				r.repeat("post", min(left, batch), true)
				timeIf(half == "run")
				r.Tick(1)
			}
		})
	}
}

// BenchmarkCascade reloads the root of a chain of libraries.
func BenchmarkCascade(b *testing.B) {
	for _, n := range []int{1, 12, 120} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r := newRig(b, puppet{id: "p0"})
			for i := 1; i < n; i++ {
				r.install(puppet{id: fmt.Sprint("p", i), requires: fmt.Sprint("p", i-1)})
			}
			r.opts.Log = nil
			r.start()
			for b.Loop() {
				r.ok(r.Reload("p0"))
			}
		})
	}
}
