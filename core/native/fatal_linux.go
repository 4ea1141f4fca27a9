//go:build linux && (amd64 || arm64)

package native

import (
	"strings"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A signal handler cannot read debug information, so a goroutine explains a fatal
// fault while the faulting thread waits. The rules at the top of trace.go hold for the nosplit functions here.

const (
	futexWait, futexWake = 0, 1

	// If that needs a lock of the C library that the faulting thread holds, a short line must do.
	explanationPatience = 10 // seconds
)

var explained uint32

//go:nosplit
//go:norace
func explainingWord() *uint32 { return (*uint32)(unsafe.Pointer(&explaining)) }

func explainFatalFaults() {
	for explaining.Load() == 0 {
		syscall.Syscall6(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&explaining)), futexWait, 0, 0, 0, 0)
	}
	copyCrash().alarm().report()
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
	*explainingWord() = 1
	rawSyscall(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&explaining)), futexWake, 1, 0, 0, 0)
	timeout := syscall.Timespec{Sec: explanationPatience}
	for errno := syscall.EINTR; errno == syscall.EINTR; {
		_, _, errno = rawSyscall(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&explained)), futexWait, 0, uintptr(unsafe.Pointer(&timeout)), 0, 0)
	}
	if explained == 0 {
		sayBrieflyFunc(&crash)
	}
}

//go:nosplit
//go:norace
func (t *trace) sayBriefly() {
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
