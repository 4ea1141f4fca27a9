package code

import (
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// This file undoes two refactorings: giving a value a name, and moving code into a helper.

const (
	maxUnfolded = 600 // tokens of a function
	maxValue    = 100 // nodes of a value that is repeated for each use
	maxHelpers  = 3   // calling each other
)

// unfolding is the state of a parser that puts helpers in place of their calls,
// and values in place of the temporaries that hold them.
type unfolding struct {
	declared []*local // the same on each pass
	next     int
	helpers  int  // around this function
	budget   *int // of tokens
}

// Unfolded returns an inline function without its temporaries and its calls of
// helpers. Its macros must have been expanded, since they may do anything to a variable.
func (d *Definition) Unfolded() *Definition {
	if d.signature == nil || len(d.body) > maxUnfolded {
		return d
	}
	unfolded, budget := *d, 27*maxUnfolded // each pass reads a helper anew
	unfolded.root = unfolded.inPasses(&unfolding{budget: &budget}, func(p *parser) *node { return p.function(d.name, d.body) })
	return &unfolded
}

// inPasses parses three times: to learn whose address is taken, which the helpers
// must know, to find the temporaries, and to leave those out.
func (d *Definition) inPasses(u *unfolding, parse func(*parser) *node) *node {
	pass := func() *node {
		u.next = 0
		return parse(&parser{Definition: d, locals: map[string]*local{}, unfolding: u})
	}
	pass()
	root := pass()
	if root.contains(func(n *node) bool { return n.op == tokensNode && len(n.args) > 0 }) { // a goto, perhaps
		return root
	}
	root.walk(false, func(block *node, _ bool) {
		for i, n := range block.args {
			if block.op != blockNode || n.op != "=" || !slices.Contains(u.declared, n.args[0].local) {
				continue
			}
			t, rest := &temporary{Definition: d, local: n.args[0].local, value: n.args[1]}, &node{op: blockNode, args: block.args[i+1:]}
			t.idle = t.isIdle(root, rest)
			if t.idle { // the next one is judged as it will be without this one
				*n = node{op: blockNode}
				rest.walk(false, func(use *node, _ bool) {
					if use.local == t.local {
						*use = *t.value
					}
				})
			}
		}
	})
	return pass()
}

func (p *parser) declare(name string, t *spec.Type, parameter int) *local {
	l := &local{typ: t, parameter: parameter}
	if u := p.unfolding; u != nil {
		if u.next == len(u.declared) {
			u.declared = append(u.declared, l)
		}
		l, u.next = u.declared[u.next], u.next+1
		l.writes, l.value = 0, nil
	}
	p.locals[name] = l
	return l
}

// initialize gives a variable its value, in a statement of its own.
func (p *parser) initialize(l *local, value *node) *node {
	if l.idle {
		l.value = p.cast(l.typ, value)
		return &node{op: blockNode}
	}
	return p.assignment("=", &node{op: localNode, local: l, typ: l.typ}, value)
}

// withHelper returns a call of an inline function as the expression that it returns,
// or else with the statements that could stand in its place.
func (p *parser) withHelper(call *node, args []*node) *node {
	name, u := call.args[0].text, p.unfolding
	if u == nil || u.helpers == maxHelpers || call.args[0].op != nameNode || IsMacro(p.scope.Text(name)) {
		return call
	}
	helper := &Definition{name: name, scope: p.scope, body: withoutHints(clex.Tokens(p.scope.Expansion(name)))}
	_, body, _ := (&parser{Definition: helper, locals: map[string]*local{}}).head(name, helper.body)
	*u.budget -= len(body)
	if helper.signature == nil || helper.Params != len(args) || *u.budget < 0 || len(body) > maxUnfolded ||
		slices.ContainsFunc(body, func(t clex.Token) bool { return t.Text == "static" }) {
		return call
	}
	result := helper.signature.Result.Type
	call.inlined = helper.inPasses(&unfolding{helpers: u.helpers + 1, budget: u.budget}, func(p *parser) *node {
		p.result, p.blocks = result, 1
		var all []*node
		for i, param := range helper.signature.Params {
			all = append(all, asBlock(p.initialize(p.declare(param.Name, param.Type, 0), args[i])).args...)
		}
		return p.sequence(append(all, p.block(body).args...))
	})
	if only := call.inlined.args; len(only) == 1 && only[0].source != nil {
		return p.cast(result, only[0].source)
	}
	return call
}

// temporary is a variable, with the value that a statement gives it.
type temporary struct {
	*Definition
	*local
	value *node

	acts  bool // the value has an effect
	loads bool // it reads memory
}

// isIdle reports whether the value could as well be worked out wherever rest uses it.
func (t *temporary) isIdle(root, rest *node) bool {
	uses, size := t.usesIn(rest), 0
	t.value.walk(false, func(*node, bool) { size++ })
	if size > maxValue || t.parameter > 0 || t.writes != 1 || t.addressed || t.usesIn(root) != uses+1 || !t.isPlain(t.typ) ||
		t.value.op == listNode || slices.ContainsFunc(rest.args, (*node).isLabel) {
		return false
	}
	t.acts, t.loads = t.value.evaluates(hasEffect), t.value.evaluates(t.isLoad)
	mayTrap := t.loads || t.value.contains(func(n *node) bool { return n.op == "/" || n.op == "%" })
	if t.acts && uses != 1 || (t.acts || mayTrap) && !t.isSurelyUsed(rest) {
		return false
	}
	return !t.isStale(rest)
}

// isPlain reports whether a type is a number or a pointer that the compiler may keep in a register.
func (d *Definition) isPlain(t *spec.Type) bool {
	return t != nil && !isVolatile(t) && (d.number(t).Size > 0 || t.Pointee() != nil)
}

func isVolatile(t *spec.Type) bool { return t != nil && (t.Volatile || t.Underlying().Volatile) }

func (t *temporary) usesIn(n *node) (uses int) {
	n.walk(false, func(part *node, _ bool) {
		if part.local == t.local {
			uses++
		}
	})
	return uses
}

func (n *node) isStore() bool {
	return levels[n.op] == assignmentLevel || strings.HasPrefix(n.op, "then ")
}

// operands returns what n evaluates before it acts. Of a place to store in or point to, that is only the way there.
func (n *node) operands() []*node {
	if n.op != "=" && n.op != addressNode {
		return n.args
	}
	place := n.args[0]
	for place.op == "." {
		place = place.args[0]
	}
	if place.op == derefNode || place.op == localNode || place.op == nameNode {
		return slices.Concat(place.args, n.args[1:])
	}
	return n.args
}

func (n *node) evaluates(match func(*node) bool) bool {
	return match(n) || slices.ContainsFunc(n.operands(), func(arg *node) bool { return arg.evaluates(match) })
}

func hasEffect(n *node) bool {
	isRead := n.op == derefNode || n.op == "." || n.op == nameNode || n.op == localNode
	return n.isStore() || n.op == callNode || n.op == "value of" || n.op == "literal" || n.op == declareNode ||
		isVolatile(n.typ) || isRead && n.typ != nil && isUnknown(n.typ.Underlying()) // it may be atomic
}

// isLoad reports whether n reads what a store through a pointer, or a call, could change.
func (d *Definition) isLoad(n *node) bool {
	if n.op == nameNode {
		_, isConstant := d.scope.Constant(n.text)
		return !isConstant && (n.typ == nil || n.typ.Underlying().Func == nil)
	}
	return n.op == derefNode || n.op == localNode && (n.local.addressed || !d.isPlain(n.typ))
}

// disturbs reports whether it matters if n comes before the value or after it.
func (t *temporary) disturbs(n *node) bool {
	if n.isStore() && n.args[0].op == localNode && !t.isLoad(n.args[0]) {
		return t.acts && t.value.contains((*node).isStore) || t.value.contains(func(part *node) bool { return part.local == n.args[0].local })
	}
	stored := func(part *node) bool { return part.isStore() && n.op == localNode && part.args[0].local == n.local }
	return hasEffect(n) && (t.loads || t.acts) || t.acts && (t.isLoad(n) || t.value.contains(stored))
}

// isStale reports whether, within n, a use may follow something that disturbs the value.
func (t *temporary) isStale(n *node) bool {
	if n.op == "for" || n.op == "do" {
		return t.usesIn(n) > 0 && (t.acts || n.evaluates(t.disturbs))
	}
	parts := n.operands()
	if n.op == callNode && parts[0].op == nameNode && parts[0].typ == nil {
		if t.usesIn(n) > 0 && t.acts && t.scope.Text(parts[0].text) == "" {
			return true // a macro that was not read, such as assert
		}
		parts = parts[1:]
	}
	inOrder := n.op == blockNode || n.op == "switch" || n.op == "&&" || n.op == "||" || n.op == ","
	isChoice := n.op == "if" || n.op == "?"
	disturbed, used := false, false
	for i, part := range parts {
		uses, disturbs := t.usesIn(part) > 0, part.evaluates(t.disturbs)
		if uses && (disturbed || t.isStale(part)) || disturbs && used && !inOrder && !isChoice {
			return true
		}
		disturbed, used = disturbed || disturbs && (!isChoice || i == 0), used || uses
	}
	return false
}

// isSurelyUsed reports whether every way through n uses the variable.
func (t *temporary) isSurelyUsed(n *node) bool {
	switch n.op {
	case "if", "?":
		return t.isSurelyUsed(n.args[0]) || t.isSurelyUsed(n.args[1]) && t.isSurelyUsed(n.args[2])
	case "&&", "||", "for", "switch":
		return t.isSurelyUsed(n.args[0])
	case "sizeof":
		return false
	}
	for _, part := range n.args {
		if t.isSurelyUsed(part) {
			return true
		} else if part.contains(func(n *node) bool { return n.op == "return" || n.op == "jump" }) {
			break
		}
	}
	return n.local == t.local
}
