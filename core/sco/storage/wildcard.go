package storage

import (
	"errors"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"
)

// wildcards is the syntax of LIKE or GLOB. A character that it lacks is 0.
type wildcards struct {
	anyRun, anyOne, openSet, escape rune
	foldsCase                       bool // of ASCII letters
}

var (
	like = wildcards{anyRun: '%', anyOne: '_', foldsCase: true}
	glob = wildcards{anyRun: '*', anyOne: '?', openSet: '['}
)

// matches returns the function behind an operator: of a pattern, a text and perhaps an escape.
func (db *database) matches(syntax wildcards) sqlite3.ScalarFunction {
	return func(ctx sqlite3.Context, args ...sqlite3.Value) {
		if args[0].Type() == sqlite3.BLOB || args[1].Type() == sqlite3.BLOB {
			ctx.ResultBool(false)
			return
		}
		w := syntax
		if len(args) == 3 {
			escape := beforeNUL(args[2].RawText())
			if escape == nil {
				return
			}
			w.escape, escape = nextChar(escape)
			if w.escape == 0 || len(escape) > 0 {
				ctx.ResultError(errors.New("ESCAPE expression must be a single character"))
				return
			}
		}
		pattern, text := args[0].RawText(), args[1].RawText()
		if pattern != nil && text != nil {
			ctx.ResultBool(w.match(pattern, text, &db.clock))
		}
	}
}

// nextChar returns the first character and the rest. It is 0 at the end, which a NUL is too.
func nextChar(text []byte) (rune, []byte) {
	switch {
	case len(text) == 0 || text[0] == 0:
		return 0, nil
	case text[0] < 0xc0:
		return rune(text[0]), text[1:]
	}
	char, _ := utf8.DecodeRune(text)
	return char, text[charSize(text):]
}

// match lets the latest run take one more character whenever what follows it fails.
// Earlier runs never need to.
func (w *wildcards) match(pattern, text []byte, clock *clock) bool {
	var afterRun, untaken []byte
	inRun := false
	for {
		want, restOfPattern := nextChar(pattern)
		got, restOfText := nextChar(text)
		var fits bool
		switch want {
		case 0:
			if got == 0 || inRun && len(afterRun) == 0 {
				return true
			}
		case w.escape:
			want, restOfPattern = nextChar(restOfPattern)
			fits = w.same(want, got)
		case w.anyRun:
			afterRun, inRun = restOfPattern, true
			untaken = w.skip(text, afterRun, clock)
			pattern, text = afterRun, untaken
			continue
		case w.anyOne:
			fits = true
		case w.openSet:
			fits, restOfPattern = inSet(got, restOfPattern)
		default:
			fits = w.same(want, got)
		}
		switch {
		case got == 0 || !clock.spend(1+len(pattern)-len(restOfPattern)):
			return false
		case fits:
			pattern, text = restOfPattern, restOfText
		case inRun:
			_, untaken = nextChar(untaken)
			untaken = w.skip(untaken, afterRun, clock)
			pattern, text = afterRun, untaken
		default:
			return false
		}
	}
}

// skip drops the start of text where pattern cannot begin, if that is plain to see.
func (w *wildcards) skip(text, pattern []byte, clock *clock) []byte {
	if len(pattern) == 0 {
		return text
	}
	first := rune(pattern[0])
	if first >= utf8.RuneSelf || first == w.anyRun || first == w.anyOne || first == w.openSet || first == w.escape {
		return text
	}
	n := 0
	for n < len(text) && text[n] != 0 && !w.same(first, rune(text[n])) {
		n++
	}
	clock.spend(n)
	return text[n:]
}

func (w *wildcards) same(a, b rune) bool {
	const lowerCase = 'a' - 'A'
	return a == b || w.foldsCase && a|lowerCase == b|lowerCase && 'a' <= a|lowerCase && a|lowerCase <= 'z'
}

// inSet tests char against the set that follows a "[". One that is not closed holds nothing.
func inSet(char rune, set []byte) (found bool, rest []byte) {
	member, rest := nextChar(set)
	inverted := member == '^'
	if inverted {
		member, rest = nextChar(rest)
	}
	if member == ']' {
		found = char == ']'
		member, rest = nextChar(rest)
	}
	var low rune // of a range, if one may come next
	for ; member != 0 && member != ']'; member, rest = nextChar(rest) {
		high, afterRange := nextChar(rest)
		if member == '-' && low != 0 && high != 0 && high != ']' {
			found, low, rest = found || low <= char && char <= high, 0, afterRange
		} else {
			found, low = found || char == member, member
		}
	}
	return member != 0 && found != inverted, rest
}
