package specfile

import (
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
	"abikit/internal/spec/cexpr"
)

// calculator evaluates the constant expressions in a spec, with the types that
// they have on linux/amd64.
type calculator struct {
	*scanner
	named func(name token) spec.Literal // the value of a constant
}

// whole evaluates all of the input. The result's C is safe as a macro's body.
func (c calculator) whole() spec.Literal {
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
	if !cexpr.IsOperand(tokens) {
		value.C = "(" + value.C + ")"
	}
	return value
}

func isPlainSpace(r rune) bool { return r == ' ' || r == '\t' }

var zeroLiteral = spec.Literal{Type: "int"}

func (c calculator) expression() spec.Literal { return c.take(cexpr.Expression) }

func (c calculator) unary() spec.Literal { return c.take(cexpr.Operand) }

// take evaluates the part of an expression that comes next.
func (c calculator) take(part cexpr.Part) spec.Literal {
	value, used, fault := c.evaluate(spec.LinuxAMD64, part)
	if fault == nil && value.Kind == spec.TextLiteral {
		fault = &cexpr.Fault{Kind: badValue, Message: "a string is not a number", Fix: `write a number; a constant that holds a string has "text" in place of "value"`}
	}
	if fault == nil && slices.ContainsFunc(c.rest[:used], measures) {
		fault = c.unportable(value, part)
	}
	switch {
	case c.failed: // a name was at fault, and has been reported
	case fault == nil:
		c.skip(used)
		return value
	case fault.Kind == cexpr.Syntax:
		c.skip(fault.At)
		c.unexpected(fault.Message)
	default:
		c.skip(fault.At)
		c.fail(c.tok, fault.Kind, "%s", fault.Message).Advise("%s", fault.Fix)
	}
	return zeroLiteral
}

func measures(t clex.Token) bool { return t.Text == "sizeof" || t.Text == "_Alignof" }

func (c calculator) unportable(value spec.Literal, part cexpr.Part) *cexpr.Fault {
	for _, target := range spec.AllTargets {
		other, _, _ := c.evaluate(target, part)
		if other.Int != value.Int || other.Float != value.Float {
			return &cexpr.Fault{Kind: badValue, Message: "this has another value on " + target.Name, Fix: "measure a type of a fixed width, or write a number"}
		}
	}
	return nil
}

func (c calculator) evaluate(target *spec.Target, part cexpr.Part) (spec.Literal, int, *cexpr.Fault) {
	ahead := c.rest // names are asked for in order
	e := cexpr.Evaluator{Layout: spec.NewLayout(target), Name: func(name string) (spec.Literal, bool) {
		ahead = ahead[slices.IndexFunc(ahead, func(t clex.Token) bool { return t.Text == name }):]
		value := c.named(token{name, int(ahead[0].At)})
		ahead = ahead[1:]
		return value, !c.failed
	}}
	return e.Prefix(c.rest, part, MaxNesting)
}
