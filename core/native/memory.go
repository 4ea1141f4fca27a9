package native

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"abikit/sdk/go/cabi"
)

var calloc, realloc, free cabi.Func

// Alloc returns zeroed C memory. Like make, it panics if there is not enough.
func Alloc(size int) cabi.Address {
	mustStart()
	p := callAllocator(calloc, 1, cabi.Word(max(size, 1)))
	if p == 0 {
		panic(fmt.Sprintf("cannot allocate %d bytes of C memory", size))
	}
	return cabi.Address(p)
}

// Free releases memory from [Alloc].
func Free(p cabi.Address) {
	if p != 0 {
		callAllocator(free, cabi.Word(p), 0)
	}
}

// callAllocator has no fault to return, since any in the allocator ends the process.
func callAllocator(fn cabi.Func, a, b cabi.Word) cabi.Word {
	r := requestOf(fn, a, b)
	r.send()
	return r.intResult
}

// allocatorOf returns calloc or free as l, which may be nil, knows it. Windows has two C
// libraries, each with a heap of its own.
func allocatorOf(l *Library, name string) cabi.Func {
	const older = "msvcrt.dll"
	switch {
	case l != nil && slices.ContainsFunc(l.file.Needs, func(need string) bool { return strings.EqualFold(need, older) }):
		handle := openLoaded(older)
		defer closeLoaded(handle)
		return cabi.Func(lookup(handle, name))
	case name == "free":
		return free
	}
	return calloc
}

// largestPage is a multiple of every platform's page size.
const largestPage = 64 << 10

// AllocFenced returns zeroed memory whose last byte is followed by 64 KiB that
// fault. It is aligned as far as size is, and never freed.
func AllocFenced(size int) (cabi.Address, error) {
	usable := uintptr(size)&^(largestPage-1) + largestPage
	start, err := reserve(usable + largestPage)
	if err != nil {
		return 0, err
	}
	return cabi.Address(start + usable - uintptr(size)), permit(start, usable, readWrite)
}

// ReserveZeros returns a read-only range of zeros that takes up no memory and is never freed.
func ReserveZeros(size int) (cabi.Address, error) {
	start, err := reserve(uintptr(size))
	if err != nil {
		return 0, err
	}
	return cabi.Address(start), permit(start, uintptr(size), readOnly)
}

// writeCode fills reserved pages with instructions. They are never writable and executable at once.
func writeCode(address uintptr, code []byte) error {
	if err := permit(address, uintptr(len(code)), readWrite); err != nil {
		return err
	}
	copy(unsafe.Slice((*byte)(pointer(address)), len(code)), code)
	return permit(address, uintptr(len(code)), readExecute)
}
