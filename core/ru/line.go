package ru

import "strings"

const asciiSpace = " \t\n\v\f\r"

// line is a command line. Quotes, escapes and semicolons mean nothing in it.
type line struct {
	text  string // without outer white space
	words []string
}

func parseLine(text string) line {
	text = strings.Trim(text, asciiSpace)
	return line{text, strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || '\t' <= r && r <= '\r' })}
}

// firstLine cuts text where C or a console would stop reading it.
func firstLine(text string) string {
	if end := strings.IndexAny(text, "\r\n\x00"); end >= 0 {
		return text[:end]
	}
	return text
}

// word returns the i'th word in lower case, or "".
func (l line) word(i int) string {
	if i >= len(l.words) {
		return ""
	}
	return lower(l.words[i])
}

// shift returns the line without its first word, and with prefix before the second.
func (l line) shift(prefix string) line {
	return parseLine(prefix + strings.TrimLeft(l.text[len(l.words[0]):], asciiSpace))
}
