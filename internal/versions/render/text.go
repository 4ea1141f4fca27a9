package render

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"abikit/internal/versions/diff"
)

// palette colours text, if it is true.
type palette bool

var styles = map[string]string{
	"breaking": "1;31", "unknown": "1;35", "source": "1;33", "additive": "32", "same": "32", "waived": "36", "note": "2",
	"+": "32", "-": "31", "!": "33", "heading": "1",
}

func (p palette) paint(style, text string) string {
	if !p || styles[style] == "" {
		return text
	}
	return "\x1b[" + styles[style] + "m" + text + "\x1b[0m"
}

func (o *outcome) text(p palette) []byte {
	var b bytes.Buffer
	fmt.Fprintln(&b, plain(o.comparing()))
	for _, step := range o.steps() {
		fmt.Fprintf(&b, "  %s\n", plain(step))
	}
	groups := o.groups()
	if o.isLarge() {
		fmt.Fprintf(&b, "\n%s %s. %s\n", p.paint("heading", "Summary:"), o.tally(), o.decision())
		first, rest := summarise(groups)
		for _, g := range first {
			fmt.Fprintf(&b, "%6d %s %s\n", len(g.findings), p.paint(g.severity, fmt.Sprintf("%-8s", g.severity)), plain(g.summaryLine()))
		}
		if rest != "" {
			fmt.Fprintf(&b, "       and %s\n", rest)
		}
	}
	groups, rest := detailed(groups)
	for _, g := range groups {
		o.writeGroup(&b, p, g)
	}
	if rest != "" {
		fmt.Fprintf(&b, "\nThere are %s.\n", rest)
	}
	verdict := o.Verdict().String()
	fmt.Fprintf(&b, "\nverdict: %s (%s)\n", p.paint(verdict, verdict), o.tally())
	return b.Bytes()
}

func (o *outcome) writeGroup(b *bytes.Buffer, p palette, g *group) {
	b.WriteByte('\n')
	if g.cause != "" && len(g.findings) > 1 {
		fmt.Fprintln(b, p.paint("heading", fmt.Sprintf("One cause, %d findings: %s", len(g.findings), plain(g.cause))))
	}
	for _, f := range g.listed {
		writeFinding(b, p, f)
		if o.All && f.Also != nil {
			fmt.Fprintf(b, "  also: %s\n", plain(strings.Join(f.Also, ", ")))
		}
	}
	if rest := g.unlisted(); rest != "" {
		fmt.Fprintf(b, "  and %s\n", plain(rest))
	}
	for _, f := range g.advised() {
		fmt.Fprintf(b, "  %s\n  fix: %s\n", f.Rule.Effect, f.Rule.Fix)
		if f.Rule.Verdict > diff.Additive || g.fails {
			fmt.Fprintf(b, "  %s\n", p.paint("note", fmt.Sprintf("to waive: {rule: %s, subject: %q, reason: ...}", f.Rule.ID, f.Subject)))
		}
	}
	for _, t := range o.layouts(g.listed) {
		writeTable(b, p, t)
	}
}

func writeFinding(b *bytes.Buffer, p palette, f diff.Finding) {
	word := severity(f)
	fmt.Fprintf(b, "%s: %s: %s [%s]\n", plain(f.Pos().String()), p.paint(word, word), plain(message(f)), f.Rule.ID)
	if f.Rule.Verdict > diff.Additive && f.Old.File != "" && f.New.File != "" {
		fmt.Fprintf(b, "  was: %s\n", plain(f.Old.String()))
	}
	for _, remark := range remarks(f) {
		fmt.Fprintf(b, "  %s: %s\n", remark[0], plain(remark[1]))
	}
	for _, line := range changedText(f) {
		fmt.Fprintf(b, "  | %s\n", p.paint(line[:1], line))
	}
}

func writeTable(b *bytes.Buffer, p palette, t *diff.Table) {
	rows, width := excerpt(t), len("old")
	for _, row := range rows {
		if row != nil {
			width = max(width, utf8.RuneCountInString(row.Old))
		}
	}
	fmt.Fprintf(b, "\n%s on %s\n  %7s  %-*s  new\n", p.paint("heading", plain(t.Name)), t.Target, "offset", width, "old")
	for _, row := range rows {
		if row == nil {
			fmt.Fprintf(b, "  %7s\n", "...")
			continue
		}
		line := fmt.Appendf(nil, "%s %7s  %-*s  %s", mark(row), offset(row), width, plain(row.Old), plain(row.New))
		fmt.Fprintln(b, p.paint(mark(row), string(bytes.TrimRight(line, " "))))
	}
}
