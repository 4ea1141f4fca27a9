package cabi

import (
	"strings"
	"sync"
	"unsafe"
)

// Arena holds the values that Go lends to C. They keep their addresses until
// the arena is reset or becomes unreachable. The zero value is ready for use by
// one goroutine at a time, and a nil *Arena turns every value into NULL.
type Arena struct {
	chunk  []Word
	used   int              // words of chunk
	pinned []unsafe.Pointer // full chunks and lent slices; being listed moves them to the heap, where nothing moves
	sawNUL bool
}

const (
	wordSize = int(unsafe.Sizeof(Word(0)))

	// maxChunk bounds, in words, what an idle arena holds on to.
	maxChunk = 4096
)

var idle = sync.Pool{New: func() any { return new(Arena) }}

// Borrow returns an empty arena for the length of one call.
func Borrow() *Arena { return idle.Get().(*Arena) }

// Return gives back an arena from [Borrow].
func (a *Arena) Return() {
	a.Reset()
	idle.Put(a)
}

// Reset ends the life of every value in the arena.
func (a *Arena) Reset() {
	if len(a.pinned) > 0 {
		clear(a.pinned)
		a.pinned = a.pinned[:0]
	}
	a.used, a.sawNUL = 0, false
}

// Alloc returns size zeroed bytes, aligned to a word.
func (a *Arena) Alloc(size int) Address {
	if a == nil {
		return 0
	}
	words := a.take(max(1, (size+wordSize-1)/wordSize))
	clear(words)
	return Address(unsafe.Pointer(&words[0]))
}

func (a *Arena) take(n int) []Word {
	if a.used+n > len(a.chunk) {
		if n > maxChunk {
			large := make([]Word, n)
			a.pinned = append(a.pinned, unsafe.Pointer(&large[0]))
			return large
		}
		if a.used > 0 {
			a.pinned = append(a.pinned, unsafe.Pointer(&a.chunk[0]))
		}
		a.chunk, a.used = make([]Word, min(2*(len(a.chunk)+n), maxChunk)), 0
	}
	a.used += n
	return a.chunk[a.used-n : a.used]
}

// Args returns the arguments of a call.
func (a *Arena) Args(words ...Word) *Args {
	args := (*Args)(a.take(MaxArgs))
	//lint:ignore S1001 a loop is cheaper than copy for so few
	for i, w := range words {
		args[i] = w
	}
	return args
}

// String returns s as a C string.
func (a *Arena) String(s string) Address {
	if a == nil {
		return 0
	}
	a.sawNUL = a.sawNUL || strings.IndexByte(s, 0) >= 0
	p := a.Alloc(len(s) + 1)
	copy(View[byte](p, len(s)), s)
	return p
}

// NullableString returns s as a C string, or NULL.
func (a *Arena) NullableString(s NullString) Address { return s.Keep(a.String) }

// OptionalString undoes [OptionalString]: "" becomes NULL unless empty is set.
func (a *Arena) OptionalString(s string, empty bool) Address {
	return a.NullableString(NullString{s, s != "" || empty})
}

// Strings returns an array of C strings with a NULL after the last, as argv has.
func (a *Arena) Strings(all []string) Address {
	if a == nil {
		return 0
	}
	p := a.Alloc((len(all) + 1) * wordSize)
	for i, s := range all {
		Store(p+Address(i*wordSize), a.String(s))
	}
	return p
}

// Lend returns the address of values, which C then reads and writes in place, or
// NULL for a nil slice.
func Lend[T any](a *Arena, values []T) Address {
	if a == nil || values == nil {
		return 0
	}
	p := unsafe.Pointer(unsafe.SliceData(values))
	a.pinned = append(a.pinned, p)
	return Address(p)
}

// Copy returns the address of a copy of *v, or NULL for nil.
func Copy[T any](a *Arena, v *T) Address {
	if a == nil || v == nil {
		return 0
	}
	p := a.Alloc(int(unsafe.Sizeof(*v)))
	Store(p, *v)
	return p
}

// WriteArray returns values as a C array of structs of the given size, or NULL if
// there are none.
func WriteArray[T any](a *Arena, values []T, size int, write func(v *T, p Address, size int, a *Arena)) Address {
	if a == nil || len(values) == 0 {
		return 0
	}
	p := a.Alloc(len(values) * size)
	PutArray(a, p, len(values), values, size, write)
	return p
}

// PutArray writes as many values as fit into the array of n structs at p.
func PutArray[T any](a *Arena, p Address, n int, values []T, size int, write func(v *T, p Address, size int, a *Arena)) {
	for i := range min(n, len(values)) {
		write(&values[i], p+Address(i*size), size, a)
	}
}
