//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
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

// BenchmarkLuaCall times a script's call into the host, with its share of the loop, beside a C plugin's.
func BenchmarkLuaCall(b *testing.B) {
	testkit.SkipWithout(b, "liblua5.4", lua.Available() == nil)
	const calls = 4096
	for _, call := range []string{`has("teleport")`, `host_version()`, `log("info", "a line")`, `invoke("bench.listen", 0)`, `settings.get("fov")`} {
		name, _, _ := strings.Cut(call, "(")
		b.Run(name, func(b *testing.B) {
			folder := scotest.New(b, sco.Options{Scripts: lua.New(lua.Options{})})
			folder.Script("work", fmt.Sprintf(`sco.register_command{name = "work.call", fn = function()
				for _ = 1, %d do sco.%s end
			end}`, calls, call), scoSettings)
			h := startScoWith(b, folder.Options)
			script := timed(func() {
				result, _ := h.Invoke("work.call")
				must(b, result.Err())
			})
			besideTimed(b, func() float64 { return h.time(name, false, 0) }, func() float64 { return script() / calls })
		})
	}
}
