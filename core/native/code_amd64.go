//go:build linux || windows

package native

//lint:file-ignore U1000 The assembly reads floatMode, and only Linux searches stacks.

import (
	"bytes"
	"encoding/binary"
)

const instructionAlign = 1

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
