package standin

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"abikit/core"
	"abikit/core/native"
	"abikit/internal/callshape"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

// object is a table or a handle that one side has given the other. Scripts name it by its number.
type object struct {
	number int
	at     cabi.Address
	kind   *contract.Object // nil for a table that no function takes as this
	table  *contract.Record // nil for a handle
	load   *load
	parent *object // that it was got from
	ofHost bool

	creation *group           // the arguments that it was made with
	stops    []*contract.Call // that its starts have made due
}

func (o *object) String() string {
	name := ""
	if o.table != nil {
		name = o.table.Name
	} else {
		name = o.kind.Name
	}
	if o.number == 0 {
		return name
	}
	return fmt.Sprintf("%s#%d", name, o.number)
}

func (o *object) isA(v *contract.Value) bool {
	return o.kind != nil && o.kind == v.Object || o.table != nil && o.table == v.Pointee()
}

func (o *object) madeWith() *group {
	if o == nil {
		return nil
	}
	return o.creation
}

// nearest returns the first that is wanted of o and the objects that it was got from. o may be nil.
func (o *object) nearest(wanted func(*object) bool) *object {
	for o != nil && !wanted(o) {
		o = o.parent
	}
	return o
}

func (o *object) fields() *group { return cell{Value: structOf(o.table), at: o.at}.open() }

// newest returns the last wanted object that is still there, whichever load it belongs to.
func (h *Host) newest(wanted func(*object) bool) *object {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, o := range slices.Backward(h.objects) {
		if wanted(o) {
			return o
		}
	}
	return nil
}

// latest is [Host.newest] among the load's own.
func (l *load) latest(wanted func(*object) bool) *object {
	return l.newest(func(o *object) bool { return o.load == l && wanted(o) })
}

func (l *load) objectAt(c cell) *object {
	at := c.pointer()
	return l.newest(func(o *object) bool { return o.at == at && o.isA(c.Value) })
}

// numbered finds the object that a word such as #2 names.
func (h *Host) numbered(word string) (*object, error) {
	n, _ := strconv.Atoi(word[1:])
	if o := h.newest(func(o *object) bool { return o.number == n }); o != nil && n > 0 {
		return o, nil
	}
	return nil, fmt.Errorf("there is no object %s: /status lists those that are alive", word)
}

func (l *load) add(o *object) *object {
	l.mu.Lock()
	defer l.mu.Unlock()
	isEntry := l.api.Entry != nil && o.table == l.api.Entry.Table
	if o.load = l; o.creation != nil || !o.ofHost && !isEntry { // of the rest there is only one
		l.lastNumber++
		o.number = l.lastNumber
	}
	l.objects = append(l.objects, o)
	return o
}

// issue makes an object of the host's, which is an address and nothing more.
func (l *load) issue(kind *contract.Object, creation *group) *object {
	size := spec.NewLayout(spec.Targets[callshape.Here]).Of(kind.Type.Pointee()).Size
	return l.add(&object{at: native.Alloc(max(size, wordSize)), kind: kind, ofHost: true, creation: creation})
}

// forget drops an object that was destroyed, and the extensions that were looked up on it.
func (h *Host) forget(gone *object) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.objects = slices.DeleteFunc(h.objects, func(o *object) bool {
		return o == gone || o.parent == gone && o.creation == nil
	})
}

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

// memory is what the stand-in has put behind a pointer whose type or length the spec leaves open.
type memory struct {
	cell        // an array of Count elements
	single bool // it is printed as its one element
}

func (l *load) remember(p cabi.Address, elem *contract.Value, n int) *memory {
	array := &contract.Value{Value: &spec.Value{Type: spec.PointerTo(elem.Type), Count: n}, Shape: contract.Array, Elem: elem}
	m := &memory{cell: cell{Value: array, at: native.Alloc(wordSize)}}
	m.setPointer(p)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.memories[p] = m
	return m
}

func (l *load) typedMemory(p cabi.Address) (memory, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	m := l.memories[p]
	return *cmp.Or(m, new(memory)), m != nil
}

// loan is a buffer that a plugin keeps, and may write to in any later call.
type loan struct {
	cell
	name   string
	before []byte
}

func (l *load) content(c cell) []byte {
	if m, ours := l.typedMemory(c.pointer()); ours {
		return cabi.View[byte](c.pointer(), m.Count*m.stride())
	} else if isSequence(c.Value) {
		return cabi.View[byte](c.pointer(), c.count()*c.stride())
	} else if c.Shape == contract.Pointer {
		return c.elem(0).bytes()
	}
	return nil
}

// lend starts to watch the buffers that a call has given the plugin to keep and write to.
func (l *load) lend(frame *group) {
	for _, v := range lists.Filter(frame.call.Args, func(v *contract.Value) bool { return isWritten(v) && v.Lasts > spec.ForCall }) {
		c, name := frame.cell(v), v.Name
		for _, index := range frame.call.Indexes {
			name += "[" + l.format(frame.cell(index)) + "]"
		}
		if c.pointer() != 0 && l.content(c) != nil {
			l.loans = append(l.loans, &loan{c, name, bytes.Clone(l.content(c))})
		}
	}
}

// printLoans prints those that have changed.
func (l *load) printLoans() {
	for _, lent := range l.loans {
		if now := l.content(lent.cell); !bytes.Equal(now, lent.before) {
			lent.before = bytes.Clone(now)
			l.print(lent.name + " = " + l.format(lent.cell))
		}
	}
}
