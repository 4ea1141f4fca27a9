package diff

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/spec"
	"abikit/internal/spec/cexpr"
	"abikit/internal/versions/diff/internal/code"
)

// textOf returns the C that defines a macro, an inline function or something unsupported.
func textOf(d spec.Decl) string {
	switch d := d.(type) {
	case *spec.Snippet:
		return d.C
	case *spec.Unsupported:
		return d.Tokens
	case *spec.Const:
		return "#define " + d.Name + " " + cmp.Or(d.Written, d.Value.C)
	}
	return ""
}

func expansionOf(d spec.Decl) string {
	if s, ok := d.(*spec.Snippet); ok && s.Expanded != "" {
		return s.Expanded
	}
	return textOf(d)
}

// withPlainHead returns a definition as it is written, but with the macros in front
// of a function's body replaced: they hide its types, and come and go freely.
func withPlainHead(d spec.Decl) string {
	head, _, isFunction := strings.Cut(expansionOf(d), ") {\n")
	_, body, hasBody := strings.Cut(textOf(d), " {\n")
	if !isFunction || !hasBody || code.IsMacro(head) {
		return textOf(d)
	}
	return head + ") {\n" + body
}

func sameTokens(a, b string) bool {
	return a == b || slices.EqualFunc(clex.Tokens(a), clex.Tokens(b), func(x, y clex.Token) bool { return x.Text == y.Text })
}

// textPair is a macro or an inline function on both sides.
type textPair struct {
	at            site
	before, after spec.Decl
}

func newTextPair(at site, before, after spec.Decl) textPair {
	at.new, at.texts = after.Info(), [2]string{textOf(before), textOf(after)}
	return textPair{at, before, after}
}

// read parses both sides, in the form that text gives.
func (c *comparison) read(p textPair, text func(spec.Decl) string) (before, after *code.Definition) {
	return code.Read(p.at.subject, text(p.before), codeScope{c.old, c.new}), code.Read(p.at.subject, text(p.after), codeScope{c.new, c.new})
}

// compareText covers what the model keeps as C text.
func (c *comparison) compareText(at site, before spec.Decl) {
	after := c.new.texts[at.subject]
	switch constant := c.new.values[at.subject]; {
	case after == nil && constant != nil && constant.enum == nil && isSnippet(before):
		after = constant.decl
	case after == nil:
		c.reportLostText(at, before)
		return
	case c.old.texts[at.subject] != before:
		return // its namesake stands for it
	}
	c.compareDefinitions(newTextPair(at, before, after))
}

func isSnippet(d spec.Decl) bool {
	_, ok := d.(*spec.Snippet)
	return ok
}

func (c *comparison) compareDefinitions(p textPair) {
	at := p.at
	c.compareItems(site{api: at.api, subject: at.subject, old: at.old, new: at.new})
	unsupported, _ := p.after.(*spec.Unsupported)
	switch {
	case sameTokens(textOf(p.before), textOf(p.after)):
		c.unchanged = append(c.unchanged, p)
	case !c.specs && (offers(p.before, p.after) || offers(p.after, p.before)):
	case unsupported != nil:
		c.report(cannotJudge, at, "%s has changed, and cannot be reviewed: %s", at.subject, unsupported.Reason)
	case at.old.Hint == spec.VersionHint:
		c.reportVersionMoved(at, "has another definition")
	case at.old.Hint == spec.SettingHint && at.new.Hint == spec.SettingHint:
		c.report(settingChanged, at, "%s has another definition", at.subject)
	default:
		c.compareMeanings(p)
	}
}

// offers reports whether a spec's snippet, which may choose between definitions
// with #if, has the one that a header was read to have.
func offers(d, chosen spec.Decl) bool {
	var lines [][]clex.Token
	for _, t := range clex.Tokens(textOf(d)) {
		if t.LineStart {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], t)
	}
	return len(lines) > 1 && code.IsMacro(textOf(chosen)) &&
		slices.ContainsFunc(lines, func(line []clex.Token) bool { return sameTokens(clex.Spell(line), textOf(chosen)) })
}

// compareMeanings judges a definition that is written differently.
func (c *comparison) compareMeanings(p textPair) {
	at := p.at
	a, b := c.read(p, withPlainHead)
	relation, exposed := code.Compare(a, b, c.changes), b.Exposed > a.Exposed
	x, y := a, b
	if relation == code.Different && expansionOf(p.before)+expansionOf(p.after) != textOf(p.before)+textOf(p.after) {
		x, y = c.read(p, expansionOf)
		relation, exposed = code.Compare(x, y, c.changes), y.Exposed > x.Exposed
	}
	if relation == code.Different && !x.Macro && !y.Macro {
		relation = code.Compare(x.Unfolded(), y.Unfolded(), c.changes)
	}
	switch {
	case relation != code.Different && exposed:
		c.report(cannotJudge, at, "macro %s has lost parentheses or braces, so some uses of it now mean something else", at.subject)
	case relation != code.Different:
		if relation == code.Extended {
			c.report(extended, at, "%s %s now also covers what is new", kindOf(p.before), at.subject)
		}
		if before, after := x.Signature(), y.Signature(); before != nil && after != nil {
			if m := c.compareSignatures(before, after); m.rule == qualifierChanged {
				c.reportMismatch(at, m)
			}
		}
		c.unchanged = append(c.unchanged, p)
	case a.IsDecoration() && b.IsDecoration(), code.AsksCompiler(a, b):
		c.reportJudgedByUse(at)
	case code.Compare(x.WithoutChecks(), y.WithoutChecks(), c.changes) != code.Different:
		c.report(checksChanged, at, "%s %s does the same at run time, but the compiler checks its uses differently", kindOf(p.before), at.subject)
	case code.Inlines(x, y, c.changes):
		c.report(typeRespelled, at, "macro %s is now an inline function that does the same", at.subject)
	case x.AsksForTypes() && y.AsksForTypes():
		c.fates[at.subject] = 0 // so that whatever uses it is compared by its expansion
		c.report(checksChanged, at, "macro %s accepts other types", at.subject)
	case c.compareLists(p, a, b):
	case declares(p.before) && declares(p.after) && a.IsPartOfDeclaration() && b.IsPartOfDeclaration():
		c.reportJudgedByUse(at)
	case c.compareResults(p, a, b) || x != a && c.compareResults(p, x, y):
	default:
		c.report(cannotJudge, at, "%s %s has another definition", kindOf(p.before), at.subject)
	}
}

func declares(d spec.Decl) bool {
	s, ok := d.(*spec.Snippet)
	return ok && s.Declares
}

func (c *comparison) reportJudgedByUse(at site) {
	at.texts = [2]string{}
	c.report(notReviewed, at, "%s has another definition; the declarations that use it are judged instead", at.subject)
}

// compareLists judges a list macro, and returns false for any other. An entry's
// position may be its number, unless each states a number or the header itself
// makes the declarations that would show it.
func (c *comparison) compareLists(p textPair, a, b *code.Definition) bool {
	before, wasList := a.Entries()
	after, isList := b.Entries()
	if !wasList || !isList || a.Params != b.Params {
		return false
	}
	byName := map[string][]string{}
	for _, entry := range after {
		byName[entry[1]] = entry
	}
	judgedByUse := declares(p.before) && declares(p.after)
	anyOrder := len(byName) == len(after) && (judgedByUse || !slices.ContainsFunc(before, lacksNumber))
	for i, entry := range before {
		heir := byName[entry[1]]
		if !anyOrder && i < len(after) {
			heir = after[i]
		}
		if !slices.EqualFunc(entry, heir, sameButForProse) && !(judgedByUse && c.failsLike(entry[1])) {
			c.report(cannotJudge, p.at, "the list %s no longer has %s as it was, and where it was", p.at.subject, entry[1])
			return true
		}
	}
	if judgedByUse || len(after) == len(before) {
		c.reportJudgedByUse(p.at)
	} else {
		c.report(extended, p.at, "the list %s has new entries", p.at.subject)
	}
	return true
}

func lacksNumber(entry []string) bool {
	return !slices.ContainsFunc(entry[1:], func(arg string) bool {
		_, err := cexpr.Evaluator{Layout: spec.NewLayout(spec.LinuxAMD64)}.Evaluate(clex.Tokens(arg))
		return err == nil && arg[0] != '"'
	})
}

// sameButForProse takes two descriptions for the same: a string of several words names nothing.
func sameButForProse(a, b string) bool {
	isProse := func(arg string) bool { return strings.HasPrefix(arg, `"`) && strings.Contains(arg, " ") }
	return a == b || isProse(a) && isProse(b)
}

// failsLike reports whether a finding stops the release for a name made from this one.
func (c *comparison) failsLike(part string) bool {
	for name := range c.failing {
		if strings.HasSuffix(name, part) || strings.HasPrefix(name, part) {
			return true
		}
	}
	return false
}

// compareResults judges two definitions that do integer arithmetic, such as those
// that pack a version, by their results. It returns false if either is anything else.
func (c *comparison) compareResults(p textPair, a, b *code.Definition) bool {
	if a.Macro != b.Macro || a.Params != b.Params || a.Params < 1 || b.Exposed > a.Exposed {
		return false
	}
	if !a.Macro && (a.Signature() == nil || b.Signature() == nil || c.compareSignatures(a.Signature(), b.Signature()).rule != nil) {
		return false
	}
	fresh := map[int64]bool{}
	for _, t := range clex.Tokens(textOf(p.after)) {
		if c.changes.Values[t.Text] {
			fresh[c.new.values[t.Text].Int] = true
		}
	}
	for _, t := range clex.Tokens(textOf(p.before)) {
		if v := c.old.values[t.Text]; v != nil {
			delete(fresh, v.Int)
		}
	}
	at, compared, retyped, wider := p.at, 0, false, false
	usual, rest := code.Samples(a, b)
	for i, args := range slices.Concat(usual, rest) {
		before, oldOK := a.Call(args)
		after, newOK := b.Call(args)
		x, y := c.target.Scalar(before.Type), c.target.Scalar(after.Type)
		switch {
		case !oldOK && !newOK:
			continue
		case oldOK != newOK:
			return false
		case before.Int == after.Int, (x.Size == 4 && y.Size == 4 || a.Macro && i >= len(usual) && x.Size != y.Size) && uint32(before.Int) == uint32(after.Int):
		case len(args) == 1 && fresh[args[0]] && before.Int == 0:
			wider = true
		default:
			rule := cannotJudge // such arguments may never occur
			if a.Macro && i < len(usual) && uint32(before.Int) != uint32(after.Int) {
				rule = constantChanged
			}
			call := strings.ReplaceAll(strings.Trim(fmt.Sprint(args), "[]"), " ", ", ")
			c.report(rule, at, "%s(%s) went from %d to %d", at.subject, call, before.Int, after.Int)
			return true
		}
		compared, retyped = compared+1, retyped || x.Canonical != y.Canonical
	}
	at.guess = fmt.Sprintf("it agrees on all arguments, as it does on %d samples", compared)
	switch {
	case compared == 0:
		return false
	case retyped:
		c.report(constantRespelled, at, "%s gives the same numbers, in another type", at.subject)
	case wider:
		c.report(extended, at, "%s %s now also covers what is new", kindOf(p.before), at.subject)
	default:
		c.report(rewritten, at, "%s is written differently, and gives the same numbers", at.subject)
	}
	return true
}

func (c *comparison) reportLostText(at site, before spec.Decl) {
	name := at.subject
	symbol, typedef := c.new.symbols[name], c.new.typedefs[name]
	unsupported, _ := before.(*spec.Unsupported)
	var spelled *spec.Type
	if typedef != nil {
		spelled = code.Read(name, expansionOf(before), codeScope{c.old, c.new}).Type()
	}
	switch {
	case unsupported == nil && symbol != nil && c.old.symbols[name] == nil:
		at.new = symbol.Info()
		c.report(added, at, "%s %s now has a symbol of its own", kindOf(before), name)
	case declares(before) && typedef != nil && c.old.typedefs[name] == nil:
		at.new = typedef.Info()
		c.report(typeRespelled, at, "macro %s is now a typedef; the declarations that use it are judged instead", name)
	case spelled != nil && c.old.typedefs[name] == nil:
		at.new = typedef.Info()
		c.reportMismatch(at, mismatch{typeRespelled, "the macro is now a typedef"}.or(c.compareTypes(spelled, typeOf(typedef))))
	case unsupported == nil && (!c.new.declares(name) || c.old.values[name] != nil || c.old.symbols[name] != nil || c.old.typedefs[name] != nil):
		c.report(nameRemoved, at, "%s %s is gone", kindOf(before), name)
	case c.new.declares(name) || c.new.tags[name] != nil:
		c.settled[name] = true
		c.report(cannotJudge, at, "%s is now another kind of declaration, and its old form cannot be reviewed", name)
	default:
		c.report(cannotJudge, at, "%s is gone, and cannot be reviewed: %s", name, unsupported.Reason)
	}
}

// codeScope answers for one side. Version macros have their newest values on
// both, so that their move does not pass for a change to what is built on them.
type codeScope struct{ side, newest *scope }

func (s codeScope) Layout() *spec.Layout           { return s.side.layout }
func (s codeScope) Typedef(name string) *spec.Type { return typeIn(s.side.typedefs, name) }
func (s codeScope) Tag(name string) *spec.Type     { return typeIn(s.side.tags, name) }
func (s codeScope) Symbol(name string) *spec.Type  { return typeIn(s.side.symbols, name) }
func (s codeScope) Text(name string) string        { return textOf(s.side.texts[name]) }
func (s codeScope) Expansion(name string) string   { return expansionOf(s.side.texts[name]) }

func (s codeScope) Structs() iter.Seq[*spec.Struct] {
	return func(yield func(*spec.Struct) bool) {
		for _, d := range s.side.decls {
			if record, ok := d.(*spec.Struct); ok && !yield(record) {
				return
			}
		}
	}
}

func (s codeScope) Constant(name string) (spec.Literal, bool) {
	v := s.side.values[name]
	if v == nil {
		return spec.Literal{}, false
	}
	if v.Hint == spec.VersionHint {
		v = cmp.Or(s.newest.values[name], v)
	}
	return v.Literal, true
}

func typeIn(decls map[string]spec.Decl, name string) *spec.Type {
	if d := decls[name]; d != nil {
		return typeOf(d)
	}
	return nil
}
