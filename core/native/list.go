package native

import (
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// List holds callbacks of one signature that are dispatched in a single
// crossing. The zero value is empty. Every method is safe from any thread and
// from inside a dispatch, and none holds a lock while a callback runs.
type List[T any] struct {
	// entries only grows in place, so a dispatch keeps the slice it began with.
	// Removed entries stay in it, disarmed, until they outnumber the rest.
	entries atomic.Pointer[[]*Entry[T]]
	live    atomic.Int64
	report  atomic.Pointer[func(T, time.Duration)]
	mu      sync.Mutex // held to edit
}

// Entry is one callback of a [List].
type Entry[T any] struct {
	entry
	Value T
}

// entry is the part of an [Entry] that does not depend on its type.
type entry struct {
	target  target
	changer *Library // the function's, if that can change settings
	typed   interface{ value() any }
}

func (e *Entry[T]) value() any { return e.Value }

// Func returns the entry's function, or zero once it is removed.
func (e *Entry[T]) Func() cabi.Func { return cabi.Func(e.target.fn.Load()) }

// Context returns the entry's context argument.
func (e *Entry[T]) Context() cabi.Word { return e.target.context }

func (e *Entry[T]) removed() bool { return e.Func() == 0 }

func (l *List[T]) snapshot() []*Entry[T] {
	if entries := l.entries.Load(); entries != nil {
		return *entries
	}
	return nil
}

// Add appends a callback. A dispatch that is already under way does not call it.
// An entry for NULL starts out removed.
func (l *List[T]) Add(fn cabi.Func, context cabi.Word, value T) *Entry[T] {
	e := &Entry[T]{entry: entry{target: target{context: context}, changer: changerAt(fn)}, Value: value}
	e.typed = e
	if fn == 0 {
		return e
	}
	e.target.fn.Store(uintptr(fn))
	l.mu.Lock()
	defer l.mu.Unlock()
	entries := append(l.snapshot(), e)
	l.entries.Store(&entries)
	l.live.Add(1)
	return e
}

// Remove takes one of the list's entries out, also of every dispatch under way,
// and reports whether it was still in. It does not wait for a call that another
// thread has begun.
func (l *List[T]) Remove(e *Entry[T]) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.target.fn.Swap(0) == 0 {
		return false
	}
	if live, entries := l.live.Add(-1), l.snapshot(); int64(len(entries)) > 2*live {
		entries = slices.DeleteFunc(slices.Clone(entries), (*Entry[T]).removed)
		l.entries.Store(&entries)
	}
	return true
}

// Len counts the entries.
func (l *List[T]) Len() int { return int(l.live.Load()) }

// All yields the entries in order. They may be removed meanwhile.
func (l *List[T]) All() iter.Seq[*Entry[T]] {
	return func(yield func(*Entry[T]) bool) {
		for _, e := range l.snapshot() {
			if !e.removed() && !yield(e) {
				return
			}
		}
	}
}

// Running yields the values of the entries that the calling thread is inside, innermost first.
func (l *List[T]) Running() iter.Seq[T] {
	return func(yield func(T) bool) {
		if guardSlot == 0 {
			return
		}
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		for g := topGuard(); g != nil; g = (*guard)(pointer(g.outer)) {
			if g.list == uintptr(unsafe.Pointer(l)) && !yield(entryBefore[T](g.next).Value) {
				return
			}
		}
	}
}

const pointerSize = unsafe.Sizeof(uintptr(0))

func entryBefore[T any](next uintptr) *Entry[T] { return *(**Entry[T])(pointer(next - pointerSize)) }

// untypedBefore may be called from another thread than the one whose guard holds next.
//
//go:norace
func untypedBefore(next uintptr) *entry { return *(**entry)(pointer(next - pointerSize)) }

// Profile makes Dispatch report how long each entry took, at the price of a
// crossing for each. nil switches it off.
func (l *List[T]) Profile(report func(T, time.Duration)) {
	if report == nil {
		l.report.Store(nil)
		return
	}
	l.report.Store(&report)
}

// Dispatch calls every entry in order with args, in which the entry's context
// replaces args[context]; -1 means that the signature has none. After a fault it
// calls onFault and goes on with the next entry. Dispatch does not allocate, and
// neither args nor onFault escapes. The signature must have no struct by value.
func (l *List[T]) Dispatch(shape cabi.Shape, args *cabi.Args, context int, onFault func(T, *Fault)) {
	entries := l.snapshot()
	if len(entries) == 0 {
		return
	}
	first := uintptr(unsafe.Pointer(&entries[0]))
	end := first + uintptr(len(entries))*pointerSize
	r := request{errand: errand{next: first, end: end, list: uintptr(unsafe.Pointer(l))}}
	r.place(shape, args, context)
	report := l.report.Load()
	for r.next != end {
		var ok bool
		switch {
		case report != nil:
			ok = sendTimed(&r, *report)
		case changeable.Load()&^exceptionSetting != 0:
			ok = r.sendRun(end)
		default:
			ok = r.sendTo(nil)
		}
		if !ok {
			onFault(entryBefore[T](r.next).Value, r.fault())
		}
	}
	runtime.KeepAlive(entries)
}

// sendRun calls the next entry alone if it can change settings, or else all up to one that does.
func (r *request) sendRun(end uintptr) bool {
	r.end = r.next + pointerSize
	changer := untypedBefore(r.end).changer
	for changer == nil && r.end != end && untypedBefore(r.end+pointerSize).changer == nil {
		r.end += pointerSize
	}
	return r.sendTo(changer)
}

// sendTimed calls just the next entry.
func sendTimed[T any](r *request, report func(T, time.Duration)) bool {
	r.end = r.next + pointerSize
	e := entryBefore[T](r.end)
	if e.removed() {
		r.next = r.end
		return true
	}
	began := nanotime()
	ok := r.sendTo(e.changer)
	if ok {
		report(e.Value, time.Duration(nanotime()-began))
	}
	return ok
}
