package native

//lint:file-ignore U1000 The assembly reads these declarations through go_asm.h.

import (
	"debug/pe"
	"unsafe"

	"golang.org/x/sys/windows"
)

// If a worker's stack runs out, the report needs room that must be set aside beforehand.
// So plugins and their libraries get a stand-in for CreateThread.

// Shared with the assembly.
var workerCreator, createThread uintptr

// worker is allocated for a thread until that starts.
type worker struct{ routine, argument uintptr }

// watchWorkersOf puts the stand-in in a library's table of imported addresses.
func watchWorkersOf(module uintptr) {
	const peOffsetField, signatureSize = 0x3C, 4
	peHeader := module + uintptr(*(*uint32)(pointer(module + peOffsetField)))
	header := (*pe.OptionalHeader64)(pointer(peHeader + signatureSize + unsafe.Sizeof(pe.FileHeader{})))
	table := header.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_IAT]
	for offset := uintptr(0); offset < uintptr(table.Size); offset += pointerSize {
		entry := module + uintptr(table.VirtualAddress) + offset
		var access uint32
		if wordAt(entry) == createThread && windows.VirtualProtect(entry, pointerSize, windows.PAGE_EXECUTE_READWRITE, &access) == nil {
			*(*uintptr)(pointer(entry)) = workerCreator
			windows.VirtualProtect(entry, pointerSize, access, &access)
		}
	}
}
