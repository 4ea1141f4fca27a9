package sco_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"abikit/core/sco"
	"abikit/internal/testkit"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

func TestResultCodesAndLimits(t *testing.T) {
	library := testkit.File(t, "testdata/contract.c")
	for _, group := range strings.Fields("basics queue events registering listing invoking raw services") {
		t.Run(group, func(t *testing.T) {
			r := newRig(t)
			r.library("contract", "", r.read(library))
			r.opts.Capabilities = []string{"lamp", "fog"}
			r.ok(r.start().SetCapability("fog", false))
			r.invoke("contract.check", group, scoapi.OK, "")
			r.fresh()
			r.ok(r.Stop())
			r.loggedAmong("[contract] unload")
			if slices.ContainsFunc(r.log, func(line string) bool { return strings.Contains(line, "error:") }) {
				r.fatalf("a check failed")
			}
		})
	}
}

func TestATickRunsWaitingWorkInOrderAndThenItsListeners(t *testing.T) {
	r := newRig(t, puppet{id: "a", load: "on tick say tick"}, puppet{id: "b", load: "on tick say tick"}).start()
	r.tell("a", "post post say second tick")
	r.tell("b", "thread invoke a.do say invoked")
	r.tell("b", "thread invoke a.later")
	r.tell("b", "thread post say last")
	r.loggedAmong("[a] post OK", "[b] invoke OK", "[b] invoke OK", "[b] post OK")
	r.tick()
	r.logged("[a] post OK", "[a] invoked", "[b] done OK from a", "[b] done NOT_FOUND", "[b] last", "[a] tick", "[b] tick")
	r.tick()
	r.logged("[a] second tick", "[a] tick", "[b] tick")
}

func TestADispatchSeesRemovalsButNotAdditions(t *testing.T) {
	r := newRig(t,
		puppet{id: "a", load: "on ping both invoke b.do off ping and invoke c.do on ping say c heard"},
		puppet{id: "b", load: "on ping say b heard"},
		puppet{id: "c"},
	).start()
	r.fresh()
	r.ok(r.Raise("ping", 0))
	r.logged("[a] done OK from b", "[a] invoke OK", "[c] subscribe OK", "[a] done OK from c", "[a] invoke OK")
	r.tell("a", "off ping")
	r.ok(r.Raise("ping", 0))
	r.logged("[c] c heard")
}

func TestGameThreadMethodsRefuseOtherThreads(t *testing.T) {
	r := newRig(t, puppet{id: "a"}).start()
	done := make(chan bool)
	go func() {
		defer close(done)
		for _, err := range []error{r.Tick(0), r.Stop(), r.Reload("a"), r.Refresh(), r.Raise("x", 0)} {
			if !errors.Is(err, sco.ErrWrongThread) {
				t.Errorf("off the game thread: %v", err)
			}
		}
		if result, _ := r.Invoke("a.do"); result != scoapi.WrongThread {
			t.Errorf("Invoke off the game thread: %v", result)
		}
	}()
	<-done
	r.states("a loaded")
}

func TestParseArgs(t *testing.T) {
	c := sco.Command{Name: "a.b", Args: []scoapi.ArgDef{
		{Name: "n", Type: scoapi.ArgInt}, {Name: "x", Type: scoapi.ArgFloat},
		{Name: "s", Type: scoapi.ArgString}, {Name: "on", Type: scoapi.ArgBool},
	}}
	args, err := c.ParseArgs([]string{"-010", "2.5", "", "true"})
	if err != nil || args[0].I != -10 || args[1].F != 2.5 || !args[2].S.Valid || args[3].I != 1 {
		t.Errorf("got %+v, %v", args, err)
	}
	for line, want := range map[string]string{
		"1":         "usage: a.b <n:int> <x:float> <s:string> <on:bool>",
		"1.0 1 s 1": `n: "1.0" is no int`,
		"1 1,5 s 1": `x: "1,5" is no float`,
		"1 1 s yes": `on: "yes" is no bool`,
	} {
		if _, err := c.ParseArgs(strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %s", line, err, want)
		}
	}
}

func TestServicesEventNamesAndQueuedTextAreBounded(t *testing.T) {
	r := newRig(t)
	api := r.observer()
	takes := func(what string, want int, call func(n int) error) {
		t.Helper()
		n := 0
		for n <= want && call(n) == nil {
			n++
		}
		if err := call(n); n != want || !errors.Is(err, scoapi.TooMany) {
			t.Errorf("%s: the host took %d and then gave %v; want %d", what, n, err, want)
		}
	}
	table := r.Binding().Link.Bridge.Alloc(8)
	takes("services", 4096, func(n int) error { return api.ProvideService(fmt.Sprint("observer.s", n), 1<<16, table) })
	takes("KiB in an event's name", 4, func(n int) error {
		_, err := api.Subscribe(strings.Repeat("x", (n+1)<<10), func(string, cabi.Address) {})
		return err
	})
	args := []scoapi.Arg{{Type: scoapi.ArgString, S: cabi.Some(strings.Repeat("x", 1<<20))}}
	for range 2 { // a tick makes room again
		var worker sync.WaitGroup
		worker.Go(func() { takes("MiB of invokes", 63, func(int) error { return api.Invoke("observer.x", args, nil) }) })
		worker.Wait()
		r.tick()
	}
}
