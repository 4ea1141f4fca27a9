package cppgen

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"abikit/internal/contract"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

func newScope(words string) cname.Scope { return cname.NewScope(strings.Fields(words)...) }

// claim takes name if it is free, and otherwise something like the longer one.
func claim(s cname.Scope, name, longer string) string {
	if s[name] {
		name = longer
	}
	return s.Claim(name)
}

// The names that the support headers and the generated classes have a use for. A base class's
// own name and its member types count, since they hide a record's in the classes derived from it.
var (
	supportNames = newScope(`BodyOf Buffer Callback Choice Client Echoes Enum Extension F Failure Function Host Impl Latest LenientString Link LoadError Loaded
		NullableText OptionalString OptionalText Owned Plain Plugin Problem Raw Refused Rest Result Running Runtime Span Start Stop Subscription
		ThreadMark Thunk Thunks Typed Version bytes_of detail filled running std`)

	clientMethods = "api at covers fields ids offers self Client Extension Impl Rest Thunks"
	pluginMethods = clientMethods + " guard load unload" // the plugin's class is a client of the host's table
	loadedMethods = "caught enter entry file find forget handle host host_data instance latest leave loaded name owner path pool presented_minor symbol unload Extension Rest"
)

// names holds what each part of a spec is called in C++.
type names struct {
	apis     map[*contract.API]*apiNames
	homes    map[*spec.Item]*contract.API
	classes  map[classKey]string
	methods  map[*contract.Call]string
	shadowed cname.Scope // by something in the bindings, so that a C type of that name needs :: before it
	noted    map[contract.Gap]bool
}

type apiNames struct {
	stem, namespace, class string
	taken                  cname.Scope
}

// classKey is a declaration with what a class adds to its name, such as Client.
type classKey struct {
	of     *spec.Item
	suffix string
}

func newNames(set *contract.Set) *names {
	n := &names{
		apis: map[*contract.API]*apiNames{}, homes: map[*spec.Item]*contract.API{}, classes: map[classKey]string{},
		methods: map[*contract.Call]string{}, shadowed: maps.Clone(supportNames), noted: map[contract.Gap]bool{},
	}
	members := maps.Clone(supportNames) // a class by a member's name could not be named beside it
	for _, api := range set.APIs {
		for p := range api.Parts() {
			switch p.Decl.(type) {
			case *spec.Struct, *spec.Alias, *spec.Enum:
			default:
				members[p.Name] = true
			}
		}
	}
	maps.Copy(n.shadowed, members)
	top, stems := maps.Clone(supportNames), newScope("support")
	for _, api := range set.APIs {
		title := identifier(cmp.Or(strings.ReplaceAll(api.Title, " ", ""), api.Name))
		own := &apiNames{stem: stems.Claim(strings.ToLower(title)), taken: maps.Clone(members)}
		stems.Claim(own.stem + "_host")
		stems.Claim(own.stem + "_common")
		own.namespace = strings.ToLower(identifier(api.Name))
		if cname.IsKeyword(own.namespace) {
			own.namespace += "_"
		}
		own.namespace = top.Claim(own.namespace)
		own.class = claim(top, pascal(title), pascal(title)+"Plugin")
		own.taken[own.class] = true
		n.apis[api] = own
		for _, d := range api.Decls {
			n.homes[d.Info()] = api
		}
	}
	maps.Copy(n.shadowed, top)
	for _, api := range set.APIs {
		n.nameClasses(set, api)
	}
	return n
}

// nameClasses gives records their names first, since users write those most.
func (n *names) nameClasses(set *contract.Set, api *contract.API) {
	for _, d := range api.Decls {
		switch d := d.(type) {
		case *spec.Struct:
			if d.CPPName != "" {
				n.name(classKey{d.Info(), ""}, d.CPPName)
			} else if !d.Opaque {
				n.className(d.Info(), "")
			}
		case *spec.Alias:
			if d.Callback() != nil {
				n.className(d.Info(), "")
			}
		}
	}
	n.nameMethods(api.Exports, loadedMethods)
	for _, r := range api.Records {
		if r.Table && n.named(r) {
			n.nameMethods(r.Functions, pick(r.IsHostTable(), pluginMethods, clientMethods))
			for _, suffix := range []string{"Client", "Table", "Fields"} {
				n.className(r.Info(), suffix)
			}
		}
	}
}

func (n *names) nameMethods(calls []*contract.Call, reserved string) {
	taken := newScope(reserved)
	for _, c := range calls {
		n.methods[c] = taken.Claim(c.Name)
	}
}

func (n *names) className(of *spec.Item, suffix string) string {
	key, api := classKey{of, suffix}, n.homes[of]
	if n.classes[key] == "" {
		n.name(key, pascal(cname.TrimPrefix(strings.TrimLeft(of.Name, "_"), api.Prefix))+suffix)
	}
	return n.classes[key]
}

func (n *names) name(key classKey, wanted string) {
	n.classes[key] = claim(n.apis[n.homes[key.of]].taken, wanted, pascal(key.of.Name)+key.suffix)
	n.shadowed[n.classes[key]] = true
}

// named reports whether r, which may be nil, is a declaration of some API with a name in C.
func (n *names) named(r *contract.Record) bool {
	return r != nil && r.Naming != spec.Untagged && n.homes[r.Info()] != nil
}

// ref refers to a class from the namespace being printed.
func (g *generator) ref(of *spec.Item, suffix string) string {
	if home := g.apis[g.homes[of]].namespace; home != g.namespace {
		return home + "::" + g.className(of, suffix)
	}
	return g.className(of, suffix)
}

func identifier(text string) string {
	name := strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !isWordByte(byte(r)) || r == '_' }), "_")
	if name == "" || unicode.IsDigit(rune(name[0])) {
		return "api" + name
	}
	return name
}

func pascal(name string) string { return cname.Pascal(identifier(name), nil) }

// cType spells t so that a name can follow it.
func (g *generator) cType(t *spec.Type) string {
	text := strings.TrimSpace(g.qualified(t).Declare(""))
	if strings.ContainsAny(text, "([") {
		return "detail::Type<" + text + ">"
	}
	return text
}

// valueType is cType without the outermost const.
func (g *generator) valueType(t *spec.Type) string {
	plain := *t
	if plain.Const = false; plain.Underlying().Const {
		return "std::remove_const_t<" + g.cType(&plain) + ">"
	}
	return g.cType(&plain)
}

func (g *generator) cName(d spec.Decl) string { return g.cType(&spec.Type{Kind: spec.Named, Decl: d}) }

// qualified returns t with :: before each name that the bindings would hide.
func (g *generator) qualified(t *spec.Type) *spec.Type {
	q := *t
	switch {
	case t.Elem != nil:
		q.Elem = g.qualified(t.Elem)
	case t.Func != nil:
		sig := *t.Func
		sig.Result.Type, sig.Params = g.qualified(sig.Result.Type), nil
		for _, p := range t.Func.Params {
			sig.Params = append(sig.Params, &spec.Param{Value: spec.Value{Type: g.qualified(p.Type)}})
		}
		q.Func = &sig
	case t.Decl != nil && g.shadowed[t.Decl.Info().Name]:
		name := t.Decl.Info().Name
		if lead, ok := strings.CutSuffix((&spec.Type{Kind: spec.Named, Decl: t.Decl}).String(), name); ok && name != "" {
			q.Kind, q.Decl, q.Scalar = spec.Basic, nil, spec.Scalar(lead+"::"+name)
		}
	}
	return &q
}

// variable is a parameter.
type variable struct{ typ, name string }

func (v variable) String() string {
	if v.name == "" || strings.HasSuffix(v.typ, "*") || strings.HasSuffix(v.typ, "&") {
		return v.typ + v.name
	}
	return v.typ + " " + v.name
}

func head(result, name string, params ...variable) string {
	var all []string
	for _, p := range params {
		all = append(all, p.String())
	}
	return strings.TrimSpace(variable{result, call(name, all...)}.String())
}

// used leaves unnamed the parameters that body does not mention.
func used(body lines, params ...variable) (all []variable) {
	always := body
	if i := slices.IndexFunc(body, func(line string) bool { return strings.HasPrefix(line, "#if") }); i >= 0 {
		always = body[:i]
	}
	for _, p := range params {
		if !body.mentions(p.name) {
			p.name = ""
		} else if !always.mentions(p.name) {
			p.typ = "[[maybe_unused]] " + p.typ
		}
		all = append(all, p)
	}
	return all
}
