package native

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"abikit/sdk/go/cabi"
)

// Alarm is trouble that no call can return as a [Fault]: a call that is taking
// very long, or a fault that ends the process.
type Alarm struct {
	Plugin string // the one that was running, or "" if that is not known
	Fault  *Fault // the cause and the stack; of kind [Hang] if the process goes on
	Fatal  string // why the process must stop, or ""

	// The call from the host that was under way, if there was one.
	Thread   Thread
	Func     cabi.Func
	Value    any    // of the [List] entry that was being dispatched
	Callback string // Func's symbol; a host may put in its own name for the callback

	callee Image
}

// Some values of [Alarm.Fatal].
const (
	UsedAfterUnload = "a thread was still using it after it was unloaded"
	CalledExit      = "it called exit"
	HeapDamaged     = "the heap is damaged, perhaps by another plugin"
)

const mustStop = "; the process must stop because "

// String is the report's first line. Fault.Stack has the rest.
func (a *Alarm) String() string {
	during := ""
	if a.Callback != "" {
		during = " during " + a.Callback
	}
	where := fmt.Sprintf("inside plugin %q", a.Plugin)
	switch {
	case a.Fatal == "":
		return fmt.Sprintf("plugin %q may be hung%s: %v", a.Plugin, during, a.Fault)
	case a.Fatal == HeapDamaged && a.Plugin == "":
		where = "in the C allocator"
	case a.Fatal == HeapDamaged:
		where = fmt.Sprintf("in the C allocator, called by plugin %q", a.Plugin)
	case a.Plugin == "":
		where = "in a call between host and plugin"
	}
	return fmt.Sprintf("crashed %s%s: %v%s%s", where, during, a.Fault, mustStop, a.Fatal)
}

// obstacle is what keeps the process from carrying on after a fault.
type obstacle uint8

const (
	noObstacle obstacle = iota
	libraryLocked
	streamLocked
	heapDamaged
	outsideAnyCall
	usedAfterUnload
	stackOverwritten
	stackUnfenced
	calledExit
	endedThread
	goRuntimeStopped
	containmentOff
)

var obstacles = [...]string{
	libraryLocked:    "a library may hold a lock",
	streamLocked:     "it had locked a standard stream",
	heapDamaged:      HeapDamaged,
	outsideAnyCall:   "it happened outside any call from the host",
	usedAfterUnload:  UsedAfterUnload,
	stackOverwritten: "the stack is overwritten",
	stackUnfenced:    "its stack may have run over other memory",
	calledExit:       CalledExit,
	endedThread:      "it ended the thread that called it",
	goRuntimeStopped: "its Go runtime has stopped",
	containmentOff:   "containment is off",
}

//go:nosplit
//go:norace
func (o obstacle) String() string { return obstacles[uint(o)%uint(len(obstacles))] }

// explaining is 1 while a fatal fault is explained.
var explaining atomic.Uint32

// alarm explains a hang or a fatal fault.
func (t *trace) alarm() *Alarm {
	a := &Alarm{Thread: Thread(t.thread), callee: t.call.image()}
	names := newNamer(t.call)
	frames := t.stack(names)
	if t.obstacle == libraryLocked && hasFrame(frames, threadEnders...) { // as on a first thread, where that crashes
		t.kind, t.address, t.obstacle = ThreadExit, 0, endedThread
	}
	a.Fault, a.Fatal = t.explain(frames), t.obstacle.String()

	inLoader := names.loading != nil && t.call.next == 0 && findLibrary(uintptr(t.call.fn)) == nil
	switch {
	case t.obstacle != libraryLocked:
	case inLoader:
		a.Fatal = "it was being loaded or unloaded, when the loader may hold a lock"
	default:
		a.Fatal = "it happened inside " + names.describeLocker(t.lockedAt) + ", which may hold a lock"
	}
	if t.call.fn != 0 && !inLoader {
		a.Func, a.Callback = t.call.fn, names.callback(t.call.fn)
	}
	if t.call.next != 0 {
		e := untypedBefore(t.call.next)
		e.target.fn.Load() // Add stores it last, so the rest of the entry is now safe to read here.
		a.Value = e.typed.value()
	}

	if l := findUnloaded(t.address); a.Fault.Image == nil && a.callee == nil && l != nil {
		a.Fault.Image = l
	}
	if a.Fault.Image == nil {
		a.Fault.Image = a.callee
	}
	if a.callee == nil {
		a.callee = a.Fault.Image
	}
	if a.Fault.Image != nil {
		a.Plugin = a.Fault.Image.Plugin()
	}
	return a
}

var threadEnders = []string{"pthread_exit", "thrd_exit"}

// report gives the alarm to its host, and to standard error as [Image.OnAlarm] says.
func (a *Alarm) report() {
	const hookPatience = 2 * time.Second
	text := a.String() + "\n" + indent(a.Fault.Stack)
	if a.callee != nil && a.callee.alarmHook() != nil {
		heard := make(chan string, 1)
		go func() {
			a.callee.alarmHook()(a)
			if a.Fatal != "" {
				heard <- a.String() + "\n"
			}
			close(heard)
		}()
		select {
		case text = <-heard:
		case <-time.After(hookPatience):
		}
	}
	os.Stderr.WriteString(text)
}

func indent(text string) (indented string) {
	for line := range strings.Lines(text) {
		indented += "  " + line
	}
	return indented
}

// abort ends the process for a fault that has already come back to Go.
func abort(f *Fault, why obstacle) {
	a := &Alarm{Fault: f, Fatal: why.String(), Thread: CurrentThread(), callee: f.Image}
	if f.Image != nil {
		a.Plugin = f.Image.Plugin()
	}
	a.report()
	abortProcess()
}
