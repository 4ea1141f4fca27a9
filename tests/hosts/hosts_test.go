//go:build linux && amd64

// Package hosts holds the example hosts against plain C hosts, over the plugins of Debian's packages.
package hosts

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"abikit/internal/lists"
	"abikit/internal/testkit"
)

// maxStrays is how many plugins may vary only under the example host. Some pick their
// algorithm by timing it, and so nearly always give the same output.
const maxStrays = 2

func TestExampleHosts(t *testing.T) {
	testkit.Long(t)
	for name, packages := range map[string][]string{
		"ladspa": {"ladspa-sdk", "swh-plugins"},
		"frei0r": {"frei0r-plugins", "frei0r-plugins-dev"},
		"lv2":    {"lv2-examples", "lv2-dev"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			libraries := librariesOf(t, packages)
			source := fmt.Sprintf("#include %q\n", name+".c")
			testdata, _ := filepath.Abs("testdata")
			plain := testkit.CProgram(t, source, "-I"+testdata, "-fno-strict-aliasing", "-Wl,--no-as-needed", "-lm", "-ldl")

			// The example is built between the plain host's two runs, so the clock differs too.
			first, start := map[string]outputs{}, time.Now()
			for _, library := range libraries {
				first[library], _ = run(plain, library, 1)
			}
			example := buildExample(t, name)
			time.Sleep(time.Until(start.Add(time.Second)))

			ran, compared, strays := 0, 0, 0
			for _, library := range libraries {
				second, _ := run(plain, library, 2)
				got, log := run(example, library, 1)
				for plugin, want := range first[library] {
					if second[plugin] == "" { // it cannot be relied on to run at all
						continue
					}
					switch ran++; {
					case got[plugin] == "":
						t.Errorf("%s: %s processed nothing:\n%s", library, plugin, log)
					case second[plugin] != want, got[plugin] != want && varies(plain, library, plugin, want):
						t.Logf("%s is not deterministic", plugin)
					case got[plugin] != want && strays < maxStrays && varies(example, library, plugin, got[plugin]):
						strays++
						t.Logf("%s gave another output by chance", plugin)
					case got[plugin] != want:
						t.Errorf("%s: %s gave %s, and %s in C", library, plugin, got[plugin], want)
					default:
						compared++
					}
				}
			}
			t.Logf("%d libraries, %d plugins, %d deterministic and equal", len(libraries), ran, compared)
			if 2*compared < len(libraries) {
				t.Errorf("only %d plugins of %d libraries were compared", compared, len(libraries))
			}
		})
	}
}

// varies tries harder, since a plugin with few outcomes may have repeated one by chance.
func varies(host, library, plugin, output string) bool {
	for round := 3; round < 12; round++ {
		if again, _ := run(host, library, round); again[plugin] != output {
			return true
		}
	}
	return false
}

func librariesOf(t *testing.T, packages []string) []string {
	files, err := exec.Command("dpkg-query", append([]string{"--listfiles"}, packages...)...).Output()
	testkit.SkipWithout(t, strings.Join(packages, " and "), err == nil)
	return lists.Filter(strings.Fields(string(files)), func(file string) bool { return filepath.Ext(file) == ".so" })
}

// buildExample does in a copy of the example what its reader would.
func buildExample(t *testing.T, name string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(testkit.Root(), "sdk", "examples", "hosts", name))); err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(dir, "main.go"))
	if lines := strings.Count(string(source), "\n"); err != nil || lines >= 60 || regexp.MustCompile(`unsafe|uintptr|Addr`).Match(source) {
		t.Errorf("main.go must have under 60 lines and no raw address; it has %d lines (%v)", lines, err)
	}
	generate := testkit.Command(testkit.Program(t, "abigen"))
	generate.Dir = dir
	if out, err := generate.CombinedOutput(); err != nil {
		t.Fatalf("abigen: %v\n%s", err, out)
	}
	testkit.Go(t, dir, "build", "-trimpath", "-o", "host", ".") // without its path, the build is in Go's cache
	testkit.Go(t, dir, "vet", "-trimpath", ".")
	return filepath.Join(dir, "host")
}

// outputs holds the checksum that a host printed for each plugin of a library.
type outputs map[string]string

var outputLine = regexp.MustCompile(`(?m)^(.+): output ([0-9a-f]{8})$`)

// run gives each round other bytes in the memory that a plugin has not written.
// A host may crash, or refuse the library: only what it printed counts.
func run(host, library string, round int) (outputs, []byte) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, host, append([]string{library}, portKinds(library)...)...)
	noise := 1 + round*97%255
	cmd.Env = append(os.Environ(), fmt.Sprint("NOISE=", noise), fmt.Sprint("MALLOC_PERTURB_=", noise))
	log, _ := cmd.CombinedOutput()
	printed := outputs{}
	for _, line := range outputLine.FindAllSubmatch(log, -1) {
		printed[string(line[1])] = string(line[2])
	}
	return printed, log
}

var (
	turtleComment = regexp.MustCompile(`(?m)^\s*#.*$`)
	turtlePort    = regexp.MustCompile(`\ba ([^;]*Port[^;]*);[^\[\]]*?lv2:index (\d+)`)
)

// portKinds reads an LV2 plugin's ports from the Turtle files beside its library. The
// plugins of one library are given the ports of the one that has the most.
func portKinds(library string) (kinds []string) {
	files, _ := filepath.Glob(filepath.Join(filepath.Dir(library), "*.ttl"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		for _, port := range turtlePort.FindAllStringSubmatch(turtleComment.ReplaceAllString(string(text), ""), -1) {
			kind := "out"
			if strings.Contains(port[1], "InputPort") {
				kind = "in"
			}
			if strings.Contains(port[1], "AtomPort") {
				kind = "events-" + kind
			}
			if port[2] == fmt.Sprint(len(kinds)) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}
