package sandbox

import (
	"testing"
	"time"
)

func TestTheLongestPauseIsForgiven(t *testing.T) {
	for _, hours := range [][]time.Duration{{2, 100}, {100, 2}} {
		p := Pool{limits: Limits{Time: 4 * time.Hour}}
		for _, gap := range hours {
			p.sampled = time.Since(epoch) - gap*time.Hour
			p.sample(0)
		}
		if got := p.usage.Counted.Round(time.Hour); got != 3*time.Hour {
			t.Errorf("pauses of %d hours count %v", hours, got)
		}
	}
}
