//go:build linux && amd64

package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"abikit/internal/testkit"
)

// An author who has only a release archive can do what its README says, and all that "ru new" leads to.
func TestRelease(t *testing.T) {
	testkit.Long(t)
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
	checkLinks(t, bin)
	for name, want := range map[string]string{
		"NOTICES.txt": "gopkg.in/yaml.v3", "share/man/man1/ru.1": ".SH RU ABI DIFF", "share/man/man1/abigen.1": `\-\-lang`,
		"share/bash-completion/completions/ru": "complete", "share/zsh/site-functions/_abigen": "#compdef abigen",
	} {
		if !strings.Contains(run(bin, "cat", name), want) {
			t.Errorf("%s lacks %s", name, want)
		}
	}
	readme := run(bin, "cat", "README.md")
	for _, m := range block.FindAllStringSubmatch(readme, -1) {
		if m[3] == "sh" {
			run(bin, "sh", "-ec", m[4])
		}
	}
	(&reader{t, bin, append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"))}).follow(readme)
	runScripts(t, bin, "new_plugin_*", "GOFLAGS=") // as an author has it, without the Makefile's -trimpath
}
