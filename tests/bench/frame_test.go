//go:build linux

package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"abikit/core/native"
	"abikit/core/ru"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

func median(samples []float64) float64 {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

// BenchmarkFrame times whole frames, in turns with the loop of a C++ host.
func BenchmarkFrame(b *testing.B) {
	library, err := native.Open("baseline", testkit.File(b, "testdata/host.cpp", "-O2"))
	must(b, err)
	defer library.Close()
	runFrames, _ := library.Lookup("run_frames")
	for _, system := range hosts {
		for _, callbacks := range []int{32, 512} {
			b.Run(fmt.Sprintf("%s/%d", system.name, callbacks), func(b *testing.B) {
				h := system.start(b)
				h.listen(callbacks)
				frames := 16384 / callbacks // a turn fits in a time slice
				var ours, theirs []float64
				for b.Loop() {
					start := time.Now()
					for range frames {
						h.frame()
					}
					between := time.Now()
					_, err := native.Call(runFrames, cabi.Shape{Params: 2}, &cabi.Args{cabi.Word(frames), cabi.Word(callbacks)})
					ours, theirs = append(ours, float64(between.Sub(start))), append(theirs, float64(time.Since(between)))
					must(b, err)
				}
				b.ReportMetric(median(ours)/float64(frames), "ns/op")
				b.ReportMetric(median(theirs)/float64(frames), "c++-ns/op")
				b.ReportMetric(median(theirs)/median(ours), "x-faster")
				b.ReportMetric(testing.AllocsPerRun(1000, h.frame), "allocs/frame")
			})
		}
	}
}

// BenchmarkBusyFrame has 100 plugins, which all tick and hear an event in every
// frame, while ten of them get a command.
func BenchmarkBusyFrame(b *testing.B) {
	const plugins, commands = 100, 10
	h := startRU(b, plugins)
	var lines []string
	for i := range plugins {
		lines = append(lines, ruName(i)+" with three arguments")
	}
	var took []float64
	for b.Loop() {
		start := time.Now()
		h.Event(ru.NewEvent(ruapi.EventRoundStart))
		for i := range commands {
			h.Console(lines[(len(took)*commands+i)%plugins])
		}
		h.frame()
		took = append(took, float64(time.Since(start)))
	}
	b.ReportMetric(median(took), "ns/op")
	worst := took[len(took)*999/1000]
	b.ReportMetric(worst, "p99.9-ns")
	b.ReportMetric(100*worst/float64(time.Second/64), "%-of-frame")
}

func TestSteadyFramesAllocateNothing(t *testing.T) {
	for _, system := range hosts {
		h := system.start(t)
		h.listen(32)
		if n := testing.AllocsPerRun(1000, h.frame); n != 0 {
			t.Errorf("a %s frame allocates %v times", system.name, n)
		}
	}
}
