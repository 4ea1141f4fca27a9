//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native_test

import (
	"errors"
	"math"
	"path/filepath"
	"runtime"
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

// inChild runs a test that changes its process for good.
func inChild(t *testing.T, body func()) (output string) {
	t.Helper()
	output, err := testkit.InChild(t, body)
	if err != nil {
		t.Fatalf("the child ended with %v:\n%s", err, output)
	}
	return output
}

// get calls a function that returns an int, and must not fault.
func (l library) get(name string, args ...cabi.Word) int {
	return int(int32(must(l.call(name, args...))))
}

// lockThread keeps a test on one thread, as a host's game thread is.
func lockThread(t *testing.T) {
	runtime.LockOSThread()
	t.Cleanup(runtime.UnlockOSThread)
}

func text(t *testing.T, s string) cabi.Word {
	p := hostModule(t).Alloc(len(s) + 1)
	copy(cabi.View[byte](p, len(s)), s)
	return cabi.Word(p)
}

// dispatch calls the functions in one list, each with arg.
func dispatch(arg cabi.Word, onFault func(int, *native.Fault), fns ...cabi.Func) {
	var list native.List[int]
	for i, fn := range fns {
		list.Add(fn, 0, i)
	}
	list.Dispatch(ints(1), &cabi.Args{arg}, -1, onFault)
}

// dependency builds a library for a plugin to link, and returns the name that the plugin
// will look for in its own folder and the flags for that. A DLL is imported by the name it was linked under.
func dependency(t *testing.T, source string) (built, name string, flags []string) {
	if runtime.GOOS == "windows" {
		built = testkit.C(t, source)
		return built, "out.dll", []string{built}
	}
	built = testkit.C(t, source, "-Wl,-soname,libdep.so")
	return built, "libdep.so", []string{"-Wl,-rpath,$ORIGIN", built}
}

// installWith returns the path of a plugin in a new folder, beside its dependency.
func installWith(t *testing.T, name, source, dependencySource string) string {
	built, file, flags := dependency(t, dependencySource)
	path := install(t, name, testkit.C(t, source, flags...))
	testkit.Install(t, built, filepath.Join(filepath.Dir(path), file))
	return path
}
