package cimport

import (
	"fmt"
	"slices"
	"strconv"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// date sets every Since to the number of the release from which on the item has been there.
func (im *importer) date() {
	var before *release
	for i, r := range im.releases {
		d := dater{importer: im, number: spec.Version{Minor: i}, version: r.version, layout: spec.NewLayout(spec.AllTargets[0])}
		d.release(before, r)
		before = r
	}
}

// settleAll makes the dates within one API agree.
func settleAll(api *spec.API) {
	own := owned{}
	for _, d := range api.Decls {
		own[d] = true
	}
	for _, d := range api.Decls {
		own.settle(d, d.Info().Since)
	}
	since := map[string]spec.Version{}
	for _, d := range api.Decls {
		since[d.Info().Name] = d.Info().Since
		if e, ok := d.(*spec.Enum); ok {
			for _, v := range e.Values {
				since[v.Name] = v.Since
			}
		}
	}
	for _, d := range api.Decls { // one that is now spelled with a newer name goes by its number
		if c, ok := d.(*spec.Const); ok && slices.ContainsFunc(clex.Tokens(c.Value.C), func(t clex.Token) bool { return c.Since.Before(since[t.Text]) }) {
			c.Value.C = ""
		}
		if e, ok := d.(*spec.Export); ok && e.Since.Before(since[e.Attribute]) {
			api.Decl(e.Attribute).Info().Since, since[e.Attribute] = e.Since, e.Since
		}
	}
}

// dater dates one release from the one before it.
type dater struct {
	*importer
	number, version spec.Version
	layout          *spec.Layout
}

// dated names the things that have a Since of their own in C's one namespace.
func dated(api *spec.API) map[string]spec.Decl {
	decls := map[string]spec.Decl{}
	for _, d := range api.Decls {
		if d.Info().Name != "" {
			decls[spelledName(d)] = d
		}
	}
	return decls
}

func (d dater) release(before, now *release) {
	var old map[string]spec.Decl
	oldValues := map[string]*spec.EnumValue{}
	if before != nil {
		old = dated(before.api())
		for _, decl := range before.api().Decls {
			if e, ok := decl.(*spec.Enum); ok {
				for _, v := range e.Values {
					oldValues[v.Name] = v
				}
			}
		}
	}
	for _, decl := range now.api().Decls {
		was := old[spelledName(decl)]
		decl.Info().Since = d.number
		if was != nil {
			decl.Info().Since = was.Info().Since
		}
		switch decl := decl.(type) {
		case *spec.Struct:
			oldStruct, _ := was.(*spec.Struct)
			d.fields(oldStruct, decl, decl.Since)
		case *spec.Enum:
			d.values(oldValues, decl)
		case *spec.Export:
			if was, ok := was.(*spec.Export); ok && signatureText(was.Func) != signatureText(decl.Func) {
				d.changed(&decl.Item)
			}
		case *spec.Const:
			if was, ok := was.(*spec.Const); ok && decl.Hint != spec.VersionHint && (was.Value.Int != decl.Value.Int || was.Value.Text != decl.Value.Text) {
				d.changed(&decl.Item)
			}
		}
	}
	if before == nil {
		return
	}
	current := dated(now.api())
	for _, decl := range before.api().Decls {
		if name := decl.Info().Name; name != "" && current[spelledName(decl)] == nil && decl.Info().Hint != spec.VersionHint {
			d.removed(decl.Info())
		}
	}
}

func signatureText(sig *spec.Signature) string {
	return (&spec.Type{Kind: spec.Function, Func: sig}).String()
}

func (d dater) changed(item *spec.Item) {
	d.notef(item.Pos, "%s changed in %s, and the spec has only its newest form; ru abi diff judges the change", item.Name, d.version)
}

func (d dater) removed(item *spec.Item) {
	d.notef(item.Pos, "%s is gone in %s, so the spec leaves it out; ru abi diff judges the change", item.Name, d.version)
}

func (d dater) values(old map[string]*spec.EnumValue, e *spec.Enum) {
	for _, v := range e.Values {
		v.Since = d.number
		if was := old[v.Name]; was != nil {
			v.Since = was.Since
			if v.Role == spec.UsableValue && v.Value != was.Value {
				d.changed(&v.Item)
			}
		}
		if v.Since.Before(e.Since) {
			e.Since = v.Since
		}
	}
}

// fieldKeys names a struct's fields, the anonymous ones by their order.
func fieldKeys(s *spec.Struct) (keys []string, index map[string]int) {
	index, anonymous := map[string]int{}, 0
	for i, f := range s.Fields {
		key := f.Name
		if key == "" {
			anonymous++
			key = strconv.Itoa(anonymous)
		}
		keys, index[key] = append(keys, key), i
	}
	return keys, index
}

// fields dates the members of now, which has been there since the given minor.
func (d dater) fields(old, now *spec.Struct, since spec.Version) {
	if old == nil || old.Opaque {
		old = &spec.Struct{}
	}
	oldKeys, oldIndex := fieldKeys(old)
	keys, index := fieldKeys(now)
	kept := make([]bool, len(old.Fields))
	for i, f := range now.Fields {
		j, found := oldIndex[keys[i]]
		if !found && i < len(old.Fields) { // renamed, perhaps
			_, stays := index[oldKeys[i]]
			j, found = i, !stays && (old.Fields[i].Meaning == spec.Reserved) == (f.Meaning == spec.Reserved)
		}
		var oldInner *spec.Struct
		switch {
		case len(old.Fields) == 0:
			f.Since = since
		case found:
			was := old.Fields[j]
			f.Since, f.Replaces, oldInner, kept[j] = was.Since, was.Replaces, was.Type.InPlace(), true
			if oldInner == nil && f.Meaning != spec.Reserved && (was.Type.String() != f.Type.String() || was.Bits != f.Bits) {
				d.changed(&f.Item)
			}
		default:
			f.Since, f.Replaces = d.number, d.spentReserve(old, now, i)
		}
		if inner := f.Type.InPlace(); inner != nil {
			inner.Since = f.Since
			d.fields(oldInner, inner, f.Since)
		}
	}
	for j, was := range old.Fields {
		if !kept[j] && was.Meaning != spec.Reserved {
			d.removed(&was.Item)
		}
	}
}

// spentReserve returns a reserved field for the bytes that now.Fields[i] took
// from one of old, or nil if it took none.
func (d dater) spentReserve(old, now *spec.Struct, i int) *spec.Field {
	f, place := now.Fields[i], d.layout.Struct(now).Fields[i]
	for j, was := range old.Fields {
		oldPlace := d.layout.Struct(old).Fields[j]
		if was.Meaning != spec.Reserved || now.Union || place.Offset < oldPlace.Offset || place.End() > oldPlace.End() || !was.Since.Before(d.number) {
			continue
		}
		reserve := *was
		reserve.Replaces, reserve.Doc = nil, ""
		if place == oldPlace && now.Field(was.Name) == nil && was.Type.Decl == nil && was.Type.Elem == nil {
			return &reserve
		}
		extent := d.layout.Of(f.Type)
		reserve.Name, reserve.Bitfield, reserve.Bits = "reserved_for_"+f.Name, f.Bitfield, f.Bits
		reserve.Type = &spec.Type{Kind: spec.Basic, Scalar: spec.Scalar(fmt.Sprintf("uint%d_t", 8*min(extent.Align, 8)))}
		if n := extent.Size / min(extent.Align, 8); n > 1 {
			reserve.Type = &spec.Type{Kind: spec.Array, Elem: reserve.Type, Len: n}
		}
		return &reserve
	}
	return nil
}

// owned is the declarations of one API.
type owned map[spec.Decl]bool

// settle makes d as old as since, and every type as old as its oldest user. A
// type is newer than its user when a release renames it, or names what was spelled out.
func (own owned) settle(d spec.Decl, since spec.Version) {
	info := d.Info()
	oldest := func(items ...*spec.Item) {
		first := slices.MinFunc(items, func(a, b *spec.Item) int { return a.Since.Compare(b.Since) }).Since
		for _, item := range items {
			if item.Since == first {
				item.Since = since
			}
		}
	}
	info.Since = since
	switch d := d.(type) {
	case *spec.Alias:
		own.settleUses(d.Type, since)
	case *spec.Variable:
		own.settleUses(d.Type, since)
	case *spec.Export:
		own.settleUses(&spec.Type{Func: d.Func}, since)
	case *spec.Enum:
		var items []*spec.Item
		for _, v := range d.Values {
			items = append(items, &v.Item)
		}
		oldest(items...)
	case *spec.Struct:
		var items []*spec.Item
		for _, f := range d.Fields {
			items = append(items, &f.Item)
		}
		if len(items) > 0 {
			oldest(items...)
		}
		for _, f := range d.Fields {
			if f.Meaning == spec.Size && f.Since != since {
				f.Meaning, d.Grows = spec.Plain, false
			}
			for newer := f; newer.Replaces != nil; newer = newer.Replaces {
				if !newer.Replaces.Since.Before(newer.Since) {
					newer.Replaces = nil
					break
				}
			}
			own.settleUses(f.Type, f.Since)
		}
	}
}

func (own owned) settleUses(t *spec.Type, since spec.Version) {
	switch {
	case t.Elem != nil:
		own.settleUses(t.Elem, since)
	case t.Func != nil:
		own.settleUses(t.Func.Result.Type, since)
		for _, p := range t.Func.Params {
			own.settleUses(p.Type, since)
		}
	case t.InPlace() != nil, own[t.Decl] && since.Before(t.Decl.Info().Since):
		own.settle(t.Decl, since)
	}
}
