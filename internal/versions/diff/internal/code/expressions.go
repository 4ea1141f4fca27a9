package code

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// cursor parses one expression. After a failure it acts as if the tokens had ended.
type cursor struct {
	*parser
	rest   []clex.Token
	failed bool
}

// whole parses all of tokens as an expression, or as an initializer for an object
// of type t, which may be nil. It returns nil if they are neither.
func (p *parser) whole(tokens []clex.Token, t *spec.Type) *node {
	if p.depth > maxDepth {
		return nil
	}
	p.depth++
	defer func() { p.depth-- }()
	if clex.TextAt(tokens, 0) == "{" && clex.Closing(tokens, 0) == len(tokens)-1 {
		return p.list(tokens[1:len(tokens)-1], t)
	}
	c, exposed := &cursor{parser: p, rest: tokens}, p.Exposed
	if n := c.binary(0); !c.failed && len(c.rest) == 0 {
		return n
	}
	p.Exposed = exposed
	return nil
}

func (p *parser) wholeOrTokens(tokens []clex.Token, t *spec.Type) *node {
	if n := p.whole(tokens, t); n != nil {
		return n
	}
	return p.tokens(tokens)
}

// list parses the inside of an initializer's braces.
func (p *parser) list(tokens []clex.Token, t *spec.Type) *node {
	if len(clex.Split(tokens, ";")) > 1 {
		return nil
	}
	all := &node{op: listNode, typ: t}
	var fields []*spec.Field
	if t != nil && t.Struct() != nil {
		fields = t.Struct().Fields
	}
	for i, element := range clex.Split(tokens, ",") {
		to := pointee(t)
		if i < len(fields) {
			to = fields[i].Type
		}
		switch {
		case len(element) == 0:
		case element[0].Text == "." && clex.TextAt(element, 2) == "=":
			to = nil
			if fields != nil && member(t.Struct(), element[1].Text) != nil {
				to = member(t.Struct(), element[1].Text).Type
			}
			value := p.converted(p.wholeOrTokens(element[3:], to), to)
			all.args = append(all.args, &node{op: fieldNode, text: element[1].Text, args: []*node{value}})
		default:
			all.args = append(all.args, p.converted(p.wholeOrTokens(element, to), to))
		}
		// Once an element is designated or lacks its braces, positions say no more.
		if len(element) > 0 && element[0].Text != "{" && (element[0].Text == "." || to != nil && (to.Held() != nil || to.Kind == spec.Array)) {
			fields = fields[:0]
		}
	}
	return all
}

func (c *cursor) peek() string { return clex.TextAt(c.rest, 0) }

func (c *cursor) fail() *node {
	c.failed, c.rest = true, nil
	return &node{op: tokensNode}
}

// bracketed consumes the brackets that come next, and returns what is inside.
func (c *cursor) bracketed() []clex.Token {
	end := clex.Closing(c.rest, 0)
	if end < 0 {
		c.fail()
		return nil
	}
	inside := c.rest[1:end]
	c.rest = c.rest[end+1:]
	return inside
}

const (
	assignmentLevel  = 2
	conditionalLevel = 3
)

// levels holds how tightly each binary operator binds.
var levels = func() map[string]int {
	all := map[string]int{}
	for i, operators := range []string{",", "= += -= *= /= %= &= |= ^= <<= >>=", "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"} {
		for op := range strings.FieldsSeq(operators) {
			all[op] = i + 1
		}
	}
	return all
}()

// binary parses operators that bind more tightly than level.
func (c *cursor) binary(level int) *node {
	c.depth++
	if c.depth > maxDepth {
		c.fail()
	}
	defer func() { c.depth-- }()
	start := c.rest
	left := c.unary()
	for levels[c.peek()] > level {
		op := c.peek()
		c.rest = c.rest[1:]
		switch levels[op] {
		case levels[","]:
			left = &node{op: op, args: []*node{left, c.binary(levels[op])}}
		case assignmentLevel:
			left = c.assignment(op, c.operand(left), c.binary(assignmentLevel-1))
		case conditionalLevel:
			yes := c.binary(0)
			if c.peek() != ":" {
				return c.fail()
			}
			c.rest = c.rest[1:]
			left = c.choice(c.operand(left), yes, c.operand(c.binary(conditionalLevel-1)))
		default:
			left = c.folded(start, c.operation(op, c.operand(left), c.operand(c.binary(levels[op]))))
		}
	}
	return left
}

// operand notes a macro's parameter that an operator could tear apart.
func (c *cursor) operand(n *node) *node {
	if n.op == nameNode && isParameter(n.text) && !n.wrapped {
		c.Exposed++
	}
	return n
}

// folded returns n as a number, if the tokens from start on make one by themselves.
func (c *cursor) folded(start []clex.Token, n *node) *node {
	const longest = 256
	tokens := start[:len(start)-len(c.rest)]
	if c.failed || len(tokens) > longest || n.contains(func(part *node) bool { return len(part.args) == 0 && part.op != numberNode }) {
		return n
	}
	if number := c.literal(tokens); number.op == numberNode {
		return number
	}
	return n
}

func (p *parser) literal(tokens []clex.Token) *node {
	value, err := p.evaluator(nil).Evaluate(tokens)
	switch {
	case err != nil:
		return &node{op: tokenNode, text: clex.Spell(tokens)}
	case value.Kind == spec.TextLiteral:
		return &node{op: "string", text: value.Text}
	case value.Kind == spec.FloatLiteral:
		return &node{op: numberNode, text: fmt.Sprint(value.Float), typ: scalar(value.Type)}
	}
	return &node{op: numberNode, value: value.Int, typ: scalar(value.Type)}
}

func (p *parser) name(text string) *node {
	if l := p.locals[text]; l != nil && l.value != nil {
		return l.value
	} else if l != nil {
		return &node{op: localNode, local: l, typ: l.typ}
	}
	n := &node{op: nameNode, text: text, typ: p.scope.Symbol(text)}
	if value, ok := p.scope.Constant(text); ok && value.Kind != spec.TextLiteral {
		n.typ = scalar(value.Type)
	} else if text == "NULL" || text == "nullptr" {
		return &node{op: numberNode, typ: spec.PointerTo(&spec.Type{})}
	} else if truth := slices.Index([]string{"false", "true"}, text); truth >= 0 {
		return integer(int64(truth))
	}
	return n
}

func (c *cursor) unary() *node {
	c.depth++
	if c.depth > maxDepth {
		c.fail()
	}
	defer func() { c.depth-- }()
	start := c.rest
	switch op := c.peek(); op {
	case "!", "~", "-", "+", "*", "&", "++", "--":
		c.rest = c.rest[1:]
		return c.folded(start, c.prefixed(op, c.operand(c.unary())))
	case "sizeof":
		c.rest = c.rest[1:]
		size := &node{op: op, about: c.typeInParentheses(), typ: scalar("size_t")}
		if size.about == nil {
			measured := c.operand(c.unary())
			size.about = measured.typ
			if size.about == nil || measured.op == numberNode {
				size.about, size.args = nil, []*node{measured}
			}
		}
		return size
	}
	t := c.typeInParentheses()
	switch {
	case t == nil:
		return c.postfix(c.primary())
	case c.peek() == "{":
		if value := c.list(c.bracketed(), t); value != nil {
			return c.postfix(&node{op: "literal", about: t, typ: t, args: []*node{value}})
		}
		return c.fail()
	}
	return c.folded(start, c.cast(t, c.operand(c.unary())))
}

// typeInParentheses consumes a type in parentheses, if one comes next. A name that
// the model lacks is a type if it cannot be anything else.
func (c *cursor) typeInParentheses() *spec.Type {
	end := closingOr(c.rest, 0)
	if c.peek() != "(" || end < 0 {
		return nil
	}
	t, after := c.typeName(c.rest[1:end]), c.rest[end+1:]
	if t == nil || t.Kind == spec.Array && isUnknown(t.Elem) ||
		end == 2 && isUnknown(t) && (len(after) == 0 || after[0].Kind == clex.Punct && after[0].Text != "{") {
		return nil
	}
	c.rest = after
	return t
}

func (c *cursor) primary() *node {
	if len(c.rest) == 0 {
		return c.fail()
	}
	t, n := c.rest[0], 1
	switch {
	case t.Text == "(":
		inside := c.bracketed()
		var inner *node
		if clex.TextAt(inside, 0) == "{" && clex.Closing(inside, 0) == len(inside)-1 { // GNU C's statement expression
			inner = &node{op: "value of", args: []*node{c.braces(inside[1 : len(inside)-1])}}
		} else if inner = c.whole(inside, nil); inner == nil {
			return c.fail()
		}
		inner.wrapped = true
		return inner
	case t.Kind == clex.Ident && !keywords[t.Text]:
		c.rest = c.rest[1:]
		return c.name(t.Text)
	case t.Kind == clex.Punct || t.Kind == clex.Ident:
		return c.fail()
	}
	for t.Kind == clex.String && n < len(c.rest) && c.rest[n].Kind == clex.String {
		n++
	}
	value := c.literal(c.rest[:n])
	c.rest = c.rest[n:]
	return value
}

func (c *cursor) postfix(n *node) *node {
	for {
		switch op := c.peek(); op {
		case "[":
			n = c.prefixed("*", c.operation("+", c.operand(n), c.wholeOrTokens(c.bracketed(), nil)))
		case "(":
			n = c.call(n, c.bracketed())
		case ".", "->":
			if len(c.rest) < 2 || c.rest[1].Kind != clex.Ident {
				return c.fail()
			}
			c.operand(n)
			if op == "->" {
				n = c.prefixed("*", n)
			}
			n, c.rest = selected(n, c.rest[1].Text), c.rest[2:]
		case "++", "--":
			n.written()
			n, c.rest = &node{op: "then " + op, args: []*node{c.operand(n)}, typ: n.typ}, c.rest[1:]
		default:
			return n
		}
	}
}

func (p *parser) call(callee *node, arguments []clex.Token) *node {
	n, sig := &node{op: callNode, args: []*node{callee}}, p.calleeOf(callee)
	if callee.op == derefNode && sig != nil {
		n.args[0] = callee.args[0]
	}
	var given []*node
	for i, tokens := range clex.Split(arguments, ",") {
		arg := p.wholeOrTokens(tokens, nil)
		if len(tokens) > 0 {
			given = append(given, arg)
		}
		if sig != nil && i < len(sig.Params) {
			arg = p.converted(arg, sig.Params[i].Type)
		} else if callee.text == "assert" {
			arg = truth(arg)
		} else if sig == nil && callee.text == strings.ToUpper(callee.text) {
			arg.written() // by a macro that was not read
		}
		n.args = append(n.args, arg)
	}
	if sig != nil {
		n.typ = sig.Result.Type
	}
	if callee.text == "__builtin_expect" && n.args[1].isTruth() {
		return n.args[1]
	}
	return p.withHelper(n, given)
}
