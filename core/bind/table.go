package bind

import (
	"slices"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// Layout is a table as generated code describes it.
type Layout struct {
	Size   int  // at the minor that the host presents
	Self   *int // the offset of the field that holds the plugin's handle, if there is one
	Thunks []cabi.Thunk
	Fill   func(table cabi.Address) // writes the other fields
}

// Table is a table of the host's functions.
type Table struct {
	layout Layout
	shared cabi.Address
	copy   func() (cabi.Address, error)
}

// NewTable makes the C functions of a table, once for all plugins.
func (h *Host[P]) NewTable(describe func(*cabi.Link) Layout) (*Table, error) {
	layout := describe(h.Link)
	if onCall := h.config.OnCall; onCall != nil {
		for i, t := range layout.Thunks {
			layout.Thunks[i].Run = func(args *cabi.Args) cabi.Word {
				onCall(t.Slot)
				return t.Run(args)
			}
		}
	}
	original, err := h.Link.NewTable(layout.Size, layout.Thunks)
	if err != nil {
		return nil, err
	}
	layout.Fill(original)
	t := &Table{layout: layout, copy: func() (cabi.Address, error) {
		p, err := h.place(layout)
		copy(cabi.View[byte](p, layout.Size), cabi.View[byte](original, layout.Size))
		return p, err
	}}
	t.shared, err = t.copy()
	return t, err
}

// Shared returns the table that all plugins may use, if it has no self field.
func (t *Table) Shared() cabi.Address { return t.shared }

// For returns the table to hand to the plugin that holds handle. A table with a
// self field is copied, and the copy is never freed.
func (t *Table) For(handle cabi.Address) (cabi.Address, error) {
	if t.layout.Self == nil {
		return t.shared, nil
	}
	p, err := t.copy()
	if err == nil {
		cabi.Store(p+cabi.Address(*t.layout.Self), handle)
	}
	return p, err
}

// fence remembers a table that ends at a page which faults.
type fence struct {
	table  cabi.Address
	thunks []cabi.Thunk
}

func (h *Host[P]) place(layout Layout) (cabi.Address, error) {
	if !h.config.Fenced {
		return h.Link.Bridge.Alloc(layout.Size), nil
	}
	p, err := native.AllocFenced(layout.Size)
	if err == nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.fences = append(h.fences, fence{p, layout.Thunks})
	}
	return p, err
}

// MissingMember returns the member that a plugin was reading when it faulted at
// address, past the end of a fenced table.
func (h *Host[P]) MissingMember(address cabi.Address) (cabi.Slot, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, f := range h.fences {
		i := slices.IndexFunc(f.thunks, func(t cabi.Thunk) bool { return f.table+cabi.Address(t.Offset) == address })
		if i >= 0 {
			return f.thunks[i].Slot, true
		}
	}
	return cabi.Slot{}, false
}
