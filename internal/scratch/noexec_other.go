//go:build !linux

package scratch

func forbidsCode(string) bool { return false }
