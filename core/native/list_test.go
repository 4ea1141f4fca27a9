//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native_test

import (
	"slices"
	"sync"
	"testing"
	"time"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// script is a list whose entries log their names and then do what the test says.
type script struct {
	native.List[string]
	host    *native.Module
	entries map[string]*native.Entry[string]
	log     []string
}

func newScript(t *testing.T) *script {
	return &script{host: hostModule(t), entries: map[string]*native.Entry[string]{}}
}

func (s *script) add(name string, then func()) {
	s.entries[name] = s.Add(cabi.Func(export(s.host, func(cabi.Word) cabi.Word {
		s.log = append(s.log, name)
		if then != nil {
			then()
		}
		return 0
	})), 0, name)
}

func (s *script) dispatch() {
	s.Dispatch(ints(1), &cabi.Args{}, 0, func(name string, f *native.Fault) {
		s.log = append(s.log, name+" faulted in "+nameOf(f.Image))
	})
}

func (s *script) want(t *testing.T, want ...string) {
	t.Helper()
	s.log = nil
	s.dispatch()
	if !slices.Equal(s.log, want) {
		t.Errorf("got %q, want %q", s.log, want)
	}
}

func noFault[T any](_ T, f *native.Fault) { panic(f) }

func TestDispatchGivesEachEntryItsContext(t *testing.T) {
	l, counters := calls(t), hostModule(t).Alloc(16)
	var first, last native.List[int]
	for _, counter := range []cabi.Address{counters, counters + 8, counters + 8} {
		first.Add(l.fn("count"), cabi.Word(counter), 0)
		last.Add(l.fn("count_last"), cabi.Word(counter), 0)
	}
	dispatch := func() {
		first.Dispatch(ints(2), &cabi.Args{1: 1000}, 0, noFault)
		last.Dispatch(cabi.Shape{Params: 10, Floats: 1}, &cabi.Args{double(100), 1, 2, 3, 4, 5, 6, 7, 8}, 9, noFault)
	}
	dispatch()
	first.Dispatch(ints(2), &cabi.Args{cabi.Word(counters), 1}, -1, noFault)
	if got, want := cabi.Load[[2]int64](counters), [2]int64{1136 + 3, 2 * 1136}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if n := testing.AllocsPerRun(100, dispatch); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestEditsDuringADispatch(t *testing.T) {
	s := newScript(t)
	s.add("a", func() {
		for _, name := range []string{"a", "b", "d"} { // enough to make the list move
			s.Remove(s.entries[name])
		}
		s.add("late", nil)
		s.Remove(s.entries["e"])
	})
	for _, name := range []string{"b", "c", "d", "e"} {
		s.add(name, nil)
	}
	s.want(t, "a", "c")
	s.want(t, "c", "late")
	if left := slices.Collect(s.All()); s.Len() != 2 || len(left) != 2 || s.Remove(s.entries["b"]) {
		t.Errorf("%d entries are left, of which All yields %d", s.Len(), len(left))
	}
}

func TestRemovalFromAnotherThreadTakesEffectAtOnce(t *testing.T) {
	s := newScript(t)
	s.add("a", func() {
		var wg sync.WaitGroup
		wg.Go(func() { s.Remove(s.entries["b"]) })
		wg.Wait()
	})
	s.add("b", nil)
	s.want(t, "a")
}

func TestNestedDispatchAndRunning(t *testing.T) {
	s := newScript(t)
	nested := false
	s.add("a", func() {
		nested = !nested
		if nested {
			s.dispatch()
		}
	})
	s.add("b", func() { s.log = slices.AppendSeq(append(s.log, "in"), s.Running()) })
	s.want(t, "a", "a", "b", "in", "b", "a", "b", "in", "b")
	if running := slices.Collect(s.Running()); running != nil {
		t.Errorf("%q run outside a dispatch", running)
	}
}

func TestDispatchResumesAfterAFault(t *testing.T) {
	s, l := newScript(t), faults(t)
	s.Add(l.fn("write_wild"), 0, "first")
	s.add("a", nil)
	s.Add(cabi.Func(export(module(t, "builtin"), explode)), 0, "middle")
	s.Remove(s.Add(l.fn("write_wild"), 0, "removed"))
	s.add("b", nil)
	s.Add(l.fn("call_abort"), 0, "last")
	want := []string{"first faulted in faulty", "a", "middle faulted in builtin", "b", "last faulted in faulty"}
	s.want(t, want...)

	var timed []string
	s.Profile(func(name string, _ time.Duration) { timed = append(timed, name) })
	s.want(t, want...)
	s.Profile(nil)
	s.want(t, want...)
	if !slices.Equal(timed, []string{"a", "b"}) {
		t.Errorf("timed %q", timed)
	}
}

func TestDispatchWhileOthersEdit(t *testing.T) {
	l, counters := calls(t), hostModule(t).Alloc(16)
	count := l.fn("count")
	var list native.List[int]
	list.Add(count, cabi.Word(counters), 0)
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			for range 2000 {
				list.Remove(list.Add(count, cabi.Word(counters+8), 0))
			}
		})
	}
	for range 5000 {
		list.Dispatch(ints(2), &cabi.Args{1: 1}, 0, noFault)
	}
	wg.Wait()
	if got := cabi.Load[int64](counters); got != 5000 || list.Len() != 1 {
		t.Errorf("the steady entry ran %d times, and %d entries are left", got, list.Len())
	}
}
