package diff

import (
	"cmp"
	"slices"

	"abikit/internal/clex"
	"abikit/internal/spec"
	"abikit/internal/versions/diff/internal/code"
)

// compareDecls covers everything but constants and enumerators.
func (c *comparison) compareDecls() {
	for _, d := range c.old.decls {
		at := site{api: c.old.api[d], subject: d.Info().Name, old: d.Info()}
		if c.becameUnsupported(at, d) {
			continue
		}
		switch d := d.(type) {
		case *spec.Struct, *spec.Enum:
			c.compareAggregate(at, d)
		case *spec.Alias:
			c.compareAlias(at, d)
		case *spec.Export, *spec.Variable:
			c.compareSymbol(at, d)
		case *spec.Snippet, *spec.Unsupported:
			c.texts = append(c.texts, func() { c.compareText(at, d) })
		}
	}
	c.unchanged = slices.Grow(c.unchanged, len(c.texts))
	for _, compare := range c.texts {
		compare()
	}
	for _, d := range c.new.decls {
		c.reportIfAdded(d)
	}
}

func (c *comparison) becameUnsupported(at site, d spec.Decl) bool {
	after, ok := c.new.texts[at.subject].(*spec.Unsupported)
	if !ok && namingOf(d) != spec.Untagged && c.partner[d] == nil && !c.new.declares(at.subject) {
		after, ok = c.newlyUnreadable()[at.subject]
	}
	if !ok || c.old.texts[after.Name] != nil {
		return false
	}
	if _, isConst := d.(*spec.Const); !isConst {
		at.new, c.settled[after.Name] = &after.Item, true
		c.report(cannotJudge, at, "%s has changed into something that cannot be reviewed: %s", at.subject, after.Reason)
	}
	return true
}

// newlyUnreadable maps each name in a new unsupported declaration to it. A type
// that seems to be gone may still be defined there.
func (c *comparison) newlyUnreadable() map[string]*spec.Unsupported {
	if c.unreadable == nil {
		c.unreadable = map[string]*spec.Unsupported{}
		for _, d := range c.new.decls {
			if u, ok := d.(*spec.Unsupported); ok && c.old.texts[u.Name] == nil {
				for _, t := range clex.Tokens(u.Tokens) {
					c.unreadable[t.Text] = cmp.Or(c.unreadable[t.Text], u)
				}
			}
		}
	}
	return c.unreadable
}

func (c *comparison) reportIfAdded(d spec.Decl) {
	name := d.Info().Name
	at := site{api: c.new.api[d], subject: name, new: d.Info()}
	known := c.old.declares(name)
	switch d := d.(type) {
	case *spec.Const:
		return
	case *spec.Struct, *spec.Enum:
		if namingOf(d) == spec.Untagged {
			return
		}
		newTag := tagOf(d) != "" && c.old.tags[name] == nil && c.old.texts[name] == nil
		known = !newTag && (known || typedefOf(d) == "")
	case *spec.Export:
		known = known || !d.Prototype && d.Role != spec.NoEntry && !c.specs // a header need not declare it
	case *spec.Unsupported:
		if !known && !c.settled[name] {
			c.report(added, at, "%s is new, and cannot be reviewed: %s", name, d.Reason)
		}
		return
	}
	if !known && !c.settled[name] {
		c.settled[name] = true // a tag and its typedef are one addition
		if c.specs && isRequired(d) {
			c.report(exportRequired, at, "%s %s is new, and every plugin must have it", kindOf(d), name)
		} else {
			c.report(added, at, "%s %s is new", kindOf(d), name)
		}
	}
}

func (c *comparison) compareAggregate(at site, before spec.Decl) {
	after := c.partner[before]
	name, typedef := at.subject, typedefOf(before)
	if after != nil {
		at.new = after.Info()
	}
	heir := c.new.typedefs[typedef]
	switch {
	case heir != nil && typeOf(heir).Underlying().Decl != after:
		at.new = heir.Info()
		c.reportMismatch(at, c.compareTypes(typeOf(before), typeOf(heir).Underlying()))
		if after == nil {
			return
		}
	case namingOf(before) == spec.Untagged:
	case after == nil:
		c.report(nameRemoved, at, "%s %s is gone", kindOf(before), name)
	case typedef != "" && heir == nil && !c.macroStandsIn(name), tagOf(before) != "" && c.new.tags[name] == nil && !c.macroStandsIn(name):
		c.reportLostName(at, before, after)
	case tagOf(before) != "" && kindOf(before) != kindOf(after):
		c.report(typeRespelled, at, "%s %s is now a %s", kindOf(before), name, kindOf(after))
	}
	if after == nil {
		return
	}
	c.compareItems(at)
	switch before := before.(type) {
	case *spec.Struct:
		c.compareStruct(c.pair(before), at)
	case *spec.Enum:
		c.compareEnum(at, before, after.(*spec.Enum))
	}
}

func (c *comparison) reportLostName(at site, before, after spec.Decl) {
	switch newName := after.Info().Name; {
	case newName != at.subject && namingOf(after) != spec.Untagged:
		c.settled[newName] = true
		c.report(renamed, at, "%s %s is now named %s", kindOf(before), at.subject, newName)
	case tagOf(before) != "" && tagOf(after) == "":
		c.report(nameRemoved, at, "the tag in %s %s is gone", kindOf(before), at.subject)
	default:
		c.report(nameRemoved, at, "typedef %s is gone", at.subject)
	}
}

// macroStandsIn reports whether a new macro keeps an old name working.
func (c *comparison) macroStandsIn(name string) bool {
	macro, ok := c.new.texts[name].(*spec.Snippet)
	return ok && c.old.texts[name] == nil && code.IsMacro(macro.C)
}

func (c *comparison) compareAlias(at site, before *spec.Alias) {
	after := c.new.typedefs[before.Name]
	if after == nil {
		c.reportLostAlias(at, before)
		return
	}
	if c.old.companion[before] && c.new.companion[after] {
		return // its entry point's findings cover it
	}
	at.new = after.Info()
	c.compareItems(at)
	if c.reportMismatch(at, c.compareTypes(before.Type, typeOf(after))) {
		return
	}
	if alias, ok := after.(*spec.Alias); ok && c.specs && before.Handle && !alias.Handle {
		c.report(contractChanged, at, "%s is no longer a handle", at.subject)
	}
	c.compareCalls(at, before.Type, typeOf(after), pluginImplements)
}

func (c *comparison) reportLostAlias(at site, before *spec.Alias) {
	if c.macroStandsIn(before.Name) {
		return
	}
	if c.newAliases == nil {
		c.newAliases = map[string][]*spec.Alias{}
		for _, d := range c.new.decls {
			if a, ok := d.(*spec.Alias); ok && !c.old.declares(a.Name) {
				c.newAliases[aliasKey(a, nil)] = append(c.newAliases[aliasKey(a, nil)], a)
			}
		}
	}
	key := aliasKey(before, c.partner)
	if candidates := c.newAliases[key]; len(candidates) > 0 {
		after := candidates[0]
		c.newAliases[key], c.settled[after.Name], at.new = candidates[1:], true, &after.Item
		c.report(renamed, at, "typedef %s is now named %s", before.Name, after.Name)
		return
	}
	c.report(nameRemoved, at, "typedef %s is gone", before.Name)
}

// aliasKey is equal for typedefs of one type, seen through partner.
func aliasKey(a *spec.Alias, partner map[spec.Decl]spec.Decl) string {
	if d := a.Type.Decl; d != nil {
		return cmp.Or(partner[d], d).Info().Name
	}
	return a.Type.String()
}

func (c *comparison) compareSymbol(at site, before spec.Decl) {
	after := c.new.symbols[at.subject]
	export, _ := before.(*spec.Export)
	if after == nil {
		if export != nil && !export.Prototype && export.Role != spec.NoEntry && !c.specs {
			return // a header need not declare it
		}
		if text := c.new.texts[at.subject]; text != nil {
			at.new = text.Info()
			c.report(exportRemoved, at, "%s %s has no symbol any more: it is now a C %s", kindOf(before), at.subject, kindOf(text))
			return
		}
		c.report(exportRemoved, at, "%s %s is gone", kindOf(before), at.subject)
		return
	}
	at.new = after.Info()
	c.compareItems(at)
	a, b := typeOf(before), typeOf(after)
	if a.Kind == spec.Array && b.Kind == spec.Array && (a.Len < 0 || b.Len < 0) { // one of them does not say how long it is
		a, b = a.Elem, b.Elem
	}
	if c.reportMismatch(at, c.compareTypes(a, b)) {
		return
	}
	if was, is := isRequired(before), isRequired(after); c.specs && was != is && !isImplied(before) && !isImplied(after) {
		c.reportContract(exportRequired, was && export != nil, at, "went from %s to %s", requiredWords[was], requiredWords[is])
	}
	if heir, ok := after.(*spec.Export); ok && export != nil {
		c.compareRoles(at, export.Role, heir.Role)
		if c.specs && export.Prototype && !heir.Prototype {
			c.report(nameRemoved, at, "the header no longer declares %s", at.subject)
		}
		c.compareContracts(at, export.Func, heir.Func, implementerOf(c.pairNamed(at.api).old, export), spec.ForPlugin)
	}
}

// compareItems covers what every named thing has.
func (c *comparison) compareItems(at site) {
	if at.old.Deprecated == "" && at.new.Deprecated != "" && (c.specs || c.headers) {
		c.report(deprecated, at, "%s is deprecated: %s", at.subject, at.new.Deprecated)
	}
	if at.old.Since == at.new.Since || !c.specs {
		return
	}
	for _, pair := range c.apis {
		if pair.name == at.api && pair.covers(at.old.Since) && pair.old.First == pair.new.First {
			c.report(versionReused, at, "%s was released in %s, but now says since %s", at.subject, at.old.Since, at.new.Since)
		}
	}
}
