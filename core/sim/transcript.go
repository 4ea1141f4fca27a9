package sim

import (
	"bytes"
	"io"
	"sync"
)

// lookBack is how much output /expect can count on seeing, in bytes. Up to twice
// that is kept, so that dropping the oldest is rare.
const lookBack = 8 << 20

// transcript passes output on, from any thread, and keeps what /expect has not
// matched past yet.
type transcript struct {
	mu        sync.Mutex
	out       io.Writer
	unmatched []byte
	dropped   bool // some output since the previous match
}

func (t *transcript) Write(line []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.keep(line)
	return t.out.Write(line)
}

// remember lets /expect find text that was not written as such.
func (t *transcript) remember(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.keep([]byte(text))
}

func (t *transcript) keep(line []byte) {
	t.unmatched = append(t.unmatched, line...)
	if len(t.unmatched) > 2*lookBack {
		t.unmatched = t.unmatched[:copy(t.unmatched, t.unmatched[len(t.unmatched)-lookBack:])]
		t.dropped = true
	}
}

// aside returns a writer for output that must not satisfy an /expect.
func (t *transcript) aside() io.Writer { return asideWriter{t} }

type asideWriter struct{ *transcript }

func (a asideWriter) Write(line []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.out.Write(line)
}

// match looks for text since the previous match, and moves past it.
func (t *transcript) match(text string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, after, found := bytes.Cut(t.unmatched, []byte(text))
	if found {
		t.unmatched, t.dropped = after, false
	}
	return found
}

// contains is match without the move.
func (t *transcript) contains(text string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return bytes.Contains(t.unmatched, []byte(text))
}

// isWhole reports whether all output since the previous match is still there.
func (t *transcript) isWhole() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.dropped
}
