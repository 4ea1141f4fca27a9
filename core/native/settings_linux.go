//go:build linux && (amd64 || arm64)

package native

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"abikit/sdk/go/cabi"
)

const (
	allCategories = 6           // LC_ALL
	processLocale = ^uintptr(0) // LC_GLOBAL_LOCALE
)

// hostLocale is a copy of the one that the process started with. A thread that uses it ignores setlocale.
var hostLocale uintptr

// threadLocale is the one to go back to, or zero.
type threadLocale uintptr

func useHostLocale() threadLocale { return useLocale(hostLocale) }
func useProcessLocale() threadLocale {
	return useLocale(processLocale)
}

func (old threadLocale) restore() {
	if old != 0 {
		useLocale(uintptr(old))
	}
}

// useLocale goes through the crossing because callC allocates, and a frame must not.
func useLocale(locale uintptr) threadLocale {
	r := request{fn: cabi.Func(libc.useLocale)}
	r.place(cabi.Shape{Params: 1}, &cabi.Args{cabi.Word(locale)}, -1)
	if !r.send() {
		abort(r.fault(), libraryLocked)
	}
	return threadLocale(r.intResult)
}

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

// systemSettings are the [keptSettings] that only Linux has.
type systemSettings struct {
	mask        uint64
	signalStack signalStack
	restoreCXX  func()
}

const setMask = 2 // SIG_SETMASK

func (l *Library) keepSystemSettings(set settings) (kept systemSettings) {
	if set&maskSetting != 0 {
		syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, setMask, 0, uintptr(unsafe.Pointer(&kept.mask)), unsafe.Sizeof(kept.mask), 0, 0)
		syscall.RawSyscall(syscall.SYS_SIGALTSTACK, 0, uintptr(unsafe.Pointer(&kept.signalStack)), 0)
	}
	if set&umaskSetting != 0 {
		umask.keep()
	}
	if set&cxxSetting != 0 {
		kept.restoreCXX = useCXXSettings(l)
	} else if touched.Load()&cxxSetting != 0 && topGuard() != nil { // The caller may have its own in force.
		kept.restoreCXX = useCXXSettings(nil)
	}
	return kept
}

func (l *Library) restoreSystemSettings(set settings, kept *systemSettings) {
	if set&handlerSetting != 0 {
		l.adoptHandlers()
	}
	if set&maskSetting != 0 {
		syscall.RawSyscall(syscall.SYS_SIGALTSTACK, uintptr(unsafe.Pointer(&kept.signalStack)), 0, 0)
		syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, setMask, uintptr(unsafe.Pointer(&kept.mask)), 0, unsafe.Sizeof(kept.mask), 0, 0)
	}
	if set&umaskSetting != 0 {
		umask.restore()
	}
	if kept.restoreCXX != nil {
		kept.restoreCXX()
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
	self := callHere(libc.pthreadSelf, 0, 0, 0, 0)
	for i := range standardStreams {
		if lock := wordAt(standardStreams[i] + lockField); lock != 0 && wordAt(lock+ownerField) == self {
			return true
		}
	}
	return false
}
