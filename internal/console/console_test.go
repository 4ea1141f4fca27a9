package console

import (
	"strings"
	"testing"
)

func TestComplete(t *testing.T) {
	choices := []string{"/say 0 .hello", "/set a.b", "/status", "ru plugin list", "ru plugin load one", "ru plugin reload one", "ru plugin reload other"}
	for typed, want := range map[string]string{
		"r":                  "ru |ru",
		"/s":                 "/s|/say /set /status",
		"/st":                "/status |/status",
		"ru plugin l":        "ru plugin l|list load",
		"ru plugin reload ":  "ru plugin reload o|one other",
		"ru plugin reload x": "ru plugin reload x|",
	} {
		if extended, options := complete(typed, choices); extended+"|"+strings.Join(options, " ") != want {
			t.Errorf("%q: got %q and %q, want %q", typed, extended, options, want)
		}
	}
}
