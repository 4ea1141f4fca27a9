package native

//lint:file-ignore U1000 The assembly reads these declarations through go_asm.h.

// The Microsoft x64 calling convention.
const (
	intRegisters   = 4
	floatRegisters = 4
	positional     = true     // a parameter's register depends on its position alone
	spilledWords   = firstInt // the caller leaves room for the integer registers
	calleeSaved    = 8 + 2*10 // XMM6 to XMM15 among them
	defaultX87     = 0x27F
)
