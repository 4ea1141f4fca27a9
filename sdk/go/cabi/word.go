package cabi

import "math"

// Integer is any integer type, the pointer types of this package included.
type Integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Float32 reads w as a float.
func (w Word) Float32() float32 { return math.Float32frombits(uint32(w)) }

// Float64 reads w as a double.
func (w Word) Float64() float64 { return math.Float64frombits(uint64(w)) }

// Float32Word returns the word that carries a float.
func Float32Word(f float32) Word { return Word(math.Float32bits(f)) }

// Float64Word returns the word that carries a double.
func Float64Word(f float64) Word { return Word(math.Float64bits(f)) }

// Signed returns the word that carries i. Unlike a conversion, it also takes a
// negative constant.
func Signed(i int64) Word { return Word(i) }

// Bool returns 1 for true and 0 for false.
func Bool[T Integer](b bool) T {
	if b {
		return 1
	}
	return 0
}
