// Strobe is a plugin for the desk. Run abigen in the folder of abi.yaml, and build it with -buildmode=c-shared.
package main

import (
	"example.com/desk/lumenapi"
	"example.com/desk/lumenapi/export"
)

type strobe struct{}

func (strobe) Info() *lumenapi.About {
	return &lumenapi.About{Needs: lumenapi.Version, Name: "a strobe in Go"}
}

func (strobe) Load(desk *lumenapi.Desk) error {
	return desk.OnCue(func(cue int32) { desk.SetLevel("spot", float32(cue%2)) })
}

func (strobe) Unload() {}

func init() { export.Register(func() lumenapi.Lifecycle { return strobe{} }) }

func main() {}
