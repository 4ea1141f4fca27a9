package core

import (
	"errors"
	"slices"
	"testing"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

func newRuntime(t *testing.T) *Runtime {
	r, err := New(Config{OnEvent: func(Event) {}})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// load loads Go code that has no entry points but steps.
func load(t *testing.T, r *Runtime, steps Steps) *Plugin {
	steps.Serve = func(*native.Module) error { return nil }
	p, err := r.Load(&Build{Name: "a", Prepare: func(*Plugin) (Steps, error) { return steps, nil }}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestHandles(t *testing.T) {
	var handles, others Handles[int]
	if err := errors.Join(handles.Reserve(), others.Reserve()); err != nil {
		t.Fatal(err)
	}
	r, self, remains := newRuntime(t), new(1), new(2)
	seen := map[cabi.Address]bool{}
	p := load(t, r, Steps{})
	for range 3 * pageLen {
		p.Unload()
		p = load(t, r, Steps{})
		if err := handles.Issue(p, self, remains); err != nil || seen[p.Self] {
			t.Fatalf("%#x was issued twice, or: %v", p.Self, err)
		}
		seen[p.Self] = true
	}
	live, dead := p.Self, p.Self-8
	if handles.Live(live) != self || handles.LiveOrRemains(live) != self || handles.Plugin(live) != p {
		t.Error("a live handle does not find its plugin")
	}
	if handles.Live(dead) != nil || handles.Plugin(dead) != nil || handles.LiveOrRemains(dead) != remains || cabi.Load[uint64](dead) != 0 {
		t.Error("a dead handle is not readable, refused, and left with its remains")
	}
	others.Issue(p, self, nil)
	for _, at := range []cabi.Address{0, 1, live + 1, live + 8, handles.base - 8, handles.base + maxHandles<<handleShift, p.Self, ^cabi.Address(0)} {
		if handles.Live(at) != nil || handles.LiveOrRemains(at) != nil {
			t.Errorf("%#x passes for a handle", at)
		}
	}
}

func TestUnloadWithdrawsEachRegistrationOnceNewestFirst(t *testing.T) {
	p := load(t, newRuntime(t), Steps{})
	var undone []int
	var held []Registration
	for i := range 4 {
		held = append(held, p.Own(func() { undone = append(undone, i) }))
	}
	if !p.Withdraw(held[1]) || p.Withdraw(held[1]) {
		t.Error("Withdraw must succeed exactly once")
	}
	if p.Unload() != nil || p.Unload() != cabi.ErrStopped {
		t.Error("Unload must succeed exactly once")
	}
	if want := []int{1, 3, 2, 0}; !slices.Equal(undone, want) {
		t.Errorf("undone %v, want %v", undone, want)
	}
	if p.Own(func() {}) != 0 {
		t.Error("a stopped plugin registered something")
	}
}

func TestOnlyTheFirstClaimantIsTheGameThread(t *testing.T) {
	g := newRuntime(t)
	elsewhere := func(f func() bool) bool {
		result := make(chan bool)
		go func() { result <- f() }()
		return <-result
	}
	if g.OnThread() || !g.ClaimThread() || !g.ClaimThread() {
		t.Fatal("the first claim must win, and only a claim")
	}
	if elsewhere(g.ClaimThread) || elsewhere(g.OnThread) {
		t.Error("another thread passed for the game thread")
	}
	g.ReleaseThread()
	if g.OnThread() {
		t.Error("still the game thread after Release")
	}
}
