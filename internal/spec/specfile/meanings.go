package specfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"abikit/internal/lazy"
	"abikit/internal/spec"

	"gopkg.in/yaml.v3"
)

// merger writes an API's meanings into the entries that were made from its headers.
type merger struct {
	source
	loader  *loader
	decls   *yaml.Node
	headers string // their names, for a message
	byName  map[string]*yaml.Node

	api       *spec.API
	functions map[*yaml.Node]function // by their entries
	callbacks map[string]*spec.Alias  // those that the meanings have named
	aliases   map[string]string       // the type of each that the spec adds
}

// cKeys are the keys that state C, which is the header's to do.
var cKeys = strings.Fields("const opaque alias variable enum callback struct union table export snippet unsupported func field name " +
	"value text c tokens reason naming pack packed align bits variadic convention attribute prototype pointer_type symbol_macro self")

// index finds each entry under its name. A typedef of a struct or an enum stands for that type, and a
// macro or a tag yields its name to anything else.
func (m *merger) index() {
	api := m.api
	m.byName, m.functions, m.callbacks = map[string]*yaml.Node{}, map[*yaml.Node]function{}, map[string]*spec.Alias{}
	entries := map[spec.Decl]*yaml.Node{}
	for i, d := range api.Decls {
		entries[d] = m.decls.Content[i]
		m.locateDecl(entries[d], d)
	}
	for _, d := range api.Decls {
		name, n, yields := d.Info().Name, entries[d], false
		switch d := d.(type) {
		case *spec.Snippet:
			yields = true
		case *spec.Struct:
			if yields = d.Naming == spec.TagOnly; yields {
				m.byName[d.Keyword()+" "+name] = n
			}
		case *spec.Alias:
			if named := entries[d.Type.Underlying().Decl]; named != nil {
				n = named
			}
		}
		if !yields || m.byName[name] == nil {
			m.byName[name] = n
		}
	}
}

// named calls merge for each name in a mapping of names to meanings.
func (m *merger) named(n *yaml.Node, what string, merge func(name, meaning *yaml.Node)) {
	if n == nil || isBlank(n) {
		return
	}
	if n.Kind != yaml.MappingNode {
		m.Errorf(m.pos(n), badValue, "%s must map each name to what it means", what).Advise("write NAME: MEANING for each, with no dash before it")
		return
	}
	lines := map[string]int{}
	for i := 0; i < len(n.Content); i += 2 {
		name := n.Content[i]
		if line := lines[name.Value]; line > 0 {
			m.Errorf(m.pos(name), duplicate, "%s is already given on line %d", name.Value, line).Advise("keep one of the two")
			continue
		}
		lines[name.Value] = name.Line
		merge(name, n.Content[i+1])
	}
}

func (m *merger) decl(name, meaning *yaml.Node) {
	switch n := m.byName[name.Value]; {
	case n == nil:
		m.Errorf(m.pos(name), badName, "there is no %s in %s", name.Value, m.headers).
			Advise("%s", m.Suggest(name.Value, maps.Keys(m.byName), "remove its meaning, declare it under decls, or list the macro that turns it on under defines"))
	case lookup(n, "unsupported") != nil:
		m.Errorf(m.pos(name), badMeaning, "%s can have no meaning: %s", name.Value, lookup(n, "reason").Value).
			Because("%s declares it", m.pos(n)).Advise("remove its meaning or, if it differs between targets, list those that count under targets")
	default:
		m.entry(n, name, meaning)
	}
}

// entry merges what the spec says of a declaration, a member or an enumerator.
func (m *merger) entry(n, name, meaning *yaml.Node) {
	declared := m.pos(n)
	m.note(name, declared, name.Value, cTypeOf(n))
	n.Content[1] = scalarAt(name, n.Content[1].Value) // a fault in it is now the spec's
	if lookup(n, "export") != nil {                   // a role would take it away
		set(n, scalarAt(n, "prototype"), scalarAt(n, "true"))
	}
	switch {
	case meaning.Kind == yaml.ScalarNode && lookup(n, "field") != nil:
		m.words(n, "type", meaning)
	case meaning.Kind == yaml.ScalarNode:
		for _, flag := range strings.Fields(meaning.Value) {
			m.key(n, name, scalarAt(meaning, flag), scalarAt(meaning, "true"))
		}
	default:
		m.named(meaning, "the meaning of "+name.Value, func(key, value *yaml.Node) {
			m.note(key, declared, name.Value, cTypeOf(n))
			m.key(n, name, key, value)
		})
	}
}

func (m *merger) key(n, name, key, value *yaml.Node) {
	sh, _ := kindOf(n, slices.Concat(memberShapes, declShapes, []shape{{"name", valueShape.keys}}))
	switch known := slices.Contains(sh.keys, key.Value); {
	case key.Value == "members" && membersOf(n) != nil:
		m.parts(name, value, "member", namedMembers(n))
	case !known:
		free := slices.DeleteFunc(slices.Clone(sh.keys), func(key string) bool { return slices.Contains(cKeys, key) })
		fix := "use " + oneOf(free)
		if namedMembers(n)[key.Value] != nil {
			fix = "put it under members"
		}
		m.Errorf(m.pos(key), badKey, "%s is a %s, which has no key %q", name.Value, strings.Replace(sh.name, "name", "value", 1), key.Value).
			Advise("%s", m.Suggest(key.Value, slices.Values(free), fix))
	case slices.Contains(cKeys, key.Value):
		m.Errorf(m.pos(key), badKey, "%s would change the C of %s, which is the header's to state", key.Value, name.Value).Advise("leave it out; a parameter can have the meaning self")
	case key.Value == "values":
		m.parts(name, value, "value", namedValues(n))
	case key.Value == "params":
		m.params(n, name, value)
	case key.Value == "type", key.Value == "returns":
		m.words(n, key.Value, value)
	default:
		set(n, key, value)
	}
}

func namedValues(enum *yaml.Node) map[string]*yaml.Node {
	values := map[string]*yaml.Node{}
	for _, v := range lookup(enum, "values").Content {
		values[lookup(v, "name").Value] = v
	}
	return values
}

// namedMembers includes those of anonymous members, which C treats as the struct's own.
func namedMembers(n *yaml.Node) map[string]*yaml.Node {
	members := map[string]*yaml.Node{}
	for _, member := range membersOf(n) {
		if kind := member.Content[0].Value; kind == "field" || kind == "func" {
			members[member.Content[1].Value] = member
		} else {
			maps.Copy(members, namedMembers(member))
		}
	}
	return members
}

func (m *merger) parts(owner, meanings *yaml.Node, what string, parts map[string]*yaml.Node) {
	m.named(meanings, what+"s", func(name, meaning *yaml.Node) {
		if n := parts[name.Value]; n != nil {
			m.entry(n, name, meaning)
		} else {
			m.lacks(owner, name, what, slices.Collect(maps.Keys(parts)), "remove its meaning")
		}
	})
}

func (m *merger) lacks(owner, name *yaml.Node, what string, known []string, fix string) {
	m.Errorf(m.pos(name), badName, "%s has no %s %s", owner.Value, what, name.Value).
		Because("%s", m.loader.described[m.pos(owner)]).Advise("%s", m.Suggest(name.Value, slices.Values(known), fix))
}

// params merges a mapping by name. A list goes by position, and gives each parameter its name.
func (m *merger) params(n, owner, meanings *yaml.Node) {
	params := paramsOf(n)
	var names []string
	for _, p := range params {
		names = append(names, p.Content[0].Value)
	}
	merge := func(i int, name, meaning *yaml.Node) {
		p := params[i]
		m.note(name, m.pos(n), name.Value, p.Content[1].Value)
		if p.Content[0] = name; lookup(meaning, "callback") != nil {
			meaning = m.callback(m.functions[n], i, p, meaning)
		}
		m.words(p, name.Value, meaning)
	}
	switch {
	case meanings.Kind != yaml.SequenceNode:
		m.named(meanings, "params", func(name, meaning *yaml.Node) {
			if i := slices.Index(names, name.Value); i >= 0 && name.Value != "" {
				merge(i, name, meaning)
			} else {
				m.lacks(owner, name, "parameter", names, "remove its meaning, or list all the parameters in order, as in [db, {sql: string}]")
			}
		})
	case len(meanings.Content) != len(params):
		m.Errorf(m.pos(meanings), badMeaning, "%s has %d parameters, and this list %d", owner.Value, len(params), len(meanings.Content)).
			Advise("list every parameter in order, as in [db, {sql: string}]")
	default:
		for i, item := range meanings.Content {
			if item.Kind == yaml.MappingNode && len(item.Content) == 2 {
				merge(i, item.Content[0], item.Content[1])
			} else if _, ok := m.scalar(item, "a parameter with no meaning"); ok {
				merge(i, item, scalarAt(item, ""))
			}
		}
	}
	for i, p := range params {
		if p.Content[0].Value == "" {
			params[i] = p.Content[1]
		}
	}
	set(n, scalarAt(n, "params"), &yaml.Node{Kind: yaml.SequenceNode, Content: params})
}

// callback gives a name to the type of parameter i of f, a pointer to a function that the header spells
// out, since only a named one can have meanings. It returns the meaning of the parameter itself.
func (m *merger) callback(f function, i int, param, meaning *yaml.Node) *yaml.Node {
	name, own := lookup(meaning, "callback"), cmp.Or(lookup(meaning, "type"), scalarAt(meaning, ""))
	alias := &spec.Alias{Item: spec.Item{Name: name.Value, Since: f.Since, Pos: f.Pos}, Type: f.sig.Params[i].Type}
	first := m.callbacks[name.Value]
	switch {
	case alias.Type.PlainFunc() == nil:
		m.Errorf(m.pos(name), badMeaning, "%s is no pointer to a function that is spelled out", param.Content[0].Value).
			Because("%s", m.loader.described[m.pos(param.Content[0])]).Advise("leave callback out; a typedef has its meanings under its own name")
	case first != nil && first.Type.String() != alias.Type.String():
		m.Errorf(m.pos(name), duplicate, "%s is already the name of %s", name.Value, first.Type).Advise("give each type a name of its own")
	case first == nil:
		alone := *m.api
		alone.Decls, m.callbacks[name.Value] = []spec.Decl{alias}, alias
		root, err := asYAML(&alone)
		if err != nil {
			m.Errorf(m.pos(name), badValue, "%q cannot name a callback", name.Value).Advise("%s", identifierForm.fix)
			break
		}
		n := lookup(root, "decls").Content[0]
		m.locateDecl(n, alias)
		n.Tag, n.Line, n.Column, n.Content[1] = "", name.Line, name.Column, name // the spec declares it
		m.decls.Content, m.byName[name.Value] = append(m.decls.Content, n), n
		fallthrough
	default:
		param.Content[1] = name
		m.named(meaning, "a callback", func(key, value *yaml.Node) {
			if key.Value != "callback" && key.Value != "type" {
				m.note(key, f.Pos, param.Content[0].Value, alias.Type.String())
				m.key(m.byName[name.Value], name, key, value)
			}
		})
	}
	return own
}

// paramsOf returns a function's parameters, each as a mapping of one name, which may be empty, to a type.
func paramsOf(n *yaml.Node) (params []*yaml.Node) {
	add := func(name, typ *yaml.Node) {
		params = append(params, &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{name, typ}})
	}
	written := cmp.Or(lookup(n, "params"), new(yaml.Node))
	for i, p := range written.Content {
		switch {
		case p.Kind == yaml.MappingNode:
			add(p.Content[0], p.Content[1])
		case written.Kind == yaml.SequenceNode:
			add(scalarAt(p, ""), p)
		case i%2 == 1:
			add(written.Content[i-1], p)
		}
	}
	return params
}

var firstOption = lazy.Regexp(`\w+\s*=|$`)

// words puts the C type that n has under key into "[modifiers] [meaning] [key=value...]".
func (m *merger) words(n *yaml.Node, key string, meaning *yaml.Node) {
	text, ok := m.scalar(meaning, "a meaning")
	if !ok || text == "" {
		return
	}
	typ := "void"
	if written := lookup(n, key); written != nil {
		typ = written.Value
	} else if key == "type" {
		typ = cTypeOf(n)
	}
	end := firstOption().FindStringIndex(text)[0]
	head := strings.Fields(text[:end])
	if last := len(head) - 1; last >= 0 && m.aliases[head[last]] != "" {
		alias := head[last]
		stars, fits := strings.CutPrefix(typ, m.aliases[alias])
		if !fits || strings.Trim(stars, "*") != "" {
			m.Errorf(m.pos(meaning), badMeaning, "%s is %s, and so cannot stand for %s", alias, m.aliases[alias], typ).Advise("leave it out, or declare it as the header's type")
			return
		}
		typ, head = alias+stars, slices.DeleteFunc(head[:last], func(word string) bool { return word == "as" })
	}
	for i, word := range head {
		switch {
		case slices.Contains(modifierWords, word):
		case i == len(head)-1 && isIdentifier(word):
			head[i] += " as"
		default:
			m.Errorf(m.pos(meaning), badMeaning, "%q is more than modifiers, a meaning and keys", text).
				Advise("%s", m.Suggest(word, slices.Values(modifierWords), "leave the C type to the header, as in: nullable string, or: out len=count"))
			return
		}
	}
	name := scalarAt(meaning, key)
	if len(n.Content) == 2 && n.Content[0].Value == key { // a parameter keeps the place of its name
		name = n.Content[0]
	}
	set(n, name, scalarAt(meaning, strings.Join(append(head, typ, text[end:]), " ")))
}

// cTypeOf spells the type of an entry from a header, or its kind if it has no other.
func cTypeOf(n *yaml.Node) string {
	switch typ, kind := lookup(n, "type"), n.Content[0].Value; {
	case typ != nil:
		return typ.Value
	case kind == "field" && lookup(n, "union") != nil:
		return "union"
	case kind == "field":
		return "struct"
	case lookup(n, "returns") != nil:
		return "a function that returns " + lookup(n, "returns").Value
	}
	return ""
}

// aliasesIn returns the type of each alias among the spec's own decls, spelled as a header's is.
func aliasesIn(decls []*yaml.Node) map[string]string {
	types := map[string]string{}
	for _, n := range decls {
		if name, typ := lookup(n, "alias"), lookup(n, "type"); name != nil && typ != nil {
			types[name.Value] = strings.ReplaceAll(strings.Join(strings.Fields(typ.Value), " "), " *", "*")
		}
	}
	return types
}

// addition lets an export that the spec declares take its signature, meanings and
// all, from the typedef that it names as its type.
func (m *merger) addition(n *yaml.Node) *yaml.Node {
	typ := lookup(n, "type")
	if lookup(n, "export") == nil || typ == nil {
		return n
	}
	out := new(*n)
	out.Content = nil
	if callback := m.byName[typ.Value]; callback != nil && lookup(callback, "callback") != nil {
		out.Content = slices.Clone(callback.Content[2:])
	} else {
		m.Errorf(m.pos(typ), badName, "%s has no typedef %s of a pointer to a function", m.headers, typ.Value).
			Advise("%s", m.Suggest(typ.Value, maps.Keys(m.byName), "give the export params and returns instead"))
	}
	for i := 0; i < len(n.Content); i += 2 {
		if key := n.Content[i]; key.Value != "type" {
			set(out, key, n.Content[i+1])
		}
	}
	return out
}

// note remembers what the header says of the text at n, for the errors that loading will find there.
func (m *merger) note(n *yaml.Node, declared spec.Pos, name, typ string) {
	fact := fmt.Sprintf("%s declares %s", declared, name)
	if typ != "" {
		fact += " as " + typ
	}
	m.loader.described[m.pos(n)] = fact
}

// citeHeaders adds the header's side to each error in a meaning.
func (l *loader) citeHeaders() {
	for i := range l.Found {
		d := &l.Found[i]
		for at := d.Pos; at.Column > 0 && d.Why == ""; at.Column-- {
			d.Why = l.described[at]
			if strings.HasSuffix(d.Why, " void*") && strings.Contains(d.Fix, "an alias of a pointer") {
				d.Fix = "name it: put {alias: NAME, type: void*} under decls, and end the meaning with NAME, as in: this as NAME"
			} else if d.Why != "" && strings.HasPrefix(d.Fix, "make it ") {
				d.Fix = "change the meaning to fit the header, or remove it"
			}
		}
	}
}
