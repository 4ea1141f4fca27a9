package storage

import (
	"reflect"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// watchdog stops a statement that the clock cannot. SQLite polls only between
// operations, and a single instr or LIKE on long texts can take hours, which an
// untrusted script must not be able to spend.
//
// The library runs SQLite in a memory mapping of its own. The watchdog takes
// away access to it, so the statement faults, and the connection is given up.
// To the file that is a crash, which SQLite recovers from.
type watchdog struct {
	period time.Duration

	mu       sync.Mutex
	memory   []byte
	timer    *time.Timer
	armed    bool
	watching bool
	ticks    int
	tripped  bool
}

const (
	// patience is how many periods a call may last. Counting them, and not the
	// time, forgives a process that was suspended.
	patience  = 4
	minPeriod = 250 * time.Millisecond

	// mappingSize is the library's limit on a connection's memory.
	mappingSize = 256 << 20
)

// attach readies the watchdog for a new connection.
func (w *watchdog) attach(conn *sqlite3.Conn, limit time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.period, w.memory, w.tripped = max(limit/2, minPeriod), nil, false
	// The library does not export its mapping. Where it cannot reserve one, it uses Go's heap.
	if memory := reflect.ValueOf(conn).Elem().FieldByName("wrp").Elem().FieldByName("Buf").Bytes(); cap(memory) == mappingSize {
		w.memory = memory[:mappingSize]
	}
	// A commit may wait long for the disk, and once begun it has to be reported truly.
	conn.CommitHook(func() bool { return !w.rest() })
}

// watch starts the count for a plugin's statement.
func (w *watchdog) watch() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watching, w.ticks = w.memory != nil, 0
	switch {
	case w.armed:
	case w.timer == nil:
		w.timer = time.AfterFunc(w.period, w.tick)
	default:
		w.timer.Reset(w.period)
	}
	w.armed = true
}

// forgive starts the count again, if one is under way.
func (w *watchdog) forgive() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ticks = 0
}

func (w *watchdog) tick() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ticks++; w.watching && w.ticks > patience {
		w.watching, w.tripped = false, true
		setAccess(w.memory, false)
	}
	if w.armed = w.watching; w.armed {
		w.timer.Reset(w.period)
	}
}

// rest ends the count, and reports whether the watchdog has tripped. If so, the
// connection is good only for closing.
func (w *watchdog) rest() (tripped bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.watching = false; w.tripped && w.memory != nil {
		setAccess(w.memory, true)
		w.memory = nil
	}
	return w.tripped
}
