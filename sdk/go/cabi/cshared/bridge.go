//go:build cgo && ((linux && (amd64 || arm64)) || (windows && amd64))

package cshared

// #include <stdlib.h>
// #include "bridge.h"
// static uintptr_t abikit_calloc(void) { return (uintptr_t)calloc; }
// static uintptr_t abikit_free(void) { return (uintptr_t)free; }
import "C"

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// Bridge carries calls through cgo. The zero value is ready. All bridges share
// one pool of functions: 1024 without floats, and a smaller one for each other
// kind of signature.
type Bridge struct{}

var _ cabi.Bridge = Bridge{}

type binding struct {
	handler cabi.Handler
	onPanic cabi.Word
	structs *cabi.Lowering
}

var _ = [1]struct{}{}[unsafe.Sizeof(cabi.Frame{})-C.sizeof_abikit_frame]

var (
	bindings [C.ABIKIT_THUNKS]atomic.Pointer[binding]

	pool = struct {
		sync.Mutex
		thunks map[cabi.Func]int
		turn   [C.ABIKIT_KINDS]int // taking turns keeps a retired address out of use for longest
	}{thunks: map[cabi.Func]int{}}
)

func cShape(shape cabi.Shape) (c C.abikit_shape, err error) {
	if shape.Params > cabi.MaxArgs {
		return c, fmt.Errorf("a function has %d parameters; the limit is %d", shape.Params, cabi.MaxArgs)
	}
	returns := cabi.Bool[cabi.Returns](shape.FloatResult)
	if l := shape.Structs; l != nil {
		shape, returns = l.Shape, l.Returns
	}
	return C.abikit_shape{params: C.uint8_t(shape.Params), floats: C.uint16_t(shape.Floats), returns: C.uint8_t(returns)}, nil
}

// Thread tells the calling thread from all others that are running.
func (Bridge) Thread() uintptr { return uintptr(C.abikit_thread()) }

// Call calls fn. It has no fault guard: that is the host's.
func (Bridge) Call(fn cabi.Func, shape cabi.Shape, args *cabi.Args) (cabi.Word, error) {
	if fn == 0 {
		return 0, errors.New("call of a NULL function")
	}
	signature, err := cShape(shape)
	if err != nil {
		return 0, err
	}
	if shape.Structs != nil {
		return shape.Structs.Call(args, func(f *cabi.Frame) error {
			C.abikit_call_frame(C.uintptr_t(fn), signature, C.uintptr_t(uintptr(unsafe.Pointer(f))))
			return nil
		})
	}
	var copied C.abikit_args
	for i := range shape.Params {
		copied.words[i] = C.uint64_t(args[i])
	}
	return cabi.Word(C.abikit_call(C.uintptr_t(fn), signature, copied)), nil
}

// Export returns a C function that runs h. If h panics, the function writes that to
// standard error and returns onPanic.
func (Bridge) Export(shape cabi.Shape, onPanic cabi.Word, h cabi.Handler) (cabi.Func, error) {
	signature, err := cShape(shape)
	if err != nil {
		return 0, err
	}
	kind := int(C.abikit_kind(signature))
	first, size := 0, C.ABIKIT_COMMON_POOL
	if kind > 0 {
		first, size = C.ABIKIT_COMMON_POOL+kind*C.ABIKIT_OTHER_POOL, C.ABIKIT_OTHER_POOL
	}
	pool.Lock()
	defer pool.Unlock()
	for range size {
		thunk := first + pool.turn[kind]
		pool.turn[kind] = (pool.turn[kind] + 1) % size
		if bindings[thunk].Load() != nil {
			continue
		}
		if fn := cabi.Func(C.abikit_arm(C.int(thunk), signature)); fn != 0 {
			bindings[thunk].Store(&binding{h, onPanic, shape.Structs})
			pool.thunks[fn] = thunk
			return fn, nil
		}
	}
	return 0, errors.New("all the C functions for this kind of signature are in use")
}

// Retire gives back a function from Export. Until its address is used again, it returns zero.
func (Bridge) Retire(fn cabi.Func) {
	pool.Lock()
	defer pool.Unlock()
	if thunk, ours := pool.thunks[fn]; ours {
		bindings[thunk].Store(nil)
	}
}

// Alloc returns zeroed C memory. Like make, it panics if there is not enough.
func (Bridge) Alloc(size int) cabi.Address {
	p := C.calloc(1, C.size_t(max(size, 1)))
	if p == nil {
		panic(fmt.Sprintf("cannot allocate %d bytes of C memory", size))
	}
	return cabi.Address(p)
}

// Find knows only the C library's allocator, since a plugin calls no exports.
func (Bridge) Find(_ cabi.Func, name string) cabi.Func {
	switch name {
	case "calloc":
		return cabi.Func(C.abikit_calloc())
	case "free":
		return cabi.Func(C.abikit_free())
	}
	return 0
}

// Free releases memory from Alloc.
func (Bridge) Free(p cabi.Address) { C.free(*(*unsafe.Pointer)(unsafe.Pointer(&p))) }

// Caught implements [cabi.Catcher].
func (Bridge) Caught(what string) {
	text := C.CString(what)
	defer C.free(unsafe.Pointer(text))
	C.abikit_report_caught(text)
}

//export abikitServe
func abikitServe(thunk C.int, frame *C.abikit_frame) (result C.uint64_t) {
	b := bindings[thunk].Load()
	if b == nil {
		return 0
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // A wild pointer from C must not end the host.
	defer func() {
		if value := recover(); value != nil {
			result = C.uint64_t(b.onPanic)
			Bridge{}.Caught(cabi.DescribePanic(value))
			fmt.Fprintf(os.Stderr, "panic in a plugin's callback: %v\n%s", value, debug.Stack())
		}
	}()
	if b.structs != nil {
		return C.uint64_t(b.structs.Serve((*cabi.Frame)(unsafe.Pointer(frame)), b.handler))
	}
	return C.uint64_t(b.handler((*cabi.Args)(unsafe.Pointer(frame))))
}
