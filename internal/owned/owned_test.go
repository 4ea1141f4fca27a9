package owned

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"abikit/internal/atomicfile"
)

func TestSyncRemovesOnlyItsOwn(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "kit")
	put := func(name, text string) {
		if err := atomicfile.Write(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text := []byte("text\n")
	if _, err := (Files{"stale": text, "edited": text, "sub/crlf": text, "same": text}).Sync(dir); err != nil {
		t.Fatal(err)
	}
	list, _ := os.ReadFile(filepath.Join(dir, digestFile))
	put(digestFile, string(list)+digest(text)+" ../outside\n")
	put("../outside", "text\n")
	put("edited", "mine")
	put("foreign", "mine")
	put("sub/crlf", "text\r\n")

	plan, err := Files{"edited": nil, "foreign": nil, "sub/crlf": nil, "new": nil}.Plan(dir, ByDigest(dir))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := plan.Paths(Foreign), []string{filepath.Join(dir, "edited"), filepath.Join(dir, "foreign")}; !slices.Equal(got, want) {
		t.Errorf("conflicts: got %q, want %q", got, want)
	}
	changed, err := Files{"same": text}.Sync(dir)
	slices.Sort(changed)
	if want := []string{filepath.Join(dir, "stale"), filepath.Join(dir, "sub", "crlf")}; err != nil || !slices.Equal(changed, want) {
		t.Errorf("changed %q, %v; want %q", changed, err, want)
	}
}
