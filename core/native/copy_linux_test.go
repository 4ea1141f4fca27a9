//go:build amd64 || arm64

package native_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"abikit/core/native"
	"abikit/internal/testkit"
)

func TestPluginsLoadFromAFullDisk(t *testing.T) {
	dep, name, flags := dependency(t, "int dep(void) { return 42; }")
	built := testkit.C(t, "int dep(void); int f(int *p) { return p ? *p : dep(); }", append(flags, "-g")...)
	testkit.OnSmallDisk(t, func(dir string) { loadFromFullDisk(t, dir, built, dep, name) })
}

func loadFromFullDisk(t *testing.T, dir, built, dep, name string) {
	elsewhere := t.TempDir()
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
