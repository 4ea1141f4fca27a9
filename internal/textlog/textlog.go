// Package textlog writes lines in which plugins' text stays text.
package textlog

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// maxPart bounds, in bytes, each part of a line, and so the buffer that a [Log] keeps.
const maxPart = 1 << 20

// Log writes whole lines from any thread. Plugins choose much of the text, so
// it never lets a message start a second line or drive the terminal.
type Log struct {
	tone Tone
	*output
}

// output is what a log shares with its [Log.As].
type output struct {
	prefix string

	mu   sync.Mutex
	out  io.Writer
	line []byte
}

// New returns a log that starts each line with prefix and hands it to out in
// one Write. A nil out discards everything.
func New(out io.Writer, prefix string) *Log {
	if out == nil {
		out = io.Discard
	}
	return &Log{output: &output{out: out, prefix: prefix}}
}

// As returns l for lines of another tone.
func (l Log) As(tone Tone) Log { return Log{tone, l.output} }

// Print writes parts, with nothing between them, as one line.
func (l Log) Print(parts ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.line = append(l.line[:0], l.prefix...)
	for _, part := range parts {
		l.line = appendText(l.line, Clip(part, maxPart))
	}
	l.line = append(l.line, '\n')
	Write(l.out, l.tone, l.line) // a log has nowhere to report its own failure
}

// Printf formats one line.
func (l Log) Printf(format string, args ...any) { l.Print(fmt.Sprintf(format, args...)) }

// PrintLines writes each line of text, such as a fault's stack, after prefix.
func (l Log) PrintLines(prefix, text string) {
	for line := range strings.Lines(text) {
		l.Print(prefix, strings.TrimSpace(line))
	}
}

// PrintText writes each line of text with its indent, as a compiler's messages need.
func (l Log) PrintText(text string) {
	for line := range strings.Lines(text) {
		l.Print(strings.TrimRight(line, "\r\n"))
	}
}

// Escape returns s as a [Log] would show it: control characters other than tab,
// direction overrides and invalid UTF-8 become escapes such as \n and \x1b.
func Escape(s string) string { return string(appendText(nil, s)) }

// Clip cuts text to at most limit bytes, and not inside a character.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := limit
	for end > limit-utf8.UTFMax+1 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

func appendText(dst []byte, s string) []byte {
	plain := 0 // the start of the run that needs no escape
	for i := 0; i < len(s); {
		if c := s[i]; ' ' <= c && c <= '~' || c == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if size == 1 || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			quoted := strconv.QuoteToASCII(s[i : i+size])
			dst = append(append(dst, s[plain:i]...), quoted[1:len(quoted)-1]...)
			plain = i + size
		}
		i += size
	}
	return append(dst, s[plain:]...)
}
