// Package services runs the sco examples in a host that has every optional part.
package services

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"abikit/core/sco"
	"abikit/core/sco/content"
	"abikit/core/sco/lua"
	"abikit/core/sco/settings"
	"abikit/core/sco/storage"
	"abikit/internal/testkit"
	"abikit/internal/testkit/scotest"
)

type host struct {
	*scotest.Host
	settings *settings.Service
	index    content.Index
}

func withExample(t *testing.T, id string) *host {
	store := storage.New(t.TempDir(), storage.Options{})
	h := &host{settings: settings.New(store)}
	h.Host = scotest.New(t, sco.Options{
		Extensions: []sco.Extension{store, h.settings},
		Scripts:    lua.New(lua.Options{}),
		Packs:      &h.index,
	})
	h.OK(os.CopyFS(filepath.Join(h.Options.Dir, id), os.DirFS(filepath.Join(testkit.Root(), "sdk/examples/sco", id))))
	return h
}

func TestDoorman(t *testing.T) {
	testkit.SkipWithout(t, "liblua5.4", lua.Available() == nil)
	h := withExample(t, "doorman")
	h.Start().Replies("OK Hello, Ada (visit 1)", "doorman.greet", "Ada")
	h.OK(h.settings.Set("doorman", "style", "loud"))
	h.Start().Replies("OK HELLO, ADA (VISIT 2)", "doorman.greet", "Ada")
}

func TestLogbook(t *testing.T) {
	h := withExample(t, "logbook")
	built := testkit.File(t, filepath.Join(testkit.Root(), "sdk/examples/sco/logbook/logbook.c"), "-Wall", "-Wextra", "-Werror")
	testkit.Install(t, built, filepath.Join(h.Options.Dir, "logbook/logbook.dll"))
	h.Start().Replies("OK", "logbook.list")
	h.OK(h.settings.Set("logbook", "keep", "2"))
	h.Replies("OK noted, 0 dropped", "logbook.add", "one")
	h.Replies("OK noted, 0 dropped", "logbook.add", "it's two")
	h.Start().Replies("OK noted, 1 dropped", "logbook.add", "three")
	h.Replies("OK three;it's two", "logbook.list")
}

func TestTravelPack(t *testing.T) {
	h := withExample(t, "travel_pack")
	h.Start().Expect("travel_pack 1.0.0 data loaded")
	lists := h.index.Find(content.List, "lists/destinations.txt")
	if all := h.index.FromPlugin("travel_pack"); len(lists) != 1 || len(all) != 2 {
		t.Fatalf("indexed %v", all)
	}
	if text, err := os.ReadFile(lists[0].Path); !strings.Contains(string(text), "Salt Flats") {
		t.Errorf("read %q, %v", text, err)
	}
	h.OK(h.Stop())
	if left := h.index.Items(content.Script); left != nil {
		t.Errorf("still indexed: %v", left)
	}
}
