//go:build linux && (amd64 || arm64)

package native

import (
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// The rules at the top of trace.go hold for the nosplit functions here.

// watchExit has the C library's exit walk its caller's stack, so that a plugin
// cannot end the process unnamed, or with a status that reads as success.
func watchExit() {
	callC(lookup(purego.RTLD_DEFAULT, "__cxa_atexit"), unwinder.backtrace, frameVisitor, 0)
}

// onExitFrame is the unwinder's visitor under exit.
//
//go:nosplit
//go:norace
func onExitFrame(frame uintptr) uintptr {
	pc := callHere(unwinder.ip, frame, 0, 0) - 1
	if pid, _, _ := rawSyscall(syscall.SYS_GETPID, 0, 0, 0, 0, 0, 0); pid != processID {
		return stopWalk // A child that a plugin forked may end as it likes.
	}
	l, g := findLibrary(pc), topGuard()
	switch {
	case l != nil:
		sayLastFunc(exitWordsFunc(l.plugin, l, pc))
	case !isGoCode(pc):
		return 0
	case g.intact() && g.inGo == 0 && g.owner != 0: // such as a constructor, whose library is not known yet
		sayLastFunc(exitWordsFunc(*(*string)(pointer(g.owner)), nil, 0))
	default:
		return stopWalk
	}
	return callHere(libc.exit, 1, 0, 0) // glibc goes on with the remaining handlers.
}

//go:nosplit
//go:norace
func exitWords(plugin string, l *Library, pc uintptr) []byte {
	m := &finalMessage
	m.begin(plugin)
	m.add("exit")
	return m.end(l, pc, CalledExit)
}

// terminal is the mode to give back to standard input, if that is a terminal.
var terminal *unix.Termios

// GuardTerminal makes a plugin that ends the process leave the terminal in the mode
// that it has now. Call it before putting up a prompt.
func GuardTerminal() {
	if mode, err := unix.IoctlGetTermios(0, unix.TCGETS); err == nil {
		terminal = mode
	}
}

//go:nosplit
//go:norace
func sayLast(line []byte) {
	restoreTerminal()
	rawSyscall(syscall.SYS_WRITE, 2, uintptr(unsafe.Pointer(unsafe.SliceData(line))), uintptr(len(line)), 0, 0, 0)
}

//go:nosplit
//go:norace
func restoreTerminal() {
	if terminal != nil {
		rawSyscall(syscall.SYS_IOCTL, 0, unix.TCSETS, uintptr(unsafe.Pointer(terminal)), 0, 0, 0)
	}
}
