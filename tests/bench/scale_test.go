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

func repeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func writeTable(b *testing.B, file string, members int) {
	write(b, file, "#include <stdint.h>\nstruct demo_api { uint32_t size;\n"+repeat(members, "int (*call%d)(const char *name, uint32_t n);\n")+"};\n")
}

func writeRUPlugins(b *testing.B, dir string, n int) {
	installRU(b, dir, n)
	write(b, filepath.Join(dir, "script"), "")
}

func writeScoPlugins(b *testing.B, dir string, n int) {
	for i := range n {
		write(b, filepath.Join(dir, fmt.Sprint("p", i), "plugin.ini"), fmt.Sprintf("id=p%d\nname=P\nversion=1\napi=1.1\nkind=data\n", i))
	}
	write(b, filepath.Join(dir, "script"), "")
}

// writeMinors freezes n minors that each add a function, and leaves one more to come.
func writeMinors(b *testing.B, dir string, n int) {
	text := fmt.Sprintf("api: demo\ngo: {}\nreleased: 1.%d\ndecls:\n- table: demo_api\n  members:\n  - {field: size, type: size as uint32_t}\n", n-1) +
		repeat(n, "  - {func: call%d, since: \"1.%[1]d\", params: {name: string, n: uint32_t}, returns: int, doc: Does a thing.}\n")
	write(b, filepath.Join(dir, "abi.yaml"), text)
	freeze := exec.Command(testkit.Program(b, "abigen"), "freeze")
	freeze.Dir = dir
	if out, err := freeze.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%.2000s", err, out)
	}
	write(b, filepath.Join(dir, "frozen"), fmt.Sprintf("versions/demo/1.%d.yaml", n))
	write(b, filepath.Join(dir, "next"), text+"  - {func: planted, since: next}\n")
}

func writeSpec(b *testing.B, dir string, n int) {
	write(b, filepath.Join(dir, "abi.yaml"), "output: {module: demo}\napi: demo\ndecls:\n- table: demo_api\n  members:\n  - {field: size, type: size as uint32_t}\n"+
		repeat(n, "  - {func: call%d, params: {name: string, n: uint32_t}, returns: int, doc: Does a thing.}\n"))
}

// BenchmarkScale times each command on an input of a usual size, as the baseline, and
// on ten times as much. Up to 10x is linear.
func BenchmarkScale(b *testing.B) {
	const run = "ru run . --script script"
	for _, c := range []struct {
		name, command string
		usual         int
		prepare       func(b *testing.B, dir string, n int)
	}{
		{"generate", "rm -rf out && abigen --out out", 1000, writeSpec},
		{"generate-others", "rm -rf out && abigen --out out --lang cpp,rust,csharp,json", 1000, writeSpec},
		{"import", "abigen import a.h", 1000, func(b *testing.B, dir string, n int) { writeTable(b, filepath.Join(dir, "a.h"), n) }},
		{"diff", "ru abi diff a.h b.h", 1000, func(b *testing.B, dir string, n int) {
			writeTable(b, filepath.Join(dir, "a.h"), n)
			writeTable(b, filepath.Join(dir, "b.h"), n+n/10)
		}},
		{"freeze", "cp next abi.yaml && rm -f $(cat frozen) && abigen freeze", 60, writeMinors},
		{"log", "ru abi log", 60, writeMinors},
		{"discover", run, 12, writeScoPlugins},
		{"load", run, 20, writeRUPlugins},
		{"register", run, 10_000, func(b *testing.B, dir string, n int) {
			writeRUPlugins(b, dir, 1)
			write(b, filepath.Join(dir, "script"), fmt.Sprintln("listen", n))
		}},
		{"reload", run, 100, func(b *testing.B, dir string, n int) {
			writeRUPlugins(b, dir, 1)
			write(b, filepath.Join(dir, "script"), strings.Repeat("ru plugin reload "+ruName(0)+"\n", n))
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			testkit.Program(b, "abigen")
			path := "PATH=" + filepath.Dir(testkit.Program(b, "ru")) + ":" + os.Getenv("PATH")
			at := func(n int) func() {
				dir := b.TempDir()
				c.prepare(b, dir, n)
				return func() {
					cmd := exec.Command("sh", "-c", c.command)
					cmd.Dir, cmd.Env = dir, append(os.Environ(), path)
					if out, err := cmd.CombinedOutput(); err != nil {
						b.Fatalf("%v\n%.2000s", err, out)
					}
				}
			}
			beside(b, at(c.usual), at(10*c.usual))
		})
	}
}
