package specfile_test

import (
	"regexp"
	"strings"
	"testing"

	"abikit/internal/spec/specfile"
	"abikit/internal/spec/spectest"
)

func TestFreezeChangesOnlyVersions(t *testing.T) {
	change := regexp.MustCompile(`(?s)«(.*?)→(.*?)»`)
	for name, text := range map[string]string{
		"next minor": `api: demo   # since: next
released:   «1.9→1.10» # stays
decls:

  - {opaque: a, doc: "é, since: next 😀", since: «next→1.10»}
  - opaque: b
    since:
      '«next→1.10»'
  - {callback: next, since: 1.9, params: {since: int}}
  - {callback: c, params: {since: next}, since: "«next→1.10»"}
`,
		"first release":    "api: demo\n«→released: 1.0\n»doc: |\n  Text.\ndecls: [{opaque: a, since: «next→1.0»}]",
		"comment on a key": "api: demo # Ours.\n«→released: 1.0\n»# The types.\ndecls: []\n",
		"version alone":    "api: demo\nreleased: «1.0→1.1»\nversion: «next→1.1»\ndecls: []\n",
		"one of several":   "apis:\n  - {«→released: 1.0, »api: demo, decls: []}\n  - {api: other, released: 1.0, decls: [{opaque: a, since: next}]}\n",
		"name last":        "decls: []\n«→released: 1.0\n»api: demo",
		"indented":         "apis:\n  - api: demo\n    «→released: 1.0\n    »decls: []\n",
		"new major": `api: demo
first: 2.0
released: «1.4→2.0»
decls:
  - struct: a
    since: «1.2→2.0»
    members: [{field: x, type: int, since: «1.3→2.0», replaces: {field: pad, type: reserved as int}}]
`,
	} {
		for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			before, after := change.ReplaceAllString(text, "$1"), change.ReplaceAllString(text, "$2")
			got, err := specfile.Freeze([]byte(before), spectest.Parse(t, before).API("demo"))
			if err != nil || string(got) != after {
				t.Errorf("%s: got %q, %v; want %q", name, got, err, after)
			}
			spectest.Expect(t, name+": unreleased", spectest.Parse(t, after).API("demo").Unreleased(), false)

			if name != "new major" { // which forgets the old major's dates
				got, err = specfile.Thaw(got, spectest.Parse(t, after).API("demo"), spectest.Parse(t, before).API("demo").Released)
				if err != nil || string(got) != before {
					t.Errorf("%s: thawed to %q, %v; want %q", name, got, err, before)
				}
			}
		}
	}
}

func TestFreezeRefusesWhatItCannotEdit(t *testing.T) {
	const text = "api: demo\nreleased: 1.0\ndecls:\n  - opaque: a\n    since: >-\n      next\n"
	if _, err := specfile.Freeze([]byte(text), spectest.Parse(t, text).APIs[0]); err == nil || !strings.Contains(err.Error(), "5:12: error: cannot change the version here") {
		t.Errorf("got %v", err)
	}
}
