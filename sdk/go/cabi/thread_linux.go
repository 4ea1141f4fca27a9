package cabi

import "syscall"

// threadGone reports whether the memory at a [Bridge.Thread] has been unmapped. If an
// ended thread's has not, the C library is keeping it for the next thread.
func threadGone(thread uintptr) bool {
	page := thread &^ uintptr(syscall.Getpagesize()-1)
	_, _, errno := syscall.Syscall(syscall.SYS_MSYNC, page, 1, syscall.MS_ASYNC)
	return errno == syscall.ENOMEM
}
