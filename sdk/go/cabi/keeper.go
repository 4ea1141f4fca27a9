package cabi

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// Keeper holds what one side has handed to the other for longer than a call. Equal
// values share one copy, so handing a value over again costs no memory. It is safe
// for concurrent use.
type Keeper struct {
	recent [8]atomic.Pointer[kept] // by length, to spare the lock
	used   atomic.Bool             // since the last turn

	gift   bool                   // it copies even what could be lent
	calloc func(size int) Address // if set, it gives the memory of each copy, which is not the keeper's to free
	room   *Arena                 // if set, only one thread uses the keeper, and builds every value there

	mu          sync.Mutex
	now, before generation
}

type generation struct {
	copies map[string]*kept
	lent   map[unsafe.Pointer]bool
}

// kept is a run of bytes with its C copy.
type kept struct {
	text string
	at   Address
}

var process Keeper

// ForProcess returns the keeper of what lasts until the process ends.
func ForProcess() *Keeper { return &process }

// String returns s as a C string. It is aligned to a word, so s may be any bytes.
func (k *Keeper) String(s string) Address {
	recent := &k.recent[len(s)%len(k.recent)]
	if c := recent.Load(); c != nil && c.text == s {
		return c.at
	}
	if k.calloc != nil {
		p := k.calloc(len(s) + 1)
		copy(View[byte](p, len(s)), s)
		return p
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.use()
	c := k.now.copies[s]
	if c == nil {
		c = k.before.copies[s]
		if c == nil {
			c = newKept(s)
		}
		k.now.copies[c.text] = c
	}
	recent.Store(c)
	return c.at
}

func newKept(s string) *kept {
	words := make([]Word, len(s)/wordSize+1)
	withNUL := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), len(s)+1)
	copy(withNUL, s)
	// The text is the copy itself, and so keeps it from the collector.
	return &kept{unsafe.String(&withNUL[0], len(s)), Address(unsafe.Pointer(&words[0]))}
}

// Arena returns an arena whose values k keeps.
func (k *Keeper) Arena() *Arena {
	if k.room != nil {
		return k.room
	}
	return &Arena{keeper: k}
}

func (k *Keeper) pin(p unsafe.Pointer) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.use()
	k.now.lent[p] = true
}

func (k *Keeper) use() {
	if k.now.copies == nil {
		k.now = generation{map[string]*kept{}, map[unsafe.Pointer]bool{}}
	}
	k.used.Store(true)
}

// turn ends a lifetime. Its values stay for one more, so that one which is handed
// over each time keeps its address and is copied once.
func (k *Keeper) turn() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for i := range k.recent {
		k.recent[i].Store(nil)
	}
	k.now, k.before = k.before, k.now
	clear(k.now.copies)
	clear(k.now.lent)
	k.used.Store(false)
}

// Span is a keeper for a lifetime that a host ends: a frame, or a callback.
type Span struct {
	Keeper

	strings Arena
	last    kept
}

// MainString is [Keeper.String] for the host's main thread, where it need not allocate.
func (s *Span) MainString(text string) Address {
	if s.last.at == 0 || s.last.text != text {
		s.last = kept{text, s.strings.String(text)}
	}
	return s.last.at
}

// Used reports whether anything was handed over since the span last ended. Only on the
// host's main thread is the answer sure.
//
//go:norace
func (s *Span) Used() bool { return s.last.at != 0 || s.used.Load() }

func (s *Span) end() {
	if s.last.at != 0 {
		s.last = kept{}
		s.strings.Reset()
	}
	if s.used.Load() {
		s.turn()
	}
}
