package spec

import "strconv"

func (w *apiWriter) structure(s *Struct) mapping {
	kind := s.Keyword()
	if s.Opaque {
		kind = "opaque"
	} else if s.IsTable() && !s.Union {
		kind = "table"
	}
	m := w.start(kind, &s.Item, w.First)
	m.text("naming", s.Naming.String(), TagAndTypedef.String())
	if s.Opaque {
		m.flag("union", s.Union, false)
		w.doc(&m, s.Doc)
		return m
	}
	defaults := tableDefaults(s)
	m.text("provider", s.Provider.String(), HostSide.String())
	if defaults.self != nil {
		m.add("self", text(typeText(defaults.self)))
	}
	m.text("thread", defaults.thread.String(), "")
	m.flag("grows", s.Grows, s.SizeField() != nil)
	m.number("min_size", s.MinSize)
	w.body(&m, s, defaults, s.Since)
	return m
}

// tableDefaults finds what a table can state once. It goes by the first
// function, so that appending another never changes how the rest are written.
func tableDefaults(s *Struct) *table {
	defaults := new(table)
	unstated := false
	for _, f := range s.Fields {
		if sig := f.Func(); sig != nil {
			if defaults.self == nil && len(sig.Params) > 0 && (&table{self: sig.Params[0].Type}).passes(sig) {
				defaults.self = sig.Params[0].Type
			}
			if unstated = unstated || sig.Thread == ThreadUnstated; defaults.thread == ThreadUnstated {
				defaults.thread = sig.Thread
			}
		} else if inner := f.Type.innermost().InPlace(); inner != nil {
			unstated = true // its functions would inherit the rule too
		}
	}
	if unstated {
		defaults.thread = ThreadUnstated
	}
	return defaults
}

// passes reports whether sig starts with the very parameter that t would add.
func (t *table) passes(sig *Signature) bool {
	if t.self == nil || len(sig.Params) == 0 {
		return false
	}
	p := sig.Params[0]
	return p.Name == "self" && p.Value == Value{Type: p.Type, Meaning: Self, Null: NotNull} && p.Type.String() == t.self.String()
}

func (w *apiWriter) body(m *mapping, s *Struct, defaults *table, since Version) {
	m.number("pack", s.Pack)
	m.number("align", s.Align)
	w.doc(m, s.Doc)
	var members list
	for _, f := range s.Fields {
		members = append(members, w.member(f, defaults, since))
	}
	m.add("members", members)
}

// isFuncEntry reports whether a func entry can say all there is to say of f.
func (f *Field) isFuncEntry() bool {
	return plainFunc(f.Type) != nil && f.When == nil && f.Value == Value{Type: f.Type, Null: f.Null}
}

func (w *apiWriter) member(f *Field, defaults *table, container Version) mapping {
	var m mapping
	if f.isFuncEntry() {
		m = w.start("func", &f.Item, container)
		if f.Null != w.nulls {
			m.add("nullable", plain(strconv.FormatBool(f.Null == Nullable)))
		}
		w.signature(&m, f.Func(), defaults)
	} else {
		if m = w.start("field", &f.Item, container); f.Name == "" {
			m = m[1:]
		}
		m.text("tag", f.Tag, "")
		w.typed(&m, f.Value, defaults, f.Since)
		if f.Bitfield {
			m.add("bits", plain(strconv.Itoa(f.Bits)))
		}
		if len(f.When) > 0 {
			m.add("when", texts(f.When, func(v *EnumValue) string { return v.Name }))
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

func (w *apiWriter) bareType(m *mapping, t *Type, since Version) {
	v := Value{Type: t}
	v.Null = defaultNull(&v, w.nulls)
	w.typed(m, v, new(table), since)
}

func (w *apiWriter) typed(m *mapping, v Value, defaults *table, since Version) {
	s := v.Type.innermost().InPlace()
	if typ := w.valueText(v, defaults.self); s == nil || typ != s.Keyword() {
		m.add("type", text(typ))
	}
	if s == nil {
		return
	}
	var body mapping
	if w.body(&body, s, defaults, since); len(body) == 1 {
		m.add(s.Keyword(), body[0].value)
	} else {
		m.add(s.Keyword(), body)
	}
}

func (w *apiWriter) signature(m *mapping, sig *Signature, defaults *table) {
	params := sig.Params
	if defaults.passes(sig) {
		params = params[1:]
	} else if defaults.self != nil {
		m.add("self", plain("false"))
	}
	var named mapping
	var mixed list
	for _, p := range params {
		if typ := text(w.valueText(p.Value, defaults.self)); p.Name == "" {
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
	m.text("returns", w.valueText(sig.Result, defaults.self), "void")
	m.text("convention", sig.Convention, "")
	m.text("thread", sig.Thread.String(), defaults.thread.String())
	m.text("needs", sig.Needs, "")
	m.flag("after_unload", sig.AfterUnload, false)
	wrongThread, unavailable := sig.defaultRefusals()
	m.text("refused", sig.refusalText(sig.Refused), sig.refusalText(sig.DefaultRefused()))
	m.text("wrong_thread", sig.refusalText(sig.WrongThread), sig.refusalText(wrongThread))
	m.text("unavailable", sig.refusalText(sig.Unavailable), sig.refusalText(unavailable))
}
