// Package native loads shared libraries, calls across the C boundary in both
// directions, and contains the faults of the code that it calls.
//
// Plugin code lives in an [Image]: a [Library] or, if it is Go, a [Module].
// [Call] and [List.Dispatch] enter it through one crossing, written in assembly for
// each platform, that knows no signature beyond a [cabi.Shape]. The crossing leaves
// a resume point on the C stack. When the callee faults, the stack is walked to
// find the plugin to blame and to learn whether the C library may hold a lock.
// If it holds none, the call returns a [*Fault]; otherwise the process ends,
// naming the plugin.
//
// The package builds everywhere and needs no cgo. It hosts on linux/amd64 and
// linux/arm64 with glibc, and on windows/amd64.
package native

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// ErrUnsupported means that plugins cannot be hosted on this platform or Go release.
var ErrUnsupported = errors.New("hosting plugins is not supported")

// Start prepares the process, once, and checks that the crossing works with this Go
// runtime. Opening a library and the module constructors call it; calls and
// allocations do too, but panic if it fails.
func Start() error {
	started.Do(func() { started.err = start() })
	return started.err
}

var started struct {
	sync.Once
	err error
}

func start() error {
	err := startPlatform()
	if err == nil {
		err = selfCheck()
	}
	if err != nil {
		return fmt.Errorf("%w on %s/%s with %s: %w", ErrUnsupported, runtime.GOOS, runtime.GOARCH, runtime.Version(), err)
	}
	go watchForHangs()
	return nil
}

func mustStart() {
	if err := Start(); err != nil {
		panic(err)
	}
}

// selfCheck sends every kind of argument to C and back, and moves the
// goroutine's stack meanwhile, which uses each runtime hook of the crossing.
func selfCheck() error {
	shape := cabi.Shape{Params: cabi.MaxArgs, Floats: 0b0100_0000_0000_0110, FloatResult: true}
	var sent cabi.Args
	for i := range sent {
		sent[i] = cabi.Word(i+1) << 33
	}
	const answer = 0x4045 << 48
	m := newModule("", func(*Fault) {})
	defer m.Close()
	fn, err := m.Export(shape, 0, func(got *cabi.Args) cabi.Word {
		growStack(64)
		if !slices.Equal(got[:], sent[:]) || topGuard() == nil {
			return 0
		}
		return answer
	})
	if err != nil {
		return err
	}
	if got, fault := cross(fn, shape, &sent, nil); fault != nil || got != answer {
		return errors.New("a call through the crossing came back wrong")
	}
	return nil
}

//go:noinline
func growStack(kilobytes int) byte {
	var room [1024]byte
	if kilobytes > 0 {
		room[kilobytes] = growStack(kilobytes - 1)
	}
	return room[kilobytes]
}

// SetContainment(false) makes every fault name its plugin and end the process,
// with a core dump where the system writes them. Call it before loading plugins.
func SetContainment(on bool) { uncontained = !on }

var uncontained bool

// Monotonic returns the system's monotonic clock in seconds: CLOCK_MONOTONIC on Linux.
func Monotonic() float64 { return float64(nanotime()) / 1e9 }

//go:linkname nanotime runtime.nanotime
func nanotime() int64

// pointer converts an address that the garbage collector does not manage, or
// that something else keeps alive.
//
//go:nosplit
//go:norace
func pointer(address uintptr) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

//go:nosplit
//go:norace
func wordAt(address uintptr) uintptr { return *(*uintptr)(pointer(address)) }

func cString(address uintptr) string { return cabi.String(cabi.Address(address)) }

func nulTerminated(s string) *byte { return unsafe.StringData(s + "\x00") }
