//go:build linux

// Package hostile calls every member of every host table with NULL, short,
// oversized, stale and foreign arguments, in C that is generated from the spec.
package hostile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"abikit/core/sim"
	"abikit/internal/spec"
	"abikit/internal/spec/specfile"
	"abikit/internal/testkit"
)

// Every buffer ends at a page that faults and starts after bytes that are checked,
// so a read past it or a write outside it stops the plugin short of its total.
func TestEveryMemberSurvivesWrongArguments(t *testing.T) {
	s, err := specfile.Load(filepath.Join(testkit.Root(), "spec", "abi.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	statements, totals := map[string]string{}, map[string]int{}
	for _, api := range s.APIs {
		system, _, _ := strings.Cut(api.Name, ".")
		for table := range api.Structs() {
			if table.IsTable() && table.Provider == spec.HostSide {
				text, n := calls(table)
				statements[system] += text
				totals[system] += n
			}
		}
	}
	dir := t.TempDir()
	for system, file := range map[string]string{"ru": "hostile.so", "sco": "hostile/hostile.dll"} {
		library := testkit.C(t, "#define CALLS \\\n"+strings.ReplaceAll(statements[system], "\n", " \\\n")+"\n#include \""+system+".c\"\n",
			"-I"+filepath.Join(testkit.Root(), "tests", "hostile", "testdata"), "-w", "-O0")
		testkit.Install(t, library, filepath.Join(dir, file))
	}
	testkit.Install(t, "testdata/plugin.ini", filepath.Join(dir, "hostile", "plugin.ini"))
	if err := os.WriteFile(filepath.Join(dir, "hostile.cfg"), []byte("x = longer than eight bytes\n"), 0o644); err != nil {
		t.Fatal(err)
	}

	var output shortLines
	server, err := sim.Start(sim.Options{Path: dir, DataDir: t.TempDir(), Output: &output})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	// The reloads leave each plugin a stale handle. Each total is of two rounds: on the
	// game thread and off it.
	script := fmt.Sprintf(`/connect 1 1 Ada
		ru plugin reload hostile
		sco.reload hostile
		attack
		/expect ru made %d calls
		hostile.attack
		/expect sco made %d calls
		/wait 200
		ru selftest`, 2*totals["ru"], 2*totals["sco"])
	if err := server.RunScript("script", strings.NewReader(script)); err != nil {
		t.Fatal(err)
	}
	if server.Failures() > 0 || strings.Contains(output.String(), "bug") || totals["ru"] < 1000 || totals["sco"] < 300 {
		t.Errorf("%d failures in %v calls:\n%s", server.Failures(), totals, output.String())
	}
}

// shortLines keeps the start of each line.
type shortLines struct{ strings.Builder }

func (s *shortLines) Write(line []byte) (int, error) {
	fmt.Fprintf(&s.Builder, "%.200s\n", strings.TrimSuffix(string(line), "\n"))
	return len(line), nil
}
