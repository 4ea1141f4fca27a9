package main

import (
	"errors"
	"fmt"

	"abikit/sdk/go/cabi"

	"example/forgeapi"
	"example/forgeapi/export"
)

func init() { export.Register(func() forgeapi.Lifecycle { return forge{} }) }

type forge struct{}

func (forge) Info() cabi.Version { return forgeapi.Version }

func (forge) Load(desk *forgeapi.Desk) error {
	_, missing := desk.Open("missing")
	notes, _ := desk.Open("notes")
	desk.Open("left")
	line, _ := notes.Line(1)
	clock, _ := forgeapi.LookupClock(notes)
	ticked := clock.Now()
	busy, closed := notes.Close(), notes.Close()
	_, stale := notes.Line(0)
	if ticked != nil || !errors.Is(clock.Now(), cabi.ErrDestroyed) {
		return errors.New("an extension did not last just as long as its file")
	}
	if missing == nil || line.String != "notes:1" || busy == nil || closed != nil || !errors.Is(stale, cabi.ErrDestroyed) {
		panic(fmt.Sprint(missing, line, busy, closed, stale))
	}
	return nil
}

func (forge) Extensions() []cabi.Extension {
	return []cabi.Extension{forgeapi.OfferKit(kit{}, 2), forgeapi.OfferLimits(&forgeapi.Limits{Most: 7})}
}

type kit struct{}

func (kit) GetTool(i uint32) cabi.Offer { return forgeapi.OfferTool(tool(i + 1)) }

type tool int32

func (t tool) Use() int32 { return int32(t) }
func (tool) Sharpen()     {}
