//go:build amd64 || arm64

package native_test

import (
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"abikit/core/native"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

func TestLocaleOfAThreadStaysWithItsPlugin(t *testing.T) {
	lockThread(t)
	locale := text(t, testkit.CommaLocale(t))
	plain := open(t, "plain", testkit.C(t, printer))
	l := open(t, "german", testkit.C(t, printer+`
		#include <locale.h>
		#include <pthread.h>
		int use(const char *name) { uselocale(newlocale(LC_ALL_MASK, name, 0)); return point(); }
		static void *set(void *name) { return setlocale(LC_ALL, name); }
		int set_from_thread(void *name, int (*then)(int)) {
			pthread_t t; void *done;
			pthread_create(&t, 0, set, name); pthread_join(t, &done);
			return done ? then(0) : 0;
		}`))
	nested := export(hostModule(t), func(cabi.Word) cabi.Word { return cabi.Word(plain.get("point")) })
	got := string([]rune{rune(l.get("use", locale)), rune(plain.get("point")), rune(l.get("set_from_thread", locale, nested))})
	if got != ",.." {
		t.Errorf("the decimal points are %q", got)
	}
}

func TestLibraryThatAPluginOpensChangesNobodyElse(t *testing.T) {
	lockThread(t)
	opened := testkit.C(t, `#include <locale.h>
		__attribute__((constructor)) static void f(void) { setlocale(LC_ALL, "`+testkit.CommaLocale(t)+`"); }`)
	plain := open(t, "plain", testkit.C(t, printer))
	opener := open(t, "opener", testkit.C(t, printer+`
		#include <dlfcn.h>
		int f(const char *path) { dlclose(dlopen(path, RTLD_NOW)); return point(); }`))
	if got := string([]rune{rune(opener.get("f", text(t, opened))), rune(plain.get("point"))}); got != ",." {
		t.Errorf("the decimal points are %q", got)
	}
}

func TestEachPluginKeepsItsCXXSettings(t *testing.T) {
	const probe = `
		#include <cstdio>
		#include <cstdlib>
		#include <exception>
		#include <sstream>
		extern "C" int state() {
			std::ostringstream stream; stream << 2.5;
			char text[16]; snprintf(text, sizeof text, "%.1f", 2.5);
			return 1000 * (stream.str() == "2,5") + 100 * (text[1] == ',') +
				10 * (std::get_terminate() != __gnu_cxx::__verbose_terminate_handler) + !!std::get_new_handler();
		}`
	plainBuild, locale := testkit.CXX(t, probe), testkit.CommaLocale(t)
	setterBuild := testkit.CXX(t, probe+`
		static void quit() { _Exit(3); }
		__attribute__((constructor)) static void start() { std::set_terminate(quit); }
		extern "C" void set(const char *name) { std::locale::global(std::locale(name)); std::set_new_handler(quit); }
		extern "C" int call(int (*fn)(int)) { return fn(0); }`)
	inChild(t, func() { // so that the first load brings the C++ runtime
		lockThread(t)
		setter, plain := open(t, "setter", setterBuild), open(t, "plain", plainBuild)
		nested := export(hostModule(t), func(cabi.Word) cabi.Word { return cabi.Word(plain.get("state")) })
		got := []int{setter.get("state"), plain.get("state")}
		setter.get("set", text(t, locale))
		got = append(got, plain.get("state"), setter.get("call", nested), setter.get("state"))
		setter.Close()
		got = append(got, plain.get("state"))
		if want := []int{10, 0, 0, 0, 1111, 0}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestTheCLibraryKeepsNoMemoryOfAnUnloadedPlugin(t *testing.T) {
	built := testkit.C(t, `
		#include <stdio.h>
		#include <stdlib.h>
		static char buffer[4096], entry[] = "LENT=kept";
		void lend(void) { putenv(entry); setvbuf(stdout, buffer, _IOFBF, sizeof buffer); printf("<written "); }
		void use(void) { printf("and %s>", getenv("LENT")); fflush(stdout); }`)
	output := inChild(t, func() {
		lender, other := open(t, "lender", built), open(t, "other", built)
		lender.get("lend")
		lender.Close()
		other.get("use")
	})
	if !strings.Contains(output, "<written and kept>") {
		t.Error(output)
	}
}

func TestUmaskComesBack(t *testing.T) {
	before := syscall.Umask(0o022)
	defer syscall.Umask(before)
	open(t, "lax", testkit.C(t, "#include <sys/stat.h>\nvoid f(void) { umask(0); }")).get("f")
	if now := syscall.Umask(0o022); now != 0o022 {
		t.Errorf("it is %#o", now)
	}
}

const signalUser = `
	#include <setjmp.h>
	#include <signal.h>
	#include <stdlib.h>
	#include <sys/time.h>
	#include <unistd.h>
	static sigjmp_buf probing;
	static struct sigaction old;
	static volatile int alarms;
	static void recover(int s) { siglongjmp(probing, 1); }
	static void step_aside(int s) { sigaction(SIGSEGV, &old, 0); }
	static void count(int s) { alarms++; }
	void take_faults(void) { signal(SIGSEGV, recover); signal(SIGABRT, SIG_DFL); signal(SIGURG, SIG_IGN); }
	void report_faults(void) { struct sigaction a = {.sa_handler = step_aside}; sigaction(SIGSEGV, &a, &old); }
	int probe(void) { return sigsetjmp(probing, 1) ? 7 : *(volatile int *)8; }
	void crash(void) { *(volatile int *)8 = 1; }
	void block_all(void) { sigset_t all; sigfillset(&all); sigprocmask(SIG_BLOCK, &all, 0); }
	void drop_stack(void) { stack_t none = {.ss_flags = SS_DISABLE}; sigaltstack(&none, 0); }
	void start_timer(void) { struct itimerval t = {{0, 1000}, {0, 1000}}; signal(SIGALRM, count); setitimer(ITIMER_REAL, &t, 0); }
	int alarm_count(void) { return alarms; }
	int on_signal_stack(void) { struct sigaction a; sigaction(SIGALRM, 0, &a); return !!(a.sa_flags & SA_ONSTACK); }`

func TestNoPluginTakesTheGuardAway(t *testing.T) {
	built := testkit.C(t, signalUser)
	for _, fn := range []string{"take_faults", "block_all", "drop_stack"} {
		t.Run(fn, func(t *testing.T) {
			inChild(t, func() {
				lockThread(t)
				other := faults(t)
				open(t, "meddler", built).get(fn)
				for fn, kind := range map[string]native.FaultKind{"write_wild": native.Crash, "call_abort": native.Crash, "recurse": native.StackOverflow} {
					_, err := other.call(fn, 0)
					wantFault(t, err, kind, other.Library)
				}
				if recoverFromNil(0) != 1 {
					t.Error("Go did not recover")
				}
			})
		})
	}
}

func TestAPluginsHandlerGetsItsOwnFaults(t *testing.T) {
	inChild(t, func() {
		l := open(t, "prober", testkit.C(t, signalUser))
		l.get("take_faults")
		for range 2 {
			if got := l.get("probe"); got != 7 {
				t.Errorf("its probe gave %d", got)
			}
		}
		reporter := open(t, "reporter", testkit.C(t, signalUser))
		reporter.get("report_faults")
		_, err := reporter.call("crash")
		wantFault(t, err, native.Crash, reporter.Library)
		if got := l.get("probe"); got != 7 {
			t.Errorf("after another's crash, its probe gave %d", got)
		}
	})
}

func TestHandlersAndTimersGoWithTheirPlugin(t *testing.T) {
	for name, end := range map[string]func(*native.Library){"closed": func(l *native.Library) { l.Close() }, "abandoned": (*native.Library).Abandon} {
		t.Run(name, func(t *testing.T) {
			inChild(t, func() {
				l := open(t, "ticker", testkit.C(t, signalUser))
				l.get("start_timer")
				for l.get("alarm_count") < 3 {
					time.Sleep(time.Millisecond)
				}
				if l.get("on_signal_stack") != 1 {
					t.Error("its handler would run on a goroutine's stack")
				}
				end(l.Library)
				heard := make(chan os.Signal, 100)
				signal.Notify(heard, syscall.SIGALRM)
				syscall.Kill(os.Getpid(), syscall.SIGALRM)
				<-heard
				time.Sleep(50 * time.Millisecond)
				if len(heard) > 1 { // One may have been on its way.
					t.Errorf("its timer has fired %d more times", len(heard))
				}
			})
		})
	}
}

func TestFailedWriteIsAnErrorOnEveryThread(t *testing.T) {
	built := testkit.C(t, `
		#include <errno.h>
		#include <pthread.h>
		#include <stdio.h>
		#include <sys/resource.h>
		#include <unistd.h>
		static void *write_to(void *fd) { return (void *)(long)(write((long)fd, "xy", 2) < 0 ? errno : 0); }
		static int on_both(long fd, int want) {
			pthread_t t; void *got;
			pthread_create(&t, 0, write_to, (void *)fd); pthread_join(t, &got);
			return ((long)got == want) + ((long)write_to((void *)fd) == want);
		}
		int closed_pipe(void) { int ends[2]; pipe(ends); close(ends[0]); return on_both(ends[1], EPIPE); }
		int file_limit(void) {
			struct rlimit old, none; getrlimit(RLIMIT_FSIZE, &old); none = old; none.rlim_cur = 0;
			setrlimit(RLIMIT_FSIZE, &none); int n = on_both(fileno(tmpfile()), EFBIG); setrlimit(RLIMIT_FSIZE, &old);
			return n;
		}`)
	inChild(t, func() {
		l := open(t, "writer", built)
		if pipe, file := l.get("closed_pipe"), l.get("file_limit"); pipe != 2 || file != 2 {
			t.Errorf("of two threads, %d got EPIPE and %d EFBIG", pipe, file)
		}
	})
}

func TestForkedChildNeverBecomesAHost(t *testing.T) {
	built := testkit.C(t, `
		#include <signal.h>
		#include <stdlib.h>
		#include <sys/wait.h>
		#include <unistd.h>
		static int status;
		static int child(void) { int pid = fork(); if (pid) waitpid(pid, &status, 0); return !pid; }
		void returns(void) { child(); }
		void crashes(void) { if (child()) *(volatile int *)8 = 1; }
		void aborts(void) { if (child()) abort(); }
		void is_terminated(void) { if (child()) { raise(SIGTERM); _exit(0); } }
		void calls_host(int (*fn)(int)) { if (child()) _exit(fn(0) % 256); }
		void mark(void) { write(1, "<next>", 6); }
		int ending(void) { return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status); }`)
	cases := map[string]int{
		"returns": 1, "crashes": -int(syscall.SIGSEGV), "aborts": -int(syscall.SIGABRT), "is_terminated": -int(syscall.SIGTERM), "calls_host": onPanic % 256,
	}
	output := inChild(t, func() {
		must(0, syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}))
		l := open(t, "forker", built)
		for fn, want := range cases {
			dispatch(export(hostModule(t), identity), noFault, l.fn(fn), l.fn("mark"))
			if got := l.get("ending"); got != want {
				t.Errorf("a child that %s ended with %d, want %d", fn, got, want)
			}
		}
	})
	if got := strings.Count(output, "<next>"); got != len(cases) {
		t.Errorf("the next callback ran %d times in %d dispatches", got, len(cases))
	}
}

func TestFaultWithAStreamLockedEndsTheProcess(t *testing.T) {
	built := testkit.C(t, "#include <stdio.h>\nvoid f(void) { flockfile(stdout); *(volatile int *)8 = 1; }")
	wantDeath(t, func() { open(t, "locker", built).call("f") }, `crashed inside plugin "locker"`, "it had locked a standard stream")
}

func TestThreadKnowsTheStackThatItRunsOn(t *testing.T) {
	l := open(t, "collector", testkit.C(t, `
		#define _GNU_SOURCE
		#include <pthread.h>
		long on_own_stack(void) {
			pthread_attr_t a; void *start; size_t size;
			pthread_getattr_np(pthread_self(), &a); pthread_attr_getstack(&a, &start, &size); pthread_attr_destroy(&a);
			return (size_t)((char *)&a - (char *)start) < size;
		}
		long around(long (*fn)(long)) { return fn(0) + on_own_stack(); }`))
	check := export(hostModule(t), func(cabi.Word) cabi.Word { return must(l.call("on_own_stack")) })
	if got := l.get("around", check); got != 2 {
		t.Errorf("%d of 2 on the host's thread", got)
	}
	if got := calls(t).get("repeat_on_threads", check, 1, 8); got != 8 {
		t.Errorf("%d of 8 on a plugin's threads", got)
	}
}

func TestEndedThreadsGiveTheirStacksBack(t *testing.T) {
	l := calls(t)
	back := export(hostModule(t), func(cabi.Word) cabi.Word { return must(l.call("add", 0, 1)) })
	mappings := func() int {
		for range 100 {
			l.get("repeat_on_threads", back, 1, 1)
		}
		return strings.Count(string(must(os.ReadFile("/proc/self/maps"))), "\n")
	}
	if before, after := mappings(), mappings(); after > before+50 {
		t.Errorf("100 threads made %d mappings %d", before, after)
	}
}

func TestFrameWiderThanTheGapEndsTheProcess(t *testing.T) {
	built := testkit.C(t, "void f(char near) { volatile char buf[(unsigned long)&near - 0x2000]; buf[0] = 1; }", "-fno-stack-clash-protection")
	wantDeath(t, func() { open(t, "greedy", built).call("f", 0) }, `crashed inside plugin "greedy"`, "may have run over other memory")
}
