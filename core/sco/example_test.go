package sco_test

import (
	"fmt"
	"log"
	"os"

	"abikit/core/sco"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// clock is a built-in that keeps the time of the last tick.
type clock struct{ now uint32 }

func (c *clock) Info() *scoapi.PluginInfo {
	return &scoapi.PluginInfo{APIMajor: 1, APIMinor: 1, Name: "clock", Version: "1.0.0"}
}

func (c *clock) Load(api *scoapi.API) error {
	if _, err := api.Subscribe("tick", func(_ string, data cabi.Address) { c.now = cabi.Load[uint32](data) }); err != nil {
		return err
	}
	fn, err := scoapi.NewCommandFn(api.Link(), 0, func([]scoapi.Arg) (string, error) {
		return fmt.Sprintf("it is %d ms", c.now), nil
	})
	if err != nil {
		return err
	}
	return api.RegisterCommand(&scoapi.Command{Name: "clock.now", Fn: fn})
}

func (c *clock) Unload() {}

func Example() {
	host, err := sco.Start(sco.Options{
		Dir:      "data/plugins",
		Enabled:  true,
		Product:  "mygame 1.0",
		Builtins: []sco.Builtin{{ID: "clock", New: func() scoapi.Lifecycle { return new(clock) }}},
		Log:      os.Stdout,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer host.Stop()

	host.Tick(100)
	fmt.Println(host.Invoke("clock.now"))
	// Output:
	// [plugin] loaded clock 1.0.0 (api 1.1) built in
	// [plugin] 1 found, 1 loaded (plugins = on)
	// [plugin] clock 1.0.0 builtin loaded
	// OK it is 100 ms
	// [plugin] unloaded clock
}
