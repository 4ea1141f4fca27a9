package scratch_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"abikit/internal/scratch"
	"abikit/internal/testkit"
)

func TestTheNextProcessClearsOnlyWhatNobodyHolds(t *testing.T) {
	const variable = "SCRATCH_TEST_DIR"
	if os.Getenv(variable) == "" {
		t.Setenv(variable, t.TempDir())
	}
	dir := os.Getenv(variable)
	fill := func() (paths []string) {
		folder, err := scratch.Dir(dir)
		if err != nil {
			t.Fatal(err)
		}
		file, err := scratch.File(dir)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { folder.Remove(); file.Remove() })
		os.WriteFile(filepath.Join(folder.Path, "inside"), nil, 0o644)
		return []string{folder.Path, file.Path}
	}
	crash := func() {
		testkit.InChild(t, func() {
			fill()
			os.Exit(3)
		})
	}
	list := func() []string {
		paths, _ := filepath.Glob(filepath.Join(dir, "*"))
		return paths
	}

	crash()
	if left := list(); len(left) != 2 {
		t.Fatalf("the crash left %q", left)
	}
	kept := append(fill(), filepath.Join(dir, ".abikit-notes"))
	os.WriteFile(kept[2], nil, 0o644)
	slices.Sort(kept)
	if left := list(); !slices.Equal(left, kept) {
		t.Errorf("after a crash there are %q, want %q", left, kept)
	}
	crash()
	if left := list(); len(left) != len(kept)+2 {
		t.Errorf("another process left %q, want %q and two of its own", left, kept)
	}
}
