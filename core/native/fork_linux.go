//go:build linux && (amd64 || arm64)

package native

//lint:file-ignore U1000 The assembly calls these functions.

import "syscall"

// A forked child has a copy of the host but none of its other threads, so Go cannot
// run there. The rules at the top of trace.go hold here.

// Shared with the assembly.
var (
	childStarter                  uintptr
	onForkFunc, onChildReturnFunc = onFork, onChildReturn
)

// onFork runs in the child. It makes that a plain C process, whose signals do what they do by default.
//
//go:nosplit
//go:norace
func onFork() {
	forked = true
	if g := topGuard(); g != nil {
		g.pending = noCall // which ends a dispatch
	}
	for signal := syscall.Signal(1); signal <= lastSignal; signal++ {
		if isGoCode(currentHandler(signal)) {
			var byDefault kernelAction
			byDefault.install(signal)
		}
	}
}

// isChild also knows of a fork that ran no handlers.
//
//go:nosplit
//go:norace
func isChild() bool {
	pid, _, _ := rawSyscall(syscall.SYS_GETPID, 0, 0, 0, 0, 0, 0)
	return pid != processID
}

//go:nosplit
//go:norace
func onChildReturn() {
	say("a process that a plugin forked returned to the host, and was ended\n")
	rawSyscall(syscall.SYS_EXIT_GROUP, 1, 0, 0, 0, 0, 0)
}
