package cabi

import "slices"

// Encoder is what C can be pointed to: a struct of generated bindings, an [Object] or a [Found].
type Encoder interface{ Encode(*Arena) Address }

// Encode returns v in a, or NULL for nil.
func Encode(a *Arena, v Encoder) Address {
	if v == nil {
		return 0
	}
	return v.Encode(a)
}

// IsOneOf reports whether a header's field has one of the values that select a variant.
func IsOneOf[N Integer](field N, values ...N) bool { return slices.Contains(values, field) }

// ReadVariant reads the V at p, and returns a pointer to it as the interface Any.
func ReadVariant[Any, V any](p Address, read func(Address) (V, error)) (Any, error) {
	v, err := read(p)
	if err != nil {
		return *new(Any), err
	}
	return any(&v).(Any), nil
}
