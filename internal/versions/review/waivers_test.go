package review

import (
	"os"
	"strings"
	"testing"
)

// write saves text as w.yaml in a new working folder.
func write(t *testing.T, text string) string {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("w.yaml", []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return "w.yaml"
}

const oneWaiver = "- {rule: renamed, subject: a.b, reason: Nobody uses it.}"

func TestWaiversAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{oneWaiver, "\ufeff" + oneWaiver + " \r\n\r\n", "# why\nwaivers:\n  " + oneWaiver + "\n", "---\n---\n" + oneWaiver} {
		waivers, err := LoadWaivers(write(t, text))
		if err != nil || len(waivers) != 1 || waivers[0].Subject != "a.b" || waivers[0].Reason != "Nobody uses it." {
			t.Errorf("%q gives %v, %v", text, waivers, err)
		}
	}
}

func FuzzWaivers(f *testing.F) {
	for _, seed := range []string{oneWaiver, "- {rule: renamed, subject: a, reason: x, y}", "- &a [*a]", "waivers: 3", "- {rule: [], subject: }"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		waivers, err := LoadWaivers(write(t, text))
		if err != nil && !strings.HasPrefix(err.Error(), "w.yaml:") {
			t.Errorf("the error does not name the file: %v", err)
		}
		for _, w := range waivers {
			if w.Rule == "" || w.Subject == "" || w.Reason == "" {
				t.Errorf("%+v was accepted", w)
			}
		}
	})
}
