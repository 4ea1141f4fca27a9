//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native_test

import (
	"errors"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"abikit/core/native"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// library is a loaded plugin whose symbols must exist.
type library struct{ *native.Library }

func install(t testing.TB, name, built string) string {
	return testkit.Install(t, built, filepath.Join(t.TempDir(), name+testkit.Ext()))
}

func open(t testing.TB, name, built string) library {
	t.Helper()
	l, err := native.Open(name, install(t, name, built))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return library{l}
}

func calls(t testing.TB) library  { return open(t, "calls", testkit.File(t, "testdata/calls.c")) }
func faults(t testing.TB) library { return open(t, "faulty", testkit.File(t, "testdata/faults.cpp")) }

func (l library) fn(name string) cabi.Func {
	fn, found := l.Lookup(name)
	if !found {
		panic("no symbol " + name)
	}
	return fn
}

func (l library) call(name string, args ...cabi.Word) (cabi.Word, error) {
	return call(l.fn(name), args...)
}

func call(fn cabi.Func, args ...cabi.Word) (cabi.Word, error) {
	var all cabi.Args
	return native.Call(fn, ints(copy(all[:], args)), &all)
}

func ints(n int) cabi.Shape { return cabi.Shape{Params: uint8(n)} }

func double(x float64) cabi.Word { return cabi.Word(math.Float64bits(x)) }

func module(t testing.TB, name string) *native.Module {
	m := must(native.NewModule(name))
	t.Cleanup(m.Close)
	return m
}

func hostModule(t testing.TB) *native.Module {
	m := must(native.NewHostModule(func(f *native.Fault) { t.Errorf("host bug: %v", f) }))
	t.Cleanup(m.Close)
	return m
}

const onPanic = 999

// export makes a C function of one integer.
func export(m *native.Module, body func(cabi.Word) cabi.Word) cabi.Word {
	return cabi.Word(must(m.Export(ints(1), onPanic, func(args *cabi.Args) cabi.Word { return body(args[0]) })))
}

func identity(n cabi.Word) cabi.Word { return n }

func wantFault(t testing.TB, err error, kind native.FaultKind, blamed native.Image) *native.Fault {
	t.Helper()
	f, ok := errors.AsType[*native.Fault](err)
	if !ok {
		t.Fatalf("got %v, want a fault", err)
	}
	if f.Kind != kind || f.Image != blamed {
		t.Fatalf("got kind %d of %s (%v), want kind %d of %s\n%s", f.Kind, nameOf(f.Image), f, kind, nameOf(blamed), f.Stack)
	}
	return f
}

func nameOf(image native.Image) string {
	if image == nil {
		return "nobody"
	}
	return image.Plugin()
}

// wantDeath checks that body ends a child process, saying each of words.
func wantDeath(t *testing.T, body func(), words ...string) {
	t.Helper()
	output, err := testkit.InChild(t, body)
	for _, word := range words {
		if err == nil || !strings.Contains(output, word) {
			t.Fatalf("the child ended with %v, want a failure and %q in:\n%s", err, word, output)
		}
	}
}
