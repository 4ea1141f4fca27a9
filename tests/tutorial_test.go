//go:build linux && amd64

package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"abikit/internal/atomicfile"
	"abikit/internal/testkit"
)

// block is a fenced block and, if it is a file's text, the words before it that name the file.
var block = regexp.MustCompile("(?s)(?:(in|append to) `([^`]+)`:\n\n)?```(\\w+)\n(.*?)```\n")

// The tutorial's files are written and its commands run, as a reader would.
func TestYourOwnABI(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "your-own-abi.md"))
	if err != nil {
		t.Fatal(err)
	}
	testkit.Program(t, "abigen")
	dir := t.TempDir()
	env := append(os.Environ(),
		"PATH="+filepath.Dir(testkit.Program(t, "ru"))+":"+os.Getenv("PATH"),
		"GOFLAGS=-trimpath", "CGO_ENABLED=1") // without its path, the build is in Go's cache
	commands := 0
	for _, m := range block.FindAllStringSubmatch(string(page), -1) {
		how, name, language, text := m[1], filepath.Join(dir, m[2]), m[3], m[4]
		if language == "console" {
			for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
				runStep(t, dir, env, step)
				commands++
			}
			continue
		}
		if how == "append to" {
			before, _ := os.ReadFile(name)
			text = string(before) + text
		}
		if err := atomicfile.Write(name, []byte(text), 0o644); err != nil {
			t.Fatalf("a %s block that names no file, or: %v", language, err)
		}
	}
	if want := strings.Count(string(page), "\n$ "); commands != want || want == 0 {
		t.Errorf("ran %d of %d commands", commands, want)
	}
}

// runStep runs the first line of step. The others must be among its output, in
// order, with ... for any text.
func runStep(t *testing.T, dir string, env []string, step string) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(step), "\n")
	cmd := exec.Command("sh", "-c", lines[0])
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	want := "(?m)"
	for _, line := range lines[1:] {
		want += "^" + strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*") + "$(?s:.*)"
	}
	if err != nil || !regexp.MustCompile(want).Match(out) {
		t.Fatalf("$ %s\n%v; it printed:\n%s", step, err, out)
	}
}
