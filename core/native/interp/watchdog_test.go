//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package interp_test

import (
	"errors"
	"testing"
	"time"

	"abikit/core/native"
	"abikit/core/native/interp"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

func TestWatchdog(t *testing.T) {
	const patience = 20 * time.Millisecond
	l := open(t, "stubborn", testkit.C(t, `
		#include <stdlib.h>
		void spin(void) { for (volatile int i = 0;; i = 1) {} }
		void churn(void) { for (;;) { void *volatile p = malloc(5000); free(p); for (volatile int i = 0; i < 50; i++) {} } }
		int then_add_one(int (*fn)(void)) { return fn() + 1; }`))
	w := must(interp.NewWatchdog(l.fn("spin"), patience))
	m := module(t, "caller")
	abandoned := func(fn cabi.Func, args ...cabi.Word) bool {
		_, err := call(fn, args...)
		var fault *native.Fault
		return errors.As(err, &fault) && fault.Kind == native.Abandoned
	}

	// Were churn left inside malloc, the next round would hang or crash.
	for _, name := range []string{"spin", "churn", "churn", "churn"} {
		w.Watch(func() {
			if began := time.Now(); !abandoned(l.fn(name)) || time.Since(began) < patience/2 {
				t.Errorf("%s ended after %v", name, time.Since(began))
			}
		})
	}

	waitThenSpin := must(m.Export(ints(0), 0, func(*cabi.Args) cabi.Word {
		time.Sleep(2 * patience)
		w.Watch(func() {
			if !abandoned(l.fn("spin")) {
				t.Error("the inner call was not abandoned")
			}
		})
		return 41
	}))
	w.Watch(func() {
		if got, err := call(l.fn("then_add_one"), cabi.Word(waitThenSpin)); int32(got) != 42 || err != nil {
			t.Errorf("the outer call gave %d, %v", got, err)
		}
	})

	giveUp := must(interp.ExportRelay(m, ints(0), 0, func(*cabi.Args) (cabi.Word, cabi.Func) { return 0, interp.Abandon() }))
	if !abandoned(l.fn("then_add_one"), cabi.Word(giveUp)) {
		t.Error("the relay did not abandon its caller")
	}
}
