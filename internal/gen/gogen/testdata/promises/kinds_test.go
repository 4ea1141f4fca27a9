package all

import (
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"abikit/core"
	"abikit/core/bind"
	"abikit/core/native"
	"abikit/sdk/go/cabi"

	"example/kinds/api"
	"example/kinds/hostapi"
)

type kinds struct {
	*hostapi.Loaded
	peer   *api.Peer
	fn     api.Fn
	end    api.EndFn
	faults []*native.Fault
}

func (*kinds) Dot(xs, ys []float32) (sum float32) {
	for i := range xs {
		sum += xs[i] * ys[i]
	}
	return sum
}

func (k *kinds) Watch(fn api.Fn, end api.EndFn) { k.fn, k.end = fn, end }

func (*kinds) Pass(event api.AnyEvent) api.AnyEvent { return event }

func (*kinds) Split(text string) api.Pair { return api.Pair{A: 1, B: int64(text[0])} }

func (*kinds) Paint(w, h int32) []uint8 { return []uint8{1, 2, 3, 4} }

func (*kinds) Turn(grid api.Grid) api.Grid {
	slices.Reverse(grid.Cells[:])
	return grid
}

func (k *kinds) load() (err error) {
	host := must(hostapi.NewHost(bind.Config[plugin]{OnEvent: func(e core.Event) {
		if e.Fault != nil {
			k.faults = append(k.faults, e.Fault)
		}
	}}))
	k.Loaded, err = hostapi.Load(host, must(hostapi.NewHostTable(host, k)), "PATH", new(plugin))
	return err
}

func start(t *testing.T) *kinds {
	k := new(kinds)
	if err := k.load(); err != nil {
		t.Fatal(err) // a number is the line on which the plugin saw a wrong answer
	}
	k.peer = must(k.Entries.PeerAt(k.Link, false))
	return k
}

func TestArraysShareALength(t *testing.T) {
	k := start(t)
	if sum, err := k.peer.Dot([]float32{1, 2}, []float32{3, 4}); sum != 11 || err != nil {
		t.Errorf("got %v, %v", sum, err)
	}
	for _, lengths := range [][2]int{{2, 1}, {0, 1}, {9, 9}} {
		if _, err := k.peer.Dot(make([]float32, lengths[0]), make([]float32, lengths[1])); !errors.Is(err, cabi.ErrLength) {
			t.Errorf("%v: got %v", lengths, err)
		}
	}
	if err := k.peer.Keep("", make([]int16, 256), make([]float32, 256), &api.Lamp{}); !errors.Is(err, cabi.ErrLength) {
		t.Errorf("more than a uint8_t can count: got %v", err)
	}
	if text, err := k.peer.Word(); text != "a long " || err != nil {
		t.Errorf("a buffer that may not grow: got %q, %v", text, err)
	}
}

func TestNilIsRefusedBeforeTheCall(t *testing.T) {
	k := start(t)
	for want, err := range map[cabi.MalformedError]error{
		"kinds_peer.keep: lamp is NULL": k.peer.Keep("", nil, nil, nil),
		"kinds_peer.watch: end is NULL": k.peer.Watch(func(int32) {}, nil),
		"kinds_job.fn is NULL":          k.Entries.Run(k.Link, []api.Job{{Fn: k.fn}, {}}),
	} {
		if err != want || !k.Running() {
			t.Errorf("got %v, want %v; running: %t", err, want, k.Running())
		}
	}
	if err := k.Entries.Run(k.Link, []api.Job{{Fn: k.fn}}); err != nil || must(k.Entries.Heard(k.Link)) != 1 {
		t.Errorf("a whole job: got %v, and the plugin heard %d", err, must(k.Entries.Heard(k.Link)))
	}
}

func TestNULIsCutOnlyOnRequestOrWithNoErrorToReturn(t *testing.T) {
	const text = "ab\x00c"
	k := start(t)
	say := must(k.Entries.Sayer(k.Link))
	for _, err := range []error{k.Entries.Say(k.Link, text), say.Call(k.Link, text)} {
		if !errors.Is(err, cabi.ErrNUL) || must(k.Entries.Heard(k.Link)) != 0 {
			t.Errorf("got %v, and the plugin heard %d bytes", err, must(k.Entries.Heard(k.Link)))
		}
	}
	say.Closure(k.Link)(text)
	err := errors.Join(k.Entries.Say(k.Link.CutAtNUL(), text), say.Call(k.Link.CutAtNUL(), text))
	if heard := must(k.Entries.Heard(k.Link)); int(heard) != 3*len("ab") || err != nil {
		t.Errorf("the plugin heard %d bytes, %v", heard, err)
	}
}

func TestCallbacksShareAContext(t *testing.T) {
	k := start(t)
	if err := errors.Join(k.fn.Call(k.Link, 5), k.end.Call(k.Link, 7)); err != nil || must(k.Entries.Heard(k.Link)) != 705 {
		t.Errorf("the plugin heard %d, %v", must(k.Entries.Heard(k.Link)), err)
	}
	var got []int32
	err := k.peer.Watch(func(n int32) { got = append(got, n) }, func(code int32) { got = append(got, -code) })
	if !slices.Equal(got, []int32{1, -2, 4}) || err != nil {
		t.Errorf("the host heard %v, %v", got, err)
	}
}

func TestArgumentsLastAsPromised(t *testing.T) {
	k := start(t)
	table, port := []int16{1, 2}, []float32{0, 0}
	if err := k.peer.Keep("text", table, port, &api.Lamp{Label: "label"}); err != nil {
		t.Fatal(err)
	}
	table[0], port[0] = 9, 21
	churner{k.Link}.Churn(3)
	if line, err := k.peer.Kept(strings.Repeat("?", 200)); line != 0 || err != nil || port[1] != 42 {
		t.Errorf("failed on line %d, %v; the port holds %v", line, err, port)
	}
	if err := k.peer.Keep("a\x00b", nil, nil, &api.Lamp{}); !errors.Is(err, cabi.ErrNUL) {
		t.Errorf("a string with a NUL: got %v", err)
	}
}

func TestWildPointerIsThePluginsFault(t *testing.T) {
	for where, read := range map[string]func(*kinds){
		"kinds_peer.name": func(k *kinds) { k.peer.Name() },
		"kinds_peer.lamp": func(k *kinds) { k.peer.Lamp() },
		"kinds_peer_at":   func(k *kinds) { k.Entries.PeerAt(k.Link, true) },
		"kinds_peer":      func(k *kinds) { api.NewPeer(k.Link, 0x7000dead0000).Name() },
	} {
		k := start(t)
		read(k)
		if k.Running() || len(k.faults) != 1 || k.faults[0].Kind != native.BadPointer || k.faults[0].Symbol != where {
			t.Errorf("%s: running: %t, faults: %v", where, k.Running(), k.faults)
		}
	}
}

func TestGateReadsAStructThatHasNoGoForm(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("newer", nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := new(kinds).load(); !errors.As(err, new(*cabi.VersionError)) {
		t.Errorf("got %v", err)
	}
}

func TestVariantsAreNeverCut(t *testing.T) {
	k := start(t)
	for _, event := range []api.AnyEvent{
		&api.Key{Head: api.Event{Type: 2}, Code: -5},
		&api.UnknownEvent{Header: api.Event{Type: 9}, Rest: []byte("from a newer minor")},
	} {
		if got, err := k.Entries.Relay(k.Link, event); !reflect.DeepEqual(got, event) || err != nil {
			t.Errorf("%+v came back as %+v, %v", event, got, err)
		}
	}
	for _, event := range []api.AnyEvent{nil, (*api.Key)(nil), &api.Key{Head: api.Event{Type: 3}}, &api.UnknownEvent{Header: api.Event{Type: 1}}} {
		if _, err := k.Entries.Relay(k.Link, event); !errors.As(err, new(cabi.MalformedError)) {
			t.Errorf("%+v gave %v", event, err)
		}
	}
}

func TestStructsByValueAtTheirLimits(t *testing.T) {
	k := start(t)
	got, err := k.Entries.Turn(k.Link, api.Grid{Cells: [64]int64{0: 1, 20: 2, 63: 3}})
	if got.Cells != [64]int64{0: 4, 43: 2, 63: 1} || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if line := must(k.Entries.SplitWrongly(k.Link)); line != 0 || len(k.faults) != 1 {
		t.Errorf("a call that was not done gave no zeros, on line %d; faults: %v", line, k.faults)
	}
}

func TestShortBuffersAreNotPassed(t *testing.T) {
	k := start(t)
	pixels := make([]float32, 6)
	for _, sides := range [][2]int64{{7, 1}, {-2, -3}, {1 << 32, 1 << 32}} {
		if _, err := k.Entries.Area(k.Link, pixels, sides[0], sides[1], nil); !errors.Is(err, cabi.ErrLength) {
			t.Errorf("%v gave %v", sides, err)
		}
	}
	if _, err := k.Entries.Area(k.Link, pixels, 2, 3, []*api.Lamp{{}, nil, {}}); !errors.As(err, new(cabi.MalformedError)) {
		t.Errorf("a list with a nil gave %v", err)
	}
	if err := k.Entries.Mix(k.Link, [][]float32{pixels, pixels[:5]}, pixels); !errors.Is(err, cabi.ErrLength) {
		t.Errorf("a short channel gave %v", err)
	}
	if calls := must(k.Entries.Area(k.Link, nil, 0, 1<<62, nil)); calls != 1 {
		t.Errorf("the plugin was called %d times", calls)
	}
}

func TestShortResultIsTheHostsBug(t *testing.T) {
	k := start(t)
	fitting, short := must(k.Entries.LastPixel(k.Link, 1, 3)), must(k.Entries.LastPixel(k.Link, 2, 3))
	if fitting != 3 || short != -1 || len(k.faults) != 1 || k.faults[0].Value != cabi.ErrLength {
		t.Errorf("got %d and %d, with faults %v", fitting, short, k.faults)
	}
}

func TestBuffersAllocateNothing(t *testing.T) {
	k := start(t)
	a, b, sum := []float32{1, 2}, []float32{10, 20}, make([]float32, 2)
	inputs := [][]float32{a, a, a, a, a, a, b}
	n := testing.AllocsPerRun(100, func() {
		must(k.peer.Dot(a, b))
		must(k.Entries.Area(k.Link, a, 2, 1, nil))
		must(0, k.Entries.Mix(k.Link, inputs, sum))
	})
	if n != 0 || !slices.Equal(sum, []float32{11, 22}) {
		t.Errorf("%v allocations, and the sum is %v", n, sum)
	}
}

func TestOwnedResultIsCopiedAndFreed(t *testing.T) {
	k := start(t)
	if got := must(k.Entries.Digits(k.Link, 2, 2)); !slices.Equal(got, []int16{1, 2, 3, 4}) || must(k.Entries.Heard(k.Link)) != 1 {
		t.Errorf("got %v, and %d were freed", got, must(k.Entries.Heard(k.Link)))
	}
}
