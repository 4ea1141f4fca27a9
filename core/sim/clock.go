package sim

import (
	"fmt"
	"math"
	"strconv"
	"sync/atomic"
	"time"

	"abikit/core/native"
)

// FrameRate is the number of frames in a second.
const FrameRate = 64

const (
	frameTime = time.Second / FrameRate
	// mostLead is how many seconds simulated time may be ahead of real time and still pass for it.
	mostLead = 1
)

// clock is the time that plugins are told, on any thread.
type clock struct {
	epoch   float64
	frames  atomic.Int64
	skipped bool        // some /wait has been long
	real    atomic.Bool // else each frame is 1/64 s, however long it takes
}

// start gives the first frame the real time, since plugins compare that with their own
// clock. It is rounded down so that sixty-fourths add to it exactly.
func (c *clock) start(real bool) {
	c.epoch = (math.Floor(native.Monotonic()*FrameRate) - 1) / FrameRate
	c.real.Store(real)
}

func (c *clock) now() float64 {
	if c.real.Load() {
		return native.Monotonic()
	}
	return c.epoch + float64(c.frames.Load())/FrameRate
}

// lead returns the seconds by which the clock is ahead of the real one.
func (c *clock) lead() float64 { return c.now() - native.Monotonic() }

// realTime lets the real clock catch up first, since time must not run backwards.
func (s *Server) realTime([]string) error {
	lead := s.clock.lead()
	if lead > mostLead {
		return fmt.Errorf("the game's clock is %.0f s ahead already: put /realtime at the start of the script", lead)
	}
	time.Sleep(time.Duration(lead * float64(time.Second)))
	s.clock.real.Store(true)
	return nil
}

func (s *Server) wait(args []string) error {
	left, err := strconv.ParseUint(args[0], 10, 32)
	if err != nil {
		span, err := time.ParseDuration(args[0])
		if err != nil || span < 0 {
			return fmt.Errorf("%q is no number of frames, nor a time such as 10s or 500ms", args[0])
		}
		left = uint64(math.Ceil(span.Seconds() * FrameRate))
	}
	s.clock.skipped = s.clock.skipped || left > mostLead*FrameRate
	if left > 0 {
		s.pending = func() bool { left--; return left == 0 }
	}
	return nil
}
