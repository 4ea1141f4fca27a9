package code

import (
	"slices"
	"strings"

	"abikit/internal/spec"
)

// This file builds nodes, and picks one form for what C can say in several.

func integer(value int64) *node { return &node{op: numberNode, value: value, typ: scalar("int")} }

func (n *node) isInteger(value int64) bool {
	return n.op == numberNode && n.text == "" && n.value == value
}

// isOperation reports whether an operator beside n could take a part of it.
func (n *node) isOperation() bool { return levels[n.op] > 0 }

// isTruth reports whether n is always 0 or 1.
func (n *node) isTruth() bool {
	return slices.Contains([]string{"!", "==", "<", "<=", "&&", "||"}, n.op)
}

func (n *node) contains(match func(*node) bool) bool {
	return match(n) || slices.ContainsFunc(n.args, func(arg *node) bool { return arg.contains(match) })
}

// isRepeatable reports whether evaluating n twice is as good as once.
func (n *node) isRepeatable() bool {
	return !n.contains(func(part *node) bool {
		return part.op == callNode || part.op == tokensNode || part.op == "value of" || isParameter(part.text) ||
			part.isStore()
	})
}

// written notes that n is stored in.
func (n *node) written() {
	if n.op == localNode {
		n.local.writes++
	}
}

// truth returns n as a condition, where all that counts is whether it is 0.
func truth(n *node) *node {
	if n.op == "!" && n.args[0].op == "!" {
		return n.args[0].args[0]
	} else if n.op == numberNode && n.text == "" {
		return integer(int64(min(uint64(n.value), 1)))
	}
	return n
}

func not(n *node) *node {
	n = truth(n)
	if n.op == "!" && n.args[0].isTruth() {
		return n.args[0]
	}
	return &node{op: "!", args: []*node{n}, typ: scalar("int")}
}

func (p *parser) prefixed(op string, n *node) *node {
	switch op {
	case "!":
		return not(n)
	case "*":
		if n.op == addressNode {
			return n.args[0]
		}
		return &node{op: derefNode, args: []*node{n}, typ: pointee(n.typ)}
	case "&":
		if n.op == derefNode {
			return n.args[0]
		}
		if n.op == localNode {
			n.local.addressed = true
		}
		address := &node{op: addressNode, args: []*node{n}}
		if n.typ != nil {
			address.typ = spec.PointerTo(n.typ)
		}
		return address
	case "++", "--":
		return p.assignment(op[:1]+"=", n, integer(1))
	}
	return &node{op: "unary " + op, args: []*node{n}, typ: p.promoted(n.typ)}
}

func selected(object *node, name string) *node {
	n := &node{op: ".", text: name, args: []*node{object}}
	if object.typ != nil && object.typ.Struct() != nil {
		if f := member(object.typ.Struct(), name); f != nil && !f.Bitfield {
			n.typ = f.Type
		}
	}
	return n
}

func (p *parser) operation(op string, a, b *node) *node {
	switch {
	case op == "!=":
		return not(p.operation("==", a, b))
	case op == ">" || op == ">=":
		return p.operation("<"+op[1:], b, a)
	case op == "==" && b.isInteger(0):
		return not(a)
	case op == "==" && a.isInteger(0):
		return not(b)
	case op == "&&" || op == "||":
		return &node{op: op, args: []*node{truth(a), truth(b)}, typ: scalar("int")}
	case op == "<<" || op == ">>":
		t := p.promoted(a.typ)
		if t != nil {
			a = p.uncast(a, t)
		}
		return &node{op: op, args: []*node{a, p.converted(b, nil)}, typ: t, about: t}
	case (op == "+" || op == "-") && pointee(a.typ) != nil && pointee(b.typ) == nil:
		if b.isInteger(0) && a.typ.Pointee() != nil {
			return a
		}
		return &node{op: op, args: []*node{a, p.converted(b, nil)}, typ: spec.PointerTo(pointee(a.typ))}
	}
	n := &node{op: op, args: []*node{a, b}, typ: p.promoted(a.typ, b.typ)}
	if n.typ != nil {
		// Both operands become the common type, so that is all that there is to tell.
		n.about, n.args = n.typ, []*node{p.uncast(a, n.typ), p.uncast(b, n.typ)}
	}
	if n.isTruth() {
		n.typ = scalar("int")
	}
	return n
}

func (p *parser) assignment(op string, to, value *node) *node {
	to.written()
	if op != "=" && to.isRepeatable() {
		op, value = "=", p.operation(op[:len(op)-1], to, value)
	}
	if op == "=" && to.typ != nil {
		value = p.converted(value, to.typ)
	}
	return &node{op: op, args: []*node{to, value}, typ: to.typ}
}

func (p *parser) choice(condition, yes, no *node) *node {
	condition = truth(condition)
	if condition.op == "!" {
		condition, yes, no = condition.args[0], no, yes
	}
	n := &node{op: "?", args: []*node{condition, yes, no}, typ: p.promoted(yes.typ, no.typ)}
	switch isInt := p.sameType(n.typ, scalar("int"), equal); {
	case isInt && yes.isInteger(1) && no.isInteger(0):
		return not(not(condition))
	case isInt && yes.isInteger(0) && no.isInteger(1):
		return not(condition)
	}
	return n
}

func (p *parser) cast(t *spec.Type, n *node) *node {
	switch {
	case p.sameType(n.typ, t, equal):
		return n
	case n.isInteger(0) && t.Pointee() != nil && t.Pointee().Kind == spec.Void:
		return p.name("NULL")
	}
	return &node{op: castNode, about: t, typ: t, args: []*node{p.converted(n, t)}}
}

// uncast returns n without the casts that its conversion to t makes idle. If t is
// nil, n is known to be converted, but not to what.
func (p *parser) uncast(n *node, t *spec.Type) *node {
	for n.op == castNode && (p.sameType(n.about, t, equal) || pointee(t) != nil && pointee(n.about) != nil ||
		p.fits(n.args[0], n.about) || p.keepsBits(n.args[0].typ, n.about, t)) {
		n = n.args[0]
	}
	if twice := truth(n); n.op == "!" && p.number(twice.typ).Canonical == "bool" {
		return twice
	}
	if n.op == numberNode && (n.value >= 0 || p.number(t).Integer()) {
		number := *n
		number.loose = true
		return &number
	}
	return n
}

// fits reports whether a cast to t leaves the value of n as it is.
func (p *parser) fits(n *node, t *spec.Type) bool {
	from, to, number := p.number(n.typ), p.number(t), p.asNumber(n)
	switch {
	case !from.Integer() || !to.Integer() || n.width > 0:
		return false
	case n.isTruth():
		return true
	case to.Canonical == "bool":
		return false
	case n.op == "sizeof":
		return to.Size >= 4
	case number.op == numberNode && number.value >= 0:
		return number.value>>(8*min(to.Size, 8)-1) == 0
	}
	return from.Size < to.Size && (to.Signed || !from.Signed)
}

// keepsBits reports whether an integer that is cast on its way to a type keeps all the bits that arrive.
func (p *parser) keepsBits(from, via, to *spec.Type) bool {
	x, y, z := p.number(from), p.number(via), p.number(to)
	return x.Integer() && y.Integer() && z.Integer() && y.Size >= z.Size && y.Canonical != "bool" && z.Canonical != "bool"
}

var modular = set("+ - * & | ^")

// converted returns n as it is passed, assigned or returned as a t.
func (p *parser) converted(n *node, t *spec.Type) *node {
	n = p.uncast(n, t)
	to, from := p.number(t), p.number(n.typ)
	switch {
	case to.Canonical == "bool":
		return truth(n)
	case pointee(t) != nil && n.op == addressNode && isFirstMember(n.args[0]):
		return p.converted(p.prefixed("&", n.args[0].args[0]), t)
	case modular[n.op] && to.Integer() && from.Integer() && from.Size >= to.Size && (n.width == 0 || n.width > to.Size):
		// The low bytes of a sum depend only on the low bytes of its terms.
		return &node{op: n.op, typ: n.typ, width: to.Size, args: []*node{p.converted(n.args[0], t), p.converted(n.args[1], t)}}
	}
	return n
}

func isFirstMember(n *node) bool {
	if n.op != "." || n.typ == nil {
		return false
	}
	s := n.args[0].typ.Struct()
	return s.Fields[0].Name == n.text && !s.Outside
}

// effect returns n as a statement, whose value nobody uses.
func (p *parser) effect(n *node) *node {
	switch {
	case n.op == castNode && n.about.Kind == spec.Void:
		return p.effect(n.args[0])
	case n.op == localNode && !n.typ.Volatile, n.op == numberNode:
		return &node{op: blockNode}
	case n.inlined != nil && !n.inlined.contains(func(n *node) bool { return n.op == "return" || n.op == "jump" && n.text == "return" }):
		return n.inlined
	case strings.HasPrefix(n.op, "then "):
		return p.prefixed(strings.TrimPrefix(n.op, "then "), n.args[0])
	}
	return n
}

// returning makes a choice between two results an if statement.
func (p *parser) returning(n *node) *node {
	switch {
	case p.result == nil:
		return &node{op: "return", args: []*node{n}}
	case n.op == "?" && (pointee(p.result) != nil || p.sameType(n.typ, p.result, equal)):
		return &node{op: "if", source: n, args: []*node{n.args[0], asBlock(p.returning(n.args[1])), asBlock(p.returning(n.args[2]))}}
	case n.inlined != nil && n.inlined.leaves() && p.sameType(n.typ, p.result, equal):
		return n.inlined
	}
	return &node{op: "return", source: n, args: []*node{p.converted(n, p.result)}}
}

// leaves reports whether control never runs past the end of a statement.
func (n *node) leaves() bool {
	switch n.op {
	case blockNode:
		return len(n.args) > 0 && n.args[len(n.args)-1].leaves()
	case "if":
		return n.args[1].leaves() && n.args[2].leaves()
	}
	return n.op == "return" || n.op == "jump"
}

func (n *node) isLabel() bool { return n.op == "case" || n.op == "default" }

// sequence makes a block. What follows an if with a branch that leaves moves into
// the other branch, and a result is returned without a variable in between.
func (p *parser) sequence(all []*node) *node {
	var rest []*node
	for _, n := range slices.Backward(all) {
		if n.op == "if" && n.args[1].op == blockNode && n.args[2].op == blockNode {
			then, otherwise := n.args[1], n.args[2]
			if movable := !slices.ContainsFunc(rest, (*node).isLabel); movable && then.leaves() && !otherwise.leaves() {
				otherwise, rest = &node{op: blockNode, args: slices.Concat(otherwise.args, rest)}, nil
			} else if movable && otherwise.leaves() && !then.leaves() {
				then, rest = &node{op: blockNode, args: slices.Concat(then.args, rest)}, nil
			}
			source := n.source
			n = p.branch(conjunctive(n.args[0]), then, otherwise)
			n.source = source
		} else if len(rest) > 0 && rest[0].op == "return" && n.op == "=" && n.args[0].local != nil &&
			n.args[0].local == rest[0].args[0].local && p.sameType(n.typ, p.result, equal) && n.args[1].op != listNode {
			n, rest = p.returning(n.args[1]), rest[1:]
		}
		at := 0
		for at < min(len(rest), maxOvertaken) && p.mayOvertake(rest[at], n) {
			at++
		}
		rest = slices.Insert(rest, at, asBlock(n).args...)
	}
	return &node{op: blockNode, args: rest}
}

const maxOvertaken = 64

// mayOvertake reports whether two statements fill members of one struct, out of
// alphabetical order, and neither can tell which came first.
func (p *parser) mayOvertake(second, first *node) bool {
	fills := func(n *node) bool {
		return n.op == "=" && n.args[0].op == "." && n.args[0].typ != nil && !n.args[0].contains(hasEffect) &&
			!slices.ContainsFunc(n.operands(), func(arg *node) bool { return arg.evaluates(hasEffect) || arg.evaluates(p.isLoad) })
	}
	if p.Macro || !fills(first) || !fills(second) {
		return false
	}
	a, b := first.args[0], second.args[0]
	s := a.args[0].typ.Struct()
	isOwn := func(f *spec.Field) bool { return f.Name == a.text || f.Name == b.text } // anonymous unions apart
	return b.text < a.text && p.identical(a.args[0], b.args[0]) && !s.Union && slices.ContainsFunc(s.Fields, isOwn)
}

// branch makes an if statement. Two tests in a row that guard the same thing become one.
func (p *parser) branch(condition, then, otherwise *node) *node {
	for range 2 {
		if len(then.args) == 1 && then.args[0].op == "if" {
			switch inner := then.args[0].args; {
			case p.identical(inner[2], otherwise):
				return p.branch(and(condition, inner[0]), inner[1], otherwise)
			case p.identical(inner[1], otherwise):
				return p.branch(and(condition, truth(not(inner[0]))), inner[2], otherwise)
			}
		}
		condition, then, otherwise = truth(not(condition)), otherwise, then
	}
	if condition.op == "!" {
		condition, then, otherwise = condition.args[0], otherwise, then
	}
	return &node{op: "if", args: []*node{condition, then, otherwise}}
}

// onlyFrees reports whether a block frees a pointer and at most clears it, which does nothing if it is NULL.
func (p *parser) onlyFrees(block, pointer *node) bool {
	if block.op != blockNode || len(block.args) == 0 || acts(pointer) || p.scope.Text("free") != "" {
		return false
	}
	doesMore := func(n *node) bool {
		return n.op != "=" || !p.identical(n.args[0], pointer) || !n.args[1].isInteger(0) && n.args[1].text != "NULL"
	}
	call := block.args[0]
	return call.op == callNode && len(call.args) == 2 && call.args[0].op == nameNode && call.args[0].text == "free" &&
		p.identical(call.args[1], pointer) && !slices.ContainsFunc(block.args[1:], doesMore)
}

// conjunctive writes a condition with && and ! alone.
func conjunctive(n *node) *node {
	switch n.op {
	case "!":
		return truth(not(conjunctive(n.args[0])))
	case "&&":
		return and(conjunctive(n.args[0]), conjunctive(n.args[1]))
	case "||":
		return not(and(truth(not(conjunctive(n.args[0]))), truth(not(conjunctive(n.args[1])))))
	}
	return n
}

// and groups a chain of && from the left.
func and(a, b *node) *node {
	if b.op == "&&" {
		a, b = and(a, b.args[0]), b.args[1]
	}
	return &node{op: "&&", args: []*node{a, b}, typ: scalar("int")}
}

// identical reports whether two parts of one definition are the same code.
func (p *parser) identical(a, b *node) bool {
	return a.op == b.op && a.text == b.text && a.value == b.value && a.local == b.local && a.width == b.width &&
		p.sameType(a.typ, b.typ, equal) && p.sameType(a.about, b.about, equal) && slices.EqualFunc(a.args, b.args, p.identical)
}
