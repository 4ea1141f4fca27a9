package bind

import (
	"abikit/core/native"
	"abikit/sdk/go/cabi"
	"cmp"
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
	self   *int // as in [Layout]
	shared cabi.Address
	copy   func() (cabi.Address, error)
}

// NewTable makes the C functions of a table, once for all plugins.
func (h *Host[P]) NewTable(describe func(*cabi.Link) Layout) (*Table, error) {
	layout := describe(h.Link)
	if h.config.Amend != nil {
		h.config.Amend(h, &layout)
	}
	return h.Build(layout)
}

// Build is [Host.NewTable] for a layout that is not to be amended.
func (h *Host[P]) Build(layout Layout) (*Table, error) {
	original, err := h.Link.NewTable(layout.Size, h.Watched(layout.Thunks))
	if err != nil {
		return nil, err
	}
	layout.Fill(original)
	t := &Table{self: layout.Self, copy: func() (cabi.Address, error) {
		p, err := h.place(layout)
		if err == nil {
			copy(cabi.View[byte](p, layout.Size), cabi.View[byte](original, layout.Size))
		}
		return p, err
	}}
	t.shared, err = t.copy()
	return t, err
}

// Watched returns thunks, having made them tell [Options.OnCall] of each call.
func (h *Host[P]) Watched(thunks []cabi.Thunk) []cabi.Thunk {
	if onCall := h.config.OnCall; onCall != nil {
		for i, t := range thunks {
			thunks[i].Run = func(args *cabi.Args) cabi.Word {
				result := t.Run(args)
				onCall(t.Slot, cmp.Or(h.Handles.Plugin(cabi.Address(args[0])), h.Entered()))
				return result
			}
		}
	}
	return thunks
}

// TableOf returns an object of the host's, which may be nil, as the table that a load hands over.
func TableOf(object *cabi.Object) *Table { return &Table{shared: object.Encode(nil)} }

// Shared returns the table that all plugins may use, if it has no self field.
func (t *Table) Shared() cabi.Address { return t.shared }

// Copy returns the table at an address of its own, which is never freed.
func (t *Table) Copy() (cabi.Address, error) { return t.copy() }

// For returns the table to hand to the plugin that holds handle. A table with a
// self field is copied, and the copy is never freed.
func (t *Table) For(handle cabi.Address) (cabi.Address, error) {
	if t.self == nil {
		return t.shared, nil
	}
	p, err := t.copy()
	if err == nil {
		cabi.Store(p+cabi.Address(*t.self), handle)
	}
	return p, err
}

// fence is a table that ends at a page which faults.
type fence struct {
	table   cabi.Address
	missing []cabi.Slot // the members that lie past its end
}

func (h *Host[P]) place(layout Layout) (cabi.Address, error) {
	if !h.config.Fenced {
		return h.Link.Bridge.Alloc(layout.Size), nil
	}
	p, err := native.AllocFenced(layout.Size)
	if err != nil {
		return 0, err
	}
	f := fence{table: p}
	for _, t := range layout.Thunks {
		if t.Offset >= layout.Size {
			f.missing = append(f.missing, t.Slot)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.fences = append(h.fences, f)
	return p, nil
}

// memberAt returns the member that would be at address, past the end of a fenced table.
func (h *Host[P]) memberAt(address cabi.Address) (cabi.Slot, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, f := range h.fences {
		for _, slot := range f.missing {
			const slotSize = 8
			if address-f.table-cabi.Address(slot.Offset) < slotSize {
				return slot, true
			}
		}
	}
	return cabi.Slot{}, false
}
