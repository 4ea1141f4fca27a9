package storage

import (
	"context"
	"time"
)

// clock is the time limit of the current call. SQLite polls its Err method every
// thousand operations, so unlike a real context it needs no timer and no
// allocation per call.
type clock struct {
	limit     time.Duration // zero while it is stopped
	deadline  time.Time     // zero until the time is first read
	work      int           // see spend
	skipsPoll bool          // the library polls before each step too, and most steps are shorter than reading the time
	overdue   bool
}

func (c *clock) start(limit time.Duration) { *c = clock{limit: limit, skipsPoll: true} }
func (c *clock) stop()                     { *c = clock{} }

func (c *clock) Err() error {
	switch {
	case c.limit == 0:
	case c.skipsPoll:
		c.skipsPoll = false
	case c.deadline.IsZero():
		c.deadline = time.Now().Add(c.limit)
	case time.Until(c.deadline) < 0:
		c.overdue = true
		return context.DeadlineExceeded
	}
	return nil
}

func (*clock) Deadline() (time.Time, bool) { return time.Time{}, false }
func (*clock) Done() <-chan struct{}       { return nil }
func (*clock) Value(any) any               { return nil }

// workPerPoll is under a millisecond's work.
const workPerPoll = 1 << 16

// spend counts work done inside one operation, in bytes compared, and reports
// whether there is time for more.
func (c *clock) spend(work int) bool {
	c.work += work
	if c.work >= workPerPoll {
		c.work = 0
		_ = c.Err() // sets overdue
	}
	return !c.overdue
}

// waitForLock returns a busy handler whose waiting does not count as run time.
func (db *database) waitForLock() func(context.Context, int) bool {
	var since time.Time
	return func(_ context.Context, tries int) bool {
		if tries == 0 {
			since = time.Now()
		}
		if db.skipsLockWait {
			return false
		}
		time.Sleep(time.Millisecond)
		db.clock.start(db.clock.limit)
		return time.Since(since) < db.opts.LockWait
	}
}
