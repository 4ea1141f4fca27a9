package storage

import (
	"context"
	"time"
)

// clock is the time limit of the current call. SQLite polls its Err method, so
// unlike a real context it needs no timer and no allocation per call.
type clock struct {
	limit    time.Duration
	deadline time.Time // zero until SQLite first polls
	pass     bool
}

func (c *clock) start(limit time.Duration) { *c = clock{limit: limit, pass: true} }

// resume lets the next step reach SQLite. The library polls once before it
// does, and stopping there would leave a half-run write for reset to commit.
func (c *clock) resume() { c.pass = true }

func (c *clock) Err() error {
	switch {
	case c.pass:
		c.pass = false
	case c.deadline.IsZero():
		c.deadline = time.Now().Add(c.limit)
	case time.Until(c.deadline) < 0:
		return context.DeadlineExceeded
	}
	return nil
}

func (*clock) Deadline() (time.Time, bool) { return time.Time{}, false }
func (*clock) Done() <-chan struct{}       { return nil }
func (*clock) Value(any) any               { return nil }

// waitForLock returns a busy handler whose waiting does not count as run time.
func (db *database) waitForLock() func(context.Context, int) bool {
	var since time.Time
	return func(_ context.Context, tries int) bool {
		if tries == 0 {
			since = time.Now()
		}
		time.Sleep(time.Millisecond)
		db.clock.start(db.opts.TimeLimit)
		db.watchdog.forgive()
		return time.Since(since) < db.opts.LockWait
	}
}
