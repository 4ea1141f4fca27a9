//go:build amd64

package native_test

import (
	"testing"

	"abikit/core/native"
	"abikit/internal/testkit"
)

const (
	badAccess = "0xC0000005"
	aborted   = "abort"
)

var goPanicWords = []string{"panic: unrecovered"}

var platformFaults = []faultCase{{fn: "trap", cause: "0xC000001D"}, {fn: "divide", cause: "0xC0000094"}}

func TestExceptionsThatAPluginHandlesAreItsOwn(t *testing.T) {
	l := open(t, "seh", testkit.C(t, `
		#include <windows.h>
		static LONG WINAPI skip(EXCEPTION_POINTERS *e) {
			if (e->ExceptionRecord->ExceptionCode != 0xE0001234) return EXCEPTION_CONTINUE_SEARCH;
			return EXCEPTION_CONTINUE_EXECUTION;
		}
		int continued(void) {
			void *handler = AddVectoredExceptionHandler(0, skip);
			RaiseException(0xE0001234, 0, 0, 0);
			return RemoveVectoredExceptionHandler(handler) != 0;
		}
		int caught(void) { return IsBadReadPtr((void *)8, 1); } /* a __try inside */
		void unhandled(void) { RaiseException(0xE0001234, EXCEPTION_NONCONTINUABLE, 0, 0); }`))
	for _, fn := range []string{"continued", "caught"} {
		if got, err := l.call(fn); int32(got) != 1 || err != nil {
			t.Errorf("%s gave %d, %v", fn, got, err)
		}
	}
	_, err := l.call("unhandled")
	if f := wantFault(t, err, native.Crash, l.Library); f.Error() != "0xE0001234 in unhandled" {
		t.Errorf("got %v", f)
	}
}

func TestFaultUnderALockEndsTheProcess(t *testing.T) {
	built := testkit.C(t, "#include <stdio.h>\nvoid f(void) { fwrite((void *)8, 1, 64, stdout); fflush(stdout); }")
	wantDeath(t, func() { open(t, "faulty", built).call("f") }, `crashed inside plugin "faulty" during f: 0xC0000005`, "may hold a lock")
}

func TestFaultInDllMainIsARefusal(t *testing.T) {
	built := testkit.C(t, "__attribute__((constructor)) static void f(void) { *(volatile int *)8 = 1; }")
	if _, err := native.Open("eager", install(t, "eager", built)); err == nil {
		t.Error("it loaded")
	}
}
