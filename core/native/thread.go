package native

//lint:file-ignore U1000 The assembly reads these declarations through go_asm.h.

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// Thread identifies an OS thread while it lives. It is never zero.
type Thread uintptr

// CurrentThread returns the caller's thread. A goroutine stays on one only
// inside a callback from C or under [runtime.LockOSThread].
func CurrentThread() Thread { return Thread(threadPointer()) }

// Calling reports whether the calling thread is inside a call of a plugin. The goroutine
// must be locked to it.
//
//go:norace
func Calling() bool {
	t := CurrentThread().state()
	return t != nil && (topGuard() != nil || t.direct.direct)
}

// Offsets from the thread pointer of three words that each thread has to itself.
var (
	guardSlot uintptr // its innermost *guard
	stateSlot uintptr // its *threadState

	// A worker is a thread that a plugin starts. It has no guard to hold a floor, so
	// this is the end of its stack, or zero if that is too small to keep a margin.
	workerSlot uintptr
)

//go:norace
func (t Thread) guard() *guard { return *(**guard)(pointer(uintptr(t) + guardSlot)) }

//go:nosplit
//go:norace
func (t Thread) state() *threadState { return *(**threadState)(pointer(uintptr(t) + stateSlot)) }

// threadState belongs to a thread from its first call of a plugin until it ends,
// and then serves another. Only that thread writes it.
type threadState struct {
	thread Thread  // zero while unused
	id     uintptr // the system's name for the thread
	calls  uintptr // how many it has made
	lane   uintptr // the offset of its own in a [counter], or zero

	// The Go runtime cannot survive running out of C stack, so a call of the host
	// from below floor is a stack overflow of its caller.
	floor uintptr

	// On Linux, plugins run on a second stack that begins at stackTop. A crossing swaps
	// these bounds with the first words of the thread's g0, and with those at cBoundsAt.
	stackTop  uintptr
	goBounds  [4]uintptr
	cBounds   [2]uintptr
	cBoundsAt uintptr

	direct     call    // the innermost call that did not leave Go
	pending    mailbox // while the thread has no guard
	exceptions [len(cxxRuntimes.globals)]uintptr
}

const (
	stackMargin = 128 << 10       // from the end of a thread's stack to its floor
	roomyStack  = 8 * stackMargin // the smallest that has a floor
)

var threadStates struct {
	sync.Mutex
	all []*threadState
}

// currentState returns the calling thread's. The goroutine must be locked to it.
//
//go:norace
func currentState() *threadState {
	thread := CurrentThread()
	if t := thread.state(); t != nil {
		return t
	}
	threadStates.Lock()
	defer threadStates.Unlock()
	unused := slices.IndexFunc(threadStates.all, func(t *threadState) bool { return t.owner() == 0 })
	if unused < 0 {
		unused = len(threadStates.all)
		threadStates.all = append(threadStates.all, new(threadState))
	}
	t := threadStates.all[unused]
	*t = threadState{thread: thread, calls: t.calls, stackTop: t.stackTop}
	if unused+1 < lanes {
		t.lane = uintptr(unused+1) * laneSize
	}
	t.prepare()
	return t
}

func (t *threadState) owner() Thread {
	return Thread(atomic.LoadUintptr((*uintptr)(unsafe.Pointer(&t.thread))))
}

// call identifies a call of one function by the host, for as long as it lasts.
type call struct {
	serial uintptr
	fn     cabi.Func
	next   uintptr // past its entry, in the dispatch of a list
	owner  uintptr // the request's *identity
	guard  uintptr // its own or, if it did not leave Go, the one that it is nested in
	direct bool
}

//go:nosplit
//go:norace
func (g *guard) call() call {
	c := call{serial: g.serial, fn: g.fn, owner: g.owner, guard: uintptr(unsafe.Pointer(g))}
	if g.list != 0 {
		c.next = g.next
	}
	return c
}

//go:norace
func (t *threadState) enterDirectly(fn cabi.Func) (outer call) {
	t.calls++
	outer, t.direct = t.direct, call{serial: t.calls, fn: fn, guard: uintptr(unsafe.Pointer(topGuard())), direct: true}
	return outer
}

//go:norace
func (t *threadState) leaveDirectly(outer call) { t.direct = outer }

// image returns the plugin that was called or, failing that, the one for which the call was made.
func (c call) image() Image {
	if image := ImageAt(c.fn); image != nil {
		return image
	}
	if owner := (*identity)(pointer(c.owner)); owner != nil && owner.plugin != "" {
		return owner.image
	}
	return nil
}
