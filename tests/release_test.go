package tests

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"abikit/internal/testkit"
)

// An author who has only a release archive can do all that "ru new" leads to.
func TestRelease(t *testing.T) {
	t.Parallel()
	dist := t.TempDir()
	run := func(dir string, words ...string) string {
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", words, err, out)
		}
		return string(out)
	}
	run(testkit.Root(), "go", "run", "./internal/release", "-version", "9.8.7", "-out", dist, "-targets", runtime.GOOS+"/"+runtime.GOARCH)
	run(dist, "sha256sum", "--check", "SHA256SUMS")
	name := "abikit-9.8.7-" + runtime.GOOS + "-" + runtime.GOARCH
	run(dist, "tar", "xzf", name+".tar.gz")
	bin := filepath.Join(dist, name)
	for _, program := range []string{"ru", "abigen"} {
		if got := run(dist, filepath.Join(bin, program), "--version"); !strings.Contains(got, "9.8.7") {
			t.Errorf("%s --version = %q, want the release's", program, got)
		}
	}
	runScripts(t, bin, "new_plugin_*")
}
