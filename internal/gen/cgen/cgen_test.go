package cgen_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"abikit/internal/gen/cgen"
	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

var (
	strict    = strings.Fields("-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Werror")
	c99       = strings.Fields("-x c -std=c99")
	c11       = strings.Fields("-x c -std=c11")
	cxx17     = strings.Fields("-x c++ -std=c++17")
	languages = [][]string{c99, c11, cxx17}
)

// sdk is a folder of generated headers.
type sdk struct {
	*spec.Spec
	dir string
}

func generate(t *testing.T, s *spec.Spec) sdk {
	t.Helper()
	files, err := cgen.Files(s)
	check(t, err)
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(file), 0o755))
		check(t, os.WriteFile(file, text, 0o644))
	}
	return sdk{s, filepath.Join(dir, s.Output.Include)}
}

func ours(t *testing.T) *spec.Spec {
	return spectest.Load(t, filepath.Join(testkit.Root(), "spec", "abi.yaml"))
}

func parse(t *testing.T, text string) sdk {
	t.Helper()
	return generate(t, spectest.Parse(t, text))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s sdk) headers() (files []string) {
	for _, api := range s.APIs {
		files = append(files, filepath.Join(s.dir, api.Header))
	}
	return files
}

func (s sdk) text(t *testing.T) string {
	text, err := os.ReadFile(s.headers()[0])
	check(t, err)
	return string(text)
}

// compile feeds source to a compiler, for the argument "-" to read.
func (s sdk) compile(source, compiler string, args ...[]string) (string, error) {
	cmd := exec.Command(compiler, append([]string{"-I", s.dir}, slices.Concat(args...)...)...)
	cmd.Stdin = strings.NewReader(source)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (s sdk) mustCompile(t *testing.T, source, compiler string, args ...[]string) string {
	t.Helper()
	out, err := s.compile(source, compiler, args...)
	if err != nil {
		t.Fatalf("%s %v: %v\n%.3000s", compiler, args, err, out)
	}
	return out
}

// run builds source as a program, and returns what it prints.
func (s sdk) run(t *testing.T, source string, args ...[]string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	s.mustCompile(t, source, "gcc", strict, slices.Concat(args...), []string{"-O2", "-", "-o", program})
	out, err := exec.Command(program).Output()
	if err != nil {
		t.Fatalf("built with %v: %v", args, err)
	}
	return string(out)
}

var (
	syntax = []string{"-fsyntax-only"}
	stdin  = []string{"-fsyntax-only", "-"}
)

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	check(t, err)
	return string(text)
}
