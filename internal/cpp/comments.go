package cpp

import (
	"iter"
	"sort"
	"strings"
	"unicode/utf8"

	"abikit/internal/clex"
)

// Doc returns the text of the comments that describe the code from first to
// last: those right above it, and the one that follows it on its line.
func (fs *Files) Doc(first, last clex.Offset) string {
	key := [2]clex.Offset{first, last}
	doc, ok := fs.docs[key]
	if !ok {
		doc = fs.describe(first, last)
		fs.docs[key] = doc
	}
	return doc
}

func (fs *Files) describe(first, last clex.Offset) string {
	f, offset := fs.locate(first)
	above := f.prose(f.above(offset))
	f, offset = fs.locate(last)
	beside := f.prose(f.beside(offset))
	if above == "" || beside == "" {
		return above + beside
	}
	return above + "\n" + beside
}

// Comments yields the text of each comment between two places in one file.
func (fs *Files) Comments(first, last clex.Offset) iter.Seq[string] {
	return func(yield func(string) bool) {
		f, start := fs.locate(first)
		other, end := fs.locate(last)
		for i := f.firstCommentAfter(start); f == other && i < len(f.comments) && f.comments[i].Start < end; i++ {
			if !yield(f.prose(f.comments[i : i+1])) {
				return
			}
		}
	}
}

// Preamble returns the text of the comments that a file that has been read
// starts with, unless they describe its first declaration.
func (fs *Files) Preamble(path string) string {
	f := fs.byPath[path]
	if len(f.tokens) == 0 {
		return f.prose(f.comments)
	}
	first := int(f.tokens[0].At - f.base)
	end := f.firstCommentAfter(first)
	if !isDirective(f.tokens[0]) {
		end -= len(f.above(first))
	}
	return f.prose(f.comments[:end])
}

// firstCommentAfter returns the index of the first comment at or after offset.
func (f *file) firstCommentAfter(offset int) int {
	return sort.Search(len(f.comments), func(i int) bool { return f.comments[i].Start >= offset })
}

// maxGap is the most text, such as export macros, that may part a comment from
// the code it describes.
const maxGap = 200

func (f *file) above(offset int) []clex.Span {
	end := f.firstCommentAfter(offset)
	start := end
	for ; start > 0; start-- {
		c := f.comments[start-1]
		gap := f.text[c.End:offset]
		if len(gap) > maxGap || strings.ContainsAny(gap, ";,{}#") || hasBlankLine(gap) || !f.startsLine(c) || f.pointsBack(c) {
			break
		}
		offset = c.Start
	}
	return f.comments[start:end]
}

func (f *file) beside(offset int) []clex.Span {
	start := f.firstCommentAfter(offset)
	if start == len(f.comments) || f.comments[start].Start-offset > maxGap {
		return nil
	}
	c := f.comments[start]
	gap := f.text[offset:c.Start]
	code := strings.TrimRight(gap, " \t\n")
	if strings.ContainsAny(code[:max(len(code)-1, 0)], ";,{}\n") || strings.Contains(gap, "\n") && !f.pointsBack(c) {
		return nil
	}
	return f.comments[start : start+1]
}

// pointsBack reports whether c is a Doxygen comment on what precedes it.
func (f *file) pointsBack(c clex.Span) bool { return c.End-c.Start > 3 && f.text[c.Start+3] == '<' }

func (f *file) startsLine(c clex.Span) bool {
	before := strings.TrimRight(f.text[:c.Start], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

func hasBlankLine(s string) bool {
	_, s, _ = strings.Cut(s, "\n")
	for line := range strings.Lines(s) {
		if strings.TrimLeft(line, " \t") == "\n" {
			return true
		}
	}
	return false
}

// prose strips comments of their markers, margins and rulers.
func (f *file) prose(comments []clex.Span) string {
	var b strings.Builder
	separator := ""
	for _, c := range comments {
		text := f.text[c.Start+2 : c.End]
		if f.text[c.Start+1] == '*' {
			text = strings.TrimRight(text[:len(text)-2], "*")
		}
		text = strings.TrimPrefix(strings.TrimLeft(text, "/*!"), "<")
		b.Grow(len(text))
		for line := range strings.SplitSeq(text, "\n") {
			line = strings.TrimSpace(line)
			if rest := strings.TrimLeft(line, "*"); rest == "" || rest[0] == ' ' || rest[0] == '\t' {
				line = strings.TrimSpace(rest)
			}
			if line != "" && !isRuler(line) {
				b.WriteString(separator)
				b.WriteString(line)
				separator = "\n"
			} else if separator != "" {
				separator = "\n\n"
			}
		}
	}
	if utf8.ValidString(b.String()) { // much the quicker of the two
		return b.String()
	}
	return strings.ToValidUTF8(b.String(), "\uFFFD")
}

func isRuler(line string) bool { return len(line) > 3 && strings.Trim(line, "-=*/#") == "" }
