//go:build linux && (amd64 || arm64)

package native

//lint:file-ignore U1000 The assembly calls these functions.

import (
	"syscall"
	"unsafe"
)

// If a worker's stack runs out, the signal handler needs
// another to run on, or the kernel ends the process in silence. So plugins and their libraries
// get a stand-in for pthread_create. The rules at the top of trace.go hold for the nosplit functions here.

// Shared with the assembly.
var (
	workerCreator, workerStarter, workerEnder              uintptr
	onCreateWorkerFunc, onWorkerStartFunc, onWorkerEndFunc = onCreateWorker, onWorkerStart, onWorkerEnd
	onWorkerOverflowFunc                                   = onWorkerOverflow
)

// worker is mapped for a thread until that ends.
type worker struct {
	signalStack [256 << 10]byte // A plugin's own handlers run on it too.
	routine     uintptr
	argument    uintptr
}

// signalStack is stack_t.
type signalStack struct{ start, flags, size uintptr }

const stackDisabled = 2 // SS_DISABLE

// workerKey has workerEnder called with a thread's worker as it ends.
var workerKey uint32

// watchWorkers comes after bindForeignThreads, so that an ending worker leaves the Go runtime first.
func watchWorkers() (err error) {
	if underAddressSanitizer() {
		return nil // It gives each thread a signal stack, and notes who started it.
	}
	standIns["pthread_create"] = workerCreator
	workerKey, err = newKey(workerEnder)
	return err
}

// watchWorkersOf is for a library that starts threads for plugins, as libstdc++ does.
func watchWorkersOf(handle uintptr) {
	if standIn := standIns["pthread_create"]; standIn != 0 {
		rebind(handle, "pthread_create", standIn)
	}
}

//go:nosplit
//go:norace
func onCreateWorker(thread, attributes, routine, argument uintptr) (errno uintptr) {
	const private = syscall.MAP_PRIVATE | syscall.MAP_ANONYMOUS | syscall.MAP_NORESERVE
	address, _, failure := rawSyscall(syscall.SYS_MMAP, 0, unsafe.Sizeof(worker{}), readWrite, private, ^uintptr(0), 0)
	if failure != 0 {
		return uintptr(syscall.EAGAIN)
	}
	w := (*worker)(pointer(address))
	w.routine, w.argument = routine, argument
	errno = callOnThisStack(libc.pthreadCreate, thread, attributes, workerStarter, address)
	if int32(errno) != 0 {
		w.unmap()
	}
	return errno
}

// onWorkerStart returns w, whose routine the assembly then jumps to.
//
//go:nosplit
//go:norace
func onWorkerStart(w *worker) *worker {
	address := uintptr(unsafe.Pointer(w))
	stack := signalStack{start: address, size: uintptr(len(w.signalStack))}
	rawSyscall(syscall.SYS_SIGALTSTACK, uintptr(unsafe.Pointer(&stack)), 0, 0, 0, 0, 0)
	callOnThisStack(setSpecific, uintptr(workerKey), address, 0, 0)
	if own := workerStack(); own.size >= roomyStack {
		*(*uintptr)(pointer(threadPointer() + workerSlot)) = own.start
	}
	unblockFaults() // Workers are often started with every signal blocked.
	return w
}

// workerStack is ownStack for a thread that Go does not know.
//
//go:nosplit
//go:norace
func workerStack() (stack extent) {
	var attributes [8]uintptr
	address := uintptr(unsafe.Pointer(&attributes))
	if int32(callOnThisStack(libc.getAttributes, callOnThisStack(libc.pthreadSelf, 0, 0, 0, 0), address, 0, 0)) == 0 {
		callOnThisStack(libc.getStack, address, uintptr(unsafe.Pointer(&stack.start)), uintptr(unsafe.Pointer(&stack.size)), 0)
		callOnThisStack(libc.destroyAttributes, address, 0, 0, 0)
	}
	return stack
}

//go:nosplit
//go:norace
func onWorkerOverflow() uintptr { return abortFor(StackOverflow) }

//go:nosplit
//go:norace
func onWorkerEnd(w *worker) {
	none := signalStack{flags: stackDisabled}
	rawSyscall(syscall.SYS_SIGALTSTACK, uintptr(unsafe.Pointer(&none)), 0, 0, 0, 0, 0)
	w.unmap()
}

//go:nosplit
//go:norace
func (w *worker) unmap() {
	rawSyscall(syscall.SYS_MUNMAP, uintptr(unsafe.Pointer(w)), unsafe.Sizeof(*w), 0, 0, 0, 0)
}
