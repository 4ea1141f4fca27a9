package cimport_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"abikit/internal/gen/cgen"
	"abikit/internal/testkit"
	"abikit/spec"
	"abikit/spec/cheader"
	"abikit/spec/cimport"
	"abikit/spec/spectest"
	"abikit/versions/diff"
)

func compare(t *testing.T, before, after string, opts cheader.Options) *diff.Report {
	t.Helper()
	side := func(path string) diff.Side {
		s := diff.Side{Label: path, Headers: map[*spec.Target]*spec.Spec{}}
		models, err := cheader.Read([]string{path}, opts, spec.Targets...)
		if err != nil {
			t.Fatal(err)
		}
		for i, model := range models {
			s.Headers[spec.Targets[i]] = model
		}
		return s
	}
	return diff.Compare(side(before), side(after))
}

func wantSame(t *testing.T, report *diff.Report) {
	t.Helper()
	if report.Verdict() != diff.Same {
		t.Errorf("%s against %s is %s: %+v", report.Old, report.New, report.Verdict(), report.Findings[:min(len(report.Findings), 3)])
	}
}

// overlay serves text at path, and every other file as opts does.
func overlay(opts cheader.Options, path, text string) cheader.Options {
	under := opts.ReadFile
	opts.ReadFile = func(name string) ([]byte, error) {
		if name == path {
			return []byte(text), nil
		}
		return under(name)
	}
	return opts
}

var onDisk = cheader.Options{ReadFile: os.ReadFile}

func roundTrip(t *testing.T, header string, opts cheader.Options) {
	t.Helper()
	s, _, _ := importSpec(t, cimport.Guess, opts, header)
	wantSame(t, compare(t, header, "generated.h", overlay(opts, "generated.h", generate(t, s))))
}

func TestRoundTrip(t *testing.T) {
	headers, _ := filepath.Glob(filepath.Join(testkit.Root(), "tests/abicases/testdata/*/*.h"))
	if len(headers) == 0 {
		t.Error("the ABI cases have moved")
	}
	for _, header := range append(headers, "../cheader/testdata/tricky.h") {
		roundTrip(t, header, onDisk)
	}
}

func TestRoundTripOfWhatIsKeptAsC(t *testing.T) {
	for name, header := range map[string]string{
		"shared untagged struct": "struct s {struct {int x;} a, b;};",
		"untagged enum":          "typedef struct {enum {A, B} kind;} s;",
		"declared ahead":         "typedef struct s t;\ntypedef int n;\nstruct s {n a; _Atomic int b;};",
		"error on one target":    "#ifdef _WIN32\n#error no Windows\n#endif\nint f(void);",
		"tag on one target":      "#ifdef _WIN32\ntypedef struct w {int x;} t;\n#else\ntypedef struct other t;\n#endif",
		"member on one target":   "typedef struct s t;\nstruct s {\n#ifndef _WIN32\nstruct other *o;\n#endif\nint x;};",
		"system types":           "#include <pthread.h>\nstruct s {pthread_cond_t c;};",
	} {
		t.Run(name, func(t *testing.T) {
			opts := inMemory("a.h", header)
			roundTrip(t, "a.h", opts)
			s, _, _ := importSpec(t, cimport.Guess, opts, "a.h")
			testkit.C(t, generate(t, s))
		})
	}
}

func TestRandomRoundTrip(t *testing.T) {
	check := func(t *testing.T, s *spec.Spec) { roundTrip(t, "demo.h", inMemory("demo.h", generate(t, s))) }
	t.Run("APIs", func(t *testing.T) { spectest.Each(t, spectest.APIs(), 25, check) })
	t.Run("Layouts", func(t *testing.T) { spectest.Each(t, spectest.Layouts(), 25, check) })
}

func TestDebianHeaders(t *testing.T) {
	for _, c := range []struct{ pkg, header, from, to, subject string }{
		{"libsqlite3-dev", "sqlite3ext.h", "  int  (*bind_double)(", "  void *planted;\n  int  (*bind_double)(", "planted"},
		{"libvulkan-dev", "vulkan/vulkan_core.h", "    uint32_t    depth;\n} VkExtent3D;", "    uint64_t    depth;\n} VkExtent3D;", "VkExtent3D"},
		{"libva-dev", "va/va.h", "VAProfileMPEG2Main ", "VAProfilePlanted, VAProfileMPEG2Main = 99, VAProfileOld ", "VAProfileMPEG2Main"},
		{"lv2-dev", "lv2/core/lv2.h", "(LV2_Handle instance, uint32_t sample_count)", "(LV2_Handle instance, double sample_count)", "run"},
	} {
		t.Run(c.pkg, func(t *testing.T) {
			header := "/usr/include/" + c.header
			data, err := os.ReadFile(header)
			testkit.SkipWithout(t, c.pkg, err == nil)
			if !strings.Contains(string(data), c.from) {
				t.Fatalf("%s has no %q to break", header, c.from)
			}
			copied := strings.TrimSuffix(header, ".h") + "_copy.h"
			wantSame(t, compare(t, header, copied, overlay(onDisk, copied, string(data))))
			report := compare(t, header, copied, overlay(onDisk, copied, strings.Replace(string(data), c.from, c.to, 1)))
			if report.Verdict() != diff.Breaking || !strings.Contains(fmt.Sprint(report.Findings[0]), c.subject) {
				t.Errorf("the break in %s gave %s: %+v", c.subject, report.Verdict(), report.Findings)
			}
			roundTrip(t, header, onDisk)
		})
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

func FuzzImport(f *testing.F) {
	tricky, err := os.ReadFile("../cheader/testdata/tricky.h")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(tricky))
	f.Add("enum {} [[a]] _Alignas();")
	f.Fuzz(func(t *testing.T, header string) {
		text, _, err := cimport.Import([]string{"a.h"}, cimport.Guess, inMemory("a.h", header))
		if err != nil {
			return
		}
		if _, err := spec.Parse("a.yaml", text); err != nil {
			t.Errorf("the import does not load: %v\n%s", err, text)
		}
	})
}
