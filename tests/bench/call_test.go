//go:build linux && cgo

package bench

import (
	"testing"

	"abikit/core/native/testdata/cgobase"
)

// compareCalls times a plugin's call, in turns with its call of a bare cgo export.
func compareCalls(b *testing.B, h host, call string, onWorker bool) {
	var ours, bare []float64
	for b.Loop() {
		ours = append(ours, deeper(len(ours)%16, func() float64 { return h.time(call, onWorker, 0) }))
		bare = append(bare, h.time("bare", onWorker, cgobase.Identity))
	}
	b.ReportMetric(median(ours), "ns/op")
	b.ReportMetric(median(bare), "cgo-ns/op")
	b.ReportMetric(median(ours)/median(bare), "x-cgo")
}

// BenchmarkCall times calls into the core, with their checks and their work.
func BenchmarkCall(b *testing.B) {
	calls := map[string][]string{
		"ru":  {"debug_enabled", "slot_for_steamid", "current_map", "get_interface", "get_player"},
		"sco": {"host_version", "has", "query_service"},
	}
	for _, system := range hosts {
		for _, call := range calls[system.name] {
			b.Run(system.name+"/"+call, func(b *testing.B) { compareCalls(b, system.start(b), call, false) })
		}
	}
}

// BenchmarkPost times posting a task from a plugin's own thread.
func BenchmarkPost(b *testing.B) {
	for _, system := range hosts {
		b.Run(system.name, func(b *testing.B) { compareCalls(b, system.start(b), "post", true) })
	}
}

// deeper runs f some frames down the stack. Where a struct happens to lie there can cost
// a fifth of a call, so one fixed depth would skew every sample.
func deeper(frames int, f func() float64) float64 {
	if frames == 0 {
		return f()
	}
	return deeper(frames-1, f)
}
