// Package host runs each ABI's C plugin and its Go one from a Go host.
package host

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
	"runtime"
	"testing"

	"abikit/core"
	"abikit/core/bind"
)

type plugin struct{}

// libraries is filled in by a file that the test of package gogen writes.
var libraries map[string]string

// inBoth runs test with an ABI's library in each language.
func inBoth(t *testing.T, abi string, test func(t *testing.T, name string)) {
	t.Run("C", func(t *testing.T) { test(t, abi) })
	t.Run("Go", func(t *testing.T) { test(t, "go") })
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

func all[T any](list iter.Seq2[T, error]) (values []T) {
	for v, err := range list {
		values = append(values, must(v, err))
	}
	return values
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func is(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func allocatesNothing(t *testing.T, what string, call func() error) {
	t.Helper()
	is(t, what, errors.Join(call(), call()), nil)
	same(t, "the allocations of "+what, testing.AllocsPerRun(50, func() { call() }), 0.0)
}

// refusals is a host's options, and the calls that it has refused.
type refusals []string

func (r *refusals) config() bind.Config[plugin] {
	return bind.Config[plugin]{OnEvent: func(e core.Event) {
		if e.Kind != core.Loaded && e.Kind != core.Unloaded && e.Kind != core.Refused && e.Kind != core.LeftMapped {
			*r = append(*r, fmt.Sprint(e.Plugin, ": ", e.Text))
		}
	}}
}

// collect frees what nothing holds, and overwrites it.
func collect() {
	runtime.GC()
	for size := 8; size < 256; size += 8 {
		for range 200 {
			garbage = make([]byte, size)
			for i := range garbage {
				garbage[i] = 0xee
			}
		}
	}
}

var garbage []byte
