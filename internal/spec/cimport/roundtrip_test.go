package cimport_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"abikit/internal/atomicfile"
	"abikit/internal/gen/cgen"
	"abikit/internal/spec"
	"abikit/internal/spec/cimport"
	"abikit/internal/spec/specfile"
	"abikit/internal/spec/spectest"
	"abikit/internal/testkit"
	"abikit/internal/versions/diff"
	"abikit/internal/versions/review"
)

func compare(t *testing.T, before, after string) *diff.Report {
	t.Helper()
	report, err := new(review.Reviewer).Compare(before, after)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// generate writes s's headers to a new folder, and returns the path of the last.
func generate(t *testing.T, s *spec.Spec) string {
	t.Helper()
	files, err := cgen.Files(s)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, text := range files {
		if err := atomicfile.Write(filepath.Join(dir, name), text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, s.Output.Include, s.APIs[len(s.APIs)-1].Header)
}

// roundTrip imports a header, and checks that what the spec generates is the same.
func roundTrip(t *testing.T, header string) *spec.Spec {
	t.Helper()
	s, _, _ := importSpec(t, cimport.Guess, header)
	report := compare(t, header, generate(t, s))
	// Import keeps what the targets see, and not the branches that none of them takes.
	report.Findings = slices.DeleteFunc(report.Findings, func(f diff.Finding) bool { return f.Condition != "" })
	if report.Verdict() != diff.Same {
		t.Errorf("%s comes back as %s: %+v", header, report.Verdict(), report.Findings[:min(len(report.Findings), 3)])
	}
	return s
}

// compile has GCC read each header that s generates on its own.
func compile(t *testing.T, s *spec.Spec) {
	t.Helper()
	last := generate(t, s)
	for _, api := range s.APIs {
		header := strings.TrimSuffix(filepath.ToSlash(last), s.APIs[len(s.APIs)-1].Header) + api.Header
		testkit.C(t, fmt.Sprintf("#include %q\n", header))
	}
}

func TestRoundTrip(t *testing.T) {
	headers, _ := filepath.Glob(filepath.Join(testkit.Root(), "tests/abicases/testdata/*/*.h"))
	if len(headers) == 0 {
		t.Error("the ABI cases have moved")
	}
	for _, header := range append(headers, "../cheader/testdata/tricky.h") {
		roundTrip(t, header)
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
			save(t, "a.h", header)
			compile(t, roundTrip(t, "a.h"))
		})
	}
}

func TestRandomRoundTrip(t *testing.T) {
	check := func(t *testing.T, s *spec.Spec) { roundTrip(t, generate(t, s)) }
	t.Run("APIs", func(t *testing.T) { spectest.Each(t, spectest.APIs(), 25, check) })
	t.Run("Layouts", func(t *testing.T) { spectest.Each(t, spectest.Layouts(), 25, check) })
}

func TestDebianHeaders(t *testing.T) {
	testkit.Long(t)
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
			s := roundTrip(t, header)
			compile(t, s)

			copied := filepath.Join(t.TempDir(), c.header)
			if dir := filepath.Dir(c.header); dir != "." {
				err = os.CopyFS(filepath.Dir(copied), os.DirFS(filepath.Dir(header)))
			} else {
				testkit.Install(t, "/usr/include/sqlite3.h", filepath.Join(filepath.Dir(copied), "sqlite3.h"))
			}
			if err := errors.Join(err, atomicfile.Write(copied, []byte(strings.Replace(string(data), c.from, c.to, 1)), 0o644)); err != nil {
				t.Fatal(err)
			}
			report := compare(t, header, copied)
			if report.Verdict() != diff.Breaking || !strings.Contains(fmt.Sprint(report.Findings), c.subject) {
				t.Errorf("the break in %s gave %s: %+v", c.subject, report.Verdict(), report.Findings)
			}
		})
	}
}

func FuzzImport(f *testing.F) {
	tricky, err := os.ReadFile("../cheader/testdata/tricky.h")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(tricky))
	f.Add("enum {} [[a]] _Alignas();")
	f.Fuzz(func(t *testing.T, header string) {
		save(t, "a.h", header)
		text, _, err := cimport.Import([]string{"a.h"}, cimport.Guess, cimport.Options{})
		if err != nil {
			return
		}
		if _, err := specfile.Parse("a.yaml", text); err != nil {
			t.Errorf("the import does not load: %v\n%s", err, text)
		}
	})
}
