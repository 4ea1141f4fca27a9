package rustgen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/lazy"
)

// code is lines with no indentation, of any length. [format] lays them out.
type code []string

func line(pattern string, args ...any) code { return code{fmt.Sprintf(pattern, args...)} }

func (c *code) add(pattern string, args ...any) { *c = append(*c, fmt.Sprintf(pattern, args...)) }

// item adds lines after a blank one.
func (c *code) item(lines ...string) {
	if len(*c) > 0 && len(lines) > 0 {
		*c = append(*c, "")
	}
	*c = append(*c, lines...)
}

// closedBy ends a block with more than its brace.
func (c code) closedBy(tail string) code {
	c[len(c)-1] += tail
	return c
}

func block(head string, parts ...code) code {
	body := slices.Concat(parts...)
	if len(body) == 0 {
		return code{head + " {}"}
	}
	return slices.Concat(code{head + " {"}, body, code{"}"})
}

func call(function string, args ...string) string { return function + "(" + list(args) + ")" }

func list(items []string) string { return strings.Join(items, ", ") }

// tuple leaves one item as it is.
func tuple(items []string) string {
	if len(items) == 1 {
		return items[0]
	}
	return call("", items...)
}

// generics returns the parameters that are not empty in angle brackets, if there are any.
func generics(params ...string) string {
	params = slices.DeleteFunc(slices.Clone(params), func(p string) bool { return p == "" })
	if len(params) == 0 {
		return ""
	}
	return "<" + list(params) + ">"
}

const (
	width = 100
	step  = "    "
)

// format lays code out as rustfmt does with the crate's settings. It knows only the few
// kinds of line that this package prints.
func format(c code) string {
	var out []string
	depth, macroDepth := 0, -1 // rustfmt leaves alone what is in a macro's braces
	for _, text := range c {
		if strings.HasPrefix(text, "}") {
			if depth--; depth == macroDepth {
				macroDepth = -1
			}
		}
		indent := strings.Repeat(step, depth)
		switch {
		case text == "":
			out = append(out, "")
			continue
		case strings.HasPrefix(text, "//"):
			out = append(out, wrapComment(indent, text)...)
			continue
		case macroDepth >= 0, text[0] == '#':
			out = append(out, indent+text)
		default:
			out = append(out, statement(indent, text)...)
		}
		if strings.HasSuffix(text, "! {") && macroDepth < 0 {
			macroDepth = depth
		}
		if strings.HasSuffix(text, "{") {
			depth++
		}
	}
	return strings.Join(out, "\n") + "\n"
}

func fits(parts ...string) bool {
	n := 0
	for _, part := range parts {
		n += len(part)
	}
	return n <= width
}

// header matches that of a function, up to its parameters.
var header = lazy.Regexp(`^((?:pub |const |unsafe |extern "C" )*fn [\w#]+)(?:<([^(]*)>)?\(`)

func signature(indent, text string) []string {
	text, bounds, hasWhere := strings.Cut(text, " where ")
	m, end := header().FindStringSubmatch(text), ") {"
	if hasWhere || strings.HasSuffix(text, ";") {
		end = ")"
	}
	var lines []string
	head, text := m[0], text[len(m[0])-1:]
	if m[2] != "" && !fits(indent, head, end) {
		lines = exploded(indent, m[1], "<"+m[2]+">")
		lines, head = lines[:len(lines)-1], ">("
	}
	params, tail := text[1:closing(text, 0)], text[closing(text, 0):]
	switch all := indent + head + params + tail; {
	case len(all) == width && strings.HasSuffix(all, ";") && tail != ");" && params != "": // rustfmt counts a brace that is not there
		lines = append(lines, indent+head+params+")", indent+step+tail[len(") "):])
	case fits(all) && (lines == nil || params == ""):
		lines = append(lines, all)
	case params == "" && strings.HasSuffix(all, " {") && len(all) <= width+len("  {"): // and here it misses a space
		lines = append(lines, strings.TrimSuffix(all, " {"), indent+"{")
	default:
		lines = append(lines, indent+head)
		for _, param := range split(params) {
			if param != "" {
				lines = append(lines, broken(indent+step, "", withComma(param))...)
			}
		}
		lines = append(lines, broken(indent, "", tail)...)
	}
	if !hasWhere {
		return lines
	}
	if last := &lines[len(lines)-1]; *last == indent+")" {
		*last += " where"
	} else {
		lines = append(lines, indent+"where")
	}
	for _, bound := range split(strings.TrimSuffix(bounds, " {")) {
		lines = append(lines, broken(indent+step, "", bound+",")...)
	}
	return append(lines, indent+"{")
}

func withComma(item string) string {
	if strings.HasPrefix(item, "..") {
		return item
	}
	return item + ","
}

func statement(indent, text string) []string {
	if header().MatchString(text) {
		return signature(indent, text)
	}
	if fits(indent, text) {
		return []string{indent + text}
	}
	if head, isImpl := strings.CutSuffix(text, " {"); isImpl && strings.HasPrefix(text, "impl") {
		if trait, self, found := strings.Cut(head, " for "); found {
			return []string{trait, step + "for " + self, "{"}
		}
		return []string{head, "{"}
	}
	// A value or a field's type moves to a line of its own if it fits there.
	for _, joint := range []string{" = ", " => ", ": "} {
		head, value, found := strings.Cut(text, joint)
		switch {
		case !found || joint == ": " && strings.ContainsAny(head, "(<{"):
		case joint == " => " && fits(indent, step, value[:len(value)-1]):
			return []string{indent + head + " => {", indent + step + value[:len(value)-1], indent + "}"}
		case joint != " => " && fits(indent, step, value):
			return []string{indent + head + strings.TrimRight(joint, " "), indent + step + value}
		default:
			return broken(indent, head+joint, value)
		}
	}
	return broken(indent, "", text)
}

// broken puts each item of text's first list on a line of its own, unless all fits on one.
func broken(indent, before, text string) []string {
	if fits(indent, before, text) {
		return []string{indent + before + text}
	}
	return exploded(indent, before, text)
}

func exploded(indent, before, text string) []string {
	open, end := firstList(text)
	if open < 0 {
		return []string{indent + before + text}
	}
	head, items, tail := before+text[:open+1], split(text[open+1:end]), text[end:]
	if only := items[0]; len(items) == 1 && text[open] == '(' && isCall(only) {
		lines := exploded(indent, head, only)
		lines[len(lines)-1] += tail
		return lines
	}
	lines := []string{indent + head}
	for i, item := range items {
		if i < len(items)-1 || !strings.HasSuffix(head, "!(") {
			item = withComma(item)
		}
		name := ""
		if field, value, _ := strings.Cut(item, ": "); text[open] == '{' && value != "" {
			name, item = field+": ", value
		}
		lines = append(lines, broken(indent+step, name, item)...)
	}
	return append(lines, indent+tail)
}

// isCall reports whether an argument is a call, a tuple or a struct with something in it.
func isCall(item string) bool {
	open, end := firstList(item)
	return open >= 0 && item[open] != '<' && !strings.Contains(item[:open], ": ") && strings.TrimSuffix(item[end+1:], "?") == ""
}

// firstList returns the brackets around the first list that is neither empty nor the
// generics of a function, or -1.
func firstList(text string) (open, end int) {
	for open = 0; open < len(text); open++ {
		if text[open] == '"' {
			open = closing(text, open)
		} else if strings.IndexByte("(<{", text[open]) >= 0 {
			end = closing(text, open)
			if end > open+1 && end < len(text) && (text[open] != '<' || !strings.HasPrefix(text[end+1:], "(") && !strings.HasPrefix(text[end+1:], "::")) {
				return open, end
			}
			open = end
		}
	}
	return -1, -1
}

// closing returns where the bracket or the quote at open ends.
func closing(text string, open int) int {
	for i := open + 1; i < len(text); i++ {
		switch c := text[i]; {
		case text[open] == '"':
			if c == '"' {
				return i
			} else if c == '\\' {
				i++
			}
		case strings.IndexByte(`(<{["`, c) >= 0:
			i = closing(text, i)
		case strings.IndexByte(")>}]", c) >= 0 && text[i-1:i+1] != "->":
			return i
		}
	}
	return len(text)
}

func split(text string) (items []string) {
	start := 0
	for i := 0; i < len(text); i++ {
		if strings.IndexByte(`(<{["`, text[i]) >= 0 {
			i = closing(text, i)
		} else if text[i] == ',' {
			items, start = append(items, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return append(items, strings.TrimSpace(text[start:]))
}
