package interp

import (
	"runtime"
	"sync"
	"time"

	"abikit/core/native"
	"abikit/core/native/internal/hooks"
	"abikit/sdk/go/cabi"
)

// Watchdog abandons guarded calls into a library that has no way to be
// interrupted. Such a call returns a [*native.Fault] of kind [native.Abandoned], and leaves
// the data that it was working on half changed.
//
// A call is abandoned only while the library's own code runs, so the C library
// holds no lock. The library must have none either, nor be called back by code that has.
type Watchdog struct {
	library hooks.Watch
	tick    time.Duration

	mu     sync.Mutex    // also keeps the thread from ending while it is looked at
	thread native.Thread // zero between watches
	ticks  int           // that found it in the library
	timer  *time.Timer
	timing bool
}

// Counting ticks, where a deadline would do, forgives a process for being suspended.
const ticksOfPatience = 10

// NewWatchdog returns a watchdog for the library that fn is in. A watch may spend
// about patience there; time in calls back to Go does not count.
func NewWatchdog(fn cabi.Func, patience time.Duration) (*Watchdog, error) {
	library, err := hooks.Native.Watch(fn)
	if err != nil {
		return nil, err
	}
	w := &Watchdog{library: library, tick: patience / ticksOfPatience}
	w.timer = time.AfterFunc(time.Hour, w.look)
	w.timer.Stop()
	return w, nil
}

// Watch runs body with all of the patience. It may be nested on one thread, and
// the outer watch then stands still.
func (w *Watchdog) Watch(body func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer w.swap(w.swap(native.CurrentThread(), 0))
	body()
}

func (w *Watchdog) swap(thread native.Thread, ticks int) (native.Thread, int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.library.Overdue = false
	thread, w.thread = w.thread, thread
	ticks, w.ticks = w.ticks, ticks
	if !w.timing {
		w.timing = true
		w.timer.Reset(w.tick)
	}
	return thread, ticks
}

func (w *Watchdog) look() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timing = w.thread != 0
	if !w.timing {
		return
	}
	inside := hooks.Native.Inside(uintptr(w.thread), &w.library)
	if inside {
		w.ticks++
	}
	if w.ticks < ticksOfPatience {
		w.timer.Reset(w.tick)
		return
	}
	if inside {
		w.library.Overdue = true
		hooks.Native.Interrupt(uintptr(w.thread), &w.library)
	}
	w.timer.Reset(time.Millisecond) // It may have been in the C library just then.
}
