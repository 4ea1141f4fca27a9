package gen

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

func TestCommittedOutputIsCurrent(t *testing.T) {
	file := filepath.Join(testkit.Root(), "spec", "abi.yaml")
	var runs [2]*Output
	for i := range runs {
		var err error
		runs[i], err = Files(spectest.Load(t, file))
		if err != nil {
			t.Fatal(err)
		}
	}
	if !maps.EqualFunc(runs[0].Files, runs[1].Files, bytes.Equal) {
		t.Error("two runs gave different files")
	}
	plan, err := Compare(testkit.Root(), file, runs[0], 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range plan.Changes {
		t.Errorf("%s is %s; run abigen", c.Path, c.State)
	}
}

// large returns a spec with a table of n functions, a tenth as many structs and
// a hundredth as many minors.
func large(tb testing.TB, n int) *spec.Spec {
	var text strings.Builder
	fmt.Fprintf(&text, "api: big\nreleased: 1.%d\noutput: {module: big}\ndecls:\n", n/100)
	for i := range n / 10 {
		fmt.Fprintf(&text, "  - {struct: big_s%d, members: [{field: size, type: size as uint64_t}, {field: x, type: int, since: 1.1}]}\n", i)
	}
	text.WriteString("  - table: big_api\n    members:\n      - {field: size, type: size as uint32_t}\n      - {field: version, type: version as uint32_t}\n")
	for i := range n {
		fmt.Fprintf(&text, "      - {func: f%d, since: 1.%d, doc: Reads a big_s0., params: {s: const big_s%d*}, returns: ok as int}\n", i, i/100, i/10)
	}
	return spectest.Parse(tb, text.String())
}

func TestMemoryGrowsWithTheSpec(t *testing.T) {
	allocated := func(n int) float64 {
		s := large(t, n)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Files(s)
		runtime.ReadMemStats(&after)
		if err != nil {
			t.Fatal(err)
		}
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	if ratio := allocated(3000) / allocated(300); ratio > 13 {
		t.Errorf("ten times the spec takes %.1f times the memory", ratio)
	}
}
