// Package queue carries work from any thread to a host's next frame.
package queue

import (
	"slices"
	"sync"
	"sync/atomic"

	"abikit/core"
	"abikit/core/native"
)

// Overflow is what a full [Queue] does with one more item.
type Overflow bool

const (
	RefuseNewest Overflow = false
	DropOldest   Overflow = true
)

// Queue carries items from any thread to the game thread, first in, first out.
// It grows on demand, as far as its limit needs, and then stops allocating.
//
// A frame first calls [Queue.Take] to fix its batch, and then [Queue.Drain], so what
// a callback pushes waits for the next frame.
type Queue[T any] struct {
	limit    int
	overflow Overflow
	busy     atomic.Bool // something is waiting; readable without the lock
	lost     atomic.Uint64

	mu             sync.Mutex
	waiting, batch span[T]
}

// span is the items from first on. Those before it have been dropped or handed out.
type span[T any] struct {
	items []T
	first int
}

func (s *span[T]) len() int { return len(s.items) - s.first }

func (s *span[T]) compact() { s.items, s.first = slices.Delete(s.items, 0, s.first), 0 }

// New returns a queue in which at most limit items wait.
func New[T any](limit int, overflow Overflow) *Queue[T] {
	return &Queue[T]{limit: limit, overflow: overflow}
}

// Push adds item and reports whether it was accepted.
func (q *Queue[T]) Push(item T) bool { return q.PushFor(nil, item) }

// PushFor is Push on behalf of a plugin, and refuses unless the plugin is
// running. It tests that under the queue's lock, so no item slips in behind
// the [Queue.Purge] that follows a change of state.
func (q *Queue[T]) PushFor(owner *core.Plugin, item T) bool {
	native.Release()
	q.mu.Lock()
	defer q.mu.Unlock()
	switch w := &q.waiting; {
	case owner != nil && !owner.Running():
		return false
	case w.len() == 0:
		q.busy.Store(true)
	case w.len() == q.limit:
		q.lost.Add(1)
		if q.overflow == RefuseNewest {
			return false
		}
		w.first++
		if w.first == q.limit {
			w.compact()
		}
	}
	q.waiting.items = append(q.waiting.items, item)
	return true
}

// Empty reports, without taking a lock, that nothing is waiting.
func (q *Queue[T]) Empty() bool { return !q.busy.Load() }

// Lost returns how many items were refused or dropped for want of room.
func (q *Queue[T]) Lost() uint64 { return q.lost.Load() }

// Take makes the waiting items the batch. The last one must have been drained.
func (q *Queue[T]) Take() {
	if !q.Empty() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.batch, q.waiting = q.waiting, q.batch
		q.busy.Store(false)
	}
}

// Drain passes each item of the batch to run, with no lock held.
func (q *Queue[T]) Drain(run func(T)) {
	q.mu.Lock()
	for b := &q.batch; b.len() > 0; q.mu.Lock() {
		item := b.items[b.first]
		b.first++
		q.mu.Unlock()
		run(item)
	}
	q.batch.compact()
	q.mu.Unlock()
}

// Purge removes the items that match, from the batch too. They do not count as
// lost. match runs under the queue's lock.
func (q *Queue[T]) Purge(match func(T) bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, s := range []*span[T]{&q.waiting, &q.batch} {
		s.compact()
		s.items = slices.DeleteFunc(s.items, match)
	}
	q.busy.Store(q.waiting.len() > 0)
}
