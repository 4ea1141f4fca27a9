package standin

import (
	"bytes"
	"cmp"

	"abikit/core/native"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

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
