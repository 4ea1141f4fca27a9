package sim

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"

	"abikit/internal/textlog"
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
	written   int  // bytes so far

	place, line string    // of the script, which answers for a mistake
	mistakes    []mistake // that no /expect has matched
}

// mistake is a line of a script that was refused.
type mistake struct {
	place, line, answer string
	from, to            int // where the answer is in the output
}

func (t *transcript) Write(line []byte) (int, error) { return t.WriteTone(textlog.Plain, line) }

func (t *transcript) WriteTone(tone textlog.Tone, line []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if tone == textlog.Mistake && t.place != "" {
		t.mistakes = append(t.mistakes, mistake{t.place, t.line, strings.TrimSpace(string(line)), t.written, t.written + len(line)})
	}
	t.keep(line)
	return textlog.Write(t.out, tone, line)
}

// attribute blames a line of a script for the mistakes that follow.
func (t *transcript) attribute(place, line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.place, t.line = place, line
}

// takeMistakes ends a script, and returns the mistakes that it did not expect.
func (t *transcript) takeMistakes() (left []mistake) {
	t.mu.Lock()
	defer t.mu.Unlock()
	left, t.mistakes, t.place = t.mistakes, nil, ""
	return left
}

// remember lets /expect find text that was not written as such.
func (t *transcript) remember(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.keep([]byte(text))
}

func (t *transcript) keep(line []byte) {
	t.unmatched, t.written = append(t.unmatched, line...), t.written+len(line)
	if len(t.unmatched) > 2*lookBack {
		t.unmatched = t.unmatched[:copy(t.unmatched, t.unmatched[len(t.unmatched)-lookBack:])]
		t.dropped = true
	}
}

// aside returns a writer for output that must not satisfy an /expect.
func (t *transcript) aside() io.Writer { return asideWriter{t} }

type asideWriter struct{ *transcript }

func (a asideWriter) Write(line []byte) (int, error) { return a.WriteTone(textlog.Plain, line) }

func (a asideWriter) WriteTone(tone textlog.Tone, line []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return textlog.Write(a.out, tone, line)
}

// match looks for text since the previous match, and moves past it. A match in the answer
// to a mistake excuses that, unless it only repeats the script's own words.
func (t *transcript) match(text string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, after, found := bytes.Cut(t.unmatched, []byte(text))
	if found {
		t.unmatched, t.dropped = after, false
		end := t.written - len(after)
		t.mistakes = slices.DeleteFunc(t.mistakes, func(m mistake) bool {
			return m.from < end && end <= m.to && !strings.Contains(strings.ToLower(m.line), strings.ToLower(text))
		})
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
