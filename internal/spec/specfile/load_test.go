package specfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/diag"
	"abikit/internal/spec/lint"
	"abikit/internal/spec/specfile"
	"abikit/internal/spec/spectest"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func declNames(a *spec.API) string {
	var names []string
	for _, d := range a.Decls {
		names = append(names, d.Info().Name)
	}
	return strings.Join(names, " ")
}

func TestDefaults(t *testing.T) {
	s := spectest.Parse(t, "api: my.audio\ndecls: [{callback: done_fn, params: {ok: bool}, since: next}]")
	a := s.APIs[0]
	spectest.Expect(t, "output", s.Output, spec.Output{
		Languages: spec.Only(spec.C, spec.Go), Include: "include", Reference: "docs", Versions: "versions", Rust: "rust", CSharp: "csharp", JSON: "json",
	})
	spectest.Expect(t, "header", a.Header, "my_audio.h")
	spectest.Expect(t, "prefix", a.Prefix, "my_audio")
	spectest.Expect(t, "has macro", a.HasMacro, "MY_AUDIO_HAS")
	spectest.Expect(t, "Go packages", a.Go, spec.GoOutput{Plugin: "myaudioapi", Host: "myaudiohost"})
	spectest.Expect(t, "includes", fmt.Sprint(a.Includes), "[stddef.h stdint.h stdbool.h]")
	spectest.Expect(t, "minors", fmt.Sprint(a.Minors(), a.Unreleased()), "[1.0] true")
}

func TestMeanings(t *testing.T) {
	s := spectest.Load(t, "testdata/everything.yaml")
	spectest.Expect(t, "the first API", s.APIs[0].Name, "demo")
	demo := s.API("demo")
	spectest.Expect(t, "versions", fmt.Sprint(demo.First, demo.Released, demo.Version), "1.0 1.10 1.11")
	api := demo.Decl("demo_api").(*spec.Struct)

	log := api.Field("log").Func()
	spectest.Expect(t, "log", log.Declare("log"), "void log(demo_plugin *self, int level, const char *text)")
	spectest.Expect(t, "log's rules", fmt.Sprint(log.Thread, log.Params[0].Meaning, log.Params[2].Null), "any self optional")
	spectest.Expect(t, "level's enum", spec.Decl(log.Param("level").Enum), demo.Decl("demo_level"))

	get := api.Field("get").Func()
	spectest.Expect(t, "get", get.Declare("get"), "demo_result get(demo_plugin *self, char *buf, uint32_t *n, uint64_t *v)")
	spectest.Expect(t, "get's rules", fmt.Sprint(get.Thread, get.Param("n").Dir, get.Param("n").Null, get.Param("v").Zeroed), "game inout nonnull true")
	spectest.Expect(t, "get's refusals", get.Refused.Name.Name+" "+get.WrongThread.Name.Name+" "+get.Unavailable.Name.Name, "DEMO_BAD DEMO_THREAD DEMO_OFF")
	spectest.Expect(t, "a refused status", api.Field("flush").Func().WrongThread, spec.Refusal{Int: -1})
	orElse := api.Field("or_else").Func()
	spectest.Expect(t, "or_else's refusal", orElse.Refused.Param, orElse.Param("def"))

	arg := demo.Decl("demo_arg").(*spec.Struct)
	spectest.Expect(t, "name", arg.Field("name").Declare(), "char name[32]")
	spectest.Expect(t, "v", arg.Field("v").Declare(), "union { uint32_t flags; const void *data; } v")
	spectest.Expect(t, "the macro's body", demo.Decl("DEMO_NAME_MAX").(*spec.Const).Value.C, "(DEMO_UNIT * 4)")
	spectest.Expect(t, "an unstated NULL rule", s.API("demo.extra").Decl("print").(*spec.Export).Func.Params[0].Null, spec.NullUnstated)
}

func TestDeclarationsFollowWhatTheyNeed(t *testing.T) {
	s := spectest.Parse(t, `api: demo
decls:
  - {struct: outer, members: [{field: p, type: pointed*}, {field: v, type: held}]}
  - {struct: pointed, members: [{field: back, type: outer}]}
  - {struct: held, members: [{field: id, type: id}]}
  - {alias: id, type: int}`)
	spectest.Expect(t, "the order", declNames(s.APIs[0]), "id held outer pointed")
}

func TestDeclarators(t *testing.T) {
	for typ, declaration := range map[string]string{
		"const char* const*":                     "const char *const *x",
		"int[2][3]":                              "int x[2][3]",
		"int*[2]":                                "int *x[2]",
		"int (*)[2]":                             "int (*x)[2]",
		"char* (*)(void)":                        "char *(*x)(void)",
		"void (* const[2])(int, ...)":            "void (*const x[2])(int, ...)",
		"void (* (*)(int))(double)":              "void (*(*x)(int))(double)",
		"int (__attribute__((ms_abi)) *)(void*)": "int (__attribute__((ms_abi)) *x)(void *)",
	} {
		got := spectest.Parse(t, fmt.Sprintf("{api: demo, decls: [{alias: x, type: %q}]}", typ)).APIs[0].Decls[0].(*spec.Alias).Type
		spectest.Expect(t, "the type", got.String(), typ)
		spectest.Expect(t, "its declaration", got.Declare("x"), declaration)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := readFile(t, "testdata/everything.yaml")
	for name, text := range map[string]string{
		"BOM":              "\ufeff" + clean,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"no last newline":  strings.TrimSuffix(clean, "\n"),
		"trailing spaces":  strings.ReplaceAll(clean, "\n", "  \n"),
		"capital booleans": strings.ReplaceAll(clean, ": true", ": True"),
		"document markers": "---\n" + clean + "---\n",
	} {
		t.Run(name, func(t *testing.T) { spectest.ExpectSameModel(t, spectest.Parse(t, text), spectest.Parse(t, clean)) })
	}
}

func TestPositionsKeepTheUsersPath(t *testing.T) {
	spectest.Expect(t, "the file", spectest.Load(t, "../../../spec/abi.yaml").API("sco").Pos.File, filepath.FromSlash("../../../spec/sco.yaml"))
}

func TestLimits(t *testing.T) {
	chain := "api: demo\ndecls:\n  - {alias: a0, type: int}\n"
	for i := range specfile.MaxNesting + 1 {
		chain += fmt.Sprintf("  - {alias: a%d, type: a%d}\n", i+1, i)
	}
	decl := func(entry string) string { return "{api: demo, decls: [" + entry + "]}" }
	for text, want := range map[string]string{
		strings.Repeat("#", specfile.MaxBytes+1):                            "1:1: error: the spec is larger than 16 MiB",
		"apis: [" + strings.Repeat("a.yaml, ", specfile.MaxAPIs+1) + "]":    "more than 256 APIs",
		strings.Repeat("[", 100) + strings.Repeat("]", 100):                 "nested more than 64 levels",
		decl("{alias: a, type: int" + strings.Repeat("*", 1e5) + "}"):       "nested more than 64 levels",
		decl("{alias: a, type: int" + strings.Repeat("(*)(int", 1e5) + "}"): "nested more than 64 levels",
		decl("{const: A, value: " + strings.Repeat("(", 1e5) + "}"):         "nested more than 64 levels",
		chain:                       "a64 goes through more than 64 aliases",
		"api: demo\ndoc: caf\xe9\n": "2:9: error: not valid YAML",
	} {
		if _, err := specfile.Parse("demo.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %.200v, want %q", text, err, want)
		}
	}
}

// FuzzParse holds whatever loads to the promises that emitters and snapshots rely on.
func FuzzParse(f *testing.F) {
	f.Add(readFile(f, "testdata/everything.yaml"))
	for _, path := range glob(f, "testdata/*/*.txtar") {
		_, files, _ := strings.Cut(readFile(f, path), "-- abi.yaml --\n")
		text, _, _ := strings.Cut(files, "\n-- ")
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := specfile.Parse("demo.yaml", []byte(text))
		if err != nil {
			for _, d := range err.(diag.Diagnostics) {
				if d.Pos.Line < 1 || d.Fix == "" {
					t.Errorf("a diagnostic lacks its place or its fix: %v", d)
				}
			}
			return
		}
		lint.Check(s)
		spectest.ExpectSameModel(t, spectest.Parse(t, string(specfile.Marshal(s))), s)
		for _, a := range s.APIs {
			spectest.Parse(t, string(specfile.MarshalBare(s.At(a, a.First))))
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		spectest.Load(b, "../../../spec/abi.yaml")
	}
}

// BenchmarkLargeTable shows whether the time per member stays level as a table grows.
func BenchmarkLargeTable(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		var text strings.Builder
		fmt.Fprintf(&text, "api: demo\nreleased: 1.%d\ndecls:\n- table: demo_api\n  members:\n  - {field: size, type: size as uint32_t}\n", n/10)
		for i := range n {
			fmt.Fprintf(&text, "  - {func: f%d, since: 1.%d, params: {key: string, n: int}, returns: bool as int, doc: Does it.}\n", i, i/10)
		}
		s := spectest.Parse(b, text.String())
		for _, step := range []struct {
			name string
			run  func()
		}{
			{"load", func() { spectest.Parse(b, text.String()) }},
			{"lint", func() { lint.Check(s) }},
			{"marshal", func() { specfile.Marshal(s) }},
			{"clone", func() { s.Clone() }},
		} {
			b.Run(fmt.Sprint(step.name, "/", n), func(b *testing.B) {
				for b.Loop() {
					step.run()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/member")
			})
		}
	}
}

func TestManualsExampleLoads(t *testing.T) {
	_, rest, _ := strings.Cut(readFile(t, "../../../docs/spec-format.md"), "```yaml")
	example, _, _ := strings.Cut(rest, "```")
	if err := lint.Check(spectest.Parse(t, example)).Err(); err != nil {
		t.Error(err)
	}
}
