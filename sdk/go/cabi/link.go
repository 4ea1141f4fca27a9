package cabi

import (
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

	mu        sync.Mutex
	interned  map[string]Address
	lastCall  map[string]*Arena
	forever   []*Arena
	frame     Arena
	frameUsed atomic.Bool
}

// NewLink returns a link over bridge.
func NewLink(bridge Bridge, version Version) *Link {
	return &Link{Bridge: bridge, Version: version, interned: map[string]Address{}, lastCall: map[string]*Arena{}}
}

// Intern returns s as a C string that lasts as long as the bridge. Equal strings
// share one copy.
func (l *Link) Intern(s string) Address {
	l.mu.Lock()
	defer l.mu.Unlock()
	p, ok := l.interned[s]
	if !ok {
		p = l.Bridge.Alloc(len(s) + 1)
		PutString(p, len(s)+1, s)
		l.interned[s] = p
	}
	return p
}

// OrEmpty returns the C string s, or an empty one if s is NULL.
func (l *Link) OrEmpty(s Address) Address {
	if s == 0 {
		return l.Intern("")
	}
	return s
}

// FrameString returns s as a C string that lasts until [Link.EndFrame].
func (l *Link) FrameString(s string) Address {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.frameUsed.Store(true)
	return l.frame.String(s)
}

// EndFrame frees the strings that were returned for the length of a callback or
// a frame. A host calls it once a frame, while no plugin code is running.
func (l *Link) EndFrame() {
	if l.frameUsed.Load() {
		l.resetFrame()
	}
}

func (l *Link) resetFrame() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.frameUsed.Store(false)
	l.frame.Reset()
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
