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
	return a.post(work{owner: self, task: fn}, true)
}

// size is what a waiting invoke counts against maxWaitingBytes.
func (call *invocation) size() int64 {
	size := len(call.name)
	for _, arg := range call.args {
		size += len(arg.S.String)
	}
	return int64(size)
}

func (h *Host) postInvoke(caller *Plugin, call *invocation) error {
	fits := h.workBytes.Add(call.size()) <= maxWaitingBytes
	err := h.post(work{owner: caller, invoke: call}, fits)
	if err != nil {
		h.workBytes.Add(-call.size())
	}
	return err
}

func (h *Host) post(w work, fits bool) error {
	switch life := w.owner.life; {
	case h.closed.Load():
	case fits && h.work.PushFor(life, w):
		return nil
	case life.Running():
		life.Report(core.Event{Kind: core.OverLimit, Where: "waiting work", Text: "a task or an invoke was refused: too many are waiting"})
		return scoapi.TooMany
	case life.Stopped():
		return scoapi.BadArg
	}
	return scoapi.Unavailable
}

// dropWork discards what p has queued.
func (h *Host) dropWork(p *Plugin) {
	h.work.Purge(func(w work) bool {
		if w.owner == p && w.invoke != nil {
			h.workBytes.Add(-w.invoke.size())
		}
		return w.owner == p
	})
}

// runWork runs what is waiting now. What that queues waits for the next tick.
func (h *Host) runWork() {
	h.work.Take()
	h.work.Drain(func(w work) {
		if w.invoke != nil {
			h.workBytes.Add(-w.invoke.size())
			h.complete(w.owner, w.invoke)
			return
		}
		h.call(w.owner, "task", func() error { return w.task.Call(h.link) })
	})
}
