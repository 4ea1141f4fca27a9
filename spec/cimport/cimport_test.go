package cimport_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"abikit/spec"
	"abikit/spec/cheader"
	"abikit/spec/cimport"
)

// inMemory serves files given as name, text, name, text...
func inMemory(files ...string) cheader.Options {
	fsys := fstest.MapFS{}
	for i := 0; i < len(files); i += 2 {
		fsys[files[i]] = &fstest.MapFile{Data: []byte(files[i+1])}
	}
	return cheader.Options{ReadFile: func(path string) ([]byte, error) { return fs.ReadFile(fsys, path) }}
}

// importSpec imports headers and loads the result, which must pass lint.
func importSpec(t *testing.T, grouping cimport.Grouping, opts cheader.Options, paths ...string) (s *spec.Spec, text, notes string) {
	t.Helper()
	data, list, err := cimport.Import(paths, grouping, opts)
	if err != nil {
		t.Fatal(err)
	}
	if s, err = spec.Parse("abi.yaml", data); err == nil {
		err = spec.Lint(s).Err()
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
	_, text, notes := importSpec(t, cimport.Guess, inMemory("audio.h", `/* The audio API. */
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
`), "audio.h")
	contains(t, text, "api: au\n", "doc: The audio API.", "first: 2.3", "header: audio.h", "major: AU_VERSION_MAJOR",
		"value: (1u << 4), doc: Be heard.", "#define AU_VERSION_HEX (AU_VERSION_MAJOR * 256", "doc: What the host offers.",
		"size as size_t", "{to: FILE*, line: string}", "{data: const char*, ", "subject: au_host.frames")
	contains(t, notes, "audio.h:14:7: note: au_host.frames", "[unportable-type, waived]")
}

func release(minor int, body string) string {
	return fmt.Sprintf("#include <stdint.h>\n#define X_API_MAJOR 1\n#define X_API_MINOR %d\n%s", minor, body)
}

func TestImportDatesReleases(t *testing.T) {
	opts := inMemory(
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
	s, _, notes := importSpec(t, cimport.Guess, opts, "c/x.h", "a/x.h", "b/x.h")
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
		s, _, _ := importSpec(t, cimport.Guess, inMemory(names[0], first, names[1], second), names...)
		if got := s.APIs[0].Decl("g").Info().Since.String(); got != want {
			t.Errorf("%s: g is since %s, want %s", paths, got, want)
		}
	}
}

func TestImportTellsReleasesFromCompanions(t *testing.T) {
	opts := inMemory(
		"base.h", "#pragma once\nint a(void), b(void), c(void);",
		"ext.h", "#include \"base.h\"\nint d(void);",
		"odd.h", "int a(void), x(void), y(void);")
	s, _, _ := importSpec(t, cimport.Guess, opts, "base.h", "ext.h")
	if api := s.APIs[0]; len(api.Decls) != 4 || api.Version != api.First {
		t.Errorf("companions gave %d declarations at %s", len(api.Decls), api.Version)
	}
	if _, _, err := cimport.Import([]string{"base.h", "odd.h"}, cimport.Guess, opts); !errors.Is(err, cimport.ErrAmbiguous) {
		t.Errorf("got %v, want ErrAmbiguous", err)
	}
	for grouping, want := range map[cimport.Grouping]int{cimport.Together: 5, cimport.Releases: 3} {
		if s, _, _ := importSpec(t, grouping, opts, "base.h", "odd.h"); len(s.APIs[0].Decls) != want {
			t.Errorf("grouping %d gave %d declarations", grouping, len(s.APIs[0].Decls))
		}
	}
}

func TestImportNamesWhatItCannotModel(t *testing.T) {
	_, text, notes := importSpec(t, cimport.Guess, inMemory("a.h", `#ifdef _WIN32
typedef long long big;
int only_windows(void);
#else
#include "gone.h"
typedef long big;
#endif
struct varies { char c[sizeof(long)]; };
typedef int lanes __attribute__((vector_size(16)));
union refused { int n; char rest[0]; int any[]; };
`), "a.h")
	contains(t, text, "{alias: big, type: int64_t}", "#if defined(_WIN32)\n      int only_windows(void);")
	contains(t, notes, "a.h:3:5: note: only_windows", `a.h:5:1: note: #include "gone.h"`, "a.h:8:8: note: struct varies", "differs on windows/amd64", "a.h:9:13: note: lanes", "a.h:10:7: note: union refused")
}
