package render

import (
	"bytes"
	"fmt"

	"abikit/internal/spec/lint"
	"abikit/internal/versions/diff"
	"abikit/internal/versions/review"
)

// Explain describes the rule of the diff, or of a spec's lint, that has this
// ID. It returns nil if there is none.
func Explain(id string) []byte {
	var b bytes.Buffer
	if r := diff.RuleByID(id); r != nil {
		fmt.Fprintf(&b, "%s (%s)\n\n%s\n\nTo a plugin: %s\n", r.ID, severity(diff.Finding{Rule: r}), r.Purpose, r.Effect)
		if r.Fix != "" {
			fmt.Fprintf(&b, "Fix: %s\n", r.Fix)
		}
		if r.Verdict > diff.Additive {
			fmt.Fprintf(&b, "\nTo accept one finding, put this under waivers in the spec or in "+review.SettingsName+", or in a --waivers file:\n"+
				"  - {rule: %s, subject: NAME, reason: WHY}\n", r.ID)
		}
		return b.Bytes()
	}
	for _, r := range lint.Rules {
		if r.ID == id {
			fmt.Fprintf(&b, "%s (abigen lint)\n\n%s\n", r.ID, r.Summary)
		}
	}
	return b.Bytes()
}

// RuleList prints each rule on a line.
func RuleList() []byte {
	var b bytes.Buffer
	for _, r := range diff.Rules() {
		fmt.Fprintf(&b, "%-26s %-9s %s\n", r.ID, severity(diff.Finding{Rule: r}), r.Purpose)
	}
	return b.Bytes()
}

// RuleManual returns the text of docs/rules.md.
func RuleManual() []byte {
	var b bytes.Buffer
	b.WriteString("<!-- Generated from internal/versions/diff/rules.go by `go test ./internal/versions/render -update`. DO NOT EDIT. -->\n" +
		"# The rules of `ru abi diff`\n\n" +
		"Each finding names one rule, and `ru abi explain RULE` prints it. An ID never changes, so waivers and scripts may rely on it.\n" +
		"[Release review](release-review.md) defines the verdicts.\n")
	for _, h := range headings {
		heading := "\n## " + h.title + "\n\n| Rule | Finds | What happens to a plugin | Fix |\n|---|---|---|---|\n"
		for _, r := range diff.Rules() {
			if severity(diff.Finding{Rule: r}) == h.severity {
				fmt.Fprintf(&b, "%s| `%s` | %s | %s | %s |\n", heading, r.ID, r.Purpose, r.Effect, r.Fix)
				heading = ""
			}
		}
	}
	return b.Bytes()
}
