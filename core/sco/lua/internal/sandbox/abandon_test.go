package sandbox

import (
	"strings"
	"testing"
	"time"
)

// weakChain takes few steps, and leaves a table that takes many seconds to
// collect once weaken is called. In the order of their addresses, its links would be quick.
const weakChain = `
	local meta, links, random = {__mode = ''}, {}, math.random
	for i = 1, 4e4 do local j = random(i) links[i] = links[j] links[j] = {} end
	first, chain = links[1], setmetatable({}, meta)
	for i = 2, #links do chain[links[i - 1]] = links[i] end
	links = nil
	function weaken() meta.__mode = 'k' end
	function litter() local mb = ('x'):rep(1024):rep(1024) for i = 1, 1e4 do local _ = mb .. i end end`

// hurriedPool has ample time until hurry is called, so that no set-up is cut short.
func hurriedPool(t *testing.T, states int) (all []*State, hurry func()) {
	limits := testLimits
	limits.Memory, limits.TotalMemory = 32<<20, 40<<20
	p := NewPool(limits)
	for range states {
		all = append(all, newState(t, p))
	}
	return all, func() {
		p.limits.Time = 200 * time.Millisecond
		if err := p.makeWatchdog(); err != nil {
			t.Fatal(err)
		}
	}
}

func tookTooLong(err *Error) bool {
	return err != nil && err.Cause == RanOver && strings.HasSuffix(err.Message, "it took over 200ms")
}

func TestWorkWithoutHooksIsAbandoned(t *testing.T) {
	// These keys spread over 2^17 slots, and all share one of 2^18.
	const colliding = `t = {} for i = 1, 1 << 17 do t[i * ((1 << 18) - 1)] = true end`
	for _, c := range []struct{ setUp, source string }{
		{weakChain, `weaken() litter()`},
		{weakChain, `weaken() while true do pcall(litter) end`},
		{weakChain, `weaken() string.gsub('x', '.', function() pcall(string.gsub, 'x', '.', litter) end)`},
		{weakChain + ` big = ('x'):rep(1024):rep(1024)`, `weaken() for i = 1, 1e5 do big:gsub('^x', 'y') end`},
		{weakChain, `weaken() error(setmetatable({}, {__tostring = litter}))`},
		{colliding, `t[-1] = true`},
	} {
		states, hurry := hurriedPool(t, 2)
		s, other := states[0], states[1]
		mustRun(t, s, c.setUp)
		hurry()
		if err := run(t, s, c.source); !tookTooLong(err) || !s.abandoned {
			t.Errorf("%s: got %v", c.source, err)
		}
		if err := run(t, s, ``); !tookTooLong(err) {
			t.Errorf("%s: the next entry got %v", c.source, err)
		}
		mustRun(t, other, `assert(#('x'):rep(3) == 3)`)
	}
}

func TestAbandoningStopsTheWholeEntry(t *testing.T) {
	states, hurry := hurriedPool(t, 2)
	a, b := states[0], states[1]
	link := func(from, to *State, source string) {
		from.PushFunc(func() int {
			if err := run(t, to, source); !tookTooLong(err) {
				t.Errorf("%s: got %v", source, err)
			}
			from.PushNil()
			return 1
		})
		from.SetGlobal("invoke")
	}
	link(a, b, `pcall(invoke)`)
	link(b, a, `weaken() litter()`)
	mustRun(t, a, weakChain)
	hurry()
	// The whole entry is overdue, so b is stopped by its hook or, if that comes first, the watchdog.
	if err := run(t, a, `pcall(invoke) error('ran on')`); !tookTooLong(err) || !a.abandoned || b.halted == "" {
		t.Errorf("got %v, with a abandoned: %t, and b halted by %q", err, a.abandoned, b.halted)
	}
}

func TestStateThatCannotBeCollectedGivesWay(t *testing.T) {
	states, hurry := hurriedPool(t, 2)
	hog, innocent := states[0], states[1]
	mustRun(t, hog, weakChain+` kept = ('x'):rep(1024):rep(8192)`)
	mustRun(t, hog, `weaken()`)
	hurry()
	innocent.pool.limits.Time = time.Minute
	mustRun(t, innocent, megabyte+`kept = {} for i = 1, 28 do kept[i] = mb .. i end`)
	if err := run(t, hog, ``); err == nil || err.Cause != RanOver || hog.memory.granted != 0 {
		t.Errorf("got %v, with %d bytes held", err, hog.memory.granted)
	}
}
