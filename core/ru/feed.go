package ru

import (
	"time"

	"abikit/core"
	"abikit/core/native"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

// maxSampleGap is the most dispatches of a feed that go by untimed.
const maxSampleGap = 1024

// feed is the listeners to one thing, which a dispatch calls in one crossing.
// Timing them takes a crossing each, so it is done for the dispatch after a
// change and then ever more rarely.
type feed struct {
	list       native.List[*holding]
	dispatches uint64
	nextSample uint64
	sampleGap  uint64
}

// membership is a holding's place in a feed.
type membership struct {
	feed    *feed
	entry   *native.Entry[*holding]
	counted uint64 // the feed's dispatches that are already in the owner's costs
}

// listen adds a callback to each of the feeds under one handle.
func (h *Host) listen(p *Plugin, what Registration, fn cabi.Callback, feeds ...*feed) ruapi.Handle {
	if !p.mayRegister() {
		return 0
	}
	r := &holding{Registration: what, owner: p}
	if p.life.Running() {
		for _, f := range feeds {
			r.feeds = append(r.feeds, membership{f, f.list.Add(fn.Func, cabi.Word(fn.Context), r), f.dispatches})
			f.resample()
		}
	}
	return h.hold(r, func() {
		r.leaveFeeds()
		if what.Kind == RawEvent {
			h.raw.dropIfUnheard(what.Name)
		}
	})
}

func (r *holding) leaveFeeds() {
	r.settleCalls()
	for _, s := range r.feeds {
		s.feed.list.Remove(s.entry)
	}
	r.feeds = nil
}

// settleCalls brings the owner's count of calls up to date.
func (r *holding) settleCalls() {
	for i := range r.feeds {
		s := &r.feeds[i]
		r.owner.costs[r.Kind].calls += s.feed.dispatches - s.counted
		s.counted = s.feed.dispatches
	}
}

func (f *feed) resample() { f.nextSample, f.sampleGap = 0, 0 }

// begin goes before each dispatch of the list, and its result to end afterwards.
func (f *feed) begin() (sampling bool) {
	f.dispatches++
	return f.dispatches > f.nextSample && f.startSample()
}

func (f *feed) startSample() bool {
	f.nextSample, f.sampleGap = f.dispatches+f.sampleGap, min(2*f.sampleGap+1, maxSampleGap)
	f.list.Profile(func(r *holding, d time.Duration) {
		r.owner.costs[r.Kind].sample(d)
		r.owner.life.Trace(core.Reached, r.where) // A listener's first call is always timed.
	})
	return true
}

func (f *feed) end(sampling bool) {
	if sampling {
		f.list.Profile(nil)
	}
}

// queued is an event or log line that waits for a frame. It is for the loads that had begun by then,
// so what was queued for an old build never reaches the new one.
type queued[T any] struct {
	item  T
	loads uint64
}

// deliverLate stands in for a dispatch when a plugin has loaded since the item was queued.
func (h *Host) deliverLate(f *feed, loads uint64, deliver func(cabi.Callback) error) {
	for listener := range f.list.All() {
		if r := listener.Value; r.owner.serial <= loads {
			fn := cabi.Callback{Func: listener.Func(), Context: cabi.Address(listener.Context())}
			h.call(r.owner, r.Kind, r.where, func() error { return deliver(fn) })
		}
	}
}

func (h *Host) listenerFaulted(r *holding, fault *native.Fault) {
	r.owner.life.Blame(r.where, fault)
}
