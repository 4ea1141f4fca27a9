//go:build (linux && (amd64 || arm64)) || (windows && amd64)

package native_test

import (
	"math"
	"runtime"
	"sync"
	"testing"
	"time"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

const sumOfSquaresTo16 = 1496

// floatParams gives the shapes of the fixture's weigh_ and send_ functions.
var floatParams = map[string]uint16{"ints": 0, "doubles": 0xFFFF, "mixed": 0b1001_0010_0001_1010}

func TestSixteenArgumentsTravelBothWays(t *testing.T) {
	l, m := calls(t), hostModule(t)
	for name, floats := range floatParams {
		shape := cabi.Shape{Params: 16, Floats: floats, FloatResult: true}
		var args cabi.Args
		for i := range args {
			args[i] = cabi.Word(i + 1)
			if floats>>i&1 != 0 {
				args[i] = double(float64(i + 1))
			}
		}
		if got := must(native.Call(l.fn("weigh_"+name), shape, &args)); got != double(sumOfSquaresTo16) {
			t.Errorf("%s to C: got %v", name, math.Float64frombits(uint64(got)))
		}

		var received cabi.Args
		fn := must(m.Export(shape, 0, func(args *cabi.Args) cabi.Word { received = *args; return double(2.5) }))
		got := must(native.Call(l.fn("send_"+name), cabi.Shape{Params: 1, FloatResult: true}, &cabi.Args{cabi.Word(fn)}))
		if received != args || got != double(2.5) {
			t.Errorf("%s from C: got %x and result %x", name, received, got)
		}
	}
}

func TestFloatIsInTheLowBits(t *testing.T) {
	shape := cabi.Shape{Params: 1, Floats: 1, FloatResult: true}
	got := must(native.Call(calls(t).fn("halve"), shape, &cabi.Args{cabi.Word(math.Float32bits(3))}))
	if half := math.Float32frombits(uint32(got)); half != 1.5 {
		t.Errorf("got %v, want 1.5", half)
	}
}

func TestCallbackKeepsItsCallersRegisters(t *testing.T) {
	churn := export(hostModule(t), func(cabi.Word) cabi.Word { runtime.GC(); return 0 })
	got := must(native.Call(calls(t).fn("hold_registers"), cabi.Shape{Params: 2, FloatResult: true}, &cabi.Args{churn, 1}))
	if got != double(sumOfSquaresTo16) {
		t.Errorf("got %v", math.Float64frombits(uint64(got)))
	}
}

func TestCallsNestWhileTheGoStackMoves(t *testing.T) {
	l := calls(t)
	var down cabi.Word
	down = export(hostModule(t), func(n cabi.Word) cabi.Word {
		if n == 0 {
			runtime.GC()
			return 0
		}
		return n + must(l.call("apply", down, n-1))
	})
	if got := must(l.call("apply", down, 300)); got != 300*301/2 {
		t.Errorf("got %d", got)
	}
}

func TestCallsFromManyGoroutinesAndThreads(t *testing.T) {
	l := calls(t)
	add := l.fn("add")
	back := export(hostModule(t), func(n cabi.Word) cabi.Word { return must(call(add, n, 1)) })
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if got := must(l.call("repeat_on_threads", back, 500, 4)); got != 4*500*501/2 {
				t.Errorf("got %d", got)
			}
		})
	}
	wg.Wait()
}

// Under the race detector, this checks that a thread's own state is not taken for shared.
func TestGoroutinesTakeTurnsOnOneThread(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	fn := cabi.Func(export(module(t, "builtin"), identity))
	var callers sync.WaitGroup
	for n := range cabi.Word(50) {
		callers.Go(func() {
			got, err := native.Call(fn, ints(1), &cabi.Args{n})
			if got != n || err != nil {
				t.Errorf("call %d gave %d, %v", n, got, err)
			}
		})
	}
	callers.Wait()
}

func TestEndedThreadsGiveTheirGoroutinesBack(t *testing.T) {
	l, back := calls(t), export(hostModule(t), identity)
	must(l.call("repeat_on_threads", back, 1, 8))
	before, _ := runtime.ThreadCreateProfile(nil)
	for range 200 {
		must(l.call("repeat_on_threads", back, 1, 1))
	}
	if after, _ := runtime.ThreadCreateProfile(nil); after > before+20 {
		t.Errorf("200 threads, one at a time, grew the runtime's from %d to %d", before, after)
	}
}

func TestCurrentThread(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	l := calls(t)
	which := export(hostModule(t), func(cabi.Word) cabi.Word { return cabi.Word(native.CurrentThread()) })
	here := cabi.Word(native.CurrentThread())
	if got := must(l.call("apply", which, 0)); got != here {
		t.Errorf("a callback ran on %#x, want %#x", got, here)
	}
	if got := must(l.call("repeat_on_threads", which, 1, 1)); got == here || got == 0 {
		t.Errorf("a plugin's thread is %#x, and so is this one", got)
	}
}

func TestCallsDoNotAllocate(t *testing.T) {
	l, m := calls(t), hostModule(t)
	apply, back := l.fn("apply"), export(m, identity)
	send := l.fn("send_doubles")
	doubles := cabi.Word(must(m.Export(cabi.Shape{Params: 16, Floats: 0xFFFF}, 0, func(*cabi.Args) cabi.Word { return 0 })))
	if n := testing.AllocsPerRun(100, func() { call(apply, back, 1); call(cabi.Func(back), 1); call(send, doubles) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// There are more threads here than a module's counters have lanes.
func TestShutWaitsForNothingAndBusySeesEveryCall(t *testing.T) {
	const threads = 40
	apply, m := calls(t).fn("apply"), hostModule(t)
	arrived, leave := make(chan bool), make(chan bool)
	wait := export(hostModule(t), func(cabi.Word) cabi.Word { arrived <- true; <-leave; return 0 })
	var callers sync.WaitGroup
	for range threads {
		callers.Go(func() { must(m.Call(apply, ints(2), &cabi.Args{wait})) })
		<-arrived
	}
	m.Shut()
	for _, fn := range []cabi.Func{apply, cabi.Func(wait)} {
		if _, err := m.Call(fn, ints(2), &cabi.Args{wait}); err != cabi.ErrStopped {
			t.Errorf("a call after Shut gave %v", err)
		}
	}
	for left := range threads {
		if !m.Busy() {
			t.Errorf("not busy with %d calls in progress", threads-left)
		}
		leave <- true
	}
	if callers.Wait(); m.Busy() {
		t.Error("busy with no call in progress")
	}
}

func TestThunksAreManyAndRecycled(t *testing.T) {
	l := calls(t)
	distinct := map[cabi.Word]bool{}
	for range 4 {
		m := module(t, "many")
		var last cabi.Word
		for i := range 20_000 {
			last = export(m, func(cabi.Word) cabi.Word { return cabi.Word(i) })
			distinct[last] = true
		}
		if got := must(l.call("apply", last, 0)); got != 19_999 || native.ImageAt(cabi.Func(last)) != m {
			t.Fatalf("the last thunk returned %d", got)
		}
		m.Close()
		if got := must(l.call("apply", last, 0)); got != 0 {
			t.Fatalf("a retired thunk returned %d", got)
		}
	}
	if len(distinct) > 45_000 {
		t.Errorf("four rounds of 20,000 used %d addresses", len(distinct))
	}
}

func TestMemory(t *testing.T) {
	m := module(t, "memory")
	p := m.Alloc(64)
	if p%16 != 0 || cabi.Load[[64]byte](p) != [64]byte{} {
		t.Errorf("Alloc gave %#x holding %v", p, cabi.Load[[64]byte](p))
	}
	m.Free(p)
	m.Free(p) // The C library would abort.

	const size = 256 << 20
	if zeros := must(native.ReserveZeros(size)); cabi.Load[uint64](zeros+size-8) != 0 {
		t.Error("the reserved range is not zero")
	}

	l, fenced := faults(t), must(native.AllocFenced(24))
	cabi.Store[byte](fenced+23, 7)
	if got := must(l.call("read_at", cabi.Word(fenced+23))); uint8(got) != 7 {
		t.Errorf("the last byte is %d", got)
	}
	_, err := l.call("read_at", cabi.Word(fenced+24))
	if f := wantFault(t, err, native.Crash, l.Library); f.Address != fenced+24 {
		t.Errorf("the fault is at %#x, want %#x", f.Address, fenced+24)
	}
}

func TestMonotonicCountsSeconds(t *testing.T) {
	outer := time.Now()
	start := native.Monotonic()
	time.Sleep(20 * time.Millisecond)
	if got := native.Monotonic() - start; got < 0.001 || got > time.Since(outer).Seconds()+1e-6 {
		t.Errorf("20 ms took %v s", got)
	}
}
