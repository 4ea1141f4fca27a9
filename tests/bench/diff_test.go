//go:build linux

package bench

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"abikit/internal/testkit"
)

// compareDiffs times ru abi diff on old/side and new/side in dir, in turns with
// compiling old/header and new/header and running abidiff. Both must find a change.
func compareDiffs(b *testing.B, dir, side, header string) {
	testkit.Need(b, "abidiff")
	ru := testkit.Program(b, "ru")
	run := func(findsChange bool, program string, args ...string) {
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		_, exited := errors.AsType[*exec.ExitError](err)
		if exited != findsChange || findsChange && !strings.Contains(string(out), "planted") {
			b.Fatalf("%v: %v\n%s", cmd, err, out)
		}
	}
	write(b, filepath.Join(dir, "library.c"), "void library(void) {}\n")
	beside(b, func() {
		for _, release := range []string{"old", "new"} {
			run(false, "gcc", "-g", "-fno-eliminate-unused-debug-types", "-shared", "-fPIC",
				"-I", release, "-include", release+"/"+header, "library.c", "-o", release+".so")
		}
		run(true, "abidiff", "--non-reachable-types", "old.so", "new.so")
	}, func() {
		run(true, ru, "abi", "diff", "old/"+side, "new/"+side)
	})
}

func write(b *testing.B, path, text string) {
	must(b, os.MkdirAll(filepath.Dir(path), 0o755))
	must(b, os.WriteFile(path, []byte(text), 0o644))
}

// BenchmarkDiffTable reviews a member inserted in a table, as a spec and as the
// header that the spec generates.
func BenchmarkDiffTable(b *testing.B) {
	const head = "api: demo\ngo: {}\ndecls:\n  - table: demo_api\n    members:\n      - {field: size, type: size as uint32_t}\n"
	for _, members := range []int{10, 100, 1000, 10000} {
		var table strings.Builder
		for i := range members {
			fmt.Fprintf(&table, "      - {func: call%d, params: {name: string, n: uint32_t}, returns: int, doc: Does thing %[1]d.}\n", i)
		}
		dir := b.TempDir()
		for release, inserted := range map[string]string{"old": "", "new": "      - {func: planted}\n"} {
			write(b, filepath.Join(dir, release, "abi.yaml"), head+inserted+table.String())
			generate := exec.Command(testkit.Program(b, "abigen"))
			generate.Dir = filepath.Join(dir, release)
			if out, err := generate.CombinedOutput(); err != nil {
				b.Fatalf("abigen: %v\n%s", err, out)
			}
		}
		const header = "include/demo.h"
		b.Run(fmt.Sprint("spec/", members), func(b *testing.B) { compareDiffs(b, dir, "abi.yaml", header) })
		b.Run(fmt.Sprint("header/", members), func(b *testing.B) { compareDiffs(b, dir, header, header) })
	}
}

// BenchmarkDiffDebian reviews a member inserted in real headers.
func BenchmarkDiffDebian(b *testing.B) {
	for _, c := range []struct {
		pkg, header, before string
		includes            []string
	}{
		{"lv2-dev", "lv2/core/lv2.h", "  const char* URI;", nil},
		{"libsqlite3-dev", "sqlite3ext.h", "  int  (*bind_double)(", []string{"sqlite3.h"}},
		{"libva-dev", "va/va.h", "    int16_t x;", []string{"va/va*.h"}},
		{"libva-dev", "va/va_backend.h", "    VAStatus(*vaTerminate)", []string{"va/va*.h"}},
		{"libuv1-dev", "uv.h", "  unsigned int active_handles;", []string{"uv/*.h"}},
		{"libcurl4-openssl-dev", "curl/curl.h", "  struct curl_slist *next;", []string{"curl/*.h"}},
		{"libusb-1.0-0-dev", "libusb-1.0/libusb.h", "	uint8_t  bNumConfigurations;", nil},
		{"libvulkan-dev", "vulkan/vulkan_core.h", "    uint32_t    depth;", []string{"vulkan/vk_platform.h", "vk_video/*.h"}},
	} {
		b.Run(filepath.Base(c.header), func(b *testing.B) {
			root := "/usr/include"
			if perMachine, _ := filepath.Glob(filepath.Join(root, "*-linux-gnu", c.header)); perMachine != nil {
				root = strings.TrimSuffix(perMachine[0], "/"+c.header)
			}
			_, err := os.Stat(filepath.Join(root, c.header))
			testkit.SkipWithout(b, c.pkg, err == nil)
			dir := b.TempDir()
			for _, pattern := range append(c.includes, c.header) {
				paths, _ := filepath.Glob(filepath.Join(root, pattern))
				for _, path := range paths {
					data, err := os.ReadFile(path)
					must(b, err)
					name, text := strings.TrimPrefix(path, root+"/"), string(data)
					write(b, filepath.Join(dir, "old", name), text)
					if name == c.header {
						text = strings.Replace(text, c.before, "void *planted;\n"+c.before, 1)
					}
					write(b, filepath.Join(dir, "new", name), text)
				}
			}
			compareDiffs(b, dir, c.header, c.header)
		})
	}
}
