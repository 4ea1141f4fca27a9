package cabi

import (
	"fmt"
	"runtime"
	"unsafe"
)

// Slot describes one function of a table.
type Slot struct {
	Name   string // as table.member
	Offset int
	Since  Version
	Shape  Shape
}

// Table is a table of C functions that the other side provides.
type Table struct {
	Link    *Link
	Address Address
	Size    int // as its size field states

	// The table ends with either of these, where it has them.
	Object *Object // what its functions are reached through
	On     *Object // what it was looked up on
}

// Open sets the table's size, having faulted if the known part of that cannot be read.
func (t *Table) Open(size, known int) {
	if n := min(size, known); n > 0 {
		touch(t.Address)
		touch(t.Address.Add(n - 1))
	}
	t.Size = size
}

// Holds reports whether the table's first n bytes are there to read.
func (t *Table) Holds(n int) bool { return n <= t.Size && t.Err() == nil }

// Err returns why the table can no longer be read, or nil.
func (t *Table) Err() error {
	switch {
	case t.Link.stopped.Load():
		return ErrStopped
	case t.Object.Ended() || t.On.Ended():
		return ErrDestroyed
	}
	return nil
}

// Omits reports whether the table is still there, and has no function in a slot.
func (t *Table) Omits(offset int) bool { return t.Func(offset) == 0 && t.Err() == nil }

// absence returns why a slot has no function.
func (t *Table) absence(slot *Slot) error {
	switch err := t.Err(); {
	case err == ErrStopped:
		return err
	case err != nil:
		return slot.explain(err)
	case slot.Offset+wordSize > t.Size:
		return &TooOldError{Member: slot.Name, Since: slot.Since}
	}
	return NullSlotError(slot.Name)
}

// Func returns the function in a slot, or NULL if the table has none there.
// Size alone does not settle it: source built against a longer header leaves
// its newer slots NULL.
func (t *Table) Func(offset int) Func {
	if !t.Holds(offset + wordSize) {
		return 0
	}
	return Load[Func](t.Address.Add(offset))
}

// Call calls a slot with arguments that point into a.
func (t *Table) Call(slot *Slot, a *Arena, args ...Word) (Word, error) {
	if slot.Offset+wordSize > t.Size || t.Link.stopped.Load() || t.Object.Ended() || t.On.Ended() { // Holds, spelled out for speed
		return 0, t.absence(slot)
	}
	fn := Load[Func](t.Address.Add(slot.Offset))
	if fn == 0 {
		return 0, t.absence(slot)
	}
	if len(args) < int(slot.Shape.Params) || a != nil && (a.sawNUL || a.refusal != nil) {
		if err := t.Link.admit(slot.Shape, a, args); err != nil {
			return 0, slot.explain(err)
		}
	}
	result, err := t.Link.Bridge.Call(fn, slot.Shape, inPlace(args))
	runtime.KeepAlive(a)
	return result, err
}

// CallOr is [Table.Call] for a function that has no way to fail: it lets a NUL
// cut a string short, and returns otherwise if the call did not finish.
func (t *Table) CallOr(otherwise Word, slot *Slot, a *Arena, args ...Word) Word {
	if a != nil {
		a.sawNUL = false
	}
	result, err := t.Call(slot, a, args...)
	if err != nil {
		return otherwise
	}
	return result
}

// Refused returns the error of a call that failed and gave no reason.
func (s *Slot) Refused() error { return s.explain(ErrRefused) }

func (s *Slot) explain(err error) error { return fmt.Errorf("%s: %w", s.Name, err) }

// Thunk is a table's function as Go implements it.
type Thunk struct {
	Slot
	Refused Word // the result if Run panics
	ByThis  bool // Run finds its object by an argument, and so can serve them all
	Run     Handler
}

// Offer is a table implemented in Go, which becomes a C table when it is given a link.
type Offer func(*Link) (Address, error)

// Serve returns the address of a new table for offer, or NULL if that is nil or fails.
func (l *Link) Serve(offer Offer) Address {
	if offer == nil {
		return 0
	}
	table, err := offer(l)
	if host, listens := l.Bridge.(Catcher); listens && err != nil { // C itself can be told only NULL
		host.Caught("a table cannot be made: " + err.Error())
	}
	return table
}

// Call calls fn with one argument for each of shape's parameters. Those that point to Go's
// memory point into a, which is nil if there are none.
func (l *Link) Call(fn Func, shape Shape, a *Arena, args ...Word) (Word, error) {
	if fn == 0 {
		return 0, MalformedError("call of a NULL function pointer")
	}
	if err := l.admit(shape, a, args); err != nil {
		return 0, err
	}
	result, err := l.Bridge.Call(fn, shape, inPlace(args))
	runtime.KeepAlive(a)
	return result, err
}

// admit returns why a call must not be made with these arguments, or nil.
func (l *Link) admit(shape Shape, a *Arena, args []Word) error {
	switch {
	case len(args) < int(shape.Params):
		return MalformedError("call with too few arguments")
	case a == nil:
		return nil
	case a.sawNUL && !l.cutsAtNUL:
		return ErrNUL
	}
	return a.refusal
}

// inPlace returns words as arguments. It hides them from escape analysis, which cannot
// know that a bridge does not keep them.
//
//go:nosplit
func inPlace(words []Word) *Args {
	if len(words) == 0 {
		return &noArgs
	}
	first := uintptr(unsafe.Pointer(&words[0]))
	return *(**Args)(unsafe.Pointer(&first))
}

var noArgs Args

// NewTable returns a table of the given size whose slots run the thunks, as far
// as they fit. It lasts as long as the bridge.
func (l *Link) NewTable(size int, thunks []Thunk) (Address, error) {
	table := l.Bridge.Alloc(size)
	for _, t := range thunks {
		if t.Offset+wordSize > size {
			continue
		}
		fn, err := l.export(t.Shape, t.Refused, t.Run)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", t.Name, err)
		}
		Store(table+Address(t.Offset), fn)
	}
	return table, nil
}
