// Package cpp preprocesses C headers into tokens that know where they came from.
//
// It needs no system headers: package csystem answers for them. It goes on past
// what is missing, keeps comments, and says what it did not know: each skipped
// [Branch] can tell what it would take to enter it.
package cpp

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"abikit/internal/clex"
	"abikit/internal/csystem"
	"abikit/internal/lazy"
	"abikit/internal/spec"
)

// The limits on one header with everything that it includes.
const (
	MaxBytes        = 16 << 20
	MaxIncludeDepth = 200
	MaxNesting      = 200     // of brackets, and of macro calls within arguments
	MaxTokens       = 2 << 20 // read from files or produced by macros
)

// Env is what a compiler knows before it reads the first line.
type Env struct {
	Target  *spec.Target
	Defines string // #define lines
	Assume  Assumptions
}

// Unit is the result of preprocessing.
type Unit struct {
	Tokens     []clex.Token
	Macros     []*Macro      // those that the headers leave defined, in order, without include guards
	Expansions []Expansion   // of the headers' macros, in order
	Packs      []PackChange  // in order
	Linkages   []LinkageMark // in order
	Gaps       []Gap         // in order
	System     []string      // the system headers included
	Files      []string      // the project's files read

	Skipped []*Branch
	Entered []clex.Offset // the [Branch.At] of those that were not

	questions []question
}

// Expansion is a use of a macro that gave the tokens at Unit.Tokens[Index].
type Expansion struct {
	Index int
	At    clex.Offset
	Macro *Macro
}

// PackChange is a #pragma pack that applies from Unit.Tokens[Index] on.
type PackChange struct {
	Index, Pack int
	Doubt       string // what may give another packing: a macro, or a header that was not read
}

// Gap is a directive that was not obeyed.
type Gap struct {
	Kind      GapKind
	Index     int // in Unit.Tokens
	At        clex.Offset
	Directive string
	Reason    string
}

// GapKind says what follows from a [Gap].
type GapKind int

// The kinds of gap.
const (
	Unmodelled GapKind = iota // it may affect the ABI
	Refusal                   // the target's compiler stops here
	Unread                    // a header or a condition is not known, and what hangs on it is [Open]
	Harmless                  // it has no bearing on the ABI
)

type preprocessor struct {
	files   *Files
	assume  Assumptions
	system  csystem.Scope
	unit    Unit
	macros  macroTable
	defined []*Macro
	saved   map[string][]*Macro // by #pragma push_macro
	stack   []*cursor
	once    map[*file]bool
	entered map[*file]bool
	packs   []savedPack
	packing packing
	counter int
	work    int
	nesting int

	parameters []string // of the macro whose definition is being expanded

	inText     bool                     // tokens are being expanded for Unit.Tokens
	answers    map[string]csystem.Macro // since the last system header
	undefined  map[string]bool          // by #undef, with no unread header since
	unread     []string                 // the includes that were not found, with their quotes
	templates  []string                 // the text that others of them are generated from
	linkages   map[string]LinkageKind   // what macros stand for in C++
	own        []*file                  // the project's files entered so far
	braces     int                      // open in Unit.Tokens
	outerBrace int                      // the index of the first of them
}

// cursor is a file being read.
type cursor struct {
	file    *file
	next    int
	choices []choice
}

// Run preprocesses the headers at paths, one after another.
func Run(files *Files, env Env, paths []string) (unit *Unit, err error) {
	p := &preprocessor{
		files: files, assume: env.Assume, system: csystem.Scope{Target: env.Target},
		macros: macroTable{byName: make(map[string]*Macro, files.defined)}, saved: map[string][]*Macro{}, undefined: map[string]bool{},
		answers: map[string]csystem.Macro{}, linkages: map[string]LinkageKind{"__BEGIN_DECLS": OpensLinkage, "__END_DECLS": ClosesLinkage},
		once: map[*file]bool{}, entered: map[*file]bool{},
	}
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *Error:
			err = fault
		default:
			panic(fault)
		}
	}()
	p.unit.Tokens = make([]clex.Token, 0, files.produced+files.produced/8)
	p.read(p.must(files.builtin(systemName, systemMacros)))
	p.read(p.must(files.builtin("<command line>", env.Defines)))
	for _, path := range paths {
		f, err := files.open(path)
		if err != nil {
			return nil, err
		}
		p.read(f)
	}
	p.listMacros()
	files.produced, files.defined = len(p.unit.Tokens), len(p.macros.byName)
	return &p.unit, nil
}

func (p *preprocessor) must(f *file, err error) *file {
	if err != nil {
		panic(err)
	}
	return f
}

// fail ends the run; [Run] turns the panic into its error.
func (p *preprocessor) fail(at clex.Offset, format string, args ...any) {
	panic(&Error{p.files.Pos(at), fmt.Sprintf(format, args...)})
}

func (p *preprocessor) spend(tokens int, at clex.Offset) {
	p.work += tokens
	if p.work > MaxTokens {
		p.fail(at, "includes and macros expand to more than the limit of %d tokens", MaxTokens)
	}
}

// annotation matches the macros of <sal.h>, which only advise Microsoft's analyser.
var annotation = lazy.Regexp(`^_[A-Z][a-z]\w*_$`)

func (p *preprocessor) read(f *file) {
	p.enter(f, f.base)
	e := expander{p: p, fromFiles: true}
	p.inText = true
	for t, ok := e.expanded(); ok; t, ok = e.expanded() {
		switch {
		case t.Text == "_Pragma" || t.Text == "__pragma":
			e.pragmaOperator(t)
			continue
		case t.Text[0] == '_' && annotation().MatchString(t.Text) && p.askMacro("_In_").Defined:
			e.parenthesized(t)
			continue
		case t.Kind == clex.Stray && t.Text[0] >= utf8.RuneSelf:
			p.fail(t.At, "%s", Pasted(t))
		case t.Text == "{" && clex.TextAt(p.unit.Tokens, len(p.unit.Tokens)-1) != `"C"`:
			p.braces++
			if p.braces == 1 {
				p.outerBrace = len(p.unit.Tokens)
			}
		case t.Text == "}":
			p.braces = max(p.braces-1, 0)
		}
		var plain []clex.Token
		if len(e.frames) == 0 {
			plain = p.takePlain()
		}
		if n := len(p.unit.Tokens) + len(plain); n >= cap(p.unit.Tokens) { // append would grow it by only a quarter
			p.unit.Tokens = slices.Grow(p.unit.Tokens, n+len(f.tokens))
		}
		p.unit.Tokens = append(append(p.unit.Tokens, t), plain...)
	}
	p.inText = false
}

// takePlain takes the tokens that come next in the current file and need no closer look, as most do.
func (p *preprocessor) takePlain() []clex.Token {
	if len(p.stack) == 0 {
		return nil
	}
	c := p.stack[len(p.stack)-1]
	rest := c.file.tokens[c.next:]
	for i, t := range rest {
		if first := t.Text[0]; first == '#' || first == '{' || first == '}' || first == '_' || t.Kind == clex.Stray || p.namesMacro(t) {
			rest = rest[:i]
			break
		}
	}
	c.next += len(rest)
	return rest
}

// Pasted describes a stray token that is not ASCII.
func Pasted(t clex.Token) string {
	r, _ := utf8.DecodeRuneInString(t.Text)
	if r == utf8.RuneError {
		return fmt.Sprintf("the byte %#x is not C, nor UTF-8; type it again", t.Text[0])
	}
	return fmt.Sprintf("the character %#U is not C; type it again", r)
}

func (p *preprocessor) enter(f *file, from clex.Offset) {
	if p.once[f] || f.guard != "" && p.macros.get(f.guard) != nil {
		return
	}
	if len(p.stack) == MaxIncludeDepth {
		p.fail(from, "includes are nested more than %d deep; does %s lack an include guard?", MaxIncludeDepth, f.path)
	}
	if !p.entered[f] && !f.system {
		p.unit.Files, p.own = append(p.unit.Files, f.path), append(p.own, f)
	}
	p.entered[f] = true
	p.spend(len(f.tokens)+1, from)
	p.stack = append(p.stack, &cursor{file: f})
}

func isDirective(t clex.Token) bool { return t.LineStart && t.Text == "#" }

// nextInFiles obeys directives until it reaches a token of ordinary text.
func (p *preprocessor) nextInFiles() (clex.Token, bool) {
	for len(p.stack) > 0 {
		c := p.stack[len(p.stack)-1]
		tokens := c.file.tokens
		if c.next == len(tokens) {
			if len(c.choices) > 0 {
				p.fail(c.choices[len(c.choices)-1].at, "this #if has no #endif")
			}
			p.stack = p.stack[:len(p.stack)-1]
			continue
		}
		start := c.next
		c.next++
		if !isDirective(tokens[start]) {
			return tokens[start], true
		}
		c.next = lineEnd(tokens, start)
		if c.next > start+1 {
			p.inText = false
			p.directive(c, tokens[start:c.next])
			p.inText = true
		}
	}
	return clex.Token{}, false
}

// lineEnd returns the index of the first token after the line that starts at start.
func lineEnd(tokens []clex.Token, start int) int {
	end := start + 1
	for end < len(tokens) && !tokens[end].LineStart {
		end++
	}
	return end
}

func (p *preprocessor) directive(c *cursor, line []clex.Token) {
	at, verb, args := line[0].At, line[1].Text, line[2:]
	switch verb {
	case "if", "ifdef", "ifndef":
		c.choices = append(c.choices, choice{at: at, body: c.next})
		p.branch(c, at, verb, args)
	case "elif", "elifdef", "elifndef", "else", "endif":
		if len(c.choices) == 0 {
			p.fail(at, "this #%s has no #if", verb)
		}
		if verb == "endif" {
			p.endChoice(c, at)
		} else {
			p.branch(c, at, verb, args)
		}
	case "define":
		p.define(c.file, at, args)
	case "undef":
		name := p.macroName(at, args)
		p.macros.set(name, nil)
		p.undefined[name] = true
	case "include", "include_next", "import":
		p.include(c.file, at, args)
	case "pragma":
		p.pragma(c.file, at, args)
	case "error":
		p.gap(Refusal, at, "#error "+clex.Spell(args), "the header stops a compiler here; it may want a -D, or another header read first")
	case "warning", "line", "ident", "sccs":
		p.gap(Harmless, at, "#"+clex.Spell(line[1:]), "")
	default:
		if line[1].Kind != clex.Number { // a line marker
			p.gap(Unmodelled, at, clex.Spell(line), "not a directive of C")
		}
	}
}

func (p *preprocessor) gap(kind GapKind, at clex.Offset, directive, reason string) {
	p.unit.Gaps = append(p.unit.Gaps, Gap{kind, len(p.unit.Tokens), at, directive, reason})
}
