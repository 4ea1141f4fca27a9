package specfile

import (
	"abikit/internal/clex"
	"abikit/internal/spec"
	"abikit/internal/spec/diag"

	"gopkg.in/yaml.v3"
)

// token is a word, number, character constant or operator of C. Its text is
// empty at the end of the input.
type token struct {
	text   string
	offset int
}

// scanner walks the tokens of one YAML value. It records the first fault and
// then acts as if the input had ended, so parsers need no error paths.
type scanner struct {
	source
	node   *yaml.Node
	rest   []clex.Token // from tok on
	tok    token
	depth  int
	failed bool
}

func (s source) scan(n *yaml.Node, what string) *scanner {
	text, ok := s.scalar(n, what)
	sc := &scanner{source: s, node: n, rest: clex.Tokens(text), failed: !ok}
	sc.skip(0)
	return sc
}

// skip moves on by n tokens.
func (s *scanner) skip(n int) {
	s.rest = s.rest[min(n, len(s.rest)):]
	s.tok = token{offset: len(s.node.Value)}
	if len(s.rest) > 0 {
		s.tok = token{s.rest[0].Text, int(s.rest[0].At)}
	}
}

// next moves on and returns the token that it leaves.
func (s *scanner) next() token {
	left := s.tok
	s.skip(1)
	return left
}

// peek returns the text of the nth token after the current one.
func (s *scanner) peek(n int) string { return clex.TextAt(s.rest, n) }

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
		s.fail(s.tok, badSyntax, "%q ends where %s should follow", s.node.Value, wanted).Advise("complete it, and %s", quoteAdvice)
	} else {
		s.fail(s.tok, badSyntax, "%q stands where %s should", s.tok.text, wanted).Advise("remove or correct it")
	}
}

func (s *scanner) at(t token) spec.Pos {
	pos := s.pos(s.node)
	switch s.node.Style {
	case 0:
		pos.Column += t.offset
	case yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle:
		pos.Column += t.offset + 1
	}
	return pos
}

func (s *scanner) fail(t token, rule, format string, args ...any) *diag.Diagnostic {
	d := new(diag.Diagnostic)
	if !s.failed {
		d = s.Errorf(s.at(t), rule, format, args...)
	}
	s.stop()
	return d
}

// stop gives up after a fault that has been reported elsewhere.
func (s *scanner) stop() { s.failed, s.rest, s.tok.text = true, nil, "" }

// nest counts one more level of nesting.
func (s *scanner) nest() {
	s.depth++
	if s.depth > MaxNesting {
		s.fail(s.tok, pastLimit, "nested more than %d levels deep", MaxNesting).Advise("give a part of it a name of its own")
	}
}
