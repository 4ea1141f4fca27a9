// Package abicases holds pairs of headers with the verdict that a review must reach.
package abicases

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"abikit/internal/versions/diff"
	"abikit/internal/versions/render"
	"abikit/internal/versions/review"
)

func compare(t *testing.T, dir string) (*diff.Report, string) {
	t.Helper()
	report, err := new(review.Reviewer).Compare(filepath.Join(dir, "old.h"), filepath.Join(dir, "new.h"))
	if err != nil {
		t.Fatal(err)
	}
	return report, string(render.Report(report, render.Options{Format: "text", FailOn: diff.Breaking}))
}

func TestCases(t *testing.T) {
	expectations, _ := filepath.Glob("testdata/*/expect")
	if len(expectations) < 73 {
		t.Fatalf("found %d cases", len(expectations))
	}
	for _, file := range expectations {
		t.Run(filepath.Base(filepath.Dir(file)), func(t *testing.T) {
			data, _ := os.ReadFile(file)
			lines := strings.Split(string(data), "\n")
			report, text := compare(t, filepath.Dir(file))
			named := lines[1] == "" || slices.ContainsFunc(report.Findings, func(f diff.Finding) bool {
				return slices.ContainsFunc(strings.Fields(lines[1]), func(name string) bool { return strings.Contains(f.Message, name) })
			})
			if !slices.Contains(strings.Fields(lines[0]), report.Verdict().String()) || !named {
				t.Errorf("want %s, naming one of: %s\n%s", lines[0], lines[1], text)
			}
			if n := len(report.Failures(diff.Source)); n > 1 && !strings.Contains(lines[2], "Two ") {
				t.Errorf("one cause gave %d findings:\n%s", n, text)
			}
		})
	}
}

// TestKinds runs the short cases, which kinds/README.md describes.
func TestKinds(t *testing.T) {
	files, _ := filepath.Glob("kinds/*.txt")
	if len(files) == 0 {
		t.Fatal("found no cases")
	}
	var all string
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		all += "\n" + string(data)
	}
	for _, c := range strings.Split(all, "\n== ")[1:] {
		head, header, _ := strings.Cut(c, "\n")
		want, title, _ := strings.Cut(head, ": ")
		t.Run(title, func(t *testing.T) {
			dir := t.TempDir()
			for name, other := range map[string]string{"old.h": "+", "new.h": "-"} {
				text := "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n"
				for line := range strings.Lines(header + "\n") {
					if !strings.HasPrefix(line, other) {
						text += strings.TrimLeft(line, "+-")
					}
				}
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			report, text := compare(t, dir)
			got := report.Verdict().String()
			for _, f := range report.Findings {
				if f.Rule.Verdict > diff.Additive {
					got += " " + f.Rule.ID
				}
			}
			if report.Verdict() > diff.Source && len(report.Failures(diff.Breaking)) == 0 {
				got += " excused"
			}
			if got != want {
				t.Errorf("got %s, want %s\n%s", got, want, text)
			}
		})
	}
}
