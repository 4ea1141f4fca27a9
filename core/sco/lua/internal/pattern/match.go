package pattern

import (
	"bytes"
	"errors"
)

// ErrSpent means that a search needed more work than it was allowed.
var ErrSpent = errors.New("out of work")

const (
	failed = -1

	// maxDepth bounds the choices that can be open at once, as Lua does.
	maxDepth = 200

	// bytesPerWork is how much a bulk comparison or scan does for one unit.
	bytesPerWork = 32
)

// Span is a piece of the subject, or one of two things that have only a Start.
type Span struct{ Start, End int }

// The End of a span that has none.
const (
	Position   = -1 // from "()"
	Unfinished = -2 // from a "(" that is never closed, which is an error only if it is used
)

// Matcher searches one subject.
type Matcher struct {
	Subject []byte
	Work    int // left to spend: about one for each item tried and each byte passed

	Whole    Span
	Captures [MaxCaptures]Span

	pattern *Pattern
	err     error
}

// Find looks for the first match that starts at from or later, passing over one
// that ends at notEnding: an empty match where the last one stopped.
func (m *Matcher) Find(p *Pattern, from, notEnding int) (bool, error) {
	m.pattern, m.err = p, nil
	for start := from; start <= len(m.Subject); start++ {
		end := m.run(p.items, start, 0)
		switch {
		case m.err != nil:
			return false, m.err
		case end != failed && end != notEnding:
			m.Whole = Span{start, end}
			return true, nil
		case p.anchored:
			return false, nil
		}
	}
	return false, nil
}

// FindPlain looks for text itself. bytes.Index would do, but for its worst case.
func (m *Matcher) FindPlain(text []byte, from int) (bool, error) {
	for start, last := from, len(m.Subject)-len(text); start <= last; start++ {
		if len(text) > 0 {
			skip := bytes.IndexByte(m.Subject[start:last+1], text[0])
			if skip < 0 {
				m.Work -= (last - start) / bytesPerWork
				break
			}
			m.Work -= 1 + (skip+len(text))/bytesPerWork
			start += skip
		}
		if m.Work < 0 {
			return false, ErrSpent
		}
		if bytes.HasPrefix(m.Subject[start:], text) {
			m.Whole = Span{start, start + len(text)}
			return true, nil
		}
	}
	return false, nil
}

// run matches items at an offset and returns where they end, or failed.
func (m *Matcher) run(items []item, at, depth int) int {
	if depth == maxDepth {
		m.err = errors.New("pattern too complex")
		return failed
	}
	for i := range items {
		m.Work--
		if m.Work < 0 {
			m.err = ErrSpent
			return failed
		}
		switch it := &items[i]; it.op {
		case one:
			if !m.sees(it, at) {
				return failed
			}
			at++
		case optional, greedy, lazy:
			if m.sees(it, at) {
				return m.choose(it, items[i+1:], at, depth+1)
			}
		default:
			at = m.special(it, at)
			if at == failed {
				return failed
			}
		}
	}
	return at
}

func (m *Matcher) sees(it *item, at int) bool {
	return at < len(m.Subject) && it.set.has(m.Subject[at])
}

// choose tries each length of a repetition that matches at least once.
func (m *Matcher) choose(it *item, rest []item, at, depth int) int {
	if it.op == lazy {
		for ; ; at++ {
			if end := m.run(rest, at, depth); end != failed || m.err != nil || !m.sees(it, at) {
				return end
			}
		}
	}
	longest := at + 1
	for it.op == greedy && m.sees(it, longest) {
		longest++
	}
	m.Work -= longest - at
	for ; longest >= at && m.err == nil; longest-- {
		if end := m.run(rest, longest, depth); end != failed {
			return end
		}
	}
	return failed
}

// special matches an item that leaves no choice.
func (m *Matcher) special(it *item, at int) int {
	switch it.op {
	case open:
		m.Captures[it.x] = Span{at, Unfinished}
	case position:
		m.Captures[it.x] = Span{at, Position}
	case shut:
		m.Captures[it.x].End = at
	case again:
		return m.repeat(m.Captures[it.x], at)
	case balanced:
		return m.balance(it.x, it.y, at)
	case frontier:
		if it.set.has(m.byteOrNUL(at-1)) || !it.set.has(m.byteOrNUL(at)) {
			return failed
		}
	case atEnd:
		if at != len(m.Subject) {
			return failed
		}
	case invalid:
		m.err = m.pattern.problem
		return failed
	}
	return at
}

func (m *Matcher) byteOrNUL(at int) byte {
	if at < 0 || at >= len(m.Subject) {
		return 0
	}
	return m.Subject[at]
}

func (m *Matcher) repeat(capture Span, at int) int {
	if capture.End == Position {
		return failed
	}
	text := m.Subject[capture.Start:capture.End]
	m.Work -= len(text) / bytesPerWork
	if !bytes.HasPrefix(m.Subject[at:], text) {
		return failed
	}
	return at + len(text)
}

func (m *Matcher) balance(opener, closer byte, at int) int {
	if at == len(m.Subject) || m.Subject[at] != opener {
		return failed
	}
	for depth, i := 1, at+1; i < len(m.Subject); i++ {
		m.Work--
		switch m.Subject[i] {
		case closer:
			depth--
			if depth == 0 {
				return i + 1
			}
		case opener:
			depth++
		}
	}
	return failed
}
