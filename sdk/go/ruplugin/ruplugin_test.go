package ruplugin_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"abikit/core/sim"
	"abikit/core/sim/simtest"
	"abikit/sdk/go/ruapi"
	"abikit/sdk/go/ruplugin"
)

// game starts plugins without simtest, which would fail the test at a panic.
func game(t *testing.T, p ruplugin.Plugin, lines ...string) (log string) {
	var out strings.Builder
	options := sim.Options{Output: &out}
	options.RU.Builtins = map[string]func() ruapi.Lifecycle{p.Name: p.New}
	s, err := sim.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(s.RunScript("lines", strings.NewReader(strings.Join(lines, "\n"))), s.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func inOrder(t *testing.T, log string, parts ...string) {
	t.Helper()
	rest, found := log, false
	for _, part := range parts {
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing or out of order:\n%s", part, log)
		}
	}
}

func TestEachLoadStartsAfreshAndEndsInOrder(t *testing.T) {
	log := game(t, ruplugin.Plugin{Name: "p", Start: func(host *ruplugin.Host) error {
		count := 0
		host.OnUnload(func() { host.Logf("added first") })
		host.OnUnload(func() {
			host.Go(func(context.Context) { t.Error("a goroutine started during the unload") })
			host.Logf("added last")
		})
		host.Go(func(ctx context.Context) { <-ctx.Done(); host.Logf("worker\ndone") })
		_, err := host.RegisterConsoleCommand("count", func(*ruapi.CommandCtx) { count++; host.Logf("count %d", count) })
		return err
	}}, "count", "count", "ru plugin reload p", "count")
	inOrder(t, log, "count 2", "[p]: worker\n", "[p]: done", "added last", "added first", "reloaded p", "count 1")
	if n := strings.Count(log, "added first"); n != 2 {
		t.Errorf("two loads were cleaned up %d times", n)
	}
}

func TestPanicsAreLoggedAndThePluginGoesOn(t *testing.T) {
	heard := make(chan any, 3)
	log := game(t, ruplugin.Plugin{
		Name:    "p",
		OnPanic: func(value any, _ []byte) { heard <- value },
		Start: func(host *ruplugin.Host) error {
			host.Go(func(context.Context) { panic("in a goroutine") })
			<-heard
			host.OnUnload(func() { host.Logf("still cleaned up") })
			host.OnUnload(func() { panic("in clean-up") })
			_, err := host.RegisterConsoleCommand("bad", func(c *ruapi.CommandCtx) { _ = c.Argv[9] })
			return err
		},
	}, "bad", "ru plugin unload p")
	inOrder(t, log, "panic: in a goroutine", "index out of range [9]", "panic: in clean-up", "still cleaned up", "unloaded p")
	if len(heard) != 2 {
		t.Errorf("OnPanic heard of %d more panics, want 2", len(heard))
	}
}

func TestAFailedStartIsExplainedAndCleanedUp(t *testing.T) {
	for want, fail := range map[string]func() error{
		"cannot start: no network": func() error { return errors.New("no network") },
		"cannot start: panic: 7":   func() error { panic(7) },
	} {
		log := game(t, ruplugin.Plugin{Name: "p", Start: func(host *ruplugin.Host) error {
			host.OnUnload(func() { host.Logf("cleaned up") })
			return fail()
		}})
		inOrder(t, log, want, "cleaned up", "readyup_plugin_load returned 1")
	}
}

func TestOlderCore(t *testing.T) {
	var err error
	p := ruplugin.Plugin{Name: "p", Needs: ruplugin.Version{Major: 1}, Start: func(host *ruplugin.Host) error {
		_, err = ruplugin.Lookup(host, ruapi.WhitelistIfaceName, 1, ruapi.NewWhitelistV1)
		return nil
	}}
	t.Run("1.0", func(t *testing.T) {
		simtest.RU(t, p, func(o *sim.Options) { o.RU.Version = p.Needs })
		if old, ok := errors.AsType[*ruplugin.TooOldError](err); !ok || old.Member != "ru_api.get_interface" || old.Since.Minor != 1 {
			t.Errorf("got %v", err)
		}
	})
	t.Run("newest", func(t *testing.T) {
		simtest.RU(t, p)
		if !errors.Is(err, ruplugin.ErrNotOffered) {
			t.Errorf("got %v", err)
		}
	})
}
