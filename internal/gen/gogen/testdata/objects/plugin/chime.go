// Package main is a library that is a plugin of three ABIs, each as in the C file of its name.
package main

import (
	"errors"
	"strings"

	"abikit/sdk/go/cabi"

	"example/chimeapi"
	"example/chimeapi/export"
)

func init() { export.Register(func() chimeapi.Lifecycle { return entry{} }) }

func main() {}

var descriptors = []*chimeapi.Descriptor{
	{ID: "gain", Name: "Gain", Features: []string{"effect", "mono"}},
	{ID: "mute", Name: "Mute", Features: []string{"mono"}},
}

type entry struct{}

func (entry) Init(path string) bool        { return !strings.Contains(path, "unwilling") }
func (entry) Deinit()                      {}
func (entry) Extensions() []cabi.Extension { return []cabi.Extension{chimeapi.OfferFactory(factory{})} }

type factory struct{}

func (factory) Count() uint32 { return uint32(len(descriptors)) }

func (f factory) Describe(index uint32) *chimeapi.Descriptor {
	if index >= f.Count() {
		return nil
	}
	return descriptors[index]
}

func (factory) Create(host *chimeapi.Host, id string) cabi.Offer {
	for _, d := range descriptors {
		if d.ID == id {
			return chimeapi.OfferPlugin(&gain{id: id, host: host, gain: 1}, d)
		}
	}
	return nil
}

type gain struct {
	id    string
	host  *chimeapi.Host
	log   *chimeapi.HostLog
	meter *chimeapi.HostMeter
	gain  float64
}

func (g *gain) Init() bool {
	log, noLog := chimeapi.LookupHostLog(g.host)
	meter, noMeter := chimeapi.LookupHostMeter(g.host)
	if version, _ := g.host.Version(); errors.Join(noLog, noMeter) != nil || version.Major != 1 {
		return false
	}
	g.log, g.meter = log, meter
	g.log.Log(g.host.Name())
	return true
}

func (g *gain) Destroy() {
	if g.log != nil {
		g.log.Log("destroy")
	}
}

func (g *gain) Activate(rate float64, maxFrames uint32) bool {
	g.meter.Report(-1)
	return rate == 48000 && maxFrames == 4
}

func (g *gain) Deactivate() { g.log.Log("deactivate") }

func (g *gain) Process(p *chimeapi.Process) error {
	for event, err := range p.InEvents.Each() {
		switch e := event.(type) {
		case nil:
			return err
		case *chimeapi.ParamEvent:
			g.gain = e.Value
		case *chimeapi.TextEvent:
			g.log.Log(e.Text)
			g.host.RequestRestart()
		case *chimeapi.NoteEvent:
			e.Key += 12
			p.OutEvents.Push(e)
		default:
			p.OutEvents.Push(e)
		}
	}
	var last float32
	for c, out := range p.Outputs[0].Channels {
		for i, sample := range p.Inputs[0].Channels[c] {
			last = sample * float32(g.gain)
			out[i] = last
		}
	}
	return g.meter.Report(last)
}

func (g *gain) Extensions() []cabi.Extension {
	if g.id != "gain" {
		return nil
	}
	return []cabi.Extension{chimeapi.OfferPluginParams(params{g})}
}

type params struct{ of *gain }

func (params) Count() uint32 { return 1 }

func (params) GetInfo(index uint32) (chimeapi.ParamInfo, bool) {
	return chimeapi.ParamInfo{ID: 7, Name: "gain", Initial: 1}, index == 0
}

func (p params) GetValue(id uint32) (float64, bool) { return p.of.gain, id == 7 }
