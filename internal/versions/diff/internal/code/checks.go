package code

import (
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// This file tells what only the compiler acts on from what runs.

var questions = set("__builtin_constant_p __builtin_types_compatible_p typeof")

// WithoutChecks returns d without its assertions, its pragmas for warnings,
// its casts to void and the branches that only make the compiler complain.
func (d *Definition) WithoutChecks() *Definition {
	bare := &Definition{Macro: d.Macro, Params: d.Params, scope: d.scope, name: d.name}
	for i := 0; i < len(d.body); i++ {
		if d.body[i].Text == "_Pragma" && strings.Contains(clex.TextAt(d.body, i+2), " diagnostic ") {
			i = max(i, closingOr(d.body, i+1))
		} else {
			bare.body = append(bare.body, d.body[i])
		}
	}
	bare.parse()
	bare.root = asBlock(bare.running(bare.root))
	return bare
}

// running returns what is left of a statement at run time.
func (d *Definition) running(n *node) *node {
	nothing := &node{op: blockNode}
	isNothing := func(n *node) bool { return n.op == blockNode && len(n.args) == 0 }
	switch n.op {
	case "function":
		return &node{op: n.op, args: []*node{n.args[0], d.running(n.args[1])}}
	case blockNode:
		kept := &node{op: blockNode}
		for _, statement := range n.args {
			kept.args = append(kept.args, asBlock(d.running(statement)).args...)
		}
		return kept
	case "value of":
		rest := d.running(n.args[0])
		if len(rest.args) == 1 {
			return rest.args[0]
		}
		return &node{op: n.op, args: []*node{rest}}
	case "if":
		then, otherwise := d.running(n.args[1]), d.running(n.args[2])
		if isNothing(then) && isNothing(otherwise) && !acts(n.args[0]) {
			return nothing
		}
		return &node{op: n.op, args: []*node{n.args[0], then, otherwise}}
	case castNode:
		if n.about.Kind == spec.Void {
			return d.running(n.args[0])
		}
	case ",":
		if unused := n.args[0]; unused.op == castNode && isParameter(unused.args[0].text) {
			return d.running(n.args[1])
		}
	case callNode:
		if callee := n.args[0].text; callee == "static_assert" || d.onlyWarns(callee) || callee == "assert" && !slices.ContainsFunc(n.args[1:], acts) {
			return nothing
		}
	}
	return n
}

// onlyWarns reports whether an inline function exists for its warning or error attribute, and is empty.
func (d *Definition) onlyWarns(function string) bool {
	var text strings.Builder
	for _, t := range clex.Tokens(d.scope.Expansion(function)) {
		text.WriteString(strings.Trim(t.Text, "_"))
	}
	head, body, _ := strings.Cut(text.String(), "(void){")
	return (strings.Contains(head, `warning("`) || strings.Contains(head, `error("`)) && (body == "}" || body == `asm("");}`)
}

func acts(n *node) bool { return n.contains(mayAct) }

// mayAct reports whether a part of an expression may do more than to give a value.
func mayAct(n *node) bool {
	return n.op == callNode && !questions[n.args[0].text] || n.op == "value of" || n.isStore() ||
		n.op == tokenNode && (levels[n.text] == assignmentLevel || n.text == "++" || n.text == "--")
}

// AsksForTypes reports whether a macro is a condition on nothing but the types of its arguments.
func (d *Definition) AsksForTypes() bool {
	for i := 0; i < len(d.body); i++ {
		if text := d.body[i].Text; isParameter(text) {
			return false
		} else if questions[text] || text == "sizeof" {
			i = max(i, closingOr(d.body, i+1))
		}
	}
	return d.Macro && d.expression && !acts(d.root) && (d.root.isTruth() || d.root.op == callNode) &&
		slices.ContainsFunc(d.body, func(t clex.Token) bool { return t.Text == "__builtin_types_compatible_p" })
}

var compilerPrefixes = []string{"__has_", "__GNUC", "__clang", "_MSC_", "__STDC_VERSION__", "__cplusplus"}

// AsksCompiler reports whether two macros only tell which compiler this is, or what
// it supports. One of them may be the number that stands in for the answer.
func AsksCompiler(a, b *Definition) bool {
	asks := false
	for _, t := range slices.Concat(a.body, b.body) {
		if slices.ContainsFunc(compilerPrefixes, func(prefix string) bool { return strings.HasPrefix(t.Text, prefix) }) {
			asks = true
		} else if t.Kind == clex.Ident && !isParameter(t.Text) && t.Text != "defined" {
			return false
		}
	}
	return asks && a.Macro && b.Macro && a.Params == b.Params
}
