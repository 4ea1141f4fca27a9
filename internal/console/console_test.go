package console

import (
	"os"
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

func TestALongLineDoesNotEndTheInput(t *testing.T) {
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = read
	go func() {
		write.WriteString(strings.Repeat("x", 100_000) + "\nlast\n")
		write.Close()
	}()
	var last string
	for last = range new(Console).Lines(os.Stdin) {
	}
	if last != "last" {
		t.Errorf("the last line is %.20q", last)
	}
}
