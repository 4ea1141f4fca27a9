package native

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/windows"

	"abikit/sdk/go/cabi"
)

// kernel holds the system's functions that package windows lacks.
var kernel struct {
	flsSetValue                                             uintptr
	tlsAlloc, setThreadErrorMode                            uintptr
	setUnhandledExceptionFilter, addVectoredContinueHandler uintptr
	lookupFunctionEntry, virtualUnwind                      uintptr
}

// cRuntimes are the shared C libraries that a plugin may use.
var cRuntimes []uintptr

func startPlatform() (err error) {
	library := func(name string) uintptr {
		handle, loadErr := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
		err = errors.Join(err, os.NewSyscallError(name, loadErr))
		return uintptr(handle)
	}
	k, ntdll, msvcrt, ucrt := library("kernel32.dll"), library("ntdll.dll"), library("msvcrt.dll"), library("ucrtbase.dll")
	if err != nil {
		return err
	}
	kernel.tlsAlloc, kernel.setThreadErrorMode = lookup(k, "TlsAlloc"), lookup(k, "SetThreadErrorMode")
	kernel.setUnhandledExceptionFilter = lookup(k, "SetUnhandledExceptionFilter")
	kernel.addVectoredContinueHandler = lookup(k, "AddVectoredContinueHandler")
	kernel.lookupFunctionEntry, kernel.virtualUnwind = lookup(ntdll, "RtlLookupFunctionEntry"), lookup(ntdll, "RtlVirtualUnwind")
	raiseException, resetStackGuardPage = lookup(k, "RaiseException"), lookup(ucrt, "_resetstkoflw")
	setStackGuarantee = lookup(k, "SetThreadStackGuarantee")
	kernel.flsSetValue, shutdownInProgress = lookup(k, "FlsSetValue"), lookup(ntdll, "RtlDllShutdownInProgress")
	isDebuggerPresent, createThread = lookup(k, "IsDebuggerPresent"), lookup(k, "CreateThread")
	suspendThread, resumeThread = lookup(k, "SuspendThread"), lookup(k, "ResumeThread")
	getThreadContext, setThreadContext = lookup(k, "GetThreadContext"), lookup(k, "SetThreadContext")
	calloc, realloc, free = cabi.Func(lookup(ucrt, "calloc")), cabi.Func(lookup(ucrt, "realloc")), cabi.Func(lookup(ucrt, "free"))
	cRuntimes = []uintptr{msvcrt, ucrt}

	for _, handle := range []uintptr{ntdll, msvcrt, ucrt} {
		code, err := imageExtent(handle)
		if err != nil {
			return err
		}
		system.code = append(system.code, code)
		noteSystemFunctions(handle)
	}
	for _, slot := range []*uintptr{&stateSlot, &guardSlot, &workerSlot} {
		*slot, err = newThreadSlot()
		if err != nil {
			return err
		}
	}
	if err := reserveThunks(); err != nil {
		return err
	}
	adoptRuntime("kernel32.dll")
	for _, runtime := range cRuntimes {
		noteLocale(lookup(runtime, "setlocale"))
		signalSetters = append(signalSetters, lookup(runtime, "signal"))
	}
	captureStack, endingKey = lookup(ntdll, "RtlCaptureStackBackTrace"), callC(lookup(k, "FlsAlloc"), threadEnder)
	go explainEndedThread()
	callC(lookup(msvcrt, "_onexit"), exitHandler)
	callC(lookup(ucrt, "_crt_atexit"), exitHandler)
	return installExceptionHandlers()
}

func callFromHandler(fn uintptr) uintptr { return callC(fn) }

// callC calls the system outside the guard.
//
//go:uintptrescapes
func callC(fn uintptr, args ...uintptr) uintptr {
	result, _, _ := syscall.SyscallN(fn, args...)
	return result
}

// newThreadSlot returns the offset from the thread pointer of a word that is zero in every thread.
func newThreadSlot() (uintptr, error) {
	const slotsOffset, slotsInTEB = 0x1480, 64
	index := uintptr(uint32(callC(kernel.tlsAlloc)))
	if index >= slotsInTEB {
		return 0, errors.New("no thread-local slot is left; start the host earlier")
	}
	return slotsOffset + index*pointerSize, nil
}

const (
	readOnly    = windows.PAGE_READONLY
	readWrite   = windows.PAGE_READWRITE
	readExecute = windows.PAGE_EXECUTE_READ
)

func reserve(size uintptr) (uintptr, error) {
	start, err := windows.VirtualAlloc(0, size, windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	return start, os.NewSyscallError("VirtualAlloc", err)
}

func permit(start, size uintptr, access uint32) error {
	if _, err := windows.VirtualAlloc(start, size, windows.MEM_COMMIT, access); err != nil {
		return os.NewSyscallError("VirtualAlloc", err)
	}
	return os.NewSyscallError("VirtualProtect", windows.VirtualProtect(start, size, access, new(uint32)))
}
