package spec

import (
	"slices"
	"strings"

	"abikit/internal/clex"
)

// calculator evaluates the constant expressions in a spec, with the types that
// they have on linux/amd64.
type calculator struct {
	*scanner
	named func(name token) Literal // the value of a constant
}

// whole evaluates all of the input. The result's C is safe as a macro's body.
func (c calculator) whole() Literal {
	tokens := c.rest
	value := c.expression()
	if c.tok.text != "" {
		c.unexpected("an operator")
	}
	value.C = strings.Trim(c.node.Value, " \t\r\n")
	value.C = strings.NewReplacer("\n", " ", "\r", " ").Replace(value.C)
	if plain := clex.Spell(tokens); plain != strings.Join(strings.FieldsFunc(value.C, isPlainSpace), " ") {
		value.C = plain // without comments or pasted spaces
	}
	if !isOperand(tokens) {
		value.C = "(" + value.C + ")"
	}
	return value
}

func isPlainSpace(r rune) bool { return r == ' ' || r == '\t' }

// isOperand reports whether tokens have no binary operator outside parentheses.
func isOperand(tokens []clex.Token) bool {
	x := expression{tokens: tokens, limit: MaxNesting, idle: 1}
	x.Layout, x.Name = NewLayout(LinuxAMD64), func(string) (Literal, bool) { return zeroLiteral, true }
	x.unary()
	return x.at == len(tokens)
}

func (c calculator) expression() Literal { return c.take((*expression).conditional) }

func (c calculator) unary() Literal { return c.take((*expression).unary) }

// take evaluates the part of an expression that comes next.
func (c calculator) take(part func(*expression) operand) Literal {
	value, x := c.evaluate(LinuxAMD64, part)
	if slices.ContainsFunc(c.rest[:x.at], measures) {
		for _, target := range AllTargets {
			if other, _ := c.evaluate(target, part); other.Int != value.Int || other.Float != value.Float {
				x.fail(0, badValue, "this has another value on "+target.Name, "measure a type of a fixed width, or write a number")
			}
		}
	}
	switch fault := x.fault; {
	case fault == nil:
		c.skip(x.at)
		return value
	case fault.rule == badSyntax:
		c.skip(fault.at)
		c.unexpected(fault.message)
	default:
		c.skip(fault.at)
		c.fail(c.tok, fault.rule, "%s", fault.message).fix("%s", fault.fix)
	}
	return zeroLiteral
}

func measures(t clex.Token) bool { return t.Text == "sizeof" || t.Text == "_Alignof" }

func (c calculator) evaluate(target *Target, part func(*expression) operand) (Literal, *expression) {
	x := &expression{tokens: c.rest, depth: c.depth, limit: MaxNesting}
	x.Layout = NewLayout(target)
	x.Name = func(name string) (Literal, bool) {
		value := c.named(token{name, int(x.tokens[x.at].At)})
		return value, !c.failed
	}
	value := x.value(part(x))
	if value.Kind == TextLiteral {
		x.fail(0, badValue, "a string is not a number", `write a number; a constant that holds a string has "text" in place of "value"`)
	}
	if c.failed {
		x.at = 0
	}
	return value, x
}
