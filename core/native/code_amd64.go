//go:build linux || windows

package native

//lint:file-ignore U1000 The assembly reads floatMode.

import (
	"bytes"
	"encoding/binary"

	"abikit/sdk/go/cabi"
)

const (
	instructionAlign = 1
	roomRegisters    = 0 // the room for a result is an ordinary argument
)

// returnStruct has c end in structReturner, with the result's registers as its arguments.
func (c *callback) returnStruct(_ cabi.Returns, f *cabi.Frame) {
	c.tail = cabi.Func(structReturner)
	copy(c.args[firstInt:], []cabi.Word{f.Ints[0], f.Floats[0], f.Ints[1] | f.Floats[1]}) // One of those two is unused.
}

func thunkCode(slot uintptr) []byte {
	code := binary.LittleEndian.AppendUint64([]byte{0x49, 0xBA}, uint64(slot)) // mov r10, slot
	return appendJump(code, callbackAddress)
}

func appendJump(code []byte, to uintptr) []byte {
	code = binary.LittleEndian.AppendUint64(append(code, 0x49, 0xBB), uint64(to)) // mov r11, to
	return append(code, 0x41, 0xFF, 0xE3)                                         // jmp r11
}

// jumpTarget returns where the bytes at pc lead if they are an unconditional jump, or zero.
func jumpTarget(pc uintptr) uintptr {
	switch *(*byte)(pointer(pc)) {
	case 0xE9:
		return pc + 5 + uintptr(*(*int32)(pointer(pc + 1)))
	case 0xEB:
		return pc + 2 + uintptr(*(*int8)(pointer(pc + 1)))
	}
	return 0
}

// floatMode holds the MXCSR and the x87 control word.
type floatMode struct{ vector, x87 uint32 }

var defaultFloats = floatMode{vector: 0x1F80, x87: defaultX87}

func (m floatMode) isDefault() bool {
	const raisedFlags = 0x3F
	m.vector &^= raisedFlags
	return m == defaultFloats
}

// setsFloatMode reports whether code may have an instruction that changes the floating-point mode.
func setsFloatMode(code []byte) bool {
	for _, opcode := range []string{"\x0F\xAE", "\xC5\xF8\xAE"} { // ldmxcsr and vldmxcsr, if /2 follows
		for _, rest, _ := bytes.Cut(code, []byte(opcode)); len(rest) > 0; _, rest, _ = bytes.Cut(rest, []byte(opcode)) {
			if rest[0]>>3&7 == 2 && rest[0]>>6 != 3 {
				return true
			}
		}
	}
	return false
}
