package sandbox

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"abikit/core/native/interp"
	"abikit/sdk/go/cabi"
)

// Limits are the budgets of a pool.
type Limits struct {
	Steps int64         // for each entry
	Time  time.Duration // for the entries that share a Usage
	Depth int           // of entries inside one another

	Memory, TotalMemory int64 // live bytes of one state, and of all
}

// Pool holds what a host's states share: the budget of the outermost entry, and
// memory. All of it belongs to one thread.
type Pool struct {
	limits  Limits
	states  []*State
	running []entry // outermost first

	watchdog *interp.Watchdog // made with the first state

	steps   int64         // left
	usage   Usage         // of the outermost entry, and those that it carries on from
	sampled time.Duration // when, since epoch
	overrun string        // the limit that the entry ran past
}

// Usage is the time that entries have taken out of one limit.
type Usage struct {
	Counted time.Duration // what the limit applies to
	Elapsed time.Duration // with all pauses and waits
	pause   time.Duration // what was not counted of the longest gap
}

// NewPool returns a pool with no states.
func NewPool(limits Limits) *Pool { return &Pool{limits: limits} }

const (
	// Overrun starts the message of an entry that ran out of steps or time.
	Overrun = "ran past its step budget"

	stepsPerHook = 1000

	// One instruction can walk a whole string or table. The hook comes early
	// enough that no more than this many bytes or slots are walked between two
	// looks at the clock.
	walkPerHook = 64 << 20

	// From this weight on the hook also runs at each call, since closing
	// variables can call one C function after another with no instruction between.
	watchCallsFrom = 256 << 10

	// A call to the host may wait for a disk. Up to diskWait of it counts a fifth.
	diskWait = 20 * time.Millisecond
)

var epoch = time.Now()

// ErrNested means that an entry would be too deep inside others.
var ErrNested = errors.New("scripts are nested too deeply")

// Enter runs body, which may use the stack and [State.Run]. An outermost entry
// gets fresh steps, and the time that usage has left, to which it adds its own.
// One inside it draws on the same budget. If the state has been abandoned, before
// or meanwhile, body is cut short and the error is an [*Error].
func (s *State) Enter(usage *Usage, body func()) error {
	p := s.pool
	switch {
	case s.abandoned:
	case len(p.running) == 0:
		p.steps, p.usage, p.sampled, p.overrun = p.limits.Steps, *usage, time.Since(epoch), ""
		s.memory.weight = min(s.memory.weight, s.memory.used())
		s.arm()
		p.watchdog.Watch(func() { s.enter(body) })
		p.sample(0)
		*usage = p.usage
	case len(p.running) == p.limits.Depth || p.overrun != "" || !s.enter(body):
		return ErrNested
	}
	if s.abandoned {
		return s.overrun()
	}
	return nil
}

// entry is a state on the stack, and where the budget stood when it got there.
type entry struct {
	state   *State
	steps   int64
	counted time.Duration
}

// enter reports whether the stack had room for body.
func (s *State) enter(body func()) (fits bool) {
	p := s.pool
	nested := len(p.running) > 0
	if !s.Running() {
		s.arena.Reset()
	}
	p.running = append(p.running, entry{s, p.steps, p.usage.Counted})
	s.memory.dirty = true
	defer func() {
		p.running = p.running[:len(p.running)-1]
		if s.spared && !s.abandoned && !s.Running() {
			s.halted, s.haltedAt, s.spared = "", "", false
			s.arm()
		}
	}()
	fits = true
	s.whileWhole(func() {
		fits = !nested || s.reserve(entrySlots)
		if fits {
			top := s.Top()
			body()
			s.SetTop(top)
		}
	})
	if s.abandoned { // An overrun stops every script of the entry.
		p.usage.Counted = p.limits.Time
		p.exhausted()
	}
	return fits
}

// arm sets the hook for what the state is in for.
func (s *State) arm() {
	mask, count := maskCount, int64(stepsPerHook)
	if weight := s.memory.weight; weight > 0 {
		count = max(1, min(count, walkPerHook/weight))
	}
	if s.halted != "" || s.memory.weight >= watchCallsFrom {
		mask |= maskCall
	}
	if s.halted != "" || s.memory.overdrawn {
		count = 1
	}
	s.stride = count
	s.try(lib.sethook, s.l, cabi.Word(s.hook), word(mask), word(count))
}

// onHook is the lua_Hook. It reads nothing of its lua_Debug but the event.
func (s *State) onHook(record cabi.Address) {
	const countEvent = 3
	if cabi.Load[int32](record) == countEvent {
		s.pool.steps -= s.stride
	}
	s.pool.sample(0)
	s.check(0)
}

// sample adds the time since the last sample, of which up to waited may have gone
// to a disk. One long gap is a suspended process as likely as a slow script, so the
// longest cannot use up the limit alone.
func (p *Pool) sample(waited time.Duration) {
	now := time.Since(epoch)
	gap := now - p.sampled
	p.usage.Elapsed += gap
	gap -= min(gap, waited) * 4 / 5
	pause := max(p.usage.pause, gap-p.limits.Time/4)
	p.usage.Counted += gap - (pause - p.usage.pause)
	p.usage.pause = pause
	p.sampled = now
}

// exhausted reports whether the entry is past a limit. The first time, it halts
// every state on the stack. One that was entered with over half of the budget
// gone only happened to be there, and may run again.
func (p *Pool) exhausted() bool {
	switch {
	case p.overrun != "":
		return true
	case p.steps < 0:
		p.overrun = Overrun
	case p.usage.Counted >= p.limits.Time:
		p.overrun = p.tooSlow()
	default:
		return false
	}
	for i, e := range slices.Backward(p.running) { // A state's outermost entry decides.
		late := e.counted > p.limits.Time/2
		if p.steps < 0 {
			late = e.steps < p.limits.Steps/2
		}
		e.state.halted, e.state.spared = p.overrun, i > 0 && late
		e.state.arm()
	}
	return true
}

func (p *Pool) tooSlow() string { return fmt.Sprintf("%s: it took over %v", Overrun, p.limits.Time) }

// check raises if the entry is past a limit. level is where the script's own line is.
//
// The error passes for a memory error, for which Lua runs no xpcall handler: in
// an error from a hook, it would run the handler with hooks off. No script can
// see the pretence, since each later instruction raises again.
func (s *State) check(level int) {
	if !s.pool.exhausted() {
		return
	}
	if s.haltedAt == "" {
		s.haltedAt = s.position(level)
	}
	s.raiseMemory()
}

// Charge takes steps from the budget, inside a Func.
func (s *State) Charge(steps int64) {
	s.pool.steps = max(s.pool.steps-steps, -1)
	if s.pool.steps < 0 {
		s.check(1)
	}
}

// Wait runs a call to the host that may take a while, inside a Func.
func (s *State) Wait(call func()) {
	s.pool.sample(0)
	s.check(1)
	call()
	s.pool.sample(diskWait)
}
