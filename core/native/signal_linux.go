//go:build linux && (amd64 || arm64)

package native

//lint:file-ignore U1000 The assembly calls the handlers.

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

// The rules at the top of trace.go hold for the nosplit functions here.
//
// A fault takes two turns of the handler. The first hands over to libgcc's
// unwinder, which returns straight to the kernel, so the visitor points the
// interrupted context at address zero. That second fault, or one that a damaged
// stack causes in the unwinder, ends the walk and brings the verdict.

// Shared with the assembly.
var (
	signalHandler, frameVisitor, resumeAddress, signalReturn uintptr
	onSignalFunc, onFrameFunc                                = onSignal, onFrame
)

// The linker holds a chain of nosplit calls to what a goroutine has to spare,
// which an unoptimised build exceeds. A signal stack has plenty, and the linker
// does not follow a call through a variable.
var (
	rawSyscall     = syscall.RawSyscall6
	endWalkFunc    = endWalk
	raiseFunc      = raiseOnReturn
	beginWalkFunc  = beginWalk
	exitFrameFunc  = onExitFrame
	offerFunc      = offerToOwner
	interruptFunc  = onInterrupt
	visitFunc      = (*trace).visitFrame
	explainFunc    = awaitExplanation
	sayBrieflyFunc = (*trace).sayBriefly
)

// callOnThisStack calls a C function on the present stack, which must not be a goroutine's.
func callOnThisStack(fn, a, b, c, d uintptr) uintptr

// claimCrash makes thread the owner of [crash] if it has none.
func claimCrash(thread uintptr) bool

// signalInfo is siginfo_t.
type signalInfo struct {
	signal, errno, code int32
	address             uintptr // or the sender's process ID, in the low half
	value               uintptr // of a queued signal
	_                   [12]uintptr
}

// signalAction is glibc's struct sigaction.
type signalAction struct {
	handler uintptr
	mask    [16]uint64
	flags   uint32
	_       uintptr
}

const (
	saSigInfo = 0x4
	saOnStack = 0x8000000
	saRestart = 0x10000000
	saNoDefer = 0x40000000

	stackOverflowCode = uint32(syscall.SIGSEGV)
	abortCode         = uint32(syscall.SIGABRT)
)

var (
	ourAction   signalAction
	hostHandler [32]uintptr // what each signal's handler was before ours
	processID   uintptr
)

func installSignalHandler() {
	processID = uintptr(os.Getpid())
	ourAction = signalAction{handler: signalHandler, flags: saSigInfo | saOnStack | saRestart | saNoDefer}
	ourAction.mask[0] = ^(bit(syscall.SIGSEGV) | bit(syscall.SIGBUS)) // The unwinder may fault.
	for _, signal := range []syscall.Signal{
		syscall.SIGILL, syscall.SIGTRAP, syscall.SIGABRT, syscall.SIGBUS, syscall.SIGFPE, syscall.SIGSEGV,
		syscall.SIGPIPE, syscall.SIGXFSZ, syscall.SIGURG,
	} {
		var old signalAction
		callC(libc.sigaction, uintptr(signal), 0, uintptr(unsafe.Pointer(&old)))
		hostHandler[signal] = old.handler
		if signal != syscall.SIGURG && (old.handler != sigIgnore || codeName(uint32(signal)) != "") { // SIGURG waits for a Go plugin.
			callC(libc.sigaction, uintptr(signal), uintptr(unsafe.Pointer(&ourAction)), 0)
		}
	}
}

//go:nosplit
//go:norace
func bit(signal syscall.Signal) uint64 { return 1 << (uint(signal) - 1) }

// aborting is the thread that has been sent to abort, and why.
var aborting struct {
	thread uintptr
	kind   FaultKind
}

// abortFor returns the address of abort, for the assembly to jump to. Its walk then finds the caller.
//
//go:nosplit
//go:norace
func abortFor(kind FaultKind) uintptr {
	aborting.kind, aborting.thread = kind, threadPointer()
	unblockFaults() // The caller may be a signal handler or a thread that blocks everything, and the walk ends in a fault.
	return libc.abort
}

const block, unblock, setMask = 0, 1, 2 // SIG_BLOCK and its like

// changeMask changes the calling thread's signal mask, and returns what it was.
//
//go:nosplit
//go:norace
func changeMask(how uintptr, signals uint64) (old uint64) {
	rawSyscall(syscall.SYS_RT_SIGPROCMASK, how, uintptr(unsafe.Pointer(&signals)), uintptr(unsafe.Pointer(&old)), unsafe.Sizeof(old), 0, 0)
	return old
}

// unblockFaults lets the handler hear of the calling thread's. One that is blocked ends the process at once.
//
//go:nosplit
//go:norace
func unblockFaults() {
	const faults = 1<<syscall.SIGILL | 1<<syscall.SIGTRAP | 1<<syscall.SIGBUS | 1<<syscall.SIGFPE | 1<<syscall.SIGSEGV
	changeMask(unblock, faults>>1)
}

// codeName returns the name of a signal that means a fault.
//
//go:nosplit
//go:norace
func codeName(code uint32) string {
	switch syscall.Signal(code) {
	case syscall.SIGILL:
		return "SIGILL"
	case syscall.SIGTRAP:
		return "SIGTRAP"
	case syscall.SIGABRT:
		return "SIGABRT"
	case syscall.SIGBUS:
		return "SIGBUS"
	case syscall.SIGFPE:
		return "SIGFPE"
	case syscall.SIGSEGV:
		return "SIGSEGV"
	}
	return ""
}

// walk is the state of the unwinding, and belongs to the owner of [crash].
var walk struct {
	thread  uintptr // zero between walks
	context uintptr
	began   bool // the unwinder has passed the kernel's frame
	info    signalInfo
	pc, sp  uintptr
	address uintptr
	mask    uint64
}

// onSignal is the handler. It returns the unwinder's address to start a walk.
//
//go:nosplit
//go:norace
func onSignal(_ uintptr, info *signalInfo, context *signalContext) uintptr {
	signal := syscall.Signal(info.signal)
	fromKernel := info.code > 0
	switch {
	case info.errno == offered:
		info.errno = 0 // A Go plugin's runtime is passing it back.
	case info.isInterrupt():
		return interruptFunc(info, context)
	case signal == syscall.SIGURG:
		sharePreemption(info, context)
	case walk.thread == threadPointer():
		endWalkFunc(context)
	case isGoCode(context.pc):
		passToHost(info, context)
	case signal == syscall.SIGPIPE || signal == syscall.SIGXFSZ:
		// The write fails, and its caller can tell.
	case isChild():
		raiseFunc(signal)
	case fromKernel && signal != syscall.SIGILL && signal != syscall.SIGTRAP && offerToGoPlugins(info, context):
	case !fromKernel && uint32(info.address) != uint32(processID):
		passToHost(info, context)
	case aborting.thread != threadPointer() && offerFunc(info, context):
	default:
		awaitCrash()
		beginWalkFunc(info, context)
		return unwinder.backtrace
	}
	return 0
}

//go:nosplit
//go:norace
func passToHost(info *signalInfo, context *signalContext) {
	switch handler := hostHandler[info.signal&31]; handler {
	case sigDefault:
		raiseFunc(syscall.Signal(info.signal))
	case sigIgnore:
	default:
		callHandler(handler, info, context)
	}
}

//go:nosplit
//go:norace
func callHandler(handler uintptr, info *signalInfo, context *signalContext) {
	callOnThisStack(handler, uintptr(info.signal), uintptr(unsafe.Pointer(info)), uintptr(unsafe.Pointer(context)), 0)
}

//go:nosplit
//go:norace
func awaitCrash() {
	for !claimCrash(threadPointer()) {
		rawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0, 0, 0, 0)
	}
}

//go:nosplit
//go:norace
func beginWalk(info *signalInfo, context *signalContext) {
	walk.thread, walk.context, walk.began = threadPointer(), uintptr(unsafe.Pointer(context)), false
	walk.info = *info
	walk.pc, walk.sp, walk.address, walk.mask = context.pc, context.sp, context.address, context.mask
	clearCrash()
	crash.code, crash.sp = uint32(info.signal), context.sp

	switch signal := syscall.Signal(info.signal); {
	case info.isInterrupt():
		crash.kind, crash.code = Hang, 0
	case aborting.thread == walk.thread:
		crash.kind = aborting.kind
	case info.code <= 0 || signal != syscall.SIGSEGV && signal != syscall.SIGBUS:
	case info.address == context.pc:
		crash.address = info.address
		context.undoCall()
	default:
		crash.address = info.address
		if overflowed, fenced := Thread(walk.thread).state().overflow(info.address, context.sp); overflowed {
			crash.kind, crash.unfenced = StackOverflow, !fenced
		}
	}
}

const stopWalk = 4 // _URC_NORMAL_STOP

// onFrame is the unwinder's visitor. It returns zero to go on.
//
//go:nosplit
//go:norace
func onFrame(frame uintptr) uintptr {
	switch {
	case walk.thread != threadPointer():
		return exitFrameFunc(frame)
	case !walk.began:
		walk.began = true
		return 0
	case crash.depth == 0:
		(*signalContext)(pointer(walk.context)).pc = 0
		return visitFunc(&crash, frame, 0)
	}
	return visitFunc(&crash, frame, 1)
}

// visitFrame takes a frame from the unwinder. back leads from a return address into the call.
//
//go:nosplit
//go:norace
func (t *trace) visitFrame(frame, back uintptr) uintptr {
	const mostFrames = 1 << 22 // A damaged stack may lead in a circle.
	pc := callOnThisStack(unwinder.ip, frame, 0, 0, 0)
	if pc == 0 {
		return stopWalk
	}
	pc -= back
	function := callOnThisStack(unwinder.regionStart, frame, 0, 0, 0)
	if findLibrary(pc) == nil { // For an address that is no code, that was the last frame's.
		function = callOnThisStack(unwinder.enclosingFunction, pc+1, 0, 0, 0)
	}
	t.visit(pc, function, callOnThisStack(unwinder.cfa, frame, 0, 0, 0))
	if isGoCode(pc) || t.depth == mostFrames {
		return stopWalk
	}
	return 0
}

//go:nosplit
//go:norace
func endWalk(context *signalContext) {
	walk.thread = 0
	if crash.kind == Hang {
		endSample(context)
		return
	}
	context.pc, context.sp, context.address, context.mask = walk.pc, walk.sp, walk.address, walk.mask
	g := topGuard()
	if g.intact() && g.inGo != 0 {
		g = nil // Go frames lie between it and the fault.
	}
	crash.judge(g)
	if l := findLibrary(walk.pc); l != nil && l.file.Go && crash.code == abortCode {
		crash.obstacle = goRuntimeStopped
	}
	if crash.obstacle == noObstacle && holdsStream() {
		crash.obstacle = streamLocked
	}
	if g == nil && !crash.involvesPlugin() && crash.obstacle != heapDamaged {
		info := walk.info
		crashOwner = 0
		passToHost(&info, context)
		return
	}
	if crash.lockedAt == 0 { // It may allocate.
		crash.clearExceptions()
	}
	if crash.obstacle == noObstacle {
		context.pc, context.sp = resumeAddress, uintptr(unsafe.Pointer(g))
		return
	}
	explainFunc()
	if crash.kind == Exit {
		rawSyscall(syscall.SYS_EXIT_GROUP, 1, 0, 0, 0, 0, 0)
	}
	raiseFunc(syscall.Signal(crash.code))
}

// raiseOnReturn lets signal end the process once the handler has returned, so
// that a core dump shows the fault and not the handler.
//
//go:nosplit
//go:norace
func raiseOnReturn(signal syscall.Signal) {
	changeMask(block, bit(signal))
	raiseDefault(signal)
}

//go:nosplit
//go:norace
func raiseDefault(signal syscall.Signal) {
	var byDefault kernelAction
	byDefault.install(signal)
	process, _, _ := rawSyscall(syscall.SYS_GETPID, 0, 0, 0, 0, 0, 0)
	thread, _, _ := rawSyscall(syscall.SYS_GETTID, 0, 0, 0, 0, 0, 0)
	rawSyscall(syscall.SYS_TGKILL, process, thread, uintptr(signal), 0, 0, 0)
}

func abortProcess() {
	restoreTerminal()
	runtime.LockOSThread()
	raiseDefault(syscall.SIGABRT)
	os.Exit(2)
}
