package content

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLinksAreSkipped(t *testing.T) {
	outside := writePack(t, "a.txt", "b.xml")
	dir := writePack(t, "scripts/own.xml")
	for link, target := range map[string]string{"lists": outside, "scripts/folder": outside, "scripts/file.xml": outside + "/b.xml"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	var x Index
	add(t, &x, "p", dir)
	expect(t, x.FromPlugin("p"), "p script scripts/own.xml")
}

func TestOneNameInTwoFolders(t *testing.T) {
	if _, err := Scan("p", writePack(t, "lists/a.txt", "Lists/a.txt")); err == nil || !strings.Contains(err.Error(), "letter case") {
		t.Errorf("got %v", err)
	}
}

// Permissions do not stop root, but a path longer than PATH_MAX does.
func TestUnreadableFolderRefusesThePack(t *testing.T) {
	dir := writePack(t, "lists/a.txt")
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	if err := root.MkdirAll("scripts"+strings.Repeat("/"+strings.Repeat("d", 255), MaxDepth), 0o777); err != nil {
		t.Fatal(err)
	}
	if items, err := Scan("p", dir); err == nil || !strings.HasPrefix(err.Error(), "cannot read scripts") || items != nil {
		t.Errorf("got %v, %v", items, err)
	}
}
