package cppgen

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/gen/prose"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/internal/spec/cname"
)

// A record's mirror is the C++ struct that owns its values. A table's holds its data fields.

func label(r *contract.Record) string { return cmp.Or(r.Name, "an unnamed "+r.Keyword()) }

// fields returns the site of r's fields, whose names follow prefix.
func (g *generator) fields(r *contract.Record, prefix string) *site {
	s := &site{generator: g, subject: label(r), link: "link", at: map[*contract.Value]string{}}
	for _, v := range r.Members {
		s.at[v] = prefix + v.Name
		for _, arm := range v.Arms {
			s.at[arm] = prefix + spec.JoinPath(v.Name, arm.Name)
		}
	}
	if outer := enclosing(r); outer != nil {
		for _, v := range outer.Members {
			s.at[v] = "(outer ? outer->" + v.Name + " : 0)"
		}
	}
	return s
}

// codecSite is fields for a codec, in which the record is at pointer.
func (g *generator) codecSite(r *contract.Record, prefix, pointer string) *site {
	s := g.fields(r, prefix)
	s.whole = pointer
	return s
}

// enclosing returns the record around r that has the length of one of r's buffers, or nil.
func enclosing(r *contract.Record) *contract.Record {
	for _, v := range r.Flat() {
		for _, span := range []*contract.Value{v, v.Elem} {
			if span == nil || span.Extent == nil {
				continue
			}
			if f := lists.Find(span.Extent.Factors, func(f contract.Factor) bool { return f.Source == contract.Enclosing }); f.Value != nil {
				return f.Holder
			}
		}
	}
	return nil
}

// whyNoMirror returns "" if r can be copied field by field.
func whyNoMirror(r *contract.Record) string {
	switch {
	case r.Unknown:
		return "its size is unknown"
	case r.Union:
		return "it is a union, and only a tag beside it says which member is set"
	case r.SizeField != nil && r.SizeField.Field.Bitfield:
		return "its size field is a bitfield"
	}
	for _, v := range r.Flat() {
		switch t := v.Type.Underlying(); {
		case v.Name == "" && !v.Field.Bitfield:
			return "it has an anonymous member"
		case v.Type.Const || t.Const || v.Shape == contract.Inline && v.Elem.Type.Const:
			return v.Name + " is const"
		case v.Shape == contract.Inline && (t.Len <= 0 || v.Type.Innermost().InPlace() != nil), v.Shape == contract.Unknown && v.Type.Pointee() == nil:
			return "C++ has no type for " + v.Name
		}
	}
	return ""
}

// hasMirror reports whether r, which may be nil, has one.
func (g *generator) hasMirror(r *contract.Record) bool {
	return g.named(r) && whyNoMirror(r) == "" && (!r.Table || slices.ContainsFunc(r.Flat(), isData))
}

func (g *generator) mirrorOf(r *contract.Record) string {
	if r.Table {
		return g.ref(r.Info(), "Fields")
	}
	return g.ref(r.Info(), "")
}

// isData reports whether a field is the user's to read and to set.
func isData(v *contract.Value) bool {
	return v.Name != "" && v.Role != contract.OwnSize && v.Role != contract.Reserved && v.Field.Func() == nil &&
		v.Supply == contract.NoSupply && v != v.Holder.ThisField && (v.Selector == nil || len(v.Field.When) > 0)
}

// shown returns the fields that r's mirror has, with their names there.
func (s *site) shown(r *contract.Record) (all []*contract.Value, name map[*contract.Value]string) {
	all = lists.Filter(r.Flat(), func(v *contract.Value) bool { return isData(v) && !s.hides(v) })
	place := func(v *contract.Value) int { return cmp.Or(v.Field.CPPPlace, math.MaxInt) }
	slices.SortStableFunc(all, func(a, b *contract.Value) int { return cmp.Compare(place(a), place(b)) })
	name = map[*contract.Value]string{}
	taken := cname.Scope{}
	for _, v := range all {
		name[v] = taken.Claim(cmp.Or(v.Field.CPPName, v.Name))
	}
	return all, name
}

// recordsInOrder returns the API's named records, each after those that its mirror holds.
func (g *generator) recordsInOrder() (ordered []*contract.Record) {
	seen := map[*contract.Record]bool{}
	var visit func(r *contract.Record)
	visit = func(r *contract.Record) {
		if !g.named(r) || seen[r] || g.homes[r.Info()] != g.api || r.Opaque {
			return
		}
		seen[r] = true
		for _, v := range r.Flat() {
			if !v.Loops {
				visit(v.Reached())
			}
			if !v.Loops && v.Shape == contract.Variant {
				for _, variant := range v.Elem.Record.Variants {
					visit(variant)
				}
			}
		}
		if why := whyNoMirror(r); why != "" {
			g.gap(r.Pos, r.Name, "keeps its C type", why)
		}
		ordered = append(ordered, r)
	}
	for _, r := range g.api.Records {
		visit(r)
	}
	return ordered
}

func (g *generator) forward(records []*contract.Record) (all lines) {
	var variants lines
	for _, r := range records {
		if g.hasMirror(r) {
			all.addf("struct %s;", g.mirrorOf(r))
		}
		if g.hasClient(r) {
			all.addf("class %s;", g.ref(r.Info(), "Client"))
		}
		if g.hasVariant(r) {
			types := []string{"const " + g.cName(r.Struct) + " *"}
			for _, variant := range r.Variants {
				types = append(types, g.mirrorOf(variant))
			}
			variants.add("", "// What a pointer to a "+r.Name+" leads to. It stays a pointer if it is NULL, or of a kind that is not listed here.")
			variants.addf("using %s = std::variant<%s>;", g.ref(r.Info(), "Variant"), strings.Join(types, ", "))
		}
	}
	for _, a := range g.callbacks() {
		all.addf("class %s;", g.ref(a.Info(), ""))
	}
	return append(all, variants...)
}

// targeted is the preprocessor's condition that C lets a plugin use the field, or "".
func (g *generator) targeted(v *contract.Value) string {
	if v == nil || !v.Later {
		return ""
	}
	if macro := g.homes[v.Holder.Info()].TargetMacro; macro != "" {
		return fmt.Sprintf("!defined(%s) || %[1]s >= %d", macro, v.Field.Since.Minor)
	}
	return ""
}

// describe returns an item's comment. It gives the minor if that is not the one that a reader would assume.
func (g *generator) describe(item *spec.Item, assumed spec.Version, notes ...string) lines {
	if assumed.Before(item.Since) {
		notes = append(notes, prose.SinceSentence(g.api.API, item))
	}
	return comment(present(item.Doc, prose.Join(append(notes, prose.Deprecation(item))...))...)
}

func deprecated(item *spec.Item) string {
	if item.Deprecated == "" {
		return ""
	}
	return "[[deprecated(" + quote(item.Deprecated) + ")]] "
}

func (g *generator) mirror(r *contract.Record) lines {
	if !g.hasMirror(r) {
		return nil
	}
	s := g.codecSite(r, "from->", "from")
	shown, name := s.shown(r)
	var body lines
	for _, v := range shown {
		var tags []string
		for _, tag := range v.Field.When {
			tags = append(tags, tag.Name)
		}
		used := ""
		if v.Selector != nil {
			used = "Used if " + v.Selector.Name + " is " + strings.Join(tags, " or ") + "."
		}
		body.under(g.targeted(v), append(g.describe(v.Field.Info(), r.Since, used), variable{s.noted(v).own, name[v]}.String()+"{};")...)
	}
	about := g.describe(r.Info(), g.api.First, prose.Record(r), "In C: "+r.Name+".")
	if r.Table {
		about = comment("The data in a " + r.Name + ".")
	}
	return append(about, class("struct "+g.mirrorOf(r), body)...)
}
