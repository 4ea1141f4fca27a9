//go:build linux || windows

package native

import "encoding/binary"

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
