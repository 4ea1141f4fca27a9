//go:build linux && (amd64 || arm64)

package native

//lint:file-ignore U1000 The assembly calls these functions.

import "syscall"

// The rules at the top of trace.go hold for the nosplit functions here.

// Shared with the assembly.
var (
	exitReporter, bareExit, quickExit           uintptr
	onExitFunc, onBareExitFunc, onQuickExitFunc = onExit, onBareExit, onQuickExit
)

// watchExit has the C library's exit walk its caller's stack, so that a plugin
// cannot end the process unnamed, or with a status that reads as success.
func watchExit() {
	callC(libc.atExit, exitReporter, 0, 0) // The last to be registered runs first.
	callC(libc.atExit, unwinder.backtrace, frameVisitor, 0)
}

// onExitFrame is the unwinder's visitor under exit.
//
//go:nosplit
//go:norace
func onExitFrame(frame uintptr) uintptr {
	if isChild() {
		return stopWalk // which may end as it likes
	}
	if crashOwner != threadPointer() {
		awaitCrash()
		clearCrash()
		crash.kind = Exit
	}
	return visitFunc(&crash, frame, 1)
}

//go:nosplit
//go:norace
func onExit() {
	if crashOwner != threadPointer() {
		return
	}
	g := topGuard()
	if !g.intact() || g.inGo != 0 {
		g = nil
	}
	crash.judge(g)
	if crash.blamed == 0 && g == nil {
		crashOwner = 0
		return
	}
	explainFunc()
	crashOwner, *explainingWord() = 0, 0   // The plugins' destructors may call the host.
	callOnThisStack(libc.exit, 1, 0, 0, 0) // glibc goes on with the remaining handlers.
}

// _exit runs no handler, and quick_exit none that could walk the stack, so a plugin gets [standIns] for them.

// onBareExit returns the address of abort, whose walk finds the caller. A child ends as it likes.
//
//go:nosplit
//go:norace
func onBareExit(status uintptr) uintptr {
	if isChild() {
		rawSyscall(syscall.SYS_EXIT_GROUP, status, 0, 0, 0, 0, 0)
	}
	return abortFor(Exit)
}

//go:nosplit
//go:norace
func onQuickExit(status uintptr) uintptr {
	if isChild() {
		callOnThisStack(libc.quickExit, status, 0, 0, 0)
	}
	return onBareExit(status)
}
