package native

import (
	"runtime"
	"slices"
	"strings"
	"time"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// The hang watch looks at every thread's calls from outside, so a call pays only for
// a serial number. It counts looks, where a deadline would take a suspended process for a hung one.
const (
	hangPatience = 3 * time.Second
	lookInterval = hangPatience / 6
)

func watchForHangs() {
	panicOnWildPointers()
	stuck := map[*threadState]*stuckCalls{}
	for {
		time.Sleep(lookInterval)
		threadStates.Lock()
		states := slices.Clone(threadStates.all)
		threadStates.Unlock()
		for _, t := range states {
			if stuck[t] == nil {
				stuck[t] = new(stuckCalls)
			}
			stuck[t].look(t)
		}
	}
}

// stuckCalls is what the watch knows of one thread.
type stuckCalls struct {
	waited   map[call]time.Duration
	reported call
}

func (s *stuckCalls) look(t *threadState) {
	defer cabi.ReturnOnWildPointer()() // The thread runs on meanwhile, and may end.
	calls, before := t.callsUnderWay(), s.waited
	s.waited = nil
	if len(calls) == 0 {
		return
	}
	s.waited = map[call]time.Duration{}
	for _, c := range calls {
		if waited, seen := before[c]; seen {
			s.waited[c] = waited + lookInterval
		} else {
			s.waited[c] = 0
		}
	}
	overdue := slices.IndexFunc(calls, func(c call) bool { return s.waited[c] >= hangPatience && c.image() != nil })
	if overdue < 0 || slices.Contains(calls, s.reported) {
		return
	}
	if underDebugger() { // whose steps would add up
		s.waited = nil
		return
	}
	s.reported = calls[overdue]
	if a := t.hangAlarm(s.reported); a != nil {
		go a.report()
	}
}

// callsUnderWay returns another thread's, innermost first.
//
//go:norace
func (t *threadState) callsUnderWay() (calls []call) {
	const deepest = 1 << 12
	thread := t.owner()
	if thread == 0 {
		return nil
	}
	for g := thread.guard(); len(calls) < deepest; g = (*guard)(pointer(g.outer)) {
		if direct := t.direct; direct.fn != 0 && direct.guard == uintptr(unsafe.Pointer(g)) {
			calls = append(calls, direct)
		}
		if !g.intact() {
			break
		}
		calls = append(calls, g.call())
	}
	return calls
}

// hangAlarm returns nil if the call has returned after all.
func (t *threadState) hangAlarm(c call) *Alarm {
	_, isGo := c.image().(*Module)
	found, searched := new(trace), false
	if !isGo {
		found, searched = t.stackOf((*guard)(pointer(c.guard)))
	}
	if !slices.Contains(t.callsUnderWay(), c) {
		return nil
	}
	found.kind, found.thread, found.call = Hang, uintptr(t.owner()), c
	a := found.alarm()
	if isGo {
		a.Fault.Stack = goCallbackStacks()
	}
	if searched {
		a.Fault.Stack += "(the thread is asleep, so this comes from a search of its stack, and may have stale frames)\n"
	}
	return a
}

// stackOf returns the frames on top of g, as far as they can be had.
//
//go:norace
func (t *threadState) stackOf(g *guard) (found *trace, searched bool) {
	const tries = 20 // A loop may spend most of its time in the host.
	for range tries {
		if g.inGo == 0 {
			found, searched = t.sample(g)
			if found != nil {
				return found, searched
			}
		}
		time.Sleep(time.Millisecond)
	}
	if g.inGo != 0 || libraryAt(g.caller) != nil && libraryAt(g.caller) == libraryAt(uintptr(g.fn)) {
		return traceOf(g.caller - 1), false
	}
	return traceOf(uintptr(g.fn)), false
}

// goCallbackStacks returns the stacks of the goroutines that are in a Go plugin's function, down to that.
func goCallbackStacks() (stacks string) {
	all := make([]byte, 1<<20)
	for goroutine := range strings.SplitSeq(string(all[:runtime.Stack(all, true)]), "\n\n") {
		for _, entry := range []string{"core/native.serve(", "core/native.(*binding).callDirectly("} {
			if end := strings.Index(goroutine, entry); end >= 0 {
				goroutine = goroutine[:end]
				stacks += goroutine[strings.IndexByte(goroutine, '\n')+1 : strings.LastIndexByte(goroutine, '\n')+1]
				break
			}
		}
	}
	return stacks
}
