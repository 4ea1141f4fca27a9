package queue

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"abikit/core"
)

func TestQueueAgreesWithTwoSlices(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 5).Draw(t, "limit")
		overflow := Overflow(rapid.Bool().Draw(t, "overflow"))
		q := New[int](limit, overflow)
		var waiting, batch []int
		var lost uint64
		serial := 0
		var steps map[string]func(*rapid.T)
		steps = map[string]func(*rapid.T){
			"push": func(t *rapid.T) {
				serial++
				want := len(waiting) < limit || overflow == DropOldest
				if len(waiting) == limit {
					lost++
				}
				if want {
					waiting = append(waiting, serial)
					waiting = waiting[max(0, len(waiting)-limit):]
				}
				if got := q.Push(serial); got != want {
					t.Fatalf("Push = %v, want %v", got, want)
				}
			},
			"frame": func(t *rapid.T) {
				batch, waiting = waiting, nil
				q.Take()
				q.Drain(func(got int) {
					if len(batch) == 0 || got != batch[0] {
						t.Fatalf("got %d with batch %v", got, batch)
					}
					batch = batch[1:]
					if step := rapid.SampledFrom([]string{"push", "purge", ""}).Draw(t, "callback"); step != "" {
						steps[step](t)
					}
				})
				if len(batch) > 0 {
					t.Fatalf("%v were not drained", batch)
				}
			},
			"purge": func(*rapid.T) {
				odd := func(n int) bool { return n%2 == 1 }
				q.Purge(odd)
				waiting, batch = slices.DeleteFunc(waiting, odd), slices.DeleteFunc(batch, odd)
			},
			"": func(t *rapid.T) {
				if q.Empty() != (len(waiting) == 0) || q.Lost() != lost {
					t.Fatalf("Empty %v, Lost %d; want %v waiting, %d lost", q.Empty(), q.Lost(), waiting, lost)
				}
			},
		}
		t.Repeat(steps)
	})
}

func TestSteadyQueueDoesNotAllocate(t *testing.T) {
	q := New[int](8, DropOldest)
	frame := func() {
		for i := range 11 {
			q.Push(i)
		}
		q.Take()
		q.Drain(func(int) {})
	}
	frame()
	frame()
	if n := testing.AllocsPerRun(10, frame); n != 0 {
		t.Errorf("%v allocations a frame", n)
	}
}

func TestQueueRefusesAPluginThatIsNotRunning(t *testing.T) {
	if q := New[int](8, RefuseNewest); q.PushFor(new(core.Plugin), 1) || q.Lost() != 0 {
		t.Errorf("a stopped plugin was accepted, or counted as a loss (%d)", q.Lost())
	}
}

func init() { flag.Set("rapid.seed", "1") }
