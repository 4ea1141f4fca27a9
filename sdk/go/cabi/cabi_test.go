package cabi_test

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"abikit/sdk/go/cabi"
)

// goBridge runs exported handlers directly, with no C in between.
type goBridge struct {
	cabi.Arena
	handlers []cabi.Handler
	retired  int
	thread   uintptr
}

func (b *goBridge) Call(fn cabi.Func, _ cabi.Shape, args *cabi.Args) (cabi.Word, error) {
	return b.handlers[fn-1](args), nil
}

func (b *goBridge) Export(_ cabi.Shape, _ cabi.Word, h cabi.Handler) (cabi.Func, error) {
	b.handlers = append(b.handlers, h)
	return cabi.Func(len(b.handlers)), nil
}

func (b *goBridge) Find(cabi.Func, string) cabi.Func { return 0 }

func (b *goBridge) Retire(cabi.Func) { b.retired++ }
func (b *goBridge) Thread() uintptr  { return b.thread }

func TestStringsSurviveGrowthAndCollection(t *testing.T) {
	var arena cabi.Arena
	defer runtime.KeepAlive(&arena)
	want := []string{"", "a", strings.Repeat("b", 4095), strings.Repeat("c", 4096), strings.Repeat("d", 100_000)}
	p := arena.Strings(want)
	runtime.GC()
	if got := cabi.Strings(p, len(want)); !slices.Equal(got, want) {
		t.Error("the strings changed")
	}
	if end := cabi.View[cabi.Address](p, len(want)+1)[len(want)]; end != 0 {
		t.Errorf("the array ends in %#x, want NULL", end)
	}
}

func TestPutStringCutsAndReportsTheFullLength(t *testing.T) {
	for capacity, want := range []string{"######", "\x00#####", "a\x00####", "ab\x00###", "abc\x00##", "abc\x00##"} {
		var arena cabi.Arena
		buf := []byte("######")
		if n := cabi.PutString(cabi.Lend(&arena, buf), capacity, "abc"); n != 3 || string(buf) != want {
			t.Errorf("capacity %d: got %d, %q; want 3, %q", capacity, n, buf, want)
		}
	}
}

func TestSizeHandshake(t *testing.T) {
	var arena cabi.Arena
	defer runtime.KeepAlive(&arena)
	short := cabi.NewBuffer[uint32](&arena, 3)
	if short.PutString("abc") || short.Len() != 4 || !bytes.Equal(short.Contents(3), []byte{0, 0, 0}) {
		t.Errorf("a short buffer holds %q and asks for %d, want nothing and 4", short.Contents(3), short.Len())
	}
	exact := cabi.NewBuffer[uint32](&arena, 3)
	if !exact.Put([]byte("abc")) || string(exact.Contents(3)) != "abc" {
		t.Errorf("an exact buffer holds %q", exact.Contents(3))
	}
	if asking := cabi.NewBuffer[uint32](&arena, 0); asking.Data != 0 || !asking.Put(nil) {
		t.Error("an empty value does not fit a NULL buffer")
	}
}

func TestGate(t *testing.T) {
	core := cabi.Version{Major: 1, Minor: 10}
	for needs, want := range map[cabi.Version]string{
		{1, 0}: "<nil>", {1, 10}: "<nil>", {1, 11}: "update the core", {2, 0}: "another major", {0, 10}: "another major",
	} {
		if got := fmt.Sprint(core.Admit(needs)); !strings.Contains(got, want) {
			t.Errorf("%s on %s: got %s, want %s", needs, core, got, want)
		}
	}
	if got := cabi.Unpack(uint32(core.Pack(16)), 16); got != core || core.Pack(16) != 0x1000a {
		t.Errorf("%s packs to %#x and unpacks to %s", core, core.Pack(16), got)
	}
}

func TestClosuresRunUntilReleased(t *testing.T) {
	bridge := new(goBridge)
	link := cabi.NewLink(bridge, cabi.Version{})
	wrap := func(how cabi.Wrapping, result cabi.Word) cabi.Callback {
		cb, _ := link.Wrap(cabi.CallbackType{Context: 1, Refused: 99}, how, func(*cabi.Args) cabi.Word { return result })
		return cb
	}
	call := func(callbacks ...cabi.Callback) (results []cabi.Word) {
		for _, cb := range callbacks {
			w, _ := bridge.Call(cb.Func, cabi.Shape{}, &cabi.Args{1: cabi.Word(cb.Context)})
			results = append(results, w)
		}
		return results
	}
	kept, once, distinct := wrap(0, 1), wrap(cabi.Once, 2), wrap(cabi.Distinct, 3)
	if kept.Func != once.Func || kept.Func == distinct.Func {
		t.Errorf("functions %d, %d, %d: want only the last apart", kept.Func, once.Func, distinct.Func)
	}
	if got := call(kept, once, distinct, kept, once); !slices.Equal(got, []cabi.Word{1, 2, 3, 1, 99}) {
		t.Errorf("before release: %v", got)
	}
	link.Registered(7, kept)
	link.Unregistered(7)
	link.Release(distinct)
	link.Release(distinct)
	if got := call(kept, distinct); !slices.Equal(got, []cabi.Word{99, 99}) || bridge.retired != 1 {
		t.Errorf("after release: %v, with %d functions retired", got, bridge.retired)
	}
}

func TestTableCallsOnlyWhatIsThere(t *testing.T) {
	link := cabi.NewLink(new(goBridge), cabi.Version{})
	run := func(*cabi.Args) cabi.Word { return 5 }
	present, null, beyond := cabi.Slot{Offset: 8}, cabi.Slot{Name: "t.null", Offset: 16}, cabi.Slot{Name: "t.beyond", Offset: 24}
	p, _ := link.NewTable(32, []cabi.Thunk{{Slot: present, Run: run}, {Slot: beyond, Run: run}})
	table := cabi.Table{Link: link, Address: p, Size: 31}
	var arena cabi.Arena
	if w, err := table.Call(&present, &arena); w != 5 || err != nil {
		t.Errorf("got %d, %v", w, err)
	}
	_, err := table.Call(&beyond, &arena)
	if tooOld, ok := errors.AsType[*cabi.TooOldError](err); !ok || tooOld.Member != beyond.Name || !errors.Is(err, cabi.ErrAbsent) {
		t.Errorf("a slot past the end: got %v", err)
	}
	if _, err := table.Call(&null, &arena); err != cabi.NullSlotError(null.Name) || !errors.Is(err, cabi.ErrAbsent) {
		t.Errorf("a NULL slot: got %v", err)
	}
	if _, err := table.Call(&present, &arena, cabi.Word(arena.String("a\x00b"))); !errors.Is(err, cabi.ErrNUL) {
		t.Errorf("a string with a NUL: got %v", err)
	}
}

func TestWildPointerBecomesAnError(t *testing.T) {
	read := func() (s string, err error) {
		defer cabi.NewLink(new(goBridge), cabi.Version{}).Visit("t.name", &err).End()
		return cabi.String(0x7000_dead_0000), nil
	}
	if _, err := read(); !errors.As(err, new(cabi.MalformedError)) {
		t.Errorf("got %v", err)
	}
}

func TestWildPointerMayOnlyEndItsFunction(t *testing.T) {
	read := func() (s string) {
		defer cabi.ReturnOnWildPointer()()
		s = "before"
		return cabi.String(0x7000_dead_0000)
	}
	if got := read(); got != "before" {
		t.Errorf("got %q", got)
	}
}
