package native

import (
	"runtime"
	"sync"
	"time"

	"abikit/sdk/go/cabi"
)

// Watchdog abandons guarded calls into a library that has no way to be
// interrupted. Such a call returns a [*Fault] of kind [Abandoned], and leaves
// the data that it was working on half changed.
//
// A call is abandoned only while the library's own code runs, so the C library
// holds no lock. The library must have none either, nor be called back by code that has.
type Watchdog struct {
	code    extent
	tick    time.Duration
	overdue bool // for the thread itself to read, when it is interrupted

	mu     sync.Mutex // also keeps the thread from ending while it is looked at
	thread Thread     // zero between watches
	id     uintptr    // the system's name for the thread
	ticks  int        // that found it in the library
	timer  *time.Timer
	timing bool
}

// Counting ticks, where a deadline would do, forgives a process for being suspended.
const ticksOfPatience = 10

// NewWatchdog returns a watchdog for the library that fn is in. A watch may spend
// about patience there; time in calls back to Go does not count.
func NewWatchdog(fn cabi.Func, patience time.Duration) (*Watchdog, error) {
	code, err := imageExtent(uintptr(fn))
	if err != nil {
		return nil, err
	}
	w := &Watchdog{code: code, tick: patience / ticksOfPatience}
	w.timer = time.AfterFunc(time.Hour, w.look)
	w.timer.Stop()
	return w, nil
}

// Watch runs body with all of the patience. It may be nested on one thread, and
// the outer watch then stands still.
func (w *Watchdog) Watch(body func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer w.swap(w.swap(CurrentThread(), 0))
	body()
}

func (w *Watchdog) swap(thread Thread, ticks int) (Thread, int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.overdue = false
	thread, w.thread = w.thread, thread
	ticks, w.ticks = w.ticks, ticks
	w.id = threadID()
	if !w.timing {
		w.timing = true
		w.timer.Reset(w.tick)
	}
	return thread, ticks
}

func (w *Watchdog) look() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.timing = w.thread != 0; !w.timing {
		return
	}
	inside := w.covers(w.thread.guard())
	if inside {
		w.ticks++
	}
	if w.ticks < ticksOfPatience {
		w.timer.Reset(w.tick)
		return
	}
	if inside {
		w.overdue = true
		w.interrupt()
	}
	w.timer.Reset(time.Millisecond) // It may have been in the C library just then.
}

// covers reports whether g is a call of the library with no Go frame on top of it.
//
//go:nosplit
//go:norace
func (w *Watchdog) covers(g *guard) bool {
	return g.intact() && g.inGo == 0 && uintptr(g.fn)-w.code.start < w.code.size
}

// Abandon returns a next function for [Module.ExportRelay]. It ends the guarded
// call that the relay was reached from, as a [Watchdog] would.
func Abandon() cabi.Func { return cabi.Func(abandonAddress) }

// Set by the assembly.
var abandonAddress uintptr
