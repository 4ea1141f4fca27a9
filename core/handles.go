package core

import (
	"errors"
	"math/bits"
	"sync"
	"sync/atomic"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

const (
	handleShift = 3 // handles are 8 bytes apart, so that each is a well-aligned pointer
	pageLen     = 1 << 11
	pageCount   = 1 << 13
	maxHandles  = pageLen * pageCount // half a year of one load a second
)

// Handles issues the pointers that plugins pass as self. They are addresses in a
// range of zeros, so a handle stays readable, is never issued twice, and can be
// told from any other pointer without following it. P is what the host keeps about
// a load.
type Handles[P any] struct {
	base  cabi.Address
	pages [pageCount]atomic.Pointer[[pageLen]owner[P]]
	none  owner[P] // of all that is no handle

	mu     sync.Mutex
	issued int
}

type owner[P any] struct {
	live, last atomic.Pointer[P]
	plugin     atomic.Pointer[Plugin]
}

// Reserve comes before any other use.
func (h *Handles[P]) Reserve() (err error) {
	h.base, err = native.ReserveZeros(maxHandles << handleShift)
	return err
}

// Issue gives p its handle, which stands for self until p is withdrawn. The members
// that work after that get remains, which is kept for good; nil refuses them too.
func (h *Handles[P]) Issue(p *Plugin, self, remains *P) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.issued == maxHandles {
		return errors.New("every plugin handle has been used: restart the host")
	}
	if h.issued%pageLen == 0 {
		h.pages[h.issued/pageLen].Store(new([pageLen]owner[P]))
	}
	p.Self = h.base + cabi.Address(h.issued<<handleShift)
	h.issued++
	o := h.owner(p.Self)
	o.plugin.Store(p)
	o.last.Store(self)
	o.live.Store(self)
	p.killHandle = func() {
		o.live.Store(nil)
		o.last.Store(remains)
		o.plugin.Store(nil)
	}
	return nil
}

// Plugin returns the load that holds handle, or nil if it is dead or no handle.
func (h *Handles[P]) Plugin(handle cabi.Address) *Plugin { return h.owner(handle).plugin.Load() }

// Live returns what handle stands for, or nil if it is dead or no handle.
func (h *Handles[P]) Live(handle cabi.Address) *P { return h.owner(handle).live.Load() }

// LiveOrRemains is like [Handles.Live], and gives a dead handle's remains.
func (h *Handles[P]) LiveOrRemains(handle cabi.Address) *P { return h.owner(handle).last.Load() }

// HasRemains reports whether [Handles.LiveOrRemains] has something for handle.
func (h *Handles[P]) HasRemains(handle cabi.Address) bool { return h.LiveOrRemains(handle) != nil }

func (h *Handles[P]) owner(handle cabi.Address) *owner[P] {
	// Rotating turns a misaligned pointer into a huge index.
	i := bits.RotateLeft64(uint64(handle-h.base), -handleShift)
	if i >= maxHandles {
		return &h.none
	}
	page := h.pages[i/pageLen].Load()
	if page == nil {
		return &h.none
	}
	return &page[i%pageLen]
}
