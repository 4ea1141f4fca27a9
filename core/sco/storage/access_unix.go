//go:build unix

package storage

import "golang.org/x/sys/unix"

func setAccess(mapping []byte, allowed bool) {
	protection := unix.PROT_NONE
	if allowed {
		protection = unix.PROT_READ | unix.PROT_WRITE
	}
	_ = unix.Mprotect(mapping, protection) // if it fails, the statement runs on
}
