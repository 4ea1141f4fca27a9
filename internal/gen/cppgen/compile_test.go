//go:build linux && amd64

package cppgen_test

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

func compile(t *testing.T, compiler, source string, flags ...string) (string, error) {
	testkit.Need(t, compiler)
	cmd := exec.Command(compiler, append(flags, "-fsyntax-only", "-xc++", "-")...)
	cmd.Stdin = strings.NewReader(source)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

var (
	namespace = regexp.MustCompile(`namespace (abikit::\w+) \{`)
	table     = regexp.MustCompile(`(?s)template <class Impl> class (\w+) \{.*?(\w+) \*impl_;`)
)

// everything includes the headers that match, and instantiates each table.
func everything(t *testing.T, include string, wanted func(name string) bool) (source string) {
	files, _ := filepath.Glob(filepath.Join(include, "abikit", "*.hpp"))
	for _, file := range files {
		if text := read(t, file); wanted(file) {
			source += fmt.Sprintf("#include %q\n", file)
			for _, m := range table.FindAllStringSubmatch(text, -1) {
				source += fmt.Sprintf("template class %s::%s<%[1]s::%[3]s>;\n", namespace.FindStringSubmatch(text)[1], m[1], m[2])
			}
		}
	}
	return source
}

func TestHeadersCompileWithoutWarnings(t *testing.T) {
	specs := []*spec.Spec{spectest.Chime(t), spectest.Rack(t)}
	for _, file := range []string{"../../../spec/abi.yaml", "testdata/clashes.yaml", "../gogen/testdata/entries.yaml", "../gogen/testdata/promises/kinds.yaml"} {
		specs = append(specs, spectest.Load(t, file))
	}
	include := headers(t, specs...)
	// An anonymous struct and a flexible array are not C++, whoever declares them.
	c := "#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wpedantic\"\n#include \"" + include + "/clashes.h\"\n#pragma GCC diagnostic pop\n"
	all := c + everything(t, include, func(string) bool { return true })
	oldest := "#define RU_API_TARGET_MINOR 0\n#define SCO_API_TARGET_MINOR 0\n#define SWITCH_TARGET_MINOR 0\n" + c +
		everything(t, include, func(name string) bool { return !strings.HasSuffix(name, "_host.hpp") })
	for _, c := range [][3]string{
		{"g++", "17", all}, {"g++", "20", oldest}, {"clang++", "17", oldest}, {"clang++", "20", all}, {"x86_64-w64-mingw32-g++", "20", all},
	} {
		t.Run(c[0]+"/"+c[1], func(t *testing.T) {
			t.Parallel()
			if out, err := compile(t, c[0], c[2], slices.Concat(warnings, []string{"-std=c++" + c[1]})...); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

var rounds = flag.Int("rounds", 3, "of random specs")

func TestRandomSpecsCompile(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	spectest.Each(t, spectest.APIs(), *rounds, func(t *testing.T, s *spec.Spec) {
		source := everything(t, headers(t, s), func(string) bool { return true })
		if out, err := compile(t, "g++", source, append(slices.Clip(warnings), "-std=c++17", "-Wno-pedantic")...); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	})
}

func TestMistakesDoNotCompile(t *testing.T) {
	t.Parallel()
	out, _ := compile(t, "g++", `#include <abikit/desk_host.hpp>
using namespace abikit;
struct Desk : desk::Api {
    void on_cue(Plugin &, desk::CueFn) override {}
    int set(Plugin &, std::string_view, int) { return 0; }
    void say(Plugin &, std::string_view, std::va_list) override {}
} mine;
constexpr desk_api by_hand{sizeof by_hand};
static_assert(desk::filled(by_hand));
desk::CueFn fn = [](double) { return 0; };
`, "-std=c++17", "-I"+headers(t, spectest.Load(t, "testdata/desk.yaml")))
	for _, want := range []string{"Api::set(", "Api::blackout(", `"desk_api.on_cue"`, "the callable takes neither"} {
		if !strings.Contains(out, want) {
			t.Errorf("no error says %s:\n%s", want, out)
		}
	}
}
