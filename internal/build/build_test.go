package build

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"abikit/internal/clex"
	"abikit/internal/sdk"
	"abikit/internal/spec"
)

func TestCounterpart(t *testing.T) {
	for cc, want := range map[string]string{
		"gcc":                             "g++",
		"/opt/gcc/bin/cc":                 "/opt/gcc/bin/c++",
		"ccache aarch64-linux-gnu-gcc-12": "ccache aarch64-linux-gnu-g++-12",
		"clang.exe -static-libgcc":        "clang++.exe -static-libgcc",
		"zig cc -target x86_64-linux-gnu": "zig c++ -target x86_64-linux-gnu",
		"clang-cl":                        "clang-cl",
		"tcc":                             "",
	} {
		if got := strings.Join(counterpart(splitWords(cc), sdk.C, sdk.CXX), " "); got != want {
			t.Errorf("CC=%s gives CXX=%s, want %s", cc, got, want)
		}
	}
}

func TestOwnName(t *testing.T) {
	builtin, err := sdk.Find(t.TempDir(), "ru")
	if err != nil {
		t.Fatal(err)
	}
	info := builtin.API("ru").Entry(spec.InfoEntry).Func.Result.Type.Pointee().Struct()
	for text, want := range map[string]string{
		`static const ru_plugin_info i = {sizeof(i), V, "a-b", "1"};`:                        "a-b",
		`constexpr ru_plugin_info kInfo{ .struct_size = 1, .api_version = V, .name = "b" };`: "b",
		`ru_plugin_info const i = { 1, (1u << 16) | 2, // name, then` + "\r\n" + `"c", };`:   "c",
		`ru_plugin_info i = {.name = "e", .version = "1"};`:                                  "e",
		`ru_plugin_info i = {1, PACK(1, 2), "f", "1"};`:                                      "f",
		`var p = ruplugin.Plugin{Name: "g"}`:                                                 "g",
		`g_info.name = "d";`:                                                                 "d",
		`ru_plugin_info i = {1, V, NAME, "1.0"};`:                                            "",
		`ru_plugin_info i = {1, V, "pre" SUFFIX, "1.0"};`:                                    "",
	} {
		if got := code(clex.Tokens(text)).ownName(info); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestFlagsFile(t *testing.T) {
	const clean = "-x\nc++\n-std=c++20\n-std=c11\n-isystem\nmy inc\n-DA=b c\n-lz\n"
	include := "-isystem" + filepath.Join("dir", "my inc")
	for _, text := range []string{clean, strings.ReplaceAll(clean, "\n", "\r"), "\ufeff" + strings.ReplaceAll(strings.TrimSpace(clean), "\n", " \r\n\r\n")} {
		got := parseFlags("dir", text)
		if !slices.Equal(got.compile[sdk.C], []string{"-std=c11", include, "-DA=b c"}) ||
			!slices.Equal(got.compile[sdk.CXX], []string{"-std=c++20", include, "-DA=b c"}) ||
			!slices.Equal(got.link, []string{"-lz"}) {
			t.Errorf("%q gives %v", text, got)
		}
	}
}

func TestPrerequisites(t *testing.T) {
	got := prerequisites("object: a\\ b/c.c \\\r\n C:\\inc\\x.h $$1\\#.h\n")
	if want := []string{"a b/c.c", `C:\inc\x.h`, "$1#.h"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestObjectOfAFileSavedMidBuildIsNotKept(t *testing.T) {
	for age, kept := range map[time.Duration]bool{time.Minute: true, 0: false} {
		dir := t.TempDir()
		source, object := filepath.Join(dir, "a.c"), filepath.Join(dir, "a.o")
		c := &cache{dir: t.TempDir(), began: time.Now()}
		for path, text := range map[string]string{source: "int a;", object: "code"} {
			if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		os.Chtimes(source, time.Time{}, c.began.Add(-age))
		e := c.entry(nil)
		e.store(object, []string{source})
		if (e.freshInputs() != nil) != kept {
			t.Errorf("saved %v before the build: kept is %v", age, !kept)
		}
	}
}

func FuzzReaders(f *testing.F) {
	f.Add(`-I "a b" 'c'd ""`)
	f.Add("-I\n\n-x")
	f.Add("o: a\\ b \\\n c /* \" */ '\\'' //")
	f.Fuzz(func(t *testing.T, text string) {
		flags := parseFlags("dir", text)
		if words := slices.Concat(splitWords(text), prerequisites(text), flags.compile[sdk.C], flags.link); slices.Contains(words, "") {
			t.Errorf("an empty word in %q", words)
		}
		c := code(clex.Tokens(text))
		name := c.ownName(&spec.Struct{Item: spec.Item{Name: "o"}})
		for _, hint := range append(c.includedUnits(), name) {
			if len(hint) > len(text) {
				t.Errorf("it found %q", hint)
			}
		}
	})
}
