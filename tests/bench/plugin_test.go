//go:build linux && cgo

package bench

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"abikit/internal/gen/gentest/overlay"
	"abikit/internal/testkit"
)

// BenchmarkPluginCall times guarded calls into a plugin through today's generated bindings,
// in turns with the same calls through cgo. testdata/probe does the timing.
func BenchmarkPluginCall(b *testing.B) {
	here, program := filepath.Join(testkit.Root(), "tests", "bench"), filepath.Join(b.TempDir(), "probe")
	bindings, include := overlay.Generate(b, here)
	build := exec.Command("go", "build", bindings, "-o", program, "./testdata/probe")
	build.Env = append(build.Environ(), "CGO_CPPFLAGS=-I"+include)
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	plugin := testkit.Install(b, testkit.File(b, "testdata/probe.c", "-O2", "-I"+include), program+".so")
	out, err := exec.Command(program, plugin).CombinedOutput()
	if err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		b.Run(fields[0], func(b *testing.B) {
			ours, cgo := positive(b, fields[1]), positive(b, fields[2])
			b.ReportMetric(ours, "ns/op")
			b.ReportMetric(cgo, "cgo-ns/op")
			b.ReportMetric(ours/cgo, "x-cgo")
		})
	}
}
