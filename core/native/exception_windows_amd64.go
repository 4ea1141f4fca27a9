package native

//lint:file-ignore U1000 The assembly reads these declarations through go_asm.h.

import (
	"encoding/binary"
	"errors"
	"runtime"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"abikit/sdk/go/cabi"
)

// Shared with the assembly.
var (
	exceptionHandler, continueHandler, abortHandler        uintptr
	raiseException, setStackGuarantee, resetStackGuardPage uintptr
	stackArmer, exitHandler, shutdownInProgress            uintptr
	protectedCall, exceptionFilter                         uintptr
	onGuardedException, onUnhandledException               cabi.Func
)

const (
	accessViolationCode = 0xC0000005
	stackOverflowCode   = 0xC00000FD
	abortCode           = 0x40000015 // STATUS_FATAL_APP_EXIT
	exitCode            = 0xE0AB0001 // raised by exitHandler
	gccThrowCode        = 0x20474343
	msvcThrowCode       = 0xE06D7363

	unwinding      = 0x66 // EXCEPTION_UNWIND
	stackGuarantee = 64 << 10
)

// exceptionRecord is the start of EXCEPTION_RECORD.
type exceptionRecord struct {
	code, flags     uint32
	_               uintptr
	pc              uintptr
	_               uint32
	access, address uintptr
}

// threadContext is CONTEXT.
type threadContext struct {
	_     [0x30]byte
	flags uint32
	_     [0x44]byte
	low   [4]uintptr // RAX to RBX
	sp    uintptr
	high  [11]uintptr // RBP to R15
	pc    uintptr
	_     [0x3D0]byte
}

func codeName(code uint32) string {
	if code == abortCode {
		return "abort"
	}
	return ""
}

func installExceptionHandlers() error {
	m := newModule("", printFault) // It lasts as long as the process.
	var err error
	onGuardedException, err = m.Export(cabi.Shape{Params: 2}, 0, func(args *cabi.Args) cabi.Word {
		guardedException((*exceptionRecord)(pointer(uintptr(args[0]))), (*threadContext)(pointer(uintptr(args[1]))))
		return 0
	})
	if err != nil {
		return err
	}
	var previous uintptr
	onUnhandledException, err = m.Export(cabi.Shape{Params: 1}, 0, func(args *cabi.Args) cabi.Word {
		pointers := (*[2]uintptr)(pointer(uintptr(args[0])))
		unhandledException((*exceptionRecord)(pointer(pointers[0])), (*threadContext)(pointer(pointers[1])))
		if previous == 0 {
			return 0
		}
		return cabi.Word(callC(previous, uintptr(args[0])))
	})
	if err != nil {
		return err
	}
	previous = callC(kernel.setUnhandledExceptionFilter, exceptionFilter)
	callC(kernel.addVectoredContinueHandler, 1, continueHandler)
	catchAbort()
	return writeProtectedCall()
}

// writeProtectedCall makes the crossing's call instruction, with an exception handler.
// Go's linker cannot describe one, and Windows takes descriptions at run time only
// for code outside every module.
func writeProtectedCall() (err error) {
	const (
		jumpAt, unwindInfoAt, tableAt = 16, 32, 48
		versionWithHandler            = 1 | 1<<3
	)
	protectedCall, err = reserve(largestPage)
	if err != nil {
		return err
	}
	page := make([]byte, tableAt)
	size := copy(page, []byte{
		0x41, 0x5F, // pop r15, to leave the stack arguments in place
		0x41, 0xFF, 0xD3, // call r11
		0x41, 0x57, // push r15
		0xC3, // ret
	})
	copy(page[jumpAt:], appendJump(nil, exceptionHandler))
	copy(page[unwindInfoAt:], []byte{versionWithHandler, 0, 0, 0, jumpAt})
	for _, field := range []uint32{0, uint32(size), unwindInfoAt} {
		page = binary.LittleEndian.AppendUint32(page, field)
	}
	if err := writeCode(protectedCall, page); err != nil {
		return err
	}
	if !windows.RtlAddFunctionTable((*windows.RUNTIME_FUNCTION)(pointer(protectedCall+tableAt)), 1, protectedCall) {
		return errors.New("RtlAddFunctionTable failed")
	}
	return nil
}

// signalSetters holds the function signal of each of cRuntimes.
var signalSetters []uintptr

// catchAbort must be repeated after each abort, which resets the handler.
func catchAbort() {
	const sigAbort = 22
	for _, signal := range signalSetters {
		syscall.SyscallN(signal, sigAbort, abortHandler) // callC would allocate.
	}
}

// guardedException returns if the crossing may resume.
func guardedException(raised *exceptionRecord, context *threadContext) {
	walkStack(raised, context)
	crash.judge(topGuard())
	if crash.obstacle != noObstacle {
		terminate()
	}
	crash.clearExceptions()
	if raised.code == abortCode {
		catchAbort()
	}
}

// unhandledException returns if no plugin had a part in it.
func unhandledException(raised *exceptionRecord, context *threadContext) {
	walkStack(raised, context)
	if crash.involvesPlugin() {
		crash.judge(nil)
		terminate()
	}
	takeCrash()
}

func terminate() {
	explaining.Store(1)
	copyCrash().alarm().report()
	status := crash.code
	if crash.kind == Exit {
		status = 1
		for _, runtime := range cRuntimes {
			callC(lookup(runtime, "_flushall"))
		}
	}
	windows.TerminateProcess(windows.CurrentProcess(), status)
}

// takeAbortMessage finds nothing, since these C libraries keep none.
func takeAbortMessage() string { return "" }

func isCrossingCode(pc uintptr) bool { return pc-protectedCall < largestPage }

func abortProcess() { windows.TerminateProcess(windows.CurrentProcess(), abortCode) }

// walkStack takes ownership of [crash] and fills it in.
func walkStack(raised *exceptionRecord, faulted *threadContext) {
	for !atomic.CompareAndSwapUintptr(&crashOwner, 0, threadPointer()) {
		runtime.Gosched()
	}
	clearCrash()
	crash.code, crash.sp = raised.code, faulted.sp
	switch raised.code {
	case accessViolationCode:
		crash.address = raised.address
	case stackOverflowCode:
		crash.kind = StackOverflow
	case gccThrowCode, msvcThrowCode:
		crash.kind = Exception
	case exitCode:
		crash.kind = Exit
	}
	unwinder := newUnwinder()
	defer unwinder.free()
	unwinder.context = *faulted
	crash.unwind(unwinder, func(*threadContext) bool { return true })
}

// unwinder is a walk's scratch space.
type unwinder struct {
	context                  threadContext // first, for its alignment
	handlerData, establisher uintptr
}

// newUnwinder takes whole pages, since the heap may be what has faulted.
func newUnwinder() *unwinder {
	address, err := windows.VirtualAlloc(0, unsafe.Sizeof(unwinder{}), windows.MEM_COMMIT|windows.MEM_RESERVE, readWrite)
	if err != nil {
		panic(err)
	}
	return (*unwinder)(pointer(address))
}

func (u *unwinder) free() { windows.VirtualFree(uintptr(unsafe.Pointer(u)), 0, windows.MEM_RELEASE) }

// unwind visits the frames from u's context outwards, for as long as check agrees to each.
func (t *trace) unwind(u *unwinder, check func(*threadContext) bool) {
	c := &u.context
	for pc := c.pc; check(c); pc = c.pc - 1 {
		if isCrossingCode(pc) {
			t.visit(pc, 0, c.sp)
			return
		}
		entry, base := functionEntry(pc)
		t.visit(pc, functionStart(entry, base), c.sp)
		if isGoCode(pc) {
			return
		}
		before := c.sp
		switch {
		case entry != nil:
			callC(kernel.virtualUnwind, 0, base, c.pc, uintptr(unsafe.Pointer(entry)), uintptr(unsafe.Pointer(c)),
				uintptr(unsafe.Pointer(&u.handlerData)), uintptr(unsafe.Pointer(&u.establisher)), 0)
		case t.depth == 1 && t.kind == StackOverflow && findLibrary(wordAt(c.sp)) == nil && findLibrary(wordAt(c.sp+2*pointerSize)) != nil:
			c.pc, c.sp = wordAt(c.sp+2*pointerSize), c.sp+3*pointerSize // MinGW's stack probe pushes two words, and does not say so.
		case t.depth == 1: // A leaf, or a bad address.
			c.pc, c.sp = wordAt(c.sp), c.sp+pointerSize
		}
		if c.pc == 0 || c.sp <= before {
			return
		}
	}
}

func functionEntry(pc uintptr) (entry *windows.RUNTIME_FUNCTION, base uintptr) {
	address := callC(kernel.lookupFunctionEntry, pc, uintptr(unsafe.Pointer(&base)), 0)
	return (*windows.RUNTIME_FUNCTION)(pointer(address)), base
}

// functionStart follows the chain from a part of a function to its first.
func functionStart(entry *windows.RUNTIME_FUNCTION, base uintptr) uintptr {
	const chained = 4 << 3 // UNW_FLAG_CHAININFO
	if entry == nil {
		return 0
	}
	for {
		info := base + uintptr(entry.UnwindData)
		header := (*[4]byte)(pointer(info))
		if header[0]&chained == 0 {
			return base + uintptr(entry.BeginAddress)
		}
		codes := (uintptr(header[2]) + 1) &^ 1
		entry = (*windows.RUNTIME_FUNCTION)(pointer(info + 4 + 2*codes))
	}
}

// functionAt returns the start of the function that holds pc, or zero.
func functionAt(pc uintptr) uintptr { return functionStart(functionEntry(pc)) }
