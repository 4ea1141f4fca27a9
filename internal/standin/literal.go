package standin

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"abikit/internal/lazy"
)

// The limits on a value in a script.
const (
	maxNesting = 64
	maxBytes   = 1 << 30 // of one array
)

// literal is a value as a script writes it. The zero value is _, which leaves the choice to the stand-in.
type literal struct {
	kind  literalKind
	label string // the name before its = or :
	text  string // of a word or a text; of a list or a record, the type before its bracket
	items []literal
	times int // how often a list repeats its items
}

type literalKind int

const (
	blank  literalKind = iota
	word               // such as 5, NULL, LUMEN_RED|LUMEN_DIM or #2
	text               // between double quotes
	list               // [1, 2] or [0; 64]
	record             // {name: "spot"}
)

func number(n int) literal { return literal{kind: word, text: strconv.Itoa(n)} }

func (l literal) isNull() bool { return l.kind == word && l.text == "NULL" }

func (l literal) len() int { return len(l.items) * l.times }

// item returns an element of a list, or _ past its end.
func (l literal) item(i int) literal {
	if i < l.len() {
		return l.items[i%len(l.items)]
	}
	return literal{}
}

func (l literal) String() string {
	return [...]string{blank: "_", word: l.text, text: strconv.Quote(l.text), list: "a list", record: "a struct"}[l.kind]
}

var (
	argumentLabel = lazy.Regexp(`^([A-Za-z_]\w*)=`)
	fieldLabel    = lazy.Regexp(`^([A-Za-z_]\w*)\s*[:=]\s*`)
	bareWord      = lazy.Regexp(`^[^\s,;"\[\]{}]*`)
	repetition    = lazy.Regexp(`^;\s*(\d+)\s*]`)
)

// parser reads values that are parted by spaces or commas.
type parser struct {
	rest  string
	depth int
}

func parseLiterals(line string) ([]literal, error) {
	p := &parser{rest: line}
	values, err := p.values(argumentLabel())
	if err == nil && p.rest != "" {
		err = fmt.Errorf("%c closes nothing: put text in double quotes", p.rest[0])
	}
	return values, err
}

// take passes over a match at the start, and returns its last group.
func (p *parser) take(pattern *regexp.Regexp) string {
	match := pattern.FindStringSubmatch(p.rest)
	if match == nil {
		return ""
	}
	p.rest = p.rest[len(match[0]):]
	return match[len(match)-1]
}

func (p *parser) skip(mark string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, mark)
	return found
}

// values stops at the end, or before a mark that closes.
func (p *parser) values(label *regexp.Regexp) (all []literal, err error) {
	if p.depth++; p.depth > maxNesting {
		return nil, fmt.Errorf("a value is nested over %d deep", maxNesting)
	}
	defer func() { p.depth-- }()
	for {
		p.rest = strings.TrimLeft(p.rest, " \t\r\n,")
		if p.rest == "" || strings.ContainsRune(";]}", rune(p.rest[0])) {
			return all, nil
		}
		name := p.take(label)
		l, err := p.value()
		if err != nil {
			return nil, err
		}
		l.label = name
		all = append(all, l)
	}
}

func (p *parser) value() (l literal, err error) {
	if strings.HasPrefix(p.rest, `"`) {
		quoted, err := strconv.QuotedPrefix(p.rest)
		if err != nil {
			return l, errors.New(`a quote is not closed, or a \ in it starts no escape such as \n, \" or \\`)
		}
		p.rest, l.kind = p.rest[len(quoted):], text
		l.text, err = strconv.Unquote(quoted)
		return l, err
	}
	switch l.text = p.take(bareWord()); {
	case p.skip("["):
		l.kind, l.times = list, 1
		l.items, err = p.values(argumentLabel())
		if times := p.take(repetition()); times != "" {
			if l.times, _ = strconv.Atoi(times); l.times > maxBytes {
				return l, fmt.Errorf("a list repeats at most %d times", maxBytes)
			}
		} else if err == nil && !p.skip("]") {
			err = errors.New("a [ is not closed: write a list as [1, 2, 3] or [0; 64]")
		}
	case p.skip("{"):
		l.kind = record
		if l.items, err = p.values(fieldLabel()); err == nil && !p.skip("}") {
			err = errors.New("a { is not closed: write a struct as {name: value, name: value}")
		}
	case l.text == "":
		err = errors.New("a name is followed by no value")
	case l.text != "_":
		l.kind = word
	}
	return l, err
}
