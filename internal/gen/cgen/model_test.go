package cgen_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"abikit/internal/gen/cgen"
	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/spec/cimport"
	"abikit/internal/spec/specfile"
	"abikit/internal/spec/spectest"
)

func TestRandomAPIsAreCleanForEveryTarget(t *testing.T) {
	spectest.Each(t, spectest.APIs(), 15, func(t *testing.T, random *spec.Spec) {
		s := generate(t, random)
		s.mustCompile(t, "", "gcc", strict, c99, syntax, s.headers())
		s.mustCompile(t, "", "gcc", strict, cxx17, []string{"-DDEMO_TARGET_MINOR=0"}, syntax, s.headers())
	})
}

// The header's own asserts compare the compiler's layout with the model's.
func TestRandomLayoutsSurvivePrinting(t *testing.T) {
	spectest.Each(t, spectest.Layouts(), 30, func(t *testing.T, random *spec.Spec) {
		s := generate(t, random)
		s.mustCompile(t, "", "gcc", []string{"-x", "c", "-w"}, syntax, s.headers())
	})
}

func TestImportedHeaderComesBackTheSame(t *testing.T) {
	declarations := func(header string) string {
		read, err := cheader.Read([]string{header}, cheader.Options{}, spec.LinuxAMD64)
		check(t, err)
		return string(specfile.MarshalBare(read[0]))
	}
	text, _, err := cimport.Import([]string{"testdata/odd.h"}, cimport.Guess, cimport.Options{})
	check(t, err)
	s := parse(t, string(text))
	for _, language := range [][]string{c11, cxx17} {
		s.mustCompile(t, "", "gcc", language, []string{"-Wall", "-Wextra", "-Werror"}, syntax, s.headers())
	}
	if got, want := declarations(s.headers()[0]), declarations("testdata/odd.h"); got != want {
		t.Errorf("the generated header reads as\n%s\nand the original as\n%s", got, want)
	}
}

func TestLaterMembersOfEveryShape(t *testing.T) {
	s := parse(t, `
api: demo
released: 1.1
decls:
  - {opaque: demo_thing_name}
  - {const: DEMO_GATE_OK, value: 1}
  - table: demo_api
    members:
      - {field: size, type: size as size_t}
      - {field: version, type: version as uint32_t}
      - {field: limit, type: uint32_t, since: 1.1, replaces: {field: spare, type: reserved as uint32_t}}
      - {func: old}
      - {func: new_one, since: next, deprecated: use old}
  - struct: demo_thing
    naming: tag
    members:
      - {field: size, type: size as uint16_t}
      - {field: id, type: uint64_t}
      - {field: name, type: "string as char[16]", since: 1.1}
      - {field: limit, type: int, since: 1.1}
      - {field: fixed, type: const int, since: 1.1}
      - {field: bits, type: unsigned, bits: 3, since: 1.1}
      - {field: u, since: 1.1, union: [{field: i, type: int64_t}, {field: d, type: double}]}
  - {snippet: demo_call, since: next, c: "static inline void demo_call(const demo_api *api) { api->new_one(); }"}
`)
	const source = `
		#include <demo.h>
		#include <stdio.h>
		int main(void) {
			static demo_api api;
			union { unsigned char bytes[sizeof(struct demo_thing)]; uint64_t align; } raw = {{sizeof raw}};
			const struct demo_thing *thing = (const struct demo_thing *)(const void *)&raw;
			char name[16];
			uint32_t limit;
			raw.bytes[16] = 'x';
			api.size = sizeof api, api.version = 0x10000;
			printf("%d", demo_api_limit(&api, &api, &limit));
			api.version++;
			printf("%d", demo_api_limit(&api, &api, &limit));
			return !demo_thing_name2(thing, name) || printf("%s%d", name, (int)DEMO_GATE2_OK) < 0;
		}`
	for _, target := range []string{"-DUNTARGETED", "-DDEMO_TARGET_MINOR=0"} {
		for _, language := range [][]string{c99, cxx17} {
			if got := s.run(t, source, language, []string{target, "-fno-strict-aliasing"}); got != "01x0" {
				t.Errorf("%v %s: got %q", language, target, got)
			}
		}
	}
	for _, want := range []string{"/* demo 1.2 (unreleased)", "Since: 1.2 (unreleased). Deprecated: use old.", "Since: 1.1.", "test DEMO_HAS_BY_VERSION(api, demo_api, limit)"} {
		if !strings.Contains(s.text(t), want) {
			t.Errorf("the header does not say %q", want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	var decls, prints, want string
	for i, text := range []string{
		"*/ #error escaped /*", "/*/", "**//", "ends in a star *", "trigraph ??/", "???)", "splice *\\\n/ int broken;", "splice \\",
		"cr\r#error escaped", "nul\x00 \x1b[2J \u202e \u2028", "\"quoted\" %s %d $ @ é1", strings.Repeat("x", 300) + " */ " + strings.Repeat("y/", 99) + "*",
	} {
		quoted := strconv.Quote(text)
		value := strings.ReplaceAll(text, "\x00", "")
		decls += fmt.Sprintf(`
  - {const: DEMO_%d, text: %q, doc: %s, deprecated: %[3]s}
  - {table: demo_%[1]d, doc: %[3]s, members: [{field: n, type: int, doc: %[3]s}, {func: f, params: {s: string}, doc: %[3]s}]}
  - {callback: demo_fn%[1]d, params: {s: string}, doc: %[3]s}
  - {export: demo_f%[1]d, params: {s: string}, doc: %[3]s, deprecated: %[3]s}`, i, value, quoted)
		prints += fmt.Sprintf("fputs(DEMO_%d, stdout);", i)
		want += value
	}
	s := parse(t, "api: demo\ndoc: \"*/ ??/\"\ndecls:"+decls)
	for _, language := range [][]string{c99, cxx17} {
		if got := s.run(t, "#include <demo.h>\n#include <stdio.h>\nint main(void) {"+prints+"}\n", language); got != want {
			t.Errorf("%v: the constants are %q, want %q", language, got, want)
		}
	}
	if strings.ContainsAny(s.text(t), "\x00\r\x1b\u202e\u2028") {
		t.Error("the header holds a control character")
	}
}

func TestLiteralStaysWholeInAnExpression(t *testing.T) {
	for want, literal := range map[string]spec.Literal{
		"10u":                     {C: "10u"},
		"(1 << 3)":                {C: "1 << 3"},
		"(1u << 20)":              {C: "(1u << 20)"},
		"((1) + (2))":             {C: "(1) + (2)"},
		"')'":                     {C: "')'"},
		"('(' + 1)":               {C: "'(' + 1"},
		"(-7)":                    {Int: -7, Type: "int"},
		"18446744073709551615ull": {Int: -1, Type: "unsigned long long"},
		"((char)5)":               {C: "(char)5"},
		"2e+00f":                  {Kind: spec.FloatLiteral, Float: 2, Type: "float"},
	} {
		if got := cgen.Literal(literal); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
