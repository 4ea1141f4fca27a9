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
		t.Repeat(map[string]func(*rapid.T){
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
			"take": func(t *rapid.T) {
				want := len(waiting) > 0
				batch, waiting = append(batch, waiting...), nil
				if got := q.Take(); got != want {
					t.Fatalf("Take = %v, want %v", got, want)
				}
			},
			"next": func(t *rapid.T) {
				got, ok := q.Next()
				if ok != (len(batch) > 0) || ok && got != batch[0] {
					t.Fatalf("Next = %d, %v with batch %v", got, ok, batch)
				}
				batch = batch[min(1, len(batch)):]
			},
			"purge": func(*rapid.T) {
				odd := func(n int) bool { return n%2 == 1 }
				q.Purge(odd)
				waiting, batch = slices.DeleteFunc(waiting, odd), slices.DeleteFunc(batch, odd)
			},
			"": func(t *rapid.T) {
				if q.Len() != len(waiting) || q.Empty() != (len(waiting) == 0) || q.Lost() != lost {
					t.Fatalf("Len %d, Empty %v, Lost %d; want %v waiting, %d lost", q.Len(), q.Empty(), q.Lost(), waiting, lost)
				}
			},
		})
	})
}

func TestSteadyQueueDoesNotAllocate(t *testing.T) {
	q := New[int](8, DropOldest)
	frame := func() {
		for i := range 11 {
			q.Push(i)
		}
		for more := q.Take(); more; {
			_, more = q.Next()
		}
	}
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
