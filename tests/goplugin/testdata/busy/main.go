// Busy is one library that is a plugin of both APIs, and keeps its runtime hard at work.
package main

import (
	"context"
	"errors"
	"os"
	"runtime"

	"abikit/sdk/go/ruapi"
	ruexport "abikit/sdk/go/ruapi/export"
	"abikit/sdk/go/ruplugin"
	scoexport "abikit/sdk/go/scoapi/export"
	"abikit/sdk/go/scoplugin"
)

func init() {
	ruexport.Register(ruplugin.Plugin{Name: "busy", Version: "1.0", Needs: ruplugin.Version{Major: 1}, Start: startRU}.New)
	scoexport.Register(scoplugin.Plugin{Name: "busy", Version: "1.0", Start: startSco}.New)
}

func main() {}

func startRU(host *ruplugin.Host) error {
	if host.DataDir() == "nowhere" {
		return errors.New("no data folder")
	}
	if _, err := host.OnFrame(func(*ruapi.TickInfo) {}); err != nil {
		if old, ok := errors.AsType[*ruplugin.TooOldError](err); ok {
			host.Warnf("%s came in %s", old.Member, old.Since)
		}
	}
	count := 0
	commands := map[string]func(){
		"count": func() { count++; host.Logf("count %d", count) },
		"panic": func() { panic("boom") },
		"work": func() {
			host.Go(spin)
			host.Go(func(ctx context.Context) {
				for ctx.Err() == nil {
					collect()
					host.PostToGameThread(func() { host.Logf("collected") })
				}
			})
		},
		"collect": func() { collect(); host.Logf("collected here") },
	}
	for name, run := range commands {
		if _, err := host.RegisterConsoleCommand(name, func(*ruapi.CommandCtx) { run() }); err != nil {
			return err
		}
	}
	host.OnUnload(func() { host.Logf("bye after %d", count) })
	return nil
}

func startSco(host *scoplugin.Host) error {
	// Each subscription takes one of the library's 1024 C functions.
	for range 400 {
		if _, err := host.On("game.exit", func() {}); err != nil {
			return err
		}
	}
	host.Go(spin)
	return scoplugin.Register(host, scoplugin.Command{Name: "busy.collect"}, func(struct{}) (string, error) {
		collect()
		return "collected", nil
	})
}

func collect() {
	garbage := make([][]byte, 64)
	for i := range garbage {
		garbage[i] = make([]byte, os.Getpagesize())
	}
	runtime.GC()
	runtime.KeepAlive(garbage)
}

// spin has no call in its inner loop, so only a signal can stop it for a collection.
func spin(ctx context.Context) {
	for ctx.Err() == nil {
		for i := 0; i < 20e6; i++ {
		}
	}
}
