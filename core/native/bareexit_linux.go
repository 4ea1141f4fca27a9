//go:build linux && (amd64 || arm64)

package native

//lint:file-ignore U1000 The assembly calls onBareExit and onQuickExit.

import "syscall"

// _exit runs no handler, and quick_exit none that could walk the stack, so a plugin's
// imports of them are bound to stand-ins. The rules at the top of trace.go hold for those.

// Shared with the assembly.
var (
	bareExit, quickExit             uintptr
	onBareExitFunc, onQuickExitFunc = onBareExit, onQuickExit
)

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
		callHere(libc.quickExit, status, 0, 0, 0)
	}
	return onBareExit(status)
}
