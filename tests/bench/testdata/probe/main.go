// Probe times each call into the plugin that it is given, through generated bindings and
// through cgo in turns. It prints a line for each: its name, and the two medians in nanoseconds.
package main

/*
#include <dlfcn.h>
#include <stdlib.h>
#include "probe.h"

static const probe_calls *calls;

static void open_plugin(const char *path) {
	calls = ((const probe_calls *(*)(void))dlsym(dlopen(path, RTLD_NOW), "probe_describe"))();
}

static int32_t add(int32_t a, int32_t b) { return calls->add(a, b); }
static double scale(double x, float by) { return calls->scale(x, by); }
static void copy(const float *from, float *to, uint32_t n) { calls->copy(from, to, n); }
static int32_t first(const char *text) { return calls->first(text); }
static probe_point flip(probe_point p) { return calls->flip(p); }
static probe_unit *make(void) { return calls->make(); }
static void run(probe_unit *unit, uint32_t frames) { calls->run(unit, frames); }
*/
import "C"

import (
	"fmt"
	"os"
	"slices"
	"time"
	"unsafe"

	"abikit/core/bind"
	"abikit/tests/bench/probeapi"
	"abikit/tests/bench/probehost"
)

func main() {
	host, err := probehost.NewHost(bind.Config[struct{}]{})
	check(err)
	loaded, err := probehost.Open(host, os.Args[1], new(struct{}))
	check(err)
	C.open_plugin(C.CString(os.Args[1]))

	calls, from, to := loaded.Info, make([]float32, 256), make([]float32, 256)
	add := func(name string) { compare(name, func() { use(calls.Add(1, 2)) }, func() { C.add(1, 2) }) }
	add("integers")
	unit, err := calls.Make()
	check(err)
	cUnit := C.make()
	compare("method", func() { check(unit.Run(64)) }, func() { C.run(cUnit, 64) })
	compare("floats", func() { use(calls.Scale(1, 2)) }, func() { C.scale(1, 2) })
	compare("buffers", func() { check(calls.Copy(from, to)) }, func() { C.copy((*C.float)(&from[0]), (*C.float)(&to[0]), C.uint32_t(len(to))) })
	compare("text", func() { use(calls.First("a name")) }, func() {
		text := C.CString("a name")
		C.first(text)
		C.free(unsafe.Pointer(text))
	})
	compare("struct", func() { use(calls.Flip(probeapi.Point{X: 1})) }, func() { C.flip(C.probe_point{x: 1}) })

	done := make(chan bool)
	go func() { add("other-thread"); close(done) }()
	<-done
}

func use[T any](_ T, err error) { check(err) }

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func compare(name string, ours, cgo func()) {
	const rounds, calls = 501, 2000
	var took [2][]float64
	for range rounds {
		for i, call := range []func(){ours, cgo} {
			start := time.Now()
			for range calls {
				call()
			}
			took[i] = append(took[i], float64(time.Since(start))/calls)
		}
	}
	slices.Sort(took[0])
	slices.Sort(took[1])
	fmt.Println(name, took[0][rounds/2], took[1][rounds/2])
}
