package sandbox

import (
	"abikit/core/native/interp"
	"abikit/sdk/go/cabi"
)

// memory is a state's account. Small blocks come straight from the allowance,
// and Go hears only when that runs out or a block is large.
type memory struct {
	*interp.Allowance
	granted int64 // in use, or left in the allowance

	mustGrant bool  // Go is the one asking, and cannot take no for an answer
	overdrawn bool  // it was given memory past a cap, and has to be audited
	dirty     bool  // the state has run since it was last collected
	weight    int64 // the most bytes or slots that one of its values may have
}

const (
	largeBlock = 64 << 10
	refill     = 256 << 10
	slotSize   = 16 // of a table or the stack

	// outOfMemory is Lua's own message, by which lua_error knows a memory error.
	outOfMemory = "not enough memory"
)

func (m *memory) used() int64 { return m.granted - m.Left }

// onAsk is the lua_Alloc for what the allowance does not cover. For a new
// block, oldSize is the type of the object that it is for, or 0.
func (s *State) onAsk(block cabi.Address, oldSize, newSize int64) cabi.Address {
	m, kind := &s.memory, Nil
	if block == 0 {
		kind, oldSize = Type(oldSize), 0
	}
	if newSize < 0 {
		return 0
	}
	growth := newSize - oldSize
	room := s.room(growth)
	stride := s.stride
	if growth > max(room, 0) {
		// Refused an object, Lua collects and asks again. But lauxlib's buffers
		// do not, and they look like any other block: to fail them would be to
		// count garbage. So such a block may overdraw until the next instruction.
		overdraft := s.pool.limits.Memory / 2
		if !m.mustGrant && (kind != Nil || newSize > overdraft || growth > room+overdraft) {
			s.watchClock()
			return 0
		}
		m.overdrawn, stride = true, 0
	}
	block, err := m.Grant(block, newSize)
	if err != nil {
		s.broken = true
		panic(err)
	}
	if block == 0 {
		return 0
	}
	used := m.used() + growth
	m.Left = max(0, min(refill, room-growth))
	m.granted = used + m.Left

	weight := newSize
	if kind != String {
		weight /= slotSize
	}
	if weight > m.weight && weight >= largeBlock {
		m.weight, stride = weight, 0
	}
	if stride == 0 && s.l != 0 {
		s.arm()
	}
	s.watchClock()
	return block
}

// watchClock lets the allocator notice the time that collections and copies take.
func (s *State) watchClock() {
	if len(s.pool.running) > 0 {
		s.pool.sample(0)
		s.pool.exhausted()
	}
}

// room returns how much more the state may use. If the pool has less than need,
// it first takes back what the other states hold without using it.
func (s *State) room(need int64) int64 {
	p := s.pool
	own := p.limits.Memory - s.memory.used()
	shared := p.limits.TotalMemory - s.memory.used()
	for _, other := range p.states {
		if other != s {
			shared -= other.memory.granted
		}
	}
	for _, other := range p.states {
		if shared >= min(need, own) {
			break
		}
		s.watchClock()
		if other != s && s.halted == "" {
			shared += other.reclaim()
		}
	}
	return min(own, shared)
}

// reclaim collects a state that is idle or waiting inside a Func, empties its
// allowance, and returns what that frees.
func (s *State) reclaim() int64 {
	m := &s.memory
	if m.dirty && !s.broken {
		// It has a watch of its own, to be abandoned for no one's slowness but its own.
		s.pool.watchdog.Watch(func() { s.whileWhole(s.collect) })
		m.dirty = s.Running()
	}
	if s.abandoned && !s.Running() {
		held := m.granted
		s.free()
		return held
	}
	freed := m.Left
	m.granted, m.Left = m.used(), 0
	return freed
}

func (s *State) collect() { s.cross(lib.gc, s.l, gcCollect) }

// Settle raises a memory error if the state was let past a cap and is still
// there once its garbage is gone. A Func that pushes without bound calls it as it goes.
func (s *State) Settle() {
	if s.memory.overdrawn {
		s.audit()
	}
}

func (s *State) audit() {
	m := &s.memory
	s.collect()
	room := s.room(0)
	m.granted, m.Left, m.overdrawn = m.used(), 0, false
	s.arm()
	if room < 0 {
		s.raiseMemory()
	}
}

func (s *State) raiseMemory() {
	s.PushRef(s.refs.outOfMemory)
	s.rethrow()
}
