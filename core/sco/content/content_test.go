package content

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writePack(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(name), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func add(t *testing.T, x *Index, id, dir string) {
	t.Helper()
	if err := x.Add(id, dir); err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, items []Item, want ...string) {
	t.Helper()
	var got []string
	for _, item := range items {
		got = append(got, fmt.Sprintf("%s %s %s", item.Plugin, item.Kind, item.Name))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestKinds(t *testing.T) {
	var x Index
	add(t, &x, "p", writePack(t,
		"missions/a.CWMission", "Rules/b.rules", "scripts/c.xml", "scripts/Sub/d.XML", "lists/e.txt", "datacore/f.toml",
		"plugin.ini", "g.txt", "missions/sub/h.cwmission", "missions/i.txt", "lists/.txt", "lists/folder.txt/j", "other/k.xml"))
	items := x.FromPlugin("p")
	expect(t, items, "p datacore datacore/f.toml", "p list lists/e.txt", "p mission missions/a.CWMission",
		"p rules rules/b.rules", "p script scripts/Sub/d.XML", "p script scripts/c.xml")
	for _, item := range items {
		if data, err := os.ReadFile(item.Path); err != nil || !strings.EqualFold(string(data), item.Name) {
			t.Errorf("the path of %s gives %q, %v", item.Name, data, err)
		}
	}
}

func TestQueriesKeepPluginOrder(t *testing.T) {
	var x Index
	add(t, &x, "z", writePack(t, "lists/old.txt"))
	add(t, &x, "a", writePack(t, "lists/both.txt", "rules/r.rules"))
	add(t, &x, "z", writePack(t, "lists/both.txt", "lists/new.txt"))
	expect(t, x.Items(List), "z list lists/both.txt", "z list lists/new.txt", "a list lists/both.txt")
	expect(t, x.Find(List, "lists/both.txt"), "z list lists/both.txt", "a list lists/both.txt")
	expect(t, x.Find(Rules, "lists/both.txt"))
	x.Remove("z")
	expect(t, x.Items(List), "a list lists/both.txt")
	expect(t, x.FromPlugin("z"))
}

func TestDepth(t *testing.T) {
	deepest := "scripts/" + strings.Repeat("d/", MaxDepth)
	var x Index
	add(t, &x, "p", writePack(t, deepest+"in.xml", deepest+"d/out.xml"))
	expect(t, x.Items(Script), "p script "+deepest+"in.xml")
}

func TestTooManyFilesLeavesNothing(t *testing.T) {
	files := []string{"lists/ignored.bin"}
	for i := range MaxFiles {
		files = append(files, fmt.Sprintf("lists/%d.txt", i))
	}
	dir := writePack(t, files...)
	var x Index
	add(t, &x, "p", dir)
	if n := len(x.Items(List)); n != MaxFiles {
		t.Errorf("indexed %d files, want %d", n, MaxFiles)
	}
	if err := os.Rename(filepath.Join(dir, files[0]), filepath.Join(dir, "lists/extra.txt")); err != nil {
		t.Fatal(err)
	}
	if err := x.Add("p", dir); err == nil || !strings.HasPrefix(err.Error(), "too many files") {
		t.Errorf("got %v, want too many files", err)
	}
	expect(t, x.Items(List))
}
