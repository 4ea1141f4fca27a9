//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package interp_test

import (
	"runtime"
	"sync"
	"testing"

	"abikit/core/native/interp"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

func TestLeaf(t *testing.T) {
	l := open(t, "leaves", testkit.C(t, `
		#include <stdint.h>
		int64_t digits(int64_t a, int64_t b, int64_t c) {
			_Alignas(16) volatile char scratch[900];
			for (int i = 0; i < 900; i++) scratch[i] = -1;
			char *volatile at = (char *)scratch;
			return (intptr_t)at % 16 * 1000 + a * 100 + b * 10 + c;
		}
		double scale(int64_t n, double x) { return n * x; }`))
	digits, scale := l.fn("digits"), l.fn("scale")
	if _, got := interp.Leaf(scale, 3, cabi.Float64Word(0.5), 0); got.Float64() != 1.5 {
		t.Errorf("scale = %v", got.Float64())
	}
	// New goroutines have to grow their stacks first, and the collector stops them as they go.
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			for range 2000 {
				if got, _ := interp.Leaf(digits, 1, 2, 3); got != 123 {
					t.Errorf("digits = %d", got)
					return
				}
			}
		})
		runtime.GC()
	}
	all.Wait()
}

func TestAllowanceAsksOnlyWhenItMust(t *testing.T) {
	a, context, allocate := interp.NewAllowance()
	defer a.Close()
	var asked []cabi.Word
	a.Left, a.Large = 100, 80
	a.Ask = must(module(t, "asked").Export(ints(4), 0, func(args *cabi.Args) cabi.Word {
		asked = append(asked, args[3])
		return 0
	}))
	resize := func(block, oldSize, newSize cabi.Word, granted bool, left int64) cabi.Word {
		t.Helper()
		block = must(call(allocate, cabi.Word(context), block, oldSize, newSize))
		if (block != 0) != granted || a.Left != left {
			t.Fatalf("%d to %d bytes: got %#x with %d left, want %d left", oldSize, newSize, block, a.Left, left)
		}
		return block
	}
	resize(0, 0, 80, false, 100)
	first := resize(0, 5, 40, true, 60)
	cabi.Store(cabi.Address(first), int64(42))
	first = resize(first, 40, 70, true, 30)
	resize(0, 0, 31, false, 30)
	second := resize(0, 0, 30, true, 0)
	if got := cabi.Load[int64](cabi.Address(first)); got != 42 {
		t.Errorf("the block holds %d after growing", got)
	}
	resize(first, 70, 0, false, 70)
	resize(second, 30, 0, false, 100)
	resize(0, 5, 0, false, 100)
	if len(asked) != 2 || asked[0] != 80 || asked[1] != 31 {
		t.Errorf("asked for %v", asked)
	}
}
