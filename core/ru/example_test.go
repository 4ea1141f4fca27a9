package ru_test

import (
	"log"

	"abikit/core/ru"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

// A server's whole use of the host: make it, pass it input, and run a frame after each of its own.
func Example() {
	host, err := ru.New(ru.Options{
		PluginsDir: "plugins", // every <name>.so here loads in the first frame
		Builtins:   map[string]func() ruapi.Lifecycle{"greeter": newGreeter},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer host.Close()

	host.Frame(true)
	for _, line := range []string{"greet world", "ru plugin unload greeter"} {
		host.Console(line) // from any thread
		host.Frame(true)
	}
	// Output:
	// [ReadyUp] plugin: loaded greeter 1.0 (api 1.0) from the host
	// [ReadyUp] plugin[greeter]: Console typed: greet world
	// [ReadyUp] plugin: unloaded greeter
}

// greeter is a plugin written in Go. It gets the same table, checks and containment as one in C.
type greeter struct{}

func newGreeter() ruapi.Lifecycle { return greeter{} }

func (greeter) Info() *ruapi.PluginInfo {
	return &ruapi.PluginInfo{Name: "greeter", Version: "1.0", APIVersion: cabi.Version{Major: 1}}
}

func (greeter) Load(api *ruapi.API, _ cabi.Version) error {
	_, err := api.RegisterConsoleCommand("greet", func(c *ruapi.CommandCtx) {
		api.Log(ruapi.LogInfo, c.Name+" typed: "+c.Text)
	})
	return err
}

func (greeter) Unload() {}
