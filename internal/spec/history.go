package spec

import (
	"slices"
	"sort"
)

// History gives the sizes of an API's structs at its older minors, on one
// target. Like a [Layout], it remembers its answers.
type History struct {
	current *Layout
	own     map[*Struct]bool
	changes map[*Struct][]Version
	sizes   map[*Struct]Sizes
	layouts map[Version]*Layout
}

// MinorSize is a struct's size from one minor on.
type MinorSize struct {
	Since Version
	Size  int
}

// Sizes are those of one struct, oldest first.
type Sizes []MinorSize

// At returns the size at minor v, or 0 if the struct came later.
func (s Sizes) At(v Version) int {
	known := sort.Search(len(s), func(i int) bool { return v.Before(s[i].Since) })
	if known == 0 {
		return 0
	}
	return s[known-1].Size
}

// History returns the history of a's structs on t.
func (a *API) History(t *Target) *History {
	h := &History{
		current: NewLayout(t),
		own:     map[*Struct]bool{},
		changes: map[*Struct][]Version{},
		sizes:   map[*Struct]Sizes{},
		layouts: map[Version]*Layout{},
	}
	for s := range a.Structs() {
		h.own[s] = true
	}
	return h
}

// SizeAt returns the size of s at minor v, or 0 if s came later.
func (h *History) SizeAt(s *Struct, v Version) int { return h.Sizes(s).At(v) }

// CoveredBefore reports whether a field of s lies within the size that s had in the
// minor before the field came. A size field then cannot tell whether it is there.
func (h *History) CoveredBefore(s *Struct, field int) bool {
	place := h.current.Struct(s).Fields[field]
	return place.Size > 0 && place.End() <= h.SizeAt(s, s.Fields[field].Since.Previous())
}

// MinSize returns the smallest size field that a reader of s accepts.
func (h *History) MinSize(s *Struct) int {
	if s.MinSize > 0 {
		return s.MinSize
	}
	return h.Sizes(s)[0].Size
}

// Sizes lists the size of s when it was added and at each minor that added to
// it, oldest first. An addition that fits in padding repeats the size before.
func (h *History) Sizes(s *Struct) Sizes {
	if sizes, ok := h.sizes[s]; ok {
		return sizes
	}
	var sizes Sizes
	if h.onlyAppends(s) { // the usual case takes one pass, however many minors there are
		p, rest := h.current.placer(s), s.Fields
		for _, v := range h.changed(s) {
			for ; len(rest) > 0 && !v.Before(rest[0].Since); rest = rest[1:] {
				p.place(rest[0])
			}
			sizes = append(sizes, MinorSize{v, p.extent().Size})
		}
	} else {
		for _, v := range h.changed(s) {
			sizes = append(sizes, MinorSize{v, h.layoutAt(v).Struct(s).Size})
		}
	}
	h.sizes[s] = sizes
	return sizes
}

func (h *History) onlyAppends(s *Struct) bool {
	for i, f := range s.Fields {
		held := f.Type.Held()
		if f.Replaces != nil || i > 0 && f.Since.Before(s.Fields[i-1].Since) || h.own[held] && len(h.changed(held)) > 1 {
			return false
		}
	}
	return true
}

// changed lists the minor that added s and those that added to it, or to a
// struct that it holds.
func (h *History) changed(s *Struct) []Version {
	if versions, ok := h.changes[s]; ok {
		return versions
	}
	versions := []Version{s.Since}
	h.changes[s] = versions // ends the walk if s holds itself
	if !h.own[s] {
		return versions
	}
	for _, f := range s.Fields {
		for ; f != nil; f = f.Replaces {
			versions = append(versions, f.Since)
			if held := f.Type.Held(); h.own[held] {
				versions = append(versions, h.changed(held)[1:]...)
			}
		}
	}
	versions = slices.DeleteFunc(versions, func(v Version) bool { return v.Before(s.Since) })
	slices.SortFunc(versions, Version.Compare)
	h.changes[s] = slices.Compact(versions)
	return h.changes[s]
}

func (h *History) layoutAt(v Version) *Layout {
	if h.layouts[v] == nil {
		layout := NewLayout(h.current.Target)
		layout.fields = func(s *Struct) []*Field {
			if h.own[s] {
				return s.FieldsAt(v)
			}
			return s.Fields
		}
		h.layouts[v] = layout
	}
	return h.layouts[v]
}

// FieldsAt returns the fields that s had at minor v, spent reserved ones included.
func (s *Struct) FieldsAt(v Version) []*Field {
	fields := make([]*Field, 0, len(s.Fields))
	for _, f := range s.Fields {
		for f != nil && v.Before(f.Since) {
			f = f.Replaces
		}
		if f != nil {
			fields = append(fields, f)
		}
	}
	return fields
}

// Disturbs reports whether minor v moved a field of s, shrank s, or grew one that may not grow.
func (h *History) Disturbs(s *Struct, v Version) bool {
	old, now := h.layoutAt(v.Previous()).Struct(s), h.layoutAt(v).Struct(s)
	places := map[*Field]FieldLayout{}
	for i, f := range s.FieldsAt(v.Previous()) {
		places[f] = old.Fields[i]
	}
	for i, f := range s.FieldsAt(v) {
		if place, kept := places[f]; kept && place != now.Fields[i] {
			return true
		}
	}
	return now.Size < old.Size || now.Extent != old.Extent && !s.Grows
}
