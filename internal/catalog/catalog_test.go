package catalog_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"abikit/core/sco/manifest"
	"abikit/internal/catalog"
	"abikit/sdk/go/cabi"
)

// tree writes files under a new folder.
func tree(t testing.TB, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func pack(id, requires string) string {
	return "id = " + id + "\nname = N\nversion = 1\napi = 1.0\nkind = data\nrequires = " + requires + "\n"
}

func native(id, api string) string {
	return "id = " + id + "\nname = N\nversion = 1\napi = " + api + "\nkind = native\nentry = x.dll\n"
}

var host = catalog.Options{
	Enabled:  true,
	Builtins: []string{"core1", "core2"},
	API:      cabi.Version{Major: 1, Minor: 1},
	Provides: func(name string) bool { return name == "teleport" || name == "sco.storage" },
	Vet: func(m *manifest.Manifest) error {
		if len(m.Settings) > 0 {
			return &manifest.Error{Line: m.Settings[0].Number, Problem: "vetoed"}
		}
		return nil
	},
}

func expectListing(t *testing.T, root string, opts catalog.Options, want string) []*catalog.Entry {
	t.Helper()
	entries, err := catalog.Discover(root, opts)
	if err != nil {
		t.Fatal(err)
	}
	got := "\n"
	for _, e := range entries {
		got += e.String() + "\n"
	}
	if got != want {
		t.Errorf("got:%s\nwant:%s", got, want)
	}
	return entries
}

func TestEveryVerdictOnAFolder(t *testing.T) {
	root := tree(t, map[string]string{
		"Zed/plugin.ini":      pack("zed", ""),
		"broken/plugin.ini":   "what",
		"core1/plugin.ini":    native("core1", "9.0"),
		"core2/plugin.ini":    pack("core2", ""),
		"core2/disabled":      "",
		"empty/readme.txt":    "",
		"folder/plugin.ini":   native("folder", "1.0"),
		"folder/x.dll/inner":  "",
		"good/plugin.ini":     native("good", "1.1"),
		"good/x.dll":          "never opened",
		"major/plugin.ini":    native("major", "2.0"),
		"minor/plugin.ini":    native("minor", "1.2"),
		"noentry/plugin.ini":  native("noentry", "1.0"),
		"plugin.ini":          pack("root", ""),
		"sco/plugin.ini":      pack("sco", ""),
		"sco/disabled":        "",
		"shelved/plugin.ini":  "what",
		"shelved/disabled/by": "",
		"vetoed/plugin.ini":   native("vetoed", "1.0") + "[settings]\nx = y\n",
	})
	expectListing(t, root, host, `
Zed 1 data refused: id 'zed' does not match folder 'Zed'
broken ? ? refused: plugin.ini: line 1: expected key = value, found 'what'
core1 1 native refused: id 'core1' belongs to a built-in plugin
core2 1 data disabled
folder 1 native refused: entry 'x.dll' not found
good 1 native ready
major 1 native refused: built for api 2.0
minor 1 native refused: built for api 1.2
noentry 1 native refused: entry 'x.dll' not found
sco ? ? refused: the folder name 'sco' is reserved for the host
shelved ? ? disabled
vetoed ? ? refused: plugin.ini: line 8: vetoed
`)
}

func TestPluginsAreOffByDefault(t *testing.T) {
	root := tree(t, map[string]string{"a/plugin.ini": pack("a", "nothing"), "b/plugin.ini": "what"})
	expectListing(t, root, catalog.Options{}, "\na 1 data off\nb ? ? off\n")
	expectListing(t, filepath.Join(root, "absent"), host, "\n")
}

func packs(requires map[string]string) map[string]string {
	files := map[string]string{}
	for id, list := range requires {
		files[id+"/plugin.ini"] = pack(id, list)
	}
	return files
}

func TestRequires(t *testing.T) {
	files := packs(map[string]string{
		"aaa": "zzz.svc, zzz", "builtin": "core1.cmd, core2", "cap": "flight",
		"chain1": "chain2.svc", "chain2": "cap", "core1": "", "game": "", "host_svc": "sco.storage, teleport",
		"reserved": "game.vehicles", "ring_a": "ring_c", "ring_b": "ring_a", "ring_c": "ring_b",
		"ring_user": "ring_b", "self": "self.x", "shelf_user": "shelved", "shelved": "", "teleport": "teleport", "zzz": "",
	})
	files["shelved/disabled"] = ""
	entries := expectListing(t, tree(t, files), host, `
aaa 1 data ready
builtin 1 data ready
cap 1 data refused: missing capability 'flight'
chain1 1 data refused: requires chain2: plugin 'chain2' is refused (requires cap: plugin 'cap' is refused (missing capability 'flight'))
chain2 1 data refused: requires cap: plugin 'cap' is refused (missing capability 'flight')
core1 1 data refused: id 'core1' belongs to a built-in plugin
game ? ? refused: the folder name 'game' is reserved for the host
host_svc 1 data ready
reserved 1 data refused: requires service game.vehicles: no plugin provides it
ring_a 1 data refused: requires cycle: ring_a -> ring_c -> ring_b -> ring_a
ring_b 1 data refused: requires cycle: ring_a -> ring_c -> ring_b -> ring_a
ring_c 1 data refused: requires cycle: ring_a -> ring_c -> ring_b -> ring_a
ring_user 1 data refused: requires ring_b: plugin 'ring_b' is refused (requires cycle: ring_a -> ring_c -> ring_b -> ring_a)
self 1 data refused: requires cycle: self -> self
shelf_user 1 data refused: requires shelved: plugin 'shelved' is disabled (disabled file)
shelved 1 data disabled
teleport 1 data ready
zzz 1 data ready
`)
	if got, want := ids(catalog.LoadOrder(entries)), strings.Fields("builtin host_svc teleport zzz aaa"); !slices.Equal(got, want) {
		t.Errorf("load order %v, want %v", got, want)
	}
}

func TestBrokenPluginsDoNotCountTowardsTheLimit(t *testing.T) {
	requires := map[string]string{"broken": "nothing"}
	for i := range catalog.DefaultLimit + 1 {
		requires[fmt.Sprintf("p%03d", i)] = ""
	}
	entries, _ := catalog.Discover(tree(t, packs(requires)), host)
	last := entries[len(entries)-1]
	if n := len(catalog.LoadOrder(entries)); n != 128 || last.String() != "p128 1 data refused: too many plugins" {
		t.Errorf("%d are ready, and the last is: %v", n, last)
	}
}

func ids(entries []*catalog.Entry) []string {
	var list []string
	for _, e := range entries {
		list = append(list, e.ID)
	}
	return list
}

func BenchmarkDiscover(b *testing.B) {
	for _, n := range []int{128, 1280} {
		requires := map[string]string{fmt.Sprint("p", n): ""}
		for i := 1; i < n; i++ {
			requires[fmt.Sprint("p", i)] = fmt.Sprint("p", i+1)
		}
		root := tree(b, packs(requires))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				catalog.Discover(root, catalog.Options{API: host.API, Enabled: true, Limit: n})
			}
		})
	}
}
