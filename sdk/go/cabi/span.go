package cabi

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// MaxBytes is the size of the largest buffer.
const MaxBytes = math.MaxInt

// Extent returns the product of the factors, or -1 if one is negative or it is over limit.
func Extent(limit int, factors ...int) int {
	product, over := uint(1), false
	for _, f := range factors {
		if f < 0 {
			return -1
		}
		high, low := bits.Mul(product, uint(f))
		product, over = low, over || high != 0
	}
	if over && !slices.Contains(factors, 0) || product > uint(limit) {
		return -1
	}
	return int(product)
}

// Covers reports whether p can point to an [Extent] of n values.
func Covers(p Address, n int) bool { return n == 0 || n > 0 && p != 0 }

// EachCovers reports whether [Covers] holds for the count pointers at p.
func EachCovers(p Address, count, n int) bool {
	return n == 0 || n > 0 && !slices.Contains(View[Address](p, count), 0)
}

// First returns the first n values. If there are fewer, or n is negative, it returns
// nil, and a refuses with [ErrLength].
func First[T any](a *Arena, values []T, n int) []T {
	if uint(n) > uint(len(values)) {
		a.Refuse(ErrLength)
		return nil
	}
	return values[:n]
}

// FirstOrNil is [First] for values that may be left out.
func FirstOrNil[T any](a *Arena, values []T, n int) []T {
	if values == nil && n >= 0 {
		return nil
	}
	return First(a, values, n)
}

// Number is a type that C and Go store alike, and that holds no pointer.
type Number interface {
	Integer | ~float32 | ~float64
}

// Memory is a buffer whose length the ABI does not state. The zero value is NULL.
type Memory[T Number] struct{ first *T }

// MemoryAt returns the buffer at p.
func MemoryAt[T Number](p Address) Memory[T] { return Memory[T]{pointer[T](p)} }

// MemoryOf returns values as a buffer, without copying them. It is NULL if there are none.
func MemoryOf[T Number](values []T) Memory[T] {
	if len(values) == 0 {
		return Memory[T]{}
	}
	return Memory[T]{&values[0]}
}

// Slice returns the first n values in place, or nil for NULL. The caller answers for n.
func (m Memory[T]) Slice(n int) []T { return View[T](Address(unsafe.Pointer(m.first)), n) }

// Lend is the package's [Lend] for m.
func (m Memory[T]) Lend(a *Arena) Address {
	if m.first == nil {
		return 0
	}
	return Lend(a, unsafe.Slice(m.first, 1))
}

// As returns an untyped buffer as one of Ts.
func As[T Number](m Memory[byte]) Memory[T] { return Memory[T]{(*T)(unsafe.Pointer(m.first))} }

// Bytes returns the memory of values, without copying it, for an untyped buffer.
func Bytes[T Number](values []T) []byte {
	first := unsafe.SliceData(values)
	return unsafe.Slice((*byte)(unsafe.Pointer(first)), len(values)*int(unsafe.Sizeof(*first)))
}
