//go:build unix

package catalog_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestLinksAndPipesLeadNowhere(t *testing.T) {
	outside := tree(t, map[string]string{"linked/plugin.ini": pack("linked", ""), "x.dll": ""})
	root := tree(t, map[string]string{
		"inside/plugin.ini": native("inside", "1.0"), "inside/build/x.dll": "",
		"leaves/plugin.ini": native("leaves", "1.0"), "pipe/readme.txt": "",
	})
	if err := errors.Join(
		os.Symlink(filepath.Join(outside, "linked"), filepath.Join(root, "linked")),
		os.Symlink("build/x.dll", filepath.Join(root, "inside/x.dll")),
		os.Symlink(filepath.Join(outside, "x.dll"), filepath.Join(root, "leaves/x.dll")),
		syscall.Mkfifo(filepath.Join(root, "pipe/plugin.ini"), 0o644),
	); err != nil {
		t.Fatal(err)
	}
	expectListing(t, root, host, `
inside 1 native ready
leaves 1 native refused: entry 'x.dll' not found: it is a link that leaves the plugin's folder
`)
}
