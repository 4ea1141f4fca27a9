package sandbox

import (
	"bytes"

	"abikit/core/sco/lua/internal/pattern"
)

// substitution is one call of string.gsub.
type substitution struct {
	*State
	pattern.Matcher
	pattern *pattern.Pattern
	result  []byte
}

// replacement is the index of gsub's third argument.
const replacement = 3

func (s *State) gsub() int {
	g := substitution{State: s}
	g.Subject = s.CheckBytes(1)
	g.pattern = s.compile(s.CheckBytes(2), true)
	most := s.OptInt(4, int64(len(g.Subject))+1)
	template, literal := s.toBytes(replacement)
	if kind := s.Type(replacement); !literal && kind != Table && kind != Function {
		s.RaiseType(replacement, "string/function/table")
	}
	var matches int64
	copied, lastEnd := 0, anywhere
	for matches < most && s.search(&g.Matcher, g.pattern, nil, copied, lastEnd) {
		matches++
		g.add(g.Subject[copied:g.Whole.Start])
		if literal {
			g.expand(template)
		} else {
			g.compute()
		}
		copied, lastEnd = g.Whole.End, g.Whole.End
		if g.pattern.Anchored() {
			break
		}
	}
	if matches == 0 {
		s.PushValue(1)
	} else {
		g.add(g.Subject[copied:])
		s.PushBytes(g.result)
	}
	s.PushInt(matches)
	return 2
}

// add appends to the result. That is Go's memory, outside the cap, so it is paid
// for in steps, which bound it however many calls are nested.
func (g *substitution) add(text []byte) {
	before := len(g.result)
	if int64(before+len(text)) > g.pool.limits.Memory {
		g.raiseMemory()
	}
	g.Charge(int64((before+len(text))/itemsPerStep - before/itemsPerStep))
	g.result = append(g.result, text...)
}

func (g *substitution) addSpan(span pattern.Span) { g.add(g.spanText(&g.Matcher, span)) }

// expand adds a replacement string, with its %0 to %9 and %%.
func (g *substitution) expand(template []byte) {
	for {
		text, rest, escaped := bytes.Cut(template, []byte("%"))
		g.add(text)
		if !escaped {
			return
		}
		g.Charge(1)
		switch spans := captures(&g.Matcher, g.pattern); {
		case len(rest) > 0 && rest[0] == '%':
			g.add(rest[:1])
		case len(rest) == 0 || rest[0] < '0' || rest[0] > '9':
			g.Raise("invalid use of '%%' in replacement string")
		case rest[0] == '0':
			g.addSpan(g.Whole)
		case int(rest[0]-'1') < len(spans):
			g.addSpan(spans[rest[0]-'1'])
		default:
			g.Raise("invalid capture index %%%c in replacement string", rest[0])
		}
		template = rest[1:]
	}
}

// compute adds what a function or a table has for the match.
func (g *substitution) compute() {
	if g.Type(replacement) == Function {
		g.PushValue(replacement)
		args := g.pushCaptures(&g.Matcher, g.pattern)
		if g.isC(replacement) {
			g.pool.sample(0) // no instruction runs, so the hook does not
			g.check(1)
		}
		g.Call(args, 1)
	} else {
		g.pushSpan(&g.Matcher, captures(&g.Matcher, g.pattern)[0])
		g.PushIndexed(replacement)
	}
	text, ok := g.toBytes(-1)
	switch {
	case ok:
		g.add(text)
	case !g.Bool(-1):
		g.addSpan(g.Whole)
	default:
		g.Raise("invalid replacement value (a %s)", typeNames[g.Type(-1)])
	}
	g.Pop(1)
	g.Settle()
}

var typeNames = map[Type]string{Boolean: "boolean", Table: "table", Function: "function"}
