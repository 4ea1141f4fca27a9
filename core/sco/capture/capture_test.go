package capture_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"abikit/core/sco/capture"
	"abikit/internal/catalog"
)

func TestPluginTextNeedsConsentAndAnExactWord(t *testing.T) {
	for consent, want := range map[bool]int{false: 0, true: 3} {
		b := capture.Buffer{AllowPluginText: consent}
		texts := []string{"ready", "loaded", "stopped", "Ready", "ready ", "/home/ada/key", "[other] ready"}
		for _, text := range texts {
			b.Text("hello", capture.Info, text)
		}
		page := b.Read(0, 100)
		if len(page.Entries) != want || page.Withheld != uint64(len(texts)-want) {
			t.Errorf("consent %v: %+v", consent, page)
		}
		for i, e := range page.Entries {
			if e.Message != texts[i] || e.Plugin != "hello" || e.Origin != capture.FromPlugin || !e.Untrusted {
				t.Errorf("entry %d: %+v", i, e)
			}
		}
	}
}

func TestOldestEntriesAreEvictedAndReadsAreBounded(t *testing.T) {
	const total = 20000
	var b capture.Buffer
	for range total {
		b.State(strings.Repeat("x", 31), catalog.Refused, catalog.MissingCapability)
	}
	first := b.Read(0, 0)
	if len(first.Entries) != 1 || first.Dropped == 0 || first.Entries[0].Sequence != first.Dropped+1 {
		t.Fatalf("first read: %+v", first)
	}
	seen, held := first.Dropped, 0
	for page := b.Read(seen, 1000); len(page.Entries) > 0; page = b.Read(seen, 1000) {
		text, _ := json.Marshal(page)
		if len(page.Entries) > capture.MaxReadEntries || len(text) > capture.MaxReadBytes {
			t.Fatalf("a read gave %d entries in %d bytes", len(page.Entries), len(text))
		}
		held += len(text)
		for _, e := range page.Entries {
			seen++
			if e.Sequence != seen || e.Message != "refused: missing_capability" || e.Level != capture.Warning {
				t.Fatalf("entry %d: %+v", seen, e)
			}
		}
	}
	if seen != total || held > capture.MaxBytes {
		t.Errorf("read up to %d of %d, in %d bytes", seen, total, held)
	}
	if page := b.Read(total+5, 10); len(page.Entries) != 0 {
		t.Errorf("read past the end: %+v", page)
	}
}

func TestIdentitiesAreLimitedAndWellFormed(t *testing.T) {
	var b capture.Buffer
	b.State("My Secret Folder", catalog.Refused, catalog.InvalidManifest)
	for i := range capture.MaxIdentities + 1 {
		b.State(fmt.Sprint("p", i), catalog.Loaded, "")
	}
	b.State("p0", catalog.Unloaded, "")
	page := b.Read(capture.MaxIdentities, 100)
	if page.Dropped != 2 || len(page.Entries) != 1 || page.Entries[0].Plugin != "p0" {
		t.Errorf("%+v", page)
	}
}
