package render

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/lazy"
	"abikit/internal/versions/diff"
)

var (
	// An underscore between two letters or digits is plain already.
	markup = lazy.Regexp("[\\\\`*\\[\\]<>|~&$!]|\\b_+|_+\\b")
	// On GitHub these would notify a person, or link to an issue or a site.
	autolinks = strings.NewReplacer("@", "@&#8203;", "#", "#&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.")
)

// escape makes text read the same once it is rendered as Markdown.
func escape(text string) string {
	return autolinks.Replace(markup().ReplaceAllStringFunc(plain(text), func(s string) string {
		return strings.Repeat(`\`+s[:1], len(s))
	}))
}

// headings is in the order of severities.
var headings = []struct{ severity, title string }{
	{"breaking", "Breaking"}, {"unknown", "To review by hand"}, {"source", "Source breaks"},
	{"waived", "Waived"}, {"additive", "Additions"}, {"note", "Notes"},
}

// mostMarkdown leaves room within the 65,536 characters of a comment on GitHub.
const mostMarkdown = 60_000

func (o *outcome) markdown() []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "## ABI review: %s\n\n%s: %s. %s\n", o.Verdict(), escape(o.comparing()), o.tally(), o.decision())
	for i, step := range o.steps() {
		if i == 0 {
			b.WriteByte('\n')
		}
		fmt.Fprintf(&b, "- %s\n", escape(strings.Replace(step, "->", "→", 1)))
	}
	groups := o.groups()
	if o.isLarge() {
		b.WriteString("\n| Findings | Verdict | Cause or rule | For example |\n|--:|---|---|---|\n")
		first, rest := summarise(groups)
		for _, g := range first {
			fmt.Fprintf(&b, "| %d | %s | %s | %s |\n", len(g.findings), g.severity, escape(shorten(g.label(), 100)), escape(subjects(g.findings, 50)))
		}
		if rest != "" {
			fmt.Fprintf(&b, "\nThere are %s.\n", rest)
		}
		b.WriteString("\n<details><summary>The findings</summary>\n")
	}
	heading := ""
	for i, g := range groups {
		start := b.Len()
		if title := headings[slices.Index(severities, g.severity)].title; title != heading {
			heading = title
			fmt.Fprintf(&b, "\n### %s\n", title)
		}
		o.writeMarkdownGroup(&b, g)
		if len(g.listed) == 0 || b.Len() > mostMarkdown && !o.All {
			b.Truncate(start)
			fmt.Fprintf(&b, "\nThere are %s; `--all` lists them.\n", count(groups[i:]))
			break
		}
	}
	if o.isLarge() {
		b.WriteString("\n</details>\n")
	}
	return b.Bytes()
}

func (o *outcome) writeMarkdownGroup(b *bytes.Buffer, g *group) {
	b.WriteByte('\n')
	if g.cause != "" && len(g.findings) > 1 {
		fmt.Fprintf(b, "One cause, %d findings: %s.\n\n", len(g.findings), escape(g.cause))
	}
	for _, f := range g.listed {
		writeItem(b, f, true)
	}
	if rest := g.unlisted(); rest != "" {
		fmt.Fprintf(b, "- And %s.\n", escape(rest))
	}
	for _, f := range g.advised() {
		fmt.Fprintf(b, "\n> %s Fix: %s\n", f.Rule.Effect, f.Rule.Fix)
	}
	for _, t := range o.layouts(g.listed) {
		writeMarkdownTable(b, t)
	}
}

// writeItem lists a finding, with or without where it is and how its text changed.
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
	for _, remark := range remarks(f) {
		fmt.Fprintf(b, "  - %s: %s\n", capitalised(remark[0]), escape(remark[1]))
	}
	if lines := changedText(f); detailed && lines != nil {
		text, fence := strings.Join(lines, "\n  "), "```"
		for strings.Contains(text, fence) {
			fence += "`"
		}
		fmt.Fprintf(b, "\n  %sdiff\n  %s\n  %[1]s\n", fence, text)
	}
}

// capitalised starts a sentence with a remark's label.
func capitalised(label string) string {
	if label == "reason" {
		return "Waived"
	}
	return strings.ToUpper(label[:1]) + label[1:]
}

func writeMarkdownTable(b *bytes.Buffer, t *diff.Table) {
	fmt.Fprintf(b, "\n#### %s on %s\n\n| | Offset | Old | New |\n|---|--:|---|---|\n", escape(t.Name), t.Target)
	for _, row := range excerpt(t) {
		if row == nil {
			b.WriteString("| | … | | |\n")
		} else {
			fmt.Fprintf(b, "| %s | %s | %s | %s |\n", mark(row), offset(row), escape(row.Old), escape(row.New))
		}
	}
}
