package cabi_test

import (
	"errors"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"abikit/sdk/go/cabi"
)

// churn reuses whatever memory the collector can free.
func churn() {
	for range 3 {
		runtime.GC()
		for i := range 10_000 {
			var arena cabi.Arena
			arena.String(strconv.Itoa(i))
			new(cabi.Keeper).String("????")
		}
	}
}

func TestKeptValuesOutlastTheCall(t *testing.T) {
	link := cabi.NewLink(new(goBridge), cabi.Version{})
	defer runtime.KeepAlive(link)
	scratch := cabi.Borrow()
	kept := scratch.Keeping(link.ForPlugin())
	constant, writable := []int16{1, 2, 3}, []int16{4, 5}
	text, texts, copied, shared := kept.String("text"), kept.Strings([]string{"a", "b"}), cabi.LendConst(kept, constant), cabi.Lend(kept, writable)
	scratch.Return()
	constant[0], writable[0] = 7, 7
	churn()
	if cabi.String(text) != "text" || !slices.Equal(cabi.Strings(texts, 2), []string{"a", "b"}) {
		t.Errorf("the strings are now %q and %q", cabi.String(text), cabi.Strings(texts, 2))
	}
	if got := slices.Concat(cabi.View[int16](copied, 3), cabi.View[int16](shared, 2)); !slices.Equal(got, []int16{1, 2, 3, 7, 5}) {
		t.Errorf("got %v, want a copy of the constant slice and the writable one itself", got)
	}
	if again := link.ForPlugin().Arena().Strings([]string{"a", "b"}); again != texts {
		t.Error("an equal value got a second copy")
	}
}

func TestNextCallIsByThreadAndMember(t *testing.T) {
	bridge := new(goBridge)
	link := cabi.NewLink(bridge, cabi.Version{})
	defer runtime.KeepAlive(link)
	threads := uintptr(cabi.ForProcess().String("two threads"))
	bridge.thread = threads
	mine := link.UntilNextCall("t.name").String("mine")
	for i := range 5 {
		bridge.thread = threads
		link.UntilNextCall("t.other").String(strconv.Itoa(i))
		bridge.thread = threads + 1
		link.UntilNextCall("t.name").String(strconv.Itoa(i))
	}
	churn()
	bridge.thread = threads
	for range 5 {
		if again := link.UntilNextCall("t.name").String("mine"); again != mine || cabi.String(mine) != "mine" {
			t.Fatalf("an unchanged value moved, or became %q", cabi.String(mine))
		}
	}
}

func TestLengthsMustAgree(t *testing.T) {
	link := cabi.NewLink(new(goBridge), cabi.Version{})
	fn, _ := link.Bridge.Export(cabi.Shape{}, 0, func(*cabi.Args) cabi.Word { return 0 })
	for _, c := range []struct {
		lengths []int
		want    int
		err     error
	}{
		{[]int{3, 3}, 3, nil}, {[]int{8, -1}, 8, nil}, {[]int{-1, -1}, 0, nil},
		{[]int{3, 2}, 2, cabi.ErrLength}, {[]int{9}, 8, cabi.ErrLength},
	} {
		var arena cabi.Arena
		n := arena.Keeping(link.ForPlugin()).Length(8, c.lengths...)
		if _, err := link.Call(fn, cabi.Shape{}, &arena); n != c.want || !errors.Is(err, c.err) {
			t.Errorf("%v: got %d, %v; want %d, %v", c.lengths, n, err, c.want, c.err)
		}
	}
}
