package markdown

import (
	"regexp"
	"strings"

	"abikit/internal/gen/prose"
	"abikit/internal/lazy"
)

// marks are Markdown's inline punctuation, but for the underscore.
const marks = "\\`*[]<>|&~$"

// token matches a word, with any member or arguments that follow it as in C, or one mark.
var token = lazy.Regexp(`\w+(\.[a-z_]\w*)?(\([\w, ]*\))?|[` + regexp.QuoteMeta(marks) + `]`)

// blockMark matches what would make a paragraph a heading, a list or a rule.
var blockMark = lazy.Regexp(`^[#+-]|^\d+[.)]`)

// paragraphs renders a spec's text so that it reads as it was written. Each
// paragraph takes one line, since a line of its own could underline the last.
func (p *page) paragraphs(text string) string {
	paragraphs := strings.Split(strings.Join(prose.Lines(text), "\n"), "\n\n")
	for i, paragraph := range paragraphs {
		paragraphs[i] = blockMark().ReplaceAllStringFunc(p.cell(paragraph), func(mark string) string {
			return mark[:len(mark)-1] + `\` + mark[len(mark)-1:]
		})
	}
	return strings.Join(paragraphs, "\n\n")
}

// cell renders sentences on one line.
func (p *page) cell(texts ...string) string {
	return p.inline(prose.Join(prose.Lines(prose.Join(texts...))...))
}

// inline escapes a line, sets C names as code, and links those that have a section.
func (p *page) inline(line string) string {
	if !strings.ContainsAny(line, "_"+marks) {
		return line
	}
	var b strings.Builder
	done := 0
	for _, at := range token().FindAllStringIndex(line, -1) {
		before, word := line[done:at[0]], line[at[0]:at[1]]
		done = at[1]
		switch {
		case word == "_" || !strings.Contains(word, "_"):
			if strings.Contains("_"+marks, word) {
				word = `\` + word
			}
		case strings.HasSuffix(before, "!"): // a link here would be an image
			word = code(word)
		default:
			word = p.link(word)
		}
		b.WriteString(before + word)
	}
	return b.String() + line[done:]
}

// fence returns a run of at least n backticks that is longer than any in text.
func fence(text string, n int) string {
	ticks := strings.Repeat("`", n)
	for _, run := range strings.FieldsFunc(text, func(r rune) bool { return r != '`' }) {
		ticks = max(ticks, run+"`")
	}
	return ticks
}

// code sets C as a code span, on one line.
func code(text string) string {
	text = prose.Join(prose.Lines(text)...)
	ticks := fence(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// codeCell is code for a table, where a bar ends the cell even inside a span.
func codeCell(text string) string {
	return code(strings.ReplaceAll(text, "|", `\|`))
}

func codeBlock(text string) string {
	text = strings.Join(prose.Lines(text), "\n")
	ticks := fence(text, 3)
	return ticks + "c\n" + text + "\n" + ticks
}

var notInAnchor = lazy.Regexp(`[^\w -]`)

// anchor returns the fragment that GitHub gives a heading.
func anchor(heading string) string {
	return "#" + strings.ToLower(strings.ReplaceAll(notInAnchor().ReplaceAllString(heading, ""), " ", "-"))
}

// table lays out rows under a head, leaving out any column that is empty throughout.
func table(head []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	lines := make([]string, len(rows)+2)
	for column, title := range head {
		used := false
		for _, row := range rows {
			used = used || row[column] != ""
		}
		if !used {
			continue
		}
		lines[0] += "| " + title + " "
		lines[1] += "|---"
		for i, row := range rows {
			lines[i+2] += "| " + row[column] + " "
		}
	}
	return strings.Join(lines, "|\n") + "|"
}
