package cabi

import (
	"runtime"
	"sync/atomic"
)

// mark says which of a spec's named threads an OS thread is playing. Marks are
// reused and never freed, so there are as many as have been in use at once.
type mark struct {
	thread atomic.Uintptr // zero if the mark is free
	next   *mark

	// Only that thread touches these.
	parts []*Part // those in progress, and then spare ones
	depth int
}

// Part is a stretch of code in which a thread is one of a spec's named threads.
type Part struct {
	mark   *mark
	name   string
	keeper Keeper // of what lasts for the call into a plugin, without allocating
	room   Arena
}

// Play makes the calling thread the named one, for all of a host's plugins, in the function
// that calls it as
//
//	defer link.Play("audio").End()
//
// Each call into a plugin's function of that thread does so by itself. The goroutine keeps
// its thread meanwhile.
func (l *Link) Play(name string) *Part {
	runtime.LockOSThread()
	thread := l.Bridge.Thread()
	m := l.markOf(thread)
	for free := l.root.marks.Load(); m == nil && free != nil; free = free.next {
		if free.thread.Load() == 0 && free.thread.CompareAndSwap(0, thread) {
			m = free
		}
	}
	if m == nil {
		m = &mark{next: l.root.marks.Load()}
		m.thread.Store(thread)
		for !l.root.marks.CompareAndSwap(m.next, m) {
			m.next = l.root.marks.Load()
		}
	}
	if m.depth == len(m.parts) {
		m.parts = append(m.parts, newPart(m))
	}
	part := m.parts[m.depth]
	m.depth++
	part.name = name
	return part
}

func newPart(m *mark) *Part {
	p := &Part{mark: m}
	p.room.keeper, p.keeper.room, p.keeper.calloc = &p.keeper, &p.room, p.room.Alloc
	return p
}

// End makes the thread what it was before.
func (p *Part) End() {
	if p.room.Reset(); p.keeper.used.Load() {
		p.keeper.turn()
	}
	if p.mark.depth--; p.mark.depth == 0 {
		p.mark.thread.Store(0)
	}
	runtime.UnlockOSThread()
}

// Plays reports whether the calling thread is the named one. The goroutine must be
// keeping its thread, as it does under a call from C.
func (l *Link) Plays(name string) bool {
	part := l.part()
	return part != nil && part.name == name
}

// ForPart returns the keeper of what lasts until the calling thread's [Part.End], or nil if it plays none.
func (l *Link) ForPart() *Keeper {
	if part := l.part(); part != nil {
		return &part.keeper
	}
	return nil
}

func (l *Link) part() *Part {
	if m := l.markOf(l.Bridge.Thread()); m != nil {
		return m.parts[m.depth-1]
	}
	return nil
}

func (l *Link) markOf(thread uintptr) *mark {
	m := l.root.marks.Load()
	for m != nil && m.thread.Load() != thread {
		m = m.next
	}
	return m
}
