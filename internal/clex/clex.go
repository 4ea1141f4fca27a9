// Package clex splits C text into tokens. It is the one lexer: specs, headers,
// the diff and the emitters all read C through it.
//
// Any bytes may go in. Spaces and invisible characters that a word processor or
// a web page leaves behind give the tokens of the clean text; any other
// character that C has no use for is a token of kind [Stray].
package clex

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Token is a preprocessing token.
type Token struct {
	Text string
	At   Offset
	Kind Kind

	Spaced    bool // white space or a comment precedes it
	LineStart bool // it is the first on its line, with continued lines joined
	Painted   bool // for a preprocessor: it named a macro that was being expanded, so it never expands
}

// Offset counts bytes from a start that the caller chooses.
type Offset int32

// Kind is the lexical class of a [Token].
type Kind uint8

// The kinds of token.
const (
	Punct Kind = iota
	Ident
	Number
	Char
	String
	Stray // a character that is not C, or a quote left open with the rest of its line
)

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// Text is what [Lex] finds.
type Text struct {
	Tokens   []Token
	Comments []Span
	Unclosed bool // the last comment lacks its */
}

// Tokens returns the tokens of text, without its comments.
func Tokens(text string) []Token { return Lex(text, 0, len(text)).Tokens }

// firstTokens is the most that room is made for before any are counted. A header
// may be nearly all comments, and unused room costs as much to clear as used room.
const firstTokens = 2048

// Lex splits text, whose first byte is at base. It stops once it has more than limit tokens.
func Lex(text string, base Offset, limit int) Text {
	out := Text{Tokens: make([]Token, 0, min(len(text)/8, firstTokens)+4)}
	spaced, lineStart := false, true
	for i := 0; i < len(text) && len(out.Tokens) <= limit; {
		switch c := text[i]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v':
			i, spaced = i+1, true
		case c == '\n':
			i, spaced, lineStart = i+1, true, true
		case c == '/' && strings.HasPrefix(text[i:], "/*"):
			n := commentLength(text[i:])
			if n < 0 {
				n, out.Unclosed = len(text)-i, true
			}
			out.Comments = append(out.Comments, Span{i, i + n})
			i, spaced = i+n, true
		case c == '/' && strings.HasPrefix(text[i:], "//"):
			end := i + logicalLine(text[i:])
			out.Comments = append(out.Comments, Span{i, end})
			i = end
		case mayJoin(c) && joint(text[i:]) > 0:
			i += joint(text[i:])
		case c >= utf8.RuneSelf && pastedSpace(text[i:]) > 0:
			i, spaced = i+pastedSpace(text[i:]), true
		default:
			if have := len(out.Tokens); have == cap(out.Tokens) {
				expected := have * (len(text) - i) / i // if the rest is as dense
				out.Tokens = slices.Grow(out.Tokens, min(expected+expected/8, limit)+4)
			}
			word, kind, n := scanJoined(text[i:])
			out.Tokens = append(out.Tokens, Token{Text: word, At: base + Offset(i), Kind: kind, Spaced: spaced, LineStart: lineStart})
			i, spaced, lineStart = i+n, false, false
		}
	}
	return out
}

// commentLength measures the /* comment that s starts with, or returns -1 if it
// is never closed. It looks for the slash, as stars are common in comments.
func commentLength(s string) int {
	for i := len("/**"); i < len(s); i++ {
		n := strings.IndexByte(s[i:], '/')
		if n < 0 {
			break
		}
		i += n
		if s[i-1] == '*' {
			return i + 1
		}
	}
	return -1
}

// pastedSpace returns the length of the space other than ASCII's that s starts with, or 0.
func pastedSpace(s string) int {
	const latin1NoBreakSpace = 0xA0
	r, n := utf8.DecodeRuneInString(s)
	if r >= utf8.RuneSelf && unicode.IsSpace(r) || s[0] == latin1NoBreakSpace {
		return n
	}
	return 0
}

func mayJoin(c byte) bool { return c == '\\' || c >= utf8.RuneSelf }

// joint returns the length of what s starts with if that parts nothing, or 0: an
// invisible character, or a backslash that continues the line. Like GCC, it
// allows blanks after the backslash.
func joint(s string) int {
	r, n := utf8.DecodeRuneInString(s)
	if r == '\\' {
		if rest := strings.TrimLeftFunc(s[1:], isBlank); strings.HasPrefix(rest, "\n") {
			return len(s) - len(rest) + 1
		}
	} else if unicode.Is(unicode.Cf, r) {
		return n
	}
	return 0
}

func isBlank(r rune) bool { return r != '\n' && unicode.IsSpace(r) }

// logicalLine returns the offset of the first newline that no backslash escapes.
func logicalLine(s string) int {
	for i := 0; ; i++ {
		n := strings.IndexByte(s[i:], '\n')
		if n < 0 {
			return len(s)
		}
		i += n
		if !strings.HasSuffix(strings.TrimRightFunc(s[:i], isBlank), `\`) {
			return i
		}
	}
}

// scanJoined reads the token that s starts with, which may go on past joints,
// and returns how many bytes it took.
func scanJoined(s string) (word string, kind Kind, n int) {
	kind, n = scan(s)
	switch {
	case kind == String || kind == Char:
		return strings.ReplaceAll(s[:n], "\\\n", ""), kind, n
	case kind == Stray || n == len(s) || !mayJoin(s[n]):
		return s[:n], kind, n
	}
	joined := []byte(s[:n])
	for next := n; next < len(s); {
		if gap := joint(s[next:]); gap > 0 {
			next += gap
			continue
		}
		size := wordLength(s[next:])
		if kind == Punct {
			_, length := scan(string(joined) + s[next:next+1])
			size = length - len(joined)
		}
		if size <= 0 {
			break
		}
		joined = append(joined, s[next:next+size]...)
		next += size
		n = next
	}
	return string(joined), kind, n
}

var wordByte = func() (table [256]bool) {
	for c := range byte(utf8.RuneSelf) {
		table[c] = c == '_' || c == '$' || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return table
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// wordLength measures the run of letters, digits and underscores that starts s.
func wordLength(s string) (n int) {
	for {
		for n < len(s) && wordByte[s[n]] {
			n++
		}
		if n == len(s) || s[n] < utf8.RuneSelf {
			return n
		}
		r, size := utf8.DecodeRuneInString(s[n:])
		if !unicode.IsLetter(r) && !unicode.IsMark(r) {
			return n
		}
		n += size
	}
}

// scan returns the kind and length of the token that s starts with.
func scan(s string) (Kind, int) {
	switch c := s[0]; c {
	case '(', ')', '[', ']', '{', '}', ',', ';', '?', '~':
		return Punct, 1
	case '"', '\'':
		return scanQuoted(s, 0)
	case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return Number, scanNumber(s)
	case '.', '#', '-', '+', '<', '>', '=', '!', '&', '|', ':', '*', '/', '%', '^':
		if c == '.' && len(s) > 1 && isDigit(s[1]) {
			return Number, scanNumber(s)
		}
		return Punct, operatorLength(s)
	}
	n := wordLength(s)
	if n == 0 {
		_, n = utf8.DecodeRuneInString(s)
		return Stray, n
	}
	if n < len(s) && (s[n] == '"' || s[n] == '\'') {
		switch s[:n] {
		case "L", "u", "U", "u8":
			return scanQuoted(s, n)
		}
	}
	return Ident, n
}

func operatorLength(s string) int {
	switch s[:min(3, len(s))] {
	case "...", "<<=", ">>=":
		return 3
	}
	switch s[:min(2, len(s))] {
	case "##", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "::",
		"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
		return 2
	}
	return 1
}

func scanNumber(s string) int {
	n := 1
	for ; n < len(s); n++ {
		c, previous := s[n], s[n-1]|0x20
		sign := (c == '+' || c == '-') && (previous == 'e' || previous == 'p')
		separator := c == '\'' && n+1 < len(s) && wordByte[s[n+1]]
		if !wordByte[c] && c != '.' && !sign && !separator {
			break
		}
	}
	return n
}

// scanQuoted reads a literal whose quote is at s[open]. A quote left open, as
// in the prose of an #error, takes the rest of its line.
func scanQuoted(s string, open int) (Kind, int) {
	i := open + 1
	for ; i < len(s) && s[i] != '\n'; i++ {
		switch {
		case s[i] == '\\':
			i++
		case s[i] == '"' && s[open] == '"':
			return String, i + 1
		case s[i] == s[open]:
			return Char, i + 1
		}
	}
	return Stray, min(i, len(s))
}
