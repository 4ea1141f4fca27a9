package cname_test

import (
	"strings"
	"testing"

	"abikit/internal/spec/cname"
)

func TestSplitting(t *testing.T) {
	for name, want := range map[string][2]string{
		"":             {"", ""},
		"__pad0":       {"pad0", "pad 0"},
		"URLInfo":      {"URL Info", "url info"},
		"playerIDs":    {"player IDs", "player ids"},
		"kNumKinds":    {"k Num Kinds", "k num kinds"},
		"X_UTF8_1_1":   {"X UTF8 1 1", "x utf 8 1 1"},
		"dwReserved12": {"dw Reserved12", "dw reserved 12"},
		"to3dPoint":    {"to3d Point", "to 3 d point"},
	} {
		if got := [2]string{strings.Join(cname.Words(name), " "), strings.Join(cname.Lower(name), " ")}; got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
