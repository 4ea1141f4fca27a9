//go:build linux

package bench

import (
	"testing"
	"time"
)

// beside runs a baseline and our version of the same work in turns, and reports
// the median time of each and their ratio.
func beside(b *testing.B, baseline, ours func()) {
	var took [2][]float64
	for b.Loop() {
		for i, run := range []func(){baseline, ours} {
			start := time.Now()
			run()
			took[i] = append(took[i], float64(time.Since(start)))
		}
	}
	b.ReportMetric(median(took[0]), "baseline-ns/op")
	b.ReportMetric(median(took[1]), "ns/op")
	b.ReportMetric(median(took[1])/median(took[0]), "x-baseline")
}
