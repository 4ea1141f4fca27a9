// Package cpp preprocesses C headers into tokens that know where they came from.
//
// modernc.org/cc has a preprocessor too, but it stops at the first missing
// include, misplaces tokens expanded from another file's macro, and does not
// bound include depth. This one goes on past what is missing, keeps comments,
// and notes whether the header ever asked which target it is being read for.
package cpp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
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
	Name    string   // identifies Macros among the environments that share Files
	Macros  string   // #define lines
	Varying []string // macros that another environment defines differently, or not at all
}

// Unit is the result of preprocessing.
type Unit struct {
	Tokens []Token
	Macros []*Macro     // those that the headers leave defined, in order, without include guards
	Packs  []PackChange // in order
	Gaps   []Gap        // in order
	System []string     // the stand-in headers included
	Files  []string     // the other files read
	Varies bool         // one of Env.Varying was tested or used
}

// PackChange is a #pragma pack that applies from Unit.Tokens[Index] on.
type PackChange struct{ Index, Pack int }

// Gap is a directive that a compiler would have stopped at, or whose effect on
// the ABI is not modelled.
type Gap struct {
	Index     int // in Unit.Tokens
	At        Location
	Directive string
	Reason    string
}

type preprocessor struct {
	files   *Files
	unit    Unit
	macros  map[string]*Macro
	defined []*Macro
	saved   map[string][]*Macro // by #pragma push_macro
	stack   []*cursor
	once    map[*file]bool
	entered map[*file]bool
	packs   []savedPack
	pack    int
	counter int
	work    int
	nesting int
}

// cursor is a file being read.
type cursor struct {
	file  *file
	next  int
	conds []condition
}

// condition is an #if whose #endif is still to come.
type condition struct {
	at    Location
	taken bool
}

// Run preprocesses the headers at paths, one after another.
func Run(files *Files, env Env, paths []string) (unit *Unit, err error) {
	p := &preprocessor{
		files: files, macros: map[string]*Macro{}, saved: map[string][]*Macro{},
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
	predefined, err := files.builtin(env.Name, env.Macros)
	if err != nil {
		return nil, err
	}
	p.read(predefined)
	for _, name := range env.Varying {
		if p.macros[name] == nil {
			p.macros[name] = &Macro{absent: true}
		}
		p.macros[name].varying = true
	}
	for _, path := range paths {
		f, err := files.open(path)
		if err != nil {
			return nil, err
		}
		p.read(f)
	}
	p.listMacros()
	return &p.unit, nil
}

// fail ends the run; [Run] turns the panic into its error.
func (p *preprocessor) fail(at Location, format string, args ...any) {
	panic(&Error{p.files.Pos(at), fmt.Sprintf(format, args...)})
}

func (p *preprocessor) spend(tokens int, at Location) {
	if p.work += tokens; p.work > MaxTokens {
		p.fail(at, "includes and macros expand to more than the limit of %d tokens", MaxTokens)
	}
}

func (p *preprocessor) read(f *file) {
	p.enter(f, f.base)
	e := expander{p: p, fromFiles: true}
	for t, ok := e.expanded(); ok; t, ok = e.expanded() {
		if t.Text == "_Pragma" || t.Text == "__pragma" {
			e.pragmaOperator(t)
		} else {
			p.unit.Tokens = append(p.unit.Tokens, t)
		}
	}
}

func (p *preprocessor) enter(f *file, from Location) {
	if p.once[f] || f.guard != "" && p.lookup(f.guard) != nil {
		return
	}
	if len(p.stack) == MaxIncludeDepth {
		p.fail(from, "includes are nested more than %d deep; does %s lack an include guard?", MaxIncludeDepth, f.path)
	}
	if !p.entered[f] && !f.system {
		p.unit.Files = append(p.unit.Files, f.path)
		p.unit.Tokens = slices.Grow(p.unit.Tokens, len(f.tokens))
	}
	p.entered[f] = true
	p.spend(len(f.tokens)+1, from)
	p.stack = append(p.stack, &cursor{file: f})
}

func (t Token) isDirective() bool { return t.lineStart && t.Text == "#" }

// nextInFiles obeys directives until it reaches a token of ordinary text.
func (p *preprocessor) nextInFiles() (Token, bool) {
	for len(p.stack) > 0 {
		c := p.stack[len(p.stack)-1]
		tokens := c.file.tokens
		if c.next == len(tokens) {
			if len(c.conds) > 0 {
				p.fail(c.conds[len(c.conds)-1].at, "this #if has no #endif")
			}
			p.stack = p.stack[:len(p.stack)-1]
			continue
		}
		start := c.next
		if c.next++; !tokens[start].isDirective() {
			return tokens[start], true
		}
		for c.next < len(tokens) && !tokens[c.next].lineStart {
			c.next++
		}
		if c.next > start+1 {
			p.directive(c, tokens[start:c.next])
		}
	}
	return Token{}, false
}

func (p *preprocessor) directive(c *cursor, line []Token) {
	at, verb, args := line[0].At, line[1].Text, line[2:]
	switch verb {
	case "if", "ifdef", "ifndef":
		c.conds = append(c.conds, condition{at: at})
		p.branch(c, at, verb, args)
	case "elif", "elifdef", "elifndef", "else", "endif":
		if len(c.conds) == 0 {
			p.fail(at, "this #%s has no #if", verb)
		}
		if verb == "endif" {
			c.conds = c.conds[:len(c.conds)-1]
		} else {
			p.branch(c, at, verb, args)
		}
	case "define":
		p.define(c.file, at, args)
	case "undef":
		delete(p.macros, p.macroName(at, args))
	case "include", "include_next", "import":
		p.include(c.file, at, args)
	case "pragma":
		p.pragma(c.file, at, args)
	case "error":
		p.gap(at, "#error "+spell(args), "the header stops a compiler here; it may want a -D, or another header read first")
	case "warning", "line", "ident", "sccs":
	default:
		if line[1].Kind != Number { // a line marker
			p.gap(at, spell(line), "not a directive of C")
		}
	}
}

func (p *preprocessor) gap(at Location, directive, reason string) {
	p.unit.Gaps = append(p.unit.Gaps, Gap{len(p.unit.Tokens), at, directive, reason})
}

// branch enters or skips the lines that follow an #if, #elif or #else.
func (p *preprocessor) branch(c *cursor, at Location, verb string, args []Token) {
	cond := &c.conds[len(c.conds)-1]
	if !cond.taken {
		switch strings.TrimPrefix(verb, "el") {
		case "if":
			cond.taken = p.holds(at, args)
		case "ifdef":
			cond.taken = p.isDefined(p.macroName(at, args))
		case "ifndef":
			cond.taken = !p.isDefined(p.macroName(at, args))
		default:
			cond.taken = true
		}
		if cond.taken {
			return
		}
	}
	c.next = nextBranch(c.file.tokens, c.next)
}

// nextBranch returns the index of the next #elif, #else or #endif at the level of from.
func nextBranch(tokens []Token, from int) int {
	depth := 0
	for i := from; i+1 < len(tokens); i++ {
		if !tokens[i].isDirective() || tokens[i+1].lineStart {
			continue
		}
		switch verb := tokens[i+1].Text; verb {
		case "if", "ifdef", "ifndef":
			depth++
		case "elif", "elifdef", "elifndef", "else", "endif":
			if depth == 0 {
				return i
			}
			if verb == "endif" {
				depth--
			}
		}
	}
	return len(tokens)
}

func (p *preprocessor) include(from *file, at Location, args []Token) {
	f, name := p.resolve(from, at, args)
	if f == nil {
		p.gap(at, "#include "+name, "the file cannot be found; name its folder with -I")
		return
	}
	if f.system && !from.system && !slices.Contains(p.unit.System, name[1:len(name)-1]) {
		p.unit.System = append(p.unit.System, name[1:len(name)-1])
	}
	p.enter(f, at)
}

// resolve finds the file that args name, and returns that name with its quotes.
func (p *preprocessor) resolve(from *file, at Location, args []Token) (*file, string) {
	if len(args) > 0 && args[0].Kind == Ident {
		args = p.expandAll(args, at)
	}
	name := spell(args)
	end := strings.IndexAny(name[min(1, len(name)):], `">`) + 1
	if end == 0 || name[0] != '"' && name[0] != '<' {
		return nil, name
	}
	f, err := p.files.find(name[1:end], name[0] == '"', from)
	if fault, ok := err.(*Error); ok {
		panic(fault)
	} else if err != nil {
		p.fail(at, "%v", err)
	}
	return f, name[:end+1]
}

func (p *preprocessor) pragma(in *file, at Location, args []Token) {
	if len(args) == 0 {
		return
	}
	var words []string // between the parentheses
	for _, t := range args[1:] {
		if t.Kind != Punct {
			words = append(words, strings.Trim(t.Text, `"`))
		}
	}
	switch verb := args[0].Text; {
	case verb == "once":
		p.once[in] = true
	case verb == "pack":
		if !p.pragmaPack(words) {
			p.gap(at, "#pragma "+spell(args), "compilers disagree on what this packs to; write the alignment as a number")
		}
	case verb == "push_macro" && len(words) == 1:
		p.saved[words[0]] = append(p.saved[words[0]], p.macros[words[0]])
	case verb == "pop_macro" && len(words) == 1:
		if saved := p.saved[words[0]]; len(saved) > 0 {
			p.macros[words[0]], p.saved[words[0]] = saved[len(saved)-1], saved[:len(saved)-1]
		}
	case verb == "ms_struct", verb == "scalar_storage_order", verb == "options", verb == "align", verb == "redefine_extname":
		p.gap(at, "#pragma "+spell(args), "its effect on the ABI is not modelled")
	}
}

type savedPack struct {
	label string
	pack  int
}

// pragmaPack obeys pack(), pack(N), pack(push[, label][, N]) and pack(pop[, label]).
// It reports false for an N that is a macro, which GCC takes for a label.
func (p *preprocessor) pragmaPack(words []string) (understood bool) {
	verb, label, pack := "", "", -1
	for _, word := range words {
		if n, err := strconv.Atoi(word); err == nil {
			pack = n
		} else if word == "push" || word == "pop" || word == "show" {
			verb = word
		} else {
			label = word
		}
	}
	switch {
	case verb == "push":
		p.packs = append(p.packs, savedPack{label, p.pack})
	case verb == "pop":
		for i, saved := range slices.Backward(p.packs) {
			if label == "" || saved.label == label {
				p.pack, p.packs = saved.pack, p.packs[:i]
				break
			}
		}
	case len(words) == 0:
		p.pack = 0
	}
	if pack >= 0 && pack <= 16 && pack&(pack-1) == 0 {
		p.pack = pack
	}
	p.unit.Packs = append(p.unit.Packs, PackChange{len(p.unit.Tokens), p.pack})
	return label == "" || p.lookup(label) == nil
}
