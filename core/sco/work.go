package sco

import (
	"abikit/core"
	"abikit/sdk/go/scoapi"
)

const (
	maxWaiting      = 65536    // the ABI's limit on tasks and queued invokes together
	maxWaitingBytes = 64 << 20 // of the names and strings of those invokes
)

// work is a task, or an invoke made off the game thread.
type work struct {
	owner  *Plugin
	task   scoapi.TaskFn
	invoke *invocation
}

func (a api) RunOnGameThread(self *Plugin, fn scoapi.TaskFn) error {
	return a.post(work{owner: self, task: fn})
}

// bytes counts the text that w holds.
func (w work) bytes() (n int64) {
	if w.invoke == nil {
		return 0
	}
	for _, arg := range w.invoke.args {
		n += int64(len(arg.S.String))
	}
	return n + int64(len(w.invoke.name))
}

func (h *Host) post(w work) error {
	if h.closed.Load() {
		return scoapi.Unavailable
	}
	size := w.bytes()
	if (size == 0 || h.workBytes.Add(size) <= maxWaitingBytes) && h.work.PushFor(w.owner.life, w) {
		return nil
	}
	h.workBytes.Add(-size)
	switch {
	case w.owner.life.Running():
		w.owner.Report(core.Event{Kind: core.OverLimit, Where: "waiting work", Text: "a task or an invoke was refused: too many are waiting"})
		return scoapi.TooMany
	case w.owner.life.Stopped():
		return scoapi.BadArg
	}
	return scoapi.Unavailable
}

// dropWork discards what p has queued.
func (h *Host) dropWork(p *Plugin) {
	h.work.Purge(func(w work) bool {
		if w.owner == p {
			h.workBytes.Add(-w.bytes())
		}
		return w.owner == p
	})
}

// runWork runs what is waiting now. What that queues waits for the next tick.
func (h *Host) runWork() {
	h.work.Take()
	h.work.Drain(func(w work) {
		if w.invoke != nil {
			h.workBytes.Add(-w.bytes())
			h.complete(w.owner, w.invoke)
			return
		}
		h.call(w.owner, "task", func() error { return w.task.Call(h.link) })
	})
}
