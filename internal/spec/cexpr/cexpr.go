// Package cexpr works out C's constant expressions.
package cexpr

import (
	"fmt"
	"slices"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// Evaluator works out C's constant expressions, with the types that they have
// on its Layout's target. It is the one evaluator: specs, headers, #if and the
// diff differ only in what their names mean.
type Evaluator struct {
	Layout *spec.Layout

	// Name returns the value of a constant. It may be nil.
	Name func(name string) (spec.Literal, bool)

	// Type returns the type that tokens name, or nil. The evaluator knows
	// scalars, qualifiers and stars by itself, so it may be nil.
	Type func(name []clex.Token) *spec.Type

	// Directive gives the arithmetic of an #if: every integer has 64 bits.
	Directive bool
}

const maxNesting = 200

// Evaluate returns the number or the string that tokens stand for.
func (e Evaluator) Evaluate(tokens []clex.Token) (spec.Literal, error) {
	x := expression{Evaluator: e, tokens: tokens, limit: maxNesting}
	value := x.value(x.conditional())
	if x.at < len(tokens) {
		x.expected("an operator")
	}
	if x.fault != nil {
		return spec.Literal{}, x.fault
	}
	return value, nil
}

// Part is the most that [Evaluator.Prefix] may take.
type Part func(*expression) operand

// The parts.
var (
	Expression Part = (*expression).conditional
	Operand    Part = (*expression).unary // no binary operator outside parentheses
)

// Prefix evaluates the part that tokens begin with, nested at most maxNesting deep,
// and returns how many tokens that is.
func (e Evaluator) Prefix(tokens []clex.Token, part Part, maxNesting int) (spec.Literal, int, *Fault) {
	x := &expression{Evaluator: e, tokens: tokens, limit: maxNesting}
	value := x.value(part(x))
	return value, x.at, x.fault
}

// IsOperand reports whether tokens have no binary operator outside parentheses.
func IsOperand(tokens []clex.Token) bool {
	x := expression{tokens: tokens, limit: maxNesting, idle: 1}
	x.Layout, x.Name = spec.NewLayout(spec.LinuxAMD64), func(string) (spec.Literal, bool) { return zeroLiteral, true }
	x.unary()
	return x.at == len(tokens)
}

// expression is an evaluation under way. It records the first fault and then
// acts as if the tokens had ended.
type expression struct {
	Evaluator
	tokens       []clex.Token
	at           int
	depth, limit int // of nesting
	idle         int // above 0 in an operand that C does not evaluate, where dividing by zero is no fault
	fault        *Fault
}

// Fault is why tokens are no constant.
type Fault struct {
	At           int // the index of a token
	Kind         string
	Message, Fix string
}

// The kinds of [Fault]. The Message of a Syntax fault is what should come next.
const (
	Syntax    = "syntax"
	BadValue  = "bad-value"
	BadName   = "unknown-name"
	BadType   = "bad-type"
	PastLimit = "limit"
)

func (f *Fault) Error() string { return f.Message }

// operand is a constant or, as in the parts of sizeof and offsetof, a pointer or
// an object. Int is then its address.
type operand struct {
	spec.Literal
	typ    *spec.Type // of a pointer or an object
	object bool
}

var zeroLiteral = spec.Literal{Type: "int"}

func (x *expression) fail(at int, rule, message, fix string) operand {
	if x.fault == nil {
		x.fault = &Fault{at, rule, message, fix}
	}
	x.at = len(x.tokens)
	return operand{Literal: zeroLiteral}
}

// expected fails with a syntax fault, whose message is what should come next.
func (x *expression) expected(what string) operand { return x.fail(x.at, Syntax, what, "") }

func (x *expression) peek() string { return clex.TextAt(x.tokens, x.at) }

func (x *expression) accept(text string) bool {
	found := x.peek() == text
	if found {
		x.at++
	}
	return found
}

func (x *expression) expect(text string) {
	if !x.accept(text) {
		x.expected(`"` + text + `"`)
	}
}

// nested evaluates a part one level down; idle says that C does not.
func (x *expression) nested(idle bool, part func(*expression) operand) operand {
	if x.depth >= x.limit {
		return x.fail(x.at, PastLimit, fmt.Sprintf("nested more than %d levels deep", x.limit), "give a part of it a name of its own")
	}
	outer := x.idle
	if idle {
		x.idle++
	}
	x.depth++
	result := part(x)
	x.depth, x.idle = x.depth-1, outer
	return result
}

// value returns the constant that o is.
func (x *expression) value(o operand) spec.Literal {
	if o.typ != nil {
		return x.fail(0, BadValue, "an address is no constant", "write a number").Literal
	}
	return o.Literal
}

// number returns o as arithmetic takes it: promoted to at least an int.
func (x *expression) number(o operand) spec.Literal {
	value := x.value(o)
	if value.Kind == spec.TextLiteral {
		return x.fail(x.at-1, BadValue, "text is not a number", "write a number").Literal
	}
	return x.Layout.Target.Convert(value, x.promoted(value.Type))
}

func (x *expression) conditional() operand {
	first := x.binary(1)
	if !x.accept("?") {
		return first
	}
	holds := x.number(first).IsTrue()
	yes := x.number(x.nested(!holds, (*expression).conditional))
	x.expect(":")
	no := x.number(x.nested(holds, (*expression).conditional))
	typ := x.common(yes.Type, no.Type)
	if holds {
		return operand{Literal: x.Layout.Target.Convert(yes, typ)}
	}
	return operand{Literal: x.Layout.Target.Convert(no, typ)}
}

// precedence is 0 for what is not a binary operator.
func precedence(op string) int {
	switch op {
	case "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=":
		return 6
	case "<", ">", "<=", ">=":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	}
	return 0
}

// binary takes operands joined by operators of the given precedence or higher.
func (x *expression) binary(lowest int) operand {
	left := x.unary()
	for precedence(x.peek()) >= lowest {
		at, op, a := x.at, x.peek(), x.number(left)
		x.accept(op)
		outer := x.idle
		if op == "||" && a.IsTrue() || op == "&&" && !a.IsTrue() {
			x.idle++
		}
		b := x.number(x.binary(precedence(op) + 1))
		x.idle = outer
		left = operand{Literal: x.apply(at, op, a, b)}
	}
	return left
}

func (x *expression) unary() operand { return x.nested(false, (*expression).prefixed) }

func (x *expression) prefixed() operand {
	at, op := x.at, x.peek()
	switch op {
	case "+", "-", "~", "!":
		x.at++
		return operand{Literal: x.applyUnary(at, op, x.number(x.unary()))}
	case "&":
		x.at++
		if o := x.unary(); o.object {
			return operand{Literal: o.Literal, typ: spec.PointerTo(o.typ)}
		}
		return x.expected("an object")
	case "*":
		if x.idle > 0 { // as in sizeof *(T *)0
			x.at++
			return x.pointee(x.unary(), 0)
		}
	case "sizeof", "_Alignof", "alignof", "__alignof", "__alignof__":
		if !x.Directive {
			return x.measure()
		}
	case "static_cast", "reinterpret_cast":
		if t := x.angledType(); t != nil {
			return x.postfix(x.cast(at, t, x.primary()))
		}
	case "__extension__":
		x.at++
		return x.unary()
	case "(":
		if t := x.parenthesizedType(); t != nil {
			return x.cast(at, t, x.unary())
		}
	}
	return x.postfix(x.primary())
}

func (x *expression) primary() operand {
	const wanted = "a number of at most 64 bits"
	if x.at == len(x.tokens) {
		return x.expected(wanted)
	}
	var value spec.Literal
	var ok bool
	switch t := x.tokens[x.at]; t.Kind {
	case clex.Ident:
		return x.name()
	case clex.String:
		return x.text()
	case clex.Number:
		value, ok = x.parseNumber(t.Text)
	case clex.Char:
		value, ok = parseCharacter(x.Layout.Target, t.Text)
	default:
		if x.accept("(") {
			inner := x.conditional()
			x.expect(")")
			return inner
		}
	}
	if !ok {
		return x.expected(wanted)
	}
	x.at++
	return operand{Literal: value}
}

func (x *expression) name() operand {
	name := x.peek()
	if x.Name != nil {
		if value, ok := x.Name(name); ok {
			x.at++
			value.C = ""
			return operand{Literal: value}
		}
	}
	if name == "offsetof" || name == "__builtin_offsetof" {
		return x.offset()
	}
	return x.fail(x.at, BadName, fmt.Sprintf("there is no constant named %s", name), "")
}

// text takes adjacent strings.
func (x *expression) text() operand {
	var text []byte
	for ; x.at < len(x.tokens) && x.tokens[x.at].Kind == clex.String; x.at++ {
		prefix, units, ok := unquote(x.peek())
		if !ok || prefix != "" && prefix != "u8" || slices.ContainsFunc(units, func(u uint32) bool { return u > 0xFF }) {
			return x.expected("a string of bytes")
		}
		for _, unit := range units {
			text = append(text, byte(unit))
		}
	}
	return operand{Literal: spec.Literal{Kind: spec.TextLiteral, Text: string(text)}}
}
