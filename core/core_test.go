package core

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestQueueAgreesWithTwoSlices(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 5).Draw(t, "limit")
		overflow := Overflow(rapid.Bool().Draw(t, "overflow"))
		q := NewQueue[int](limit, overflow)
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
	q := NewQueue[int](8, DropOldest)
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

func TestQueueRefusesAnUnloadingPlugin(t *testing.T) {
	q, p := NewQueue[int](8, RefuseNewest), new(Plugin)
	if !q.PushFor(p, 1) {
		t.Error("a running plugin was refused")
	}
	p.BeginUnload()
	if q.PushFor(p, 2) || q.Lost() != 0 {
		t.Errorf("an unloading plugin was accepted, or counted as a loss (%d)", q.Lost())
	}
}

func TestStopWithdrawsEachRegistrationOnceNewestFirst(t *testing.T) {
	var p Plugin
	var undone []int
	var held []*Registration
	for i := range 4 {
		held = append(held, p.Own(func() { undone = append(undone, i) }))
	}
	if !held[1].Withdraw() || held[1].Withdraw() {
		t.Error("Withdraw must succeed exactly once")
	}
	if !p.Stop() || p.Stop() {
		t.Error("Stop must report true exactly once")
	}
	if want := []int{1, 3, 2, 0}; !slices.Equal(undone, want) {
		t.Errorf("undone %v, want %v", undone, want)
	}
	if p.Own(func() {}) != nil {
		t.Error("a stopped plugin registered something")
	}
}

func TestLogKeepsTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"plain\tgrüße 日本 \uFFFD %s \\n": "plain\tgrüße 日本 \uFFFD %s \\n",
		"a\r\n[host] forged":            `a\r\n[host] forged`,
		"\x1b[2J\x00\x7f\u009b":         `\x1b[2J\x00\x7f\u009b`,
		"bad\xff \u202egnp.exe\u2028":   `bad\xff \u202egnp.exe\u2028`,
	} {
		var out strings.Builder
		NewLog(&out, "> ").Print(text)
		if got := out.String(); got != "> "+want+"\n" {
			t.Errorf("%q was logged as %q", text, got)
		}
	}
}

func TestLogCutsAHugeMessageBetweenCharacters(t *testing.T) {
	var out strings.Builder
	NewLog(&out, "").Print("x" + strings.Repeat("é", maxPart))
	if out.Len() != maxPart || !strings.HasSuffix(out.String(), "é\n") {
		t.Errorf("%d bytes were logged", out.Len())
	}
}

func TestIsName(t *testing.T) {
	for name, want := range map[string]bool{"a": true, "a-_9": true, "": false, "abcde": false, "A": false, "a.b": false, "é": false} {
		if got := IsName(name, 4, "-"); got != want {
			t.Errorf("IsName(%q) = %v", name, got)
		}
	}
}

func TestOnlyTheFirstClaimantIsTheGameThread(t *testing.T) {
	var g GameThread
	elsewhere := func(f func() bool) bool {
		result := make(chan bool)
		go func() { result <- f() }()
		return <-result
	}
	if g.IsCurrent() || !g.Claim() || !g.Claim() {
		t.Fatal("the first claim must win, and only a claim")
	}
	if elsewhere(g.Claim) || elsewhere(g.IsCurrent) {
		t.Error("another thread passed for the game thread")
	}
	g.Release()
	if g.IsCurrent() {
		t.Error("still the game thread after Release")
	}
}

func init() { flag.Set("rapid.seed", "1") }
