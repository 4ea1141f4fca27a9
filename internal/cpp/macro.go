package cpp

import (
	"slices"
	"strconv"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/csystem"
)

// Macro is a #define.
type Macro struct {
	Name      clex.Token
	Start     clex.Offset // of the #
	Index     int         // where it stands in Unit.Tokens
	Function  bool
	Params    []clex.Token // with their parentheses and commas
	Body      []clex.Token
	Expansion []clex.Token // Body with the macros in it replaced, as the end of the headers sees them
	Final     bool         // it is in Unit.Macros

	names    []string // of the parameters
	variadic bool
	active   bool // being expanded
	system   bool // it is one of systemMacros
	own      bool // a file of the project defines it
}

// macroTable holds the macros that are defined. Most names are none, which its sieve shows without hashing them.
type macroTable struct {
	byName map[string]*Macro
	sieve  [1 << 13]bool
	asked  map[string]*Macro // if it is not nil, the answers of get
}

func (t *macroTable) hole(name string) *bool {
	n := len(name)
	return &t.sieve[(n+31*int(name[0])+521*int(name[n/2])+1931*int(name[n-1]))%len(t.sieve)]
}

func (t *macroTable) get(name string) (m *Macro) {
	if name != "" && *t.hole(name) {
		m = t.byName[name]
	}
	if t.asked != nil {
		t.asked[name] = m
	}
	return m
}

// set undefines the name if m is nil.
func (t *macroTable) set(name string, m *Macro) {
	if name != "" {
		*t.hole(name), t.byName[name] = true, m
	}
}

// needsHeader reports whether m is defined only once some system header is included.
func (m *Macro) needsHeader() bool { return m.system && !strings.HasPrefix(m.Name.Text, "__") }

// lookup returns the macro that a name in the text stands for, or nil.
func (p *preprocessor) lookup(name string) *Macro {
	m := p.macros.get(name)
	if m != nil && m.needsHeader() && !p.askMacro(name).Defined {
		return nil // a header may use the name for something else
	}
	return m
}

func (p *preprocessor) macroName(at clex.Offset, args []clex.Token) string {
	if len(args) == 0 || args[0].Kind != clex.Ident {
		p.fail(at, "this directive needs the name of a macro")
	}
	return args[0].Text
}

func (p *preprocessor) define(in *file, at clex.Offset, args []clex.Token) {
	name := p.macroName(at, args)
	m := &Macro{Name: args[0], Start: at, Index: len(p.unit.Tokens), Body: args[1:]}
	if len(m.Body) > 0 && m.Body[0].Text == "(" && !m.Body[0].Spaced {
		end := clex.Closing(m.Body, 0)
		if end < 0 {
			p.fail(at, "the parameters of %s lack a )", name)
		}
		m.Function, m.Params, m.Body = true, m.Body[:end+1], m.Body[end+1:]
		for i, t := range m.Params {
			m.variadic = m.variadic || t.Text == "..."
			if t.Kind == clex.Ident {
				m.names = append(m.names, t.Text)
			} else if t.Text == "..." && m.Params[i-1].Kind != clex.Ident {
				m.names = append(m.names, "__VA_ARGS__")
			}
		}
	}
	m.system, m.own = in.path == systemName, !in.system
	p.macros.set(name, m)
	if csystem.Narrows(name) {
		p.ask(question{kind: narrowing})
	}
	if m.own && !in.isGuard(m) {
		p.defined = append(p.defined, m)
	}
}

// isGuard tells an include guard from a default value that has a file to itself.
func (f *file) isGuard(m *Macro) bool {
	const tokensOfDefault = 9 // #ifndef X  #define X 1  #endif
	return m.Name.Text == f.guard && (len(m.Body) == 0 || clex.Spell(m.Body) == "1" && len(f.tokens) > tokensOfDefault)
}

func (p *preprocessor) listMacros() {
	for _, m := range p.defined {
		if p.macros.get(m.Name.Text) != m {
			continue
		}
		m.Expansion, m.Final = m.Body, true
		if slices.ContainsFunc(m.Body, func(t clex.Token) bool { return t.Text == "##" || p.namesMacro(t) }) {
			m.Expansion = p.expansionOf(m)
		}
		p.unit.Macros = append(p.unit.Macros, m)
	}
}

// expanded is a macro's expansion, with what each name that it met stood for.
type expanded struct {
	tokens []clex.Token
	met    map[string]*Macro
}

// expansionOf takes an earlier run's expansion if each name in it stands for the same definition.
func (p *preprocessor) expansionOf(m *Macro) []clex.Token {
	earlier, holds := p.files.expanded[m.Start]
	for name, was := range earlier.met {
		is := p.macros.get(name)
		holds = holds && (was == nil && is == nil || was != nil && is != nil && was.Start == is.Start && !is.needsHeader())
	}
	if !holds {
		p.macros.asked = map[string]*Macro{}
		earlier.tokens = p.expandDefinition(m)
		earlier.met, p.macros.asked = p.macros.asked, nil
		p.files.expanded[m.Start] = earlier
	}
	return earlier.tokens
}

func (p *preprocessor) namesMacro(t clex.Token) bool {
	return t.Kind == clex.Ident && p.macros.get(t.Text) != nil
}

// expandDefinition expands a macro, with its parameters standing for themselves.
func (p *preprocessor) expandDefinition(m *Macro) []clex.Token {
	start := frame{tokens: []clex.Token{m.Name}}
	if m.Function {
		start, m.active = frame{tokens: append(p.files.spare.take(), m.Body...), macro: m}, true
		for i, t := range m.Body {
			pasted := clex.TextAt(m.Body, i-1) == "##" || clex.TextAt(m.Body, i+1) == "##"
			start.tokens[i].Painted = pasted || slices.Contains(m.names, t.Text)
		}
	}
	p.parameters = m.names
	defer func() { p.parameters = nil }()
	e := expander{p: p, lenient: true, frames: []frame{start}}
	return p.files.spare.keep(e.rest())
}

// expander replaces macros in the tokens of its frames and, once those run out,
// of the files being read.
type expander struct {
	p         *preprocessor
	frames    []frame
	fromFiles bool
	test      *test // set in an #if, where names that are no macros become its variables
	lenient   bool  // a call may be left open, as the body of a macro may leave it
}

// frame is a macro's replacement, or tokens put back.
type frame struct {
	tokens []clex.Token
	next   int
	macro  *Macro
}

// spareLists holds lists of tokens that are done with. Each call of a macro needs
// several, and only until its replacement has been read.
type spareLists [][]clex.Token

// take returns an empty list.
func (s *spareLists) take() (list []clex.Token) {
	last := len(*s) - 1
	if last < 0 {
		return make([]clex.Token, 0, 16)
	}
	list, *s = (*s)[last], (*s)[:last]
	return list[:0]
}

// give takes back a list, of which no part may be used again.
func (s *spareLists) give(list []clex.Token) {
	if cap(list) > 0 {
		*s = append(*s, list)
	}
}

// keep trades a list for a copy that has no room to spare.
func (s *spareLists) keep(list []clex.Token) []clex.Token {
	defer s.give(list)
	return slices.Clone(list)
}

func (e *expander) raw() (clex.Token, bool) {
	for len(e.frames) > 0 {
		top := &e.frames[len(e.frames)-1]
		if top.next < len(top.tokens) {
			top.next++
			return top.tokens[top.next-1], true
		}
		if top.macro != nil {
			top.macro.active = false
			e.p.files.spare.give(top.tokens)
		}
		e.frames = e.frames[:len(e.frames)-1]
	}
	if e.fromFiles {
		return e.p.nextInFiles()
	}
	return clex.Token{}, false
}

func (e *expander) putBack(tokens ...clex.Token) { e.frames = append(e.frames, frame{tokens: tokens}) }

func (e *expander) expanded() (clex.Token, bool) {
	for {
		t, ok := e.raw()
		if !ok || t.Kind != clex.Ident || t.Painted {
			return t, ok
		}
		m := e.p.lookup(t.Text)
		if m == nil {
			return e.builtin(t), true
		}
		if m.active {
			t.Painted = true
			return t, true
		}
		var inner []clex.Token
		var args [][]clex.Token
		if m.Function {
			if inner, ok = e.parenthesized(t); !ok {
				return t, true
			}
			args = m.splitArguments(inner)
		}
		if e.p.inText {
			e.p.markLinkage(e.p.linkages[t.Text])
		}
		if e.p.inText && m.own {
			e.p.unit.Expansions = append(e.p.unit.Expansions, Expansion{len(e.p.unit.Tokens), t.At, m})
		}
		tokens := e.p.substitute(m, m.Body, args, t)
		e.p.files.spare.give(inner)
		m.active = true
		e.frames = append(e.frames, frame{tokens: tokens, macro: m})
	}
}

// builtin replaces the names that the preprocessor itself defines. __FILE__,
// __LINE__ and the clock are left alone: no ABI may depend on them.
func (e *expander) builtin(t clex.Token) clex.Token {
	switch {
	case t.Text == "__COUNTER__" && e.fromFiles:
		t.Text, t.Kind = strconv.Itoa(e.p.counter), clex.Number
		e.p.counter++
	case e.test != nil:
		t.Text = e.variable(t)
	}
	return t
}

func (e *expander) rest() []clex.Token {
	tokens := e.p.files.spare.take()
	for t, ok := e.expanded(); ok; t, ok = e.expanded() {
		tokens = append(tokens, t)
	}
	return tokens
}

// expandAll returns a new list.
func (p *preprocessor) expandAll(tokens []clex.Token, at clex.Offset) []clex.Token {
	p.nesting++
	if p.nesting > MaxNesting {
		p.fail(at, "macro calls are nested more than %d deep", MaxNesting)
	}
	defer func() { p.nesting-- }()
	p.spend(len(tokens), at)
	if !slices.ContainsFunc(tokens, p.namesMacro) {
		return append(p.files.spare.take(), tokens...)
	}
	e := expander{p: p, lenient: true, frames: []frame{{tokens: tokens}}}
	return e.rest()
}

// parenthesized takes the parentheses that follow name, if any do, and returns
// what is between them.
func (e *expander) parenthesized(name clex.Token) (inner []clex.Token, found bool) {
	open, ok := e.raw()
	if !ok {
		return nil, false
	}
	if open.Text != "(" {
		e.putBack(open)
		return nil, false
	}
	inner = e.p.files.spare.take()
	for depth := 1; ; {
		t, ok := e.raw()
		switch {
		case !ok && e.lenient:
			e.p.spend(len(inner), name.At)
			e.putBack(append([]clex.Token{open}, inner...)...)
			return nil, false
		case !ok:
			e.p.fail(name.At, "the arguments of %s lack a )", name.Text)
		case t.Text == "(":
			depth++
		case t.Text == ")":
			depth--
			if depth == 0 {
				return inner, true
			}
		case t.Kind == clex.Ident:
			m := e.p.macros.get(t.Text)
			t.Painted = t.Painted || m != nil && m.active
		}
		inner = append(inner, t)
	}
}

// splitArguments returns one argument for each parameter; the last takes any surplus.
func (m *Macro) splitArguments(inner []clex.Token) [][]clex.Token {
	args := make([][]clex.Token, max(len(m.names), 1))
	n, start, depth := 0, 0, 0
	for i, t := range inner {
		switch {
		case t.Text == "(":
			depth++
		case t.Text == ")":
			depth--
		case t.Text == "," && depth == 0 && n < len(args)-1:
			args[n], n, start = inner[start:i], n+1, i+1
		}
	}
	args[n] = inner[start:]
	return args
}

// substitute returns body with the arguments of a call put in.
func (p *preprocessor) substitute(m *Macro, body []clex.Token, args [][]clex.Token, call clex.Token) []clex.Token {
	expanded, out := make([][]clex.Token, len(args)), slices.Grow(p.files.spare.take(), len(body))
	param := func(i int) int {
		if i >= len(body) || body[i].Kind != clex.Ident {
			return -1
		}
		return slices.Index(m.names, body[i].Text)
	}
	pasting, leftEmpty := false, true
	for i := 0; i < len(body); i++ {
		t := body[i]
		t.At, t.LineStart = call.At, false
		n := param(i)
		if !pasting && t.Text[0] != '#' && n < 0 && t.Text != "__VA_OPT__" { // as most are
			out, leftEmpty = append(out, t), false
			p.spend(1, call.At)
			continue
		}
		piece := []clex.Token{t}
		switch {
		case t.Text == "##":
			pasting = true
			continue
		case t.Text == "#" && param(i+1) >= 0:
			i++
			piece[0].Text, piece[0].Kind = `"`+escaper.Replace(clex.Spell(args[param(i)]))+`"`, clex.String
			p.spend(len(piece[0].Text), call.At)
		case t.Text == "__VA_OPT__" && m.variadic && clex.Closing(body, i+1) > i+1:
			end := clex.Closing(body, i+1)
			piece = nil
			if len(args[len(args)-1]) > 0 {
				piece = p.substitute(m, body[i+2:end], args, call)
			}
			i = end
		case n < 0:
		case pasting && m.variadic && n == len(args)-1 && !leftEmpty && out[len(out)-1].Text == ",":
			piece, pasting = args[n], false
			if len(piece) == 0 { // GNU C drops the comma
				out = out[:len(out)-1]
			}
		case pasting || i+1 < len(body) && body[i+1].Text == "##":
			piece = args[n]
		default:
			if expanded[n] == nil {
				expanded[n] = p.expandAll(args[n], call.At)
			}
			piece = expanded[n]
		}
		p.spend(len(piece)+1, call.At)
		start := len(out)
		out = append(out, piece...)
		if len(piece) > 0 {
			out[start].Spaced = t.Spaced
			if pasting && !leftEmpty {
				out = slices.Replace(out, start-1, start+1, p.paste(out[start-1], out[start])...)
			}
		}
		pasting, leftEmpty = false, len(piece) == 0 && (leftEmpty || !pasting)
	}
	for _, list := range expanded {
		p.files.spare.give(list)
	}
	if len(out) > 0 {
		out[0].Spaced = call.Spaced
	}
	return out
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// paste joins two tokens, or leaves them apart if they do not make one, or if one stands for an argument.
func (p *preprocessor) paste(left, right clex.Token) []clex.Token {
	isParameter := func(t clex.Token) bool { return t.Painted && slices.Contains(p.parameters, t.Text) }
	if isParameter(left) || isParameter(right) {
		return []clex.Token{left, {Text: "##", At: left.At}, right}
	}
	text := left.Text + right.Text
	p.spend(len(text), left.At)
	if t, whole := clex.New(text, left.At); whole {
		t.Spaced = left.Spaced
		return []clex.Token{t}
	}
	return []clex.Token{left, right}
}

// pragmaOperator obeys _Pragma("...") and Microsoft's __pragma(...).
func (e *expander) pragmaOperator(name clex.Token) {
	args, _ := e.parenthesized(name)
	if name.Text == "_Pragma" {
		text, _ := strconv.Unquote(clex.Spell(e.p.expandAll(args, name.At)))
		args = clex.Tokens(text)
	}
	in, _ := e.p.files.locate(name.At)
	e.p.pragma(in, name.At, args)
}
