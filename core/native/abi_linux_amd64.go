package native

//lint:file-ignore U1000 The assembly reads these declarations through go_asm.h.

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
