package cabi

// Long and ULong are C's long and unsigned long, which are wider on other systems.
type (
	Long  int32
	ULong uint32
)
