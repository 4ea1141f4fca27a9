package clex

import "strings"

// New returns the token that is spelled text, and whether text is one token.
func New(text string, at Offset) (t Token, whole bool) {
	kind, n := scan(text)
	return Token{Text: text, At: at, Kind: kind}, n == len(text)
}

// TextAt returns the text of tokens[i], or "" if there is no such token.
func TextAt(tokens []Token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].Text
}

// Closing returns the index of the bracket that closes tokens[open], or -1.
func Closing(tokens []Token, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		if tokens[i].Kind != Punct {
			continue
		}
		switch tokens[i].Text[0] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// Spell joins tokens with a space wherever the source had white space.
func Spell(tokens []Token) string {
	var b strings.Builder
	b.Grow(8 * len(tokens))
	for i, t := range tokens {
		if i > 0 && t.Spaced {
			b.WriteByte(' ')
		}
		b.WriteString(t.Text)
	}
	return b.String()
}

// Split cuts tokens at each separator that is outside all brackets.
func Split(tokens []Token, separator string) (parts [][]Token) {
	start := 0
	for i := 0; i < len(tokens); i++ {
		switch tokens[i].Text {
		case "(", "[", "{":
			i = Closing(tokens, i)
			if i < 0 {
				return append(parts, tokens[start:])
			}
		case separator:
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	return append(parts, tokens[start:])
}
