//go:build linux || windows

package native_test

import (
	"testing"

	"abikit/core/native"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

func TestDirectionFlagAndX87StackAreCleared(t *testing.T) {
	l := open(t, "untidy", testkit.C(t, `
		#define SPOIL __asm__ volatile("fld1; fld1; fld1; fld1; fld1; fld1; fld1; fld1")
		void spoil(void) { SPOIL; }
		void spoil_and_crash(void) { SPOIL; __asm__ volatile("std"); *(volatile int *)8 = 1; }
		void count_if_tidy(int *n) { volatile long double x = 2; *n += x * x == 4 && !(__builtin_ia32_readeflags_u64() & 0x400); }`))
	tidy := hostModule(t).Alloc(4)
	dispatch(cabi.Word(tidy), func(int, *native.Fault) {}, l.fn("spoil"), l.fn("count_if_tidy"), l.fn("spoil_and_crash"), l.fn("count_if_tidy"))
	if got := cabi.Load[int32](tidy); got != 2 {
		t.Errorf("%d of 2 callbacks found them clear", got)
	}
}
