package sandbox

import (
	"bytes"
	"errors"
	"strconv"

	"abikit/core/sco/lua/internal/pattern"
)

// The pattern functions are replaced outright, and string.rep pays for its loop.
func (s *State) stringFuncs() map[string]Func {
	next := s.export(s.gmatchNext, 0)
	return map[string]Func{
		"find": s.find, "match": s.match, "gsub": s.gsub, "rep": s.rep,
		"gmatch": func() int {
			s.gmatchState()
			s.pushClosure(next, s.Top())
			return 1
		},
	}
}

const (
	workPerStep = 4 // of the matcher

	maxCachedPatterns = 128
	maxCachedLength   = 256

	anywhere = -1 // for Matcher.Find: a match may end anywhere
)

func (s *State) rep() int {
	size, times := int64(len(s.CheckBytes(1))), s.checkInt(2)
	// What cannot fit fails before the loop starts.
	if times > 0 && (size == 0 || times <= s.pool.limits.Memory/size) {
		s.Charge(times)
	}
	return original
}

func (s *State) compile(text []byte, anchors bool) *pattern.Pattern {
	cache := &s.patterns[0]
	if anchors {
		cache = &s.patterns[1]
	}
	if len(text) > maxCachedLength {
		s.Charge(int64(len(text)))
		return pattern.Compile(text, anchors)
	}
	p := (*cache)[string(text)]
	if p == nil {
		if len(*cache)%maxCachedPatterns == 0 {
			*cache = map[string]*pattern.Pattern{}
		}
		p = pattern.Compile(text, anchors)
		(*cache)[string(text)] = p
	}
	return p
}

// search finds the next match at the script's expense. A nil p stands for plain.
func (s *State) search(m *pattern.Matcher, p *pattern.Pattern, plain []byte, from, notEnding int) (found bool) {
	allowed := int(s.pool.steps) * workPerStep
	m.Work = allowed
	var err error
	if p == nil {
		found, err = m.FindPlain(plain, from)
	} else {
		found, err = m.Find(p, from, notEnding)
	}
	s.Charge(int64(allowed-m.Work+workPerStep-1) / workPerStep)
	if err != nil && !errors.Is(err, pattern.ErrSpent) {
		s.Raise("%v", err)
	}
	return found
}

// start reads the argument that says where to search from, as an offset.
func (s *State) start(index, length int) int {
	position := s.OptInt(index, 1)
	if position < 0 {
		position += int64(length) + 1
	}
	return int(min(max(position, 1)-1, int64(length)+1))
}

func (s *State) find() int {
	m := pattern.Matcher{Subject: s.CheckBytes(1)}
	text := s.CheckBytes(2)
	from := s.start(3, len(m.Subject))
	var p *pattern.Pattern
	s.Charge(int64(len(text) / itemsPerStep))
	if !s.Bool(4) && bytes.ContainsAny(text, "^$*+?.([%-") {
		p = s.compile(text, true)
	}
	if !s.search(&m, p, text, from, anywhere) {
		s.PushNil()
		return 1
	}
	s.PushInt(int64(m.Whole.Start) + 1)
	s.PushInt(int64(m.Whole.End))
	if p == nil || p.Captures() == 0 {
		return 2
	}
	return 2 + s.pushCaptures(&m, p)
}

func (s *State) match() int {
	m := pattern.Matcher{Subject: s.CheckBytes(1)}
	p := s.compile(s.CheckBytes(2), true)
	if !s.search(&m, p, nil, s.start(3, len(m.Subject)), anywhere) {
		s.PushNil()
		return 1
	}
	return s.pushCaptures(&m, p)
}

// The upvalues of gmatch's iterator.
const (
	gmatchSubject = 1 + iota
	gmatchPattern
	gmatchFrom
	gmatchLastEnd
)

// gmatchState turns gmatch's arguments into its iterator's upvalues.
func (s *State) gmatchState() {
	length := len(s.CheckBytes(1))
	s.CheckBytes(2)
	from := s.start(3, length)
	s.SetTop(gmatchPattern)
	s.PushInt(int64(from))
	s.PushInt(anywhere)
}

func (s *State) gmatchNext() int {
	m := pattern.Matcher{Subject: s.Bytes(upvalue(gmatchSubject))}
	p := s.compile(s.Bytes(upvalue(gmatchPattern)), false)
	if !s.search(&m, p, nil, int(s.Int(upvalue(gmatchFrom))), int(s.Int(upvalue(gmatchLastEnd)))) {
		return 0
	}
	for _, n := range [...]int{gmatchFrom, gmatchLastEnd} {
		s.PushInt(int64(m.Whole.End))
		s.replace(upvalue(n))
	}
	return s.pushCaptures(&m, p)
}

// captures returns the captures of a match, or else the whole of it.
func captures(m *pattern.Matcher, p *pattern.Pattern) []pattern.Span {
	if p.Captures() == 0 {
		m.Captures[0] = m.Whole
	}
	return m.Captures[:max(p.Captures(), 1)]
}

func (s *State) pushCaptures(m *pattern.Matcher, p *pattern.Pattern) int {
	const roomFor = 12 // of the 20 slots that a C function starts with
	spans := captures(m, p)
	if len(spans) > roomFor && !s.reserve(entrySlots) {
		s.Raise("stack overflow (too many captures)")
	}
	for _, span := range spans {
		s.pushSpan(m, span)
	}
	return len(spans)
}

func (s *State) pushSpan(m *pattern.Matcher, span pattern.Span) {
	if span.End == pattern.Position {
		s.PushInt(int64(span.Start) + 1)
	} else {
		s.PushBytes(s.spanText(m, span))
	}
}

func (s *State) spanText(m *pattern.Matcher, span pattern.Span) []byte {
	switch span.End {
	case pattern.Unfinished:
		s.Raise("unfinished capture")
	case pattern.Position:
		return strconv.AppendInt(nil, int64(span.Start)+1, 10)
	}
	return m.Subject[span.Start:span.End]
}
