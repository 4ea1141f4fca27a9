package cgen

import (
	"bytes"
	"fmt"
	"strings"

	"abikit/internal/gen/prose"
	"abikit/internal/lazy"
	"abikit/internal/textwrap"
)

const (
	width  = 100
	indent = "    "

	// paragraphBreak asks comment for an empty line; empty text is dropped.
	paragraphBreak = "\n"
)

// writer collects lines of C.
type writer struct {
	buf   bytes.Buffer
	depth int
}

// linef indents what it writes, unless that is a directive.
func (w *writer) linef(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if !strings.HasPrefix(text, "#") {
		w.buf.WriteString(strings.Repeat(indent, w.depth))
	}
	fmt.Fprintln(&w.buf, text)
}

// blank leaves one empty line, except at the top of a body.
func (w *writer) blank() {
	if b := w.buf.Bytes(); !bytes.HasSuffix(b, []byte("\n\n")) && !bytes.HasSuffix(b, []byte("{\n")) {
		w.buf.WriteByte('\n')
	}
}

// block writes text as it is, between empty lines.
func (w *writer) block(text string) {
	w.blank()
	w.buf.WriteString(strings.TrimSpace(text) + "\n\n")
}

func (w *writer) commentWidth() int { return width - len(indent)*w.depth - len("/*  */") }

// comment writes each text on lines of its own, wrapped to the page.
func (w *writer) comment(texts ...string) {
	var lines []string
	for _, text := range texts {
		if text == paragraphBreak {
			lines = append(lines, "")
		}
		for _, line := range prose.Lines(text) {
			if line == "" {
				lines = append(lines, "")
			}
			lines = append(lines, textwrap.Lines(defuse(line), max(w.commentWidth(), width/2))...)
		}
	}
	for i, line := range lines {
		open, end := " *", ""
		if i == 0 {
			open = "/*"
		}
		if i == len(lines)-1 {
			end = " */"
		}
		w.linef("%s%s", strings.TrimRight(open+" "+line, " "), end)
	}
}

// active matches the start of what a compiler would act on inside a comment:
// either delimiter, and a trigraph.
var active = lazy.Regexp(`\*/|/\*|\?\?[=/'()!<>-]`)

// defuse breaks each such sequence with a space. A backslash at the end of a line
// needs nothing, for the line that it joins on starts with a space.
func defuse(line string) string {
	for strings.ContainsAny(line, "*?") && active().MatchString(line) { // they can overlap, as in /*/
		line = active().ReplaceAllStringFunc(line, func(s string) string { return s[:1] + " " + s[1:] })
	}
	return line
}

// quote spells text as a C string literal, in ASCII and with no trigraph.
func quote(text string) string {
	var b strings.Builder
	for i, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\' || c == '?' && i > 0 && text[i-1] == '?':
			b.WriteString(`\` + string(c))
		case c == '\n':
			b.WriteString(`\n`)
		case c < ' ' || c > '~':
			fmt.Fprintf(&b, `\%03o`, c) // unlike \x, it cannot swallow a digit after it
		default:
			b.WriteByte(c)
		}
	}
	return `"` + b.String() + `"`
}
