//go:build !windows

package cabi

// These are C's long, unsigned long and wchar_t, which are narrower on Windows.
type (
	Long  int64
	ULong uint64
	WChar int32
)
