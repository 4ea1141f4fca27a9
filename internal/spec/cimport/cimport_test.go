package cimport_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"abikit/internal/atomicfile"
	"abikit/internal/spec"
	"abikit/internal/spec/cimport"
	"abikit/internal/spec/lint"
	"abikit/internal/spec/specfile"
)

// save writes files, given as name, text, name, text..., to a new working folder.
func save(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for pair := range slices.Chunk(files, 2) {
		if err := atomicfile.Write(pair[0], []byte(pair[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// importSpec imports headers and loads the result, which must pass lint.
func importSpec(t *testing.T, grouping cimport.Grouping, paths ...string) (s *spec.Spec, text, notes string) {
	t.Helper()
	data, list, err := cimport.Import(paths, grouping, cimport.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s, err = specfile.Parse("abi.yaml", data)
	if err == nil {
		err = lint.Check(s).Err()
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, data)
	}
	return s, string(data), fmt.Sprint(list)
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestImportKeepsNamesAndComments(t *testing.T) {
	save(t, "audio.h", `/* The audio API. */
#pragma once
#include <stdio.h>
#define AU_VERSION_MAJOR 2
#define AU_VERSION_MINOR 3
#define AU_VERSION_HEX (AU_VERSION_MAJOR * 256 + AU_VERSION_MINOR)
#define AU_LOUD (1u << 4) /* Be heard. */
/* What the host offers. */
typedef struct au_host {
	size_t struct_size;
	/* Writes a line. */
	int (*log)(FILE *to, const char *line);
	void (*write)(const char *data, size_t n);
	long frames;
} au_host;
`)
	_, text, notes := importSpec(t, cimport.Guess, "audio.h")
	contains(t, text, "api: au\n", "doc: The audio API.", "first: 2.3", "header: audio.h", "includes: [stdio.h]\n", "major: AU_VERSION_MAJOR",
		"value: (1u << 4), doc: Be heard.", "#define AU_VERSION_HEX (AU_VERSION_MAJOR * 256", "doc: What the host offers.",
		"size as size_t", "{to: FILE*, line: string}", "{data: bytes as const char* len=n, ", "subject: au_host.frames")
	contains(t, notes, "audio.h:14:7: note: au_host.frames", "[unportable-type, waived]")
}

func TestImportKeepsExportAttributes(t *testing.T) {
	save(t, "x.h", `#ifdef _WIN32
#define X_EXPORT __declspec(dllexport)
#else
#define X_EXPORT
#endif
X_EXPORT int x_shown(void);
int x_hidden(void);`)
	_, text, _ := importSpec(t, cimport.Guess, "x.h")
	contains(t, text, "{export: x_shown, returns: int, attribute: X_EXPORT}", "{export: x_hidden, returns: int}")
}

func release(minor int, body string) string {
	return fmt.Sprintf("#include <stdint.h>\n#define X_API_MAJOR 1\n#define X_API_MINOR %d\n%s", minor, body)
}

func TestImportDatesReleases(t *testing.T) {
	save(t,
		"a/x.h", release(2, `enum x_kind {X_A, X_COUNT};
			struct x_api {uint32_t size; int id; void (*f)(int); void *reserved[2];};
			int x_old(void);`),
		"b/x.h", release(4, `enum x_kind {X_A, X_B, X_COUNT};
			struct x_api {uint32_t size; int ident; void (*f)(int); void (*g)(void); void *reserved[1];};
			int x_old(void);`),
		"c/x.h", release(10, `enum x_kind {X_A, X_B, X_COUNT};
			typedef int x_id;
			struct x_api {uint32_t size; x_id ident; void (*f)(int); void (*g)(void); void *reserved[1]; void (*h)(void);};
			#define X_NEW 1`))
	s, _, notes := importSpec(t, cimport.Guess, "c/x.h", "a/x.h", "b/x.h")
	api := s.APIs[0]
	var got []string
	since := func(item *spec.Item) { got = append(got, item.Name+"@"+item.Since.String()) }
	for _, v := range api.Decl("x_kind").(*spec.Enum).Values {
		since(&v.Item)
	}
	table := api.Decl("x_api").(*spec.Struct)
	for _, f := range table.Fields {
		since(&f.Item)
	}
	since(api.Decl("x_id").Info())
	since(api.Decl("X_NEW").Info())
	want := "X_A@1.2 X_B@1.4 X_COUNT@1.2 size@1.2 ident@1.2 f@1.2 g@1.4 reserved@1.2 h@1.10 x_id@1.2 X_NEW@1.10"
	if got := strings.Join(got, " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	history := api.History(spec.LinuxAMD64)
	if old, now := history.SizeAt(table, api.First), history.SizeAt(table, api.Version); old != 32 || now != 40 {
		t.Errorf("x_api grew from %d to %d bytes, want 32 to 40", old, now)
	}
	contains(t, notes, "b/x.h:6:8: note: x_old is gone in 1.10")
}

func TestImportNumbersReleasesWithoutMacros(t *testing.T) {
	const first, second = "int f(void);", "int f(void); int g(void);"
	for paths, want := range map[string]string{"x-2.9.h x-2.11.h": "2.11", "v0.3/x.h v0.4/x.h": "0.4", "old.h new.h": "1.1"} {
		names := strings.Fields(paths)
		save(t, names[0], first, names[1], second)
		s, _, _ := importSpec(t, cimport.Guess, names...)
		if got := s.APIs[0].Decl("g").Info().Since.String(); got != want {
			t.Errorf("%s: g is since %s, want %s", paths, got, want)
		}
	}
}

func TestImportTellsReleasesFromCompanions(t *testing.T) {
	save(t,
		"base.h", "#pragma once\nint a(void), b(void), c(void);",
		"ext.h", "#include \"base.h\"\nint d(void);",
		"odd.h", "int a(void), x(void), y(void);")
	s, _, _ := importSpec(t, cimport.Guess, "base.h", "ext.h")
	if got := outline(s); got != "base.h: a b c; ext.h (base.h): d" {
		t.Errorf("companions gave %s", got)
	}
	if _, _, err := cimport.Import([]string{"base.h", "odd.h"}, cimport.Guess, cimport.Options{}); !errors.Is(err, cimport.ErrAmbiguous) {
		t.Errorf("got %v, want ErrAmbiguous", err)
	}
	for grouping, want := range map[cimport.Grouping]string{cimport.Together: "base.h: a b c; odd.h: x y", cimport.Releases: "odd.h: a x y"} {
		if s, _, _ := importSpec(t, grouping, "base.h", "odd.h"); outline(s) != want {
			t.Errorf("grouping %d gave %s", grouping, outline(s))
		}
	}
}

// outline gives each API's header, those that it uses, and its declarations.
func outline(s *spec.Spec) string {
	var apis []string
	for _, api := range s.APIs {
		text := api.Header
		for _, used := range api.Uses {
			text += " (" + used.Header + ")"
		}
		text += ":"
		for _, d := range api.Decls {
			text += " " + d.Info().Name
		}
		apis = append(apis, text)
	}
	return strings.Join(apis, "; ")
}

func TestImportDividesAmongHeaders(t *testing.T) {
	for name, c := range map[string]struct {
		files []string // the first is imported
		want  string
	}{
		"paths as includes spell them": {
			[]string{"src/kit/a.h", "#include <kit/sub/b.h>\nvoid a(b);", "src/kit/sub/b.h", "typedef int b;"},
			"kit/sub/b.h: b; kit/a.h (kit/sub/b.h): a",
		},
		"a header that leans on one included before it": {
			[]string{"all.h", "#include \"a.h\"\n#include \"b.h\"", "a.h", "typedef int a;", "b.h", "void b(a);"},
			"a.h: a; b.h (a.h): b; all.h (a.h) (b.h):",
		},
		"a struct declared ahead": {
			[]string{"a.h", "#include \"b.h\"\ntypedef int n;\nstruct s {n x;};\nint a(void);", "b.h", "struct s;\nvoid b(struct s *);"},
			"b.h: b n s; a.h (b.h): a",
		},
		"an include below what its inline function needs": {
			[]string{"a.h", "#define ONE 1\n#define GET(x) (x + ONE)\n#include \"b.h\"\nint a(void);", "b.h", "static inline int b(int a) { return GET(a); }"},
			"b.h: ONE GET b; a.h (b.h): a",
		},
		"headers that include each other": {
			[]string{"a.h", "#pragma once\n#include \"b.h\"\nint a(void);", "b.h", "#pragma once\n#include \"a.h\"\nint b(void);"},
			"b.h: b; a.h (b.h): a",
		},
		"a list and a header for one target": {
			[]string{"a.h", "#include \"list.inc\"\n#ifdef _WIN32\n#include \"win.h\"\n#endif", "list.inc", "int l(void);", "win.h", "int w(void);"},
			"a.h: l w",
		},
	} {
		t.Run(name, func(t *testing.T) {
			save(t, c.files...)
			s := roundTrip(t, c.files[0])
			compile(t, s)
			if outline(s) != c.want {
				t.Errorf("got  %s\nwant %s", outline(s), c.want)
			}
		})
	}
}

func TestImportNamesWhatItCannotModel(t *testing.T) {
	save(t, "a.h", `#ifdef _WIN32
typedef long long big;
int only_windows(void);
#else
#include "gone.h"
typedef long big;
#endif
struct varies { char c[sizeof(long)]; };
typedef int lanes __attribute__((vector_size(16)));
union refused { int n; char rest[0]; int any[]; };
`)
	_, text, notes := importSpec(t, cimport.Guess, "a.h")
	contains(t, text, "{alias: big, type: int64_t}", "#if defined(_WIN32)\n      int only_windows(void);")
	contains(t, notes, "a.h:3:5: note: only_windows", `a.h:5:1: note: #include "gone.h"`, "a.h:8:8: note: struct varies", "differs on windows/amd64", "a.h:9:13: note: lanes", "a.h:10:7: note: union refused")
}
