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
	r := requestOf(cabi.Func(libc.useLocale), cabi.Word(locale))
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

func (l *Library) keepSystemSettings(set settings) (kept systemSettings) {
	if set&maskSetting != 0 {
		kept.mask = changeMask(block, 0)
		syscall.RawSyscall(syscall.SYS_SIGALTSTACK, 0, uintptr(unsafe.Pointer(&kept.signalStack)), 0)
	}
	if set&umaskSetting != 0 {
		umask.keep()
	}
	if set&cxxSetting != 0 {
		kept.restoreCXX = useCXXSettings(l)
	} else if changeable.Load()&cxxSetting != 0 && topGuard() != nil { // The caller may have its own in force.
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
		changeMask(setMask, kept.mask)
	}
	if set&umaskSetting != 0 {
		umask.restore()
	}
	if kept.restoreCXX != nil {
		kept.restoreCXX()
	}
}
