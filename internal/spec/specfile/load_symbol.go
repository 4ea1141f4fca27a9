package specfile

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"abikit/internal/spec"

	"gopkg.in/yaml.v3"
)

// symbol is a name in C, with the declaration that it belongs to.
type symbol struct {
	api      *apiLoader
	pos      spec.Pos
	kind     string
	decl     spec.Decl       // nil for a macro that the generator defines
	value    *spec.EnumValue // set for an enumerator, whose decl is its enum
	entry    entry
	progress progress
}

func (s *symbol) item() *spec.Item {
	if s.value != nil {
		return &s.value.Item
	}
	return s.decl.Info()
}

// claim gives name to sym, unless it is taken. An empty name claims nothing.
func (a *apiLoader) claim(name string, sym *symbol) { a.claimIn(false, name, sym) }

func (a *apiLoader) claimIn(tags bool, name string, sym *symbol) {
	space := a.loader.space(tags)
	first := space[name]
	if first != nil {
		first = a.loader.lineage.share(name, first, claim{sym, tags})
	}
	switch {
	case name == "":
	case first == nil || first.kind == "unsupported":
		space[name] = sym
	case first.decl == nil && !first.api.entry.has("macros") && strings.HasSuffix(first.kind, " macro"):
		a.Errorf(sym.pos, duplicate, "%s is also the default name of %s's %s", name, first.api.Name, first.kind).
			Advise(`remove this entry and let the macro be generated, or list the API's own under "macros"`)
	default:
		a.Errorf(sym.pos, duplicate, "%s is already the name of the %s at %s", name, first.kind, first.pos).Advise("rename one of the two: all of a spec's APIs share C's names")
	}
}

func (a *apiLoader) declareAll() {
	a.entry.need("decls", "a list of the API's types, tables and exports")
	for _, n := range a.entry.list("decls") {
		sh, ok := kindOf(n, declShapes)
		if !ok {
			a.unknownKind(n, "declaration", declShapes)
			continue
		}
		e := a.source.entry(n, sh)
		sym := &symbol{api: a, pos: e.at(sh.name), kind: sh.name, entry: e}
		sym.decl = a.declare(sym, a.item(e, sh.name, a.First))
		a.loader.symbols[sym.decl] = sym
		a.pending = append(a.pending, sym)
	}
}

// comment returns the one that ends the line of an unquoted text.
func (e entry) comment() string {
	for i := 0; i < len(e.node.Content); i += 2 {
		key, value := e.node.Content[i], e.node.Content[i+1]
		if comment := cmp.Or(value.LineComment, key.LineComment); comment != "" && value.Style == 0 && slices.Contains([]string{"doc", "deprecated", "text", "title"}, key.Value) {
			return comment
		}
	}
	return ""
}

func (a *apiLoader) item(e entry, nameKey string, oldest spec.Version) spec.Item {
	item := spec.Item{Doc: e.text("doc", ""), Since: a.minor(e, "since", oldest), Deprecated: e.text("deprecated", ""), Pos: e.at(nameKey)}
	_, item.Foreign = fileOf(e.node)
	item.Comment = e.comment()
	switch n := e.get(nameKey); {
	case n == nil:
	case nameKey == "unsupported" || nameKey == "snippet": // it only labels their text
		item.Name = e.text(nameKey, "")
	case nameKey == "field" || nameKey == "enum" && e.text("naming", "") == spec.Untagged.String():
		item.Name = e.optional(nameKey, identifierForm, "")
	default:
		item.Name, _ = e.conforming(n, nameKey, identifierForm)
	}
	if e.has("deprecated") && (item.Deprecated == "" || strings.EqualFold(item.Deprecated, "false")) {
		a.Errorf(e.at("deprecated"), badValue, "deprecated is advice, not a switch").Advise("say what to use instead, or leave the key out")
	}
	return item
}

// declare makes a declaration's shell and claims its names.
func (a *apiLoader) declare(sym *symbol, item spec.Item) spec.Decl {
	e, names := sym.entry, a.loader.names
	switch sym.kind {
	case "enum":
		enum := &spec.Enum{Item: item, Naming: word(e, "naming", spec.NamingWords, spec.TagAndTypedef), Flags: e.flag("flags", false)}
		a.claimType(item.Name, enum.Naming, sym)
		e.need("values", "[{name: NAME}, ...]")
		for _, n := range e.list("values") {
			a.declareValue(enum, n)
		}
		return enum
	case "struct", "union", "table", "opaque":
		s := &spec.Struct{Item: item, Opaque: sym.kind == "opaque", Union: sym.kind == "union"}
		s.Naming = word(e, "naming", spec.NamingWords[:spec.Untagged], spec.TagAndTypedef)
		if s.Opaque {
			s.Union, s.Naming = e.flag("union", false), word(e, "naming", spec.NamingWords[:spec.TypedefOnly], s.Naming)
		}
		a.claimType(item.Name, s.Naming, sym)
		if a.selfNode == nil {
			a.selfNode = e.get("self")
		}
		return s
	case "snippet": // a function-like macro may share its name with a function
		e.need("c", "the C text")
		return &spec.Snippet{Item: item, C: e.text("c", "")}
	case "unsupported": // its name is as C spells it, and yields to any other
		space, name := names, item.Name
		if keyword, tag, _ := strings.Cut(name, " "); isTagKeyword(keyword) {
			space, name = a.loader.tags, tag
		}
		if space[name] == nil && isIdentifier(name) {
			space[name] = sym
		}
		return &spec.Unsupported{Item: item, Reason: e.text("reason", ""), Tokens: e.text("tokens", "")}
	}

	a.claim(item.Name, sym)
	switch sym.kind {
	case "const":
		return &spec.Const{Item: item}
	case "variable":
		return &spec.Variable{Item: item, Entry: word(e, "role", variableRoleWords, 0) > 0}
	case "export":
		export := &spec.Export{
			Item:        item,
			Role:        word(e, "role", spec.EntryRoleWords, spec.NoEntry),
			Required:    e.flag("required", false),
			PointerType: e.optional("pointer_type", identifierForm, ""),
			SymbolMacro: e.optional("symbol_macro", identifierForm, ""),
		}
		export.Attribute = e.optional("attribute", identifierForm, "")
		export.Prototype = e.flag("prototype", declaredByDefault(export.Role))
		a.claim(export.PointerType, &symbol{api: a, pos: e.at("pointer_type"), kind: "pointer_type"})
		a.claim(export.SymbolMacro, &symbol{api: a, pos: e.at("symbol_macro"), kind: "symbol_macro"})
		return export
	}
	return &spec.Alias{Item: item, Type: brokenType}
}

// declaredByDefault is false for the entry points, whose prototypes come with the export macro.
func declaredByDefault(role spec.EntryRole) bool {
	return role == spec.NoEntry || role > spec.UnloadEntry
}

func (a *apiLoader) claimType(name string, naming spec.Naming, sym *symbol) {
	if naming != spec.TagOnly {
		a.claim(name, sym)
	}
	if naming == spec.TagOnly || naming == spec.TagAndTypedef && a.loader.names[name] == sym {
		a.claimIn(true, name, sym)
	}
}

func (a *apiLoader) declareValue(enum *spec.Enum, n *yaml.Node) {
	e := a.source.entry(n, valueShape)
	if !e.need("name", "NAME") {
		return
	}
	value := &spec.EnumValue{Item: a.item(e, "name", enum.Since), Role: word(e, "role", spec.ValueRoleWords, spec.UsableValue)}
	sym := &symbol{api: a, pos: value.Pos, kind: "enumerator", decl: enum, value: value, entry: e}
	a.claim(value.Name, sym)
	a.loader.values[value] = sym
	enum.Values = append(enum.Values, value)
}

// define completes a declaration that the text at pos needs, and reports
// whether it could. Each joins Decls when it is complete, which moves it ahead
// of its users if the spec had it later, as C requires.
func (a *apiLoader) define(sym *symbol, pos spec.Pos) bool {
	const maxWaiting = 10_000 // keeps the stack small
	switch {
	case sym.progress == underWay:
		fix := "refer back to it through a pointer to a struct with a tag"
		if sym.kind == "const" || sym.kind == "enum" {
			fix = "build each value from others that do not depend on it"
		}
		a.Errorf(pos, cycle, "%s is part of its own definition", sym.decl.Info().Name).Advise("%s", fix)
		return false
	case sym.progress == finished:
		return true
	case a.depth == maxWaiting:
		a.Errorf(pos, pastLimit, "more than %d declarations wait for later ones", maxWaiting).Advise("declare each type before those that use it")
		return false
	}
	sym.progress = underWay
	a.depth++
	switch d := sym.decl.(type) {
	case *spec.Const:
		a.defineConst(d, sym.entry)
	case *spec.Enum:
		a.defineEnum(d, sym.entry)
	case *spec.Struct:
		a.defineStruct(d, sym.entry)
	case *spec.Alias:
		a.defineAlias(d, sym.entry)
	case *spec.Export:
		d.Func = a.signature(sym.entry, &d.Item, nil)
	case *spec.Variable:
		d.Type = a.bareType(sym.entry, &d.Item)
	}
	a.depth--
	sym.progress = finished
	a.Decls = append(a.Decls, sym.decl)
	return true
}

// visibleNames yields the names in space that this API can see and keep accepts,
// and then the extra ones.
func (a *apiLoader) visibleNames(space map[string]*symbol, keep func(*symbol) bool, extra ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name, sym := range space {
			if a.visible[sym.api] && keep(sym) && !yield(name) {
				return
			}
		}
		slices.Values(extra)(yield)
	}
}

// canSee reports whether a symbol named at pos is in a header that this one includes.
func (a *apiLoader) canSee(name string, sym *symbol, pos spec.Pos) bool {
	if !a.visible[sym.api] {
		a.Errorf(pos, badName, "%s belongs to %s, which %s does not use", name, sym.api.Name, a.Name).Advise("add %s to the API's uses", sym.api.Name)
	}
	return a.visible[sym.api]
}

// checkAge reports a user that would be left without sym in an older minor.
func (a *apiLoader) checkAge(user *spec.Item, sym *symbol, pos spec.Pos) {
	used := sym.item()
	if user != nil && sym.api == a && user.Since.Before(used.Since) {
		a.Errorf(pos, badVersion, "%s (since %s) uses %s, which came in %s", user.Label(), user.Since, used.Name, used.Since).
			Advise("correct the since of one of the two")
	}
}
