package standin

import (
	"cmp"

	"abikit/core/bind"
	"abikit/internal/callshape"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// side is the stand-in's part in one runtime: its own for an API, or that of a real host.
type side struct {
	*Host
	api     *contract.API
	runtime bind.Checker
	link    *cabi.Link
	own     *bind.Host[load] // nil in a real host

	anyone *load // stands for a caller that cannot be told

	// With mu held.
	loads     []*load
	tables    map[*contract.Record]*bind.Table
	functions map[*contract.Call]cabi.Func
}

func (h *Host) newSide(api *contract.API, runtime bind.Checker) *side {
	s := &side{
		Host: h, api: api, runtime: runtime, link: runtime.LinkOf(0),
		tables: map[*contract.Record]*bind.Table{}, functions: map[*contract.Call]cabi.Func{},
	}
	s.anyone = s.newLoad(nil)
	h.sides = append(h.sides, s)
	return s
}

// presentedSize returns the size of a record at the version that the host presents.
func (h *Host) presentedSize(r *contract.Record) int {
	if home := h.homes[r.Struct]; home != nil && r.Extensible {
		return cmp.Or(layoutOf(r).Sizes.At(spec.Version(h.version(home))), layoutOf(r).Size)
	}
	return layoutOf(r).Size
}

// layout describes a table whose functions the stand-in serves. One that it cannot serve is NULL.
func (s *side) layout(r *contract.Record) bind.Layout {
	layout := bind.Layout{Size: s.presentedSize(r)}
	if r.SelfField != nil {
		layout.Self = new(r.SelfField.At[callshape.Here].Offset)
	}
	for _, c := range r.Functions {
		if shape, err := callshape.Of(c); err == nil {
			slot := cabi.Slot{Name: c.Subject, Offset: c.Slot.At[callshape.Here].Offset, Since: cabi.Version(c.Since), Shape: shape}
			layout.Thunks = append(layout.Thunks, cabi.Thunk{Slot: slot, Run: s.handler(c)})
		}
	}
	layout.Fill = func(p cabi.Address) {
		g := &group{base: p, record: r, size: layout.Size}
		data := lists.Filter(r.Members, func(v *contract.Value) bool { return v.Field.Func() == nil && g.holds(v) && v != r.ThisField })
		(&encoder{load: s.anyone}).putAll(g, data, s.fieldAnswers()) // those were tried when they were set
	}
	return layout
}

// cached returns the entry of a map that mu guards, having built it if there was none.
func cached[K comparable, V any](h *Host, entries map[K]V, key K, build func() (V, error)) (V, error) {
	h.mu.Lock()
	entry, found := entries[key]
	h.mu.Unlock()
	if found {
		return entry, nil
	}
	entry, err := build() // it may need others, so no lock is held
	if err == nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		entries[key] = entry
	}
	return entry, err
}

// table returns the host's table for this load, or NULL if the host is too old to have it.
func (l *load) table(r *contract.Record) (cabi.Address, error) {
	if home := l.homes[r.Struct]; l.runtime == nil || home != nil && spec.Version(l.version(home)).Before(r.Since) {
		return 0, nil
	}
	return cached(l.Host, l.ownTables, r, func() (cabi.Address, error) {
		t, err := cached(l.Host, l.tables, r, func() (*bind.Table, error) { return l.runtime.Build(l.layout(r)) })
		if err != nil {
			return 0, err
		}
		p, err := t.For(l.self())
		if p == t.Shared() && (r.Object != nil || r.ThisField != nil) { // its address is to tell who calls
			p, err = t.Copy()
		}
		if err != nil {
			return 0, err
		}
		o := l.add(&object{at: p, kind: r.Object, table: r, ofHost: true})
		if v := r.ThisField; v != nil {
			o.fields().cell(v).setPointer(l.issue(v.Object, nil).at)
		}
		return p, nil
	})
}

// function returns a C function that stands in for a callback of the host's.
func (s *side) function(c *contract.Call) (cabi.Address, error) {
	if s.runtime == nil {
		return 0, nil
	}
	fn, err := cached(s.Host, s.functions, c, func() (cabi.Func, error) {
		shape, err := callshape.Of(c)
		if err != nil {
			return 0, err
		}
		return s.link.Bridge.Export(shape, 0, s.handler(c))
	})
	return cabi.Address(fn), err
}
