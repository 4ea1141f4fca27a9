package storage

import (
	"reflect"

	"golang.org/x/sys/windows"
)

func setAccess(mapping []byte, allowed bool) {
	protection := uint32(windows.PAGE_NOACCESS)
	if allowed {
		protection = windows.PAGE_READWRITE
	}
	// One call cannot span two allocations, and fails for a piece that is not in use yet.
	const piece = 64 << 10
	start := reflect.ValueOf(mapping).Pointer()
	for offset := uintptr(0); offset < uintptr(len(mapping)); offset += piece {
		_ = windows.VirtualProtect(start+offset, piece, protection, new(uint32))
	}
}
