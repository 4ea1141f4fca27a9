package versions_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"abikit/internal/versions"
	"abikit/internal/versions/diff"
)

func messages(found []diff.Finding) (all []string) {
	for _, f := range found {
		all = append(all, f.Rule.ID+": "+f.Message+f.Doc)
	}
	return all
}

// checkHistory holds the history, which skips snapshots, against a comparison of each with the next.
func checkHistory(t *testing.T, file string) {
	t.Helper()
	p, err := versions.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, api := range p.Spec.APIs {
		minors, _, err := p.History(api.Name)
		if err != nil || len(minors) != len(p.Released(api.Name)) {
			t.Fatalf("%s has %d minors: %v", api.Name, len(minors), err)
		}
		var previous *versions.Release
		for _, minor := range minors {
			release, err := p.Load(api.Name, minor.Version)
			if err != nil {
				t.Fatal(err)
			}
			var want []string
			if previous != nil {
				want = messages(versions.Changes(previous.Side(), release.Side()))
			}
			if got := messages(minor.Findings); fmt.Sprint(got) != fmt.Sprint(want) || minor.Fingerprint != release.Fingerprint {
				t.Errorf("%s:\ngot  %q\nwant %q", release, got, want)
			}
			previous = release
		}
	}
}

func TestOurHistoryIsThatOfEachStep(t *testing.T) { checkHistory(t, "../../spec/abi.yaml") }

func TestHistoryKeepsWhatTheEndsOfARunHide(t *testing.T) {
	file := filepath.Join(t.TempDir(), "abi.yaml")
	text := `api: demo
go: {}
decls:
  - enum: demo_kind
    values:
      - {name: DEMO_A, value: 0}
      #values
  - table: demo_api
    members:
      - {field: size, type: size as uint32_t}
      #members
  #decls
`
	for _, edit := range [][2]string{
		{},
		{"#members", "- {func: a, since: next}\n      #members"},
		{"#decls", "- table: demo_late\n    since: next\n    members:\n      - {field: size, type: size as uint32_t}\n      #late"},
		{"#values", "- {name: DEMO_B, value: 1, since: next}"},
		{"#late", "- {func: grown, since: next}"},
		{"#members", "- {func: b, since: next, params: {x: int}}\n      #members"},
		{"#members", "- {func: c, since: next}\n      #members"},
		{"}\n      #members", ", deprecated: Use a.}\n      - {func: d, since: next}\n      #members"},
		{"#members", "- {func: e, since: next}"},
	} {
		text = strings.Replace(text, edit[0], edit[1], 1)
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		p, err := versions.Open(file)
		if err == nil {
			_, err = p.Freeze()
		}
		stamped, readErr := os.ReadFile(file)
		if err != nil || readErr != nil {
			t.Fatal(err, readErr)
		}
		text = string(stamped)
	}
	checkHistory(t, file)
}
