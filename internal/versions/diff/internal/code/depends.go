package code

import (
	"slices"

	"abikit/internal/spec"
)

var (
	arithmetic = set("+ - * / % << >> += -= *= /= %= <<= >>=")
	copiers    = set("memcpy memmove memcmp __builtin_memcpy")
	placers    = set("offsetof container_of alignof __builtin_types_compatible_p")
)

// Strides returns the structs whose size d steps by, computes with, or copies
// from memory that it was given. To store or pass a size is none of these.
func (d *Definition) Strides() (structs []*spec.Struct) {
	add := func(t *spec.Type) {
		if t != nil && t.Held() != nil {
			structs = append(structs, t.Held())
		}
	}
	d.root.walk(false, func(n *node, computed bool) {
		switch {
		case n.op == "sizeof" && computed:
			add(n.about)
		case n.op == "^" || n.op == "&": // but | only packs a size with something else
			n.walk(false, func(part *node, _ bool) {
				if part.op == "sizeof" {
					add(part.about)
				}
			})
		case arithmetic[n.op], n.op == "then ++", n.op == "then --":
			for _, operand := range n.args {
				add(pointee(operand.typ))
			}
		case (n.op == "=" || n.op == "return") && n.args[len(n.args)-1].op == derefNode:
			add(n.args[len(n.args)-1].typ)
		case n.op == callNode && copiers[n.args[0].text]:
			add(n.args[len(n.args)-1].about)
		case n.op == callNode && !placers[n.args[0].text] && d.scope.Text(n.args[0].text) == "":
			for _, arg := range n.args[1:] { // a macro that was not read, such as _IOR, may take its size
				add(d.typeNamedBy(arg))
			}
		}
	})
	return structs
}

// typeNamedBy returns the type that an argument names, or nil.
func (d *Definition) typeNamedBy(arg *node) *spec.Type {
	if arg.op == tokensNode && len(arg.args) == 2 && keywords[arg.args[0].text] {
		return d.scope.Tag(arg.args[1].text)
	} else if arg.op == nameNode {
		return d.scope.Typedef(arg.text)
	}
	return nil
}

// Operands returns the names that d computes with. To compare a value with one
// of them, or with a sum that holds one, is not to compute.
func (d *Definition) Operands() (names []string) {
	d.root.walk(false, func(n *node, computed bool) {
		if n.op == nameNode && computed {
			names = append(names, n.text)
		}
	})
	return names
}

// walk visits every node, and says whether it is part of some arithmetic whose result is kept.
func (n *node) walk(computed bool, visit func(n *node, computed bool)) {
	visit(n, computed)
	for i, arg := range n.args {
		switch {
		case n.op == tokensNode:
			beside := n.args[max(i-3, 0):min(i+3, len(n.args))]
			arg.walk(slices.ContainsFunc(beside, func(t *node) bool { return arithmetic[t.text] }), visit)
		case n.isTruth() && (arg.op == "+" || arg.op == "-") && arg.args[1].op == numberNode && pointee(arg.typ) == nil:
			arg.args[0].walk(false, visit)
		default:
			arg.walk(arithmetic[n.op] || computed && (n.op == castNode || n.op == "?" && i > 0 || modular[n.op] || n.op == "unary -"), visit)
		}
	}
}
