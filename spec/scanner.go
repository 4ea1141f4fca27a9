package spec

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// token is a word, number, character constant or operator of C. Its text is
// empty at the end of the input.
type token struct {
	text   string
	offset int
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// wordLength measures the run of letters, digits and underscores that starts s.
func wordLength(s string) int {
	for i := range len(s) {
		if c := s[i]; !isDigit(c) && c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') {
			return i
		}
	}
	return len(s)
}

func tokenLength(s string) int {
	switch {
	case isDigit(s[0]) || s[0] == '.' && len(s) > 1 && isDigit(s[1]):
		n := 1
		for n < len(s) && (s[n] == '.' || wordLength(s[n:n+1]) == 1 || strings.Contains("+-", s[n:n+1]) && strings.Contains("eEpP", s[n-1:n])) {
			n++
		}
		return n
	case s[0] == '\'':
		for n := 1; n < len(s); n++ {
			if s[n] == '\\' {
				n++
			} else if s[n] == '\'' {
				return n + 1
			}
		}
		return len(s)
	}
	if n := wordLength(s); n > 0 {
		return n
	}
	for _, op := range []string{"<<", ">>", "++", "--", "..."} {
		if strings.HasPrefix(s, op) {
			return len(op)
		}
	}
	return len(s) - len(strings.TrimLeftFunc(s[1:], func(r rune) bool { return r > '~' }))
}

// scanner walks the tokens of one YAML value. It records the first fault and
// then acts as if the input had ended, so parsers need no error paths.
type scanner struct {
	source
	node   *yaml.Node
	rest   string // what follows tok
	tok    token
	depth  int
	failed bool
}

func (s source) scan(n *yaml.Node, what string) *scanner {
	text, ok := s.scalar(n, what)
	sc := &scanner{source: s, node: n, rest: text, failed: !ok}
	sc.next()
	return sc
}

// next moves on and returns the token that it leaves.
func (s *scanner) next() token {
	left := s.tok
	s.rest = strings.TrimLeft(s.rest, " \t\r\n")
	s.tok = token{offset: len(s.node.Value) - len(s.rest)}
	if s.rest != "" {
		n := tokenLength(s.rest)
		s.tok.text, s.rest = s.rest[:n], s.rest[n:]
	}
	return left
}

// peek returns the text of the nth token after the current one.
func (s *scanner) peek(n int) string {
	ahead := *s
	for range n {
		ahead.next()
	}
	return ahead.tok.text
}

func (s *scanner) accept(text string) bool {
	if s.tok.text != text {
		return false
	}
	s.next()
	return true
}

func (s *scanner) expect(text string) {
	if !s.accept(text) {
		s.unexpected(`"` + text + `"`)
	}
}

func (s *scanner) unexpected(wanted string) {
	if s.tok.text == "" {
		s.fail(s.tok, badSyntax, "%q ends where %s should follow", s.node.Value, wanted).fix("complete it, and %s", quoteAdvice)
	} else {
		s.fail(s.tok, badSyntax, "%q stands where %s should", s.tok.text, wanted).fix("remove or correct it")
	}
}

func (s *scanner) at(t token) Pos {
	pos := s.pos(s.node)
	switch s.node.Style {
	case 0:
		pos.Column += t.offset
	case yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle:
		pos.Column += t.offset + 1
	}
	return pos
}

func (s *scanner) fail(t token, rule, format string, args ...any) *Diagnostic {
	d := new(Diagnostic)
	if !s.failed {
		d = s.errorf(s.at(t), rule, format, args...)
	}
	s.stop()
	return d
}

// stop gives up after a fault that has been reported elsewhere.
func (s *scanner) stop() { s.failed, s.rest, s.tok.text = true, "", "" }

// nest counts one more level of nesting.
func (s *scanner) nest() {
	if s.depth++; s.depth > MaxNesting {
		s.fail(s.tok, pastLimit, "nested more than %d levels deep", MaxNesting).fix("give a part of it a name of its own")
	}
}
