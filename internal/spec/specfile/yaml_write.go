package specfile

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"abikit/internal/lazy"
)

// The library's encoder folds lines where it likes and cannot leave one blank.
// A spec is for reading, so these few types lay it out as a maintainer would:
// one line for a short entry, a block for a long one.

// yamlValue is a [plain], [text], [prose], [list] or [mapping].
type yamlValue interface {
	// flow returns the value as it is written inside brackets.
	flow() string
}

type (
	plain   string // written as it is
	text    string // quoted if need be
	prose   string // text that may take several lines
	list    []yamlValue
	mapping []pair
)

type pair struct {
	key   string
	value yamlValue
}

const lineWidth = 120

func (m *mapping) add(key string, value yamlValue) { *m = append(*m, pair{key, value}) }

func (m *mapping) text(key, value, byDefault string) {
	if value != byDefault {
		m.add(key, text(value))
	}
}

func (m *mapping) flag(key string, value, byDefault bool) {
	m.text(key, strconv.FormatBool(value), strconv.FormatBool(byDefault))
}

func (m *mapping) number(key string, value int) { m.text(key, strconv.Itoa(value), "0") }

func texts[T any](items []T, name func(T) string) list {
	l := make(list, len(items))
	for i, item := range items {
		l[i] = text(name(item))
	}
	return l
}

var safeUnquoted = lazy.Regexp(`^(-?[\w(])([\w ()*/=.<|+;'~-]*[\w)*.;'])?$`)

func (p plain) flow() string { return string(p) }
func (p prose) flow() string { return text(p).flow() }

func (t text) flow() string {
	if safeUnquoted().MatchString(string(t)) && !strings.EqualFold(string(t), "null") {
		return string(t)
	}
	return strconv.Quote(string(t)) // YAML knows all of Go's escapes
}

func (l list) flow() string {
	items := make([]string, len(l))
	for i, item := range l {
		items[i] = item.flow()
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (m mapping) flow() string {
	items := make([]string, len(m))
	for i, p := range m {
		items[i] = text(p.key).flow() + ": " + p.value.flow()
	}
	return "{" + strings.Join(items, ", ") + "}"
}

// isBlock reports whether the text can stand as a literal block of several lines.
func (p prose) isBlock() bool {
	s := string(p)
	return strings.Contains(s, "\n") && s == strings.TrimSpace(s) &&
		!strings.ContainsFunc(s, func(r rune) bool {
			return r != '\n' && r != '\t' && (!unicode.IsPrint(r) || r == unicode.ReplacementChar)
		})
}

// oneLine returns v in flow style, unless it holds entries or lines of text, or is too wide.
func oneLine(v yamlValue, width int) (line string, ok bool) {
	if needsBlock(v) {
		return "", false
	}
	line = v.flow()
	switch v.(type) {
	case list, mapping:
		return line, len(line) <= max(width, len("{}"))
	}
	return line, true
}

func needsBlock(v yamlValue) bool {
	switch v := v.(type) {
	case prose:
		return v.isBlock()
	case list:
		return slices.ContainsFunc(v, func(item yamlValue) bool { m, ok := item.(mapping); return ok && len(m) > 1 || needsBlock(item) })
	case mapping:
		return slices.ContainsFunc(v, func(p pair) bool {
			_, byName := p.value.(mapping)
			return byName && p.key == "members" || needsBlock(p.value)
		})
	}
	return false
}

type yamlWriter struct{ bytes.Buffer }

func formatYAML(root mapping) []byte {
	var w yamlWriter
	w.mapping(root, "", "")
	return w.Bytes()
}

func (w *yamlWriter) line(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
	w.WriteByte('\n')
}

// mapping writes m as a block. Its first line starts with lead, not indent.
func (w *yamlWriter) mapping(m mapping, lead, indent string) {
	for _, p := range m {
		key, inner := lead+text(p.key).flow()+":", indent+"  "
		lead = indent
		if line, ok := oneLine(p.value, lineWidth-len(key)-1); ok {
			w.line(key, " ", line)
			continue
		}
		switch v := p.value.(type) {
		case prose:
			w.line(key, " |")
			for line := range strings.SplitSeq(string(v), "\n") {
				if line != "" {
					w.WriteString(inner)
				}
				w.line(line)
			}
		case mapping:
			w.line(key)
			w.mapping(v, inner, inner)
		case list:
			w.line(key)
			w.list(v, inner, p.key == "decls" || p.key == "apis")
		}
	}
}

// list writes l as a block. If spaced, blank lines set its long entries apart.
func (w *yamlWriter) list(l list, indent string, spaced bool) {
	afterShort := true
	for i, item := range l {
		line, short := oneLine(item, lineWidth-len(indent)-2)
		if spaced && i > 0 && !(short && afterShort) {
			w.line()
		}
		afterShort = short
		if short {
			w.line(indent, "- ", line)
		} else {
			w.mapping(item.(mapping), indent+"- ", indent+"  ")
		}
	}
}
