// Package testkit builds the real shared libraries that tests load, for the
// platform under test: natively, under Wine, or under qemu-user.
//
// Builds are cached by content across runs. The paths returned are shared and
// must not be changed; [Install] makes a copy that a test may overwrite.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Root returns the folder that holds the repository's go.mod.
func Root() string { return root }

var root = findRoot()

func findRoot() string {
	dir, err := os.Getwd()
	for err == nil && dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Include returns the folder of the C SDK's headers.
func Include() string { return filepath.Join(root, "sdk", "c", "include") }

// Ext returns the platform's suffix for a shared library, with its dot.
func Ext() string {
	if runtime.GOOS == "windows" {
		return ".dll"
	}
	return ".so"
}

// Need skips the test unless the build machine has the named program.
func Need(t testing.TB, tool string) {
	t.Helper()
	found, known := tools.Load(tool)
	if !known {
		_, err := runTool("", "sh", "-c", `command -v "$0"`, tool)
		found = err == nil
		tools.Store(tool, found)
	}
	SkipWithout(t, tool, found.(bool))
}

var tools sync.Map

// SkipWithout skips the test unless found, naming what must be installed. It is
// for needs that are not programs, such as a library.
func SkipWithout(t testing.TB, name string, found bool) {
	t.Helper()
	if !found {
		t.Skipf("needs %s", name)
	}
}

// Install copies the file at from to the path to, creating its folder, and returns to.
func Install(t testing.TB, from, to string) string {
	t.Helper()
	data, err := os.ReadFile(from)
	check(t, err)
	check(t, os.MkdirAll(filepath.Dir(to), 0o755))
	check(t, os.WriteFile(to, data, 0o755))
	return to
}

var emulator = strings.Fields(os.Getenv("ABIKIT_TEST_EXEC"))

// Command is [exec.Command] for a program built for the platform under test. It
// goes through the emulator named by ABIKIT_TEST_EXEC, if there is one.
func Command(program string, args ...string) *exec.Cmd {
	argv := slices.Concat(emulator, []string{program}, args)
	return exec.Command(argv[0], argv[1:]...)
}

// InChild runs body in a new process of the current test, for what ends or
// permanently changes a process. It returns the child's output and its failure.
// Code before the call runs in both processes.
func InChild(t *testing.T, body func()) (output string, err error) {
	t.Helper()
	const marker = "ABIKIT_TEST_CHILD"
	if os.Getenv(marker) == t.Name() {
		body()
		t.SkipNow() // The rest of the test is the parent's.
	}
	self, err := os.Executable()
	check(t, err)
	cmd := Command(self, "-test.timeout=2m", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	cmd.Env = append(os.Environ(), marker+"="+t.Name())
	cmd.Env = append(cmd.Env, "GOTMPDIR="+t.TempDir()) // The home of t.TempDir: a child that dies cleans nothing up.
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Emulated reports whether the test runs under an emulator.
func Emulated() bool { return len(emulator) > 0 }

// Long skips a test that takes long, unless the run is a full one.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("takes long: run make test FULL=1")
	}
}

// Rounds returns how often a test repeats itself: n, or a twentieth of that in a
// short run and under the emulator, where loading a library is slow.
func Rounds(n int) int {
	if Emulated() || testing.Short() {
		return max(1, n/20)
	}
	return n
}

// LiveHeap returns how many bytes of the Go heap are in use. It collects twice,
// since what lies in a sync.Pool outlasts one collection.
func LiveHeap() int {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
