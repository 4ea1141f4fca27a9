package main

import (
	"fmt"

	"abikit/sdk/go/cabi"

	"example/rackapi"
	"example/rackapi/export"
)

func init() { export.Register(func() rackapi.Lifecycle { return rack{} }) }

type rack struct{}

func (rack) Load() bool        { return true }
func (rack) Unload()           {}
func (rack) Free(cabi.Address) {}

func (rack) Describe(index uint32) cabi.Offer {
	if index >= 2 {
		return nil
	}
	label := []string{"full", "plain"}[index]
	return rackapi.OfferDescriptor(kind{label}, label, []int32{1, 2}, []string{"in", "out"})
}

type kind struct{ label string }

func (k kind) Instantiate(rate float64, features []*rackapi.Feature) rackapi.UnitProvider {
	names, err := rackapi.LookupMap(features...)
	if err != nil || rate != 48000 || names.Map(k.label) == 0 {
		return nil
	}
	return &unit{names: names}
}

func (kind) Extensions() []cabi.Extension { return []cabi.Extension{rackapi.OfferState(state{})} }

type unit struct {
	names *rackapi.Map
	ports [2]cabi.Memory[float32]
}

func (u *unit) Connect(port uint32, data cabi.Memory[float32]) { u.ports[port] = data }
func (u *unit) Attach(cabi.Memory[byte])                       {}
func (u *unit) Activate()                                      { u.names.Map("activate") }
func (u *unit) Deactivate()                                    { u.names.Map("deactivate") }
func (u *unit) Cleanup()                                       { u.names.Map("cleanup") }

func (u *unit) Run(frames uint32) {
	for i, sample := range u.ports[0].Slice(int(frames)) {
		u.ports[1].Slice(int(frames))[i] = sample + float32(u.names.Map(""))
	}
}

type state struct{}

func (state) Save(of rackapi.UnitProvider) cabi.NullString {
	return cabi.Some(fmt.Sprint(of.(*unit).ports[1].Slice(1)[0]))
}

func (rack) FilterNew(width, height uint32) rackapi.FilterProvider { return filter{} }

type filter struct{ rackapi.FilterProvider }

func (filter) Delete() {}

func (filter) Apply(source, result []uint32) {
	for i, pixel := range source {
		result[i] = ^pixel
	}
}
