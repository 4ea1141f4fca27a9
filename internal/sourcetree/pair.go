package sourcetree

import (
	"path/filepath"
	"strings"
)

// Separate tells two trees that they are the sides of one review. From then on
// neither reads a file of the other's: were old/api.h to include new/types.h,
// a break in that file would show on neither side.
func Separate(a, b *Tree) {
	a.other, b.other = b, a
	if a.origin != "" || b.origin != "" {
		if a.root == b.root {
			a.anchor, b.anchor = a.root, a.root
		}
		return
	}
	// The anchors are what is left of the two folders without their common ending.
	startA, startB := a.anchor, b.anchor
	for !contains(a.anchor, b.anchor) && !contains(b.anchor, a.anchor) && filepath.Base(a.anchor) == filepath.Base(b.anchor) {
		a.anchor, b.anchor = filepath.Dir(a.anchor), filepath.Dir(b.anchor)
	}
	a.narrow(startA, startB)
	b.narrow(startB, startA)
}

// narrow picks the root of a tree on disk, given the folders that the two sides were named in.
func (t *Tree) narrow(own, theirs string) {
	common := commonFolder(own, theirs)
	below, _ := within(common, own)
	branch, _, _ := strings.Cut(below, separator)
	switch {
	case isCheckout(t.root) && !contains(t.root, theirs):
	case own == common:
		t.setRoot(own, nearbyDepth)
	case contains(absolute("."), common) && common != filepath.Dir(common):
		t.setRoot(filepath.Join(common, branch), anyDepth) // old/v1 and new/v2 are in old and new
	default:
		t.setRoot(t.anchor, anyDepth)
	}
}

// isForeign reports whether path belongs to the other tree. One root may hold
// the other, and the inner one then has what is in it to itself.
func (t *Tree) isForeign(path string) bool {
	o := t.other
	return o != nil && o.root != t.root && contains(o.root, path) && (!contains(t.root, path) || contains(t.root, o.root))
}

// twin returns the path in t that answers to one in the other tree, or "".
func (t *Tree) twin(path string) string {
	if rel, ok := within(t.other.anchor, path); ok {
		return filepath.Join(t.anchor, rel)
	}
	if rel, ok := within(t.other.root, path); ok {
		return filepath.Join(t.root, rel)
	}
	return ""
}
