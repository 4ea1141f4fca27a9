package textwrap

import (
	"strings"
	"testing"
)

func TestLines(t *testing.T) {
	for text, want := range map[string]string{
		"":                  "",
		"one two":           "one two",
		"one two three":     "one two|three",
		"  a  b cdefgh":     "  a  b|cdefgh",
		"unbreakable a b":   "unbreakable|a b",
		"  unbreakable one": "  unbreakable|one",
		"one two   ":        "one two",
	} {
		if got := strings.Join(Lines(text, 7), "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
