package cpp

import (
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/csystem"
	"abikit/internal/spec"
	"abikit/internal/spec/cexpr"
)

// Standing says who would see a condition come out the other way. A later one is further from the builds in review.
type Standing int

// The standings.
const (
	Open    Standing = iota // perhaps everyone: it hangs on a header that was not read, or on what a program includes first
	Dialect                 // those who build with C++, a newer or another compiler, or one of its options
	OptIn                   // those who define a macro themselves
	Dead                    // nobody on this target
)

// test is the condition of an #if or #elif, with the project's macros replaced.
type test struct {
	written   string // as a C expression
	key       string // what assumes the outcome of the whole test
	tokens    []clex.Token
	variables []variable
	opaque    bool // it cannot be evaluated, and is false unless assumed
	usually   bool // it holds if nothing is assumed
}

// variable is what a test asks about a name that the project has not defined.
type variable struct {
	text        string // of the token that stands for it
	key         string // in Assumptions
	asksDefined bool
	standing    Standing
	usual       Setting
	unsigned    bool
	oldest      int64 // of a version: the least that is still in use
}

func (v variable) setting(a Assumptions) Setting {
	if s, assumed := a[v.key]; assumed && v.standing != Dead {
		return s
	}
	return v.usual
}

func (t *test) variable(text string) (v variable, ok bool) {
	i := slices.IndexFunc(t.variables, func(v variable) bool { return v.text == text })
	if i < 0 {
		return v, false
	}
	return t.variables[i], true
}

func (t *test) holds(a Assumptions) bool {
	if s, forced := a[t.key]; forced {
		return s.Value != 0
	}
	if !slices.ContainsFunc(t.variables, func(v variable) bool { return v.setting(a) != v.usual }) {
		return t.usually
	}
	holds, _ := t.evaluate(t.tokens, a)
	return holds && !t.opaque
}

// directiveLayout gives an #if its character constants. No struct is ever laid out with it.
var directiveLayout = spec.NewLayout(spec.LinuxAMD64)

// evaluate works out a part of the test.
func (t *test) evaluate(part []clex.Token, a Assumptions) (holds, ok bool) {
	value, err := cexpr.Evaluator{Layout: directiveLayout, Directive: true, Name: func(name string) (spec.Literal, bool) {
		v, _ := t.variable(name) // zero for a macro that names itself
		s, value := v.setting(a), spec.Literal{Type: "long long"}
		if v.unsigned {
			value.Type = "unsigned long long"
		}
		if !v.asksDefined {
			value.Int = s.Value
		} else if s.Defined {
			value.Int = 1
		}
		return value, true
	}}.Evaluate(part)
	return value.Int != 0, err == nil && value.Kind == spec.IntLiteral
}

func (p *preprocessor) newTest(at clex.Offset, verb string, args []clex.Token) *test {
	verb = strings.TrimPrefix(verb, "el")
	if verb != "if" {
		name := p.macroName(at, args)
		args = []clex.Token{{Text: "!"}, {Text: "defined", Kind: clex.Ident}, {Text: "("}, {Text: name, Kind: clex.Ident}, {Text: ")"}}
		if verb != "ifndef" {
			args = args[1:]
		}
	}
	t := &test{key: "(" + clex.Spell(args) + ")"}
	t.written = t.key[1 : len(t.key)-1]
	e := expander{p: p, test: t, lenient: true, frames: []frame{{tokens: args}}}
	t.tokens = p.files.spare.keep(e.rest())
	holds, ok := t.evaluate(t.tokens, nil)
	t.opaque = t.opaque || !ok
	t.usually = holds && !t.opaque
	if !t.opaque {
		t.tokens = t.withoutSums(t.tokens, 0)
	}
	return t
}

// withoutSums makes a variable of each operand that computes with a number that may be anything,
// such as LEVEL * 7 == 21. Trying values would not solve it, and this way it is turned by itself.
func (t *test) withoutSums(part []clex.Token, depth int) []clex.Token {
	anyNumber := func(token clex.Token) bool {
		v, ok := t.variable(token.Text)
		return ok && v.standing == Open && !v.asksDefined
	}
	if !slices.ContainsFunc(part, computes) || !slices.ContainsFunc(part, anyNumber) {
		return part
	}
	operands, _ := splitLogic(part)
	switch last := len(part) - 1; {
	case depth == maxDepth:
	case len(operands) > 1:
		var joined []clex.Token
		for _, operand := range operands {
			part = part[len(operand):]
			operator := part[:min(len(part), 1)]
			joined, part = slices.Concat(joined, t.withoutSums(operand, depth+1), operator), part[len(operator):]
		}
		return joined
	case part[0].Text == "(" && clex.Closing(part, 0) == last:
		return slices.Concat(part[:1], t.withoutSums(part[1:last], depth+1), part[last:])
	case part[0].Text == "!" && part[1].Text == "(" && clex.Closing(part, 1) == last:
		return slices.Concat(part[:1], t.withoutSums(part[1:], depth))
	}
	key := "(" + clex.Spell(part) + ")"
	holds, _ := t.evaluate(part, nil)
	t.variables = append(t.variables, variable{text: key, key: key, asksDefined: true, standing: Open, usual: map[bool]Setting{true: on}[holds]})
	return []clex.Token{{Text: key, Kind: clex.Ident}}
}

// computes is true of an operator whose result the numbers in a condition do not foretell.
func computes(t clex.Token) bool {
	return t.Kind == clex.Punct && !slices.Contains([]string{"(", ")", "!", "&&", "||", "<", ">", "<=", ">=", "==", "!="}, t.Text)
}

// maxVariables bounds the work on one condition.
const maxVariables = 500

// variable takes a name that is no macro, with its operand, and returns the text that stands for both.
func (e *expander) variable(name clex.Token) (text string) {
	var v variable
	operand, called := e.parenthesized(name)
	defer e.p.files.spare.give(operand)
	switch {
	case name.Text == "defined":
		if !called {
			next, _ := e.raw()
			operand = []clex.Token{next}
		}
		if len(operand) != 1 || operand[0].Kind != clex.Ident {
			e.test.opaque = true
			return name.Text
		}
		text, v = "defined "+operand[0].Text, e.p.definedness(operand[0].Text)
	case called:
		v = e.p.call(name, operand)
		text = name.Text + "(" + clex.Spell(operand) + ")"
		v.key = text
	default:
		text, v = name.Text, e.p.value(name.Text)
	}
	if len(e.test.variables) == maxVariables {
		e.test.opaque = true
	} else if _, known := e.test.variable(text); !known {
		v.text = text
		e.test.variables = append(e.test.variables, v)
	}
	return text
}

var on = Setting{Defined: true, Value: 1}

// gccOperators are the built-in tests that every compiler in review has.
var gccOperators = []string{"__has_include", "__has_attribute", "__has_builtin"}

func (p *preprocessor) definedness(name string) variable {
	v := variable{key: name, asksDefined: true, standing: Dead}
	switch m := p.macros.get(name); {
	case m != nil && !m.system, slices.Contains(gccOperators, name), name == "__COUNTER__", name == "__FILE__", name == "__LINE__":
		v.usual = on
	case strings.HasPrefix(name, "__has_"):
		v.standing = Dialect
	case !p.undefined[name]:
		system := p.askMacro(name)
		v.usual.Defined = system.Defined
		if system.Source != csystem.Version {
			v.standing = p.standingOf(name, system.Source)
		}
	}
	return v
}

func (p *preprocessor) value(name string) variable {
	if p.undefined[name] {
		return variable{key: name, standing: Dead}
	}
	system := p.askMacro(name)
	v := variable{
		key: name, standing: p.standingOf(name, system.Source), usual: Setting{system.Defined, system.Value},
		unsigned: system.Unsigned, oldest: system.Oldest,
	}
	if system.Defined && !system.Valued {
		v.standing = Open
	}
	return v
}

func (p *preprocessor) standingOf(name string, source csystem.Source) Standing {
	switch {
	case source == csystem.Target:
		return Dead
	case source == csystem.Version || source == csystem.Options:
		return Dialect
	case source == csystem.Headers || p.unreadMayDefine(name):
		return Open
	}
	return OptIn
}

// call describes one of the __has_ operators, or a macro with parameters that nothing read has defined.
func (p *preprocessor) call(name clex.Token, operand []clex.Token) variable {
	switch {
	case name.Text == "__has_include":
		return p.hasInclude(name.At, operand)
	case slices.Contains(gccOperators, name.Text):
		return variable{standing: Dialect, usual: on}
	case strings.HasPrefix(name.Text, "__has_"):
		return variable{standing: Dialect}
	case strings.HasSuffix(name.Text, "_PREREQ") && p.askMacro(name.Text).Defined:
		return p.prerequisite(strings.TrimSuffix(name.Text, "_PREREQ"), operand)
	}
	return variable{standing: Open}
}

// prerequisite answers __GNUC_PREREQ(major, minor) and its like.
func (p *preprocessor) prerequisite(stem string, operand []clex.Token) variable {
	major, minor := p.askMacro(stem+"__"), p.askMacro(stem+"_MINOR__")
	wanted := numbersIn(operand)
	switch {
	case !major.Valued || !minor.Valued || len(operand) != 3 || len(wanted) != 2:
		return variable{standing: Open}
	case slices.Compare([]int64{major.Value, minor.Value}, wanted) >= 0:
		return variable{standing: Dead, usual: on}
	}
	return variable{standing: Dialect}
}

func numbersIn(tokens []clex.Token) (numbers []int64) {
	for i, t := range tokens {
		if t.Kind == clex.Number || t.Kind == clex.Char {
			value, _ := cexpr.Evaluator{Layout: directiveLayout, Directive: true}.Evaluate(tokens[i : i+1])
			numbers = append(numbers, value.Int)
		}
	}
	return numbers
}

func (p *preprocessor) hasInclude(at clex.Offset, operand []clex.Token) variable {
	i, ok := p.inclusionOf(p.stack[len(p.stack)-1].file, at, operand)
	if !ok {
		return variable{standing: Open}
	}
	if f, _ := p.files.find(i); f != nil { // an error comes up again at the #include
		return variable{standing: Dead, usual: on}
	}
	switch p.ask(question{kind: aboutHeader, name: i.bare()}).presence {
	case csystem.Present:
		return variable{standing: Dead, usual: on}
	case csystem.Missing:
		return variable{standing: Dead}
	}
	return variable{standing: Open}
}

// hasCall reports whether the test calls a macro that nothing defines, which stops a compiler.
func (t *test) hasCall() bool {
	for _, v := range t.variables {
		if v.standing == Open && strings.HasSuffix(v.text, ")") && !strings.HasPrefix(v.text, "__has_") {
			return true
		}
	}
	return false
}

func (t *test) nearest() Standing {
	if t.opaque {
		return Open
	}
	nearest := Dead
	for _, v := range t.variables {
		nearest = min(nearest, v.standing)
	}
	return nearest
}
