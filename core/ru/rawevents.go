package ru

import (
	"strconv"

	"abikit/core/ru/ruhost"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

const maxSlots = 64

// rawEvents is the engine's own events, which are delivered while it raises them.
type rawEvents struct {
	feeds map[string]*feed
	// Plugins know an event by a serial number, so one that they kept finds nothing.
	open   map[ruapi.GameEvent]GameEvent
	serial ruapi.GameEvent
	seen   bool
}

func (h api) SubscribeGameEvent(self *Plugin, name string, fn ruapi.GameEventFn) ruapi.Handle {
	what := Registration{RawEvent, lower(name)}
	if problem := checkName(RawEvent, what.Name, false); problem != "" {
		self.refuse(Registration{RawEvent, name}, problem)
		return 0
	}
	defer h.raw.dropIfUnheard(what.Name)
	if h.raw.feeds[what.Name] == nil {
		h.raw.feeds[what.Name] = new(feed)
	}
	return h.listen(self, what, cabi.Callback(fn), h.raw.feeds[what.Name])
}

// dropIfUnheard keeps names from piling up.
func (r *rawEvents) dropIfUnheard(name string) {
	if f := r.feeds[name]; f != nil && f.list.Len() == 0 {
		delete(r.feeds, name)
	}
}

// GameEvent delivers a raw event at once. Off the game thread it is dropped.
func (h *Host) GameEvent(name string, e GameEvent) {
	if !h.runtime.OnThread() {
		return
	}
	h.raw.seen = true
	name = lower(name)
	f := h.raw.feeds[name]
	if f == nil {
		return
	}
	if h.depth == 0 { // no frame frees these while the server hibernates
		h.link.EndCallback()
	}
	h.raw.serial++
	id := h.raw.serial
	h.raw.open[id] = e
	h.depth++
	sampling := f.begin()
	scratch := cabi.Borrow() // the frame's is never reset while the server hibernates
	ruhost.DispatchGameEventFn(&f.list, h.link, scratch, name, id, h.listenerFaulted)
	scratch.Return()
	f.end(sampling)
	h.depth--
	delete(h.raw.open, id)
}

// OpenGameEvent returns the event behind a pointer that a plugin passed to the [Engine],
// or nil unless that event is being delivered.
func (h *Host) OpenGameEvent(ev ruapi.GameEvent) GameEvent { return h.raw.open[ev] }

// field reads a key of an event, if that is still open.
func field[T any](h api, ev ruapi.GameEvent, key string, read func(GameEvent, string) (T, bool)) (value T, found bool) {
	if e := h.raw.open[ev]; e != nil {
		return read(e, key)
	}
	return value, false
}

func (h api) EvGetInt(_ *Plugin, ev ruapi.GameEvent, key string) (int32, bool) {
	return field(h, ev, key, GameEvent.Int)
}

func (h api) EvGetFloat(_ *Plugin, ev ruapi.GameEvent, key string) (float64, bool) {
	value, found := field(h, ev, key, GameEvent.Float)
	return float64(value), found
}

func (h api) EvGetUint64(_ *Plugin, ev ruapi.GameEvent, key string) (uint64, bool) {
	return field(h, ev, key, GameEvent.Uint64)
}

func (h api) EvGetString(_ *Plugin, ev ruapi.GameEvent, key string) (string, bool) {
	return field(h, ev, key, GameEvent.Text)
}

func (h api) EvGetPlayerSlot(_ *Plugin, ev ruapi.GameEvent, key string) int32 {
	if slot, found := field(h, ev, key, GameEvent.PlayerSlot); found && 0 <= slot && slot < maxSlots {
		return int32(slot)
	}
	return -1
}

// Fields is a [GameEvent] whose values are text. A player is named by slot, true and
// false read as 1 and 0, and a value that does not read as the type asked for is missing.
type Fields map[string]string

// Int implements [GameEvent].
func (f Fields) Int(key string) (int32, bool) {
	switch f[key] {
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	n, err := strconv.ParseInt(f[key], 10, 32)
	return int32(n), err == nil
}

// Float implements [GameEvent].
func (f Fields) Float(key string) (float32, bool) {
	x, err := strconv.ParseFloat(f[key], 32)
	return float32(x), err == nil
}

// Uint64 implements [GameEvent].
func (f Fields) Uint64(key string) (uint64, bool) {
	n, err := strconv.ParseUint(f[key], 10, 64)
	return n, err == nil
}

// Text implements [GameEvent].
func (f Fields) Text(key string) (string, bool) {
	text, ok := f[key]
	return text, ok
}

// PlayerSlot implements [GameEvent].
func (f Fields) PlayerSlot(key string) (int, bool) {
	slot, err := strconv.Atoi(f[key])
	return slot, err == nil
}
