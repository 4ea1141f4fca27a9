package cheader

import "abikit/internal/clex"

// cursor is a place in the tokens of a declaration. After a syntax error it
// stays at their end, so that every loop over them stops.
type cursor struct {
	decl     *declaration
	at       int
	repeats  int  // of untagged structs that members share
	unparsed bool // it met a syntax error
}

func (c *cursor) peek() string { return clex.TextAt(c.decl.tokens, c.at) }

func (c *cursor) atEnd() bool { return c.at >= len(c.decl.tokens) }

// atName reports whether an identifier that is no keyword comes next.
func (c *cursor) atName() bool {
	word := c.peek()
	return !c.atEnd() && c.decl.tokens[c.at].Kind == clex.Ident && !isTypeKeyword(word) && !isTagKeyword(word) && !isQualifier(word)
}

func (c *cursor) accept(text string) bool {
	found := c.peek() == text
	if found {
		c.at++
	}
	return found
}

func (c *cursor) expect(text string) {
	if !c.accept(text) {
		c.fail("'" + text + "'")
	}
}

// fail records that the next token is not what was expected.
func (c *cursor) fail(expected string) {
	found := "its end"
	if !c.atEnd() {
		found = "'" + printable(c.peek()) + "'"
	}
	c.decl.cannot("it cannot be read as C (expected " + expected + " at " + found + ")")
	c.at, c.unparsed = len(c.decl.tokens), true
}

// seek moves to the token at index i.
func (c *cursor) seek(i int) {
	if !c.unparsed {
		c.at = i
	}
}

// bracketed takes the brackets that open here, and returns what is between them.
func (c *cursor) bracketed() []clex.Token {
	open, end := c.at, clex.Closing(c.decl.tokens, c.at)
	if end < 0 || c.peek() != "(" && c.peek() != "[" {
		c.fail("brackets")
		return nil
	}
	c.at = end + 1
	return c.decl.tokens[open+1 : end]
}

// expression takes the tokens before the next comma, semicolon or closing brace.
func (c *cursor) expression() []clex.Token {
	start := c.at
	c.at += expressionLength(c.decl.tokens[start:])
	return c.decl.tokens[start:c.at]
}

// nameless returns an empty name that stands where token i does.
func (c *cursor) nameless(i int) clex.Token {
	return clex.Token{At: c.decl.tokens[min(i, len(c.decl.tokens)-1)].At}
}
