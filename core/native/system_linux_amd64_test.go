package native_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"abikit/internal/testkit"
)

// These tests use the machine's own programs and libraries, which are not there under an emulator.

func TestStepsInADebuggerAreNoHang(t *testing.T) {
	t.Parallel()
	const inDebugger = "ABIKIT_TEST_IN_DEBUGGER"
	built := testkit.C(t, "#include <unistd.h>\nvoid f(void) { for (int i = 0; i < 450; i++) usleep(10000); }")
	if os.Getenv(inDebugger) != "" {
		open(t, "stepped", built).get("f")
		return
	}
	testkit.Need(t, "gdb")
	gdb := exec.Command("gdb", "-batch", "-nx", "-readnever", "-ex", "handle SIGURG nostop noprint pass", "-ex", "run", "--args", os.Args[0], "-test.run=^"+t.Name()+"$")
	gdb.Env = append(os.Environ(), inDebugger+"=1")
	if output, _ := gdb.CombinedOutput(); !strings.Contains(string(output), "PASS") || strings.Contains(string(output), "hung") {
		t.Errorf("%s", output)
	}
}

func TestFaultInTheSystemsSQLiteEndsTheProcess(t *testing.T) {
	const path = "/usr/lib/x86_64-linux-gnu/libsqlite3.so.0"
	_, err := os.Stat(path)
	testkit.SkipWithout(t, "libsqlite3-0", err == nil)
	built := testkit.C(t, "void *sqlite3_malloc(int), sqlite3_free(void *); void f(void) { sqlite3_malloc(8); sqlite3_free((void *)0x1238); }", path)
	wantDeath(t, func() { open(t, "careless", built).call("f") }, `crashed inside plugin "careless"`, "inside sqlite3_free of libsqlite3.so.0", "may hold a lock")
}
