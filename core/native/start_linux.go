//go:build linux && (amd64 || arm64)

package native

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

func startPlatform() error {
	gcc, err := loadSystem("libgcc_s.so.1")
	if err != nil {
		return fmt.Errorf("the fault guard needs libgcc: %w", err)
	}
	if err := errors.Join(findAll(purego.RTLD_DEFAULT, libcSymbols), findAll(gcc, unwinderSymbols)); err != nil {
		return fmt.Errorf("it needs glibc: %w", err)
	}
	// C hosts link the maths library, so some plugins use it without saying so.
	if _, err := purego.Dlopen("libm.so.6", purego.RTLD_NOW|purego.RTLD_GLOBAL); err != nil {
		return fmt.Errorf("it needs glibc: %w", err)
	}
	libc.abortMessage = lookup(purego.RTLD_DEFAULT, "__abort_msg")

	for _, step := range []func() error{reserveThreadSlots, reserveThunks, bindForeignThreads, watchWorkers, surveySystem} {
		if err := step(); err != nil {
			return err
		}
	}
	for i, variable := range libc.streams {
		standardStreams[i] = wordAt(variable)
	}
	noteLocale(libc.setLocale)
	hostLocale = callC(libc.copyLocale, processLocale)
	installSignalHandler()
	noteHostHandlers()
	callC(libc.atFork, 0, 0, childStarter, 0)
	watchExit()
	go explainFatalFaults()
	return nil
}

// surveySystem finds the code that takes process-wide locks.
func surveySystem() error {
	// The loader, and each part of a glibc that is split in several files or has its allocator replaced.
	for _, name := range []string{"_r_debug", "abort", "malloc", "dlopen", "pthread_create"} {
		code, err := imageExtent(lookup(purego.RTLD_DEFAULT, name))
		if err != nil {
			return err
		}
		if code.size != 0 && !code.holds(goText) && !slices.Contains(system.code, code) {
			system.code = append(system.code, code)
		}
	}

	adoptRuntime("libgcc_s.so.1")

	// This also runs the unwinder's lazy set-up, which a signal handler must not.
	callC(lookup(purego.RTLD_DEFAULT, "backtrace"), uintptr(unsafe.Pointer(new(uintptr))), 1)
	noteSystemFunctions(purego.RTLD_DEFAULT)
	return nil
}

// functionAt returns the start of the function that holds pc, or zero.
func functionAt(pc uintptr) uintptr {
	return callC(unwinder.enclosingFunction, pc+1) // It expects a return address.
}

const (
	readOnly    = unix.PROT_READ
	readWrite   = unix.PROT_READ | unix.PROT_WRITE
	readExecute = unix.PROT_READ | unix.PROT_EXEC
)

func reserve(size uintptr) (uintptr, error) {
	start, err := unix.MmapPtr(-1, 0, nil, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	return uintptr(start), os.NewSyscallError("mmap", err)
}

func permit(start, size uintptr, access int) error {
	return os.NewSyscallError("mprotect", unix.Mprotect(unsafe.Slice((*byte)(pointer(start)), size), access))
}
