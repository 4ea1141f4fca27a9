package cheader_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"abikit/internal/gen/cgen"
	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
)

// inMemory serves files given as name, text, name, text...
func inMemory(files ...string) cheader.Options {
	fsys := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		fsys[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return cheader.Options{ReadFile: func(path string) ([]byte, error) { return fs.ReadFile(fsys, path) }}
}

func readAll(t *testing.T, path string, opts cheader.Options) []*spec.Spec {
	t.Helper()
	specs, err := cheader.Read([]string{path}, opts, spec.Targets...)
	if err != nil {
		t.Fatal(err)
	}
	return specs
}

func read(t *testing.T, text string) *spec.API {
	t.Helper()
	return readAll(t, "a.h", inMemory("a.h", text))[0].APIs[0]
}

// summary gives each declaration in a few words.
func summary(api *spec.API) string {
	var parts []string
	for _, d := range api.Decls {
		name := d.Info().Name
		switch d := d.(type) {
		case *spec.Const:
			value := []any{d.Value.Int, d.Value.Float, d.Value.Text}[d.Value.Kind]
			name = strings.TrimSpace(fmt.Sprintf("%s=%v %s", name, value, d.Value.Type))
		case *spec.Alias:
			name = "typedef " + d.Type.Declare(name)
		case *spec.Variable:
			name = d.Type.Declare(name)
		case *spec.Export:
			name = d.Func.Declare(name)
		case *spec.Snippet:
			name = d.C
		case *spec.Unsupported:
			name = fmt.Sprintf("?%s@%d", name, d.Pos.Line)
		case *spec.Enum:
			name = fmt.Sprintf("enum %s/%d", name, len(d.Values))
		case *spec.Struct:
			name = d.Keyword() + " " + name
			for _, f := range d.Fields {
				name += " {" + f.Declare() + "}"
			}
		}
		parts = append(parts, name)
	}
	return strings.Join(parts, " | ")
}

func TestDeclarations(t *testing.T) {
	for _, c := range []struct{ name, header, want string }{
		{"guard and switch", "#ifndef A_H\n#define A_H 1\n#define A_API\nA_API int f(void);\n#endif", "int f(void)"},
		{"default is no guard", "#ifndef A_MAX\n#define A_MAX 1\n#endif", "A_MAX=1 int"},
		{"constants", "#define A (1u << 4)\n#define B -1.5f\n#define C \"a\" \"\\tb\"\n#define D (A | 'x')", "A=16 unsigned int | B=-1.5 float | C=a\tb | D=120 unsigned int"},
		{"static constants", "#include <stdint.h>\nstatic const uint16_t A = 65537;\nstatic const char B[] = \"b\";", "A=1 uint16_t | B=b"},
		{"no constants", "#define A ((void*)-1)\n#define B(x,y)   ((x)+ -y)\n#define C __LINE__", "#define A ((void *) - 1) | #define B(x, y) ((x) + -y) | #define C __LINE__"},
		{"undefined again", "#define A 1\n#undef A\n#define B 1\n#undef B\n#define B 2", "B=2 int"},
		{"inline", "static inline int f(int);\nstatic inline int f(int x){return  x*2;}", "static inline int f(int x) {\n    return x * 2;\n}"},
		{"naming", "typedef struct a_s {int x;} a; typedef struct b b; typedef struct {b *p;} c;", "struct a_s {int x} | typedef struct a_s a | struct b | struct c {b *p}"},
		{"spellings", "long unsigned int a; signed b; long double c; unsigned __int64 d; _Bool e;", "unsigned long a | int b | long double c | unsigned long long d | bool e"},
		{"parameters decay", "void f(int n, const char a[n], int g(void), char *restrict s);", "void f(int n, const char *a, int (*g)(void), char *s)"},
		{"abstract parameters", "typedef int t; void f(int (t), int (*)[2], unsigned t, char [static 2], ...);", "typedef int t | void f(int (*)(t), int (*)[2], unsigned int t, char *, ...)"},
		{"through a typedef", "typedef int fn(int); fn f; int f(int); __typeof__(f) *p;", "typedef int fn(int) | int f(int) | fn *p"},
		{"attribute in a list", "struct s {int a __attribute__((aligned(8))), b;};\nchar c[sizeof(struct s)];", "struct s {int a __attribute__((aligned(8)))} {int b} | char c[8]"},
		{"follows a struct", "struct s {int a;};\n#define N sizeof(struct s)", "struct s {int a} | #define N sizeof(struct s)"},
		{"own stdint", "typedef unsigned uint32_t; typedef int bool; uint32_t f(bool);", "typedef int bool | uint32_t f(bool)"},
		{"asserts and linkage", "extern \"C\" {\n_Static_assert(0, \"\");\nstruct s {int x; static_assert(1, \"\");};\n}", "struct s {int x}"},
		{"system types", "#include <stdio.h>\n#include <sys/types.h>\nu_int32_t f(FILE *);", "struct FILE {unsigned char bytes[216]} | unsigned int f(FILE *)"},

		{"missing include", "#include \"gone.h\"\nAPI gone_t *CALL f(int);\nstruct s {gone_t g;};\nstruct p {struct s *s;};",
			"?#include \"gone.h\"@1 | ?gone_t@2 | ?API@2 | ?CALL@2 | gone_t *f(int) | ?struct s@3 | struct p {struct s *s}"},
		{"undefined decorations", "OLD(\"a\") int f(void) PURE;\nstruct t {int (CALL *g)(void);};\nstruct o {HEAD int x;};\nPACKED struct p {int x;};",
			"?OLD@1 | ?PURE@1 | int f(void) | ?CALL@2 | struct t {int (*g)(void)} | ?HEAD@3 | ?struct o@3 | ?PACKED@4 | ?struct p@4"},
		{"undefined in a row", "int f(void) PURE NONNULL(1);\ntypedef int __other id;", "?PURE@1 | ?NONNULL@1 | int f(void) | ?__other@2 | typedef int id"},
		{"attribute after undefined", "struct s {int (CALL *f)(void), (CALL *g)(void) __attribute__((aligned(16)));};", "?CALL@1 | struct s {int (*f)(void)} {int (*g)(void) __attribute__((aligned(16)))}"},
		{"undefined members", "struct s {FIELDS; int x;};\nstruct t {int x;; int y;};", "?FIELDS@1 | ?struct s@1 | struct t {int x} {int y}"},
		{"enum ahead", "typedef enum a a_t;\nvoid f(enum b *);\nenum a {A};\nstruct s {a_t a;};", "typedef enum a a_t | ?enum b@2 | void f(enum b *) | enum a/1 | struct s {a_t a}"},
		{"undefined macro call", "DECLARE(a, b)\nint f(void);", "?DECLARE(a,@1 | int f(void)"},
		{"syntax error", "int a(void);\ntypedef struct { int 5; } b;\nb *c(void);", "int a(void) | ?b@2 | b *c(void)"},
		{"unknown constant", "enum e {A = GONE};\nstruct s {char c[A];};\nint f(void);", "?enum e@1 | ?struct s@2 | int f(void)"},
		{"size of the unknown", "gone g;\n#define N sizeof(gone)\nchar c[sizeof(gone)];", "?gone@1 | gone g | #define N sizeof(gone) | ?c@3"},
		{"packed enum", "enum __attribute__((packed)) a {A};\ntypedef enum {B} __attribute__((packed)) b;\n#define C B", "?enum a@1 | ?b@2 | C=0 int"},
		{"fixed enum", "enum a : unsigned char {A};", "?enum a@1"},
		{"vector", "typedef float v __attribute__((vector_size(16)));\nstruct s {v x[2];};", "?v@1 | ?struct s@2"},
		{"aligned typedef", "typedef int a __attribute__((aligned(8)));", "?a@1"},
		{"atomic", "typedef struct s s;\nvoid f(s *);\nstruct s {_Atomic int n;};", "void f(s *) | ?s@3"},
		{"asm label", "int f(void) __asm__(\"g\");", "?f@1"},
		{"C++", "namespace n { int f(); }\nint g(void);", "?namespace n { int@1 | int g(void)"},
		{"error", "#error don't\n#if GONE(1)\n#endif\nint f(void);", "?#error don't@1 | ?#if GONE(1)@2 | int f(void)"},
		{"holds itself", "struct s {struct s a[2];};\nstruct t {struct u u;};\nstruct v {struct v {int x;} v;};", "?struct s@1 | struct u | ?struct t@2 | ?struct v@3"},
		{"defined twice", "struct s {int a;};\nstruct s {long a;};\nenum e {A};\nenum e {B};", "struct s {int a} | ?struct s@2 | ?enum e@4"},
		{"no such type", "void a[2];\nint f(void)[2];\nstruct s {void v;};\nstruct t {float f : 2;};", "?a@1 | ?f@2 | ?struct s@3 | ?struct t@4"},
		{"idle member", "struct s {int; char c;};\nstruct t {int; char c;};\nchar n[sizeof(struct t)];", "struct s {char c} | struct t {char c} | char n[1]"},
		{"constants through declarations", "typedef struct s s;\nenum {A = 2, B = A};\nstruct s {short v[B];};\nchar c[sizeof(s) + sizeof(struct {int i;})];", "enum /2 | struct s {short v[2]} | char c[8]"},
		{"open type name", "#define A sizeof(int *\n#define B 1) + (2u\ntypedef int *;\ntypedef int t, *;\nchar c[sizeof(t)];", "#define A sizeof(int * | #define B 1) + (2u | ?typedef int *;@3 | ?t@4 | ?c@5"},
		{"truncated", "int f(void);\nstruct s { int x;", "int f(void) | ?struct s@2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := summary(read(t, c.header)); got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestUnsupportedTokensShowAChangeAndNothingElse(t *testing.T) {
	tokens := func(text string) string { return read(t, text).Decl("struct s").(*spec.Unsupported).Tokens }
	base := tokens("struct s {_Atomic int a[4];};")
	if got := tokens("#define N 4\nstruct s\n{ /* count */\n\t_Atomic int a [N] ;\n};"); got != base {
		t.Errorf("reformatted: %q, want %q", got, base)
	}
	for _, changed := range []string{"struct s {_Atomic int a[5];};", "#pragma pack(2)\nstruct s {_Atomic int a[4];};"} {
		if tokens(changed) == base {
			t.Errorf("%q has the same tokens", changed)
		}
	}
}

func TestCallingConventions(t *testing.T) {
	api := read(t, `#define MS __attribute__((__ms_abi__))
struct t {
	void (MS *inside)(void (*plain)(void));
	MS void (*before)(void);
	void (*after)(void) MS;
	void (__stdcall *plain)(void (MS *callback)(void), void (MS *)(int));
};`)
	fields := api.Decl("t").(*spec.Struct).Fields
	var got []string
	for _, f := range fields {
		got = append(got, f.Func().Convention)
		for _, p := range f.Func().Params {
			got = append(got, "("+p.Type.Callback().Convention+")")
		}
	}
	if got, want := strings.Join(got, " "), "ms_abi () ms_abi ms_abi  (ms_abi) (ms_abi)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestIncludesAndPositions(t *testing.T) {
	opts := inMemory(
		"inc/lib/api.h", "#include \"near.h\"\n#include <lib/own.h>\n#include <dep.h>\n#include \"near.h\"\n#if FEATURE > 1\n  HANDLE(thing)\n#endif",
		"inc/lib/near.h", "#pragma once\n#define HANDLE(x) typedef struct x##_s *x##_t;\nstruct near {int x;};",
		"inc/lib/own.h", "int own;", "deps/dep.h", "\n\nint dep;")
	opts.IncludeDirs, opts.Defines = []string{"deps"}, []string{"FEATURE=2"}
	api := readAll(t, "inc/lib/api.h", opts)[0].APIs[0]
	for name, want := range map[string]string{
		"near": "inc/lib/near.h:3:8", "own": "inc/lib/own.h:1:5", "dep": "deps/dep.h:3:5", "thing_t": "inc/lib/api.h:6:10",
	} {
		if d := api.Decl(name); d == nil || d.Info().Pos.String() != want {
			t.Errorf("%s is %+v, want it at %s", name, d, want)
		}
	}
}

const commented = `/* Licence. */

/**
 * A point.
 *
 * Two lines.
 */
typedef struct {
	int x; // across
	// Down,
	// not up.
	int y;
	int z; int w; /**< the fourth */
} point;
enum { A, /* first */ B = (1 << 2) /* last */ };
#define API
/*! Moves. */
API
void move(point *) __attribute__((deprecated("use " "shift")));
#define N 4 ///< how many
`

func TestComments(t *testing.T) {
	for name, text := range map[string]string{
		"clean":        commented,
		"BOM and CRLF": "\uFEFF" + strings.ReplaceAll(commented, "\n", " \r\n"),
		"CR":           strings.ReplaceAll(commented, "\n", "\r"),
		"Latin-1":      strings.TrimSpace(strings.Replace(commented, "Licence", "\xa9 J\xfcrgen", 1)),
	} {
		var docs []string
		for _, d := range read(t, text).Decls {
			docs = append(docs, d.Info().Doc+d.Info().Deprecated)
			switch d := d.(type) {
			case *spec.Struct:
				for _, f := range d.Fields {
					docs = append(docs, f.Doc)
				}
			case *spec.Enum:
				docs = append(docs, d.Values[0].Doc, d.Values[1].Doc)
			}
		}
		if got, want := strings.Join(docs, "|"), "A point.\n\nTwo lines.|across|Down,\nnot up.||the fourth||first|last|Moves.use shift|how many"; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestTargetsShareOnlyWhatCannotDiffer(t *testing.T) {
	for header, want := range map[string]string{
		"#include <stdint.h>\nstruct s {long l; size_t n;};\n#define N UINT64_C(1)":              "aaa",
		"#ifdef _WIN32\n#define CALL __stdcall\n#else\n#define CALL\n#endif\nvoid CALL f(void);": "aaa",
		"#ifdef _WIN32\nint a;\n#endif":                       "aac",
		"#if !defined(__x86_64__)\nint a;\n#endif":            "aba",
		"#define N (~0UL)":                                    "aac",
		"typedef long l; enum {N = (int)((l)1 << 31 >> 31)};": "aac",
		"char a[sizeof(long)];":                               "aac",
		"#define N ((char)200)":                               "aba",
		"struct s {va_list v;}; enum {N = sizeof(struct s)};": "abc",
	} {
		specs, got := readAll(t, "a.h", inMemory("a.h", header)), ""
		for _, s := range specs {
			got += string(rune('a' + slices.Index(specs, s)))
		}
		if got != want {
			t.Errorf("%q: targets share as %s, want %s", header, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := "#define A0 x x\n"
	for i := range 40 {
		bomb += fmt.Sprintf("#define A%d A%d A%[2]d\n", i+1, i)
	}
	for header, want := range map[string]string{
		"int a;\n/* open":              "a.h:2:1: this comment is never closed",
		"\n#ifdef A\nint a;":           "a.h:2:1: this #if has no #endif",
		"#endif":                       "a.h:1:1: this #endif has no #if",
		"#define F(x) x\nF(1":          "a.h:2:1: the arguments of F lack a )",
		"#include \"a.h\"":             "nested more than 200 deep",
		"\xff\xfei\x00n\x00t\x00":      "UTF-16",
		bomb:                           "more than the limit of",
		strings.Repeat("(", 100000):    "nested more than 200 deep",
		strings.Repeat(";", 3<<20):     "more than the limit of",
		strings.Repeat(" ", 17<<20):    "limit of 16 MiB",
		strings.Repeat("int 5;", 1000): "is this C",
		"#define F(x) x\n" + strings.Repeat("F(", 300) + strings.Repeat(")", 300): "nested more than 200 deep",
	} {
		_, err := cheader.Read([]string{"a.h"}, inMemory("a.h", header), spec.LinuxAMD64)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", header, err, want)
		}
	}
}

func TestTypesPastALimitAreUnsupported(t *testing.T) {
	chain := "typedef int t0;"
	for i := range 200 {
		chain += fmt.Sprintf("typedef t%d t%d;", i, i+1)
	}
	for name, header := range map[string]string{
		"typedefs": chain + "typedef t200 x;",
		"pointers": "int " + strings.Repeat("*", 201) + "x;",
		"arrays":   "int x" + strings.Repeat("[1]", 201) + ";",
		"repeats":  strings.Repeat("struct {", 60) + "int i;" + strings.Repeat("} a, b;", 59) + "} x;",
	} {
		if _, ok := read(t, header).Decl("x").(*spec.Unsupported); !ok {
			t.Errorf("%s: x was modelled", name)
		}
	}
}

func TestCompilersAgree(t *testing.T) {
	for _, name := range []string{"tricky.h", "system.h"} {
		t.Run(name, func(t *testing.T) { compilersAgree(t, "testdata/"+name) })
	}
}

func TestCompilerAgreesOnDebianHeaders(t *testing.T) {
	for pkg, header := range map[string]string{
		"libsqlite3-dev": "sqlite3ext.h", "libvulkan-dev": "vulkan/vulkan_core.h", "libva-dev": "va/va.h", "lv2-dev": "lv2/core/lv2.h",
	} {
		t.Run(pkg, func(t *testing.T) {
			_, err := os.Stat("/usr/include/" + header)
			testkit.SkipWithout(t, pkg, err == nil)
			agreeWithCompiler(t, "/usr/include/"+header, spec.LinuxAMD64)
		})
	}
}

func compilersAgree(t *testing.T, path string) {
	header, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range readAll(t, header, cheader.Options{}) {
		for _, d := range s.APIs[0].Decls {
			if u, ok := d.(*spec.Unsupported); ok {
				t.Errorf("%s: %s: %s", u.Pos, u.Name, u.Reason)
			}
		}
		t.Run(spec.Targets[i].Name, func(t *testing.T) { agreeWithCompiler(t, header, spec.Targets[i]) })
	}
}

// generate returns the header of s's only API.
func generate(t *testing.T, s *spec.Spec) string {
	t.Helper()
	files, err := cgen.Files(s)
	if err != nil {
		t.Fatal(err)
	}
	return string(files[s.Output.Include+"/"+s.APIs[0].Header])
}

func TestRandomLayoutsAgreeWithCompiler(t *testing.T) {
	spectest.Each(t, spectest.Layouts(), 10, func(t *testing.T, s *spec.Spec) {
		header := filepath.Join(t.TempDir(), "demo.h")
		if err := os.WriteFile(header, []byte(generate(t, s)), 0o644); err != nil {
			t.Fatal(err)
		}
		agreeWithCompiler(t, header, spec.LinuxAMD64)
	})
}

func FuzzRead(f *testing.F) {
	tricky, err := os.ReadFile("testdata/tricky.h")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{string(tricky), commented, "#if 1 ? 2 : 3/0\n#define F(a...) a ## #a\nF(,)\n#endif", "enum {} [[a]] _Alignas();"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, header string) {
		opts := inMemory("a.h", header)
		specs, err := cheader.Read([]string{"a.h"}, opts, spec.Targets...)
		if err != nil {
			return
		}
		for _, d := range specs[0].APIs[0].Decls {
			if d.Info().Pos.Line == 0 {
				t.Errorf("%+v has no position", d)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, members := range []int{100, 1000, 10000} {
		var header strings.Builder
		header.WriteString("#include <stdint.h>\ntypedef struct api {\n\tuint32_t struct_size;\n")
		for i := range members {
			fmt.Fprintf(&header, "\t/* Does thing %d. */\n\tint (*call%[1]d)(void *self, const char *name, uint32_t n);\n", i)
		}
		opts := inMemory("a.h", header.String()+"} api;\n")
		b.Run(fmt.Sprint(members), func(b *testing.B) {
			for b.Loop() {
				if _, err := cheader.Read([]string{"a.h"}, opts, spec.Targets...); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
