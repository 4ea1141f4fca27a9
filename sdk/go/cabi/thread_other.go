//go:build !linux

package cabi

// threadGone cannot tell here. A thread's values stay until another has its address.
func threadGone(uintptr) bool { return false }
