package specfile

import (
	"cmp"
	"strconv"

	"abikit/internal/spec"
)

func (w *apiWriter) structure(s *spec.Struct) mapping {
	kind := s.Keyword()
	if s.Opaque {
		kind = "opaque"
	} else if s.IsTable() && !s.Union {
		kind = "table"
	}
	m := w.start(kind, &s.Item, w.First)
	m.text("naming", s.Naming.String(), spec.TagAndTypedef.String())
	if s.Opaque {
		m.flag("union", s.Union, false)
		w.doc(&m, s.Doc)
		return m
	}
	defaults := tableDefaults(s)
	m.text("provider", s.Provider.String(), spec.HostSide.String())
	if defaults.self != nil {
		m.add("self", text(defaults.self.InSpec()))
	}
	m.text("thread", defaults.thread, "")
	selectors(&m, s)
	m.flag("grows", s.Grows, s.SizeField() != nil)
	m.number("min_size", s.MinSize)
	w.cppRecord(&m, s)
	w.body(&m, s, defaults, s.Since)
	return m
}

// selectors writes what picks s out as an extension or as a variant.
func selectors(m *mapping, s *spec.Struct) {
	if s.Extends != "" {
		m.add("extends", text(s.Extends))
		m.add("id", oneOrList(texts(s.IDs, func(id *spec.Const) string { return id.Name })))
	}
	var when mapping
	for _, c := range s.Conditions {
		when.add(c.Field, oneOrList(texts(c.Cases, spec.Case.String)))
	}
	if when != nil {
		m.add("when", when)
	}
}

func oneOrList(l list) yamlValue {
	if len(l) == 1 {
		return l[0]
	}
	return l
}

// tableDefaults finds what a table can state once. It goes by the first
// function, so that appending another never changes how the rest are written.
func tableDefaults(s *spec.Struct) *table {
	defaults := &table{this: thisOf(s)}
	unstated := false
	for _, f := range s.Fields {
		if sig := f.Func(); sig != nil {
			if defaults.self == nil && len(sig.Params) > 0 && (&table{self: sig.Params[0].Type}).passes(sig) {
				defaults.self = sig.Params[0].Type
			}
			unstated = unstated || sig.Thread == spec.ThreadUnstated
			defaults.thread = cmp.Or(defaults.thread, sig.ThreadWord())
		} else if inner := f.Type.Innermost().InPlace(); inner != nil {
			unstated = true // its functions would inherit the rule too
		}
	}
	if unstated {
		defaults.thread = ""
	}
	return defaults
}

// passes reports whether sig starts with the very parameter that t would add.
func (t *table) passes(sig *spec.Signature) bool {
	if t.self == nil || len(sig.Params) == 0 {
		return false
	}
	p := sig.Params[0]
	return p.Name == "self" && p.Value == spec.Value{Type: p.Type, Meaning: spec.Self, Null: spec.NotNull} && p.Type.String() == t.self.String()
}

func (w *apiWriter) body(m *mapping, s *spec.Struct, defaults *table, since spec.Version) {
	m.number("pack", s.Pack)
	m.number("align", s.Align)
	w.doc(m, s.Doc)
	var members list
	for _, f := range s.Fields {
		members = append(members, w.member(f, defaults, since))
	}
	m.add("members", members)
}

func (w *apiWriter) member(f *spec.Field, defaults *table, container spec.Version) mapping {
	var m mapping
	if f.IsFuncEntry() {
		m = w.start("func", &f.Item, container)
		m.text("role", f.Role.String(), "")
		if f.Null != w.nulls {
			m.add("nullable", plain(strconv.FormatBool(f.Null == spec.Nullable)))
		}
		w.signature(&m, f.Func(), defaults)
	} else {
		m = w.start("field", &f.Item, container)
		if f.Name == "" {
			m = m[1:]
		}
		m.text("tag", f.Tag, "")
		w.typed(&m, f.Value, defaults, f.Since)
		if f.Bitfield {
			m.add("bits", plain(strconv.Itoa(f.Bits)))
		}
		if len(f.When) > 0 {
			m.add("when", texts(f.When, func(v *spec.EnumValue) string { return v.Name }))
		}
	}
	m.flag("packed", f.Packed, false)
	m.number("align", f.Align)
	if f.Replaces != nil {
		m.add("replaces", w.member(f.Replaces, defaults, container))
	}
	w.doc(&m, f.Doc)
	return m
}

func (w *apiWriter) bareType(m *mapping, t *spec.Type, since spec.Version) {
	v := spec.Value{Type: t}
	v.Null = defaultNull(&v, w.nulls)
	w.typed(m, v, new(table), since)
}

func (w *apiWriter) typed(m *mapping, v spec.Value, defaults *table, since spec.Version) {
	s := v.Type.Innermost().InPlace()
	if typ := w.valueText(v, defaults); s == nil || typ != s.Keyword() {
		m.add("type", text(typ))
	}
	if s == nil {
		return
	}
	var body mapping
	w.body(&body, s, defaults, since)
	if len(body) == 1 {
		m.add(s.Keyword(), body[0].value)
	} else {
		m.add(s.Keyword(), body)
	}
}

func (w *apiWriter) signature(m *mapping, sig *spec.Signature, defaults *table) {
	params := sig.Params
	if defaults.passes(sig) {
		params = params[1:]
	} else if defaults.self != nil {
		m.add("self", plain("false"))
	}
	var named mapping
	var mixed list
	for _, p := range params {
		if typ := text(w.valueText(p.Value, defaults)); p.Name == "" {
			mixed = append(mixed, typ)
		} else {
			named.add(p.Name, typ)
			mixed = append(mixed, mapping{{p.Name, typ}})
		}
	}
	if len(named) < len(params) {
		m.add("params", mixed)
	} else if len(params) > 0 {
		m.add("params", named)
	}
	m.flag("variadic", sig.Variadic, false)
	m.text("returns", w.valueText(sig.Result, defaults), "void")
	m.text("convention", sig.Convention, "")
	m.text("thread", sig.ThreadWord(), defaults.thread)
	m.text("needs", sig.Needs, "")
	m.flag("after_unload", sig.AfterUnload, false)
	wrongThread, unavailable := sig.DefaultRefusals()
	m.text("refused", refusalText(sig, sig.Refused), refusalText(sig, sig.DefaultRefused()))
	m.text("wrong_thread", refusalText(sig, sig.WrongThread), refusalText(sig, wrongThread))
	m.text("unavailable", refusalText(sig, sig.Unavailable), refusalText(sig, unavailable))
	w.cppThrown(m, sig)
}
