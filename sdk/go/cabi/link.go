package cabi

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Link is one side's end of an ABI: its bridge, the version it speaks, and what
// it has lent to the other side for longer than a call. It is safe for
// concurrent use.
type Link struct {
	Bridge  Bridge
	Version Version

	closures closures
	stopped  atomic.Bool
	onPanic  atomic.Pointer[func(value any, stack []byte)]

	mu       sync.Mutex
	interned map[string]*kept
	lastCall map[string]*Arena
	forever  []*Arena

	recent [8]atomic.Pointer[kept] // interned strings by length, to spare the lock

	// These belong to the host's main thread.
	frame       Arena
	lastInFrame kept
}

// kept is a string with its C copy.
type kept struct {
	text string
	at   Address
}

// NewLink returns a link over bridge.
func NewLink(bridge Bridge, version Version) *Link {
	return &Link{Bridge: bridge, Version: version, interned: map[string]*kept{}, lastCall: map[string]*Arena{}}
}

// Stop says that the other side's tables may be unmapped. Their clients then give
// [ErrStopped] and zero values.
func (l *Link) Stop() { l.stopped.Store(true) }

// OnPanic makes the link recover a panic in the closures and tables that it
// serves from now on, and pass it to report. Otherwise it is the bridge's to handle.
func (l *Link) OnPanic(report func(value any, stack []byte)) { l.onPanic.Store(&report) }

func (l *Link) export(shape Shape, refused Word, h Handler) (Func, error) {
	report := l.onPanic.Load()
	if report == nil {
		return l.Bridge.Export(shape, refused, h)
	}
	return l.Bridge.Export(shape, refused, func(args *Args) (result Word) {
		defer func() {
			if value := recover(); value != nil {
				result = refused
				(*report)(value, debug.Stack())
			}
		}()
		return h(args)
	})
}

// Intern returns s as a C string that lasts as long as the bridge. Equal strings
// share one copy.
func (l *Link) Intern(s string) Address {
	recent := &l.recent[len(s)%len(l.recent)]
	if k := recent.Load(); k != nil && k.text == s {
		return k.at
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	k := l.interned[s]
	if k == nil {
		k = &kept{s, l.Bridge.Alloc(len(s) + 1)}
		PutString(k.at, len(s)+1, s)
		l.interned[s] = k
	}
	recent.Store(k)
	return k.at
}

// OrEmpty returns the C string s, or an empty one if s is NULL.
func (l *Link) OrEmpty(s Address) Address {
	if s == 0 {
		return l.Intern("")
	}
	return s
}

// FrameString returns s as a C string that lasts until [Link.EndFrame]. Both
// belong to the host's main thread.
func (l *Link) FrameString(s string) Address {
	if l.lastInFrame.at == 0 || l.lastInFrame.text != s {
		l.lastInFrame = kept{s, l.frame.String(s)}
	}
	return l.lastInFrame.at
}

// EndFrame frees the strings that were returned for the length of a callback or
// a frame. A host calls it once a frame, while no plugin code is running.
func (l *Link) EndFrame() {
	if l.lastInFrame.at != 0 {
		l.lastInFrame = kept{}
		l.frame.Reset()
	}
}

// UntilNextCall returns an arena that lasts until member asks for another.
func (l *Link) UntilNextCall(member string) *Arena {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := new(Arena)
	l.lastCall[member] = a
	return a
}

// Forever returns an arena that lasts as long as the link.
func (l *Link) Forever() *Arena {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := new(Arena)
	l.forever = append(l.forever, a)
	return a
}
