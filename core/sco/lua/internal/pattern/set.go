package pattern

import "errors"

// set is a set of bytes.
type set [4]uint64

func (s *set) has(c byte) bool { return s[c/64]>>(c%64)&1 != 0 }

// spans returns the set of the ranges that are given as pairs of first and last.
func spans(pairs ...byte) (s set) {
	for ; len(pairs) > 0; pairs = pairs[2:] {
		for c := int(pairs[0]); c <= int(pairs[1]); c++ {
			s[c/64] |= 1 << (c % 64)
		}
	}
	return s
}

func (s set) union(t set) set { return set{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]} }
func (s set) inverse() set    { return set{^s[0], ^s[1], ^s[2], ^s[3]} }

var classes = map[byte]set{
	'a': spans('a', 'z', 'A', 'Z'),
	'c': spans(0, 0x1f, 0x7f, 0x7f),
	'd': spans('0', '9'),
	'g': spans('!', '~'),
	'l': spans('a', 'z'),
	'p': spans('!', '/', ':', '@', '[', '`', '{', '~'),
	's': spans('\t', '\r', ' ', ' '),
	'u': spans('A', 'Z'),
	'w': spans('0', '9', 'a', 'z', 'A', 'Z'),
	'x': spans('0', '9', 'a', 'f', 'A', 'F'),
	'z': spans(0, 0), // gone from the manual, but not from the library
}

// escaped returns what %c stands for.
func escaped(c byte) set {
	if s, ok := classes[c]; ok {
		return s
	}
	if s, ok := classes[c+('a'-'A')]; ok {
		return s.inverse()
	}
	return spans(c, c)
}

// readSet reads the single-byte class that text starts with.
func readSet(text []byte) (s set, rest []byte, err error) {
	switch text[0] {
	case '.':
		return s.inverse(), text[1:], nil
	case '[':
		return readBrackets(text[1:])
	case '%':
		if len(text) == 1 {
			return s, nil, errors.New("malformed pattern (ends with '%')")
		}
		return escaped(text[1]), text[2:], nil
	}
	return spans(text[0], text[0]), text[1:], nil
}

// readBrackets reads a set from after its [.
func readBrackets(text []byte) (s set, rest []byte, err error) {
	negated := len(text) > 0 && text[0] == '^'
	if negated {
		text = text[1:]
	}
	end := 0
	for ; end < len(text) && (end == 0 || text[end] != ']'); end++ {
		if text[end] == '%' {
			end++
		}
	}
	if end >= len(text) {
		return s, nil, errors.New("malformed pattern (missing ']')")
	}
	for i := 0; i < end; i++ {
		switch {
		case text[i] == '%':
			i++
			s = s.union(escaped(text[i]))
		case i+2 < end && text[i+1] == '-':
			s = s.union(spans(text[i], text[i+2]))
			i += 2
		default:
			s = s.union(spans(text[i], text[i]))
		}
	}
	if negated {
		s = s.inverse()
	}
	return s, text[end+1:], nil
}
