package cabi

// These are C's long, unsigned long and wchar_t, which are wider on other systems.
type (
	Long  int32
	ULong uint32
	WChar uint16
)
