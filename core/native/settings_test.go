//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native_test

import (
	"os"
	"runtime"
	"testing"

	"abikit/core/native"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

// floatProbe reads the floating-point mode through arithmetic alone, so that it is no toucher.
const floatProbe = `
	static volatile double one = 1, tiny = 0x1p-80, least = 0x1p-1022, zero;
	static volatile long double long_one = 1, long_tiny = 0x1p-200L;
	int mode(void) {
		return (one + tiny != 1) + 2 * (least / 2 * 0x1p1023 != 1) + 4 * (long_one + long_tiny != 1);
	}
	void note(int *seen) { *seen = mode(); zero = 0 * !(one / zero); }
	int mode_around(int (*fn)(int)) { int inner = fn(0); return 100 * inner + mode(); }
	int call(int (*fn)(int)) { return fn(0) + 1; }`

const (
	roundsUp = 1 + 4
	flushes  = 2
)

var one, tiny, least, zero = 1.0, 0x1p-80, 0x1p-1022, 0.0

func goMode(cabi.Word) cabi.Word {
	if one+tiny != 1 || least/2*0x1p1023 != 1 || one/zero < 0 {
		return 1
	}
	return 0
}

func TestEachSideKeepsItsFloatMode(t *testing.T) {
	type change struct {
		source string
		want   int
	}
	changes := map[string]change{
		"fesetround":     {"#include <fenv.h>\nvoid set(void) { fesetround(FE_UPWARD); }", roundsUp},
		"in constructor": {"#include <fenv.h>\n__attribute__((constructor)) static void f(void) { fesetround(FE_UPWARD); } void set(void) {}", roundsUp},
		"instruction":    {"void set(void) { __builtin_ia32_ldmxcsr(0x9FC0); }", flushes},
	}
	if runtime.GOARCH == "arm64" {
		changes["instruction"] = change{"void set(void) { __builtin_aarch64_set_fpcr(1 << 24); }", flushes}
	}
	if runtime.GOOS == "linux" {
		changes["traps"] = change{"#define _GNU_SOURCE\n#include <fenv.h>\nvoid set(void) { feraiseexcept(FE_OVERFLOW); feenableexcept(FE_DIVBYZERO | FE_OVERFLOW); }", -1}
	}
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			lockThread(t)
			other := open(t, "other", testkit.C(t, floatProbe))
			setter := open(t, "setter", testkit.C(t, c.source+floatProbe, "-lm"))
			seen := hostModule(t).Alloc(4)
			for _, first := range [][]cabi.Func{nil, {setter.fn("set")}} {
				cabi.Store(seen, int32(-1))
				dispatch(cabi.Word(seen), noFault, append(first, other.fn("note"))...)
				if got := cabi.Load[int32](seen); got != 0 || goMode(0) != 0 {
					t.Errorf("the next plugin has mode %d, and the host %d", got, goMode(0))
				}
			}
			if c.want < 0 {
				return // Its own arithmetic would trap.
			}
			for _, inner := range []cabi.Word{
				export(hostModule(t), goMode),
				export(hostModule(t), func(cabi.Word) cabi.Word { return cabi.Word(other.get("mode")) }),
			} {
				if got := setter.get("mode_around", inner); got != c.want {
					t.Errorf("got %d, want the host in mode 0 and the plugin still in %d", got, c.want)
				}
			}
		})
	}
}

func TestFloatModeSetThroughAnotherPluginEndsWithTheCallback(t *testing.T) {
	lockThread(t)
	other := open(t, "other", testkit.C(t, floatProbe+"static void (*kept)(void); void keep(void (*fn)(void)) { kept = fn; } void relay(void) { kept(); zero = 0; }"))
	setter := open(t, "setter", testkit.C(t, "#include <fenv.h>\nvoid set(void) { fesetround(FE_UPWARD); } void crash(void) { set(); *(volatile int *)8 = 1; }", "-lm"))
	seen := hostModule(t).Alloc(4)
	for _, fn := range []string{"set", "crash"} {
		other.get("keep", cabi.Word(setter.fn(fn)))
		dispatch(cabi.Word(seen), func(int, *native.Fault) {}, other.fn("relay"), other.fn("note"))
		if got := cabi.Load[int32](seen); got != 0 || goMode(0) != 0 {
			t.Errorf("after %s, the next plugin has mode %d, and the host %d", fn, got, goMode(0))
		}
	}
}

func TestFastMathLibraryChangesNobodyElse(t *testing.T) {
	lockThread(t)
	open(t, "fast", testkit.C(t, "double half(double x) { return x / 2; }", "-ffast-math"))
	if got := open(t, "other", testkit.C(t, floatProbe)).get("mode"); got != 0 || goMode(0) != 0 {
		t.Errorf("another plugin has mode %d, and the host %d", got, goMode(0))
	}
}

const printer = `
	#include <stdio.h>
	int point(void) { char text[16]; snprintf(text, sizeof text, "%.1f", 2.5); return text[1]; }`

func TestEachPluginKeepsItsLocale(t *testing.T) {
	lockThread(t)
	locale := text(t, testkit.CommaLocale(t))
	const setter = printer + `
		#include <locale.h>
		int set(const char *name) { return setlocale(LC_ALL, name) ? point() : 0; }
		int call(int (*fn)(int)) { return fn(0); }
		void set_and_crash(const char *name) { set(name); *(volatile int *)8 = 1; }`
	plain := open(t, "plain", testkit.C(t, printer, "-D__USE_MINGW_ANSI_STDIO=0"))
	german, able := open(t, "german", testkit.C(t, setter)), open(t, "able", testkit.C(t, setter))
	nested := export(hostModule(t), func(cabi.Word) cabi.Word { return cabi.Word(plain.get("point")) })
	got := string([]rune{
		rune(german.get("set", locale)), rune(plain.get("point")), rune(able.get("point")),
		rune(german.get("point")), rune(german.get("call", nested)),
	})
	if got != ",..,." {
		t.Errorf("the decimal points are %q", got)
	}
	able.call("set_and_crash", locale)
	able.Close()
	german.Close()
	if got := plain.get("point"); got != '.' {
		t.Errorf("after a crash, the decimal point is %c", got)
	}
}

func TestCareForSignalsAndTheHostsLocaleDoesNotAllocate(t *testing.T) {
	open(t, "local", testkit.C(t, "#include <locale.h>\nvoid f(void) { setlocale(LC_ALL, \"C\"); }"))
	fn := open(t, "careful", testkit.C(t, "#include <signal.h>\nvoid f(void) {} void g(void) { signal(SIGINT, SIG_DFL); }")).fn("f")
	if n := testing.AllocsPerRun(100, func() { call(fn) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestWorkingDirectoryComesBack(t *testing.T) {
	before := must(os.Getwd())
	l := open(t, "rover", testkit.C(t, `
		#include <unistd.h>
		__attribute__((constructor)) int go(void) { return chdir(".."); }
		void go_and_crash(void) { *(volatile int *)8 = go(); }`))
	for _, fn := range []string{"go", "go_and_crash"} {
		l.call(fn)
		if now := must(os.Getwd()); now != before {
			t.Fatalf("after %s it is %s", fn, now)
		}
	}
}

func TestFaultInALibraryThatMayHoldALock(t *testing.T) {
	const plugin = "void dep(int *); void f(void) { dep((int *)8); }"
	if runtime.GOOS != "windows" { // where the start-up code of every DLL takes locks
		t.Run("none", func(t *testing.T) {
			l := library{must(native.Open("user", installWith(t, "user", plugin, "void dep(int *p) { *p = 1; }")))}
			defer l.Close()
			_, err := l.call("f")
			wantFault(t, err, native.Crash, l.Library)
		})
	}
	t.Run("a mutex", func(t *testing.T) {
		path := installWith(t, "user", plugin, `
			#include <pthread.h>
			static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
			void dep(volatile int *p) { pthread_mutex_lock(&lock); *p = 1; pthread_mutex_unlock(&lock); }`)
		wantDeath(t, func() { library{must(native.Open("user", path))}.call("f") }, `crashed inside plugin "user"`, "inside dep of ", "may hold a lock")
	})
}
