package diff

import (
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
	"abikit/internal/spec/guess"
	"abikit/internal/versions/diff/internal/code"
)

// A change reaches whatever is built on it. If its own finding stops the release,
// that one stands for them all. If it is harmless in itself, as when a count
// moves or a struct grows behind its size, what depends on it is judged here.

// upstream is a set of things that happened to what a definition mentions.
type upstream int

const (
	failed         upstream = 1 << iota // a finding stops the release
	redefined                           // its text or value is another one, and was judged
	versionStepped                      // a version moved
	tallyStepped                        // a count or mask moved
	resized                             // a struct has another size
)

// upstreamOf looks at the names in text, and at those in their definitions in turn.
func (c *comparison) upstreamOf(text string) (all upstream) {
	for _, t := range clex.Tokens(text) {
		if t.Kind == clex.Ident {
			all |= c.fateOf(t.Text)
		}
	}
	return all
}

func (c *comparison) fateOf(name string) upstream {
	fate, known := c.fates[name]
	if known {
		return fate
	}
	c.fates[name] = 0 // for definitions that name each other
	fate = c.stepped[name]
	if c.failing[name] {
		fate |= failed
	}
	before, after := c.old.definition(name), c.new.definition(name)
	if textOf(before) != textOf(after) {
		fate |= redefined
	}
	if p := c.resizedPair(name); p != nil && p.broken {
		fate |= failed
	} else if p != nil {
		fate |= resized
	}
	fate |= c.upstreamOf(textOf(before))
	c.fates[name] = fate
	return fate
}

// definition returns the macro or inline function of that name, or nil.
func (s *scope) definition(name string) spec.Decl {
	if v := s.values[name]; v != nil && v.enum == nil {
		return v.decl
	}
	return s.texts[name]
}

// resizedPair returns the struct of that name, if its size has changed.
func (c *comparison) resizedPair(name string) *structPair {
	for _, t := range []*spec.Type{typeIn(c.old.typedefs, name), typeIn(c.old.tags, name)} {
		if t == nil {
			continue
		}
		if p := c.structs[t.Held()]; p != nil && p.isResized() {
			return p
		}
	}
	return nil
}

func (p *structPair) isResized() bool {
	return p.oldSize != p.newSize && !p.before.Opaque && !p.after.Opaque
}

func (c *comparison) compareDependents() {
	for _, pair := range c.followers {
		c.compareFollower(pair[0], pair[1])
	}
	harmless := false
	for _, step := range c.stepped {
		harmless = harmless || step == tallyStepped
	}
	for _, p := range c.structs {
		harmless = harmless || p.isResized() && !p.broken
	}
	for _, p := range c.unchanged {
		switch unsupported, _ := p.after.(*spec.Unsupported); {
		case unsupported != nil && !(harmless && c.reportHeldChange(p)):
			c.report(notReviewed, p.plain(), "%s is unchanged, but not reviewed: %s", p.at.subject, unsupported.Reason)
		case unsupported != nil, c.reportOtherExpansion(p):
		case harmless:
			c.reportDependence(p)
		}
	}
}

// plain returns the site without the two texts, which do not show the change.
func (p textPair) plain() site {
	p.at.texts = [2]string{}
	return p.at
}

// compareFollower judges a constant that is written as it was, and has another value.
func (c *comparison) compareFollower(before, after *value) {
	at := site{api: before.api, subject: before.Name, old: before.Item, new: after.Item}
	definition := textOf(before.decl)
	switch cause := c.upstreamOf(definition) &^ redefined; {
	case cause&failed != 0:
	case cause == versionStepped && (before.Kind == spec.TextLiteral && before.Hint != spec.KeyHint || guess.NamesVersion(before.Name)):
		c.reportVersionMoved(at, "went from %s to %s", before, after)
	case cause == tallyStepped && (before.isTally() || before.Hint == spec.MaskHint):
		c.reportTallyMoved(at, before, after)
	case cause == resized && len(code.Read(before.Name, definition, codeScope{c.old, c.new}).Strides()) == 0:
	default:
		c.report(constantChanged, at, "%s went from %s to %s", at.subject, before, after)
	}
}

// reportOtherExpansion finds a definition that means something else through a
// macro that the model does not hold.
func (c *comparison) reportOtherExpansion(p textPair) bool {
	before, wasSnippet := p.before.(*spec.Snippet)
	after, isSnippet := p.after.(*spec.Snippet)
	if !wasSnippet || !isSnippet || !c.headers || before.Hint == spec.VersionHint || sameTokens(expansionOf(before), expansionOf(after)) {
		return false
	}
	cause := c.upstreamOf(strings.Replace(before.C, before.Name, "", 1))
	if cause&failed != 0 || cause&^resized != 0 && sameTokens(before.Hidden, after.Hidden) {
		return false
	}
	a, b := c.read(p, expansionOf)
	if code.Compare(a.WithoutChecks(), b.WithoutChecks(), c.changes) != code.Different || code.Compare(a.Unfolded(), b.Unfolded(), c.changes) != code.Different ||
		a.AsksForTypes() && b.AsksForTypes() || a.IsDecoration() && b.IsDecoration() ||
		before.Declares && a.IsPartOfDeclaration() && b.IsPartOfDeclaration() {
		return false
	}
	p.at.texts = [2]string{expansionOf(before), expansionOf(after)}
	c.report(cannotJudge, p.at, "%s %s expands to something else", kindOf(before), before.Name)
	return true
}

// reportDependence finds code that computes with a size or a count that has moved.
func (c *comparison) reportDependence(p textPair) {
	at := p.plain()
	for _, text := range slices.Compact([]string{textOf(p.before), expansionOf(p.before)}) {
		d := code.Read(at.subject, text, codeScope{c.old, c.new})
		for _, s := range d.Strides() {
			if grown := c.structs[s]; grown != nil && grown.isResized() && !grown.broken {
				at.cause = membersChanged(s.Name)
				c.report(cannotJudge, at, "%s %s computes with the size of %s, which went from %d to %d bytes",
					kindOf(p.before), at.subject, s.Name, grown.oldSize/8, grown.newSize/8)
				return
			}
		}
		for _, name := range d.Operands() {
			if c.stepped[name] == tallyStepped {
				at.cause = name + " moved"
				c.report(cannotJudge, at, "%s %s computes with %s, which went from %s to %s",
					kindOf(p.before), at.subject, name, c.old.values[name], c.new.values[name])
				return
			}
		}
	}
}

// reportHeldChange finds an unsupported declaration that names a count that has
// moved, or a struct that has grown, other than to point to it.
func (c *comparison) reportHeldChange(p textPair) bool {
	tokens := clex.Tokens(textOf(p.before))
	for i, t := range tokens {
		grown := c.resizedPair(t.Text)
		if c.stepped[t.Text] == tallyStepped || grown != nil && !grown.broken && clex.TextAt(tokens, i+1) != "*" {
			c.report(cannotJudge, p.plain(), "%s depends on %s, which has changed, and cannot be reviewed: %s",
				p.at.subject, t.Text, p.after.(*spec.Unsupported).Reason)
			return true
		}
	}
	return false
}
