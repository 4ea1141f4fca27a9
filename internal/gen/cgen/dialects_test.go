package cgen_test

import (
	"fmt"
	"strings"
	"testing"

	"abikit/internal/testkit"
)

const likeMSVC = "clang --target=x86_64-pc-windows-msvc -ffreestanding -isystem testdata/msvc -U__clang__ -Wno-unused-function"

func eachCompiler(t *testing.T, test func(t *testing.T, compiler string)) {
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			testkit.Need(t, compiler)
			test(t, compiler)
		})
	}
}

func TestHeadersSuitStrictCXXAndC89(t *testing.T) {
	s := generate(t, ours(t))
	eachCompiler(t, func(t *testing.T, compiler string) {
		for _, target := range []string{"-DNO_TARGET", "-DRU_API_TARGET_MINOR=1"} {
			s.mustCompile(t, `
				#include <readyup/plugin_api.h>
				constexpr ru_tick_info tick(uint32_t size) { ru_tick_info t{}; t.struct_size = size; return t; }
				constexpr ru_tick_info whole = tick(sizeof whole), cut = tick(8), *none = nullptr;
				static_assert(RU_API_HAS(&whole, game_time) && !RU_API_HAS(&cut, game_time) && !RU_API_HAS(none, now));
				static_assert(RU_API_VERSION_MINOR(0x10002) == 2);
				bool has(ru_api *api) { return RU_API_HAS(api, on_frame); }`,
				compiler, strict, cxx17, []string{target, "-Wold-style-cast", "-Wzero-as-null-pointer-constant"}, s.headers(), stdin)
		}
		s.mustCompile(t, "#include <sco_api.h>\n#include <sco_settings.h>\n#include <sco_storage.h>\n", compiler, strict, strings.Fields("-x c -std=c89"), stdin)
	})
}

func TestEntryPointsAreHeldToTheirTypes(t *testing.T) {
	s := generate(t, ours(t))
	const swapped = "#include <readyup/plugin_api.h>\n#ifdef __cplusplus\nextern \"C\"\n#endif\nREADYUP_PLUGIN_EXPORT int readyup_plugin_load(uint32_t v, const ru_api *a) { return 0; }"
	for _, language := range languages {
		if out, err := s.compile(swapped, "gcc", language, stdin); err == nil || !strings.Contains(out, "conflicting") {
			t.Errorf("%v: swapped arguments gave %v:\n%s", language, err, out)
		}
	}
	for _, lead := range []string{"", "READYUP_PLUGIN_EXPORT", `extern "C" READYUP_PLUGIN_EXPORT`} {
		source := "#include <readyup/plugin_api.h>\n" + lead + " void readyup_plugin_unload() noexcept {}"
		if out := s.mustCompile(t, source, "gcc", strict, cxx17, strings.Fields("-S -o - -")); !strings.Contains(out, "\nreadyup_plugin_unload:") {
			t.Errorf("%q: the symbol is mangled:\n%s", lead, out)
		}
	}
}

func TestDeprecatedWarnsAtTheUse(t *testing.T) {
	s := parse(t, `api: demo
released: 1.1
decls:
  - {const: DEMO_OLD, value: 1, deprecated: no const}
  - {enum: demo_mode, values: [{name: DEMO_A}, {name: DEMO_B, deprecated: no value}]}
  - {enum: demo_kind, deprecated: no enum, values: [{name: DEMO_C}]}
  - {alias: demo_id, type: int, deprecated: no alias}
  - {opaque: demo_thing, deprecated: no opaque}
  - {struct: demo_box, deprecated: no struct, members: [{field: id, type: demo_id}, {field: next, type: nullable demo_box*}]}
  - {struct: demo_tag, naming: tag, deprecated: no tag, members: [{field: box, type: demo_box}]}
  - table: demo_api
    members:
      - {field: size, type: size as uint64_t}
      - {func: old, params: {thing: demo_thing*}, deprecated: 'no "function"'}
      - {func: later, since: 1.1, deprecated: no later}
      - {field: count, since: 1.1, type: int64_t, deprecated: no field}
  - {export: demo_find, deprecated: no export}
`)
	uses := map[string]string{
		"no const": "(void)DEMO_OLD", "no value": "(void)DEMO_B", "no enum": "demo_kind k", "no alias": "demo_id i", "no opaque": "demo_thing *p",
		"no struct": "demo_box b", "no tag": "struct demo_tag g", "function": "api->old(0)", "no later": "demo_api_later(api)",
		"no field": "(void)api->count", "no export": "demo_find()",
	}
	eachCompiler(t, func(t *testing.T, compiler string) {
		for _, language := range [][]string{c11, cxx17} {
			s.mustCompile(t, "#include <demo.h>\n", compiler, strict, language, stdin)
			for advice, use := range uses {
				out := s.mustCompile(t, fmt.Sprintf("#include <demo.h>\nvoid f(demo_api *api) { %s; }", use), compiler, language, stdin)
				if !strings.Contains(out, advice) && (compiler != "gcc" || advice != "no const") {
					t.Errorf("%v: %s gave no warning:\n%s", language, use, out)
				}
			}
		}
	})
}

// The header's own asserts judge the layout.
func TestAlignAndPackedNeedNoGNUAttribute(t *testing.T) {
	testkit.Need(t, "clang")
	s := parse(t, `api: demo
decls:
  - {struct: demo_wide, align: 32, deprecated: why, members: [{field: a, type: char}, {field: b, type: int, align: 16}]}
  - {struct: demo_tight, members: [{field: a, type: char, packed: true}, {field: b, type: int64_t, packed: true}]}
  - {struct: demo_after, members: [{field: a, type: char}, {field: b, type: int64_t}]}
`)
	words := strings.Fields(likeMSVC)
	for _, language := range languages {
		s.mustCompile(t, "#define __attribute__(x) not portable\n#include <demo.h>\n", words[0], words[1:], language, stdin)
	}
}
