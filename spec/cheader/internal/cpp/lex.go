package cpp

import "strings"

// Token is a preprocessing token.
type Token struct {
	Text string
	At   Location // a token from a macro's body stands where the macro was called
	Kind Kind

	spaced    bool // white space precedes it
	lineStart bool
	painted   bool // it named a macro that was being expanded, so it never expands
}

// NewToken returns the token that is spelled text.
func NewToken(text string, at Location) Token {
	kind, _ := scan(text)
	return Token{Text: text, At: at, Kind: kind}
}

// Kind is the lexical class of a [Token].
type Kind uint8

// The kinds of token.
const (
	Punct Kind = iota
	Ident
	Number
	Char
	String
)

// span is a range of bytes in a file.
type span struct{ start, end int }

// lex splits text, whose first byte is at base, into tokens and comments. If a
// comment is never closed, it also returns that comment's offset, or else -1.
// It stops once it has more than MaxTokens.
func lex(text string, base Location) (tokens []Token, comments []span, unclosed int) {
	tokens = make([]Token, 0, len(text)/16+4)
	spaced, lineStart := false, true
	for i := 0; i < len(text) && len(tokens) <= MaxTokens; {
		switch c := text[i]; {
		case c == ' ' || c == '\t' || c == '\f' || c == '\v':
			i, spaced = i+1, true
		case c == '\n':
			i, spaced, lineStart = i+1, true, true
		case c == '\\' && splice(text[i:]) > 0:
			i += splice(text[i:])
		case c == '/' && strings.HasPrefix(text[i:], "/*"):
			n := strings.Index(text[i+2:], "*/")
			if n < 0 {
				return tokens, comments, i
			}
			comments = append(comments, span{i, i + n + 4})
			i, spaced = i+n+4, true
		case c == '/' && strings.HasPrefix(text[i:], "//"):
			end := i + logicalLine(text[i:])
			comments = append(comments, span{i, end})
			i = end
		default:
			word, kind, n := scanSpliced(text[i:])
			tokens = append(tokens, Token{Text: word, At: base + Location(i), Kind: kind, spaced: spaced, lineStart: lineStart})
			i, spaced, lineStart = i+n, false, false
		}
	}
	return tokens, comments, -1
}

// splice returns the length of the backslash and newline that s starts with, or
// 0. Like GCC, it allows blanks between the two.
func splice(s string) int {
	if !strings.HasPrefix(s, `\`) {
		return 0
	}
	if rest := strings.TrimLeft(s[1:], " \t"); strings.HasPrefix(rest, "\n") {
		return len(s) - len(rest) + 1
	}
	return 0
}

// logicalLine returns the offset of the first newline that no backslash escapes.
func logicalLine(s string) int {
	for i := 0; ; i++ {
		n := strings.IndexByte(s[i:], '\n')
		if n < 0 {
			return len(s)
		}
		if i += n; !strings.HasSuffix(strings.TrimRight(s[:i], " \t"), `\`) {
			return i
		}
	}
}

// scanSpliced reads the token that s starts with, which may go on over a
// spliced line, and returns how many bytes it took.
func scanSpliced(s string) (word string, kind Kind, n int) {
	kind, n = scan(s)
	word = s[:n]
	switch kind {
	case String, Char:
		word = strings.ReplaceAll(word, "\\\n", "")
	case Ident, Number:
		var tail []byte
		for {
			next := n + splice(s[n:])
			if next == len(s) || !wordByte[s[next]] {
				break
			}
			tail, n = append(tail, s[next]), next+1
		}
		if tail != nil {
			word += string(tail)
		}
	}
	return word, kind, n
}

var wordByte = func() (table [256]bool) {
	for c := range table {
		table[c] = c == '_' || c == '$' || c >= 0x80 || isDigit(byte(c)) || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return table
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// scan returns the kind and length of the token that s starts with.
func scan(s string) (Kind, int) {
	switch c := s[0]; {
	case isDigit(c) || c == '.' && len(s) > 1 && isDigit(s[1]):
		return Number, scanNumber(s)
	case c == '"' || c == '\'':
		return scanQuoted(s, 0)
	case wordByte[c]:
		n := 1
		for n < len(s) && wordByte[s[n]] {
			n++
		}
		if n < len(s) && (s[n] == '"' || s[n] == '\'') {
			switch s[:n] {
			case "L", "u", "U", "u8":
				return scanQuoted(s, n)
			}
		}
		return Ident, n
	}
	switch s[:min(3, len(s))] {
	case "...", "<<=", ">>=":
		return Punct, 3
	}
	switch s[:min(2, len(s))] {
	case "##", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "::",
		"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
		return Punct, 2
	}
	return Punct, 1
}

func scanNumber(s string) int {
	n := 1
	for ; n < len(s); n++ {
		c, previous := s[n], s[n-1]|0x20
		sign := (c == '+' || c == '-') && (previous == 'e' || previous == 'p')
		if !wordByte[c] && c != '.' && !sign {
			break
		}
	}
	return n
}

// scanQuoted reads a literal whose quote is at s[open]. A quote left open, as
// in the prose of an #error, takes the rest of its line and is no literal.
func scanQuoted(s string, open int) (Kind, int) {
	for i := open + 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '\n':
			return Punct, i
		case s[open]:
			if s[open] == '"' {
				return String, i + 1
			}
			return Char, i + 1
		}
	}
	return Punct, len(s)
}

// Closing returns the index of the bracket that closes tokens[open], or -1.
func Closing(tokens []Token, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i].Text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// spell joins tokens with a space wherever the source had white space.
func spell(tokens []Token) string {
	var b strings.Builder
	for i, t := range tokens {
		if i > 0 && t.spaced {
			b.WriteByte(' ')
		}
		b.WriteString(t.Text)
	}
	return b.String()
}
