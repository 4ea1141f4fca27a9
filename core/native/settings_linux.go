//go:build linux && (amd64 || arm64)

package native

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"unsafe"
)

const (
	allCategories = 6           // LC_ALL
	processLocale = ^uintptr(0) // LC_GLOBAL_LOCALE
)

// hostLocale is a copy of the one that the process started with. A thread that uses it ignores setlocale.
var hostLocale uintptr

type threadLocale uintptr

func useHostLocale() threadLocale    { return threadLocale(callC(libc.useLocale, hostLocale)) }
func useProcessLocale() threadLocale { return threadLocale(callC(libc.useLocale, processLocale)) }

func restoreThreadLocale(old threadLocale) { callC(libc.useLocale, uintptr(old)) }

var umask = processSetting[int]{
	get: func() (int, error) { // The system call cannot read it without setting it.
		mask, err := strconv.ParseInt(processStatus("Umask"), 8, 32)
		return int(mask), err
	},
	set: func(mask int) error {
		syscall.Umask(mask)
		return nil
	},
}

// processStatus returns a field of /proc/self/status, or "".
func processStatus(field string) string {
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// keepSystemSettings covers those that only Linux has. The goroutine must stay on its thread until restore.
func (l *Library) keepSystemSettings(set settings) (restore func()) {
	const setMask = 2 // SIG_SETMASK
	var mask uint64
	var signalStack [3]uintptr
	if set&maskSetting != 0 {
		syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, setMask, 0, uintptr(unsafe.Pointer(&mask)), unsafe.Sizeof(mask), 0, 0)
		syscall.RawSyscall(syscall.SYS_SIGALTSTACK, 0, uintptr(unsafe.Pointer(&signalStack)), 0)
	}
	if set&umaskSetting != 0 {
		umask.keep()
	}
	restoreCXX := func() {}
	if set&cxxSetting != 0 {
		restoreCXX = useCXXSettings(l)
	} else if touched.Load()&cxxSetting != 0 && topGuard() != nil { // The caller may have its own in force.
		restoreCXX = useCXXSettings(nil)
	}
	return func() {
		restoreCXX()
		if set&handlerSetting != 0 {
			l.adoptHandlers()
		}
		if set&maskSetting != 0 {
			syscall.RawSyscall(syscall.SYS_SIGALTSTACK, uintptr(unsafe.Pointer(&signalStack)), 0, 0)
			syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, setMask, uintptr(unsafe.Pointer(&mask)), 0, unsafe.Sizeof(mask), 0, 0)
		}
		if set&umaskSetting != 0 {
			umask.restore()
		}
	}
}

// standardStreams are the C library's stdin, stdout and stderr.
var standardStreams [3]uintptr

// takeBackMemory ends the C library's use of what l has lent it with putenv or setvbuf, before that is unmapped.
func (l *Library) takeBackMemory() {
	const bufferField, unbuffered = 56, 2 // FILE._IO_buf_base, _IONBF
	image := extent{l.base, l.file.size}
	for entry := wordAt(libc.environ); entry != 0 && wordAt(entry) != 0; entry += pointerSize {
		if image.holds(wordAt(entry)) {
			*(*uintptr)(pointer(entry)) = callC(libc.strdup, wordAt(entry))
		}
	}
	for _, stream := range standardStreams {
		if image.holds(wordAt(stream + bufferField)) {
			callC(libc.setvbuf, stream, 0, unbuffered, 0)
		}
	}
}

// holdsStream reports whether the calling thread has locked a standard stream, as flockfile does.
//
//go:nosplit
//go:norace
func holdsStream() bool {
	const lockField, ownerField = 136, 8 // FILE._lock, and its owner
	self := callHere(libc.pthreadSelf, 0, 0, 0)
	for i := range standardStreams {
		if lock := wordAt(standardStreams[i] + lockField); lock != 0 && wordAt(lock+ownerField) == self {
			return true
		}
	}
	return false
}
