package cabi

import (
	"bytes"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"
)

// pointer reinterprets p. An Address never points into a goroutine's stack, so
// it cannot go stale.
func pointer[T any](p Address) *T { return *(**T)(unsafe.Pointer(&p)) }

// Load reads the T at p. T must have the same layout in Go and C.
func Load[T any](p Address) T { return *pointer[T](p) }

// Store writes v at p. T must have the same layout in Go and C.
func Store[T any](p Address, v T) { *pointer[T](p) = v }

// LoadCount reads the N at p, or returns 0 if p is NULL.
func LoadCount[N Integer](p Address) int {
	if p == 0 {
		return 0
	}
	return int(Load[N](p))
}

// LoadOptional returns a copy of the T at p, or nil if p is NULL.
func LoadOptional[T any](p Address) *T {
	if p == 0 {
		return nil
	}
	return new(Load[T](p))
}

// page is the least size of a page of memory.
const page = 4096

// View returns the n values at p without copying them, or nil if p is NULL.
func View[T any](p Address, n int) []T {
	if p == 0 {
		return nil
	}
	probe(p, n)
	return unsafe.Slice(pointer[T](p), n)
}

// readable is [View] for values that memory is about to be allocated for. It faults unless the
// last can be read too, since a wild n would end the process for lack of memory.
func readable[T any](p Address, n int) []T {
	values := View[T](p, n)
	if len(values) > 0 {
		touch(Address(unsafe.Pointer(&values[n-1])))
	}
	return values
}

// Clone returns a copy of the n values at p, or nil if p is NULL.
func Clone[T any](p Address, n int) []T { return slices.Clone(readable[T](p, n)) }

// Text returns a copy of the n bytes at p.
func Text(p Address, n int) string { return string(readable[byte](p, n)) }

// probe faults if there are to be n values at p, and the first cannot be read. Outside
// this package, that would pass for a bug of the code that uses the values.
func probe(p Address, n int) {
	if n > 0 {
		touch(p)
	}
}

func touch(p Address) { runtime.KeepAlive(*pointer[byte](p)) }

// String returns a copy of the C string at p, or "" if p is NULL.
func String(p Address) string {
	if p == 0 {
		return ""
	}
	text := View[byte](p, strlen(p))
	if len(text) > maxRemembered {
		return string(text)
	}
	slot := &remembered[uint64(p)*0x9e3779b97f4a7c15>>56]
	if last := slot.Load(); last != nil && *last == string(text) {
		return *last
	}
	s := string(text)
	slot.Store(&s)
	return s
}

// remembered holds the short strings last copied, by a hash of their address. Most
// are names that a plugin passes as literals, and so are copied only once.
var remembered [1 << 8]atomic.Pointer[string]

const maxRemembered = 48

// strlen searches a page at a time, so it reads no page that the string does
// not reach.
//
//go:nocheckptr
func strlen(p Address) int {
	for at := p; ; at += page - at%page {
		if i := strings.IndexByte(unsafe.String(pointer[byte](at), page-at%page), 0); i >= 0 {
			return int(at-p) + i
		}
	}
}

// NullString is a C string for which NULL and "" differ. The zero value is NULL.
type NullString struct {
	String string
	Valid  bool // not NULL
}

// Some returns the [NullString] that holds s.
func Some(s string) NullString { return NullString{s, true} }

// Keep returns NULL, or the C string that keep makes of s.
func (s NullString) Keep(keep func(string) Address) Address {
	if !s.Valid {
		return 0
	}
	return keep(s.String)
}

// OrEmpty returns the C string s, or an empty one if s is NULL.
func OrEmpty(s Address) Address {
	if s == 0 {
		return process.String("")
	}
	return s
}

// NullableString returns a copy of the C string at p, which may be NULL.
func NullableString(p Address) NullString { return NullString{String(p), p != 0} }

// OptionalString returns a copy of the C string at p, or "" for NULL, and whether
// there was a string and it was empty.
func OptionalString(p Address) (s string, empty bool) {
	s = String(p)
	return s, s == "" && p != 0
}

// InlineString returns the text in the char array at p, which need not end in NUL.
func InlineString(p Address, size int) string {
	text, _, _ := bytes.Cut(View[byte](p, size), []byte{0})
	return string(text)
}

// Strings returns copies of the n C strings whose addresses are at p.
func Strings(p Address, n int) []string {
	var all []string
	for _, s := range View[Address](p, n) {
		all = append(all, String(s))
	}
	return all
}

// ListLen counts the pointers at p before the first that is NULL. It is 0 if p is NULL.
func ListLen(p Address) (n int) {
	for p != 0 && Load[Address](p.Add(n*wordSize)) != 0 {
		n++
	}
	return n
}

// Map returns what read makes of each of the n pointers at p, or nil if p is NULL.
func Map[T any](p Address, n int, read func(Address) T) []T {
	all, _ := TryMap(p, n, func(item Address) (T, error) { return read(item), nil })
	return all
}

// MapIn is [Map] with its result in a, for views of memory that the other side keeps meanwhile.
// The collector does not look there.
func MapIn[T any](a *Arena, p Address, n int, view func(Address) T) []T {
	pointers := readable[Address](p, n)
	if len(pointers) == 0 {
		return nil
	}
	all := unsafe.Slice(pointer[T](a.Alloc(n*int(unsafe.Sizeof(*new(T))))), n)
	for i, item := range pointers {
		all[i] = view(item)
	}
	return all
}

// TryMap is [Map] for a read that can fail.
func TryMap[T any](p Address, n int, read func(Address) (T, error)) ([]T, error) {
	return ReadArray(p, n, wordSize, func(at Address) (T, error) { return read(Load[Address](at)) })
}

// PutString copies as much of s as fits before a NUL into the buffer at p, which
// may be NULL, and returns the full length of s.
func PutString(p Address, capacity int, s string) int {
	if buf := View[byte](p, capacity); len(buf) > 0 {
		buf[copy(buf[:capacity-1], s)] = 0
	}
	return len(s)
}

// PutSlice copies as many values as fit into the buffer at p, which may be NULL,
// and returns how many there are in all.
func PutSlice[T any](p Address, capacity int, values []T) int {
	copy(View[T](p, capacity), values)
	return len(values)
}

// Overwrite fills in the caller's struct at p, which has room for size bytes. What
// write leaves out of the known bytes is zero, and those past them are not touched.
func Overwrite(p Address, size, known int, a *Arena, write func(p Address, size int, a *Arena)) {
	clear(View[byte](p, min(size, known)))
	write(p, size, a)
}

// ReadOptional reads the struct at p, or returns nil if p is NULL.
func ReadOptional[T any](p Address, read func(Address) (T, error)) (*T, error) {
	if p == 0 {
		return nil, nil
	}
	v, err := read(p)
	if err != nil {
		return nil, err
	}
	return &v, nil
}

// ReadArray reads the n structs that lie stride bytes apart from p, if p is not
// NULL. The result grows as it goes, so a wild n cannot exhaust memory.
func ReadArray[T any](p Address, n, stride int, read func(Address) (T, error)) ([]T, error) {
	if p == 0 || n == 0 {
		return nil, nil
	}
	all := make([]T, 0, min(n, 16))
	for i := range n {
		v, err := read(p + Address(i*stride))
		if err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	return all, nil
}

// ReadEach reads the struct behind each of the pointers.
func ReadEach[T any](pointers []Address, read func(Address) (T, error)) ([]T, error) {
	all := make([]T, len(pointers))
	for i, p := range pointers {
		if p == 0 {
			return nil, MalformedError("an array holds a NULL pointer")
		}
		var err error
		all[i], err = read(p)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}
