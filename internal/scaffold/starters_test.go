package scaffold

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"abikit/internal/gen/gentest"
	"abikit/internal/spec"
	"abikit/internal/spec/specfile"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

var rounds = flag.Int("rounds", 2, "how many random APIs of each kind get a starter")

// passesCheck makes a starter in each language, and checks it as its author would.
func passesCheck(t *testing.T, s *spec.Spec, languages ...string) {
	if runtime.GOOS != "linux" || testkit.Emulated() {
		t.Skip("needs a compiler for the machine that runs the test")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "abi.yaml"), specfile.Marshal(s), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, language := range languages {
		folder := filepath.Join(dir, "in"+language)
		if err := New(folder, "", language); err != nil {
			t.Fatal(err)
		}
		check := testkit.Command(testkit.Program(t, "ru"), "check", folder)
		check.Env = append(check.Environ(), "CFLAGS=-Werror -O0", "CXXFLAGS=-Werror -O0", "GOFLAGS=-trimpath")
		if out, err := check.CombinedOutput(); err != nil || !strings.Contains(string(out), "PASS: 0 errors, 0 warnings") {
			t.Errorf("in %s: %v\n%s", language, err, out)
		}
	}
}

func TestStartersForObjectsPassCheck(t *testing.T) {
	testkit.Long(t)
	passesCheck(t, spectest.Chime(t), "c", "cpp", "go")
	passesCheck(t, spectest.Rack(t), "c", "cpp", "go")
}

func TestStartersForRandomAPIsPassCheck(t *testing.T) {
	testkit.Long(t)
	spectest.Each(t, spectest.APIs(), *rounds, func(t *testing.T, s *spec.Spec) { passesCheck(t, s, "c", "cpp", "go") })
	for seed := range uint64(*rounds) {
		passesCheck(t, gentest.Spec(t, gentest.InventAll("demo", rand.New(rand.NewPCG(seed, 1)), 12)), "c", "cpp", "go")
	}
}
