package gogen

import (
	"slices"

	"abikit/internal/spec"
)

// helper is a declaration that a package gets with the first file that uses it.
type helper struct {
	dir, name string
	declare   func(name string) string
}

// helper returns the name of a declaration for item in the current package.
func (g *generator) helper(name string, item *spec.Item, declare func(name string) string) string {
	isNew := g.given[nameKey{g.dir, name, item}] == ""
	name = g.in(g.dir, name, item)
	if isNew {
		g.helpers = append(g.helpers, helper{g.dir, name, declare})
	}
	return name
}

// addHelpers adds those that decls use, and those that these use in turn.
func (g *generator) addHelpers(decls *body) {
	for unread := *decls; len(unread) > 0; decls.add(unread...) {
		var added body
		for i := 0; i < len(g.helpers); i++ { // declaring one may name another
			if h := g.helpers[i]; h.dir == g.dir && unread.mentions(h.name) {
				g.helpers, i = slices.Delete(g.helpers, i, i+1), i-1
				added.add(h.declare(h.name))
			}
		}
		unread = added
	}
}
