package native

//lint:file-ignore U1000 The assembly reads these declarations through go_asm.h.

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Shared with the assembly.
var diverter, suspendThread, resumeThread, getThreadContext, setThreadContext uintptr

// diversion is the argument of the diverter, which points a thread at
// [abandonAddress] if it finds it where [Watchdog.covers] would, and in the
// library's code. That is not written in Go because the thread may be
// suspended with a lock of the runtime.
type diversion struct {
	context     threadContext // first, for its alignment
	thread      windows.Handle
	slot        uintptr // of the thread's innermost guard
	start, size uintptr
}

func threadID() uintptr {
	const uniqueThread = 0x48 // in the TEB
	return *(*uintptr)(pointer(threadPointer() + uniqueThread))
}

func (w *Watchdog) interrupt() {
	const access = windows.THREAD_SUSPEND_RESUME | windows.THREAD_GET_CONTEXT | windows.THREAD_SET_CONTEXT
	const control = 0x100001 // CONTEXT_CONTROL
	thread, err := windows.OpenThread(access, false, uint32(w.id))
	if err != nil {
		return
	}
	defer windows.CloseHandle(thread)
	block := Alloc(int(unsafe.Sizeof(diversion{})))
	defer Free(block)
	*(*diversion)(pointer(uintptr(block))) = diversion{threadContext{flags: control}, thread, uintptr(w.thread) + guardSlot, w.code.start, w.code.size}
	callC(diverter, uintptr(block))
}

// imageExtent returns the module that holds address.
func imageExtent(address uintptr) (extent, error) {
	var info windows.ModuleInfo
	err := windows.GetModuleInformation(windows.CurrentProcess(), moduleAt(address), &info, uint32(unsafe.Sizeof(info)))
	return extent{info.BaseOfDll, uintptr(info.SizeOfImage)}, os.NewSyscallError("GetModuleInformation", err)
}
