//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"abikit/core/native"
	"abikit/internal/testkit"
)

func version(t *testing.T, n int) string {
	return testkit.C(t, fmt.Sprintf("#include <stdlib.h>\nint version(void) { return %d + !!getenv(\"ABIKIT_UNSET\"); }", n))
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	var got []string
	for _, e := range must(os.ReadDir(dir)) {
		got = append(got, e.Name())
	}
	if !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestOverwritingALoadedFileIsHarmless(t *testing.T) {
	path := testkit.Install(t, version(t, 1), filepath.Join(t.TempDir(), "плагины é", "p"+testkit.Ext()))
	old := library{must(native.Open("p", path, "version"))}
	testkit.Install(t, version(t, 2), path)
	fresh := library{must(native.Open("p", path, "version"))}
	if a, b := must(old.call("version")), must(fresh.call("version")); int32(a) != 1 || int32(b) != 2 {
		t.Errorf("the versions are %d and %d", a, b)
	}
	fn := old.fn("version")
	if native.ImageAt(fn) != old.Library {
		t.Error("the old image is not recognised")
	}
	if pinned := old.Close() + fresh.Close() + old.Close(); pinned != "" || native.ImageAt(fn) != nil {
		t.Errorf("still mapped: %s", pinned)
	}
	if _, found := old.Lookup("version"); found {
		t.Error("a closed library has symbols")
	}
	wantFiles(t, filepath.Dir(path), filepath.Base(path))
}

func TestDependencyBesideThePlugin(t *testing.T) {
	dep, name, flags := dependency(t, "int dep(void) { return 42; }")
	path := install(t, "p", testkit.C(t, "int dep(void); int f(void) { return dep(); }", flags...))
	if _, err := native.Open("p", path); err == nil || !strings.Contains(err.Error(), name) {
		t.Errorf("without the dependency: %v", err)
	}
	testkit.Install(t, dep, filepath.Join(filepath.Dir(path), name))
	l := library{must(native.Open("p", path))}
	defer l.Close()
	if got := must(l.call("f")); int32(got) != 42 {
		t.Errorf("got %d", got)
	}
}

func TestMathsNeedNotBeLinked(t *testing.T) {
	l := open(t, "p", testkit.C(t, "#include <math.h>\nint side(int volume) { return lround(cbrt(volume)); }"))
	if got := must(l.call("side", 27)); int32(got) != 3 {
		t.Errorf("got %d", got)
	}
}

func TestLibrariesOfOneName(t *testing.T) {
	const plugin = "int dep(void); int f(void) { return dep(); }"
	path := installWith(t, "first", plugin, "int dep(void) { return 1; }")
	first := must(native.Open("first", path))
	twin := must(native.Open("twin", installWith(t, "twin", plugin, "int dep(void) { return 1; }")))
	must(native.Open("first", path)).Close() // as a reload does

	other := installWith(t, "other", plugin, "int dep(void) { return 2; }")
	if _, err := native.Open("other", other); err == nil || !strings.Contains(err.Error(), `plugin "first" has loaded a different`) {
		t.Errorf("with another library of that name: %v", err)
	}
	if runtime.GOOS != "windows" { // which lets nobody replace it
		rebuilt, name, _ := dependency(t, "int dep(void) { return 3; }")
		must(0, os.Remove(filepath.Join(filepath.Dir(path), name)))
		testkit.Install(t, rebuilt, filepath.Join(filepath.Dir(path), name))
		if _, err := native.Open("first", path); err == nil || !strings.Contains(err.Error(), "has changed since") {
			t.Errorf("with a new build of the library: %v", err)
		}
	}
	next := must(native.Stage(other))
	defer next.Discard()
	if first.Blocks(next) {
		t.Error("closing one of two users is said to make room")
	}
	twin.Close()
	if !first.Blocks(next) {
		t.Error("closing the last user is not said to make room")
	}
	first.Close()
	l := library{must(native.Open("other", other))}
	defer l.Close()
	if got := l.get("f"); got != 2 {
		t.Errorf("alone, it got library %d", got)
	}
}

func TestBadFilesAreRefusedAndLeaveNothing(t *testing.T) {
	good := must(os.ReadFile(version(t, 1)))
	foreign := slices.Clone(good)
	if runtime.GOOS == "windows" {
		header := int(foreign[0x3C])
		foreign[header+4], foreign[header+5] = 0x64, 0xAA
	} else {
		foreign[18] = 243 // RISC-V
	}
	for name, c := range map[string]struct {
		content []byte
		want    string
	}{
		"empty":        {nil, "the file is empty"},
		"text":         {[]byte("hello\n"), "not a shared library"},
		"header only":  {good[:40], "incomplete"},
		"half written": {good[:len(good)/2], "incomplete"},
		"nearly whole": {good[:len(good)-10], "incomplete"},
		"preallocated": {append(slices.Clone(good[:1024]), make([]byte, len(good)-1024)...), "incomplete"},
		"foreign":      {foreign, "but this host is " + runtime.GOOS + "/" + runtime.GOARCH},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "p")
		must(0, os.WriteFile(path, c.content, 0o644))
		if _, err := native.Open("p", path); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
		wantFiles(t, dir, "p")
	}
	if _, err := native.Open("p", t.TempDir()); err == nil || err.Error() != "not a regular file" {
		t.Errorf("a folder: %v", err)
	}
	if _, err := native.Open("p", filepath.Join(t.TempDir(), "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("no file: %v", err)
	}
}

func TestMissingExportIsRefusedBeforeAnyCodeRuns(t *testing.T) {
	built := testkit.C(t, "void load(void) {} __attribute__((constructor)) static void f(void) { __builtin_trap(); }")
	_, err := native.Open("p", install(t, "p", built), "load", "unload")
	if missing, ok := errors.AsType[*native.MissingExportError](err); !ok || missing.Name != "unload" {
		t.Errorf("got %v", err)
	}
}

func TestInspect(t *testing.T) {
	f := must(native.Inspect(version(t, 1)))
	getenv := slices.IndexFunc(f.Imports, func(i native.Import) bool { return i.Name == "getenv" })
	if !slices.Equal(f.Exports, []string{"version"}) || f.Go || f.Pinned != "" || getenv < 0 || !slices.Contains(f.Needs, f.Imports[getenv].Library) {
		t.Errorf("got %+v", f)
	}
}

func TestCopiesOfEndedProcessesAreRemoved(t *testing.T) {
	path := install(t, "p", version(t, 1))
	orphan := filepath.Join(filepath.Dir(path), ".reload-1-p.so.99999992")
	inUse := filepath.Join(filepath.Dir(path), fmt.Sprint(".reload-2-p.so.", os.Getpid()))
	testkit.Install(t, path, orphan)
	testkit.Install(t, path, inUse)
	ofLastRun := testkit.Install(t, path, filepath.Join(filepath.Dir(path), fmt.Sprint(".reload-3-p.so.", os.Getpid())))
	must(0, os.Chtimes(ofLastRun, time.Time{}, time.Now().Add(-24*time.Hour)))
	if !native.IsPrivateCopy(orphan) || native.IsPrivateCopy(path) {
		t.Error("IsPrivateCopy is wrong")
	}
	must(native.Stage(path)).Discard()
	wantFiles(t, filepath.Dir(path), filepath.Base(inUse), filepath.Base(path))
}
