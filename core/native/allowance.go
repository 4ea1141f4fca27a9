package native

import (
	"unsafe"

	"abikit/sdk/go/cabi"
)

// Allowance is the context of a C allocator that enters Go only when it has to
// ask for more:
//
//	void *allocate(Allowance *a, void *block, size_t old_size, size_t new_size)
//
// A new size of 0 frees the block, and old_size counts as 0 without a block.
// An Allowance lives in C memory and serves one thread at a time.
type Allowance struct {
	Left  int64     // bytes that may be allocated without asking; freeing adds to it
	Large uint64    // a block of this size or more is always asked for
	Ask   cabi.Func // takes over a request that Left or Large stops, with the same arguments

	Realloc, Free cabi.Func // the C library's; Ask must use the same
}

// NewAllowance returns an empty Allowance, its address for C and for [Free], and
// the allocator.
func NewAllowance() (a *Allowance, context cabi.Address, allocate cabi.Func) {
	context = Alloc(int(unsafe.Sizeof(*a)))
	a = &cabi.View[Allowance](context, 1)[0]
	a.Realloc, a.Free = realloc, free
	return a, context, cabi.Func(allowanceAddress())
}
