//go:build linux && (amd64 || arm64)

package native

//lint:file-ignore U1000 The assembly calls onExit.

import (
	"strings"
	"sync/atomic"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// The rules at the top of trace.go hold for the nosplit functions here.

// Shared with the assembly.
var (
	exitReporter uintptr
	onExitFunc   = onExit
)

// watchExit has the C library's exit walk its caller's stack, so that a plugin
// cannot end the process unnamed, or with a status that reads as success.
func watchExit() {
	atExit := lookup(purego.RTLD_DEFAULT, "__cxa_atexit")
	callC(atExit, exitReporter, 0, 0) // The last to be registered runs first.
	callC(atExit, unwinder.backtrace, frameVisitor, 0)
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
	crashOwner, *endingWord() = 0, 0 // The plugins' destructors may call the host.
	callHere(libc.exit, 1, 0, 0, 0)  // glibc goes on with the remaining handlers.
}

// A signal handler cannot read debug information, so a goroutine explains a fatal
// fault while the faulting thread waits.

const (
	futexWait, futexWake = 0, 1

	// If that needs a lock of the C library that the faulting thread holds, a short line must do.
	explanationPatience = 10 // seconds
)

var explained uint32

//go:nosplit
//go:norace
func endingWord() *uint32 { return (*uint32)(unsafe.Pointer(&ending)) }

func explainFatalFaults() {
	for ending.Load() == 0 {
		syscall.Syscall6(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&ending)), futexWait, 0, 0, 0, 0)
	}
	copyCrash().alarm().sound()
	atomic.StoreUint32(&explained, 1)
	syscall.Syscall(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&explained)), futexWake, 1)
}

//go:nosplit
//go:norace
func awaitExplanation() {
	restoreTerminal()
	if explained != 0 {
		return // Only the first is told: others come of the process ending.
	}
	*endingWord() = 1
	rawSyscall(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&ending)), futexWake, 1, 0, 0, 0)
	timeout := syscall.Timespec{Sec: explanationPatience}
	for errno := syscall.EINTR; errno == syscall.EINTR; {
		_, _, errno = rawSyscall(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&explained)), futexWait, 0, uintptr(unsafe.Pointer(&timeout)), 0, 0)
	}
	if explained == 0 {
		shortWordsFunc(&crash)
	}
}

//go:nosplit
//go:norace
func (t *trace) shortWords() {
	say("crashed in a call between host and plugin")
	if l := findLibrary(t.blamed); l != nil {
		say(` "`)
		say(l.plugin)
		say(`"`)
	}
	say(": ")
	say(codeName(t.code))
	say(mustStop)
	say(t.obstacle.String())
	say("\n")
}

//go:nosplit
//go:norace
//go:noinline
func say(text string) {
	rawSyscall(syscall.SYS_WRITE, 2, uintptr(unsafe.Pointer(unsafe.StringData(text))), uintptr(len(text)), 0, 0, 0)
}

// takeAbortMessage returns what the C library printed before it last aborted, once.
func takeAbortMessage() string {
	const textField = 4 // struct abort_msg_s
	if libc.abortMessage == 0 || wordAt(libc.abortMessage) == 0 {
		return ""
	}
	text := wordAt(libc.abortMessage) + textField
	message := strings.Trim(strings.TrimSuffix(strings.TrimSpace(cString(text)), ": terminated"), "* .")
	*(*byte)(pointer(text)) = 0
	if start := strings.Index(message, "Assertion "); start >= 0 {
		return message[start:] // The stack has its place.
	}
	return message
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
func restoreTerminal() {
	if terminal != nil {
		rawSyscall(syscall.SYS_IOCTL, 0, unix.TCSETS, uintptr(unsafe.Pointer(terminal)), 0, 0, 0)
	}
}
