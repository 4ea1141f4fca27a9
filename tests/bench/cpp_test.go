//go:build linux

package bench

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"abikit/internal/owned"
	"abikit/internal/sdk"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

var (
	coreInterface = regexp.MustCompile(`(?s)\nclass Api \{.*?\n\};`)
	pureVirtual   = regexp.MustCompile(`(?s)virtual ([^~(]*?)(\w+\([^;]*) = 0;`)
)

// buildCore builds testdata/core.cpp.
func buildCore(b *testing.B) string {
	dir := b.TempDir()
	files, err := sdk.Files(spectest.Load(b, filepath.Join(testkit.Root(), "spec", "abi.yaml")), sdk.Native)
	must(b, err)
	_, err = files.Write(dir, owned.Claim{})
	must(b, err)
	source, err := os.ReadFile("testdata/core.cpp")
	must(b, err)
	stubs := ""
	for _, m := range pureVirtual.FindAllSubmatch(coreInterface.Find(files[sdk.Include+"/abikit/readyup_host.hpp"]), -1) {
		stubs += string(m[1]) + string(m[2]) + " override { return detail::Type<" + string(m[1]) + ">(); }\n"
	}
	stubs = "using Player = ru::Player;\n" + regexp.MustCompile(`\b\w+Fn\b`).ReplaceAllString(stubs, "ru::$0")
	return testkit.CXXProgram(b, strings.Replace(string(source), "STUBS", stubs, 1), "-O2", "-I"+filepath.Join(dir, sdk.Include))
}

// BenchmarkCPPHost times one plugin's checked calls into the C++ host, in turns with the same calls into the Go host.
func BenchmarkCPPHost(b *testing.B) {
	core, dir := buildCore(b), b.TempDir()
	installRU(b, dir, 1)
	for _, call := range []string{"debug_enabled", "slot_for_steamid", "current_map", "get_player"} {
		b.Run(call, func(b *testing.B) {
			goHost := startRU(b, 1)
			var ours, baseline []float64
			for b.Loop() {
				out, err := testkit.Command(core, filepath.Join(dir, ruName(0)+".so"), call).Output()
				must(b, err)
				for line := range strings.Lines(string(out)) {
					ours = append(ours, positive(b, strings.TrimSpace(strings.TrimPrefix(line, "took "))))
					baseline = append(baseline, goHost.time(call, false, 0))
				}
			}
			b.ReportMetric(median(ours), "ns/op")
			b.ReportMetric(median(baseline), "go-ns/op")
			b.ReportMetric(median(baseline)/median(ours), "x-cheaper")
		})
	}
}
