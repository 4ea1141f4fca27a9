package ru

import (
	"math"

	"abikit/core/ru/ruhost"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/ruapi"
)

// Frame runs one server frame, after the game's own: pending loads and unloads; then
// tasks, commands, events, log lines and cvar answers; on_tick if the game is
// simulating; and on_frame.
//
// The first call locks its goroutine to the thread, which becomes the game thread, and
// loads the plugins. Frame panics on any other thread or inside a callback, and does
// nothing after Close.
func (h *Host) Frame(simulating bool) {
	if (!h.runtime.OnThread() || h.depth > 0) && !h.claimThread() {
		return
	}
	first := h.frames == 0
	h.depth++
	h.frames++
	h.runtime.BeginFrame()
	if first || !h.requests.Empty() {
		h.runRequests(first)
	}
	start := h.clock()
	tick := ruapi.TickInfo{Now: start, Simulating: simulating, GameTime: math.NaN()}
	if !h.tasks.Empty() || !h.invocations.Empty() || !h.events.Empty() || !h.logLines.Empty() || h.cvars.count.Load() > 0 {
		h.deliver(start)
		tick.Now = h.clock()
	}
	if h.game.Time != nil {
		tick.GameTime = h.game.Time()
	}
	if simulating {
		h.simulated++
	}
	tick.Frame = h.simulated
	if simulating {
		h.tick(&h.ticks, &tick)
	}
	h.tick(&h.frameEnds, &tick)
	h.scratch.Reset()
	h.watchFrame(start, h.clock())
	h.depth--
}

// claimThread claims the game thread, unless the host is closed.
func (h *Host) claimThread() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.closed.Load():
		return false
	case !h.runtime.ClaimThread():
		panic("ru: Frame called off the game thread")
	case h.depth > 0:
		panic("ru: Frame called inside a callback")
	}
	return true
}

// runRequests does what may load or unload code. No plugin is on the stack and no lock is held.
func (h *Host) runRequests(scan bool) {
	h.requests.Take()
	if scan {
		h.scan()
	}
	h.requests.Drain(func(run func()) { run() })
	h.lastFrameEnd = h.clock() // loading does not make the frame late
	h.watchLosses(h.lastFrameEnd)
}

// deliver takes every batch before it runs any, so what a callback queues waits a frame.
func (h *Host) deliver(now float64) {
	h.tasks.Take()
	h.invocations.Take()
	h.events.Take()
	h.logLines.Take()
	answers := h.cvars.due(now)
	h.watchLosses(now)
	h.tasks.Drain(h.runTask)
	h.invocations.Drain(h.runCommand)
	h.events.Drain(h.deliverEvent)
	h.logLines.Drain(h.deliverLogLine)
	for _, query := range answers {
		h.answerCvar(query)
	}
}

func (h *Host) tick(f *feed, info *ruapi.TickInfo) {
	if f.list.Len() > 0 {
		sampling := f.begin()
		ruhost.DispatchTickFn(&f.list, h.link, &h.scratch, info, h.listenerFaulted)
		f.end(sampling)
	}
}

func (h api) OnTick(self *Plugin, fn ruapi.TickFn) ruapi.Handle {
	return h.listen(self, Registration{Kind: Tick}, cabi.Callback(fn), &h.ticks)
}

func (h api) OnFrame(self *Plugin, fn ruapi.TickFn) ruapi.Handle {
	return h.listen(self, Registration{Kind: Frame}, cabi.Callback(fn), &h.frameEnds)
}

type task struct {
	owner *Plugin
	fn    ruapi.TaskFn
}

func (h api) PostToGameThread(self *Plugin, fn ruapi.TaskFn) bool {
	return h.tasks.PushFor(self.life, task{self, fn})
}

func (h *Host) runTask(t task) {
	h.call(t.owner, Task, Task.String(), func() error { return t.fn.Call(h.link) })
}
