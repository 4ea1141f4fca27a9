package ru

import (
	"fmt"
	"time"

	"abikit/core"
	"abikit/internal/textlog"
)

// warningInterval is the least time, in seconds, between two warnings about frames.
const warningInterval = 10

// cost is what one kind of callback of one plugin has taken. Callbacks that are
// dispatched together are all counted but timed only now and then.
type cost struct {
	calls, timed uint64
	spent, worst time.Duration // in the timed calls
}

func (c *cost) sample(d time.Duration) {
	c.timed++
	c.spent += d
	c.worst = max(c.worst, d)
}

// call runs and times one callback of p, unless p has ended.
func (h *Host) call(p *Plugin, kind Kind, where string, callback func() error) {
	p.life.Trace(core.Reached, where)
	start := time.Since(h.born)
	p.life.Call(where, callback)
	p.costs[kind].calls++
	p.costs[kind].sample(time.Since(h.born) - start)
}

// showCosts is `ru plugin perf`.
func (h *Host) showCosts(from sender) {
	h.reply(from, fmt.Sprintf("plugin: perf over %d frames (times marked ~ are estimated from samples)", h.frames-h.framesAtReset))
	for _, l := range h.listed(Loaded) {
		for _, r := range l.plugin.held {
			r.settleCalls()
		}
		for kind, c := range l.plugin.costs {
			if c.calls == 0 {
				continue
			}
			mean, about := c.spent/time.Duration(max(c.timed, 1)), "~"
			if c.timed >= c.calls {
				about = ""
			}
			h.reply(from, fmt.Sprintf("plugin:   %s %s: calls=%d total=%s%v mean=%v max=%v",
				l.Name, Kind(kind), c.calls, about, mean*time.Duration(c.calls), mean, c.worst))
		}
	}
	h.reply(from, "plugin: "+h.Lost().String())
}

func (h *Host) resetCosts() {
	h.framesAtReset = h.frames
	for _, l := range h.listed(Loaded) {
		for _, r := range l.plugin.held {
			r.settleCalls()
			for _, s := range r.feeds {
				s.feed.resample()
			}
		}
		l.plugin.costs = [kindCount]cost{}
	}
}

// watchFrame warns of a frame that was slow or late.
func (h *Host) watchFrame(start, end float64) {
	s, gap, spent := h.settings.Load(), start-h.lastFrameEnd, end-start
	h.lastFrameEnd = end
	slow, late := spent > s.slowFrame && s.slowFrame > 0, gap > s.lateFrame && s.lateFrame > 0
	if !slow && !late || end < h.quietUntil {
		return
	}
	h.quietUntil = end + warningInterval
	if slow {
		h.ticks.resample()
		h.frameEnds.resample()
		h.log.As(textlog.Warning).Printf("plugin: warn: a frame spent %.1f ms in plugins; `ru plugin perf` shows where", spent*1000)
	} else {
		h.log.As(textlog.Warning).Printf("plugin: warn: a frame came %.0f ms after the last", gap*1000)
	}
}
