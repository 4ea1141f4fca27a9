//go:build linux

package bench

import (
	"testing"
	"time"
)

// beside runs a baseline and our version of the same work in turns, and reports
// the median time of each and their ratio.
func beside(b *testing.B, baseline, ours func()) {
	besideTimed(b, timed(baseline), timed(ours))
}

func timed(run func()) func() float64 {
	return func() float64 {
		start := time.Now()
		run()
		return float64(time.Since(start))
	}
}

// besideTimed is beside for work that measures its own nanoseconds.
func besideTimed(b *testing.B, baseline, ours func() float64) {
	var took [2][]float64
	for b.Loop() {
		took[0], took[1] = append(took[0], baseline()), append(took[1], ours())
	}
	b.ReportMetric(median(took[0]), "baseline-ns/op")
	b.ReportMetric(median(took[1]), "ns/op")
	b.ReportMetric(median(took[1])/median(took[0]), "x-baseline")
}
