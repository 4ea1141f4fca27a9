// Package cgobase is the benchmarks' baseline: a bare cgo export.
package cgobase

// #include <stdint.h>
// int64_t cgobaseIdentity(int64_t);
import "C"

// Identity is the address of a C function that returns its argument from Go.
var Identity = uintptr(C.cgobaseIdentity)

//export cgobaseIdentity
func cgobaseIdentity(n C.int64_t) C.int64_t { return n }
