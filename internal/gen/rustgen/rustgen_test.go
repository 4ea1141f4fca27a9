package rustgen_test

import (
	_ "embed"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"abikit/internal/contract"
	"abikit/internal/gen/gentest"
	"abikit/internal/gen/rustgen"
	"abikit/internal/owned"
	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

var (
	stretch   = flag.Int("stretch", 1, "also try the samples with names of up to this many more letters")
	promising = flag.Int("promising", 2, "how many random APIs with every kind of promise to try")
)

//go:embed testdata/awkward.yaml
var awkward string

// crate writes the bindings of s, and returns their folder.
func crate(t *testing.T, s *spec.Spec) string {
	t.Helper()
	testkit.Need(t, "cargo")
	s.Output.Rust = "."
	out, err := rustgen.Emit(contract.Of(s))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write(t, dir, out.Files)
	return dir
}

func write(t *testing.T, dir string, files owned.Files) {
	t.Helper()
	if _, err := files.Write(dir, owned.Claim{}); err != nil {
		t.Fatal(err)
	}
}

func tryCargo(dir string, args ...string) (string, error) {
	cmd := exec.Command("cargo", args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "CARGO_NET_OFFLINE=true", "CARGO_TARGET_DIR="+filepath.Join(dir, "target"), "RUSTDOCFLAGS=-Dwarnings")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func cargo(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := tryCargo(dir, args...)
	if err != nil {
		t.Errorf("cargo %v: %v\n%s", args, err, out)
	}
	return out
}

// samples returns one spec with all kinds of API, so that one run of each tool sees them.
func samples(t *testing.T, withRandom bool) *spec.Spec {
	all := spectest.Load(t, filepath.Join(testkit.Root(), "spec", "abi.yaml"))
	all.APIs = append(all.APIs, spectest.Chime(t).APIs...)
	if !withRandom {
		return all
	}
	random := rand.New(rand.NewPCG(1, 0))
	others := []*spec.Spec{spectest.Rack(t), spectest.Parse(t, awkward), gentest.Spec(t, gentest.InventAll("yew", random, 20))}
	for reach := gentest.ByTable; reach <= gentest.ByLookup; reach++ {
		others = append(others, gentest.Spec(t, gentest.InventObjects(fmt.Sprint("fir", reach), random, 5, reach)))
	}
	for i := range *promising {
		s := spectest.Parse(t, "apis:\n"+gentest.PromisingAll(fmt.Sprint("oak", i), random, 30))
		for table := range s.APIs[0].Structs() {
			table.Provider = spec.PluginSide // so that its functions are served too
		}
		others = append(others, s)
	}
	for seed := range testkit.Rounds(8) {
		for i, s := range []*spec.Spec{spectest.APIs().Example(seed), spectest.Layouts().Example(seed)} {
			s.APIs[0].Name = fmt.Sprint([]string{"api", "layout"}[i], seed)
			others = append(others, s)
		}
	}
	// Longer names make each kind of line too long at some point.
	for extra := 1; extra <= *stretch; extra++ {
		for prefix, text := range map[string]string{"chime": spectest.ChimeYAML, "rack": spectest.RackYAML, "odd": awkward} {
			s := spectest.Parse(t, strings.ReplaceAll(text, prefix+"_", prefix+"_"+strings.Repeat("x", extra)))
			s.APIs[0].Name = fmt.Sprint(prefix, extra)
			others = append(others, s)
		}
	}
	for _, s := range others {
		all.APIs = slices.Concat(all.APIs, s.APIs)
	}
	return all
}

func TestCratesAreClean(t *testing.T) {
	t.Parallel()
	dir := crate(t, samples(t, true))
	cargo(t, dir, "clippy", "--", "-D", "warnings")
	cargo(t, dir, "fmt", "--check")
}

func TestDocsStayText(t *testing.T) {
	t.Parallel()
	s := samples(t, false)
	s.APIs = append(s.APIs, spectest.Parse(t, awkward).APIs...)
	dir := crate(t, s)
	if out := cargo(t, dir, "test", "--doc"); !strings.Contains(out, "running 0 tests") {
		t.Errorf("a spec's text became a doctest:\n%s", out)
	}
	cargo(t, dir, "doc")
	page, err := os.ReadFile(filepath.Join(dir, "target", "doc", "abi", "type_", "index.html"))
	for _, text := range []string{"[a link], [another](nowhere), &lt;b&gt;HTML&lt;/b&gt;", "*stars*", "# Heading - item &gt; quote 1. one ===", "macro.export.html"} {
		if !strings.Contains(string(page), text) {
			t.Errorf("the module's page lacks %s (%v)", text, err)
		}
	}
}

// Another plugin may unload first, so a service cannot keep its functions in safe code.
func TestServicesOnlyBorrowFunctions(t *testing.T) {
	s := samples(t, false)
	s.Output.Rust = "."
	out, err := rustgen.Emit(contract.Of(s))
	spectest.Expect(t, "the error", err, nil)
	spectest.Expect(t, "it is borrowed", strings.Contains(string(out.Files["src/ru_fleet.rs"]), "fn_: FleetMsgFnRef<'_>"), true)
}

func TestGapsNameWhatHasNoSafeForm(t *testing.T) {
	s := spectest.Parse(t, awkward)
	s.APIs = append(s.APIs, spectest.Rack(t).APIs...)
	out, err := rustgen.Emit(contract.Of(s))
	var got []string
	for _, gap := range out.Gaps {
		got = append(got, gap.Subject+" "+gap.Effect)
	}
	slices.Sort(got)
	spectest.Expect(t, "the error", err, nil)
	spectest.Expect(t, "the gaps", strings.Join(got, "\n"), `odd_api.give_back is unsafe
odd_api.len keeps its C type
odd_api.pair.a keeps its C type
odd_api.pair.b keeps its C type
odd_api.precise is a raw address
odd_api.printf is only in the raw layer
odd_api.shapes is unsafe
odd_api.vprintf.args keeps its C type
odd_node.next keeps its C type
odd_node.visit keeps its C type
odd_peer.address makes its trait unsafe
rack_descriptor.activate is unsafe
rack_descriptor.attach.data keeps its C type
rack_descriptor.cleanup is unsafe
rack_descriptor.connect.data keeps its C type
rack_descriptor.deactivate is unsafe
rack_descriptor.run is unsafe
rack_filter_get.value keeps its C type
rack_filter_name.name keeps its C type
rack_filter_set.value keeps its C type
rack_state.save is unsafe`)
}
