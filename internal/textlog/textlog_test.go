package textlog

import (
	"strings"
	"testing"
)

func TestLogKeepsTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"plain\tgrüße 日本 \uFFFD %s \\n": "plain\tgrüße 日本 \uFFFD %s \\n",
		"a\r\n[host] forged":            `a\r\n[host] forged`,
		"\x1b[2J\x00\x7f\u009b":         `\x1b[2J\x00\x7f\u009b`,
		"bad\xff \u202egnp.exe\u2028":   `bad\xff \u202egnp.exe\u2028`,
	} {
		var out strings.Builder
		New(&out, "> ").Print(text)
		if got := out.String(); got != "> "+want+"\n" {
			t.Errorf("%q was logged as %q", text, got)
		}
	}
}

func TestLogCutsAHugeMessageBetweenCharacters(t *testing.T) {
	var out strings.Builder
	New(&out, "").Print("x" + strings.Repeat("é", maxPart))
	if out.Len() != maxPart || !strings.HasSuffix(out.String(), "é\n") {
		t.Errorf("%d bytes were logged", out.Len())
	}
}
