package spec

import (
	"slices"
	"strconv"
)

// Marshal writes s as one YAML file that loads to an equal model, positions
// aside. It leaves out whatever the loader would fill in by default.
func Marshal(s *Spec) []byte { return marshal(s, true) }

// MarshalBare is like [Marshal], without the docs.
func MarshalBare(s *Spec) []byte { return marshal(s, false) }

func marshal(s *Spec, docs bool) []byte {
	root := mapping{{"format", plain(strconv.Itoa(Format))}}
	var output mapping
	for i, p := range s.Output.paths() {
		output.text(outputShape.keys[i], *p, *defaultOutput.paths()[i])
	}
	if output != nil {
		root.add("output", output)
	}
	var apis list
	names := &namespace{types: map[string]bool{}, constants: map[string]Literal{}}
	for _, a := range s.APIs {
		for _, d := range a.Decls {
			names.declare(d)
		}
	}
	for _, a := range s.APIs {
		w := &apiWriter{API: a, namespace: names, docs: docs, nulls: defaultNulls(a)}
		apis = append(apis, w.api())
	}
	if len(apis) == 1 {
		return formatYAML(append(root, apis[0].(mapping)...))
	}
	root.add("apis", apis)
	return formatYAML(root)
}

// namespace tells the writer how the loader will read a name.
type namespace struct {
	types     map[string]bool
	constants map[string]Literal // those written so far
}

func (n *namespace) declare(d Decl) {
	if (&symbol{decl: d}).isType() {
		n.types[d.Info().Name] = true
	}
}

type apiWriter struct {
	*API
	*namespace
	docs  bool
	nulls Null
}

// defaultNulls picks the API's nulls key: only that can leave a rule unstated.
func defaultNulls(a *API) Null {
	for s := range a.subjects() {
		if s.Value != nil && !s.nested && s.Null == NullUnstated && s.Type.Pointee() != nil {
			return NullUnstated
		}
	}
	return NotNull
}

func (w *apiWriter) api() mapping {
	var m mapping
	m.add("api", text(w.Name))
	w.doc(&m, w.Doc)
	if w.First != defaultFirst(w.Released) && w.Version != (Version{}) {
		m.add("first", plain(w.First.String()))
	}
	if len(w.Imported) > 0 {
		var given list
		for _, v := range w.Imported {
			given = append(given, plain(v.String()))
		}
		m.add("imported", given)
	}
	if w.Released != (Version{}) {
		m.add("released", plain(w.Released.String()))
	}
	if w.Unreleased() && w.Version != w.First && !w.addsAt(w.Version) {
		m.add("version", w.minor(w.Version))
	}
	m.text("header", w.Header, defaultHeader(w.Name))
	if !slices.Equal(w.Includes, defaultIncludes) {
		m.add("includes", texts(w.Includes, func(s string) string { return s }))
	}
	if len(w.Uses) > 0 {
		m.add("uses", texts(w.Uses, func(a *API) string { return a.Name }))
	}
	w.conventions(&m)
	m.text("nulls", nullsWords[w.nulls], NotNull.String())
	if w.Go != defaultGo(w.API) {
		var packages mapping
		packages.text("plugin", w.Go.Plugin, "")
		packages.text("host", w.Go.Host, "")
		m.add("go", packages)
	}
	var waivers, decls list
	for _, v := range w.Waivers {
		waivers = append(waivers, mapping{{"rule", text(v.Rule)}, {"subject", text(v.Subject)}, {"reason", prose(v.Reason)}})
	}
	if waivers != nil {
		m.add("waivers", waivers)
	}
	for _, d := range w.Decls {
		decls = append(decls, w.decl(d))
	}
	m.add("decls", decls)
	return m
}

func (w *apiWriter) addsAt(v Version) bool {
	for s := range w.subjects() {
		if s.Since == v {
			return true
		}
	}
	return false
}

func (w *apiWriter) conventions(m *mapping) {
	exports := slices.ContainsFunc(w.Decls, func(d Decl) bool { _, ok := d.(*Export); return ok })
	defaults := defaultConventions(w.Name, exports)
	m.text("prefix", w.Prefix, defaults.Prefix)
	if w.MinorBits != defaults.MinorBits {
		m.number("minor_bits", w.MinorBits)
	}
	defaults.Prefix, defaults.MinorBits = w.Prefix, w.MinorBits
	if w.Conventions != defaults {
		var macros mapping
		for i, name := range w.macros() {
			macros.text(macrosShape.keys[i], *name, "")
		}
		m.add("macros", macros)
	}
}

func (w *apiWriter) minor(v Version) plain {
	if w.Released != (Version{}) && w.Released.Before(v) {
		return nextMinor
	}
	return plain(v.String())
}

func (w *apiWriter) doc(m *mapping, doc string) {
	if w.docs && doc != "" {
		m.add("doc", prose(doc))
	}
}

// start begins the entry of an item whose container came in the given minor.
func (w *apiWriter) start(kind string, item *Item, container Version) mapping {
	m := mapping{{kind, text(item.Name)}}
	if container.Before(item.Since) {
		m.add("since", w.minor(item.Since))
	}
	m.text("deprecated", item.Deprecated, "")
	return m
}

func (w *apiWriter) decl(d Decl) mapping {
	var m mapping
	start := func(kind string) { m = w.start(kind, d.Info(), w.First) }
	switch d := d.(type) {
	case *Enum:
		return w.enum(d)
	case *Struct:
		return w.structure(d)
	case *Const:
		if start("const"); d.Value.Kind == TextLiteral {
			m.add("text", text(d.Value.Text))
		} else {
			m.add("value", text(w.spell(d.Value)))
			w.constants[d.Name] = d.Value
		}
	case *Alias:
		if sig := plainFunc(d.Type); sig != nil {
			start("callback")
			w.signature(&m, sig, new(table))
		} else {
			start("alias")
			w.bareType(&m, d.Type, d.Since)
			m.flag("handle", d.Handle, false)
		}
	case *Variable:
		start("variable")
		w.bareType(&m, d.Type, d.Since)
	case *Export:
		start("export")
		m.text("role", d.Role.String(), "")
		w.signature(&m, d.Func, new(table))
		m.flag("prototype", d.Prototype, d.Role == NoEntry)
		m.text("pointer_type", d.PointerType, "")
		m.text("symbol_macro", d.SymbolMacro, "")
	case *Snippet:
		start("snippet")
		m.add("c", prose(d.C))
	case *Unsupported:
		start("unsupported")
		m.text("reason", d.Reason, "")
		m.add("tokens", prose(d.Tokens))
	}
	w.doc(&m, d.Info().Doc)
	return m
}

// plainFunc returns the signature if t is an unqualified pointer to a function.
func plainFunc(t *Type) *Signature {
	if t.Kind != Pointer || t.Const || t.Volatile {
		return nil
	}
	return t.Elem.Func
}

func (w *apiWriter) enum(e *Enum) mapping {
	m := w.start("enum", &e.Item, w.First)
	m.text("naming", e.Naming.String(), TagAndTypedef.String())
	m.flag("flags", e.Flags, false)
	w.doc(&m, e.Doc)
	if e.Outcomes != nil {
		var outcomes mapping
		for i, v := range e.Outcomes.values() {
			if *v != nil {
				outcomes.add(outcomesShape.keys[i], text((*v).Name))
			}
		}
		m.add("outcomes", outcomes)
	}
	var values list
	for _, v := range e.Values {
		entry := w.start("name", &v.Item, e.Since)
		if v.Role != CountValue {
			entry.add("value", plain(spellInteger(v.Value, v.Value > 0 && (e.Flags || v.Role == WidthValue))))
		}
		entry.text("role", v.Role.String(), "")
		w.doc(&entry, v.Doc)
		values = append(values, entry)
		w.constants[v.Name] = enumLiteral(v)
	}
	m.add("values", values)
	return m
}
