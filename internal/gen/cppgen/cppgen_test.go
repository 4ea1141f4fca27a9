package cppgen_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"abikit/internal/owned"
	"abikit/internal/sdk"
	"abikit/internal/spec"
	"abikit/internal/testkit"
)

var seed = flag.Uint64("seed", 1, "of the random APIs")

var warnings = strings.Fields("-Wall -Wextra -Wpedantic -Wold-style-cast -Wconversion -Wshadow -Werror")

// headers writes the C and C++ headers of the specs, and returns their folder.
func headers(t *testing.T, specs ...*spec.Spec) string {
	t.Helper()
	dir := t.TempDir()
	for _, s := range specs {
		files, err := sdk.Files(s, sdk.Native)
		if err == nil {
			_, err = files.Write(dir, owned.Claim{})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, sdk.Include)
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// flags are for a test's C++, which may use EXPECT and EXPORT.
func flags(t *testing.T, include string, more ...string) []string {
	dir, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat([]string{"-I" + include, "-include", filepath.Join(dir, "expect.hpp"), "-O0"}, warnings, more)
}

// run builds a program and fails unless it succeeds.
func run(t *testing.T, source string, flags []string, args ...string) string {
	t.Helper()
	out, err := testkit.Command(testkit.CXXProgram(t, source, flags...), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("seed %d: %v\n%s", *seed, err, out)
	}
	return string(out)
}
