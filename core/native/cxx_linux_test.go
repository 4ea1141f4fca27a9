//go:build amd64 || arm64

package native_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"abikit/core/native"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

const throwers = `
	#include <cstdlib>
	#include <exception>
	#include <stdexcept>
	struct Tag { virtual ~Tag() {} long n = 1; };
	struct Second : Tag, std::logic_error { Second() : std::logic_error("second base") {} };
	struct Shared : Tag, virtual std::exception { const char *what() const noexcept override { return "virtual base"; } };
	struct Broken : std::exception { const char *what() const noexcept override { return *(const char *volatile *)8; } };
	extern "C" {
	void standard() { throw std::runtime_error("boom"); }
	void number() { throw 42; }
	void second() { throw Second(); }
	void shared() { throw Shared(); }
	void pointer() { std::rethrow_exception(std::make_exception_ptr(std::range_error("kept"))); }
	void broken() { std::set_terminate(abort); throw Broken(); }
	void plain_abort() { abort(); }
	int has_current() { return std::current_exception() != nullptr; }
	}`

func TestUncaughtExceptionIsDescribed(t *testing.T) {
	for name, flags := range map[string][]string{
		"shared runtime":      nil,
		"static and stripped": {"-O2", "-s", "-static-libstdc++", "-static-libgcc", "-Wl,--exclude-libs,ALL"},
	} {
		t.Run(name, func(t *testing.T) {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			l := open(t, "thrower", testkit.CXX(t, throwers, flags...))
			for _, c := range [][2]string{
				{"standard", "std::runtime_error: boom"}, {"number", "int"}, {"second", "Second: second base"},
				{"shared", "Shared: virtual base"}, {"pointer", "std::range_error: kept"}, {"broken", "Broken"},
			} {
				_, err := l.call(c[0])
				if text := fmt.Sprint(err); !strings.Contains(text, "C++ exception") || !strings.HasSuffix(text, ": "+c[1]) {
					t.Errorf("%s gave %q, want it to end in %q", c[0], text, c[1])
				}
				if int32(must(l.call("has_current"))) != 0 {
					t.Errorf("after %s, other plugins would still see its exception", c[0])
				}
			}
			_, err := l.call("plain_abort")
			if f := wantFault(t, err, native.Crash, l.Library); f.Thrown != "" {
				t.Errorf("abort threw %q", f.Thrown)
			}
		})
	}
}

func TestNewBuildDoesNotInheritUniqueSymbols(t *testing.T) {
	built := testkit.CXX(t, `
		struct Config { int uses = 0; Config(int *p) { if (p) *p = 1; } };
		inline Config &config(int *p) { static Config c(p); return c; }
		extern "C" int use(int *p) { return ++config(p).uses; }`)
	crashed := open(t, "singleton", built)
	_, err := crashed.call("use", 8) // which leaves the initialisation pending
	wantFault(t, err, native.Crash, crashed.Library)
	crashed.Abandon()
	for range 2 {
		l := open(t, "singleton", built)
		if uses := int32(must(l.call("use", 0))); uses != 1 {
			t.Errorf("a new build starts at %d", uses)
		}
		if pinned := l.Close(); pinned != "" {
			t.Errorf("it stays because %s", pinned)
		}
	}
}

func TestTwoPluginsDoNotShareASingleton(t *testing.T) {
	built := testkit.CXX(t, `inline int &tally() { static int n; return n; } extern "C" int use() { return ++tally(); }`)
	for _, name := range []string{"one", "another"} {
		if uses := open(t, name, built).get("use"); uses != 1 {
			t.Errorf("%s starts at %d", name, uses)
		}
	}
}

func TestFaultLeavesNoExceptionBehind(t *testing.T) {
	lockThread(t)
	built := testkit.CXX(t, `
		#include <exception>
		struct Bomb { ~Bomb() { *(volatile int *)8 = 1; } };
		static int state() { return 10 * (std::current_exception() != nullptr) + std::uncaught_exceptions(); }
		struct Caller { void (*fn)(); int *seen; ~Caller() { fn(); *seen = state(); } };
		extern "C" {
		void in_catch() { try { throw 1; } catch (int) { *(volatile int *)8 = 1; } }
		void in_unwinding() { try { Bomb b; throw 1; } catch (int) {} }
		int look() { return state(); }
		int look_after(void (*fn)()) {
			int seen;
			try { throw 1; } catch (int) { try { Caller c{fn, &seen}; throw 2; } catch (int) {} }
			return seen;
		}
		}`)
	faulty, next := open(t, "faulty", built), open(t, "next", built)
	for _, fn := range []string{"in_catch", "in_unwinding"} {
		crash := func(cabi.Word) cabi.Word {
			_, err := faulty.call(fn)
			wantFault(t, err, native.Crash, faulty.Library)
			return 0
		}
		crash(0)
		if seen := next.get("look"); seen != 0 {
			t.Errorf("after %s, the next plugin sees %d", fn, seen)
		}
		if seen := next.get("look_after", export(hostModule(t), crash)); seen != 11 || next.get("look") != 0 {
			t.Errorf("after %s, a plugin further out sees %d of its own two exceptions", fn, seen)
		}
	}
}

func TestNewBuildStillSharesASingletonWithItsDependency(t *testing.T) {
	const counter = `inline int &counter() { static int n; return n; }`
	dep := testkit.CXX(t, counter+`extern "C" int *theirs() { return &counter(); }`)
	built := testkit.CXX(t, counter+`extern "C" { int *theirs(); int agree() { return theirs() == &counter(); } }`, dep)
	for build := range 2 {
		if int32(must(open(t, "sharing", built).call("agree"))) == 0 {
			t.Errorf("build %d has a counter of its own", build)
		}
	}
}

func TestStackHasSourceLinesAndFoldsRecursion(t *testing.T) {
	l := open(t, "deep", testkit.C(t, `#line 1 "deep.c"
		int down(int n) {
			if (n == 0) return *(volatile int *)8;
			return down(n - 1) + 1;
		}`, "-g", "-O0"))
	_, err := l.call("down", 5)
	if got, want := wantFault(t, err, native.Crash, l.Library).Stack, "down at deep.c:2\ndown at deep.c:3 (5 frames)\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
