//go:build amd64 || arm64

package native_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ebitengine/purego"

	"abikit/core/native"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

const (
	badAccess = "SIGSEGV"
	aborted   = "SIGABRT"
)

var goPanicWords = []string{"panic: unrecovered", `crashed inside plugin "gopher"`, "its Go runtime has stopped"}

var platformFaults = map[string][]faultCase{
	"amd64": {{fn: "trap", cause: "SIGILL"}, {fn: "divide", cause: "SIGFPE"}},
	"arm64": {{fn: "trap", cause: "SIGTRAP"}},
}[runtime.GOARCH]

func TestFaultUnderALockEndsTheProcess(t *testing.T) {
	for name, flags := range map[string][]string{"plain": {"-g"}, "fortified": {"-g", "-O2", "-D_FORTIFY_SOURCE=2"}} {
		t.Run(name, func(t *testing.T) {
			built := testkit.File(t, "testdata/faults.cpp", flags...)
			wantDeath(t, func() { open(t, "faulty", built).call("print_wild") },
				`crashed inside plugin "faulty" during print_wild: SIGSEGV at address 0x123`, // strlen may round it down
				" in print_wild; the process must stop because it happened inside printf of libc.so.6, which may hold a lock\n  print_wild at faults.cpp:")
		})
	}
	for _, when := range []string{"constructor", "destructor"} {
		t.Run(when, func(t *testing.T) {
			built := testkit.C(t, "__attribute__(("+when+")) static void f(void) { *(volatile int *)8 = 1; }", "-g")
			wantDeath(t, func() { open(t, "eager", built).Close() }, `crashed inside plugin "eager": SIGSEGV`, "loader may hold a lock\n  f at lib.c:1")
		})
	}
}

func TestThreadThatOutlivesItsLibraryIsNamed(t *testing.T) {
	built := testkit.C(t, `
		#include <pthread.h>
		static void *spin(void *unused) { for (;;) {} }
		void f(void) { pthread_t t; pthread_create(&t, 0, spin, 0); }`)
	wantDeath(t, func() {
		l := open(t, "careless", built)
		l.call("f")
		l.Close()
		time.Sleep(time.Minute)
	}, `crashed inside plugin "careless": SIGSEGV`, "after it was unloaded")
}

func TestOtherCodesCrashGoesToTheGoRuntime(t *testing.T) {
	built := testkit.C(t, "void f(void) { *(volatile int *)8 = 1; }")
	wantDeath(t, func() {
		other := library{must(native.OpenSystem(built))}
		calls(t).call("apply", export(hostModule(t), func(cabi.Word) cabi.Word {
			purego.SyscallN(uintptr(other.fn("f")))
			return 0
		}), 0)
	}, "SIGSEGV: segmentation violation", "addr=0x8", "signal arrived during cgo execution")
}

func TestReadOnlyFolder(t *testing.T) {
	dep := testkit.C(t, "int dep(void) { return 42; }", "-Wl,-soname,libdep.so")
	above := testkit.C(t, "int above(void) { return 0; }", "-Wl,-soname,libabove.so")
	built := testkit.C(t, "int dep(void), above(void); int f(void) { return dep() + above(); }", "-Wl,-rpath,$ORIGIN/lib:$ORIGIN/../common", dep, above)
	root := must(os.MkdirTemp("/tmp", "")) // where any user can reach it
	defer os.RemoveAll(root)
	dir := filepath.Join(root, "plugins")
	testkit.Install(t, dep, filepath.Join(dir, "lib", "libdep.so"))
	testkit.Install(t, above, filepath.Join(root, "common", "libabove.so"))
	path := testkit.Install(t, built, filepath.Join(dir, "p.so"))
	must(0, os.Chmod(root, 0o755))
	must(0, os.Chmod(dir, 0o555))
	defer os.Chmod(dir, 0o755)

	// Root may write anywhere, so this thread uses files as someone else.
	t.Setenv("TMPDIR", "/tmp")
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	syscall.Setfsuid(65534)
	defer syscall.Setfsuid(os.Geteuid())
	l := library{must(native.Open("p", path))}
	defer l.Close()
	wantFiles(t, dir, "lib", "p.so")
	if got := must(l.call("f")); int32(got) != 42 {
		t.Errorf("got %d", got)
	}
}

func TestProcessEndsByTheFaultsOwnSignal(t *testing.T) {
	_, err := testkit.InChild(t, func() { native.SetContainment(false); faults(t).call("write_wild") })
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.Sys().(syscall.WaitStatus).Signal() != syscall.SIGSEGV {
		t.Errorf("the child ended with %v", err)
	}
}

func TestOverrunOfTheStack(t *testing.T) {
	t.Run("small", func(t *testing.T) {
		_, err := faults(t).call("overrun", 512)
		if f, ok := errors.AsType[*native.Fault](err); !ok || f.Kind != native.Crash {
			t.Errorf("got %v", err)
		}
	})
	for _, fn := range []string{"overrun", "overrun_and_return"} {
		t.Run(fn, func(t *testing.T) {
			wantDeath(t, func() { faults(t).call(fn, 2500) }, "crashed in", "the stack is overwritten")
		})
	}
}

func TestFortifiedStrippedAndStaticBuilds(t *testing.T) {
	l := open(t, "release", testkit.File(t, "testdata/faults.cpp",
		"-O2", "-D_FORTIFY_SOURCE=2", "-fstack-protector-all", "-static-libstdc++", "-static-libgcc", "-Wl,--exclude-libs,ALL"))
	for fn, kind := range map[string]native.FaultKind{"format_wild": native.Crash, "overrun": native.Crash, "throw_up": native.Exception} {
		_, err := l.call(fn, 32)
		wantFault(t, err, kind, l.Library)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	_, err := l.call("throw_up")
	if want := "uncaught C++ exception in game::explode(): std::runtime_error: boom"; err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}

	l = open(t, "stripped", testkit.C(t, "static void __attribute__((noinline)) g(void) { *(volatile int *)8 = 1; } void f(void) { g(); }", "-s"))
	_, err = l.call("f")
	if f := wantFault(t, err, native.Crash, l.Library); !strings.HasPrefix(f.Symbol, "stripped.so+0x") {
		t.Errorf("the symbol is %q", f.Symbol)
	}
}

func TestCloseSaysWhyALibraryStays(t *testing.T) {
	// Only the first library of a process to define a unique symbol is held by it.
	if output, err := testkit.InChild(t, func() { closePinnedLibraries(t) }); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func closePinnedLibraries(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for cause, built := range map[string]string{
		"-z nodelete":     testkit.C(t, "void f(void) {}", "-Wl,-z,nodelete"),
		"-fno-gnu-unique": testkit.CXX(t, `inline int &n() { static int n; return n; } extern "C" void f() { n()++; }`),
		"thread_local":    testkit.CXX(t, `namespace { struct T { volatile int n; ~T() { n = 0; } }; thread_local T t; } extern "C" void f() { t.n = 1; }`),
	} {
		l := open(t, "pinned", built)
		must(l.call("f"))
		if got := l.Close(); !strings.Contains(got, cause) {
			t.Errorf("got %q, want %q in it", got, cause)
		}
	}
}

func TestUndefinedSymbolIsRefused(t *testing.T) {
	_, err := native.Open("p", install(t, "p", testkit.C(t, "void host_only(void); void f(void) { host_only(); }")))
	if err == nil || err.Error() != "undefined symbol: host_only" {
		t.Errorf("got %v", err)
	}
}

func TestReloadsLeakNoMappingOrDescriptor(t *testing.T) {
	path := install(t, "cycled", testkit.C(t, "int version(void) { return 1; }"))
	must(native.Open("cycled", path)).Close()
	descriptors := len(must(os.ReadDir("/proc/self/fd")))
	for range 200 {
		must(native.Open("cycled", path)).Close()
	}
	if now := len(must(os.ReadDir("/proc/self/fd"))); now > descriptors {
		t.Errorf("%d descriptors became %d", descriptors, now)
	}
	if maps := string(must(os.ReadFile("/proc/self/maps"))); strings.Contains(maps, filepath.Dir(path)) {
		t.Errorf("still mapped:\n%s", maps)
	}
}

func TestOpenSystem(t *testing.T) {
	l := library{must(native.OpenSystem("libabsent.so.0", "libm.so.6"))}
	got := must(native.Call(l.fn("cbrt"), cabi.Shape{Params: 1, Floats: 1, FloatResult: true}, &cabi.Args{double(8)}))
	if got != double(2) || native.ImageAt(l.fn("cbrt")) != nil {
		t.Errorf("got %x", got)
	}
	if _, err := native.OpenSystem("libabsent.so.0"); err == nil || !strings.Contains(err.Error(), "libabsent.so.0") {
		t.Errorf("got %v", err)
	}
}

func TestWorkersEndAsUsualAndLeaveNothing(t *testing.T) {
	built := testkit.CXX(t, `
		#include <pthread.h>
		#include <signal.h>
		#include <sys/mman.h>
		#include <unistd.h>
		static void *signalStack; static int destroyed;
		struct Counted { ~Counted() { destroyed++; } };
		static void *work(void *how) {
			Counted counted; stack_t now; sigaltstack(0, &now); signalStack = now.ss_sp;
			if (how == (void *)1) pthread_exit(how);
			while (how == (void *)2) pause();
			return how;
		}
		extern "C" int run(void *how) {
			pthread_t t; void *result;
			destroyed = 0; pthread_create(&t, 0, work, how);
			if (how == (void *)2) { pthread_cancel(t); how = PTHREAD_CANCELED; }
			pthread_join(t, &result);
			return result == how && destroyed == 1 && signalStack && msync(signalStack, 1, MS_ASYNC) != 0;
		}`)
	inChild(t, func() { // where little else is mapped meanwhile
		l := open(t, "workers", built)
		for how, name := range []string{"returns", "exits", "is cancelled"} {
			good := 0
			for range 3 { // Something else may be mapped at the address at once.
				good += l.get("run", cabi.Word(how))
			}
			if good == 0 {
				t.Errorf("a worker that %s gave the wrong result, skipped a destructor or left its signal stack", name)
			}
		}
	})
}
