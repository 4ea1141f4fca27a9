package code

import (
	"maps"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// Changes is what else a release did, which a definition may follow.
type Changes struct {
	Renamed  map[string]string // old names of types, members and constants, to their new ones
	Values   map[string]bool   // new enumerators and constants
	Members  map[string]bool   // members added compatibly
	Last     map[string]string // the last member of each struct that grew at its end, to the one that is last now
	Appended map[[2]int]bool   // how many members each struct that grew at its end had, and has
}

// Relation is how a definition stands to its old self.
type Relation int

// The relations.
const (
	Different Relation = iota
	Extended           // it does the same for all that was released, and more for what is new
	Same
)

// Compare tells how after stands to before.
func Compare(before, after *Definition, changes Changes) Relation {
	m := &matcher{Changes: changes, old: before, new: after, locals: map[*local]*local{}, taken: map[*local]bool{}}
	switch {
	case before.Macro != after.Macro || before.Params != after.Params || !m.same(before.root, after.root):
		return Different
	case m.extended:
		return Extended
	}
	return Same
}

// Inlines reports whether an inline function does with its arguments what a macro
// did, and returns the result in the type that it had.
func Inlines(macro, function *Definition, changes Changes) bool {
	if !macro.Macro || function.signature == nil || macro.Params != function.Params {
		return false
	}
	body := slices.Clone(macro.body)
	for i, param := range function.signature.Params {
		for j := range body {
			if body[j].Text == parameterName(i) {
				body[j].Text = param.Name
			}
		}
	}
	wrapped := &Definition{name: function.name, scope: macro.scope}
	p := &parser{Definition: wrapped, locals: map[string]*local{}}
	_, inner, _ := p.head(function.name, function.body)
	if p.result == nil {
		return false
	} else if p.result.Kind != spec.Void {
		if n := p.whole(body, nil); n == nil || !n.isTruth() && !p.sameType(n.typ, p.result, equal) {
			return false
		}
		body = append(clex.Tokens("return"), body...)
	}
	wrapped.body = slices.Concat(function.body[:len(function.body)-len(inner)-1], body, clex.Tokens(";}"))
	wrapped.parse()
	return Compare(wrapped, function, changes) != Different || Compare(wrapped.Unfolded(), function.Unfolded(), changes) != Different
}

type matcher struct {
	Changes
	old, new *Definition
	locals   map[*local]*local // each old variable to the new one that stands for it
	taken    map[*local]bool
	extended bool
}

func (m *matcher) sameName(a, b string) bool { return a == b || m.Renamed[a] == b && b != "" }

var commutative = set("+ * & | ^ ==")

func (m *matcher) same(a, b *node) bool {
	switch {
	case a.op == numberNode || b.op == numberNode:
		return m.sameNumber(m.old.asNumber(a), m.new.asNumber(b))
	case a.op != b.op || a.width != b.width || !m.old.sameType(a.about, b.about, m.sameName):
		return false
	case a.op == nameNode && a == m.old.root && m.Last[a.text] == b.text && strings.Contains(strings.ToLower(m.old.name), "last"):
		m.extended = true
		return true
	case a.text != b.text && (a.op == "string" || !m.sameName(a.text, b.text)):
		return false
	case a.op == localNode:
		return m.sameLocal(a.local, b.local)
	case a.op == blockNode:
		return m.sameAll(a.args, m.withoutAdditions(b.args))
	case a.op == listNode:
		return m.sameList(a, b)
	case commutative[a.op] && len(a.args[0].args)*len(a.args[1].args) == 0:
		locals, taken := maps.Clone(m.locals), maps.Clone(m.taken)
		if m.sameAll(a.args, b.args) {
			return true
		}
		m.locals, m.taken = locals, taken
		return m.same(a.args[0], b.args[1]) && m.same(a.args[1], b.args[0])
	}
	return m.sameAll(a.args, b.args)
}

func (m *matcher) sameAll(a, b []*node) bool { return slices.EqualFunc(a, b, m.same) }

// asNumber returns the value of a constant's name, and any other node as it is.
func (d *Definition) asNumber(n *node) *node {
	if value, ok := d.scope.Constant(n.text); ok && n.op == nameNode && d.number(n.typ).Integer() {
		return &node{op: numberNode, value: value.Int, typ: n.typ}
	}
	return n
}

func (m *matcher) sameNumber(a, b *node) bool {
	return a.op == b.op && a.value == b.value && a.text == b.text && (a.text == "" && (a.loose || b.loose) || m.old.sameType(a.typ, b.typ, equal))
}

func (m *matcher) sameLocal(a, b *local) bool {
	if m.locals[a] == nil && !m.taken[b] && a.parameter == b.parameter && m.old.sameType(a.typ, b.typ, m.sameName) {
		m.locals[a], m.taken[b] = b, true
	}
	return m.locals[a] == b
}

// withoutAdditions drops the cases for new values, what fills new function pointers
// and, where the struct's size is at hand too, the defaults of new members.
func (m *matcher) withoutAdditions(statements []*node) (kept []*node) {
	for i := 0; i < len(statements); i++ {
		switch n := statements[i]; {
		case n.op == "case" && n.args[0].op == nameNode && m.Values[n.args[0].text]:
			end := i + 1
			for end < len(statements) && !statements[end].isLabel() {
				end++
			}
			if len(kept) == 0 || kept[len(kept)-1].leaves() { // no released case runs into it
				i = end - 1
			}
		case n.op == "=" && n.args[0].op == "." && m.Members[n.args[0].text] && n.args[1].isRepeatable() && m.ownsObject(n.args[0]):
		case n.op == "=" && m.isNewSlot(n.args[0]):
		case n.op == callNode && n.contains(func(arg *node) bool { return arg.op == addressNode && m.isNewSlot(arg.args[0]) }):
		default:
			kept = append(kept, n)
			continue
		}
		m.extended = true
	}
	return kept
}

// isNewSlot reports whether n is a variable that points to a function, and that the old side lacks.
func (m *matcher) isNewSlot(n *node) bool {
	t := m.new.scope.Symbol(n.text)
	return n.op == nameNode && t != nil && t.Callback() != nil && m.old.scope.Symbol(n.text) == nil
}

func (m *matcher) ownsObject(member *node) bool {
	return member.args[0].op == localNode || m.new.root.contains(func(n *node) bool { return n.op == "sizeof" })
}

// sameList compares initializers, which may gain elements at their end.
func (m *matcher) sameList(a, b *node) bool {
	before := a.args
	after := slices.DeleteFunc(slices.Clone(b.args), func(n *node) bool {
		return n.op == fieldNode && m.Members[n.text] && !slices.ContainsFunc(before, func(o *node) bool { return o.text == n.text })
	})
	written := len(after)
	after = m.inPositions(before, after)
	shared := min(len(before), len(after))
	if !m.sameAll(before[:shared], after[:shared]) {
		return false
	}
	// What an initializer leaves out is zero, unless it sets an array's length.
	setsLength := pointee(a.typ) != nil && a.typ.Underlying().Len < 0
	if rest := slices.Concat(before[shared:], after[shared:]); len(rest) == 0 || !setsLength && !slices.ContainsFunc(rest, isNonzero) {
		m.extended = m.extended || written < len(b.args)
		return true
	}
	m.extended = true
	return len(before) < len(after) && (pointee(a.typ) != nil || m.Appended[[2]int{len(before), len(after)}])
}

// inPositions returns designated elements in the order of the positional ones that
// they replace, if just one struct has such members. Otherwise it returns them as they are.
func (m *matcher) inPositions(positional, designated []*node) []*node {
	isDesignated := func(n *node) bool { return n.op == fieldNode }
	if len(designated) == 0 || !isDesignated(designated[0]) || slices.ContainsFunc(positional, isDesignated) {
		return designated
	}
	var owners []*spec.Struct
	for s := range m.old.scope.Structs() {
		if !slices.ContainsFunc(designated, func(n *node) bool { return !isDesignated(n) || member(s, n.text) == nil }) {
			owners = append(owners, s)
		}
	}
	if len(owners) != 1 || owners[0].Union || len(owners[0].Fields) < len(positional) {
		return designated
	}
	var ordered []*node
	placed := 0
	for i, f := range owners[0].Fields[:len(positional)] {
		isAggregate := f.Type.Held() != nil || f.Type.Underlying().Kind == spec.Array
		at := slices.IndexFunc(designated, func(n *node) bool { return n.text == f.Name })
		switch {
		case f.Name == "", isAggregate && positional[i].op != listNode: // positions say no more
			return designated
		case at >= 0:
			ordered, placed = append(ordered, designated[at].args[0]), placed+1
		case isNonzero(positional[i]):
			return designated
		default:
			ordered = append(ordered, positional[i])
		}
	}
	if placed < len(designated) {
		return designated
	}
	return ordered
}

func isNonzero(n *node) bool {
	if n.op == listNode || n.op == fieldNode {
		return slices.ContainsFunc(n.args, isNonzero)
	}
	return n.op != numberNode || n.value != 0 || n.text != "" && n.text != "0"
}
