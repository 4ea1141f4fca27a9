package interp

import (
	"unsafe"

	"abikit/core/native"
	"abikit/core/native/internal/hooks"
	"abikit/sdk/go/cabi"
)

// Allowance is the context of a C allocator that enters Go only when it has to
// ask for more:
//
//	void *allocate(Allowance *a, void *block, size_t old_size, size_t new_size)
//
// A new size of 0 frees the block, and old_size counts as 0 without a block.
// An Allowance lives in C memory and serves one thread at a time. It keeps a
// list of its blocks, so they can be freed without their user's help.
type Allowance struct {
	blocks links // the head of a ring; first, so that it has the Allowance's address

	Left  int64     // bytes that may be allocated without asking; freeing adds to it
	Large uint64    // a block of this size or more is always asked for
	Ask   cabi.Func // takes over a request that Left or Large stops, with the same arguments

	realloc, free cabi.Func // the C library's
}

// links come before each block.
type links struct{ previous, next cabi.Address }

// Set by the assembly.
var allocateAddress, resizeAddress uintptr

// NewAllowance returns an empty Allowance, its address for C, and the allocator.
func NewAllowance() (a *Allowance, context cabi.Address, allocate cabi.Func) {
	context = native.Alloc(int(unsafe.Sizeof(*a)))
	a = &cabi.View[Allowance](context, 1)[0]
	*a = Allowance{blocks: links{context, context}}
	a.realloc, a.free = hooks.Native.Allocator()
	return a, context, cabi.Func(allocateAddress)
}

// Grant carries out a request that Ask agrees to, and leaves Left alone.
func (a *Allowance) Grant(block cabi.Address, size int64) (cabi.Address, error) {
	result, err := native.Call(cabi.Func(resizeAddress), cabi.Shape{Params: 4}, &cabi.Args{cabi.Word(a.address()), cabi.Word(block), 0, cabi.Word(size)})
	return cabi.Address(result), err
}

// Close frees the Allowance and every block that it still has.
func (a *Allowance) Close() {
	for block := a.blocks.next; block != a.address(); {
		next := cabi.Load[links](block).next
		native.Free(block)
		block = next
	}
	native.Free(a.address())
}

func (a *Allowance) address() cabi.Address { return cabi.Address(uintptr(unsafe.Pointer(a))) }
