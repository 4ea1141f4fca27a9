// Package cxxhelper tests the generated C++ plugin classes against both hosts.
package cxxhelper

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"abikit/core/sim"
	"abikit/internal/owned"
	"abikit/internal/sdk"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
)

const manifest = "id = lambdas\nname = Lambdas\nversion = 1\napi = 1.0\nkind = native\nentry = lambdas.dll\n"

func TestHelpers(t *testing.T) {
	for _, compiler := range []string{"g++", "clang++"} {
		for api, library := range map[string]string{"readyup": "lambdas.so", "sco": "lambdas/lambdas.dll"} {
			t.Run(compiler+"/"+api, func(t *testing.T) {
				t.Parallel()
				options := sim.Options{Path: build(t, compiler, api, library), DataDir: t.TempDir()}
				script, err := os.ReadFile(filepath.Join("testdata", api+".txt"))
				if err != nil {
					t.Fatal(err)
				}
				if log, failures := run(t, options, script); failures > 0 {
					t.Errorf("%d failures:\n%s", failures, log)
				}
				if maps, err := os.ReadFile("/proc/self/maps"); err != nil || bytes.Contains(maps, []byte(options.Path)) {
					t.Errorf("the library is still mapped (%v)", err)
				}

				oldest := cabi.Version{Major: 1}
				options.RU.Version, options.Sco.API = oldest, oldest
				if log, failures := run(t, options, nil); failures != 1 || !strings.Contains(log, "is too old for register_") {
					t.Errorf("on the oldest host, want a refusal that names the member:\n%s", log)
				}
			})
		}
	}
}

// build compiles without optimisation or the flags that keep a library unloadable, so
// that a symbol of the helper's that would pin it shows. It returns the plugins folder.
func build(t *testing.T, compiler, api, library string) string {
	testkit.Need(t, compiler)
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	files, err := sdk.Files(spectest.Load(t, filepath.Join(testkit.Root(), "spec", "abi.yaml")), sdk.Native)
	if err != nil {
		t.Fatal(err)
	}
	// It hides abikit_on_caught, through which each exception here would fail the script.
	files["exports"] = []byte("{ global: " + api + "_plugin_*; local: *; };")
	if api == "sco" {
		files["lambdas/plugin.ini"] = []byte(manifest)
	}
	if _, err := files.Write(dir, owned.Claim{}); err != nil {
		t.Fatal(err)
	}
	tool := func(words ...string) string {
		out, err := exec.Command(words[0], words[1:]...).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", words[0], err, out)
		}
		return string(out)
	}
	tool(compiler, "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror",
		"-c", "-fPIC", "-I"+in(sdk.Include), "-o", in("plugin.o"), filepath.Join("testdata", api+".cpp"))
	for line := range strings.Lines(tool("readelf", "-sWC", in("plugin.o"))) {
		if strings.Contains(line, " UNIQUE DEFAULT ") {
			t.Errorf("a unique symbol: %s", line)
		}
	}
	// Without an export list, libstdc++ itself may bind to the plugin's std::string.
	tool(compiler, "-shared", "-pthread", "-Wl,--version-script="+in("exports"), "-o", in(library), in("plugin.o"))
	return dir
}

func run(t *testing.T, options sim.Options, script []byte) (log string, failures int) {
	var output bytes.Buffer
	options.Output = &output
	server, err := sim.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	if err := server.RunScript("script", bytes.NewReader(script)); err != nil {
		t.Error(err)
	}
	if err := server.Close(); err != nil {
		t.Error(err)
	}
	return output.String(), server.Failures()
}
