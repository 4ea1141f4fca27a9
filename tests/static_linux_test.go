package tests

import (
	"debug/elf"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"abikit/internal/atomicfile"
	"abikit/internal/testkit"
)

// A small CI image has no glibc. abigen must need none, and review there as ru does.
func TestReviewWithoutLibc(t *testing.T) {
	root := t.TempDir()
	program, err := elf.Open(testkit.Install(t, testkit.Program(t, "abigen"), filepath.Join(root, "abigen")))
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	if program.Section(".interp") != nil {
		t.Fatal("abigen is linked dynamically")
	}

	testkit.SkipWithout(t, "the right to chroot, with no emulator", os.Geteuid() == 0 && !testkit.Emulated())
	for name, text := range map[string]string{"old/api.h": "int f(int);", "new/api.h": "int f(double);"} {
		if err := atomicfile.Write(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	cmd := testkit.Command("/abigen", "abi", "diff", "old", "new")
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Chroot: root}
	out, err := cmd.CombinedOutput()
	testkit.SkipWithout(t, "the right to chroot", !os.IsPermission(err))
	if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), "verdict: breaking") {
		t.Errorf("alone in a file system, the review gave %v:\n%s", err, out)
	}
}
