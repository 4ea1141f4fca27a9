package render

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"abikit/versions/diff"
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
	fmt.Fprintf(&b, "Comparing %s with %s\n", plain(o.Old), plain(o.New))
	for _, step := range o.steps() {
		fmt.Fprintf(&b, "  %s\n", plain(step))
	}
	if len(o.Findings) > 0 {
		b.WriteByte('\n')
	}
	for _, f := range o.Findings {
		writeFinding(&b, p, f)
	}
	for _, t := range o.Tables {
		writeTable(&b, p, t)
	}
	verdict := o.Verdict().String()
	fmt.Fprintf(&b, "\nverdict: %s (%s)\n", p.paint(verdict, verdict), o.tally())
	return b.Bytes()
}

func writeFinding(b *bytes.Buffer, p palette, f diff.Finding) {
	word := severity(f)
	fmt.Fprintf(b, "%s: %s: %s [%s]\n", plain(f.Pos().String()), p.paint(word, word), plain(message(f)), f.Rule.ID)
	if f.Rule.Verdict > diff.Additive && f.Old.File != "" && f.New.File != "" {
		fmt.Fprintf(b, "  was: %s\n", plain(f.Old.String()))
	}
	if f.Waived != "" {
		fmt.Fprintf(b, "  reason: %s\n", plain(f.Waived))
	}
	if needsAdvice(f) {
		fmt.Fprintf(b, "  %s\n  fix: %s\n", f.Rule.Effect, f.Rule.Fix)
	}
	if needsAdvice(f) && f.Rule.Verdict > diff.Additive {
		fmt.Fprintf(b, "  %s\n", p.paint("note", fmt.Sprintf("to waive: {rule: %s, subject: %q, reason: ...}", f.Rule.ID, f.Subject)))
	}
}

func writeTable(b *bytes.Buffer, p palette, t diff.Table) {
	rows, width := excerpt(t), len("old")
	if rows == nil {
		return
	}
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
