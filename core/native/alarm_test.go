//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"abikit/core/native"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

const stubborn = `#line 1 "stubborn.c"
	static __attribute__((noinline)) void spin(volatile int *go) { while (!*go) {} }
	void loops(volatile int *go) { spin(go); }
	void waits(volatile int *go) { pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock); }
	void naps(volatile int *go) { while (!*go) woken += usleep(20000) != 0; }
	void asks(volatile int *go) { while (!*go) host(0); }
	void hold(int (*fn)(int)) { pthread_mutex_lock(&lock); host = fn; }
	int release(void) { pthread_mutex_unlock(&lock); return woken; }
	void quick(void) {}
	void slow(void) { usleep(500000); }`

// The cases hang side by side, since each takes seconds.
func TestHangsAreReported(t *testing.T) {
	t.Parallel()
	l := open(t, "stubborn", testkit.C(t, "#include <pthread.h>\n#include <unistd.h>\n"+
		"static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; static int (*host)(int), woken;\n"+stubborn, "-g", "-O0"))
	builtIn, caller := module(t, "builtin"), calls(t)
	alarms := make(chan *native.Alarm, 100)
	for _, image := range []native.Image{l, builtIn, caller} {
		image.OnAlarm(func(a *native.Alarm) { alarms <- a })
	}
	lockThread(t)
	l.get("hold", export(hostModule(t), func(cabi.Word) cabi.Word { time.Sleep(20 * time.Millisecond); return 0 }))

	var released atomic.Bool
	sleepInGo := func(cabi.Word) cabi.Word {
		for !released.Load() {
			time.Sleep(10 * time.Millisecond)
		}
		return 0
	}
	goFlag := cabi.Word(hostModule(t).Alloc(4))
	nested := export(hostModule(t), func(cabi.Word) cabi.Word { return must(l.call("asks", goFlag)) })
	direct := cabi.Func(export(builtIn, sleepInGo))
	var stuck sync.WaitGroup
	stuck.Go(func() { dispatch(goFlag, noFault, l.fn("quick"), l.fn("loops")) })
	stuck.Go(func() { l.call("waits", goFlag) })
	stuck.Go(func() { l.call("naps", goFlag) })
	stuck.Go(func() { caller.call("apply", nested, 0) })
	stuck.Go(func() { call(direct, 0) })
	stuck.Go(func() { dispatch(0, noFault, slices.Repeat([]cabi.Func{l.fn("slow")}, 9)...) }) // Slow in sum, but none is hung.

	want := map[string]string{
		"loops": `^plugin "stubborn" may be hung during loops: no return after 3s in spin 1\nspin at stubborn.c:1\nloops at stubborn.c:2\n$`,
		"waits": `^plugin "stubborn" may be hung during waits: .*\nwaits at stubborn.c:3\n`,
		"naps":  `^plugin "stubborn" may be hung during naps: .*\nnaps at stubborn.c:4\n`,
		"asks":  `^plugin "stubborn" may be hung during asks: .*\nasks at stubborn.c:5\n`,
		"":      `(?s)^plugin "builtin" may be hung: .*time.Sleep.*TestHangsAreReported`,
	}
	for range len(want) {
		a := <-alarms
		got := fmt.Sprintf("%v %v\n%s", a, a.Value, a.Fault.Stack)
		if pattern, expected := want[a.Callback]; !expected || !regexp.MustCompile(pattern).MatchString(got) || a.Fault.Kind != native.Hang {
			t.Errorf("got\n%swant\n%s", got, pattern)
		}
		delete(want, a.Callback)
	}
	cabi.Store(cabi.Address(goFlag), int32(1))
	released.Store(true)
	woken := l.get("release")
	stuck.Wait()
	if woken != 0 && !testkit.Emulated() {
		t.Errorf("looking at the stack cut a sleep short %d times", woken)
	}
	if len(alarms) != 0 {
		t.Errorf("also heard: %v", <-alarms)
	}
}

func TestFatalFaultReachesTheHost(t *testing.T) {
	built := testkit.C(t, "#include <stdio.h>\nvoid f(void) { fwrite((void *)8, 1, 64, stdout); fflush(stdout); }", "-g")
	for name, stuck := range map[string]bool{"heard": false, "stuck": true} {
		t.Run(name, func(t *testing.T) {
			words := []string{`log: faulty 0 f "f at lib.c:2"`, `crashed inside plugin "faulty" during on_tick: ` + badAccess}
			if stuck {
				words = []string{`crashed inside plugin "faulty" during f: ` + badAccess, "f at lib.c:2"}
			}
			wantDeath(t, func() {
				l := open(t, "faulty", built)
				l.OnAlarm(func(a *native.Alarm) {
					if stuck {
						select {}
					}
					lead, _, _ := strings.Cut(a.Fault.Stack, "\n")
					fmt.Printf("log: %s %v %s %q\n", a.Plugin, a.Value, a.Callback, lead)
					a.Callback = "on_tick"
				})
				dispatch(0, noFault, l.fn("f"))
			}, words...)
		})
	}
}

func TestEndingTheHostsThreadOrProcessIsExplained(t *testing.T) {
	source := "#include <stdlib.h>\n#include <pthread.h>\n#define END pthread_exit(0)\n"
	if runtime.GOOS == "windows" {
		source = "#include <stdlib.h>\n#include <windows.h>\n#define END ExitThread(0)\n"
	}
	built := testkit.C(t, source+"void end_thread(void) { END; }\nvoid end_process(void) { exit(0); }", "-g")
	t.Run("thread", func(t *testing.T) {
		wantDeath(t, func() { open(t, "quitter", built).call("end_thread") },
			`plugin "quitter" during end_thread: thread exit in end_thread`, "it ended the thread that called it", "end_thread at lib.c:4")
	})
	t.Run("process", func(t *testing.T) {
		wantDeath(t, func() { open(t, "quitter", built).call("end_process") },
			`plugin "quitter" during end_process: exit in end_process`, native.CalledExit, "end_process at lib.c:5")
	})
}

func TestTerminateIsToldFromAnException(t *testing.T) {
	l := open(t, "hasty", testkit.CXX(t, "#include <exception>\nextern \"C\" void f() { std::terminate(); }"))
	_, err := l.call("f")
	wantFault(t, err, native.Terminate, l.Library)
}

func TestReportLeadsWithThePluginsOwnLine(t *testing.T) {
	const source = `#include <map>
		#include <memory>
		#include <string>
		#include <vector>
		#line 1 "game.cpp"
		static volatile int n = 5;
		static inline int pick(std::vector<int> &v) { return v.at(n); }
		extern "C" int vector_at() { std::vector<int> v(2); return pick(v); }
		extern "C" int map_at() { static std::map<int, int> m; return m.at(+n); }
		extern "C" int null_string() { std::string *volatile s = nullptr; return s->size(); }
		extern "C" int bad_number() { return std::stoi(std::string(n, 'x')); }`
	for _, level := range []string{"-O0", "-O2"} {
		l := open(t, "game", testkit.CXX(t, source, level, "-g"))
		for fn, want := range map[string]string{
			"vector_at":   `^pick\S*.* at game.cpp:2\n  inside std::vector<.*>::at\(.* at stl_vector.h:\d+\n(  inside .*\n)+vector_at at game.cpp:3\n$`,
			"map_at":      `^map_at at game.cpp:4\n  inside std::map<`,
			"null_string": `^null_string at game.cpp:5\n`,
			"bad_number":  `^bad_number at game.cpp:6\n  inside std::.*stoi\(`,
		} {
			_, err := l.call(fn)
			if f := err.(*native.Fault); !regexp.MustCompile(want).MatchString(f.Stack) || !strings.HasPrefix(f.Stack, f.Symbol+" at ") {
				t.Errorf("%s at %s: %v\n%s", fn, level, f, f.Stack)
			}
		}
	}
}

func TestStackOverflowOnAPluginsOwnThreadIsExplained(t *testing.T) {
	const recursion = `#line 1 "deep.c"
		static int (*volatile host)(int);
		static int dive(int n) { volatile int room[64] = {n}; if (host) host(n); return dive(n + 1) + room[0]; }
		static void *work(void *unused) { dive(0); return 0; }
	`
	const startAndJoin = "pthread_t t; pthread_create(&t, 0, work, 0); pthread_join(t, 0);"
	inC := "#include <pthread.h>\n" + recursion + "void f(int (*fn)(int)) { host = fn; " + startAndJoin + " }"
	inCXX := "#include <thread>\n" + recursion + `extern "C" void f() { std::thread(work, nullptr).join(); }`
	cases := map[string]func(t *testing.T) (path string){
		"pthread": func(t *testing.T) string { return install(t, "deep", testkit.C(t, inC, "-g", "-O0")) },
	}
	cases["calling the host"] = cases["pthread"]
	if runtime.GOOS == "linux" {
		cases["std::thread"] = func(t *testing.T) string { return install(t, "deep", testkit.CXX(t, inCXX, "-g", "-O0")) }
		cases["constructor"] = func(t *testing.T) string {
			return install(t, "deep", testkit.C(t, "#include <pthread.h>\n#include <semaphore.h>\n#include <signal.h>\n"+recursion+`
				static pthread_t t; static sem_t go;
				static void *later(void *unused) { sem_wait(&go); return work(0); }
				__attribute__((constructor)) static void start(void) {
					sigset_t all; sigfillset(&all); pthread_sigmask(SIG_BLOCK, &all, 0);
					sem_init(&go, 0, 0); pthread_create(&t, 0, later, 0);
				}
				void f(void) { sem_post(&go); pthread_join(t, 0); }`, "-g", "-O0"))
		}
		cases["dependency"] = func(t *testing.T) string {
			dep := testkit.C(t, "#include <pthread.h>\nvoid run(void *(*work)(void *)) { "+startAndJoin+" }", "-Wl,-soname,libpool.so,-z,now,-z,relro")
			path := install(t, "deep", testkit.C(t, recursion+"void run(void *(*)(void *)); void f(void) { run(work); }", "-g", "-O0", "-Wl,-rpath,$ORIGIN", dep))
			testkit.Install(t, dep, filepath.Join(filepath.Dir(path), "libpool.so"))
			return path
		}
	}
	for name, build := range cases {
		t.Run(name, func(t *testing.T) {
			path := build(t)
			wantDeath(t, func() {
				var host cabi.Word
				if name == "calling the host" {
					host = export(hostModule(t), identity)
				}
				library{must(native.Open("deep", path))}.call("f", host)
			}, `crashed inside plugin "deep": stack overflow in dive`, "outside any call from the host", " at deep.c:2")
		})
	}
}
