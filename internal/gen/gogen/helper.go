package gogen

import (
	"slices"
	"strings"
	"unicode"

	"abikit/internal/lists"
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
		used := g.takeHelpers(unread)
		unread = nil
		for _, h := range used {
			unread.add(h.declare(h.name)) // which may name another
		}
	}
}

// takeHelpers takes the current package's helpers that code uses off the list of those to declare.
func (g *generator) takeHelpers(code body) []helper {
	mentioned := map[string]bool{}
	for _, h := range g.helpers {
		if h.dir == g.dir {
			mentioned[h.name] = false
		}
	}
	if len(mentioned) == 0 {
		return nil
	}
	endsName := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, decl := range code {
		for line := range strings.Lines(decl) {
			for word := range strings.FieldsFuncSeq(line, endsName) {
				if already, isHelper := mentioned[word]; isHelper && !already {
					mentioned[word] = mentions(line, word)
				}
			}
		}
	}
	isUsed := func(h helper) bool { return h.dir == g.dir && mentioned[h.name] }
	used := lists.Filter(g.helpers, isUsed)
	g.helpers = slices.DeleteFunc(g.helpers, isUsed)
	return used
}
