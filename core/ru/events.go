package ru

import (
	"strings"
	"sync"
	"sync/atomic"

	"abikit/core/ru/ruhost"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

// currentMap is the map that started last. Any thread may set it.
type currentMap struct {
	mu   sync.Mutex
	name atomic.Pointer[string] // read without the lock
}

func (m *currentMap) get() string {
	if name := m.name.Load(); name != nil {
		return *name
	}
	return ""
}

// NewEvent returns an event of the given type whose slot and scores are unknown.
// Its source is the one that Ready Up gives that type.
func NewEvent(kind ruapi.EventType) ruapi.Event {
	e := ruapi.Event{Type: kind, Slot: -1, TeamCTScore: -1, TeamTScore: -1}
	if kind == ruapi.EventMapStart || kind == ruapi.EventMatchStart {
		e.Source = ruapi.SourceLog
	}
	return e
}

// Event queues a lifecycle event for the next frame. The host fills in the map,
// except in a map start, which the game must report once for each load. It is safe from any thread.
func (h *Host) Event(e ruapi.Event) {
	if e.Type <= ruapi.EventAny || e.Type >= ruapi.EventTypeCount {
		return
	}
	if e.Type == ruapi.EventPlayerConnect && h.game.Data != nil {
		h.requests.Push(func() { h.tellAdminOfBlocked(sender{int(e.Slot), e.Steamid64, e.Name}) })
	}
	m := &h.currentMap
	m.mu.Lock()
	defer m.mu.Unlock()
	if e.Type == ruapi.EventMapStart {
		if e.Map == "" {
			return
		}
		m.name.Store(new(e.Map))
	}
	e.Map = m.get()
	if h.eventFeeds[e.Type].list.Len() > 0 {
		h.events.Push(queued[ruapi.Event]{e, h.loads.Load()})
	}
}

func (h api) CurrentMap(*Plugin) string { return h.currentMap.get() }

func (h api) Subscribe(self *Plugin, kind ruapi.EventType, fn ruapi.EventFn) ruapi.Handle {
	what := Registration{Event, kind.String()}
	if kind < ruapi.EventAny || kind >= ruapi.EventTypeCount {
		self.refuse(what, "there is no such type")
		return 0
	}
	var feeds []*feed
	for i := range h.eventFeeds {
		if kind == ruapi.EventAny || int(kind) == i {
			feeds = append(feeds, &h.eventFeeds[i])
		}
	}
	return h.listen(self, what, cabi.Callback(fn), feeds...)
}

func (h *Host) deliverEvent(e queued[ruapi.Event]) {
	f := &h.eventFeeds[e.item.Type]
	if e.loads != h.loads.Load() {
		h.deliverLate(f, e.loads, func(fn cabi.Callback) error { return ruapi.EventFn(fn).Call(h.link, new(e.item)) })
		return
	}
	defer f.end(f.begin())
	ruhost.DispatchEventFn(&f.list, h.link, &h.scratch, &e.item, h.listenerFaulted)
}

// LogLine queues a line of the game's log for the next frame. The host's own output is
// left out, should the game echo it. It is safe from any thread.
func (h *Host) LogLine(line string) {
	h.sawLogLine.Store(true)
	line = strings.TrimRight(line, "\r\n")
	if h.logFeed.list.Len() > 0 && !strings.HasPrefix(line, logPrefix) {
		h.logLines.Push(queued[string]{line, h.loads.Load()})
	}
}

func (h api) SubscribeLogLine(self *Plugin, fn ruapi.LogLineFn) ruapi.Handle {
	return h.listen(self, Registration{Kind: LogLine}, cabi.Callback(fn), &h.logFeed)
}

func (h *Host) deliverLogLine(line queued[string]) {
	f := &h.logFeed
	if line.loads != h.loads.Load() {
		h.deliverLate(f, line.loads, func(fn cabi.Callback) error { return ruapi.LogLineFn(fn).Call(h.link, line.item) })
		return
	}
	defer f.end(f.begin())
	ruhost.DispatchLogLineFn(&f.list, h.link, &h.scratch, line.item, h.listenerFaulted)
}
