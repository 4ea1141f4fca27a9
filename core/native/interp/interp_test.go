//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package interp_test

import (
	"path/filepath"
	"testing"

	"abikit/core/native"
	"abikit/core/native/interp"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type library struct{ *native.Library }

func open(t *testing.T, name, built string) library {
	l := must(native.Open(name, testkit.Install(t, built, filepath.Join(t.TempDir(), name+testkit.Ext()))))
	t.Cleanup(func() { l.Close() })
	return library{l}
}

func (l library) fn(name string) cabi.Func {
	fn, _ := l.Lookup(name)
	return fn
}

func ints(n int) cabi.Shape { return cabi.Shape{Params: uint8(n)} }

func call(fn cabi.Func, args ...cabi.Word) (cabi.Word, error) {
	var all cabi.Args
	return native.Call(fn, ints(copy(all[:], args)), &all)
}

func module(t *testing.T, name string) *native.Module {
	m := must(native.NewModule(name))
	t.Cleanup(m.Close)
	return m
}

func TestRelayLeavesNoGoFrameUnderALongjmp(t *testing.T) {
	l := open(t, "jumper", testkit.C(t, `
		#include <setjmp.h>
		#include <stdint.h>
		static jmp_buf protected_call;
		void raise_error(int64_t a, int64_t b, int64_t c) { longjmp(protected_call, (int)(a + b + c)); }
		int64_t protect(int64_t (*fn)(int64_t, int64_t, int64_t), int64_t n) {
			int error = setjmp(protected_call);
			return error ? -error : fn(n, 20, 0);
		}`))
	fn := must(interp.ExportRelay(module(t, "lua"), ints(3), 0, func(args *cabi.Args) (cabi.Word, cabi.Func) {
		if args[0] == 0 {
			return 5, 0
		}
		args[2] = 300
		return 0, l.fn("raise_error")
	}))
	for n, want := range []int64{5, -321, -322} {
		if got := int64(must(call(l.fn("protect"), cabi.Word(fn), cabi.Word(n)))); got != want {
			t.Errorf("protect(%d) = %d, want %d", n, got, want)
		}
	}
}
