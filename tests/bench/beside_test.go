package bench

import (
	"testing"
	"time"
)

// beside runs a baseline and our version of the same work in turns, and reports
// the best time of each, which a busy machine disturbs least, and their ratio.
func beside(b *testing.B, baseline, ours func()) {
	best := [2]time.Duration{time.Hour, time.Hour}
	for b.Loop() {
		for i, run := range []func(){baseline, ours} {
			start := time.Now()
			run()
			best[i] = min(best[i], time.Since(start))
		}
	}
	b.ReportMetric(float64(best[0]), "baseline-ns/op")
	b.ReportMetric(float64(best[1]), "ns/op")
	b.ReportMetric(float64(best[1])/float64(best[0]), "x-baseline")
}
