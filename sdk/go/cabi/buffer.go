package cabi

import (
	"bytes"
	"errors"
)

// Buffer is the caller's side of a size handshake: a buffer, and a size variable
// of type N that brings its capacity in and takes the length out.
type Buffer[N Integer] struct {
	Data Address // NULL when the caller only asks for the length
	Size Address // NULL when the caller wants no output at all
}

// NewBuffer returns a buffer in a. It has no Data if capacity is 0.
func NewBuffer[N Integer](a *Arena, capacity int) Buffer[N] {
	b := Buffer[N]{Size: Copy(a, new(N(capacity)))}
	if capacity > 0 {
		b.Data = a.Alloc(capacity)
	}
	return b
}

// Len returns the size variable: the capacity until the buffer is filled, and
// then the length.
func (b Buffer[N]) Len() int { return LoadCount[N](b.Size) }

// Probe faults at once if the buffer or its size variable is only an offset from
// NULL. It is for a host that fills the buffer where it recovers from panics.
func (b Buffer[N]) Probe() { probe(b.Data, b.Len()) }

// SetLen sets the size variable.
func (b Buffer[N]) SetLen(n int) {
	if b.Size != 0 {
		Store(b.Size, N(n))
	}
}

// Put sets the length to that of data. It copies data and reports true only if
// all of it fits.
func (b Buffer[N]) Put(data []byte) bool {
	fits := b.reserve(len(data))
	if fits {
		PutSlice(b.Data, len(data), data)
	}
	return fits
}

// PutString is like [Buffer.Put], and adds a NUL that counts.
func (b Buffer[N]) PutString(s string) bool {
	fits := b.reserve(len(s) + 1)
	if fits {
		PutString(b.Data, len(s)+1, s)
	}
	return fits
}

// Contents returns a copy of what was put in a buffer of the given capacity.
func (b Buffer[N]) Contents(capacity int) []byte {
	return bytes.Clone(View[byte](b.Data, max(0, min(b.Len(), capacity))))
}

func (b Buffer[N]) reserve(n int) bool {
	fits := n <= b.Len()
	b.SetLen(n)
	return fits
}

// SizeOnly wraps the outcome that says a buffer is too small. A call that ends with it
// reports the size needed, and leaves its other outputs as they were.
func SizeOnly(short error) error { return sizeOnly{short} }

// IsSizeOnly reports whether err came from [SizeOnly].
func IsSizeOnly(err error) bool {
	_, is := errors.AsType[sizeOnly](err)
	return is
}

type sizeOnly struct{ error }

func (s sizeOnly) Unwrap() error { return s.error }
