package standin

import (
	"slices"

	"abikit/core"
	"abikit/core/native"
	"abikit/internal/contract"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// lesson is what one call has shown of a plugin.
type lesson struct {
	*load
	frame   *group
	parent  *object
	objects []*object // that are new
	kept    []*kept
}

// learn notes the objects, functions and field values that a plugin has given in c.
func (s *lesson) learn(c cell) {
	switch c = c.typed(); {
	case isPointer(c.Value) && c.pointer() == 0:
		if c.Shape == contract.Function && c.Place == nil { // as a setter is told to let go
			s.drop(func(k *kept) bool { return k.value == c.Value })
		}
	case c.Shape == contract.Function:
		if c.Callback.Slot != c.Value && c.Lasts != spec.ForCall && !c.Releases {
			s.kept = append(s.kept, s.keep(s.frame.call, c, len(s.kept) == 0))
		}
	case c.Object != nil || c.Pointee() != nil && c.Pointee().Table:
		s.adopt(c)
	case c.Place != nil && (c.Shape == contract.Number || c.Shape == contract.Text):
		s.see(c)
	case c.Reached() != nil && (c.Null != spec.NullUnstated || !isPointer(c.Value)) && !c.Reached().Union:
		for inner := range c.inside() {
			s.learn(inner)
		}
	}
}

func (s *lesson) adopt(c cell) {
	o := &object{at: c.pointer(), kind: c.Object, parent: s.parent}
	if r := c.Pointee(); r != nil && r.Table {
		o.table = r
	}
	made := s.frame.call != nil && s.frame.call.Makes == c.Value
	isSame := func(known *object) bool {
		return known.at == o.at && known.isA(c.Value) && (known.ofHost || !made && (known.parent == o.parent || o.table == nil || o.table.IDs == nil))
	}
	if known := s.latest(isSame); known != nil {
		s.bringForward(known)
		return
	}
	if made {
		o.creation = s.frame
	}
	if o.table != nil && o.kind == nil && c.Lasts == spec.ForCall { // it may be on the caller's stack
		size := min(o.fields().size, layoutOf(o.table).Size)
		o.at = native.Alloc(layoutOf(o.table).Size)
		copy(cabi.View[byte](o.at, size), cabi.View[byte](c.pointer(), size))
	}
	s.objects = append(s.objects, s.add(o))
	if o.table == nil {
		return
	}
	defer func(outer *object) { s.parent = outer }(s.parent)
	s.parent = o
	for field := range o.fields().fields() {
		if field.Field.Func() == nil {
			s.learn(field)
		} else if field.pointer() != 0 {
			s.trace(core.Registered, field.Callback.Subject)
		} else if field.Null == spec.NotNull && field.Callback.Since == o.table.Since {
			name := field.Callback.Subject
			s.plugin.Report(core.Event{Kind: core.BadCall, Where: name, Cause: core.BadArgument, Text: name + " is NULL, which the spec does not allow"})
		}
	}
}

// bringForward makes o the newest, which is the one that calls go to.
func (h *Host) bringForward(o *object) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if i := slices.Index(h.objects, o); i >= 0 {
		h.objects = append(slices.Delete(h.objects, i, i+1), o)
	}
}

// see remembers a field's value, for the arguments that are taken from it or counted by it.
func (l *load) see(c cell) {
	seen := literal{kind: word}
	if c.Shape == contract.Text {
		seen = literal{kind: text, text: cabi.String(c.pointer())}
	} else {
		seen.text = formatNumber(c, l.api.MinorBits)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seen[c.Value] = seen
}

func (l *load) lastSeen(field *contract.Value) literal {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.seen[field]
}
