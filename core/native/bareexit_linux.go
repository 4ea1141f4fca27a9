//go:build linux && (amd64 || arm64)

package native

//lint:file-ignore U1000 The assembly calls onBareExit and onQuickExit.

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"os"
	"syscall"
	"unsafe"
)

// _exit runs no handler, and quick_exit none that could walk the stack, so a plugin's
// imports of them are bound to stand-ins. The rules at the top of trace.go hold for those.

// Shared with the assembly.
var (
	bareExit, quickExit             uintptr
	onBareExitFunc, onQuickExitFunc = onBareExit, onQuickExit
)

// threadExiting is the thread that has called a stand-in.
var threadExiting uintptr

// divertExits turns those imports in l's copy into hidden symbols with an absolute
// address, which the loader takes as they are. So they hold in constructors too.
func (l *Library) divertExits() error {
	if len(l.file.exits) == 0 {
		return nil
	}
	file, err := os.OpenFile(l.copy.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	for name, infoOffset := range l.file.exits {
		standIn := bareExit
		if name == "quick_exit" {
			standIn = quickExit
		}
		fields := []byte{elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), byte(elf.STV_HIDDEN)}
		fields = binary.LittleEndian.AppendUint16(fields, uint16(elf.SHN_ABS))
		_, writeErr := file.WriteAt(binary.LittleEndian.AppendUint64(fields, uint64(standIn)), infoOffset)
		err = errors.Join(err, writeErr)
	}
	return errors.Join(err, file.Close())
}

// onBareExit returns the address of abort, whose walk finds the caller. A child ends as it likes.
//
//go:nosplit
//go:norace
func onBareExit(status uintptr) uintptr {
	if isChild() {
		rawSyscall(syscall.SYS_EXIT_GROUP, status, 0, 0, 0, 0, 0)
	}
	threadExiting = threadPointer()
	// The caller may be a signal handler or a thread that blocks everything, and the walk ends in a fault.
	const unblock = 1
	faults := bit(syscall.SIGSEGV) | bit(syscall.SIGBUS)
	rawSyscall(syscall.SYS_RT_SIGPROCMASK, unblock, uintptr(unsafe.Pointer(&faults)), 0, unsafe.Sizeof(faults), 0, 0)
	return libc.abort
}

//go:nosplit
//go:norace
func onQuickExit(status uintptr) uintptr {
	if isChild() {
		callHere(libc.quickExit, status, 0, 0)
	}
	return onBareExit(status)
}
