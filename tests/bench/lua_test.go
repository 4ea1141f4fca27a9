//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"abikit/core/sco"
	"abikit/core/sco/lua"
	"abikit/internal/testkit"
	"abikit/internal/testkit/scotest"
	"abikit/sdk/go/scoapi"
)

// BenchmarkLua runs a script's commands with every budget on, beside the lua5.4
// interpreter running the same functions under a count hook of the same stride.
func BenchmarkLua(b *testing.B) {
	testkit.Need(b, "lua5.4")
	const path = "testdata/work.lua"
	for _, name := range []string{"ordinary", "arithmetic", "allocation", "patterns", "tables"} {
		b.Run(name, func(b *testing.B) {
			h := scotest.New(b, sco.Options{Scripts: lua.New(lua.Options{})})
			source, err := os.ReadFile(path)
			h.OK(err)
			h.Script("work", string(source)).Start()

			interpreter := exec.Command("lua5.4", path)
			requests, err := interpreter.StdinPipe()
			h.OK(err)
			output, err := interpreter.StdoutPipe()
			h.OK(err)
			h.OK(interpreter.Start())
			defer interpreter.Wait()
			defer requests.Close()
			answers := bufio.NewScanner(output)

			beside(b, func() {
				fmt.Fprintln(requests, name)
				answers.Scan()
			}, func() {
				if result, reply := h.Invoke("work." + name); result != scoapi.OK || reply != answers.Text() {
					b.Fatalf("got %v %q, and the interpreter %q", result, reply, answers.Text())
				}
			})
		})
	}
}
