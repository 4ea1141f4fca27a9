package sco

import "abikit/sdk/go/scoapi"

// maxWaiting is the ABI's limit on tasks and queued invokes together.
const maxWaiting = 65536

// work is a task, or an invoke made off the game thread.
type work struct {
	owner  *Plugin
	task   scoapi.TaskFn
	invoke *invocation
}

func (a api) RunOnGameThread(self *Plugin, fn scoapi.TaskFn) error {
	return a.post(work{owner: self, task: fn})
}

func (h *Host) post(w work) error {
	switch {
	case h.closed.Load():
		return scoapi.Unavailable
	case h.work.PushFor(&w.owner.life, w):
		return nil
	case w.owner.life.Running():
		return scoapi.TooMany
	}
	return scoapi.BadArg
}

// runWork runs what is waiting now. What that queues waits for the next tick.
func (h *Host) runWork() {
	h.work.Take()
	h.work.Drain(func(w work) {
		if w.invoke != nil {
			h.complete(w.owner, w.invoke)
			return
		}
		h.enter(w.owner)
		h.leave(w.owner, "task", w.task.Call(h.link))
	})
}
