package lua

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"abikit/core/sco/lua/internal/sandbox"
	"abikit/sdk/go/scoapi"
)

// timed enters the script. Inside a frame, its entries share one time limit, and
// so do the scripts. A load, and what is not part of a frame, such as a command
// from the console, has the limit to itself.
func (s *script) timed(body func()) error {
	r, frame := s.runtime, s.host.Frame()
	if frame == 0 || s.source != nil {
		return s.lua.Enter(new(sandbox.Usage), body)
	}
	if frame != r.frame {
		r.frame, r.frameTime = frame, 0
		for _, other := range r.scripts {
			other.usage = sandbox.Usage{}
		}
	}
	before := s.usage.Counted
	err := s.lua.Enter(&s.usage, body)
	r.frameTime += s.usage.Counted - before
	if r.frameTime >= r.timeLimit {
		r.disableSlowest()
	}
	if s.usage.Elapsed >= r.timeLimit && !s.disabled && !s.warnedSlow {
		s.warnedSlow = true
		s.api.Log(scoapi.LogWarn, fmt.Sprintf("it held up one frame for %v, much of it waiting", s.usage.Elapsed.Round(time.Millisecond)))
	}
	return err
}

// disableSlowest gives the others the time that it took, so that none of them is
// stopped for coming after it.
func (r *Runtime) disableSlowest() {
	slowest := slices.MaxFunc(r.scripts, func(a, b *script) int { return cmp.Compare(a.usage.Counted, b.usage.Counted) })
	slowest.disable(fmt.Sprintf("scripts took over %v of one frame, and this one the most", r.timeLimit))
	slowest.retireIfDisabled()
	r.frameTime -= slowest.usage.Counted
	slowest.usage.Counted = 0
}
