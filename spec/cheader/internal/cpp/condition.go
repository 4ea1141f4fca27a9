package cpp

import (
	"cmp"
	"strconv"
	"strings"
)

// holds evaluates the condition of an #if. One that cannot be evaluated, as
// when it calls a macro from a missing header, is a gap and counts as false.
func (p *preprocessor) holds(at Location, args []Token) bool {
	e := expander{p: p, inIf: true, lenient: true, frames: []frame{{tokens: args}}}
	c := calculator{tokens: e.rest()}
	result := c.conditional(true)
	if c.failed || len(c.tokens) > 0 {
		p.gap(at, "#if "+spell(args), "the condition cannot be evaluated, so its lines were left out")
		return false
	}
	return result.n != 0
}

// Int evaluates an expression of numbers in which every step is an int, so that
// it means to a compiler what it does to an #if. It reports false for any other.
func Int(tokens []Token) (int64, bool) {
	for _, t := range tokens {
		if t.Kind != Punct && (t.Kind != Number || strings.ContainsAny(t.Text, "lL_oO")) { // _ and o are Go's syntax
			return 0, false
		}
	}
	c := calculator{tokens: tokens}
	result := c.conditional(true)
	return result.n, !c.failed && !c.wide && len(c.tokens) == 0
}

func (p *preprocessor) isDefined(name string) bool {
	switch name {
	case "__has_include", "__has_attribute", "__has_builtin", "__COUNTER__", "__FILE__", "__LINE__":
		return true
	}
	return p.lookup(name) != nil
}

// query answers defined(X) and the __has_ operators as GCC would.
func (p *preprocessor) query(operator Token, operand []Token) bool {
	switch operator.Text {
	case "defined":
		return p.isDefined(p.macroName(operator.At, operand))
	case "__has_include":
		f, _ := p.resolve(p.stack[len(p.stack)-1].file, operator.At, operand)
		return f != nil
	}
	return operator.Text == "__has_attribute" || operator.Text == "__has_builtin"
}

// number is an intmax_t or a uintmax_t.
type number struct {
	n        int64
	unsigned bool
}

func truth(b bool) number {
	if b {
		return number{n: 1}
	}
	return number{}
}

// calculator evaluates an #if. Its methods take live = false for an operand
// that short-circuiting skips, where a division by zero is no fault.
type calculator struct {
	tokens []Token
	depth  int
	failed bool
	wide   bool // some step was not an int
}

func (c *calculator) note(v number) {
	c.wide = c.wide || v.unsigned || v.n != int64(int32(v.n))
}

func (c *calculator) accept(text string) bool {
	found := len(c.tokens) > 0 && c.tokens[0].Text == text
	if found {
		c.tokens = c.tokens[1:]
	}
	return found
}

func (c *calculator) expect(text string) { c.failed = !c.accept(text) || c.failed }

func (c *calculator) conditional(live bool) number {
	test := c.binary(1, live)
	if !c.accept("?") {
		return test
	}
	c.depth++
	defer func() { c.depth-- }()
	yes := c.conditional(live && test.n != 0)
	c.expect(":")
	no := c.conditional(live && test.n == 0)
	if test.n == 0 {
		yes.n = no.n
	}
	return number{yes.n, yes.unsigned || no.unsigned}
}

var precedence = map[string]int{
	"||": 1, "&&": 2, "|": 3, "^": 4, "&": 5, "==": 6, "!=": 6, "<": 7, ">": 7, "<=": 7, ">=": 7,
	"<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10,
}

func (c *calculator) binary(lowest int, live bool) number {
	left := c.unary(live)
	for len(c.tokens) > 0 && precedence[c.tokens[0].Text] >= lowest {
		op := c.tokens[0].Text
		c.tokens = c.tokens[1:]
		decided := op == "||" && left.n != 0 || op == "&&" && left.n == 0
		right := c.binary(precedence[op]+1, live && !decided)
		c.wide = c.wide || (op == "<<" || op == ">>") && uint64(right.n) >= 32
		switch {
		case (op == "/" || op == "%") && right.n == 0:
			c.failed = c.failed || live
		case left.unsigned || right.unsigned && op != "<<" && op != ">>":
			left = apply(op, uint64(left.n), uint64(right.n), true)
		default:
			left = apply(op, left.n, right.n, false)
		}
		c.note(left)
	}
	return left
}

func apply[T int64 | uint64](op string, a, b T, unsigned bool) number {
	switch op {
	case "||":
		return truth(a != 0 || b != 0)
	case "&&":
		return truth(a != 0 && b != 0)
	case "!=":
		return truth(a != b)
	case "==", "<", ">", "<=", ">=":
		return truth(strings.Contains(op, [...]string{"<", "=", ">"}[cmp.Compare(a, b)+1]))
	case "|":
		a |= b
	case "^":
		a ^= b
	case "&":
		a &= b
	case "<<":
		a <<= uint64(b)
	case ">>":
		a >>= uint64(b)
	case "+":
		a += b
	case "-":
		a -= b
	case "*":
		a *= b
	case "/":
		a /= b
	case "%":
		a %= b
	}
	return number{int64(a), unsigned}
}

func (c *calculator) unary(live bool) (v number) {
	c.depth++
	defer func() { c.depth-- }()
	if len(c.tokens) == 0 || c.depth > MaxNesting {
		c.tokens, c.failed = nil, true
		return v
	}
	t := c.tokens[0]
	c.tokens = c.tokens[1:]
	switch {
	case t.Text == "(":
		v = c.conditional(live)
		c.expect(")")
	case t.Text == "!":
		v = truth(c.unary(live).n == 0)
	case t.Text == "+":
		v = c.unary(live)
	case t.Text == "-":
		v = c.unary(live)
		v.n = -v.n
	case t.Text == "~":
		v = c.unary(live)
		v.n = ^v.n
	case t.Kind == Number:
		n, err := strconv.ParseUint(strings.TrimRight(t.Text, "uUlL"), 0, 64)
		v, c.failed = number{int64(n), int64(n) < 0 || strings.ContainsAny(t.Text, "uU")}, c.failed || err != nil
	case t.Kind == Char:
		if text := strings.Trim(strings.TrimLeft(t.Text, "LuU8"), "'"); text != `\0` {
			r, _, tail, err := strconv.UnquoteChar(text, '\'')
			v.n, c.failed = int64(r), c.failed || err != nil || tail != ""
		}
	case t.Kind == Ident: // counts as 0, and so does a call that is never made
		if !live && len(c.tokens) > 0 && c.tokens[0].Text == "(" {
			c.tokens = c.tokens[Closing(c.tokens, 0)+1:]
		}
	default:
		c.failed = true
	}
	c.note(v)
	return v
}
