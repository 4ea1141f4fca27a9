//go:build amd64 || arm64

package native_test

import (
	"fmt"
	"strings"
	"testing"

	"abikit/core/native"
	"abikit/internal/testkit"
)

func TestHeapDamageAccusesNobody(t *testing.T) {
	built := testkit.C(t, `#include <stdlib.h>
		void spoil(void) { long *volatile a = malloc(600), *volatile b = malloc(600); free(b); free(a); *(volatile long *)a = 0x5a5a5a5a5a5a5a51; }
		void use(void) { void *volatile a = malloc(600), *volatile b = malloc(600); }
		void twice(void) { void *volatile p = malloc(40); free(p); free(p); }`, "-g")
	t.Run("use after free", func(t *testing.T) {
		wantDeath(t, func() {
			lockThread(t)
			guilty, innocent := open(t, "guilty", built), open(t, "innocent", built)
			dispatch(0, noFault, guilty.fn("spoil"), innocent.fn("use"))
		}, `crashed in the C allocator, called by plugin "innocent" during use`, native.HeapDamaged, "use at lib.c:3\n    inside malloc")
	})
	t.Run("double free", func(t *testing.T) {
		wantDeath(t, func() { open(t, "guilty", built).call("twice") }, "SIGABRT in twice: free(): double free detected", "twice at lib.c:4\n    inside free")
	})
}

func TestAbortSaysWhy(t *testing.T) {
	l := open(t, "strict", testkit.C(t, `#include <assert.h>
		#include <stdlib.h>
		#include <string.h>
		void asserts(int n) { assert(n < 0); }
		void copies(int n) { static char from[64]; char to[8]; memcpy(to, from, n); __asm__ volatile("" : : "r"(to) : "memory"); }
		void smashes(int n) { volatile char to[8], *volatile p = to; while (n--) p[n] = 1; }
		void aborts(void) { abort(); }`, "-O2", "-D_FORTIFY_SOURCE=2", "-fstack-protector-strong", "-fstack-clash-protection"))
	for _, c := range [][2]string{
		{"asserts", ": Assertion `n < 0' failed"}, {"copies", ": buffer overflow detected"}, {"smashes", ": stack smashing detected"}, {"aborts", ""},
	} {
		_, err := l.call(c[0], 16)
		if want := "SIGABRT in " + c[0] + c[1]; fmt.Sprint(err) != want {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}

func TestFatalCXXFaultsAreExplained(t *testing.T) {
	built := testkit.CXX(t, `#include <stdexcept>
		#include <thread>
		static struct Worker { std::thread t; ~Worker() {} } worker;
		extern "C" void leave_thread() { worker.t = std::thread([] {}); }
		extern "C" void throw_on_thread() { std::thread([] { throw std::runtime_error("boom"); }).join(); }`, "-g", "-O2")
	t.Run("not joined", func(t *testing.T) {
		wantDeath(t, func() {
			l := open(t, "hasty", built)
			l.call("leave_thread")
			l.Close()
		}, `crashed inside plugin "hasty"`, ": std::terminate in ", "std::thread is destroyed without being joined", "~Worker() at lib.cpp:3\n    inside std::thread::~thread()")
	})
	t.Run("uncaught", func(t *testing.T) {
		wantDeath(t, func() { open(t, "hasty", built).call("throw_on_thread") },
			`crashed inside plugin "hasty": uncaught C++ exception`, ": std::runtime_error: boom; the process must stop", "lib.cpp:5")
	})
}

func TestPauseIsNoHang(t *testing.T) {
	t.Parallel()
	l := testkit.C(t, `
		#include <signal.h>
		#include <unistd.h>
		void stand_still(void) {
			int parent = getpid();
			usleep(600000);
			if (fork() == 0) { kill(parent, SIGSTOP); sleep(4); kill(parent, SIGCONT); _exit(0); }
			for (int i = 0; i < 60; i++) usleep(10000);
		}`)
	if output := inChild(t, func() { open(t, "paused", l).get("stand_still") }); strings.Contains(output, "hung") {
		t.Error(output)
	}
}
