package headers_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"abikit/internal/spec"
	"abikit/internal/spec/cheader"
	"abikit/internal/versions/diff"
	"abikit/internal/versions/headers"
)

// open reads the text of a.h. A line "--- NAME" starts another file.
func open(text string, targets []*spec.Target) (*headers.Side, error) {
	files := fstest.MapFS{}
	for part := range strings.SplitSeq("a.h\n"+text, "\n--- ") {
		name, text, _ := strings.Cut(part, "\n")
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	options := cheader.Options{ReadFile: func(name string) ([]byte, error) { return fs.ReadFile(files, name) }}
	return headers.Read(headers.Source{Paths: []string{"a.h"}, Options: options}, targets)
}

func compare(t *testing.T, options diff.Options, before, after string) *diff.Report {
	t.Helper()
	read := func(text string) *headers.Side {
		targets := options.Targets
		if targets == nil {
			targets = spec.AllTargets
		}
		side, err := open(text, targets)
		if err != nil {
			t.Fatal(err)
		}
		return side
	}
	return headers.Compare(options, read(before), read(after))
}

// summary gives each finding's rule and subject, with its condition, its -D, its targets and ~ if it assumes something.
func summary(report *diff.Report) string {
	var parts []string
	for _, f := range report.Findings {
		part := f.Rule.ID + " " + f.Subject
		if f.Condition != "" {
			part += " if " + f.Condition
		}
		if f.Define != "" {
			part += " -D" + f.Define
		}
		if f.Targets != nil {
			part += fmt.Sprint(" ", f.Targets)
		}
		if strings.Contains(f.Guess, "no header") {
			part += " ~"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " | ")
}

// sides returns the two texts that one with «old¦new» in it stands for.
func sides(text string) (before, after string) {
	for {
		same, rest, found := strings.Cut(text, "«")
		edit, rest, _ := strings.Cut(rest, "»")
		was, is, _ := strings.Cut(edit, "¦")
		before, after, text = before+same+was, after+same+is, rest
		if !found {
			return "int f(void);\n" + before, "int f(void);\n" + after
		}
	}
}

func TestEveryChangeIsAccountedFor(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a system macro that is defined", "#include <errno.h>\n#ifdef EDOM\n#define A 1\n#else\n#define A «2¦3»\n#endif", "branch-changed A if !(defined(EDOM))"},
		{"a system macro that a program may have defined", "#ifdef EDOM\n#define A «1¦2»\n#endif", "constant-changed A if defined(EDOM)"},
		{"a macro of a header that was not read", "#include \"config.h\"\n#if LEVEL > 2\n#define A «1¦2»\n#endif", "constant-changed A if LEVEL == 3"},
		{"through a macro of the project", "#include <other.h>\n#ifdef OTHER\n#define A_WIDE\n#endif\n#ifdef A_WIDE\n#define A «1¦2»\n#endif", "constant-changed A if defined(OTHER)"},
		{"an edited condition", "#include <other.h>\n#if defined(X) «¦|| defined(Y)»\n#define A 1\n#else\n#define A 2\n#endif", "constant-changed A if defined(Y)"},
		{"a hidden macro that reaches another compiler's branch", "#if defined(__MINGW32__) «|| defined(_MSC_VER)¦»\n#define S 2\n#else\n#define S 4\n#endif\n#ifdef __x86_64__\nstatic inline int g(int x) { return x + S; }\n#endif\n#undef S", "cannot-judge g if defined(__x86_64__) [windows/amd64-msvc]"},
		{"a switch beside a sum", "#include <other.h>\n«¦#define A_ON»\n#if defined(A_ON) && X * 7 == 91\n#define A 1\n#else\n#define A 2\n#endif", "constant-changed A if (X * 7 == 91) | inert-changed #define A_ON"},
		{"a condition that cannot be evaluated", "#if OTHER_VERSION(1, 2)\n#define A «1¦2»\n#endif", "constant-changed A if OTHER_VERSION(1, 2)"},
		{"no value is found", "#include <other.h>\n#if X * 7 == 91\n#define A «1¦2»\n#endif", "constant-changed A if (X * 7 == 91)"},
		{"a change that reaches an unchanged branch", "#include <other.h>\nstruct s {unsigned struct_size; int a; «¦long long b;»};\n#ifdef X\nstruct t {struct s s; int after;};\n#endif\n#ifdef Y\nint y;\n#endif", "grew-by-value s.b if defined(X) | member-appended s.b"},
		{"a break that needs two conditions", "#include <other.h>\nstruct s {long long first;\n#ifdef X\nchar c;\n#endif\n#ifdef Y\nshort e «¦__attribute__((packed))»;\n#endif\n};", "member-shifted s.e if defined(X) && defined(Y)"},
		{"an opt-in macro", "#ifdef A_EXPERIMENTAL\n#define A «1¦2»\n#endif", "opt-in-changed A if defined(A_EXPERIMENTAL) -DA_EXPERIMENTAL"},
		{"an opt-in macro after another project's header", "#define A_ONE 1\n#include <other.h>\n#if A_LEVEL >= 3\n#define A «1¦2»\n#endif", "opt-in-changed A if A_LEVEL == 3 -DA_LEVEL=3"},
		{"another system", "#include <other.h>\n#if defined(__APPLE__) && defined(X)\n#define A «1¦2»\n#endif", "branch-changed A if (defined(__APPLE__) && defined(X))"},
		{"a file of another system", "#ifdef __sun\n#include \"sun.h\"\n#endif\n--- sun.h\n#define A «1¦2»", "branch-changed A if (defined(__sun))"},
		{"an old compiler", "#if defined(__GNUC__) && __GNUC__ < 4\n#define A «1¦2»\n#endif", "branch-changed A if (defined(__GNUC__) && __GNUC__ < 4)"},
		{"prose", "#if 0\nit is «old¦new» ≠ C\n#endif", "branch-changed (0) if (0)"},
		{"a break in C++", "struct s {int a;\n#ifdef __cplusplus\n«int¦double» b;\n#endif\n};", "type-changed s.b if defined(__cplusplus)"},
		{"a class of C++", "#ifdef __cplusplus\nclass a { int «x¦y»(); };\n#endif", "branch-changed class a { int if defined(__cplusplus) -D__cplusplus"},
		{"attributes of a newer compiler", "#if __GNUC__ >= 15\n#define A_API __attribute__((«cold¦hot»))\n#else\n#define A_API\n#endif\nA_API int g(void);", ""},
		{"a renamed guard", "#include \"config.h\"\n#include \"b.h\"\n--- b.h\n#ifndef «B_H¦NEW_B_H»\n#define «B_H¦NEW_B_H»\nint g(void);\n#endif", ""},
		{"an empty macro", "«#define A_OLD¦#pragma message \"hi\"»", "inert-changed #define A_OLD | inert-changed #pragma message \"hi\""},

		{"around an outside type", "#include <other.h>\nstruct s {unsigned long long struct_size; other_t o; «¦void *p;»};", "member-appended s.p"},
		{"a move that needs some sizes of it", "struct s {other_t o; «¦char c;» long long x;};", "member-inserted s.c ~ | padding-used s.c ~"},
		{"the packing of one outside type after another", "struct s {void *p; other_t a; second_t b «¦__attribute__((packed))»;};", "cannot-judge s.b"},
		{"another outside type", "struct s {«other_t¦second_t» o;};", "type-changed s.o ~"},
		{"an outside constant", "enum e {A = -OTHER, B = 2, «¦C = 3»}; struct s {char name[OTHER «+ 1¦+ 2»];};", "type-changed s.name ~ | added C"},
		{"an outside constant behind an operator", "enum e {A = OTHER, B = A > 1000000 ? «1¦3» : 2};", "enum-renumbered B ~"},
		{"the size of a type that nothing else uses", "struct s {char room[sizeof(«other_t¦int»)];};", "type-changed s.room ~"},
		{"beside what is not modelled", "typedef float v __attribute__((vector_size(16)));\nstruct s {v x; «int¦long long» a;};", "type-changed s.a | not-reviewed v"},
		{"a system type under two names", "#include <stdio.h>\n#ifndef _WIN32\nint g(«FILE¦struct _IO_FILE» *, «pid_t¦int»);\n#endif", "signature-changed g [linux/amd64 linux/arm64] | added _IO_FILE [linux/amd64 linux/arm64]"},
		{"a type that may be a macro", "«OTHER_INT¦OTHER_LONG» OTHER_CALL g(void);", "cannot-judge g"},
		{"a hidden function", "«¦__attribute__((visibility(\"hidden\")))» int g(void);", "cannot-judge g"},
		{"a fixed enum", "enum e : «short¦int» {A}; void g(enum e *);", "enum-resized e"},

		{"MSVC alone", "struct s {«double¦long double» x;};\n#ifndef _MSC_VER\n#error\n#endif", "type-respelled s.x | target-skipped linux/amd64"},
		{"a header that the target lacks", "#include <sys/epoll.h>\nstruct s {«long¦int64_t» x;};", "target-skipped windows/amd64"},
		{"a target refused anew", "«¦#ifdef _WIN32\n#error no\n#endif»", "target-dropped windows/amd64"},
		{"a refusal that may not happen", "#include \"config.h\"\n#if defined(_WIN32) && !defined(HAVE_PORT)\n#error no\n#endif\nstruct s {«long¦int64_t» x;};", "type-changed s.x if defined(HAVE_PORT) [windows/amd64 windows/amd64-msvc] | target-skipped windows/amd64"},
		{"every target refused", "#ifndef INSIDE\n#error include all.h\n#endif\n#define A «1¦2»", "constant-changed A"},

		{"a packing in hexadecimal", "#pragma pack(push, «0x1¦0x4»)\nstruct s {char c; int i;};\n#pragma pack(pop)", "member-shifted s.i"},
		{"a packing that a macro gives", "#define N «4¦8»\n#pragma pack(push, N)\n#undef N\nstruct s {char c; double d;};\n#pragma pack(pop)", "cannot-judge s | not-reviewed #pragma pack(push, N)"},
		{"a packing that is not known", "«¦#pragma pack(push, OTHER)»\nstruct s {char c; int i;};\n«¦#pragma pack(pop)»", "cannot-judge s"},
		{"another project's packing header", "«¦#include <other/pack_begin.h>»\nstruct s {char c; int i;};\n«¦#include <other/pack_end.h>»", "cannot-judge s"},
		{"a packing that is not undone", "#pragma pack(push, 1)\nstruct s {char c;};\n«#pragma pack(pop)¦»", "cannot-judge #pragma"},
		{"a pragma that is not modelled", "«¦#pragma GCC visibility push(hidden)»\nint g(void);", "cannot-judge #pragma | added #pragma GCC visibility push(hidden)"},
		{"MSVC's alignment before the keyword", "#ifdef _MSC_VER\n__declspec(align(«8¦16»))\n#endif\nstruct s {double a;}; struct t {char c; struct s s;};", "alignment-changed s [windows/amd64-msvc]"},
		{"an undefined macro that may be a convention", "int «¦OTHER_CALL» g(double);", "cannot-judge g"},
		{"undefined macros that advise", "«¦OTHER_EXPORT» int g(void) «¦OTHER_COLD»;", "inert-changed OTHER_EXPORT, which no header that was read defines"},
		{"annotations", "#ifdef _WIN32\n#include <windows.h>\nint g(_Out_z_cap_(n) «char¦int» *p, int n);\n#endif", "signature-changed g [windows/amd64 windows/amd64-msvc]"},
		{"a text type of Windows", "#ifdef _WIN32\n#include <windows.h>\nint g(«LPCSTR¦LPCTSTR»);\n#endif", "signature-changed g [windows/amd64 windows/amd64-msvc]"},
		{"a later declaration", "int g(); int g(«int¦double»); extern int t[]; extern int t[«4¦8»];", "signature-changed g | type-changed t"},
		{"an array parameter", "struct t {void (*hash)(char out[static «16¦32»]); void (*g)(int a[«2¦»]);};", "cannot-judge t.hash"},
		{"an array parameter of a renamed struct", "struct «s¦t» {int n; void (*g)(int a[«2¦3»]);}; void h(struct «s¦t» *);", "cannot-judge s.g | renamed s"},
		{"an array parameter that is declared again", "void g(int *a); void g(int a[«2¦3»]);", "cannot-judge g"},
		{"a count in a variable length", "enum k {K_A, «¦K_B,» K_COUNT}; void g(int n, int a[n * K_COUNT]);", "cannot-judge g | added K_B | count-moved K_COUNT"},
		{"an unknown length", "#include <other.h>\nvoid g(int a[«OTHER_A¦OTHER_B»]);", "cannot-judge g"},
		{"a variable length with another name", "void g(int «n¦count», int a[«n¦count»]);", ""},
		{"two array parameters of one name", "struct s {struct {void (*g)(int a[2]);} x; void (*g)(int a[3]);};«¦int h(void);»", "added h"},
		{"noexcept after a function", "#ifdef __cplusplus\n#define N «¦noexcept»\n#else\n#define N\n#endif\nstatic inline int g(void) N { return 1; }\nint h(void);", "branch-changed N if defined(__cplusplus) -D__cplusplus"},
		{"a cast of C++", "#ifdef __cplusplus\n#define C(x) «(int)¦static_cast<int>»(x)\n#else\n#define C(x) (x)\n#endif\nenum e {A = C(65) << 8};", "branch-changed C if defined(__cplusplus) -D__cplusplus"},
		{"a parameter that an inner macro pastes", "#include <stdint.h>\n#define V(n) «UINT64_C(n)¦n ## ULL»", ""},
		{"an export mark", "#define X __attribute__((visibility(\"default\")))\n«X¦» int g(void); X int h(void);", "cannot-judge g"},
		{"an outside type in reserved space", "struct s {union {double room[32]; «¦other_t o;»} u; int after;};", "grew-by-value s.u.o ~ | union-arm-added s.u.o"},
		{"one object of several", "static const char *a = 0, «¦*b = 0,» *c = 0;", "added b"},
		{"an older C", "#if __STDC_VERSION__ >= 201112L\ntypedef int t;\n#else\ntypedef «int¦long long» t;\n#endif", "type-changed t if __STDC_VERSION__ == 201111"},
		{"a body under a compiler's option", "static inline int g(int x) {\n#ifdef __SSE4_2__\nreturn x «+¦-» 1;\n#endif\nreturn x; }", "cannot-judge g if defined(__SSE4_2__) [linux/amd64 windows/amd64 windows/amd64-msvc]"},
		{"another compiler's name", "#include <other.h>\n#ifdef __ICL\n#define A «1¦2»\n#endif", "opt-in-changed A if defined(__ICL) -D__ICL"},
		{"the kernel's name", "#include <asm/byteorder.h>\n#ifdef __LITTLE_ENDIAN_BITFIELD\n#define A «1¦2»\n#endif", "constant-changed A if defined(__LITTLE_ENDIAN_BITFIELD)"},
		{"a condition with no #else", "#include <other.h>\nstruct s {\n#if «!defined(X)¦!defined(Y)» && defined(Z)\nint a;\n#endif\nint b;};", "member-inserted s.a if defined(X) && defined(Z) | member-removed s.a if defined(Y) && defined(Z)"},

		{"out of extern C", "#ifdef __cplusplus\nextern \"C\" {\n#endif\n«int g(void);¦»\n#ifdef __cplusplus\n}\n#endif\n«¦int g(void);»", "convention-changed g"},
		{"extern C through macros", "#ifdef __cplusplus\n#define B extern \"C\" {\n#define E }\n#else\n#define B\n#define E\n#endif\n«B¦» int g(void); «E¦»", "convention-changed g"},
		{"extern C that may be in a macro", "«#ifdef __cplusplus\nextern \"C\"\n#endif¦OTHER_BEGIN_DECLS»\nint g(void);", "inert-changed OTHER_BEGIN_DECLS, which no header that was read defines"},
		{"a method", "struct s {int a;\n#ifdef __cplusplus\npublic: int get() const { return a; } «¦s(int x) : a(x) {}»\n#endif\nint b;};", ""},
		{"a member beside a method", "struct s {int a;\n#ifdef __cplusplus\nint get() const { return a; } «¦int extra;»\n#endif\nint b;};", "member-inserted s.extra if defined(__cplusplus)"},
		{"a base class", "struct b {int x;};\nstruct s\n#ifdef __cplusplus\n«¦: b»\n#endif\n{int a;};", "convention-changed s if defined(__cplusplus) | branch-changed struct s : b if defined(__cplusplus) -D__cplusplus | branch-changed s if defined(__cplusplus) -D__cplusplus"},
		{"a type that C++ has otherwise", "#ifdef __cplusplus\ntypedef bool flag;\n#else\ntypedef int flag;\n#endif\nstruct s {«int¦flag» a;};", "type-changed s.a if defined(__cplusplus)"},
		{"a packing that another compiler has", "#ifdef __clang__\n#define P __attribute__((packed))\n#else\n#define P\n#endif\nstruct s {char a; int b;} «¦P»;", "member-shifted s.b if defined(__clang__)"},
		{"a macro for another compiler", "#ifdef __clang__\n#define SURE(x) «__builtin_assume¦__assume»(x)\n#endif", "branch-changed SURE if defined(__clang__) -D__clang__"},
		{"a label for a packing", "«¦#pragma pack(push, mine)»\nstruct s {char c; int i;};\n«¦#pragma pack(pop, mine)»", ""},
		{"a destructor", "struct s {int a;\n«¦#ifdef __cplusplus\n~s() {}\n#endif»\n};", "convention-changed s if defined(__cplusplus)"},
		{"virtual methods", "#ifdef __cplusplus\nclass i { virtual void «a¦b»() = 0; virtual void «b¦a»() = 0; };\nclass j { virtual void a(); «¦virtual void b();» };\n#endif", "convention-changed i if defined(__cplusplus) | branch-changed class i { virtual if defined(__cplusplus) -D__cplusplus | branch-changed class j { virtual if defined(__cplusplus) -D__cplusplus"},

		{"pasted spaces", "struct s {«int a;¦int\u00a0a;\u200b»};\n#define\u00a0A\u00a0«1¦2»", "constant-changed A"},
		{"a pasted dash", "#define A «-¦\u2013»1", "cannot-judge A"},
	} {
		before, after := sides(c.text)
		if got := summary(compare(t, diff.Options{}, before, after)); got != c.want {
			t.Errorf("%s:\ngot  %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestAnEditedConditionFailsUnlessItMeansTheSame(t *testing.T) {
	const nine = "defined(A1) || defined(A2) || defined(A3) || defined(A4) || defined(A5) || defined(A6) || defined(A7) || defined(A8) || defined(A9)"
	for condition, differs := range map[string]bool{
		"defined(X) «¦|| LEVEL * 7 == 21»":                         true,
		"defined(X) «¦&& LEVEL * 7 != 21»":                         true,
		"defined(X) «¦|| defined(__clang__)»":                      true,
		"defined(X) «|| defined(__clang__)¦»":                      true,
		"defined(X) «¦&& !defined(__clang__)»":                     true,
		"defined(X) || LEVEL * 7 == 21 && «¦!»defined(Y)":          true,
		"«defined(X) && (Y || Z)¦defined(X) && Y || Z»":            true,
		"«LEVEL¦defined(LEVEL)»":                                   true,
		"LEVEL > 3 «¦&& LEVEL * 7 != 63»":                          true,
		nine + " «¦|| defined(B)»":                                 true,
		"!(" + nine + " || defined(B) || Y || Z «¦|| defined(C)»)": true,

		"«defined(X) || defined(__clang__)¦defined(__clang__) || defined(X)»": false,
		"«!defined(X) && !defined(Y)¦!(defined(X) || defined(Y))»":            false,
		"defined(X) «¦|| defined(__APPLE__)»":                                 false,
		"«defined(X) || LEVEL * 7 == 21¦LEVEL * 7 == 21 || defined(X)»":       false,
		"LEVEL «> 3¦>= 4»":           false,
		"«¦defined(LEVEL) &&» LEVEL": false,
		"«¦defined(A9) ||» " + nine:  false,
	} {
		before, after := sides("#include <other.h>\nenum e {\n#if " + condition + "\nA = 1\n#else\nA = 2\n#endif\n};")
		report := compare(t, diff.Options{}, before, after)
		if fails := len(report.Failures(diff.Breaking)) > 0; fails != differs {
			t.Errorf("#if %s gives %q", condition, summary(report))
		}
	}
}

func FuzzCompare(f *testing.F) {
	f.Add("#include <other.h>\n#if A > 2 || defined(B)\nstruct s {other_t o[«N¦2»];};\n#elif __has_include(<c.h>)\n#define C «1¦2»\n#endif")
	f.Add("#ifdef __cplusplus\nextern \"C\" {\nstruct s {«virtual¦» int g() const {} ~s(); public: int a;};\n}\n#endif\nOTHER int g(int a[«1¦2»]);")
	f.Add("#ifndef EDOM\n#define A EDOM\n#include <errno.h>\n#endif\n#pragma pack(push, «A¦2»)\nstatic const int a = 1, *b = «0¦1»;")
	f.Add("typedef struct s {int a, b[2];} s;\nstatic inline int g(s *p, int n) {int t = «n¦(n)»; if (!p) return -1; else for (; n; n--) t += p->b[n & 1];\n" +
		"switch (t) {case 1: break; default: goto end;} do t «<<= 1¦*= 2»; while (t < 9); end: return t ? (int)sizeof(s) : «0¦'\\0'»;}")
	f.Add("#define J(a, b) a##b\n#define M(x, ...) «do {J(g, x)(#x, __VA_ARGS__);} while (0)¦(J(g, x)(#x __VA_OPT__(,) __VA_ARGS__))»\n#define I {«1, 2¦.a = 1, [1] = 2»}")
	f.Fuzz(func(t *testing.T, text string) {
		var read [2]*headers.Side
		before, after := sides(text)
		for i, text := range []string{before, after} {
			var err error
			read[i], err = open(text, spec.AllTargets)
			if err != nil {
				return
			}
		}
		headers.Compare(diff.Options{}, read[0], read[1])
	})
}

func TestABranchOfATargetOutsideTheReviewIsANote(t *testing.T) {
	before, after := sides("#ifdef _WIN32\n#define A «1¦2»\n#endif")
	got := summary(compare(t, diff.Options{Targets: []*spec.Target{spec.LinuxAMD64}}, before, after))
	if want := "branch-changed A if (defined(_WIN32))"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTooManyUnknownConditionsFail(t *testing.T) {
	text := "#include \"config.h\"\n"
	for i := range 260 {
		text += fmt.Sprintf("#ifdef HAVE_%d\n#define A%[1]d «1¦(1)»\n#endif\n", i)
	}
	before, after := sides(text)
	if report := compare(t, diff.Options{Targets: spec.Targets[:1]}, before, after); report.Verdict() != diff.Unknown {
		t.Errorf("got %s", summary(report))
	}
}
