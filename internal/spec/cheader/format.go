package cheader

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"abikit/internal/clex"
)

// formatLine writes tokens on one line. The spacing follows from the tokens
// alone, so reformatting a header changes nothing.
func formatLine(tokens []clex.Token) string {
	if len(tokens) == 1 {
		return printable(tokens[0].Text)
	}
	var b strings.Builder
	size := len(tokens)
	for _, t := range tokens {
		size += len(t.Text)
	}
	b.Grow(size)
	for i, t := range tokens {
		if i > 0 && spaceBefore(tokens, i) {
			b.WriteByte(' ')
		}
		b.WriteString(t.Text)
	}
	return printable(b.String())
}

// printable writes control characters and bytes that are not UTF-8 as octal
// escapes. Valid C has them only in literals, which keep their value.
func printable(text string) string {
	plain := 0
	for plain < len(text) && ' ' <= text[plain] && text[plain] <= '~' {
		plain++
	}
	if plain == len(text) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, n := utf8.DecodeRuneInString(text)
		if needsEscape(r) {
			for _, c := range []byte(text[:n]) {
				fmt.Fprintf(&b, `\%03o`, c)
			}
		} else {
			b.WriteString(text[:n])
		}
		text = text[n:]
	}
	return b.String()
}

func needsEscape(r rune) bool { return unicode.IsControl(r) || r == utf8.RuneError }

// format is like formatLine, with a line for each statement or member.
func format(tokens []clex.Token) string {
	var lines []string
	start, indent, parens := 0, 0, 0
	for i, t := range tokens {
		switch t.Text {
		case "(":
			parens++
		case ")":
			parens--
		}
		next := clex.TextAt(tokens, i+1)
		blockEnds := t.Text == "}" && next != ";" && next != "," && next != "else" && clex.TextAt(tokens, i+2) != ";"
		if next != "" && (parens > 0 || t.Text != ";" && t.Text != "{" && next != "}" && !blockEnds) {
			continue
		}
		if tokens[start].Text == "}" {
			indent = max(indent-1, 0)
		}
		lines, start = append(lines, strings.Repeat("    ", indent)+formatLine(tokens[start:i+1])), i+1
		if t.Text == "{" {
			indent++
		}
	}
	return strings.Join(lines, "\n")
}

func spaceBefore(tokens []clex.Token, i int) bool {
	left, right := tokens[i-1], tokens[i]
	switch right.Text {
	case ",", ";", ")", "]":
		return false
	case "(", "[", ".", "->", "++", "--":
		if endsOperand(left) {
			return left.Kind == clex.Number || right.Text == "(" && isTypeWord(left.Text)
		}
	}
	switch left.Text {
	case "(", "[":
		return false
	case ")":
		return right.Kind == clex.Punct || isStatementKeyword(right.Text)
	case ".", "->", "#":
		return right.Kind != clex.Ident
	case "!", "~", "-", "+", "*", "&", "++", "--":
		binary := i > 1 && endsOperand(tokens[i-2]) && (left.Text != "*" || !namesType(tokens, i-2))
		return binary || right.Kind == clex.Punct && right.Text != "(" && right.Text != "*"
	}
	return true
}

// namesType guesses whether the token before a star is a type and not a factor.
// A wrong guess costs only a space.
func namesType(tokens []clex.Token, i int) bool {
	word, before := tokens[i].Text, clex.TextAt(tokens, i-1)
	return isTypeWord(word) || isQualifier(word) || isQualifier(before) || isTagKeyword(before) ||
		tokens[i].Kind == clex.Ident && len(word) > 4 && word != strings.ToUpper(word) && strings.Contains("(,;{", before)
}

func endsOperand(t clex.Token) bool {
	return t.Kind != clex.Punct && !isStatementKeyword(t.Text) || t.Text == ")" || t.Text == "]"
}
