package gogen

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"abikit/internal/gen/prose"
	"abikit/internal/spec"
	"abikit/internal/textwrap"
)

// Code is plain text without indentation, which [indent] adds last. Nothing formats
// it, so it must be spelled as gofmt would; the tests hold it to that. Users' text
// goes in only through %q or [comment].

// lineWidth is the length, less indentation, past which a list is broken.
const lineWidth = 96

// body collects statements or declarations.
type body []string

func (b *body) add(code ...string) { *b = append(*b, code...) }

func (b *body) addf(format string, args ...any) { b.add(fmt.Sprintf(format, args...)) }

func (b *body) when(condition string, then ...string) { b.add(block("if "+condition, then...)) }

// mentions reports whether b uses a variable.
func (b body) mentions(name string) bool {
	return slices.ContainsFunc(b, func(code string) bool { return mentions(code, name) })
}

func block(head string, lines ...string) string {
	if len(lines) == 0 {
		return head + " {\n}"
	}
	return head + " {\n" + strings.Join(lines, "\n") + "\n}"
}

// list puts items between brackets: on one line if they fit, and else on several.
func list(open string, items []string, end string) string {
	joined := strings.Join(items, ", ")
	if len(items) < 2 || len(open)+len(joined) <= lineWidth && !strings.Contains(joined, "\n") {
		return open + joined + end
	}
	return open + "\n" + fill(items, ",") + ",\n" + end
}

// fill joins items with a separator, and lets short ones share a line.
func fill(items []string, separator string) string {
	text, used := items[0], len(items[0])
	for _, item := range items[1:] {
		gap := " "
		if used+len(item) > lineWidth-len(separator) || strings.Contains(item, "\n") {
			gap, used = "\n", 0
		}
		text += separator + gap + item
		used += len(item) + len(separator) + 1
	}
	return text
}

func call(function string, args ...string) string { return list(function+"(", args, ")") }

// variable is a parameter, a result or a field.
type variable struct{ name, goType string }

// declare returns a list of variables, in which neighbours share their type.
func declare(variables []variable) (all []string) {
	names := ""
	for i, v := range variables {
		if i+1 < len(variables) && variables[i+1].goType == v.goType {
			names += v.name + ", "
		} else {
			all, names = append(all, names+v.name+" "+v.goType), ""
		}
	}
	return all
}

// signature spells a function's head. A lone result may have no name.
func signature(name string, params, results []variable) string {
	returns := ""
	switch {
	case len(results) == 1 && results[0].name == "":
		returns = " " + results[0].goType
	case len(results) > 0:
		returns = " (" + strings.Join(declare(results), ", ") + ")"
	}
	return list(name+"(", declare(params), ")"+returns)
}

// unnamed drops the name of a lone result.
func unnamed(results []variable) []variable {
	if len(results) == 1 {
		return []variable{{goType: results[0].goType}}
	}
	return results
}

// row is a line of two columns, below its comment if it has one.
type row struct{ comment, left, right string }

// columns aligns rows as gofmt does: a comment or a value of several lines starts afresh.
func columns(rows []row) (lines []string) {
	alone := func(r row) bool { return strings.Contains(r.right, "\n") }
	for len(rows) > 0 {
		n, width := 1, len(rows[0].left)
		for ; n < len(rows) && rows[n].comment == "" && !alone(rows[n]) && !alone(rows[0]); n++ {
			width = max(width, len(rows[n].left))
		}
		for _, r := range rows[:n] {
			lines = append(lines, r.comment+r.left+strings.Repeat(" ", width+1-len(r.left))+r.right)
		}
		rows = rows[n:]
	}
	return lines
}

// composite returns a composite literal with a line for each key and value.
func composite(goType string, pairs ...row) string {
	for i := range pairs {
		pairs[i].left, pairs[i].right = pairs[i].left+":", pairs[i].right+","
	}
	return goType + "{\n" + strings.Join(columns(pairs), "\n") + "\n}"
}

func pair(key, value string) row { return row{left: key, right: value} }

// indent appends code to out, with the tabs that its brackets call for.
func indent(out []byte, code string) []byte {
	depth, continued := 0, false
	for line := range strings.SplitSeq(code, "\n") {
		if line == "" {
			out = append(out, '\n')
			continue
		}
		if line[0] == '}' || line[0] == ')' {
			depth--
		}
		tabs := depth
		if continued {
			tabs++
		} else if strings.HasPrefix(line, "case ") {
			tabs--
		}
		for range tabs {
			out = append(out, '\t')
		}
		out = append(append(out, line...), '\n')
		if last := line[len(line)-1]; !strings.HasPrefix(line, "//") {
			continued = last == '|'
			if last == '{' || last == '(' {
				depth++
			}
		}
	}
	return out
}

// mentions reports whether code uses name, outside its comments and strings. A name
// that ends in a dot is a package's.
func mentions(code, name string) bool {
	inName := func(i int) bool {
		return i >= 0 && i < len(code) && (code[i] == '_' || isDigit(code[i]) || unicode.IsLetter(rune(code[i])))
	}
	for at := 0; ; at += len(name) {
		next := strings.Index(code[at:], name)
		if next < 0 {
			return false
		}
		at += next
		before := code[strings.LastIndexByte(code[:at], '\n')+1 : at]
		if inName(at-1) || strings.HasSuffix(before, ".") || inName(at+len(name)) && !strings.HasSuffix(name, ".") || strings.HasPrefix(before, "//") {
			continue
		}
		if strings.Count(unescaped.Replace(before), `"`)%2 == 0 {
			return true
		}
	}
}

var unescaped = strings.NewReplacer(`\\`, "", `\"`, "")

const commentWidth = 81

// asGofmt makes the changes that gofmt would make to a comment. At the start of a
// line, +build would be a build constraint.
var asGofmt = strings.NewReplacer("``", "“", "''", "”", "+build", `"+build"`)

// comment wraps paragraphs into line comments that stay comments whatever they hold.
func comment(paragraphs ...string) string {
	var text strings.Builder
	for _, p := range paragraphs {
		words := strings.Fields(prose.Join(prose.Lines(p)...))
		if len(words) > 0 && text.Len() > 0 {
			text.WriteString("//\n")
		}
		for _, line := range textwrap.Lines(asGofmt.Replace(strings.Join(words, " ")), commentWidth) {
			text.WriteString("// " + line + "\n")
		}
	}
	return text.String()
}

// doc returns the comment of the Go form of an item: lead, the spec's own words,
// then any notes.
func (g *generator) doc(lead string, item *spec.Item, notes ...string) string {
	if g.api.First.Before(item.Since) {
		notes = append(notes, "Since "+item.Since.String()+".")
	}
	deprecated := ""
	if item.Deprecated != "" {
		deprecated = "Deprecated: " + item.Deprecated
	}
	return comment(lead+" "+item.Doc+" "+strings.Join(notes, " "), deprecated)
}

func versionLiteral(v spec.Version) string {
	if v.Minor == 0 {
		return fmt.Sprintf("cabi.Version{Major: %d}", v.Major)
	}
	return fmt.Sprintf("cabi.Version{Major: %d, Minor: %d}", v.Major, v.Minor)
}
