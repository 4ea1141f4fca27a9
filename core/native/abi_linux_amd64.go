package native

//lint:file-ignore U1000 The assembly reads these declarations through go_asm.h.

import "bytes"

// The System V calling convention.
const (
	intRegisters   = 6
	floatRegisters = 8
	positional     = false
	spilledWords   = firstStack
	calleeSaved    = 6
	defaultX87     = 0x37F
)

// signalContext is the start of ucontext_t.
type signalContext struct {
	_           [4]uintptr
	signalStack uintptr // its size
	_           [15]uintptr
	sp, pc      uintptr
	_           [5]uintptr
	address     uintptr
	_           [9]uintptr
	mask        uint64
}

// undoCall steps back into the function that called a bad address.
//
//go:nosplit
//go:norace
func (c *signalContext) undoCall() {
	c.pc = *(*uintptr)(pointer(c.sp)) - 1
	c.sp += 8
}

// signalFrame returns the stack pointer with which a handler whose context is at this address returns.
//
//go:nosplit
//go:norace
func signalFrame(context uintptr) uintptr { return context }

// callBefore reports whether a call may end at pc, and returns what it calls if that is known.
func callBefore(pc uintptr) (callee uintptr, found bool) {
	code := (*[7]byte)(pointer(pc - 7))
	if code[2] == 0xE8 {
		return throughStub(pc + uintptr(*(*int32)(pointer(pc - 4)))), true
	}
	for _, at := range []int{0, 1, 3, 4, 5} {
		found = found || code[at] == 0xFF && code[at+1]>>3&7 == 2
	}
	return 0, found
}

// throughStub returns where an entry of a procedure linkage table leads, or else fn.
func throughStub(fn uintptr) uintptr {
	code := (*[11]byte)(pointer(fn))[:]
	jump := bytes.TrimPrefix(bytes.TrimPrefix(code, []byte("\xF3\x0F\x1E\xFA")), []byte("\xF2")) // endbr64, bnd
	if !bytes.HasPrefix(jump, []byte("\xFF\x25")) {
		return fn
	}
	end := fn + uintptr(len(code)-len(jump)) + 6
	return wordAt(end + uintptr(*(*int32)(pointer(end - 4))))
}
