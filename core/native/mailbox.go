package native

import (
	"errors"
	"runtime"
	"sync"
)

// mailbox carries a fault to the guarded call that encloses it, past frames
// that cannot return one. It lives in C memory, so it holds a ticket.
type mailbox uintptr

const (
	noCall mailbox = iota // no guarded call is under way
	empty
)

var postedFaults = struct {
	sync.Mutex
	last   mailbox
	faults map[mailbox]*Fault
}{last: empty, faults: map[mailbox]*Fault{}}

// mailbox returns that of the innermost guarded call on the calling thread, whose state t is.
//
//go:norace
func (t *threadState) mailbox() *mailbox {
	if g := topGuard(); g != nil {
		return &g.pending
	}
	return &t.pending
}

// swap puts next in the box and returns what was there. Only its thread touches a
// box, but the race detector would see the goroutines that take turns on that thread.
//
//go:norace
func (box *mailbox) swap(next mailbox) (previous mailbox) {
	previous, *box = *box, next
	return previous
}

// post hands f to the enclosing guarded call or, without one, to its image.
func post(f *Fault) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	box := currentState().mailbox()
	earlier := box.swap(empty)
	if earlier == noCall {
		box.swap(noCall)
		reportStray(f)
		return
	}
	f = merge(earlier.take(), f)
	postedFaults.Lock()
	defer postedFaults.Unlock()
	postedFaults.last++
	postedFaults.faults[postedFaults.last] = f
	box.swap(postedFaults.last)
}

func (box mailbox) take() *Fault {
	postedFaults.Lock()
	defer postedFaults.Unlock()
	f := postedFaults.faults[box]
	delete(postedFaults.faults, box)
	return f
}

// merge chooses which of two faults a call returns. If the other is of a
// different plugin, it is reported as a stray.
func merge(first, second *Fault) *Fault {
	if first == nil {
		return second
	}
	if second == nil || second.Image == first.Image {
		return first
	}
	if err, ok := second.Value.(error); ok && errors.Is(err, first) {
		return first // A module that panics with the error of its call is only passing it on.
	}
	if second.Image == nil {
		first, second = second, first // Only the caller knows whom to blame for it.
	}
	reportStray(second)
	return first
}
