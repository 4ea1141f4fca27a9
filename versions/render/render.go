// Package render prints reports, changelogs and rules as text, JSON, Markdown
// or GitHub annotations. Names, docs and reasons come from users' files, and
// stay plain text in every format.
package render

import (
	"fmt"
	"strings"
	"unicode"

	"abikit/spec"
	"abikit/versions/diff"
)

// Format is a kind of output.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	GitHub   Format = "github"
)

// Options say how to print.
type Options struct {
	Format Format
	Colour bool         // for text on a terminal
	FailOn diff.Verdict // the mildest verdict that fails a review
}

// Report prints the outcome of a comparison.
func Report(r *diff.Report, opts Options) []byte {
	o := &outcome{Report: r, failures: map[failureKey]bool{}}
	for _, f := range r.Failures(opts.FailOn) {
		o.failures[keyOf(f)] = true
	}
	switch opts.Format {
	case JSON:
		return o.json()
	case Markdown:
		return o.markdown()
	case GitHub:
		return o.github()
	}
	return o.text(palette(opts.Colour))
}

// outcome is a report with the decision on it.
type outcome struct {
	*diff.Report
	failures map[failureKey]bool
}

type failureKey struct {
	rule         *diff.Rule
	api, subject string
}

func keyOf(f diff.Finding) failureKey { return failureKey{f.Rule, f.API, f.Subject} }

func (o *outcome) fails(f diff.Finding) bool { return o.failures[keyOf(f)] }

// severity is the word before a finding.
func severity(f diff.Finding) string {
	switch {
	case f.Waived != "":
		return "waived"
	case f.Rule.Verdict == diff.Same:
		return "note"
	}
	return f.Rule.Verdict.String()
}

// needsAdvice reports whether a finding is printed with its effect and fix.
func needsAdvice(f diff.Finding) bool { return f.Waived == "" && f.Rule.Fix != "" }

func message(f diff.Finding) string {
	if f.Targets == nil {
		return f.Message
	}
	return f.Message + " (on " + strings.Join(f.Targets, " and ") + ")"
}

// tally counts the findings by severity, and says whether the review passes.
func (o *outcome) tally() string {
	counts := map[string]int{}
	for _, f := range o.Findings {
		counts[severity(f)]++
	}
	var parts []string
	for _, word := range []string{"breaking", "unknown", "source", "waived", "additive", "note"} {
		if n := counts[word]; n > 1 && word == "note" {
			parts = append(parts, fmt.Sprintf("%d notes", n))
		} else if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, word))
		}
	}
	if len(parts) == 0 {
		return "no change"
	}
	if text := strings.Join(parts, ", "); counts["breaking"] == 0 || len(o.failures) > 0 {
		return text
	}
	return strings.Join(parts, ", ") + "; allowed in a new major"
}

// steps words the bump needed against the bump made, for each API that moved or changed.
func (o *outcome) steps() []string {
	var lines []string
	for _, s := range o.Steps {
		if none := (spec.Version{}); s.Old == none || s.New == none || s.Old == s.New && s.Needed == diff.NoBump {
			continue
		}
		lines = append(lines, fmt.Sprintf("%s %s -> %s: bump needed: %s, made: %s", s.API, s.Old, s.New, s.Needed, s.Made()))
	}
	return lines
}

// summary returns the first sentence of a doc.
func summary(doc string) string {
	doc = strings.Join(strings.Fields(doc), " ")
	if i := strings.Index(doc, ". "); i >= 0 {
		return doc[:i+1]
	}
	return doc
}

// plain keeps text on one line, and from steering a terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// excerpt returns a table's changed rows with their neighbours. A nil row
// stands for those left out.
func excerpt(t diff.Table) []*diff.Row {
	const context, longestRun = 2, 8
	var rows []*diff.Row
	run := 0 // of changed rows
	for i := range t.Rows {
		if run++; !t.Rows[i].Changed {
			run = 0
		}
		near, runGoesOn := false, run > longestRun && i+context < len(t.Rows)
		for _, row := range t.Rows[max(i-context, 0):min(i+context+1, len(t.Rows))] {
			near, runGoesOn = near || row.Changed, runGoesOn && row.Changed
		}
		if near && !runGoesOn {
			rows = append(rows, &t.Rows[i])
		} else if len(rows) == 0 || rows[len(rows)-1] != nil {
			rows = append(rows, nil)
		}
	}
	if len(rows) == 1 && rows[0] == nil {
		return nil
	}
	return rows
}

func offset(row *diff.Row) string {
	if row.Bit != 0 {
		return fmt.Sprintf("%d.%d", row.Offset, row.Bit)
	}
	return fmt.Sprint(row.Offset)
}

// mark sums up a row in one character.
func mark(row *diff.Row) string {
	switch {
	case !row.Changed:
		return " "
	case row.Old == "":
		return "+"
	case row.New == "":
		return "-"
	}
	return "!"
}
