// Package code tells whether two macros or inline functions mean the same, and
// what one of them depends on.
//
// [Read] makes a tree in which the usual ways to write one thing come out alike:
// without idle parentheses, casts and attributes, with one form of loop and of
// comparison, and with parameters and locals known by position. What it cannot
// parse stays tokens, which must match. It errs only towards "different".
package code

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// Scope is what names mean on one side of a comparison.
type Scope interface {
	Layout() *spec.Layout
	Constant(name string) (spec.Literal, bool)
	Typedef(name string) *spec.Type
	Tag(name string) *spec.Type
	Symbol(name string) *spec.Type // of a function or variable
	Text(name string) string       // of a macro or inline function
	Expansion(name string) string  // that text, with the macros in it replaced
	Structs() iter.Seq[*spec.Struct]
}

// Definition is a macro, an inline function or an object with a value.
type Definition struct {
	Macro  bool
	Params int // -1 unless it is a function, or a macro like one

	// Exposed counts the places where a macro lacks the brackets that keep an
	// argument, or its whole body, apart from the code around it.
	Exposed int

	name       string
	scope      Scope
	body       []clex.Token // with a macro's parameters numbered
	root       *node
	expression bool // a macro's body is one expression

	signature *spec.Signature // of an inline function
	returned  []clex.Token    // what it returns, if it does nothing else
}

// node is an expression or a statement.
type node struct {
	op   string // an operator, a keyword, or one of the kinds below
	text string
	args []*node

	typ     *spec.Type // of its value, if known
	about   *spec.Type // what a sizeof measures
	value   int64      // of an integer
	local   *local
	wrapped bool // it stood in parentheses
	loose   bool // a number whose type does not matter where it stands
	width   int  // only so many low bytes of this arithmetic are used; 0 for all

	inlined *node // the statements that a call of a helper runs
	source  *node // the expression that a statement returns
}

// The kinds of node that are neither operators nor keywords.
const (
	nameNode    = "name"
	localNode   = "local"
	numberNode  = "number"
	tokenNode   = "token"  // unparsed
	tokensNode  = "tokens" // a run of them, and of blocks
	blockNode   = "block"
	listNode    = "list"  // an initializer in braces
	fieldNode   = "field" // a designated initializer
	callNode    = "call"
	castNode    = "cast"
	derefNode   = "deref"
	addressNode = "address"
	declareNode = "declare"
)

// local is a variable or parameter of an inline function, or of a block.
type local struct {
	typ       *spec.Type
	parameter int // counted from 1; 0 for a variable

	writes    int
	addressed bool
	idle      bool  // it only gives a name to a value
	value     *node // which stands in its place
}

// maxTokens bounds the work on one definition. A longer one is only tokens.
const maxTokens = 20000

// IsMacro reports whether text is a #define.
func IsMacro(text string) bool {
	head := clex.Lex(text, 0, 2).Tokens
	return clex.TextAt(head, 0) == "#" && clex.TextAt(head, 1) == "define"
}

// Read parses the text that defines name.
func Read(name, text string, scope Scope) *Definition {
	d := &Definition{Params: -1, name: name, scope: scope, body: clex.Tokens(text)}
	d.Macro = IsMacro(text) && len(d.body) > 2
	if d.Macro {
		d.numberParameters()
	}
	d.body = withoutHints(d.body)
	d.parse()
	return d
}

func (d *Definition) parse() {
	p := &parser{Definition: d, locals: map[string]*local{}}
	switch {
	case len(d.body) > maxTokens:
		d.root = p.tokens(d.body)
	case d.Macro:
		d.root = p.macro(d.body)
	default:
		d.root = p.function(d.name, d.body)
	}
}

// numberParameters leaves only a macro's body, with @0 for its first parameter,
// and with each use of # or ## as one token.
func (d *Definition) numberParameters() {
	body, params := d.body[3:], map[string]string{}
	if clex.TextAt(body, 0) == "(" && !body[0].Spaced && clex.Closing(body, 0) > 0 {
		end := clex.Closing(body, 0)
		for _, param := range clex.Split(body[1:end], ",") {
			if len(param) > 0 {
				params[strings.Replace(param[0].Text, "...", "__VA_ARGS__", 1)] = parameterName(len(params))
			}
		}
		d.Params, body = len(params), body[end+1:]
	}
	d.body = nil
	glued := false
	for _, t := range body {
		if number, ok := params[t.Text]; ok {
			t.Text = number
		}
		if last := len(d.body) - 1; last >= 0 && (glued || t.Text == "##") {
			d.body[last].Text, d.body[last].Kind = d.body[last].Text+t.Text, clex.Ident
		} else {
			d.body = append(d.body, t)
		}
		glued = t.Text == "##" || t.Text == "#"
	}
}

func parameterName(i int) string { return "@" + strconv.Itoa(i) }

func isParameter(text string) bool {
	return strings.HasPrefix(text, "@") && !strings.Contains(text, "#")
}

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

var (
	hintKeywords   = set("inline __inline __inline__ __forceinline register restrict __restrict __restrict__ __extension__ _Noreturn")
	hintAttributes = set("deprecated unused maybe_unused always_inline noinline nonnull returns_nonnull warn_unused_result nodiscard " +
		"pure const format noreturn nothrow leaf fallthrough warning hot cold used malloc artificial")
)

var plainSpellings = map[string]string{
	"__typeof__": "typeof", "__typeof": "typeof", "__asm__": "asm", "__asm": "asm", "__volatile__": "volatile",
	"__alignof__": "alignof", "_Alignof": "alignof", "__builtin_offsetof": "offsetof", "_Static_assert": "static_assert",
	"_declspec": "__declspec",
}

// withoutHints drops the keywords and attributes that change nothing at run time, and spells the others one way.
func withoutHints(tokens []clex.Token) (kept []clex.Token) {
	for i := 0; i < len(tokens); i++ {
		t, next := tokens[i], clex.TextAt(tokens, i+1)
		t.Text = cmp.Or(plainSpellings[t.Text], t.Text)
		open := -1 // the bracket around a list of attributes
		switch {
		case hintKeywords[t.Text], t.Text == "void" && next == ")" && clex.TextAt(tokens, i-1) == "(" && isParameterList(tokens, i-1):
			continue
		case t.Text == "_Pragma" && isMessage(clex.TextAt(tokens, i+2)):
			i = max(i, closingOr(tokens, i+1))
			continue
		case t.Text == "__attribute__" && next == "(":
			open = i + 2
		case t.Text == "__declspec" && next == "(", t.Text == "[" && next == "[":
			open = i + 1
		}
		if end := closingOr(tokens, open); end > open && !slices.ContainsFunc(clex.Split(tokens[open+1:end], ","), isMoreThanHint) {
			i = end
			if t.Text != "__declspec" {
				i++
			}
			continue
		}
		kept = append(kept, t)
	}
	return kept
}

func isMessage(pragma string) bool {
	return strings.HasPrefix(pragma, `"GCC warning`) || strings.HasPrefix(pragma, `"message`)
}

func closingOr(tokens []clex.Token, open int) int {
	if text := clex.TextAt(tokens, open); text != "(" && text != "[" {
		return -1
	}
	return clex.Closing(tokens, open)
}

func isMoreThanHint(attribute []clex.Token) bool {
	return !hintAttributes[strings.Trim(clex.TextAt(attribute, 0), "_")]
}

// isParameterList tells the (void) at open from a cast: no operand follows it.
func isParameterList(tokens []clex.Token, open int) bool {
	return open+3 >= len(tokens) || strings.Contains("{;,)=", tokens[open+3].Text)
}

var decorations = set("__attribute__ __declspec extern static __cdecl __stdcall noexcept _Pragma __pragma")

// IsDecoration reports whether a macro only dresses declarations, itself or
// through the macro that it names.
func (d *Definition) IsDecoration() bool {
	const maxAliases = 8 // macros may name each other in a ring
	for range maxAliases {
		name := clex.TextAt(d.body, 0)
		if !d.Macro || len(d.body) == 0 || !IsMacro(d.scope.Text(name)) || len(d.body) > 1 && closingOr(d.body, 1) != len(d.body)-1 {
			break
		}
		d = Read(name, d.scope.Text(name), d.scope)
	}
	return d.Macro && (len(d.body) == 0 || decorations[clex.TextAt(d.body, 0)] && !d.declaresSomething())
}

// bindings are the attributes by which a host finds or calls what a plugin defines.
var bindings = set("section allocate alias ms_abi sysv_abi")

// declaresSomething reports whether a macro that begins like a decoration also names or places something.
func (d *Definition) declaresSomething() bool {
	attributeEnd := -1
	for i, t := range d.body {
		switch word := t.Text; {
		case word == ";" || word == "=" || word == "}" || bindings[strings.Trim(word, "_")]:
			return true
		case i <= attributeEnd || t.Kind != clex.Ident || keywords[word] || scalarWords[word]:
		case word[0] == '_' || decorations[word] || word == strings.ToUpper(word) && !strings.Contains(word, "#") || IsMacro(d.scope.Text(word)):
			attributeEnd = closingOr(d.body, i+1)
		default:
			return true
		}
	}
	return false
}

var statementKeywords = set("return if for while do switch goto")

// IsPartOfDeclaration reports whether a macro holds members, enumerators or a
// type, and neither a value nor code that runs.
func (d *Definition) IsPartOfDeclaration() bool {
	for i, t := range d.body {
		if statementKeywords[t.Text] || t.Text == "{" && clex.TextAt(d.body, i-1) == ")" {
			return false
		}
	}
	isName := d.root.op == nameNode && (d.Params < 0 || isParameter(d.root.text))
	return d.Macro && d.root.op != listNode && (!d.expression || isName || d.root.op == "=" || d.root.op == ",") || d.IsDecoration()
}

// Entries returns the arguments of each entry of a list macro, such as
// X(IDLE, "idle") X(BUSY, "busy"). X is a parameter, or is left for the user to define.
func (d *Definition) Entries() (entries [][]string, ok bool) {
	for rest := d.body; len(rest) > 0; {
		callee, end := rest[0].Text, closingOr(rest, 1)
		if end < 0 || rest[0].Kind != clex.Ident || statementKeywords[callee] || d.scope.Symbol(callee) != nil {
			return nil, false
		}
		entry := []string{callee}
		for _, arg := range clex.Split(rest[2:end], ",") {
			var spelled strings.Builder
			for _, t := range arg {
				spelled.WriteString(t.Text + " ")
			}
			entry = append(entry, strings.TrimSpace(spelled.String()))
		}
		if d.scope.Text(callee) != "" && !isParameter(entry[1]) || !isParameter(callee) && clex.TextAt(rest, end+1) == ";" {
			return nil, false // it is neither an entry nor another list
		}
		rest = rest[end+1:]
		if len(rest) > 0 && (rest[0].Text == "," || rest[0].Text == ";") {
			rest = rest[1:]
		}
		entries = append(entries, entry)
	}
	return entries, d.Macro && len(entries) > 0
}

// Signature returns an inline function's type, or nil.
func (d *Definition) Signature() *spec.Signature { return d.signature }
