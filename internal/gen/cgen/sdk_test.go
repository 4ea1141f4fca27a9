package cgen_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/testkit"
)

func TestHeadersAreCleanEverywhere(t *testing.T) {
	s := generate(t, ours(t))
	for name, command := range map[string]string{
		"gcc":   "gcc",
		"clang": "clang",
		"mingw": "x86_64-w64-mingw32-gcc",
		"msvc":  likeMSVC + " -Wlanguage-extension-token",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			words := strings.Fields(command)
			testkit.Need(t, words[0])
			for _, language := range languages {
				s.mustCompile(t, read(t, "author.c"), words[0], strict, words[1:], language, s.headers(), stdin)
			}
		})
	}
}

func TestHeadersCompileWhereTheLayoutIsAnother(t *testing.T) {
	testkit.Need(t, "clang")
	s := generate(t, ours(t))
	s.mustCompile(t, "", "clang", strings.Fields("--target=i686-linux-gnu -ffreestanding -isystem testdata/msvc"), strict, c99, syntax, s.headers())
}

// A failure's exit status is the line of the check in author.c.
func TestChecksCopiesAndGatesBehave(t *testing.T) {
	s := generate(t, ours(t))
	s.run(t, read(t, "author.c"), c99)
	s.run(t, read(t, "author.c"), cxx17)
}

func TestEveryNameHasThePrefix(t *testing.T) {
	s := generate(t, ours(t))
	prefixed := regexp.MustCompile(`^(?i:ru_|readyup_|sco_|$)`)
	for _, header := range s.headers() {
		// The reader would leave the derived part out.
		opts := cheader.Options{ReadFile: func(name string) ([]byte, error) {
			text, err := os.ReadFile(name)
			return []byte(strings.ReplaceAll(string(text), "#ifndef ABIKIT_DECLARATIONS_ONLY", "#if 1")), err
		}}
		read, err := cheader.Read([]string{header}, opts, spec.LinuxAMD64)
		check(t, err)
		derived := false
		for _, d := range read[0].APIs[0].Decls {
			name := d.Info().Name
			derived = derived || strings.HasSuffix(name, "_copy_in")
			if d.Info().Pos.File == header && !prefixed.MatchString(name) {
				t.Errorf("%s declares %s", header, name)
			}
		}
		if !derived {
			t.Errorf("%s: the derived names were not read", header)
		}
	}
}

func TestInterfaceHeadersBringInOnlyStdint(t *testing.T) {
	s := generate(t, ours(t))
	s.mustCompile(t, `
		#include <readyup/fleet_iface.h>
		#include <sco_storage.h>
		#if defined(RU_API_HAS) || defined(offsetof) || defined(EOF)
		#error leaked
		#endif`, "gcc", c99, stdin)
}

func TestAssertsCatchAnotherLayout(t *testing.T) {
	s := generate(t, ours(t))
	for _, language := range languages {
		if out, err := s.compile("#pragma pack(4)\n#include <readyup/plugin_api.h>\n", "gcc", language, stdin); err == nil || !strings.Contains(out, "ru_tick_info") {
			t.Errorf("%v: a stray #pragma pack went unnoticed:\n%s", language, out)
		}
	}
}

func TestTargetKeepsTheLayoutAndReachesNewerMembersSafely(t *testing.T) {
	s := generate(t, ours(t))
	const source = `
		#define RU_API_TARGET_MINOR 1
		#define SCO_API_TARGET_MINOR 0
		#include <readyup/plugin_api.h>
		#include <sco_storage.h>
		#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
		static int dev_mode(ru_plugin *self) { return self ? 0 : 5; }
		static ru_api api;
		int main(void) {
			int (*fn)(ru_plugin *) = dev_mode;
			for (size_t i = 0; i < sizeof fn; i++) ((unsigned char *)&api)[696 + i] = ((unsigned char *)&fn)[i];
			api.struct_size = 696;
			printf("%x %d: %d %d", READYUP_PLUGIN_API_VERSION, SCO_API_MINOR, RU_API_HAS(&api, dev_mode), !!ru_api_dev_mode(&api));
			api.struct_size = 704;
			printf(", %d %d", RU_API_HAS(&api, dev_mode), ru_api_dev_mode(&api)(api.self));
			ru_tick_info tick = {32, 0, 0, 9, 0};
			int simulating = 0;
			printf(", %d %d", RU_API_HAS(&tick, simulating), RU_API_HAS(&tick, game_time));
			if (ru_tick_info_simulating(&tick, &simulating)) printf(" %d", simulating);
			return api.get_player ? 1 : 0;
		}`
	for _, language := range [][]string{c99, cxx17} {
		if got, want := s.run(t, source, language), "10001 0: 0 0, 1 5, 1 0 9"; got != want {
			t.Errorf("%v: got %q, want %q", language, got, want)
		}
	}
}

func TestTargetRefusesDirectUse(t *testing.T) {
	s := generate(t, ours(t))
	uses := []string{
		"api->on_frame(api->self, 0, 0);",
		"if (api->log_untagged) return;",
		"player->team = tick->simulating;",
		"player->userid = 1;",
		`ru_logf(api, 0, "%d", player->userid);`,
	}
	source := "#include <readyup/plugin_api.h>\n#line 1 \"use\"\n"
	for i, use := range uses {
		source += fmt.Sprintf("void use%d(const ru_api *api, const ru_tick_info *tick, ru_player *player) { %s }\n", i, use)
	}
	for _, language := range [][]string{c99, cxx17} {
		s.mustCompile(t, source, "gcc", language, []string{"-DRU_API_TARGET_MINOR=2"}, stdin)
		out, _ := s.compile(source, "gcc", language, []string{"-DRU_API_TARGET_MINOR=1"}, stdin)
		for i, use := range uses {
			if !regexp.MustCompile(fmt.Sprintf(`(?m)^use:%d:\d+: error`, i+1)).MatchString(out) {
				t.Errorf("%v: %s compiled for 1.1", language, use)
			}
		}
	}
	if out, _ := s.compile(source, "gcc", c99, []string{"-DRU_API_TARGET_MINOR=999"}, stdin); !strings.Contains(out, "must be a minor from 0 to") {
		t.Errorf("a target that does not exist gave:\n%s", out)
	}
}

func TestOlderMinorsAreClean(t *testing.T) {
	whole := ours(t)
	var headers []string
	for _, api := range whole.APIs {
		for _, minor := range api.Minors() {
			s := generate(t, whole.At(api, minor))
			headers = append(headers, s.dir+"/"+api.Header)
		}
	}
	sdk{dir: "."}.mustCompile(t, "", "gcc", strict, c99, syntax, headers)
}
