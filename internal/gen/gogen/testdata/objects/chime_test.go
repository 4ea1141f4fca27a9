package host

import (
	"errors"
	"runtime"
	"sync"
	"testing"

	"abikit/core/bind"
	"abikit/sdk/go/cabi"

	"example/chimeapi"
	"example/chimehost"
)

// track is the host as one instance sees it.
type track struct {
	host   *bind.Host[plugin]
	heard  []string
	peak   float32
	events []chimeapi.AnyEvent
	pushed []chimeapi.AnyEvent
}

func (k *track) Extensions() []cabi.Extension {
	return []cabi.Extension{chimehost.OfferHostLog(k.host, k), chimehost.OfferHostMeter(k.host, k)}
}

func (k *track) RequestRestart()                { k.Log("restart") }
func (k *track) Log(text string)                { k.heard = append(k.heard, text) }
func (k *track) Report(peak float32) bool       { k.peak = peak; return true }
func (k *track) Count() uint32                  { return uint32(len(k.events)) }
func (k *track) Get(i uint32) chimeapi.AnyEvent { return k.events[i] }
func (k *track) Push(e chimeapi.AnyEvent) bool  { k.pushed = append(k.pushed, e); return true }

type chime struct {
	*chimehost.Loaded
	host    *bind.Host[plugin]
	factory *chimeapi.Factory
	refusals
}

func loadChime(name string) *chime {
	c := new(chime)
	c.host = must(chimehost.NewHost(c.config()))
	c.Loaded = must(chimehost.Load(c.host, libraries[name], nil))
	c.factory = must(chimeapi.LookupFactory(c.Entry))
	return c
}

func (c *chime) create(id, name string) (*chimeapi.Plugin, *track) {
	k := &track{host: c.host}
	return must(c.factory.Create(must(chimehost.ServeHost(c.host, k, name)), id)), k
}

func (k *track) block() *chimeapi.Process {
	return &chimeapi.Process{
		Frames:   4,
		Inputs:   []chimeapi.Input{{Channels: [][]float32{{1, 2, 3, 4}}}},
		Outputs:  []chimeapi.Output{{Channels: [][]float32{make([]float32, 4)}}},
		InEvents: must(chimehost.ServeInputEvents(k.host, k)), OutEvents: must(chimehost.ServeOutputEvents(k.host, k)),
	}
}

func TestChimePlays(t *testing.T) {
	inBoth(t, "chime", func(t *testing.T, name string) {
		c := loadChime(name)
		same(t, "the descriptors", all(c.factory.EachDescribe()), []*chimeapi.Descriptor{
			{ID: "gain", Name: "Gain", Features: []string{"effect", "mono"}}, {ID: "mute", Name: "Mute", Features: []string{"mono"}},
		})
		a, onA := c.create("gain", "A")
		b, onB := c.create("gain", "B")
		is(t, "starting", errors.Join(a.Init(), b.Init(), a.Activate(48000, 4)), nil)
		same(t, "the descriptor", must(a.Descriptor()).Name, "Gain")
		same(t, "a report off the audio thread", onA.peak, float32(0))

		foreign := &chimeapi.UnknownEvent{Header: chimeapi.Event{Space: 9}, Rest: []byte("abcd")}
		note := chimeapi.NoteEvent{Header: chimeapi.Event{Time: 1, Type: chimeapi.NoteOff}, Key: 60, Velocity: 0.5}
		onA.events = []chimeapi.AnyEvent{new(note), &chimeapi.ParamEvent{ID: 7, Value: 3}, &chimeapi.TextEvent{Text: "hello"}, foreign}
		block, done := onA.block(), make(chan error)
		go func() { done <- a.Process(block) }()
		is(t, "process", <-done, nil)
		note.Key = 72
		same(t, "the sound", block.Outputs[0].Channels[0], []float32{3, 6, 9, 12})
		same(t, "the peak", onA.peak, float32(12))
		same(t, "the events", onA.pushed, []chimeapi.AnyEvent{&note, foreign})
		same(t, "the refusals", c.refusals, refusals{
			name + ": chime_host_meter.report was called off the audio thread and refused",
			name + ": chime_host.request_restart was called off the main thread and refused",
		})
		is(t, "process on the main thread", a.Process(block), nil)

		ofA, ofB := must(chimeapi.LookupPluginParams(a)), must(chimeapi.LookupPluginParams(b))
		same(t, "the parameters", all(ofA.EachInfo()), []chimeapi.ParamInfo{{ID: 7, Name: "gain", Initial: 1}})
		same(t, "each instance's value", []float64{must(ofA.GetValue(7)), must(ofB.GetValue(7))}, []float64{3, 1})

		change := new(chimeapi.ParamEvent)
		onA.events = []chimeapi.AnyEvent{change, &chimeapi.ParamEvent{}, change}
		allocatesNothing(t, "process with a new event", func() error { change.Value++; return a.Process(block) })
		same(t, "the last value", must(ofA.GetValue(7)), change.Value)
		allocatesNothing(t, "a call through an extension", func() error { return errorOf(ofA.GetValue(7)) })

		is(t, "unload", c.Unload(), nil)
		same(t, "what A heard", onA.heard, []string{"A", "hello", "hello", "restart", "deactivate", "destroy"})
		same(t, "what B heard", onB.heard, []string{"B", "destroy"})
	})
}

func TestChimeLife(t *testing.T) {
	inBoth(t, "chime", func(t *testing.T, name string) {
		c := loadChime(name)
		p, k := c.create("gain", "A")
		is(t, "a start out of turn", p.Activate(48000, 4), cabi.StageError("chime_plugin.activate must follow init, and not be in effect"))
		is(t, "init", p.Init(), nil)
		is(t, "a second init", p.Init(), cabi.StageError("chime_plugin.init was called already"))
		is(t, "a start that fails", p.Activate(1, 4), cabi.ErrRefused)
		is(t, "a stop with no start", p.Deactivate(), cabi.StageError("chime_plugin.deactivate must follow activate"))
		func() {
			defer c.host.Link.Play("audio").End()
			is(t, "a start after a stop", errors.Join(p.Activate(48000, 4), p.Deactivate(), p.Activate(48000, 4)), nil)
			same(t, "a report on a thread that the host has marked", k.peak, float32(-1))
		}()
		params := must(chimeapi.LookupPluginParams(p))
		is(t, "destroy", p.Destroy(), nil)

		successor, _ := c.create("mute", "B") // C may well put it in the same place
		for _, err := range []error{p.Destroy(), p.Init(), p.Process(k.block()), errorOf(params.Count()), errorOf(chimeapi.LookupPluginParams(p))} {
			is(t, "a call after destroy", err, cabi.ErrDestroyed)
		}
		same(t, "what the host heard", k.heard, []string{"A", "deactivate", "deactivate", "destroy"})
		is(t, "a missing extension", errorOf(chimeapi.LookupPluginParams(successor)), cabi.MissingExtensionError("chime.params"))

		host := must(chimehost.ServeHost(c.host, k, "C"))
		is(t, "an unknown id", errorOf(c.factory.Create(host, "other")), cabi.ErrRefused)
		orphan := must(c.factory.Create(host, "gain"))
		c.refusals = nil
		host.Object().End()
		is(t, "init with a host that has ended", orphan.Init(), cabi.ErrRefused)
		same(t, "the refusals", c.refusals, refusals{": chime_host.get_extension was refused for an object that is NULL, foreign or destroyed"})
		is(t, "passing a host that has ended", errorOf(c.factory.Create(host, "gain")), cabi.ErrDestroyed)

		is(t, "reload", c.Reload(), nil)
		is(t, "a factory of the previous load", errorOf(c.factory.Count()), cabi.ErrStopped)
		same(t, "the new factory", must(must(chimeapi.LookupFactory(c.Entry)).Count()), uint32(2))
	})
}

// A Go library has a fixed pool of C functions, which instances must share.
func TestChimeHasManyInstances(t *testing.T) {
	c := loadChime("go")
	var heap [2]runtime.MemStats
	for round := range heap {
		var plugins []*chimeapi.Plugin
		host := must(chimehost.ServeHost(c.host, &track{host: c.host}, "A"))
		for range 1500 {
			p := must(c.factory.Create(host, "gain"))
			must(chimeapi.LookupPluginParams(p))
			plugins = append(plugins, p)
		}
		for _, p := range plugins {
			is(t, "destroy", p.Destroy(), nil)
		}
		runtime.GC()
		runtime.ReadMemStats(&heap[round])
	}
	if grown := int(heap[1].HeapAlloc) - int(heap[0].HeapAlloc); grown > 100_000 {
		t.Errorf("1500 destroyed instances hold %d bytes", grown)
	}
}

func TestChimeRefusals(t *testing.T) {
	host := must(chimehost.NewHost(bind.Config[plugin]{}))
	for name, want := range map[string]string{
		"chime2":    "built for api 2.0, another major than this core's 1.0: rebuild it with this core's headers",
		"unwilling": "chime_plugin_entry.init: refused",
		"rack":      "missing export chime_entry",
	} {
		if _, err := chimehost.Load(host, libraries[name], nil); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
	opened := must(chimehost.Open(host, libraries["chime"], nil))
	is(t, "a factory with no load", errorOf(chimeapi.LookupFactory(opened.Entry)), cabi.ErrAbsent)
}

func TestChimeOnManyThreads(t *testing.T) {
	inBoth(t, "chime", func(t *testing.T, name string) {
		c := loadChime(name)
		var threads sync.WaitGroup
		for i := range 6 {
			p, k := c.create("gain", "A")
			is(t, "init", p.Init(), nil)
			threads.Go(func() {
				block := k.block()
				for round := range 200 {
					gain := float32(1000*i + round)
					k.events = []chimeapi.AnyEvent{&chimeapi.ParamEvent{Value: float64(gain)}}
					if err := p.Process(block); err != nil || k.peak != 4*gain {
						t.Errorf("thread %d got %v and a peak of %v in round %d", i, err, k.peak, round)
						return
					}
				}
			})
		}
		threads.Wait()
	})
}
