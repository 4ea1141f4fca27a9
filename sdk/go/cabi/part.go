package cabi

import (
	"runtime"
	"sync/atomic"
)

// mark says which of a spec's named threads an OS thread is playing. Marks are
// reused and never freed, so there are as many as have been in use at once.
type mark struct {
	thread atomic.Uintptr // zero if the mark is free
	name   string         // only that thread touches it
	next   *mark
}

// Part is a stretch of code in which a thread is one of a spec's named threads.
type Part struct {
	mark  *mark
	outer string
}

// Play makes the calling thread the named one, for all of a host's plugins, in the function
// that calls it as
//
//	defer link.Play("audio").End()
//
// Each call into a plugin's function of that thread does so by itself. The goroutine keeps
// its thread meanwhile.
func (l *Link) Play(name string) Part {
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
	part := Part{m, m.name}
	m.name = name
	return part
}

// End makes the thread what it was before.
func (p Part) End() {
	if p.mark.name = p.outer; p.outer == "" {
		p.mark.thread.Store(0)
	}
	runtime.UnlockOSThread()
}

// Plays reports whether the calling thread is the named one. The goroutine must be
// keeping its thread, as it does under a call from C.
func (l *Link) Plays(name string) bool {
	m := l.markOf(l.Bridge.Thread())
	return m != nil && m.name == name
}

func (l *Link) markOf(thread uintptr) *mark {
	m := l.root.marks.Load()
	for m != nil && m.thread.Load() != thread {
		m = m.next
	}
	return m
}
