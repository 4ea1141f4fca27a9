// Package cabi is the run-time support of generated Go bindings: the words that
// cross a C call, the memory behind them, and the closures that C calls back.
//
// It makes no C call itself. A [Bridge] does: the native crossing inside a host,
// cgo inside a shared library. Plugin authors meet only its errors and a few
// value types.
package cabi

// Word is one argument or result. An integer or pointer is in its low bits, and
// so is the IEEE 754 form of a float or double; the other bits are undefined.
type Word uint64

// Address is a C data pointer. Zero is NULL.
type Address uintptr

// Add returns the address that lies n bytes past p.
func (p Address) Add(n int) Address { return p + Address(n) }

// Func is a C function pointer. Zero is NULL.
type Func uintptr

// MaxArgs is the most parameters that a function can have.
const MaxArgs = 16

// Args holds a call's arguments in declaration order. Entries past the
// function's last parameter must not be touched: they may be C's stack.
type Args [MaxArgs]Word

// Shape is what a calling convention needs to know about a signature.
type Shape struct {
	Params      uint8
	Floats      uint16 // bit i is set if parameter i is a float or double
	FloatResult bool
	Structs     *Lowering // set by [Shape.ByValue]
}

// Handler is the Go body of a C function. It must not keep args.
type Handler func(args *Args) Word

// Bridge carries calls between Go and C. It is safe for concurrent use.
type Bridge interface {
	// Call calls fn and does not keep args. An error means fn did not finish.
	Call(fn Func, shape Shape, args *Args) (Word, error)

	// Export returns a new C function that runs h, on any thread. If h panics,
	// the bridge reports it and the function returns onPanic.
	Export(shape Shape, onPanic Word, h Handler) (Func, error)

	// Retire gives back a function from Export that C will not call again.
	Retire(fn Func)

	// Alloc returns zeroed memory, aligned for any C type, that the garbage
	// collector neither moves nor frees. It lasts as long as the bridge.
	Alloc(size int) Address

	// Find returns the function that the library which holds near exports under a name, or
	// else NULL. For calloc and free, it is that of the C library which the other side uses.
	Find(near Func, name string) Func

	// Thread returns an address in memory that the calling thread has to itself
	// until it ends.
	Thread() uintptr
}
