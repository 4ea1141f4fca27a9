package check

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"abikit/internal/testkit"
	"abikit/internal/textlog"
	"abikit/internal/trial"
)

const childArgument = "serve-trial"

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, childArgument) {
		if err := Serve(os.Stdin); err != nil {
			panic(err)
		}
		return
	}
	os.Setenv("GORACE", "atexit_sleep_ms=0") // Otherwise each child waits for a second.
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func tryCheck(t *testing.T, path string, options Options) (*Report, error) {
	self, err := os.Executable()
	must(t, err)
	options.Child = testkit.Command(self, childArgument).Args
	reports, err := Run(t.Context(), []string{path}, options)
	if err != nil {
		return nil, err
	}
	return reports.Plugins[0], nil
}

func checkPath(t *testing.T, path string, options Options) *Report {
	t.Helper()
	report, err := tryCheck(t, path, options)
	must(t, err)
	return report
}

func scenario(lines ...string) *trial.Scenario {
	return &trial.Scenario{Name: "test.txt", Text: []byte(strings.Join(lines, "\n"))}
}

// recent is a flag that makes a fixture ask for 1.21, which few cores run.
const recent = "-DNEEDS=0x10015"

// readyUp builds a plugin named probe from source that defines load(), in a folder of its own.
func readyUp(t *testing.T, source string, flags ...string) string {
	t.Helper()
	compile := testkit.C
	if strings.Contains(source, "std::") {
		compile = testkit.CXX
	}
	flags = append([]string{"-I" + filepath.Join(testkit.Root(), "core", "ru", "testdata"), "-fvisibility=hidden"}, flags...)
	if strings.Contains(source, "void unload(") {
		flags = append(flags, "-DHAS_UNLOAD")
	}
	library := compile(t, "#define NAME \"probe\"\n#include \"fixture.h\"\n"+source, flags...)
	return testkit.Install(t, library, filepath.Join(t.TempDir(), "probe"+testkit.Ext()))
}

// scoFolder writes a plugin's manifest, whose last lines are more, and returns its folder.
func scoFolder(t *testing.T, root, id, more string) string {
	t.Helper()
	return filepath.Dir(write(t, filepath.Join(root, id, "plugin.ini"), "id = "+id+"\nname = Test\nversion = 1.0.0\n"+more+"\n"))
}

// scoNative builds a plugin from source that defines load().
func scoNative(t *testing.T, root, id, more, source string, flags ...string) string {
	t.Helper()
	dir := scoFolder(t, root, id, "kind = native\nentry = main.dll\n"+more)
	include, err := filepath.Abs("testdata")
	must(t, err)
	library := testkit.C(t, "#define ID \""+id+"\"\n#include \"sco_fixture.h\"\n"+source, append(flags, "-I"+include, "-fvisibility=hidden")...)
	testkit.Install(t, library, filepath.Join(dir, "main.dll"))
	return dir
}

func text(r *Report) string {
	var b strings.Builder
	r.print(textlog.New(&b, ""))
	return b.String()
}

// expect checks that the report has just these findings, each as "id: part of its
// cause". The notes that depend on the machine's compiler are left aside.
func expect(t *testing.T, r *Report, verdict Verdict, want ...string) {
	t.Helper()
	got := slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Rule == newGlibc })
	if r.Verdict != verdict || !slices.EqualFunc(got, want, func(f Finding, want string) bool {
		id, cause, _ := strings.Cut(want, ": ")
		return f.ID == id && strings.Contains(f.Cause, cause)
	}) {
		t.Errorf("want %s with %q, got:\n%s", verdict, want, text(r))
	}
}

func expectText(t *testing.T, r *Report, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text(r), part) {
			t.Errorf("no %q in:\n%s", part, text(r))
		}
	}
}
