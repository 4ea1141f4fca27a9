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
func (r *rig) repeat(call string, n int) {
	result, _ := r.Invoke("load.run",
		scoapi.Arg{Type: scoapi.ArgString, S: cabi.Some(call)},
		scoapi.Arg{Type: scoapi.ArgInt, I: int64(n)})
	r.ok(result.Err())
}

func TestASteadyTickAllocatesNothing(t *testing.T) {
	r := loadRig(t)
	r.repeat("subscribe", 32)
	if n := testing.AllocsPerRun(100, func() { r.Tick(1) }); n != 0 {
		t.Errorf("a tick allocates %v times", n)
	}
}

func BenchmarkCall(b *testing.B) {
	for _, call := range []string{"invoke", "raw"} {
		b.Run(call, func(b *testing.B) {
			r := loadRig(b)
			b.ResetTimer()
			r.repeat(call, b.N)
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
