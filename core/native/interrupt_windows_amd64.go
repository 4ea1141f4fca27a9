package native

//lint:file-ignore U1000 The assembly reads these declarations through go_asm.h.

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"

	"abikit/core/native/internal/hooks"
)

// Shared with the assembly.
var diverter, suspendThread, resumeThread, getThreadContext, setThreadContext uintptr

// diversion is the argument of the diverter, which suspends a thread and, if that is in a guard's
// callee, copies its stack or abandons the call. That is not written in Go because the thread may
// be suspended with a lock of the runtime.
type diversion struct {
	unwinder // first, for its alignment
	thread   windows.Handle
	slot     uintptr // of the thread's innermost guard

	start, size uintptr // the library whose call to abandon

	guard, buffer, copied uintptr // the guard whose frames to copy, where to, and their size
}

const sampleSize = 1 << 20

//go:norace
func (t *threadState) divert(d diversion) diversion {
	const access = windows.THREAD_SUSPEND_RESUME | windows.THREAD_GET_CONTEXT | windows.THREAD_SET_CONTEXT
	const controlAndIntegers = 0x100003 // CONTEXT_CONTROL | CONTEXT_INTEGER
	thread, err := windows.OpenThread(access, false, uint32(t.id))
	if err != nil {
		return d
	}
	defer windows.CloseHandle(thread)
	d.context.flags, d.thread, d.slot = controlAndIntegers, thread, uintptr(t.thread)+guardSlot
	u := newUnwinder() // whose page has room
	defer u.free()
	aligned := (*diversion)(unsafe.Pointer(u))
	*aligned = d
	callC(diverter, uintptr(unsafe.Pointer(aligned)))
	return *aligned
}

func (t *threadState) interrupt(w *hooks.Watch) { t.divert(diversion{start: w.Start, size: w.Size}) }

// sample returns the frames on top of g, or nil if the thread is not there just now.
func (t *threadState) sample(g *guard) (found *trace, searched bool) {
	const slack = largestPage // for a last step that goes astray
	stack := make([]byte, sampleSize+slack)
	var pinner runtime.Pinner
	pinner.Pin(&stack[0])
	defer pinner.Unpin()
	d := t.divert(diversion{guard: uintptr(unsafe.Pointer(g)), buffer: uintptr(unsafe.Pointer(&stack[0]))})
	if d.copied == 0 || isGoCode(d.context.pc) {
		return nil, false
	}
	original, u := extent{d.context.sp, d.copied}, newUnwinder()
	defer u.free()
	u.context, found = d.context, new(trace)
	found.unwind(u, func(c *threadContext) bool {
		for _, registers := range [][]uintptr{c.low[:], unsafe.Slice(&c.sp, 1), c.high[:]} {
			for i := range registers {
				if original.holds(registers[i]) {
					registers[i] += d.buffer - original.start
				}
			}
		}
		return c.sp-d.buffer < d.copied
	})
	return found, false
}

var isDebuggerPresent uintptr

func underDebugger() bool { return int32(callC(isDebuggerPresent)) != 0 }
