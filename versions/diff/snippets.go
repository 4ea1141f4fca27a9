package diff

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"abikit/spec"
)

// compareText covers what the model keeps as C text.
func (c *comparison) compareText(at site, before spec.Decl) {
	name := at.subject
	after := c.new.texts[name]
	if after == nil {
		c.reportLostText(at, before)
		return
	}
	if c.old.texts[name] != before {
		return // its namesake stands for it
	}
	at.new = after.Info()
	first := len(c.findings)
	defer func() {
		for i := range c.findings[first:] {
			if f := &c.findings[first+i]; f.Rule.Verdict > Same {
				f.OldText, f.NewText = textOf(before), textOf(after)
			}
		}
	}()
	var a, b definition
	if textOf(before) != textOf(after) { // most are unchanged, and need no tokens
		a, b = definitionOf(before), definitionOf(after)
	}
	unsupported, _ := after.(*spec.Unsupported)
	switch {
	case a.equal(b) && unsupported != nil:
		c.report(notReviewed, at, "%s is unchanged, but not reviewed: %s", name, unsupported.Reason)
	case a.equal(b), !c.specs && (hasBranch(before, b) || hasBranch(after, a)):
	case unsupported != nil:
		c.report(cannotJudge, at, "%s has changed, and cannot be reviewed: %s", name, unsupported.Reason)
	case a.isObjectMacro() && isVersionName(name, true):
		c.report(versionMoved, at, "%s has another definition", name)
	case a.macro && b.macro && a.isDecoration(c.old) && b.isDecoration(c.new):
		c.report(notReviewed, at, "%s has another definition; the declarations that use it are judged instead", name)
	default:
		c.compareArithmetic(at, before, a, b)
	}
}

func (c *comparison) compareArithmetic(at site, before spec.Decl, a, b definition) {
	switch example, known := differingCall(at.subject, a, c.old, b, c.new); {
	case !known:
		c.report(cannotJudge, at, "%s %s has another definition", kindOf(before), at.subject)
	case example != "":
		c.report(constantChanged, at, "%s", example)
	default:
		c.report(constantRespelled, at, "%s is written differently, and gives the same numbers", at.subject)
	}
}

func (c *comparison) reportLostText(at site, before spec.Decl) {
	_, isSnippet := before.(*spec.Snippet)
	heir := c.new.symbols[at.subject]
	switch {
	case isSnippet && heir != nil && c.old.symbols[at.subject] == nil:
		at.new = heir.Info()
		c.report(added, at, "%s %s now has a symbol of its own", kindOf(before), at.subject)
	case isSnippet && isVersionName(at.subject, true) && c.new.values[at.subject] != nil:
		c.report(versionMoved, at, "%s has another definition", at.subject)
	case isSnippet && (!c.new.declares(at.subject) || c.old.values[at.subject] != nil || c.old.symbols[at.subject] != nil):
		c.report(nameRemoved, at, "%s %s is gone", kindOf(before), at.subject)
	case c.new.declares(at.subject) || c.new.tags[at.subject] != nil:
		c.settled[at.subject] = true
		c.report(cannotJudge, at, "%s is now another kind of declaration, and its old form cannot be reviewed", at.subject)
	default:
		c.report(cannotJudge, at, "%s is gone, and cannot be reviewed: %s", at.subject, before.(*spec.Unsupported).Reason)
	}
}

// definition is C text as tokens. A macro's parameters are numbered, so that
// their names do not count.
type definition struct {
	macro  bool
	params int // -1 unless it is a function-like macro
	body   []string
}

var (
	cToken = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|\\\r?\n|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w$]+|` +
		`\.\.\.|<<=?|>>=?|->|\+\+|--|&&|\|\||##|[-+*/%&|^<>=!]=|\S`)
	macroHead = regexp.MustCompile(`^\s*#\s*define\s+[\w$]+(\(?)`)
)

func tokenize(text string) []string {
	return slices.DeleteFunc(cToken.FindAllString(text, -1), func(t string) bool {
		return strings.HasPrefix(t, "/*") || strings.HasPrefix(t, "//") || t[0] == '\\'
	})
}

func isMacro(s *spec.Snippet) bool { return macroHead.MatchString(s.C) }

func textOf(d spec.Decl) string {
	if snippet, ok := d.(*spec.Snippet); ok {
		return snippet.C
	}
	return d.(*spec.Unsupported).Tokens
}

func definitionOf(d spec.Decl) definition {
	def := definition{params: -1, body: tokenize(textOf(d))}
	snippet, ok := d.(*spec.Snippet)
	if !ok {
		return def
	}
	var params []string
	switch head := macroHead.FindStringSubmatch(snippet.C); {
	case head == nil:
		params = inlineParameters(def.body, snippet.Name)
	case head[1] == "":
		def.macro, def.body = true, def.body[3:]
	default:
		end := max(slices.Index(def.body, ")"), 4)
		params = slices.DeleteFunc(slices.Clone(def.body[4:end]), func(t string) bool { return t == "," })
		def.macro, def.params, def.body = true, len(params), def.body[min(end+1, len(def.body)):]
	}
	for i, token := range def.body {
		isMember := !def.macro && i > 0 && (def.body[i-1] == "." || def.body[i-1] == "->")
		if n := slices.Index(params, token); n >= 0 && !isMember {
			def.body[i] = "@" + strconv.Itoa(n)
		}
	}
	return def
}

// defineLine matches one #define, with its continued lines.
var defineLine = regexp.MustCompile(`(?m)^\s*#\s*define\b(?:.*\\\r?\n)*.*`)

// hasBranch reports whether a spec's snippet, which may choose between definitions
// with #if, offers the one that a header was read to have.
func hasBranch(d spec.Decl, chosen definition) bool {
	return slices.ContainsFunc(defineLine.FindAllString(textOf(d), -1), func(line string) bool {
		return chosen.macro && definitionOf(&spec.Snippet{C: line}).equal(chosen)
	})
}

// inlineParameters returns the names that end each parameter of a function's definition.
func inlineParameters(tokens []string, function string) (names []string) {
	depth := 0
	for i := slices.Index(tokens, function) + 1; i > 0 && i < len(tokens); i++ {
		if (tokens[i] == "," || tokens[i] == ")") && depth == 1 && tokens[i-2] != "(" && isIdentifier(tokens[i-1]) {
			names = append(names, tokens[i-1])
		}
		if tokens[i] == "(" {
			depth++
		} else if tokens[i] == ")" {
			depth--
		}
		if depth == 0 {
			break
		}
	}
	return names
}

func isIdentifier(token string) bool {
	c := token[0]
	return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func (d definition) equal(other definition) bool {
	return d.params == other.params && slices.Equal(d.body, other.body)
}

func (d definition) isObjectMacro() bool { return d.macro && d.params < 0 }

var decorationWords = setOf("__attribute__ __declspec extern static inline __inline __inline__ __cdecl __stdcall _Noreturn noexcept")

// isDecoration reports whether a macro only dresses declarations, itself or through
// the macro that it names.
func (d definition) isDecoration(in *scope) bool {
	const maxAliases = 8 // macros may name each other in a ring
	for range maxAliases {
		if len(d.body) != 1 || in.texts[d.body[0]] == nil {
			break
		}
		d = definitionOf(in.texts[d.body[0]])
	}
	return d.macro && (len(d.body) == 0 || decorationWords[d.body[0]])
}
