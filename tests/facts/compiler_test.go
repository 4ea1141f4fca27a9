package facts

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"abikit/internal/atomicfile"
	"abikit/internal/gen/cgen"
	"abikit/internal/spec"
	"abikit/internal/testkit"
)

// olderSizes are the recorded sizes, by minor, of the structs that have grown.
// The last holds from then on.
var olderSizes = map[string][]int{
	"ru_api":          {120, 408, 464, 472, 480, 488, 512, 520, 544, 552, 560, 576, 592, 632, 640, 648, 656, 664, 672, 696, 696, 704, 720},
	"ru_tick_info":    {24, 24, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 32, 40},
	"ru_fleet_status": {96, 400},
	"ru_fleet_v1":     {16, 72, 88, 96, 112, 120},
	"ru_match_v1":     {16, 32, 40, 48, 56, 64, 72},
	"ru_whitelist_v1": {24, 40},
	"ru_hud_v1":       {48, 56, 72, 80},
	"ru_practice_v1":  {32, 40},
	"ru_skins_v1":     {24, 32},
	"sco_api":         {88, 128},
	"sco_storage_v1":  {128, 144},
}

func (f fact) sizeAt(v spec.Version) int {
	if sizes := olderSizes[f.name]; sizes != nil {
		return sizes[min(v.Minor, len(sizes)-1)]
	}
	return f.size
}

// probe is a C file that compiles only if a header agrees with the facts.
type probe struct {
	strings.Builder
	api   *published
	minor spec.Version
}

func (p *probe) assert(format string, args ...any) {
	condition := fmt.Sprintf(format, args...)
	fmt.Fprintf(p, "_Static_assert(%s, %q);\n", condition, condition)
}

func (p *probe) same(a, b string) { p.assert("__builtin_types_compatible_p(%s, %s)", a, b) }

func (p *probe) present(f fact) {
	switch f.kind {
	case "const":
		p.constant(f)
	case "macro":
		fmt.Fprintf(p, "#ifndef %s\n#error %[1]s is not a macro\n#endif\n", f.name)
	case "enum_value":
		fmt.Fprintf(p, "#ifdef %s\n#error %[1]s is a macro\n#endif\n", f.name)
		p.assert("%s == %s", f.name, f.typ)
	case "enum", "struct":
		p.same(f.name, f.kind+" "+f.name)
		p.assert("sizeof(%s) == %d", f.name, f.sizeAt(p.minor))
	case "unnamed_enum":
		p.absent(f)
	case "opaque", "alias", "callback":
		p.same(f.name, f.typ)
	case "inline":
		p.same("__typeof__("+f.name+")", f.typ)
	case "export":
		p.same("__typeof__(*("+f.name+"_fn)0)", f.typ)
		p.same("__typeof__("+f.name+")", f.typ)
	case "field", "function":
		owner, member := f.owner()
		access := fmt.Sprintf("((%s *)0)->%s", owner, member)
		p.assert("__builtin_offsetof(%s, %s) == %d && sizeof(%s) == %d", owner, member, f.offset, access, f.size)
		if f.typ != "union" {
			p.same("__typeof__("+access+")", f.typ)
		}
	default:
		fmt.Fprintf(p, "#error no check for a %s\n", f.kind)
	}
}

func (p *probe) constant(f fact) {
	value := f.typ
	switch f.name {
	case p.api.MinorMacro:
		value = fmt.Sprint(p.minor.Minor)
	case p.api.VersionMacro:
		value = fmt.Sprintf("%#xu", 1<<16|p.minor.Minor)
	}
	if strings.HasPrefix(value, `"`) { // it must join the literal after it
		p.assert(`__builtin_strcmp(%s "", %s) == 0`, f.name, value)
		return
	}
	if strings.HasPrefix(value, "{") { // the initialiser of an array of strings
		fmt.Fprintf(p, "const char *const initialised[] = %s;\n#define TEXT_OF(...) #__VA_ARGS__\n#define EXPANDED(x) TEXT_OF(x)\n", f.name)
		p.assert("__builtin_strcmp(EXPANDED(%s), %q) == 0", f.name, value)
		return
	}
	fmt.Fprintf(p, "#if %s != %s\n#error %[1]s is not %[2]s\n#endif\n", f.name, value)
	p.same("__typeof__("+f.name+")", "__typeof__("+value+")")
}

// absent declares the name anew, which fails if the header has it in any form.
// A member that should be absent shows in its struct's size.
func (p *probe) absent(f fact) {
	if !f.isMember() {
		fmt.Fprintf(p, "struct %s { char unused; } %[1]s;\n", f.name)
	}
}

func compileProbe(t *testing.T, compiler, include string, api *published, minor spec.Version) {
	t.Helper()
	p := &probe{api: api, minor: minor}
	fmt.Fprintf(p, "#include <%s>\n", api.Header)
	for _, f := range api.facts {
		if minor.Before(f.since) {
			p.absent(f)
			continue
		}
		p.present(f)
		if f.kind == "struct" && olderSizes[f.name] != nil {
			for older := range minor.Minor + 1 {
				p.assert("%s_SIZE_AT(%d) == %d", strings.ToUpper(f.name), older, f.sizeAt(spec.Version{Minor: older}))
			}
		}
	}
	cmd := exec.Command(compiler, "-std=gnu11", "-fsyntax-only", "-I", include, "-x", "c", "-")
	cmd.Stdin = strings.NewReader(p.String())
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%s %s with %s: %v\n%s", api.Name, minor, compiler, err, out)
	}
}

// headersAt writes the headers with api at a minor, and returns their folder.
func headersAt(t *testing.T, s *spec.Spec, api *published, minor spec.Version) string {
	files, err := cgen.Files(s.At(api.API, minor))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, text := range files {
		if err := atomicfile.Write(filepath.Join(dir, name), text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, s.Output.Include)
}

func TestCompilerAgreesAtEveryMinor(t *testing.T) {
	s, apis := load(t)
	for _, api := range apis {
		for _, minor := range api.At(api.newest).Minors() {
			compileProbe(t, "gcc", headersAt(t, s, api, minor), api, minor)
		}
	}
}

func TestCompilersOfOtherTargetsAgree(t *testing.T) {
	s, apis := load(t)
	for _, compiler := range []string{"aarch64-linux-gnu-gcc", "x86_64-w64-mingw32-gcc"} {
		t.Run(compiler, func(t *testing.T) {
			testkit.Need(t, compiler)
			for _, api := range apis {
				compileProbe(t, compiler, headersAt(t, s, api, api.newest), api, api.newest)
			}
		})
	}
}
