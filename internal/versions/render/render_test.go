package render_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"abikit/internal/atomicfile"
	"abikit/internal/spec"
	"abikit/internal/versions/diff"
	"abikit/internal/versions/render"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

func TestTheManualListsTheRules(t *testing.T) {
	const file = "../../../docs/rules.md"
	if *update {
		if err := atomicfile.Write(file, render.RuleManual(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if have, _ := os.ReadFile(file); !bytes.Equal(have, render.RuleManual()) {
		t.Error("docs/rules.md is stale: run go test ./internal/versions/render -update")
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const text = "x\x1b[2J\r\n::error::<img src=x> [a](b) @all | 100%"
	pos := spec.Pos{File: "a,b:" + text, Line: 1, Column: 1}
	report := &diff.Report{
		Old: text, New: text,
		Findings: []diff.Finding{
			{Rule: diff.RuleByID("member-moved"), Subject: text, Message: text, Waived: text, Old: pos, New: pos,
				Layout: &diff.Table{Name: text, Rows: []diff.Row{{Old: text, New: text, Changed: true}}}},
			{Rule: diff.RuleByID("renamed"), Subject: text, Message: "m", Cause: text, Guess: text, New: pos},
			{Rule: diff.RuleByID("renamed"), Subject: text, Message: "m", Cause: text, Condition: text, Define: text, New: pos},
			{Rule: diff.RuleByID("added"), Subject: text, Message: text, Doc: text, New: pos},
		},
	}
	print := func(format render.Format) string {
		return string(render.Report(report, render.Options{Format: format, FailOn: diff.Breaking}))
	}
	for format, banned := range map[render.Format][]string{
		render.Text:     {"\x1b", "\r", "\n::error"},
		render.GitHub:   {"\x1b", "\r", "\n::error", "file=a,b", "100% "},
		render.Markdown: {"\x1b", "\n::error", ":<img", " [a](b)", "@all", "all | 100"},
	} {
		for _, s := range banned {
			if out := print(format); strings.Contains(out, s) {
				t.Errorf("%s lets %q through:\n%s", format, s, out)
			}
		}
	}
	var decoded struct{ Findings []struct{ Message string } }
	if err := json.Unmarshal([]byte(print(render.JSON)), &decoded); err != nil || decoded.Findings[0].Message != text {
		t.Errorf("JSON gives %+v, %v", decoded, err)
	}
	if out := render.Report(report, render.Options{Format: render.Text, Colour: true}); !bytes.Contains(out, []byte("\x1b[0m")) {
		t.Errorf("no colour for a terminal:\n%s", out)
	}
}
