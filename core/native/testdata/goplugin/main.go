// A Go library that keeps its runtime busy.
package main

// #include <stdint.h>
import "C"

import (
	"os"
	"runtime"
	"sync/atomic"

	"abikit/sdk/go/cabi"
	"abikit/sdk/go/cabi/cshared"
)

var (
	bridge  cshared.Bridge
	stopped atomic.Bool
	nowhere *int
)

func init() { recovers() } // perhaps while the host is still loading this library

//export start_spinning
func start_spinning() {
	go func() {
		for !stopped.Load() { // Only a signal can interrupt this.
		}
	}()
}

//export stop_spinning
func stop_spinning() { stopped.Store(true) }

//export collect
func collect() { runtime.GC() }

//export recovers
func recovers() (recovered C.int64_t) {
	defer func() {
		if recover() != nil {
			recovered = 1
		}
	}()
	return C.int64_t(*nowhere)
}

//export write_to_closed_pipe
func write_to_closed_pipe() (failed C.int64_t) {
	r, w, _ := os.Pipe()
	defer w.Close()
	r.Close()
	if _, err := w.WriteString("x"); err != nil {
		return 1
	}
	return 0
}

//export die
func die() {
	go panic("unrecovered")
	select {}
}

// wrap returns a C function that passes its arguments on to fn.
//
//export wrap
func wrap(fn C.uintptr_t, params, floats, floatResult C.int64_t) C.uintptr_t {
	shape := cabi.Shape{Params: uint8(params), Floats: uint16(floats), FloatResult: floatResult != 0}
	wrapper, _ := bridge.Export(shape, 0, func(args *cabi.Args) cabi.Word {
		result, _ := bridge.Call(cabi.Func(fn), shape, args)
		return result
	})
	return C.uintptr_t(wrapper)
}

func main() {}
