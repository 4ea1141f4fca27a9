package testkit

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// C compiles C source text into a shared library and returns its path. The
// SDK's headers are on the include path, and flags follow the source, so they
// may name libraries.
func C(t testing.TB, source string, flags ...string) string {
	t.Helper()
	return compile(t, "lib.c", []byte(source), flags, "-shared")
}

// CXX is like [C] for C++17.
func CXX(t testing.TB, source string, flags ...string) string {
	t.Helper()
	return compile(t, "lib.cpp", []byte(source), flags, "-shared")
}

// CProgram is like [C] for a program. Run it with [Command].
func CProgram(t testing.TB, source string, flags ...string) string {
	t.Helper()
	return compile(t, "main.c", []byte(source), flags, "-fPIE")
}

// CXXProgram is like [CProgram] for C++17.
func CXXProgram(t testing.TB, source string, flags ...string) string {
	t.Helper()
	return compile(t, "main.cpp", []byte(source), flags, "-fPIE")
}

// File is like [C] for a .c or .cpp file, which may include its neighbours.
func File(t testing.TB, path string, flags ...string) string {
	t.Helper()
	source, err := os.ReadFile(path)
	check(t, err)
	dir, err := filepath.Abs(filepath.Dir(path))
	check(t, err)
	return compile(t, filepath.Base(path), source, append([]string{"-I" + dir}, flags...), "-shared")
}

// GoLibrary builds the main package in dir with -buildmode=c-shared and returns
// the library's path. Go's own build cache keeps it quick.
func GoLibrary(t testing.TB, dir string, flags ...string) string {
	t.Helper()
	cc := Compiler("gcc")
	Need(t, cc)
	dir, err := filepath.Abs(dir)
	check(t, err)
	out := filepath.Join(t.TempDir(), "lib"+Ext())
	run(t, dir, slices.Concat([]string{
		"env", "CGO_ENABLED=1", "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH, "CC=" + cc,
		"go", "build", "-buildvcs=false", "-buildmode=c-shared", "-o", out,
	}, flags))
	return out
}

// Compiler returns the name of gcc or g++ for the platform under test.
func Compiler(driver string) string {
	switch {
	case runtime.GOOS == "windows":
		return "x86_64-w64-mingw32-" + driver
	case runtime.GOOS == "linux" && runtime.GOARCH == "arm64":
		return "aarch64-linux-gnu-" + driver
	}
	return driver
}

func compile(t testing.TB, name string, source []byte, flags []string, kind string) string {
	t.Helper()
	command := []string{Compiler("gcc")}
	if filepath.Ext(name) != ".c" {
		command = []string{Compiler("g++"), "-std=c++17"}
	}
	Need(t, command[0])
	command = append(command, kind, "-O1", "-fno-optimize-sibling-calls", "-o", "out"+Ext(), name, "-I"+Include())
	if runtime.GOOS == "windows" {
		command = append(command, "-static")
	} else {
		command = append(command, "-fPIC")
	}
	command = append(append(command, "-pthread"), flags...)

	cache := cacheDir(t)
	library := filepath.Join(cache, fingerprint(source, command)+Ext())
	if _, err := os.Stat(library); err == nil {
		return library
	}
	work, err := os.MkdirTemp(cache, "build")
	check(t, err)
	defer os.RemoveAll(work)
	check(t, os.WriteFile(filepath.Join(work, name), source, 0o644))
	run(t, work, command)
	check(t, os.Rename(filepath.Join(work, "out"+Ext()), library))
	return library
}

func cacheDir(t testing.TB) string {
	t.Helper()
	dir, err := os.UserCacheDir()
	if err != nil || runtime.GOOS == "windows" { // Under Wine, compilers see only the latter.
		dir = os.TempDir()
	}
	dir = filepath.Join(dir, "abikit-test")
	check(t, os.MkdirAll(dir, 0o755))
	return dir
}

// fingerprint covers a build's source, its command, the files that the command
// names, and the C text in its include folders, wherever those folders are.
func fingerprint(source []byte, command []string) string {
	sum := sha256.New()
	sum.Write(source)
	for _, arg := range command {
		if dir, ok := strings.CutPrefix(arg, "-I"); ok {
			hashSources(sum, dir)
			continue
		}
		fmt.Fprintf(sum, "%q", arg)
		if path := arg[strings.LastIndexAny(arg, "=,")+1:]; filepath.IsAbs(path) {
			data, _ := os.ReadFile(path) // The compiler reports what is missing.
			sum.Write(data)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
}

func hashSources(w io.Writer, dir string) {
	files := os.DirFS(dir)
	fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, _ error) error {
		if slices.Contains([]string{".h", ".hpp", ".inc", ".c", ".cpp"}, filepath.Ext(path)) {
			data, _ := fs.ReadFile(files, path)
			fmt.Fprintf(w, "%q%d:%s", path, len(data), data)
		}
		return nil
	})
}

func run(t testing.TB, dir string, command []string) {
	t.Helper()
	if out, err := runTool(dir, command...); err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, out)
	}
}
