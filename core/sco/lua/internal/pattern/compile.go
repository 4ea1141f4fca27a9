// Package pattern matches Lua 5.4 patterns in the C locale, and reports its work
// as it goes. Lua's own matcher cannot be stopped, and may take exponential time.
package pattern

import (
	"errors"
	"fmt"
	"slices"
)

// MaxCaptures is the most captures that a pattern can have.
const MaxCaptures = 32

type opcode uint8

const (
	one      opcode = iota // a byte of the set
	optional               // ?
	greedy                 // *, and the tail of +
	lazy                   // -
	open                   // (
	shut                   // )
	position               // ()
	again                  // %1
	balanced               // %bxy
	frontier               // %f[set]
	atEnd                  // $
	invalid                // Lua reports a malformed item only when matching reaches it
)

type item struct {
	op   opcode
	x, y byte // a capture's index, or the pair of %b
	set  set
}

// Pattern is a compiled pattern. With no alternation in the language, it is a
// plain sequence, and every capture's index is known in advance.
type Pattern struct {
	items    []item
	problem  error // of the invalid item
	anchored bool
	captures int
	unclosed []byte
}

// Compile reads a pattern. If anchors is false, as for gmatch, a leading ^ is an
// ordinary character.
func Compile(text []byte, anchors bool) *Pattern {
	p := new(Pattern)
	if anchors && len(text) > 0 && text[0] == '^' {
		p.anchored, text = true, text[1:]
	}
	for len(text) > 0 {
		text, p.problem = p.read(text)
		if p.problem != nil {
			p.add(item{op: invalid})
			break
		}
	}
	return p
}

// Captures returns how many captures a match has.
func (p *Pattern) Captures() int { return p.captures }

// Anchored reports whether the pattern matches only where the search starts.
func (p *Pattern) Anchored() bool { return p.anchored }

func (p *Pattern) add(it item) { p.items = append(p.items, it) }

// read compiles the first item of text.
func (p *Pattern) read(text []byte) (rest []byte, err error) {
	var second byte
	if len(text) > 1 {
		second = text[1]
	}
	switch first := text[0]; {
	case first == '(':
		return p.openCapture(text[1:])
	case first == ')':
		last := len(p.unclosed) - 1
		if last < 0 {
			return nil, errors.New("invalid pattern capture")
		}
		p.add(item{op: shut, x: p.unclosed[last]})
		p.unclosed = p.unclosed[:last]
		return text[1:], nil
	case first == '$' && len(text) == 1:
		p.add(item{op: atEnd})
		return nil, nil
	case first == '%' && second == 'b':
		if len(text) < 4 {
			return nil, errors.New("malformed pattern (missing arguments to '%b')")
		}
		p.add(item{op: balanced, x: text[2], y: text[3]})
		return text[4:], nil
	case first == '%' && second == 'f':
		if len(text) < 3 || text[2] != '[' {
			return nil, errors.New("missing '[' after '%f' in pattern")
		}
		s, rest, err := readBrackets(text[3:])
		if err == nil {
			p.add(item{op: frontier, set: s})
		}
		return rest, err
	case first == '%' && '0' <= second && second <= '9':
		index := second - '1'
		if int(index) >= p.captures || slices.Contains(p.unclosed, index) {
			return nil, fmt.Errorf("invalid capture index %%%c", second)
		}
		p.add(item{op: again, x: index})
		return text[2:], nil
	}
	return p.readRepetition(text)
}

func (p *Pattern) openCapture(text []byte) (rest []byte, err error) {
	if p.captures == MaxCaptures {
		return nil, errors.New("too many captures")
	}
	index := byte(p.captures)
	p.captures++
	if len(text) > 0 && text[0] == ')' {
		p.add(item{op: position, x: index})
		return text[1:], nil
	}
	p.add(item{op: open, x: index})
	p.unclosed = append(p.unclosed, index)
	return text, nil
}

var quantifiers = map[byte][]opcode{'?': {optional}, '*': {greedy}, '+': {one, greedy}, '-': {lazy}}

func (p *Pattern) readRepetition(text []byte) (rest []byte, err error) {
	s, rest, err := readSet(text)
	if err != nil {
		return nil, err
	}
	ops := []opcode{one}
	if len(rest) > 0 && quantifiers[rest[0]] != nil {
		ops, rest = quantifiers[rest[0]], rest[1:]
	}
	for _, op := range ops {
		p.add(item{op: op, set: s})
	}
	return rest, nil
}
