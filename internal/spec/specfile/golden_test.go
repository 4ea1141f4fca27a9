package specfile_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"abikit/internal/spec"
	"abikit/internal/spec/diag"
	"abikit/internal/spec/lint"
	"abikit/internal/spec/specfile"
	"abikit/internal/spec/spectest"
)

var update = flag.Bool("update", false, "rewrite the expected messages in testdata")

// golden loads abi.yaml from each archive in dir, and compares what check makes
// of the result with the archive's file named want.
func golden(t *testing.T, dir string, check func(*testing.T, *spec.Spec, error) diag.Diagnostics) {
	for _, path := range glob(t, "testdata/"+dir+"/*.txtar") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			fsys, err := txtar.FS(archive)
			if err != nil {
				t.Fatal(err)
			}
			s, err := specfile.LoadFS(fsys, "abi.yaml")
			got := check(t, s, err).Error() + "\n"

			inputs := slices.DeleteFunc(slices.Clone(archive.Files), func(f txtar.File) bool { return f.Name == "want" })
			if *update {
				archive.Files = append(inputs, txtar.File{Name: "want", Data: []byte(got)})
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want := string(archive.Files[len(archive.Files)-1].Data); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func glob(t testing.TB, pattern string) []string {
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	return paths
}

func TestErrors(t *testing.T) {
	golden(t, "errors", func(t *testing.T, _ *spec.Spec, err error) diag.Diagnostics {
		found, ok := errors.AsType[diag.Diagnostics](err)
		if !ok {
			t.Fatalf("got %v, want diagnostics", err)
		}
		return found
	})
}

func TestLint(t *testing.T) {
	golden(t, "lint", func(t *testing.T, s *spec.Spec, err error) diag.Diagnostics {
		if err != nil {
			t.Fatal(err)
		}
		return lint.Check(s)
	})
}

func TestLintFindsShippedTailPadding(t *testing.T) {
	s := spectest.Load(t, "../../../spec/abi.yaml")
	if found := lint.Check(s); len(found) > 0 {
		t.Fatal(found)
	}
	s.API("ru").Waivers = nil
	spectest.Expect(t, "the unwaived finding", lint.Check(s)[0].Message, "ru_player.userid (since 1.2) fits in the tail padding of 1.1")
}
