// Package render prints reports, changelogs and rules as text, JSON, Markdown
// or GitHub annotations. Names, docs and reasons come from users' files, and
// stay plain text in every format.
package render

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"abikit/internal/spec"
	"abikit/internal/versions/diff"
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
	Format   Format
	Colour   bool           // for text on a terminal
	FailOn   diff.Verdict   // the mildest verdict that fails a review
	All      bool           // list every finding of a large report; JSON always does
	Targets  []*spec.Target // those in review; nil for the targets of a spec
	Settings string         // the file that the review's settings came from, if any

	// FromTop returns a file's path from the top of the repository, or "" if it lies
	// outside. If it is nil, annotations carry the paths that the report has.
	FromTop func(file string) string
}

// Report prints the outcome of a comparison.
func Report(r *diff.Report, opts Options) []byte {
	o := &outcome{Report: r, Options: opts, failures: map[failureKey]bool{}, drawn: map[string]bool{}}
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
	Options
	failures map[failureKey]bool
	drawn    map[string]bool // the layouts printed so far; the worst finding has the target that matters
}

type failureKey struct {
	rule         *diff.Rule
	api, subject string
}

func keyOf(f diff.Finding) failureKey { return failureKey{f.Rule, f.API, f.Subject} }

func (o *outcome) fails(f diff.Finding) bool { return o.failures[keyOf(f)] }

// comparing names the sides, and the settings that the command line does not show.
func (o *outcome) comparing() string {
	text := "Comparing " + o.Old + " with " + o.New
	if o.Settings != "" {
		text += ", as " + o.Settings + " says"
	}
	return text
}

// layouts returns the layouts behind findings that have not been printed yet.
func (o *outcome) layouts(findings []diff.Finding) (tables []*diff.Table) {
	for _, f := range findings {
		t := f.Layout
		if t == nil || o.drawn[t.Name] || !o.All && (len(tables) == mostLayouts || o.isLarge() && !needsAdvice(f)) {
			continue
		}
		o.drawn[t.Name] = true
		if excerpt(t) != nil {
			tables = append(tables, t)
		}
	}
	return tables
}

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
	return f.Message + " (on " + strings.Join(f.Targets, ", ") + ")"
}

// remarks returns what a finding's verdict rests on, each with its label.
func remarks(f diff.Finding) (labelled [][2]string) {
	add := func(label, text, unlessSaid string) {
		if unlessSaid != "" && !strings.Contains(f.Message, unlessSaid) {
			labelled = append(labelled, [2]string{label, text})
		}
	}
	add("only if", f.Condition, f.Condition)
	add("to make it count", "-D "+strings.TrimSpace(strings.TrimPrefix(f.Define, "-D")), f.Define)
	add("guessed", f.Guess, f.Guess)
	if f.Waived != "" {
		labelled = append(labelled, [2]string{"reason", f.Waived})
	}
	return labelled
}

var severities = []string{"breaking", "unknown", "source", "waived", "additive", "note"}

// tally counts the findings by severity, and explains an exit status that they do not.
func (o *outcome) tally() string {
	counts, excused, bumpRequired := map[string]int{}, 0, false
	for _, f := range o.Findings {
		counts[severity(f)]++
		if f.Waived == "" && f.Rule.Verdict >= diff.Unknown && !o.fails(f) {
			excused++
		}
		bumpRequired = bumpRequired || f.Rule.Verdict == diff.Additive && o.fails(f)
	}
	var parts []string
	for _, word := range severities {
		if n := counts[word]; n > 1 && word == "note" {
			parts = append(parts, fmt.Sprintf("%d notes", n))
		} else if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, word))
		}
	}
	text := cmp.Or(strings.Join(parts, ", "), "no change")
	switch {
	case excused > 0 && len(o.failures) == 0:
		text += "; allowed in a new major"
	case excused > 0:
		text += fmt.Sprintf("; a new major allows %d of them", excused)
	}
	if bumpRequired {
		text += "; a new version is required"
	}
	return text
}

// steps words the bump needed against the bump made, for each API that moved or
// changed. The many headers of a folder that share one version share a line.
func (o *outcome) steps() []string {
	var moves []string
	apis := map[string][]string{}
	for _, s := range o.Steps {
		if none := (spec.Version{}); s.Old == none || s.New == none || s.Old == s.New && s.Needed == diff.NoBump {
			continue
		}
		move := fmt.Sprintf("%s -> %s: bump needed: %s, made: %s", s.Old, s.New, s.Needed, s.Made())
		if apis[move] == nil {
			moves = append(moves, move)
		}
		apis[move] = append(apis[move], s.API)
	}
	var lines []string
	for _, move := range moves {
		if names := apis[move]; len(names) > 3 {
			lines = append(lines, someOf(names, 40)+", "+move)
			continue
		}
		for _, name := range apis[move] {
			lines = append(lines, name+" "+move)
		}
	}
	return lines
}

// someOf lists as many names as fit in about width characters, and counts the rest.
func someOf(names []string, width int) string {
	text, n := shorten(names[0], width), 1
	for ; n < len(names) && len(text)+len(", ")+len(names[n]) <= width; n++ {
		text += ", " + names[n]
	}
	if n < len(names) {
		text += fmt.Sprintf(" and %d more", len(names)-n)
	}
	return text
}

func shorten(text string, width int) string {
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width]) + "..."
	}
	return text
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
