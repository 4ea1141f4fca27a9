//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native_test

import (
	"fmt"
	"testing"

	"abikit/core/native"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

func BenchmarkCall(b *testing.B) {
	for name, fn := range map[string]cabi.Func{"C": calls(b).fn("add"), "Go": cabi.Func(export(module(b, "m"), identity))} {
		b.Run(name, func(b *testing.B) {
			var args cabi.Args
			for b.Loop() {
				native.Call(fn, ints(2), &args)
			}
		})
	}
}

func BenchmarkDispatch(b *testing.B) {
	count := calls(b).fn("count")
	for _, n := range []int{1, 32, 512} {
		var list native.List[int]
		counters := hostModule(b).Alloc(8 * n)
		for i := range n {
			list.Add(count, cabi.Word(counters)+cabi.Word(8*i), i)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				list.Dispatch(ints(2), &cabi.Args{1: 1}, 0, noFault)
			}
		})
	}
}

func benchmarkCallback(b *testing.B, fn cabi.Word) {
	l := calls(b)
	b.Run("caller's thread", func(b *testing.B) { must(l.call("repeat", fn, cabi.Word(b.N))) })
	b.Run("plugin's thread", func(b *testing.B) { must(l.call("repeat_on_threads", fn, cabi.Word(b.N), 1)) })
}

func BenchmarkCallback(b *testing.B) {
	benchmarkCallback(b, cabi.Word(must(hostModule(b).Export(ints(1), 0, func(args *cabi.Args) cabi.Word { return args[0] }))))
}

func BenchmarkCurrentThread(b *testing.B) {
	for b.Loop() {
		native.CurrentThread()
	}
}

func BenchmarkReload(b *testing.B) {
	path := install(b, "p", testkit.File(b, "testdata/calls.c"))
	for b.Loop() {
		must(native.Open("p", path)).Close()
	}
}
