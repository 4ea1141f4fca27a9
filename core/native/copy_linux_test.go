//go:build amd64 || arm64

package native_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"abikit/core/native"
	"abikit/internal/testkit"
)

// The test mounts a small file system where only it can see it.
func TestPluginsLoadFromAFullDisk(t *testing.T) {
	dep, name, flags := dependency(t, "int dep(void) { return 42; }")
	built := testkit.C(t, "int dep(void); int f(int *p) { return p ? *p : dep(); }", append(flags, "-g")...)
	if output := inChild(t, func() { loadFromFullDisk(t, built, dep, name) }); strings.Contains(output, cannotMount) {
		t.Skip(output)
	}
}

const cannotMount = "cannot mount a small disk:"

func loadFromFullDisk(t *testing.T, built, dep, name string) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	runtime.LockOSThread() // for good, as it gets a mount table of its own
	err := syscall.Unshare(syscall.CLONE_NEWNS)
	if err == nil {
		err = syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, "")
	}
	if err == nil {
		err = syscall.Mount("", dir, "tmpfs", 0, "size=256k")
	}
	if err != nil {
		fmt.Println(cannotMount, err)
		return
	}
	defer syscall.Unmount(dir, syscall.MNT_DETACH)
	path := testkit.Install(t, built, filepath.Join(dir, "p.so"))
	testkit.Install(t, dep, filepath.Join(dir, name))
	if err := os.WriteFile(filepath.Join(dir, "z"), make([]byte, 1<<20), 0o644); !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
	for _, temp := range []string{elsewhere, dir} {
		t.Setenv("TMPDIR", temp)
		wantLoads(t, path)
		wantFiles(t, dir, name, "p.so", "z")
		wantFiles(t, elsewhere)
	}
}

func wantLoads(t *testing.T, path string) {
	first := library{must(native.Open("p", path))}
	again := library{must(must(first.Restage()).Open("p"))}
	_, err := again.call("f", 8)
	if f := wantFault(t, err, native.Crash, again.Library); first.get("f", 0) != 42 || f.Stack != "f at lib.c:1\n" {
		t.Errorf("got %d, and the stack\n%s", first.get("f", 0), f.Stack)
	}
	if pinned := first.Close() + again.Close(); pinned != "" {
		t.Error(pinned)
	}
}
