package specfile

import (
	"slices"
	"strconv"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// Marshal writes s as one YAML file that loads to an equal model, positions
// aside. It leaves out whatever the loader would fill in by default.
func Marshal(s *spec.Spec) []byte { return marshal(s, true) }

// MarshalBare is like [Marshal], without the docs.
func MarshalBare(s *spec.Spec) []byte { return marshal(s, false) }

func marshal(s *spec.Spec, docs bool) []byte {
	root := mapping{{"format", plain(strconv.Itoa(Format))}}
	var output mapping
	for i, p := range outputPaths(&s.Output) {
		// A snapshot has no languages, and so need not turn off their folders.
		if _, isLanguage := spec.ParseLanguage(outputShape.keys[i]); !isLanguage || s.Output.Languages != 0 {
			output.text(outputShape.keys[i], *p, *outputPaths(&defaultOutput)[i])
		}
	}
	if chosen := s.Output.Languages; chosen != 0 && chosen != defaultOutput.Languages {
		output.add("languages", texts(slices.Collect(chosen.All()), spec.Language.String))
	}
	if output != nil {
		root.add("output", output)
	}
	var apis list
	names := namespaceOf(s)
	for _, a := range s.APIs {
		w := &apiWriter{API: a, namespace: names, docs: docs, nulls: defaultNulls(a), besideOlder: slices.Contains(s.APIs, a.Succeeds)}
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
	constants map[string]spec.Literal // those written so far
}

func namespaceOf(s *spec.Spec) *namespace {
	names := &namespace{types: map[string]bool{}, constants: map[string]spec.Literal{}}
	for _, a := range s.APIs {
		for _, d := range a.Decls {
			if (&symbol{decl: d}).isType() {
				names.types[d.Info().Name] = true
			}
		}
	}
	return names
}

type apiWriter struct {
	*spec.API
	*namespace
	docs  bool
	nulls spec.Null

	besideOlder bool // the API that it succeeds is written too, which in a snapshot it is not
}

// defaultNulls picks the API's nulls key: only that can leave a rule unstated.
func defaultNulls(a *spec.API) spec.Null {
	for s := range a.Parts() {
		if s.Value != nil && !s.Nested && s.Null == spec.NullUnstated && s.Type.Pointee() != nil {
			return spec.NullUnstated
		}
	}
	return spec.NotNull
}

func (w *apiWriter) api() mapping {
	var m mapping
	m.add("api", text(w.Name))
	if w.docs {
		m.text("title", w.Title, "")
	}
	w.doc(&m, w.Doc)
	if w.First != defaultFirst(w.Released) && w.Version != (spec.Version{}) {
		m.add("first", plain(w.First.String()))
	}
	if len(w.Imported) > 0 {
		var given list
		for _, v := range w.Imported {
			given = append(given, plain(v.String()))
		}
		m.add("imported", given)
	}
	if w.Released != (spec.Version{}) {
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
		m.add("uses", texts(w.Uses, func(a *spec.API) string { return a.Name }))
	}
	if w.besideOlder {
		m.add("succeeds", text(w.Succeeds.Name))
	}
	w.threads(&m)
	if !slices.Equal(w.Targets, inherited(w.API).Targets) {
		m.add("targets", texts(lists.Filter(spec.Targets, w.Supports), (*spec.Target).String))
	}
	w.conventions(&m)
	m.text("nulls", nullsWords[w.nulls], spec.NotNull.String())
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

func (w *apiWriter) threads(m *mapping) {
	if slices.Equal(w.Threads, inherited(w.API).Threads) {
		return
	}
	if !w.docs || !slices.ContainsFunc(w.Threads, func(t spec.NamedThread) bool { return t.Doc != "" }) {
		m.add("threads", texts(w.Threads, func(t spec.NamedThread) string { return t.Name }))
		return
	}
	var docs mapping
	for _, t := range w.Threads {
		docs.add(t.Name, prose(t.Doc))
	}
	m.add("threads", docs)
}

func (w *apiWriter) addsAt(v spec.Version) bool {
	for s := range w.Parts() {
		if s.Since == v {
			return true
		}
	}
	return false
}

func (w *apiWriter) conventions(m *mapping) {
	exports := slices.ContainsFunc(w.Decls, func(d spec.Decl) bool { _, ok := d.(*spec.Export); return ok }) || w.EntryVariable() != nil
	defaults := defaultConventions(w.Name, exports)
	m.text("prefix", w.Prefix, defaults.Prefix)
	if w.MinorBits != defaults.MinorBits {
		m.number("minor_bits", w.MinorBits)
	}
	defaults.Prefix, defaults.MinorBits = w.Prefix, w.MinorBits
	if w.Conventions != defaults {
		var macros mapping
		for i, name := range macroNames(&w.Conventions) {
			macros.text(macrosShape.keys[i], *name, "")
		}
		m.add("macros", macros)
	}
}

func (w *apiWriter) minor(v spec.Version) plain {
	if w.Released != (spec.Version{}) && w.Released.Before(v) {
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
func (w *apiWriter) start(kind string, item *spec.Item, container spec.Version) mapping {
	m := mapping{{kind, text(item.Name)}}
	if container.Before(item.Since) {
		m.add("since", w.minor(item.Since))
	}
	m.text("deprecated", item.Deprecated, "")
	return m
}

func (w *apiWriter) decl(d spec.Decl) mapping {
	var m mapping
	start := func(kind string) { m = w.start(kind, d.Info(), w.First) }
	switch d := d.(type) {
	case *spec.Enum:
		return w.enum(d)
	case *spec.Struct:
		return w.structure(d)
	case *spec.Const:
		start("const")
		if d.Value.Kind == spec.TextLiteral {
			m.add("text", text(d.Value.Text))
		} else {
			m.add("value", text(w.spell(d.Value)))
			w.constants[d.Name] = d.Value
		}
	case *spec.Alias:
		if sig := d.Type.PlainFunc(); sig != nil {
			start("callback")
			w.signature(&m, sig, new(table))
		} else {
			start("alias")
			w.bareType(&m, d.Type, d.Since)
			m.flag("handle", d.Handle, false)
		}
	case *spec.Variable:
		start("variable")
		if d.Entry {
			m.add("role", plain(variableRoleWords[1]))
		}
		w.bareType(&m, d.Type, d.Since)
	case *spec.Export:
		start("export")
		m.text("role", d.Role.String(), "")
		m.flag("required", d.Required, false)
		w.signature(&m, d.Func, new(table))
		m.text("attribute", d.Attribute, "")
		m.flag("prototype", d.Prototype, declaredByDefault(d.Role))
		m.text("pointer_type", d.PointerType, "")
		m.text("symbol_macro", d.SymbolMacro, "")
	case *spec.Snippet:
		start("snippet")
		m.add("c", prose(d.C))
	case *spec.Unsupported:
		start("unsupported")
		m.text("reason", d.Reason, "")
		m.add("tokens", prose(d.Tokens))
	}
	w.doc(&m, d.Info().Doc)
	return m
}

func (w *apiWriter) enum(e *spec.Enum) mapping {
	m := w.start("enum", &e.Item, w.First)
	m.text("naming", e.Naming.String(), spec.TagAndTypedef.String())
	m.flag("flags", e.Flags, false)
	w.doc(&m, e.Doc)
	if e.Outcomes != nil {
		var outcomes mapping
		for i, v := range outcomeValues(e.Outcomes) {
			if *v != nil {
				outcomes.add(outcomesShape.keys[i], text((*v).Name))
			}
		}
		m.add("outcomes", outcomes)
	}
	var values list
	for _, v := range e.Values {
		entry := w.start("name", &v.Item, e.Since)
		if v.Role != spec.CountValue {
			entry.add("value", plain(spellInteger(v.Value, v.Value > 0 && (e.Flags || v.Role == spec.WidthValue))))
		}
		entry.text("role", v.Role.String(), "")
		w.doc(&entry, v.Doc)
		values = append(values, entry)
		w.constants[v.Name] = enumLiteral(v)
	}
	m.add("values", values)
	return m
}
