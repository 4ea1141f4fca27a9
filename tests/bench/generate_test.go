//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"abikit/internal/testkit"
)

const generatedAPI = `api: demo
output: {module: example}
decls:
  - {opaque: demo_plugin}
  - {callback: demo_fn, params: {user: context, n: int}}
  - {struct: demo_point, members: [{field: size, type: size as uint32_t}, {field: x, type: double}]}
  - table: demo_api
    self: demo_plugin*
    thread: game
    members:
      - {field: size, type: size as uint32_t}
`

var generatedSignatures = []string{
	"params: {name: string, n: uint32_t}, returns: int",
	"params: {data: bytes len=n max=4096, n: size_t}, returns: ok as int",
	"params: {fn: demo_fn lifetime=plugin, user: context}, returns: status as int",
	"params: {id: uint64_t, point: out demo_point*}, returns: ok as int",
}

// BenchmarkGenerate times abigen writing the header, the Go bindings and the reference
// of 2,000 functions into an empty folder, in turns with bindgen on that header.
func BenchmarkGenerate(b *testing.B) {
	testkit.Need(b, "bindgen")
	dir, abigen := b.TempDir(), testkit.Program(b, "abigen")
	run := func(program string, args ...string) {
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %v\n%s", cmd, err, out)
		}
	}
	var functions strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&functions, "      - {func: call%d, %s, doc: Does thing %[1]d.}\n", i, generatedSignatures[i%len(generatedSignatures)])
	}
	write(b, filepath.Join(dir, "abi.yaml"), generatedAPI+functions.String())
	run(abigen, "--out", "first")
	beside(b, func() {
		run("bindgen", "first/include/demo.h", "-o", "demo.rs")
	}, func() {
		must(b, os.RemoveAll(filepath.Join(dir, "out")))
		run(abigen, "--out", "out")
	})
}
