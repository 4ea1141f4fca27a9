package check

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"abikit/core/native"
	"abikit/internal/testkit"
)

// onlyEntryPoints returns the flag that makes every other symbol local.
func onlyEntryPoints(t *testing.T) string {
	path, err := filepath.Abs(filepath.Join("testdata", "exports.map"))
	must(t, err)
	return "-Wl,--version-script=" + path
}

func TestELFLibraries(t *testing.T) {
	const strings = `#include <string>
		static int load(void) { try { std::stoi(std::string("x")); } catch (...) { return 0; } return 1; }`
	static := []string{"-static-libstdc++", "-static-libgcc", "-fno-gnu-unique", onlyEntryPoints(t)}
	for name, c := range map[string]struct {
		source  string
		flags   []string
		verdict Verdict
		want    []string
	}{
		"C++ with its runtime linked in": {strings, static, Pass, nil},
		"C++ with the shared runtime":    {strings, static[2:], Pass, []string{"shared-runtime: GLIBCXX_3.4"}},
		"nodelete":                       {harmless, []string{"-Wl,-z,nodelete"}, Fail, []string{"pinned: -z nodelete"}},
		"a unique symbol": {
			`#pragma GCC visibility push(default)
			inline std::size_t counter;
			static int load(void) { return counter++ > 9; }`, []string{"-include", "cstddef"},
			Fail, []string{"extra-export: counter", "pinned: STB_GNU_UNIQUE symbol counter"}},
		"a thread_local on the game thread": {
			`#include <string>
			static int load(void) { thread_local std::string last; last += "x"; return 0; }`, static,
			Fail, []string{"still-mapped: thread_local", "may-pin"}},
		"a std::thread that is never joined": {
			`#include <thread>
			static std::thread worker;
			static int load(void) { worker = std::thread([] { pause(); }); return 0; }`, static,
			Fail, []string{"thread-left: std::thread"}},
		"an import from the host": {
			`int engine_frame(void); static int load(void) { return engine_frame(); }`, nil,
			Fail, []string{"host-import: supply engine_frame"}},
		"a crash in a constructor": {
			harmless + `__attribute__((constructor)) static void early(void) { SEGFAULT; }`, nil,
			Fail, []string{"crash: while loading"}},
		"a stack overflow on its own thread": {
			`static int deep(volatile char *p) { volatile char pad[256]; return deep(pad) + p[0]; }
			THREAD(work) { deep(""); return 0; } static int load(void) { join(start(work, 0)); return 0; }`, nil,
			Fail, []string{"crash: stack overflow in deep"}},
		"a signal that the guard cannot see": {
			`#include <signal.h>
			static int load(void) { return raise(SIGKILL); }`, nil,
			Fail, []string{"crash: the process died (signal: killed"}},
		"a call of _exit": {
			`static int load(void) { _exit(0); }`, nil,
			Fail, []string{"exited: while loading, by calling exit"}},
		"an exit that the guard cannot see": {
			`#include <sys/syscall.h>
			static int load(void) { return syscall(SYS_exit_group, 0); }`, nil,
			Fail, []string{"exited: while loading, with status 0"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, checkPath(t, readyUp(t, c.source, append([]string{recent}, c.flags...)...), Options{}), c.verdict, c.want...)
		})
	}
}

func TestDependenciesAreFoundFromTheCopy(t *testing.T) {
	t.Parallel()
	dependency := testkit.C(t, "int answer(void) { return 0; }", "-Wl,-soname,libanswer.so")
	built := readyUp(t, "int answer(void); static int load(void) { return answer(); }", recent, dependency, "-Wl,-rpath,$ORIGIN/../lib")
	root := t.TempDir()
	plugin := testkit.Install(t, built, filepath.Join(root, "plugins", "probe.so"))
	expect(t, checkPath(t, plugin, Options{}), Fail, "missing-dependency: libanswer.so")
	testkit.Install(t, dependency, filepath.Join(root, "lib", "libanswer.so"))
	expect(t, checkPath(t, plugin, Options{}), Pass)
}

func TestLibraryWithoutSectionHeaders(t *testing.T) {
	t.Parallel()
	path := readyUp(t, harmless, recent)
	file, err := os.ReadFile(path)
	must(t, err)
	clear(file[0x28:0x30]) // e_shoff
	clear(file[0x3c:0x40]) // e_shnum and e_shstrndx
	expect(t, checkPath(t, write(t, path, string(file)), Options{}), Pass, "unreadable-symbols")
}

func TestProcessesThatThePluginStartedAreEnded(t *testing.T) {
	t.Parallel()
	r := checkPath(t, readyUp(t, `static int load(void) {
		int child = fork();
		if (child == 0) sleep(60), _exit(0);
		SAY("child %d", child);
		return 1;
	}`), Options{})
	_, after, _ := strings.Cut(text(r), "child ")
	pid, err := strconv.Atoi(strings.Fields(after)[0])
	must(t, err)
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
		if errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) || strings.Contains(string(status), "zombie") {
			return
		}
	}
	t.Errorf("process %d lives on", pid)
}

func TestGlibcIsTheNewestVersionImported(t *testing.T) {
	c := &checker{Report: new(Report)}
	c.examineRuntimes(&native.File{Imports: []native.Import{
		{Name: "puts", Version: "GLIBC_2.4"}, {Name: "pthread_create", Version: "GLIBC_2.34"},
		{Name: "secret", Version: "GLIBC_PRIVATE"}, {Name: "dlopen", Version: "GLIBC_2.34"}, {Name: "memcpy", Version: "GLIBC_2.14"},
	}})
	expectText(t, c.Report, "glibc 2.34 or newer, for dlopen, pthread_create [new-glibc]")
}

func TestGoRuntimeIsANote(t *testing.T) {
	t.Parallel()
	root := filepath.Join(testkit.Root(), "sdk", "examples", "sco", "dice")
	dir := filepath.Dir(testkit.Install(t, filepath.Join(root, "plugin.ini"), filepath.Join(t.TempDir(), "dice", "plugin.ini")))
	testkit.Install(t, testkit.GoLibrary(t, root), filepath.Join(dir, "dice.dll"))
	expect(t, checkPath(t, dir, Options{}), Pass, "extra-export", "go-runtime")
}
