// Package planted puts each kind of bug that ru check knows into a plugin of each language that
// can have it, and sees it found. One build has them all, and a variable chooses.
package planted

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"abikit/core/sco/lua"
	"abikit/internal/check"
	"abikit/internal/testkit"
)

var bugs = []struct{ name, languages, id, cause string }{
	{"none", "c cpp go lua rust", "", ""},
	{"refuse", "c cpp go lua rust", "refused", "did not load"},
	{"reload", "c cpp go lua rust", "reload-failed", "not again"},
	{"crash", "c cpp", "crash", `"/say 0 .ru thing x"`},
	{"crash", "rust", "crash", "SIGSEGV"},
	{"crash", "go", "crash", "Go runtime has stopped"},
	{"throw", "cpp go rust", "uncaught", "boom"},
	{"throw-early", "cpp go rust", "uncaught", "too soon"},
	{"throw-aside", "go", "uncaught", "boom"},
	{"throw", "lua", "script-error", "boom"},
	{"exit", "c cpp go rust", "exited", "ended the process"},
	{"hang", "c cpp go rust", "hang", "still playing"},
	{"hang", "lua", "script-error", "step budget"},
	{"flood", "c cpp go rust", "output-flood", "64 MiB"},
	{"off-thread", "c cpp go", "off-thread", "ru_api.chat_all"},
	{"thread", "c cpp rust", "thread-left", "still running"},
	{"handler", "c cpp rust", "handler-left", "SIGUSR1"},
	{"fault-handler", "c cpp", "handler-left", "SIGFPE"},
	{"alarm", "c cpp rust", "timer-left", "alarm"},
	{"timer", "c cpp", "timer-left", "timer_settime"},
	{"mapped", "c cpp", "still-mapped", "still mapped"},
	{"name", "c cpp go lua rust", "bad-registration", ""},
	{"silent", "c cpp go lua rust", "scenario-failed", `expected "probed"`},
	{"member", "c cpp", "unguarded-member", "ru_api.dev_mode"},
	{"field", "c cpp", "unguarded-field", "ru_player.userid"},
	{"null", "c cpp", "bad-call", "ru_api.chat_all"},
	{"lonely", "c cpp go rust", "not-provided", "interface absent"},
	{"gated", "lua", "not-exercised", "warp"},
	{"decline", "c cpp go lua rust", "declines-core", "older core"},
	{"newer", "c cpp go lua rust", "scenario-differs", `expected "probed"`},

	{"damaged", "c cpp go rust", "bad-library", ""},
	{"no-entry", "c cpp go rust", "missing-export", "readyup_plugin_unload"},
	{"export", "cpp go rust", "extra-export", "abikit_no_caught"},
	{"import", "c cpp go rust", "host-import", "pthread_crease"},
	{"dependency", "c cpp go rust", "missing-dependency", "libx.so.6"},
	{"manifest", "lua", "bad-manifest", "line 8"},
	{"capability", "lua", "assumed-capability", "warp"},
	{"provider", "lua", "requirement-failed", "it requires bank"},
}

// misspellings put a bug into a built library, by changing bytes wherever they are.
var misspellings = map[string][2]string{
	"damaged":    {"\x7fELF", "\x7fELK"},
	"no-entry":   {"readyup_plugin_unload", "readyup_plugin_upload"},
	"export":     {"abikit_on_caught", "abikit_no_caught"},
	"import":     {"pthread_create\x00", "pthread_crease\x00"},
	"dependency": {"libc.so.6", "libx.so.6"},
}

// manifestLines put one into a script's manifest.
var manifestLines = map[string]string{"manifest": "[settings]\nloud = colour", "capability": "requires = warp", "provider": "requires = bank"}

func ru(t *testing.T, bug string, args ...string) (stdout []byte, status int) {
	t.Helper()
	cmd := exec.Command(testkit.Program(t, "ru"), args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "BUG="+bug), t.Output()
	stdout, err := cmd.Output()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return stdout, cmd.ProcessState.ExitCode()
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if os.MkdirAll(dir, 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
		t.Fatal("cannot write ", path)
	}
	return path
}

// prepare returns what gives the plugin that has a bug, and the script that sets that off.
func prepare(t *testing.T, language string) (plugin func(bug string) string, script string) {
	out, sources := t.TempDir(), filepath.Join("testdata", language)
	if language == "rust" {
		testkit.Need(t, "cargo")
		sources = t.TempDir()
		if err := os.CopyFS(sources, os.DirFS("testdata/rust")); err != nil {
			t.Fatal(err)
		}
		ru(t, "", "sdk", filepath.Join(sources, "sdk"), "--lang", "rust")
	}
	if language != "lua" {
		if _, status := ru(t, "", "build", sources, "--name", "probe", "-o", out); status != 0 {
			t.Fatal("it does not build")
		}
		library, err := os.ReadFile(filepath.Join(out, "probe.so"))
		if err != nil {
			t.Fatal(err)
		}
		return func(bug string) string {
			if change, wanted := misspellings[bug]; wanted {
				return write(t, filepath.Join(out, bug), "probe.so", strings.ReplaceAll(string(library), change[0], change[1]))
			}
			return filepath.Join(out, "probe.so")
		}, write(t, out, "test.txt", "probe\n/expect probed\n")
	}
	testkit.SkipWithout(t, "Lua 5.4", lua.Available() == nil)
	source, err := os.ReadFile("testdata/lua/main.lua")
	if err != nil {
		t.Fatal(err)
	}
	return func(bug string) string {
		dir := filepath.Join(out, bug, "probe")
		write(t, dir, "plugin.ini", "id = probe\nname = Probe\nversion = 1\napi = 1.0\nkind = lua\nentry = main.lua\n"+manifestLines[bug])
		write(t, filepath.Join(out, bug, "bank"), "plugin.ini", "id = bank\n")
		write(t, dir, "main.lua", "local bug = '"+bug+"'\n"+string(source))
		return dir
	}, write(t, out, "test.txt", "/invoke probe.probe\n/expect probed\n")
}

func TestEachBugIsFound(t *testing.T) {
	for _, language := range []string{"c", "cpp", "go", "rust", "lua"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			if language != "c" && language != "lua" {
				testkit.Long(t)
			}
			plugin, script := prepare(t, language)
			for _, bug := range bugs {
				if !slices.Contains(strings.Fields(bug.languages), language) {
					continue
				}
				t.Run(bug.name, func(t *testing.T) {
					t.Parallel()
					path, timeout := plugin(bug.name), map[bool]string{true: "2s", false: "1m"}[bug.id == "hang"]
					text, status := ru(t, bug.name, "check", path, "--json", "--script", script, "--timeout", timeout)
					var report check.Report
					if err := json.Unmarshal(text, &report); err != nil {
						t.Fatal(err)
					}
					found, wantStatus := bug.id == "", 0
					for _, f := range report.Findings {
						planted := f.ID == bug.id && strings.Contains(f.Cause, bug.cause)
						if planted && f.Severity == check.Error {
							wantStatus = 1
						}
						if found = found || planted; f.ID != bug.id && f.Severity == check.Error {
							t.Errorf("it also found %s", f.ID)
						}
					}
					if !found || status != wantStatus || t.Failed() {
						t.Fatalf("want %s with %q; got status %d and %s", bug.id, bug.cause, status, text)
					}
					if want := map[string][]string{"lua": {"event never.raised"}}[language]; bug.id == "" && !slices.Equal(report.Unreached, want) {
						t.Errorf("unreached: %q, want %q", report.Unreached, want)
					}
					if bug.name == "none" || bug.name == "throw" {
						if text, status := ru(t, bug.name, "run", path, "--script", script); status != wantStatus {
							t.Errorf("the script gave status %d:\n%s", status, text)
						}
					}
				})
			}
		})
	}
}

// A good plugin is not blamed for a temporary folder from which nothing can run.
func TestNoexecIsNamed(t *testing.T) {
	dir := t.TempDir()
	const mount = `mount -t tmpfs -o noexec none "$0"`
	testkit.SkipWithout(t, "a mount namespace", exec.Command("unshare", "-rm", "sh", "-c", mount, dir).Run() == nil)
	for _, command := range []string{"check", "run"} {
		cmd := exec.Command("unshare", "-rm", "sh", "-c", mount+` && TMPDIR="$0" "$@"`, dir, testkit.Program(t, "ru"), command, "testdata/c")
		if text, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(text), "mounted noexec: set TMPDIR") {
			t.Errorf("ru %s: %v: %s", command, cmd.ProcessState, text)
		}
	}
}
