// Package queue carries work from any thread to a host's next frame.
package queue

import (
	"slices"
	"sync"
	"sync/atomic"

	"abikit/core"
)

// Overflow is what a full [Queue] does with one more item.
type Overflow bool

const (
	RefuseNewest Overflow = false
	DropOldest   Overflow = true
)

// Queue carries items from any thread to the game thread, first in, first out.
// It grows to its limit on demand and then stops allocating.
//
// A frame first calls [Queue.Take] to fix its batch, and then [Queue.Next]
// until that is used up, so what a callback pushes waits for the next frame.
type Queue[T any] struct {
	limit    int
	overflow Overflow
	busy     atomic.Bool // something is waiting; readable without the lock
	lost     atomic.Uint64

	mu      sync.Mutex
	waiting []T
	oldest  int // where waiting starts, once DropOldest has made it a ring
	batch   []T
	next    int // the first item of batch not handed out
}

// New returns a queue in which at most limit items wait.
func New[T any](limit int, overflow Overflow) *Queue[T] {
	return &Queue[T]{limit: limit, overflow: overflow}
}

// Push adds item and reports whether it was accepted.
func (q *Queue[T]) Push(item T) bool {
	q.mu.Lock()
	accepted := q.push(item)
	q.mu.Unlock()
	return accepted
}

// PushFor is Push on behalf of a plugin, and refuses unless the plugin is
// running. It tests that under the queue's lock, so no item slips in behind
// the [Queue.Purge] that follows a change of state.
func (q *Queue[T]) PushFor(owner *core.Plugin, item T) bool {
	q.mu.Lock()
	accepted := owner.Running() && q.push(item)
	q.mu.Unlock()
	return accepted
}

func (q *Queue[T]) push(item T) bool {
	if len(q.waiting) < q.limit {
		q.waiting = append(q.waiting, item)
		if len(q.waiting) == 1 {
			q.busy.Store(true)
		}
		return true
	}
	q.lost.Add(1)
	if q.overflow == RefuseNewest {
		return false
	}
	q.waiting[q.oldest] = item
	q.oldest = (q.oldest + 1) % q.limit
	return true
}

// Empty reports, without taking a lock, that nothing is waiting.
func (q *Queue[T]) Empty() bool { return !q.busy.Load() }

// Len returns the number of items waiting, outside the current batch.
func (q *Queue[T]) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting)
}

// Lost returns how many items were refused or dropped for want of room.
func (q *Queue[T]) Lost() uint64 { return q.lost.Load() }

// Take moves the waiting items into the batch and reports whether there were any.
func (q *Queue[T]) Take() bool { return !q.Empty() && q.take() }

func (q *Queue[T]) take() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.unwrap()
	if q.next == len(q.batch) {
		q.batch, q.waiting, q.next = q.waiting, q.batch[:0], 0
	} else {
		q.batch = append(q.batch, q.waiting...)
		q.waiting = slices.Delete(q.waiting, 0, len(q.waiting))
	}
	q.busy.Store(false)
	return q.next < len(q.batch)
}

// Next removes the oldest item of the batch.
func (q *Queue[T]) Next() (item T, ok bool) {
	q.mu.Lock()
	if ok = q.next < len(q.batch); ok {
		item, q.batch[q.next] = q.batch[q.next], item
		q.next++
	}
	q.mu.Unlock()
	return item, ok
}

// Drain passes each item of the batch to run, with no lock held.
func (q *Queue[T]) Drain(run func(T)) {
	for item, ok := q.Next(); ok; item, ok = q.Next() {
		run(item)
	}
}

// Purge removes the items that match, from the batch too. They do not count as
// lost. match runs under the queue's lock.
func (q *Queue[T]) Purge(match func(T) bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.unwrap()
	q.waiting = slices.DeleteFunc(q.waiting, match)
	q.batch = q.batch[:q.next+len(slices.DeleteFunc(q.batch[q.next:], match))]
	q.busy.Store(len(q.waiting) > 0)
}

// unwrap rotates the ring in place so that it starts at index 0.
func (q *Queue[T]) unwrap() {
	if q.oldest != 0 {
		slices.Reverse(q.waiting[:q.oldest])
		slices.Reverse(q.waiting[q.oldest:])
		slices.Reverse(q.waiting)
		q.oldest = 0
	}
}
