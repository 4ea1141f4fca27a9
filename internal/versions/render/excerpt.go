package render

import (
	"fmt"
	"strings"

	"abikit/internal/versions/diff"
)

// excerpt returns a table's changed rows with their neighbours. A nil row
// stands for those left out.
func excerpt(t *diff.Table) []*diff.Row {
	const context, longestRun = 2, 8
	var rows []*diff.Row
	run := 0 // of changed rows
	for i := range t.Rows {
		run++
		if !t.Rows[i].Changed {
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

// changedText sets a finding's two texts one above the other, as a patch does:
// each line starts with -, + or a space. What both have is cut to a little context.
func changedText(f diff.Finding) []string {
	if f.OldText == f.NewText {
		return nil
	}
	const context, mostLines, lead, width = 2, 12, 40, 160
	before, after := strings.Split(f.OldText, "\n"), strings.Split(f.NewText, "\n")
	head, tail := sharedEnds(before, after)
	skip := 0 // of a long line, such as a macro's, that differs only far along
	if len(before)-head-tail == 1 && len(after)-head-tail == 1 && len(after[head]) > width {
		same, _ := sharedEnds([]rune(before[head]), []rune(after[head]))
		skip = max(0, same-lead)
	}
	var lines []string
	add := func(mark string, texts []string, skip int) {
		for _, text := range texts[:min(len(texts), mostLines)] {
			if skip > 0 {
				text = "..." + string([]rune(text)[skip:])
			}
			if text != "" {
				lines = append(lines, mark+" "+shorten(plain(text), width))
			}
		}
		if len(texts) > mostLines {
			lines = append(lines, fmt.Sprintf("%s ... and %d more lines", mark, len(texts)-mostLines))
		}
	}
	add(" ", before[max(0, head-context):head], 0)
	add("-", before[head:len(before)-tail], skip)
	add("+", after[head:len(after)-tail], skip)
	add(" ", after[len(after)-tail:][:min(tail, context)], 0)
	return lines
}

// sharedEnds counts what a and b start with alike and, of the rest, end with alike.
func sharedEnds[T comparable](a, b []T) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}
