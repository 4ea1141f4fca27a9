//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native_test

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"

	"abikit/core/native"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

type faultCase struct {
	fn     string
	kind   native.FaultKind
	cause  string
	symbol string // if not fn
}

func TestFaultsAreContained(t *testing.T) {
	l := faults(t)
	runtime.LockOSThread() // A thread must survive the same fault twice.
	defer runtime.UnlockOSThread()
	for _, c := range append([]faultCase{
		{fn: "write_wild", cause: badAccess},
		{fn: "call_wild", cause: badAccess},
		{fn: "strlen_wild", cause: badAccess},
		{fn: "memcpy_wild", cause: badAccess},
		{fn: "format_wild", cause: badAccess},
		{fn: "atoi_wild", cause: badAccess},
		{fn: "sort_wild", cause: badAccess, symbol: "compare_wild"},
		{fn: "call_abort", cause: aborted},
		{fn: "fail_assert", cause: aborted},
		{fn: "recurse", kind: native.StackOverflow, cause: "stack overflow"},
		{fn: "throw_up", kind: native.Exception, cause: "uncaught C++ exception", symbol: "explode"},
		{fn: "throw_in_library", kind: native.Exception, cause: "uncaught C++ exception"},
		{fn: "break_noexcept", kind: native.Exception, cause: "uncaught C++ exception", symbol: "explode"},
	}, platformFaults...) {
		if c.symbol == "" {
			c.symbol = c.fn
		}
		for range 2 {
			_, err := l.call(c.fn, 0)
			if f := wantFault(t, err, c.kind, l.Library); f.Cause() != c.cause || !strings.Contains(f.Symbol, c.symbol) {
				t.Errorf("%s: got %q in %q, want %q in %q\n%s", c.fn, f.Cause(), f.Symbol, c.cause, c.symbol, f.Stack)
			}
			if got := must(l.call("fine", 1)); got != 2 {
				t.Fatalf("after %s, a good call gave %d", c.fn, got)
			}
		}
		runtime.GC()
	}
}

func TestFaultReadsWell(t *testing.T) {
	_, err := faults(t).call("write_wild")
	if want := badAccess + " at address 0x1234 in write_wild"; err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}
}

func TestCaughtExceptionIsThePluginsOwn(t *testing.T) {
	if got, err := faults(t).call("catch_own"); int32(got) != 7 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}

func TestCallingNoCodeBlamesNobody(t *testing.T) {
	must(0, native.Start())
	for _, fn := range []cabi.Func{0, 0x1234} {
		_, err := call(fn)
		wantFault(t, err, native.Crash, nil)
	}
}

func TestProviderIsBlamedAndNotItsCaller(t *testing.T) {
	caller, provider := calls(t), faults(t)
	for _, fn := range []string{"write_wild", "strlen_wild", "call_abort"} {
		_, err := caller.call("apply", cabi.Word(provider.fn(fn)), 0)
		wantFault(t, err, native.Crash, provider.Library)
	}
	stale := cabi.Word(provider.fn("write_wild"))
	provider.Abandon()
	_, err := caller.call("apply", stale, 0)
	wantFault(t, err, native.Crash, provider.Library)
}

func TestRecursionIsBlamedAndNotWhatItCalls(t *testing.T) {
	provider := open(t, "provider", testkit.C(t, "void f(void) { volatile char room[2048]; room[0] = 1; }"))
	caller := faults(t)
	_, err := caller.call("recurse_calling", cabi.Word(provider.fn("f")))
	wantFault(t, err, native.StackOverflow, caller.Library)
}

func TestNestedFaultStaysWithItsOwnCall(t *testing.T) {
	outer, inner := calls(t), faults(t)
	var nested error
	back := export(hostModule(t), func(n cabi.Word) cabi.Word {
		_, nested = inner.call("write_wild")
		return n
	})
	for _, fn := range []string{"repeat", "repeat_on_threads"} {
		nested = nil
		if got, err := outer.call(fn, back, 3, 1); got != 3 || err != nil {
			t.Errorf("%s gave %d, %v", fn, got, err)
		}
		wantFault(t, nested, native.Crash, inner.Library)
	}
}

func TestFaultsOnManyThreadsAtOnce(t *testing.T) {
	var wg sync.WaitGroup
	for range 4 {
		l := faults(t)
		wg.Go(func() {
			for range 25 {
				_, err := l.call("strlen_wild")
				if f, ok := errors.AsType[*native.Fault](err); !ok || f.Image != l.Library {
					t.Errorf("got %v", err)
				}
			}
		})
	}
	wg.Wait()
}

func TestOverflowWhileCallingTheHost(t *testing.T) {
	l := faults(t)
	_, err := l.call("recurse_calling", export(hostModule(t), identity))
	wantFault(t, err, native.StackOverflow, l.Library)
}

func recoverFromNil(cabi.Word) (recovered cabi.Word) {
	defer func() {
		if recover() != nil {
			recovered = 1
		}
	}()
	return *nowhere
}

func TestGoRecoversItsOwnFaultsInsideACallback(t *testing.T) {
	back := export(hostModule(t), recoverFromNil)
	if got, err := calls(t).call("apply", back, 0); got != 1 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}

var nowhere *cabi.Word

func explode(cabi.Word) cabi.Word { panic("boom") }

func TestPanicIsAFaultOfItsModule(t *testing.T) {
	m := module(t, "builtin")
	fn := export(m, explode)
	_, direct := call(cabi.Func(fn), 0)
	_, throughC := calls(t).call("repeat", fn, 3)
	for _, err := range []error{direct, throughC} {
		if f := wantFault(t, err, native.Panic, m); f.Cause() != "panic: boom" || !strings.HasSuffix(f.Symbol, ".explode") {
			t.Errorf("got %v", f)
		}
	}
}

func TestPanicWithNoGuardedCallIsAStray(t *testing.T) {
	m := module(t, "builtin")
	var stray error
	m.OnStrayFault(func(f *native.Fault) { stray = f })
	if got, err := calls(t).call("repeat_on_threads", export(m, explode), 1, 1); got != onPanic || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
	wantFault(t, stray, native.Panic, m)
}

func TestTwoPluginsFaultingInOneCallAreBothReported(t *testing.T) {
	m, l := module(t, "builtin"), faults(t)
	var stray error
	l.OnStrayFault(func(f *native.Fault) { stray = f })
	_, err := l.call("call_then_crash", export(m, explode))
	wantFault(t, err, native.Panic, m)
	wantFault(t, stray, native.Crash, l.Library)
}

func TestFaultInAModulesCallReachesTheHost(t *testing.T) {
	m, provider := module(t, "builtin"), faults(t)
	var own error
	fn := export(m, func(target cabi.Word) cabi.Word {
		_, own = m.Call(cabi.Func(target), ints(0), nil)
		must(m.Call(provider.fn("fine"), ints(1), &cabi.Args{}))
		return 0
	})
	crash := cabi.Word(provider.fn("write_wild"))
	_, direct := call(cabi.Func(fn), crash)
	_, throughC := calls(t).call("apply", fn, crash)
	for _, err := range []error{own, direct, throughC} {
		wantFault(t, err, native.Crash, provider.Library)
	}
	_, err := call(cabi.Func(fn), 0x1234)
	wantFault(t, err, native.Crash, m)

	var stray error
	provider.OnStrayFault(func(f *native.Fault) { stray = f })
	m.Call(cabi.Func(crash), ints(0), nil)
	wantFault(t, stray, native.Crash, provider.Library)
}

func TestHostPanicIsNoPluginsFault(t *testing.T) {
	var bugs []*native.Fault
	host := must(native.NewHostModule(func(f *native.Fault) { bugs = append(bugs, f) }))
	defer host.Close()
	for _, body := range []func(cabi.Word) cabi.Word{explode, func(cabi.Word) cabi.Word { return *nowhere }} {
		if got, err := calls(t).call("apply", export(host, body), 0); got != onPanic || err != nil {
			t.Errorf("got %d, %v", got, err)
		}
	}
	if len(bugs) != 2 {
		t.Errorf("the hook heard %v", bugs)
	}
}

func TestWildPointerGivenToTheHostIsTheCallersFault(t *testing.T) {
	l := calls(t)
	log := export(hostModule(t), func(text cabi.Word) cabi.Word { return cabi.Word(len(cabi.String(cabi.Address(text)))) })
	for _, text := range []cabi.Word{1, 0x1234, 0xDEAD_BEEF_DEAD_BEEF} {
		_, err := l.call("apply", log, text)
		if f := wantFault(t, err, native.BadPointer, l.Library); f.Symbol != "apply" || strings.Contains(f.Stack, ".go:") {
			t.Errorf("got %v\n%s", f, f.Stack)
		}
	}
}

func TestFaultOnAPluginsThreadEndsTheProcess(t *testing.T) {
	wantDeath(t, func() { faults(t).call("crash_on_own_thread") },
		`crashed inside plugin "faulty": `+badAccess+" at address 0x1234 in crash_thread", "outside any call")
}

func TestContainmentOff(t *testing.T) {
	t.Run("crash", func(t *testing.T) {
		wantDeath(t, func() { native.SetContainment(false); faults(t).call("write_wild") },
			`crashed inside plugin "faulty"`, "containment is off")
	})
	t.Run("panic", func(t *testing.T) {
		wantDeath(t, func() { native.SetContainment(false); call(cabi.Func(export(module(t, "builtin"), explode)), 0) },
			`crashed inside plugin "builtin": panic: boom`)
	})
}
