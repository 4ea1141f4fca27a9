// Package tests drives the commands as a user types them. Each file in scripts
// tells one story; see github.com/rogpeppe/go-internal/testscript for the language.
package tests

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"abikit/internal/testkit"
)

type testKey struct{}

func TestScripts(t *testing.T) {
	testkit.Program(t, "abigen")
	runScripts(t, filepath.Dir(testkit.Program(t, "ru")), "*")
}

// runScripts runs the scripts whose names match pattern, with the programs in bin and further variables.
func runScripts(t *testing.T, bin, pattern string, variables ...string) {
	files, err := filepath.Glob(filepath.Join("scripts", pattern+".txtar"))
	if err != nil || files == nil {
		t.Fatalf("no script matches %s (%v)", pattern, err)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS").Output()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files: files,
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("CACHE", cache) // outlives the run, unlike the one below HOME
			env.Setenv("ROOT", testkit.Root())
			env.Setenv("INCLUDE", testkit.Include())
			for i, value := range strings.Split(string(goEnv), "\n")[:4] {
				env.Setenv([]string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS"}[i], value)
			}
			home, _ := os.UserHomeDir()
			env.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup"))) // where cargo finds its compiler
			env.Vars = append(env.Vars, variables...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"plugin": plugin, "need": need, "until": until},
	})
}

// plugin OUT SOURCE [FLAG...] compiles a C or C++ library.
func plugin(ts *testscript.TestScript, _ bool, args []string) {
	compiler := "gcc"
	if filepath.Ext(args[1]) != ".c" {
		compiler = "g++"
	}
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o755))
	ts.Check(ts.Exec(compiler, append([]string{"-shared", "-fPIC", "-pthread", "-I" + testkit.Include(), "-o"}, args...)...))
}

// need PROGRAM skips the script unless the program is installed.
func need(ts *testscript.TestScript, _ bool, args []string) {
	if _, err := exec.LookPath(args[0]); err != nil {
		ts.Value(testKey{}).(testscript.T).Skip("needs " + args[0])
	}
}

// until TEXT FILE waits for a background command to write the text.
func until(ts *testscript.TestScript, _ bool, args []string) {
	var written []byte
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		written, _ = os.ReadFile(ts.MkAbs(args[1]))
		if strings.Contains(string(written), args[0]) {
			return
		}
	}
	ts.Fatalf("%s never got %q:\n%s", args[1], args[0], written)
}
