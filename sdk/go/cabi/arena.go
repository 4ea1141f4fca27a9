package cabi

import (
	"cmp"
	"math"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// Arena holds the values that Go lends to C. They keep their addresses until
// the arena is reset or becomes unreachable. The zero value is ready for use by
// one goroutine at a time, and a nil *Arena turns every value into NULL.
type Arena struct {
	chunk []Word
	used  int // words of chunk

	// Being listed moves memory to the heap, where nothing moves, and keeps it there.
	lent   [FewSlices]unsafe.Pointer
	nLent  int
	pinned []unsafe.Pointer // full chunks, and lent slices past the first few

	keeper *Keeper // if set, it gets the values, and the arena is only room to build them
	link   *Link   // keeps the fields that last as long as a plugin
	call   *Arena  // the arena that this one came from by Keeping

	// These are reasons not to make the call.
	sawNUL  bool
	refusal error
}

const (
	wordSize = int(unsafe.Sizeof(Word(0)))

	// maxChunk bounds, in words, what an idle arena holds on to.
	maxChunk = 4096
)

// FewSlices is how many slices a new arena can lend without allocating.
const FewSlices = 4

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
	if a.nLent > 0 {
		a.lent, a.nLent = [FewSlices]unsafe.Pointer{}, 0
	}
	a.used, a.link, a.sawNUL, a.refusal = 0, nil, false, nil
}

// Refuse makes a call with a's arguments fail with err. If a holds what a function hands
// back, there is no call to fail, so it panics: the other side then gets the function's refusal.
func (a *Arena) Refuse(err error) {
	if a == nil {
		return
	}
	if a = cmp.Or(a.call, a); a.keeper != nil {
		panic(err)
	}
	a.refusal = err
}

// Refusal returns what [Arena.Refuse] was given, if anything.
func (a *Arena) Refusal() error { return a.refusal }

// Keeping returns an arena for those arguments of a's call that k must keep.
func (a *Arena) Keeping(k *Keeper) *Arena {
	if a == nil {
		return nil
	}
	return &Arena{keeper: k, link: a.link, call: cmp.Or(a.call, a)}
}

// On names the link that [Arena.ForPlugin] goes by until a is reset, and returns a.
func (a *Arena) On(link *Link) *Arena {
	a.link = link
	return a
}

// ForPlugin returns the arena for a field that lasts as long as its plugin, whatever
// becomes of the struct. Without a link, that is a itself.
func (a *Arena) ForPlugin() *Arena {
	if a == nil || a.link == nil {
		return a
	}
	return a.Keeping(a.link.ForPlugin())
}

// ForProcess returns the arena for a field that lasts until the process ends.
func (a *Arena) ForProcess() *Arena { return a.Keeping(&process) }

// Seal returns the lasting address of the size bytes at p, which came from
// [Arena.Alloc] and are complete.
func (a *Arena) Seal(p Address, size int) Address {
	if a.keeper == nil {
		return p
	}
	return a.keep(p, size)
}

func (a *Arena) keep(p Address, size int) Address {
	defer runtime.KeepAlive(a)
	return a.keeper.String(unsafe.String(pointer[byte](p), size))
}

// Unlimited is the limit for [Arena.Length] where the spec states none.
const Unlimited = math.MaxInt32

// Length returns the count to pass for slices of these lengths, where -1 stands for one
// that is left out. If they differ or pass limit, it is one that fits them all, and a refuses
// with [ErrLength]. What a function hands back is only cut to the limit.
func (a *Arena) Length(limit int, lengths ...int) int {
	least, most := math.MaxInt, 0
	for _, n := range lengths {
		if n >= 0 {
			least, most = min(least, n), max(most, n)
		}
	}
	if most > least || most > limit && a != nil && cmp.Or(a.call, a).keeper == nil {
		a.Refuse(ErrLength)
	}
	return min(least, most, limit)
}

// OptionalLen is len for [Arena.Length]: -1 for nil.
func OptionalLen[T any](values []T) int {
	if values == nil {
		return -1
	}
	return len(values)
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

// String returns s as a C string.
func (a *Arena) String(s string) Address {
	if a == nil {
		return 0
	}
	if strings.IndexByte(s, 0) >= 0 {
		cmp.Or(a.call, a).sawNUL = true
	}
	if a.keeper != nil {
		return a.keeper.String(s)
	}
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
func (a *Arena) Strings(all []string) Address { return Pointers(a, all, a.String) }

// Pointers returns an array of what encode makes of each value, with a NULL after the last.
func Pointers[T any](a *Arena, values []T, encode func(T) Address) Address {
	if a == nil {
		return 0
	}
	size := (len(values) + 1) * wordSize
	p := a.Alloc(size)
	for i, v := range values {
		Store(p.Add(i*wordSize), encode(v))
	}
	return a.Seal(p, size)
}

// List is [Pointers] for an array that only its NULL ends, so no value may be NULL.
func List[T any](a *Arena, values []T, encode func(T) Address) Address {
	p := Pointers(a, values, encode)
	if ListLen(p) < len(values) {
		a.Refuse(MalformedError("a list that ends with NULL holds a nil"))
	}
	return p
}

// NullIf returns p, or NULL if the value that it was made from is absent.
func NullIf(absent bool, p Address) Address {
	if absent {
		return 0
	}
	return p
}

// Lend returns the address of values, which C then reads and writes in place, or
// NULL for a nil slice.
func Lend[T any](a *Arena, values []T) Address {
	return a.lend(unsafe.Pointer(unsafe.SliceData(values)), len(values)*int(unsafe.Sizeof(values[0])), false)
}

// LendConst is [Lend] for values that C only reads. If C keeps them past the call it
// gets a copy, so the caller may use the slice again.
func LendConst[T any](a *Arena, values []T) Address {
	return a.lend(unsafe.Pointer(unsafe.SliceData(values)), len(values)*int(unsafe.Sizeof(values[0])), true)
}

func (a *Arena) lend(p unsafe.Pointer, size int, constant bool) Address {
	switch {
	case a == nil || p == nil:
		return 0
	case a.keeper == nil && a.nLent < FewSlices:
		a.lent[a.nLent] = p
		a.nLent++
	case a.keeper == nil:
		a.pinned = append(a.pinned, p)
	case constant || a.keeper.gift:
		return a.keeper.String(unsafe.String((*byte)(p), size))
	default:
		a.keeper.pin(p)
	}
	return Address(p)
}

// Copy returns the address of a copy of *v, or NULL for nil.
func Copy[T any](a *Arena, v *T) Address {
	if a == nil || v == nil {
		return 0
	}
	p := a.Alloc(int(unsafe.Sizeof(*v)))
	Store(p, *v)
	return a.Seal(p, int(unsafe.Sizeof(*v)))
}

// WriteArray returns values as a C array of structs of the given size, or NULL if
// there are none.
func WriteArray[T any](a *Arena, values []T, size int, write func(v *T, p Address, size int, a *Arena)) Address {
	if a == nil || len(values) == 0 {
		return 0
	}
	p := a.Alloc(len(values) * size)
	PutArray(a, p, len(values), values, size, write)
	return a.Seal(p, len(values)*size)
}

// PutArray writes as many values as fit into the array of n structs at p.
func PutArray[T any](a *Arena, p Address, n int, values []T, size int, write func(v *T, p Address, size int, a *Arena)) {
	for i := range min(n, len(values)) {
		write(&values[i], p+Address(i*size), size, a)
	}
}
