package diff

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/spec"
)

// leaf is one number or pointer within an object. Positions are in bits.
type leaf struct {
	start, end int
	kind       leafKind
	typ        *spec.Type // nil for a bitfield
	name       string     // of the member that it is, or is in
}

type leafKind int

const (
	unsignedLeaf leafKind = iota
	signedLeaf
	floatLeaf
	pointerLeaf
)

// maxLeaves bounds the work on a large array. No register holds that many.
const maxLeaves = 1024

// appendLeaves adds the leaves of an object of type t that begins at start.
func appendLeaves(leaves []leaf, l *spec.Layout, t *spec.Type, start int, name string) []leaf {
	t = t.Underlying()
	size := 8 * l.Of(t).Size
	switch s := t.Struct(); {
	case len(leaves) > maxLeaves || size == 0:
	case s != nil && !s.Outside:
		for _, m := range flatten(l, s) {
			if m.Bitfield {
				leaves = append(leaves, leaf{start + m.start, start + m.end, unsignedLeaf, nil, m.Name})
			} else {
				leaves = appendLeaves(leaves, l, m.Type, start+m.start, m.Name)
			}
		}
	case t.Kind == spec.Array:
		for i := range min(t.Len, maxLeaves+1) {
			leaves = appendLeaves(leaves, l, t.Elem, start+i*(size/t.Len), name)
		}
	default:
		kind := unsignedLeaf
		if info, ok := l.Target.Number(t); !ok {
			kind = pointerLeaf
		} else if info.Float {
			kind = floatLeaf
		} else if info.Signed {
			kind = signedLeaf
		}
		leaves = append(leaves, leaf{start, start + size, kind, t, name})
	}
	return leaves
}

// haveSameLeaves reports whether two types are the same bytes, grouped another way.
func (c *comparison) haveSameLeaves(a, b *spec.Type) bool {
	x, y := c.old.layout.Of(a), c.new.layout.Of(b)
	return x.Size == y.Size && x.Size > 0 && !x.Unknown && !y.Unknown &&
		c.sameLeaves(appendLeaves(nil, c.old.layout, a, 0, ""), appendLeaves(nil, c.new.layout, b, 0, ""))
}

// sameLeaves holds each old leaf against the new one in its place. A name that
// both sides have must not have moved.
func (c *comparison) sameLeaves(before, after []leaf) bool {
	starts := map[string]int{}
	for _, x := range slices.Backward(before) {
		starts[x.name] = x.start
	}
	for _, y := range after {
		if start, known := starts[y.name]; known && start != y.start {
			return false
		}
		delete(starts, y.name)
	}
	return len(before) <= maxLeaves && slices.EqualFunc(before, after, func(x, y leaf) bool {
		if x.start != y.start || x.end != y.end || x.typ == nil || y.typ == nil {
			return x.start == y.start && x.end == y.end && x.kind == y.kind
		}
		return c.compareElements(x.typ, y.typ).verdict() <= Source
	})
}

// passing describes where a value of type t travels in a call.
func passing(l *spec.Layout, t *spec.Type) string {
	var registers []string
	pieces := l.Passing(t).Pieces
	for _, piece := range pieces {
		switch {
		case l.Target == spec.LinuxARM64 && piece.Float:
			return fmt.Sprintf("%d floating-point registers", len(pieces))
		case l.Target == spec.LinuxARM64:
			return "integer registers"
		case piece.Float:
			registers = append(registers, "a floating-point register")
		default:
			registers = append(registers, "an integer register")
		}
	}
	if registers == nil {
		return "memory"
	}
	return strings.Join(registers, " and ")
}
