package native

//lint:file-ignore U1000 The assembly reads these declarations through go_asm.h.

import (
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"

	"abikit/sdk/go/cabi"
)

// Shared with the assembly.
var threadEnder, captureStack uintptr

// endingKey has threadEnder called with a thread's state as it ends.
var endingKey uintptr

const stackBase, deallocationStack = 0x8, 0x1478 // in the TEB

//go:norace
func (t *threadState) prepare() {
	t.id = uintptr(windows.GetCurrentThreadId())
	low, high := wordAt(uintptr(t.thread)+deallocationStack), wordAt(uintptr(t.thread)+stackBase)
	if high-low >= roomyStack {
		t.floor = low + stackMargin + stackGuarantee/4
	}
	callC(stackArmer)
	callC(kernel.flsSetValue, endingKey, uintptr(unsafe.Pointer(t)))
	*(*uintptr)(pointer(uintptr(t.thread) + stateSlot)) = uintptr(unsafe.Pointer(t))
}

// threadEnding is what threadEnder notes of a thread that a plugin ends. Go cannot run there:
// an ending thread holds a lock that new threads need, and the runtime may wait for one.
type threadEnding struct {
	thread            uintptr // is written once the call is
	fn                cabi.Func
	list, next, owner uintptr
	returns           [endedFrames]uintptr
}

const endedFrames = 62 // the most that every Windows captures

var ended threadEnding

//go:norace
func explainEndedThread() {
	for atomic.LoadUintptr(&ended.thread) == 0 {
		time.Sleep(lookInterval)
	}
	explaining.Store(1)
	time.Sleep(lookInterval) // Its stack is captured last.
	t := &trace{kind: ThreadExit, obstacle: endedThread, thread: ended.thread}
	for _, pc := range ended.returns {
		if pc == 0 || isCrossingCode(pc) {
			break
		}
		t.visit(pc-1, 0, 0)
	}
	t.call = (&guard{fn: ended.fn, list: ended.list, next: ended.next, owner: ended.owner}).call()
	t.alarm().report()
	abortProcess()
}
