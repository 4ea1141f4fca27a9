package ru

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
)

func realClock(o *Options) { o.Clock, o.Log = nil, io.Discard }

// BenchmarkReload reloads a plugin that makes the given number of registrations of each kind.
func BenchmarkReload(b *testing.B) {
	for _, n := range []int{1, 1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r := start(b, fmt.Sprintf(`
				TICK(tick) {}
				static int load(void) {
					for (int i = 0; i < %d; i++) {
						char name[16];
						sprintf(name, "name%%d", i);
						CALL(register_console_command, name, say_command, NULL);
						CALL(register_console_command_ex, "shared", RU_CMD_OBSERVE, say_command, NULL);
						CALL(provide_interface, name, 1, &api);
						CALL(on_tick, tick, NULL);
					}
					return 0;
				}`, n), realClock)
			for b.Loop() {
				r.run("ru plugin reload a")
			}
		})
	}
}

// BenchmarkScan loads and unloads a folder of plugins.
func BenchmarkScan(b *testing.B) {
	const placeholder = "plugin____"
	library, err := os.ReadFile(build(b, placeholder, `TICK(tick) {} static int load(void) { return !CALL(on_tick, tick, NULL); }`))
	if err != nil {
		b.Fatal(err)
	}
	for _, n := range []int{20, 200} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			folder := newRig(b)
			for i := range n {
				name := fmt.Sprintf("plugin%04d", i)
				folder.write(name+librarySuffix(), strings.ReplaceAll(string(library), placeholder, name))
			}
			for b.Loop() {
				r := newRig(b, realClock, func(o *Options) { o.PluginsDir = folder.dir })
				r.Frame(true)
				equal(b, "plugins loaded", len(r.listed(Loaded)), n)
				r.Close()
			}
		})
	}
}
