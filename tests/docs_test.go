//go:build linux && amd64

package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"abikit/internal/atomicfile"
	"abikit/internal/testkit"
)

// block is a fenced block and, if it is a file's text, the words before it that name the file.
var block = regexp.MustCompile("(?s)(?:(in|append to|change to)\\s`([^`]+)`:\n\n)?```(\\w+)\n(.*?)```\n")

// inCheckout lists the pages whose reader stands in a checkout. Any other starts in an empty folder.
var inCheckout = map[string]bool{"README.md": true, "adding-a-minor.md": true}

// unclaimed renames the member that a page adds, since the checkout's owner may have followed that page.
var unclaimed = strings.NewReplacer("player_count", "manual_example", "PlayerCount", "ManualExample")

// needs lists the programs that a page's reader must have, beyond Go, make and gcc.
var needs = regexp.MustCompile(`<!-- needs: (.*) -->`)

// pages returns the manual in root, a checkout or an unpacked archive.
func pages(t *testing.T, root string) map[string]string {
	files, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	all := map[string]string{}
	for _, file := range append(files, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		all[file] = string(text)
	}
	return all
}

// Each page's files are written and its console blocks run, as a reader would.
func TestDocs(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "abigen")
	env := append(os.Environ(),
		"PATH="+filepath.Dir(testkit.Program(t, "ru"))+":"+os.Getenv("PATH"),
		"GOFLAGS=-trimpath", "CGO_ENABLED=1") // without its path, the build is in Go's cache
	for file, page := range pages(t, testkit.Root()) {
		if !strings.Contains(page, "```console") {
			continue
		}
		t.Run(filepath.Base(file), func(t *testing.T) {
			if filepath.Base(file) != "README.md" {
				testkit.Long(t)
			}
			r := reader{t, t.TempDir(), env}
			if m := needs.FindStringSubmatch(page); m != nil {
				for tool := range strings.FieldsSeq(m[1]) {
					testkit.Need(t, tool)
				}
			}
			if strings.Contains(page, "$ wine ru.exe") {
				r.withWine()
			}
			if inCheckout[filepath.Base(file)] {
				testkit.Need(t, "git")
				r.run("(cd '" + testkit.Root() + "' && tar -c --exclude=./.git --exclude=./build --exclude=./dist .) | tar -x && git init -q -b main && " +
					"git add . && git -c user.name=t -c user.email=t@example.invalid commit -qm start")
			}
			r.follow(page)
		})
	}
}

type reader struct {
	*testing.T
	dir string
	env []string
}

func (r *reader) follow(page string) {
	for _, m := range block.FindAllStringSubmatch(unclaimed.Replace(page), -1) {
		if how, name, language, text := m[1], m[2], m[3], m[4]; language == "console" {
			for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
				r.run(step)
			}
		} else if name != "" {
			r.write(how, filepath.Join(r.dir, name), text)
		}
	}
}

// withWine gives the reader ru.exe, and a home of their own for Wine to set up.
func (r *reader) withWine() {
	r.run("GOOS=windows GOARCH=amd64 CGO_ENABLED=0 go build -C '" + testkit.Root() + "' -o \"$PWD\" ./cmd/ru")
	r.env = append(slices.Clip(r.env), "HOME="+r.TempDir(), "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=")
	r.env = slices.DeleteFunc(r.env, func(v string) bool { return strings.HasPrefix(v, "WINEPREFIX=") })
	r.Cleanup(func() { r.run("wineserver -k; wineserver -w") })
}

func (r *reader) write(how, file, text string) {
	before, _ := os.ReadFile(file)
	switch how {
	case "append to":
		text = string(before) + text
	case "change to":
		var from, to string
		for line := range strings.Lines(text) {
			if line[0] != '+' {
				from += line[1:]
			}
			if line[0] != '-' {
				to += line[1:]
			}
		}
		if strings.Count(string(before), from) != 1 {
			r.Fatalf("%s does not have exactly one %q", file, from)
		}
		text = strings.Replace(string(before), from, to, 1)
	}
	if err := atomicfile.Write(file, []byte(text), 0o644); err != nil {
		r.Fatal(err)
	}
}

// run runs the first line of step. The others must be among its output, in order,
// with ... for any text.
func (r *reader) run(step string) {
	r.Helper()
	lines := strings.Split(strings.TrimSpace(step), "\n")
	if folder, ok := strings.CutPrefix(lines[0], "cd "); ok {
		r.dir = filepath.Join(r.dir, folder)
		return
	}
	cmd := exec.Command("sh", "-c", lines[0])
	cmd.Dir, cmd.Env = r.dir, r.env
	out, err := cmd.CombinedOutput()
	want := "(?m)"
	for _, line := range lines[1:] {
		want += "^" + strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*") + "$(?s:.*)"
	}
	if err != nil || !regexp.MustCompile(want).Match(out) {
		r.Fatalf("$ %s\n%v; it printed:\n%s", step, err, out)
	}
}

var link = regexp.MustCompile(`\]\(([\w./-]+)[)#]`)

func TestDocsLinkToWhatExists(t *testing.T) { checkLinks(t, testkit.Root()) }

func checkLinks(t *testing.T, root string) {
	for file, page := range pages(t, root) {
		for _, m := range link.FindAllStringSubmatch(block.ReplaceAllString(page, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(file), m[1])); err != nil {
				t.Errorf("%s: %v", filepath.Base(file), err)
			}
		}
	}
}
