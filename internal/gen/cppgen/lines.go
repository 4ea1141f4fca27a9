package cppgen

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/gen/cgen"
	"abikit/internal/gen/prose"
	"abikit/internal/spec"
	"abikit/internal/textwrap"
)

const (
	width  = 120
	indent = "    "
)

// lines are C++ source, not yet wrapped.
type lines []string

func (l *lines) add(more ...string) { *l = append(*l, more...) }

func (l *lines) addf(format string, args ...any) { l.add(fmt.Sprintf(format, args...)) }

// when adds an if statement, or the body alone if there is no condition.
func (l *lines) when(condition string, body ...string) {
	switch {
	case len(body) == 0:
	case condition == "":
		l.add(body...)
	case len(body) == 1 && len(condition)+len(body[0]) < width-20 && !strings.HasPrefix(body[0], "if "):
		l.addf("if (%s) %s", condition, body[0])
	default:
		l.add(block("if ("+condition+")", body)...)
	}
}

// under adds body inside a preprocessor condition, which it shares with the lines before if it can.
func (l *lines) under(condition string, body ...string) {
	open := "#if " + condition
	if condition == "" || len(body) == 0 {
		l.add(body...)
		return
	}
	last := len(*l) - 1
	opened := last
	for opened >= 0 && !strings.HasPrefix((*l)[opened], "#if") {
		opened--
	}
	if opened >= 0 && (*l)[last] == "#endif" && (*l)[opened] == open {
		*l = (*l)[:last]
	} else if body[0] == "" {
		l.add("", open)
		body = body[1:]
	} else {
		l.add(open)
	}
	l.add(body...)
	l.add("#endif")
}

func block(head string, body lines) lines { return braces(head, body, "}") }

func class(head string, body lines) lines { return braces(head, body, "};") }

func braces(head string, body lines, end string) lines {
	all := lines{head + " {"}
	for _, line := range trim(body) {
		if line != "" && line[0] != '#' && !slices.Contains([]string{"public:", "private:"}, line) {
			line = indent + line
		}
		all.add(line)
	}
	return append(all, end)
}

func trim(l lines) lines {
	for len(l) > 0 && l[0] == "" {
		l = l[1:]
	}
	return l
}

// paragraphs puts an empty line between the parts that are not empty.
func paragraphs(parts ...lines) (all lines) {
	for _, part := range parts {
		if len(part) > 0 && len(all) > 0 {
			all.add("")
		}
		all.add(trim(part)...)
	}
	return all
}

func each[T any](items []T, print func(T) lines) lines {
	parts := make([]lines, len(items))
	for i, item := range items {
		parts[i] = print(item)
	}
	return paragraphs(parts...)
}

// comment gives each text lines of its own. An empty text between two others is an empty line.
func comment(texts ...string) (all lines) {
	for _, text := range texts {
		paragraph := prose.Lines(text)
		if text == "" && len(all) > 0 && all[len(all)-1] != "//" {
			all.add("//")
		}
		for _, line := range paragraph {
			if line == "" {
				all.add("//")
			}
			for _, part := range textwrap.Lines(line, width-20) {
				if strings.HasSuffix(part, `\`) || strings.HasSuffix(part, "??/") { // either would join the next line on
					part += " //"
				}
				all.add("// " + part)
			}
		}
	}
	for len(all) > 0 && all[len(all)-1] == "//" {
		all = all[:len(all)-1]
	}
	return all
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func quote(text string) string { return cgen.Literal(spec.Literal{Kind: spec.TextLiteral, Text: text}) }

func call(function string, args ...string) string {
	return function + "(" + strings.Join(present(args...), ", ") + ")"
}

// present returns the texts that are not empty.
func present(texts ...string) []string {
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" })
}

func both(conditions ...string) string { return strings.Join(present(conditions...), " && ") }

// either puts brackets round each && among several conditions, as compilers advise.
func either(conditions ...string) string {
	conditions = present(conditions...)
	for i, c := range conditions {
		if len(conditions) > 1 && outermost(c, " && ") {
			conditions[i] = "(" + c + ")"
		}
	}
	return strings.Join(conditions, " || ")
}

// tight returns a condition that can stand beside &&.
func tight(condition string) string {
	if outermost(condition, " || ") {
		return "(" + condition + ")"
	}
	return condition
}

func outermost(code, operator string) (found bool) {
	scan(code, func(i, depth int) { found = found || depth == 0 && strings.HasPrefix(code[i:], operator) })
	return found
}

// scan visits each byte of code that is outside a literal, with the number of brackets around it.
func scan(code string, visit func(i, depth int)) {
	for i, depth, quoted := 0, 0, false; i < len(code); i++ {
		switch c := code[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(' || c == '{' || c == '<' && i > 0 && isWordByte(code[i-1]):
			depth++
		case c == ')' || c == '}' || c == '>' && i > 0 && code[i-1] != ' ' && code[i-1] != '-':
			depth--
		default:
			visit(i, depth)
		}
	}
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// mentions reports whether the code uses a variable of that name.
func (l lines) mentions(name string) (found bool) {
	for _, line := range l {
		if found || !strings.Contains(line, name) {
			continue
		}
		scan(line, func(i, _ int) {
			end := i + len(name)
			found = found || strings.HasPrefix(line[i:], name) && (end == len(line) || !isWordByte(line[end]) && !strings.HasPrefix(line[end:], "::")) &&
				(i == 0 || !isWordByte(line[i-1]) && line[i-1] != '.' && !strings.HasSuffix(line[:i], "->") && !strings.HasSuffix(line[:i], "::"))
		})
	}
	return found
}

// String breaks each long line of code after a comma or an operator, the least nested that it can.
func (l lines) String() string {
	var text strings.Builder
	for _, line := range l {
		code := strings.TrimLeft(line, " ")
		lead := line[:len(line)-len(code)]
		var breaks [][2]int
		if len(line) > width && code[0] != '#' && code[0] != '/' {
			scan(code, func(i, depth int) {
				if before := code[:i]; code[i] == ' ' && slices.ContainsFunc([]string{",", "||", "&&", " :"}, func(s string) bool { return strings.HasSuffix(before, s) }) {
					breaks = append(breaks, [2]int{i, depth})
				}
			})
		}
		for start, margin := 0, lead; ; margin = lead + indent + indent {
			best := -1
			for i, b := range breaks {
				if b[0] > start && (best < 0 || len(margin)+b[0]-start <= width && (b[1] <= breaks[best][1] || breaks[best][0]-start < width/3)) {
					best = i
				}
			}
			if best < 0 || len(margin)+len(code)-start <= width {
				text.WriteString(margin + code[start:] + "\n")
				break
			}
			text.WriteString(margin + code[start:breaks[best][0]] + "\n")
			start = breaks[best][0] + 1
		}
	}
	return text.String()
}
