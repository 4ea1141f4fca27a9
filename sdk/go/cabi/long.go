//go:build !windows

package cabi

// Long and ULong are C's long and unsigned long, which are narrower on Windows.
type (
	Long  int64
	ULong uint64
)
