package all

import (
	"flag"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"abikit/core/bind"
	"abikit/sdk/go/cabi"
)

var calls = flag.Int("calls", 0, "calls that must leave the heap flat")

type plugin struct{ _ int }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var (
	reached int // calls of the host's methods
	serial  int // makes each answer differ, unless it is negative
)

// fresh returns an answer that says yes.
func fresh[T any]() (answer T) {
	if serial >= 0 {
		serial++
	}
	fill(reflect.ValueOf(&answer).Elem(), "answer "+strconv.Itoa(serial))
	return answer
}

func fill(v reflect.Value, text string) {
	switch {
	case !v.CanSet() || v.Type() == reflect.TypeFor[*cabi.Link]():
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.Int64:
		v.SetInt(int64(serial))
	case v.Kind() == reflect.Uint64:
		v.SetUint(1)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			if name := v.Type().Field(i).Name; name == "Fixed" {
				v.Field(i).SetString("fixed")
			} else if !strings.HasSuffix(name, "w") && !strings.HasSuffix(name, "h") { // a factor of a length must fit its empty slice
				fill(v.Field(i), text)
			}
		}
	}
}

type churner struct{ link *cabi.Link }

// Churn ends frames, and writes over all memory that is then free.
func (c churner) Churn(frames int32) {
	for range frames {
		c.link.ForFrame().String("next")
		c.link.EndFrame()
	}
	runtime.GC()
	var keeper cabi.Keeper
	for i := range 2000 {
		scratch := cabi.Borrow()
		scratch.String(strings.Repeat("?", 200))
		scratch.Return()
		keeper.String(strings.Repeat("?", i%32) + strconv.Itoa(i))
	}
}

// trial is one way to call a function.
type trial struct {
	function, way int32
	promise       string
	refused       bool
	how           int
}

// These are the values of gentest.How.
const (
	usual   = iota
	steady  // a proper call, whose answers may all differ
	lasting // a proper call, whose answers are kept
	offThread
	noExtras
	gone
)

type rig struct {
	host                    *bind.Host[plugin]
	whole, bare, self, dead cabi.Address
	try                     func(table, self cabi.Address, c trial) (failedLine int32)
}

func (r rig) run(t *testing.T, trials []trial) {
	var proper []trial
	refusals := 0
	for _, c := range trials {
		reached, serial = 0, max(serial, 0)
		line := make(chan int32, 1)
		switch c.how {
		case offThread:
			go func() { line <- r.try(r.whole, r.self, c) }()
		case noExtras:
			line <- r.try(r.bare, r.self, c)
		case gone:
			line <- r.try(r.whole, r.dead, c)
		case steady, lasting:
			proper = append(proper, c)
			fallthrough
		default:
			line <- r.try(r.whole, r.self, c)
		}
		const untried = -2
		if line := <-line; line != untried && (line != 0 || c.refused != (reached == 0)) {
			t.Errorf("call%d, %s: reached the host %d times, and failed on line %d", c.function, c.promise, reached, line)
		} else if line == 0 && c.refused {
			refusals++
		}
	}

	const apis = 3
	count := 0
	heapAfter := func(calls int) int {
		for i := range calls {
			c := proper[i%len(proper)]
			count, serial = count+2, count
			if c.how == lasting {
				serial = -1
			}
			r.try(r.whole, r.self, c)
			if i%100 == 0 {
				r.host.BeginFrame()
			}
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // a sync.Pool outlasts one collection
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heapAfter(1000)
	grown := heapAfter(*calls/apis+1) - before
	t.Logf("%d trials, %d refusals; the heap grew by %d bytes", len(trials), refusals, grown)
	if grown > 64<<10 {
		t.Error("the heap is not flat")
	}
}
