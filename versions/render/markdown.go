package render

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"abikit/versions/diff"
)

var (
	// An underscore between two letters or digits is plain already.
	markup = regexp.MustCompile("[\\\\`*\\[\\]<>|~&$!]|\\b_+|_+\\b")
	// On GitHub these would notify a person, or link to an issue or a site.
	autolinks = strings.NewReplacer("@", "@&#8203;", "#", "#&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.")
)

// escape makes text read the same once it is rendered as Markdown.
func escape(text string) string {
	return autolinks.Replace(markup.ReplaceAllStringFunc(plain(text), func(s string) string {
		return strings.Repeat(`\`+s[:1], len(s))
	}))
}

var headings = []struct{ severity, title string }{
	{"breaking", "Breaking"}, {"unknown", "To review by hand"}, {"source", "Source breaks"},
	{"waived", "Waived"}, {"additive", "Additions"}, {"note", "Notes"},
}

func (o *outcome) markdown() []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "## ABI review: %s\n\nComparing %s with %s: %s.\n", o.Verdict(), escape(o.Old), escape(o.New), o.tally())
	for i, step := range o.steps() {
		if i == 0 {
			b.WriteByte('\n')
		}
		fmt.Fprintf(&b, "- %s\n", escape(strings.Replace(step, "->", "→", 1)))
	}
	for _, h := range headings {
		heading := "\n### " + h.title + "\n\n"
		for _, f := range o.Findings {
			if severity(f) == h.severity {
				b.WriteString(heading)
				heading = ""
				writeItem(&b, f, true)
			}
		}
	}
	for _, t := range o.Tables {
		writeMarkdownTable(&b, t)
	}
	return b.Bytes()
}

// writeItem lists a finding, with or without where it is and what to do.
func writeItem(b *bytes.Buffer, f diff.Finding, detailed bool) {
	fmt.Fprintf(b, "- %s.", escape(message(f)))
	if doc := summary(f.Doc); doc != "" && !needsAdvice(f) {
		fmt.Fprintf(b, " %s", escape(doc))
	}
	if f.Rule.Verdict != diff.Additive {
		fmt.Fprintf(b, " (`%s`)", f.Rule.ID)
	}
	b.WriteByte('\n')
	if detailed && f.Rule.Verdict != diff.Additive {
		fmt.Fprintf(b, "  - At %s", escape(f.Pos().String()))
		if f.Old.File != "" && f.New.File != "" {
			fmt.Fprintf(b, ", was %s", escape(f.Old.String()))
		}
		b.WriteByte('\n')
	}
	if f.Waived != "" {
		fmt.Fprintf(b, "  - Waived: %s\n", escape(f.Waived))
	}
	if detailed && needsAdvice(f) {
		fmt.Fprintf(b, "  - %s\n  - Fix: %s\n", f.Rule.Effect, f.Rule.Fix)
	}
}

func writeMarkdownTable(b *bytes.Buffer, t diff.Table) {
	rows := excerpt(t)
	if rows == nil {
		return
	}
	fmt.Fprintf(b, "\n#### %s on %s\n\n| | Offset | Old | New |\n|---|--:|---|---|\n", escape(t.Name), t.Target)
	for _, row := range rows {
		if row == nil {
			b.WriteString("| | … | | |\n")
		} else {
			fmt.Fprintf(b, "| %s | %s | %s | %s |\n", mark(row), offset(row), escape(row.Old), escape(row.New))
		}
	}
}
