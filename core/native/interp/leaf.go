//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package interp

import "abikit/sdk/go/cabi"

// Leaf calls fn(a, b, c) on the goroutine's own stack, unguarded and without
// telling the scheduler, at a tenth of the cost of [native.Call]. It is for the
// accessors of a trusted library: fn must return at once, use under 1 KiB of
// stack, and neither fault, unwind nor call back into Go.
//
// If fn's second parameter is its only double, b carries that too. The second
// result is fn's if it returns a double.
func Leaf(fn cabi.Func, a, b, c cabi.Word) (integer, float cabi.Word)
