package native

//lint:file-ignore U1000 The assembly reads these declarations through go_asm.h.

import (
	"encoding/binary"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// The AAPCS64 calling convention.
const (
	intRegisters     = 8
	floatRegisters   = 8
	positional       = false
	spilledWords     = firstStack
	calleeSaved      = 0 // crosscall2 saves them
	roomRegisters    = 1 // x8 holds the address of the room for a result
	instructionAlign = 4
)

// returnStruct sees to the result's registers after the first. Floats need structReturner.
func (c *callback) returnStruct(returns cabi.Returns, f *cabi.Frame) {
	c.args[firstInt+1] = f.Ints[1]
	if returns == cabi.InFloats {
		c.tail = cabi.Func(structReturner)
		copy(c.args[firstInt:], f.Floats[1:])
	}
}

func thunkCode(slot uintptr) (code []byte) {
	for _, instruction := range []uint32{
		0x58000090, // ldr x16, slot
		0x580000B1, // ldr x17, entry
		0xD61F0220, // br x17
		0,
	} {
		code = binary.LittleEndian.AppendUint32(code, instruction)
	}
	code = binary.LittleEndian.AppendUint64(code, uint64(slot))
	return binary.LittleEndian.AppendUint64(code, uint64(callbackAddress))
}

// jumpTarget returns where the instruction at pc leads if it is an unconditional jump, or zero.
func jumpTarget(pc uintptr) uintptr {
	instruction := *(*int32)(pointer(pc))
	if uint32(instruction)>>26 != 0b000101 {
		return 0
	}
	return pc + uintptr(instruction<<6>>4)
}

// signalContext is the start of ucontext_t.
type signalContext struct {
	_           [4]uintptr
	signalStack uintptr // its size
	mask        uint64
	_           [16]uintptr
	address     uintptr
	_           [30]uintptr // x0 to x29
	lr, sp, pc  uintptr
}

// undoCall steps back into the function that called a bad address.
//
//go:nosplit
//go:norace
func (c *signalContext) undoCall() { c.pc = c.lr - instructionAlign }

// signalFrame returns the stack pointer with which a handler whose context is at this address returns.
//
//go:nosplit
//go:norace
func signalFrame(context uintptr) uintptr { return context - unsafe.Sizeof(signalInfo{}) }

// floatMode is the FPCR.
type floatMode uint64

var defaultFloats floatMode

func (m floatMode) isDefault() bool { return m == defaultFloats }

// setsFloatMode reports whether code has an instruction that changes the floating-point mode.
func setsFloatMode(code []byte) bool {
	const setFPCR, register = 0xD51B4400, 0x1F
	for ; len(code) >= instructionAlign; code = code[instructionAlign:] {
		if binary.LittleEndian.Uint32(code)&^register == setFPCR {
			return true
		}
	}
	return false
}

// callBefore reports whether a call ends at pc, and returns what it calls if that is known.
func callBefore(pc uintptr) (callee uintptr, found bool) {
	instruction := *(*uint32)(pointer(pc - instructionAlign))
	return 0, pc%instructionAlign == 0 && (instruction>>26 == 0b100101 || instruction&^0x3E0 == 0xD63F0000) // bl, blr
}
