package gogen

import (
	"cmp"
	"slices"

	"abikit/internal/callshape"
	"abikit/internal/contract"
	"abikit/internal/spec"
)

const (
	isLeftOut = "is left out"
	isAddress = "is a raw address"
)

func (g *generator) gap(pos spec.Pos, subject, effect, cause string) {
	g.Gaps = append(g.Gaps, contract.Gap{Pos: pos, Language: "Go", Subject: subject, Effect: effect, Cause: cause})
}

// noteRaw reports m if its form is an address and no more.
func (g *generator) noteRaw(owner string, m *member) {
	element := m.Elem
	for element != nil && element.Shape == contract.Inline {
		element = element.Elem
	}
	switch {
	case m.hidden || m.form == nil:
	case m.form.whyRaw != "":
		g.gap(m.Pos, owner+"."+cmp.Or(m.Name, m.goName), isAddress, m.form.whyRaw)
	case element != nil && element.Type.Pointee() != nil && element.Shape != contract.Address && !m.form.deep:
		g.gap(m.Pos, owner+"."+cmp.Or(m.Name, m.goName), "holds raw addresses", "the pointers in an array are not followed")
	}
}

// noteGaps reports what Go makes less of than f's contract says.
func (f *function) noteGaps() {
	switch r := f.reach(f.Call); {
	case !f.Has(contract.LiveObject):
	case r == unreached:
		f.gap(f.This.Pos, f.Subject+"."+f.This.Name, "is not checked", "no one table of the host's creates it")
	case r == byArgument && f.owners[f.This.Type.Object().Info()].Go.Host != f.api.Go.Host:
		f.gap(f.This.Pos, f.Subject+"."+f.This.Name, "is not checked", "another host package implements it")
	}
	for _, p := range f.params {
		if p.Zeroed && f.zero(p) == nil {
			f.gap(p.Pos, f.Subject+"."+p.Name, "is not zeroed", "its size is not known before the call")
		}
		switch {
		case p.goRole == output:
			f.noteRaw(f.Subject, p.pointee)
		case f.Kind == contract.HostFunction || f.Kind == contract.Callback || !f.isHostTable(p):
			f.noteRaw(f.Subject, p.member)
		}
	}
	if f.result != nil {
		f.noteRaw(f.Subject, f.result)
	}
}

// noteUnchecked reports the rules of r that no generated code can test.
func (g *generator) noteUnchecked(r *record) {
	for _, m := range r.fields {
		unreadable := func(v *contract.Value) bool { return v != nil && r.fields.of(v).count() == "" }
		if len(m.Checks) > 0 && slices.ContainsFunc([]*contract.Value{m.Length, m.Step, m.Selector}, unreadable) || m.Role == contract.OwnSize && m.count() == "" {
			g.gap(m.Pos, label(r.Record)+"."+m.Name, "is not checked", "its rules depend on a bitfield, or on a number that Go has no type for")
		}
	}
}

// noteFarSiblings reports the members of records defined within r whose rules name a field further out.
func (g *generator) noteFarSiblings(path string, r *contract.Record) {
	for _, v := range r.Flat() {
		path := spec.JoinPath(path, v.Name)
		switch {
		case v.Len != "" && v.Length == nil, v.Stride != "" && v.Step == nil, v.Tag != "" && v.Selector == nil:
			g.gap(v.Pos, path, "is not checked", "its rules depend on a field of a struct further out")
		case v.Type.Innermost().InPlace() != nil && v.Reached() != nil:
			g.noteFarSiblings(path, v.Reached())
		}
	}
}

// label names a record in a message.
func label(r *contract.Record) string { return cmp.Or(r.Name, "unnamed "+r.Keyword()) }

// whyNoCall returns "" unless the words of a call cannot carry c.
func (g *generator) whyNoCall(c *contract.Call) string {
	if err := callshape.Check(c); err != nil {
		return err.Error()
	}
	for _, v := range append(slices.Clip(c.Args), c.Result) {
		switch {
		case v == nil:
		case v.Shape == contract.Struct:
			if why := g.whyNoStruct(&member{Value: v}); why != "" {
				return "it passes a struct by value, and " + why
			}
			if v == c.Result && (c.ComputesAnswer() || slices.Contains([]contract.AnswerKind{c.Refused.Kind, c.WrongThread.Kind, c.Unavailable.Kind}, contract.Argument)) {
				return "it answers a refusal with a struct that is not all zeros"
			}
		case v.Type.Pointee() == nil && rawNumber(v.Type) == "":
			return "Go has no type for " + v.Type.String()
		case v.Length != nil && rawNumber(v.Length.Integer().Type) == "":
			return "Go has no type for " + v.Length.Type.String()
		}
	}
	return ""
}

// whyFormless returns "" if r is a Go struct or, for a table, has a client.
func (g *generator) whyFormless(r *contract.Record) string {
	why, known := g.formless[r]
	if known {
		return why
	}
	switch {
	case !g.named(r.Struct):
		why = "it has no name in an API with Go bindings"
	case r.Unknown:
		why = "its size is unknown"
	case r.Union:
		why = "it is a union, and only a tag beside it says which member is set"
	case !r.Table:
		g.formless[r] = "" // only a pointer, which stays an address, can lead back here
		if m := g.record(r).formless; m != nil && m.Field.Bitfield {
			why = cmp.Or(m.Name, "a member") + " is a bitfield"
		} else if m != nil {
			why = "Go has no form for " + cmp.Or(m.Name, "an anonymous member")
		}
	}
	g.formless[r] = why
	return why
}

// hasForm reports whether r, which may be nil, is a Go struct.
func (g *generator) hasForm(r *contract.Record) bool {
	return r != nil && !r.Table && g.whyFormless(r) == ""
}
