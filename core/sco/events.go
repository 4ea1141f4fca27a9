package sco

import (
	"abikit/core"
	"abikit/core/native"
	"abikit/core/sco/scohost"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

const (
	tickEvent        = "tick"
	maxSubscriptions = 512
	maxEventName     = 4096 // bytes
)

// topic is an event that has listeners.
type topic struct {
	name      string
	listeners native.List[*subscription]
}

// subscription is a listener's identity, of which its context is no part.
type subscription struct {
	owner *Plugin
	event string
	fn    cabi.Func
}

// String names the callback in the report of a hang.
func (s *subscription) String() string { return s.event }

func (a api) Subscribe(self *Plugin, event string, fn scoapi.EventFn) (err error) {
	defer self.reportRefusal("sco_api.subscribe", event, &err)
	if event == "" {
		return errMalformed
	}
	key := subscription{self, event, fn.Func}
	a.mu.Lock()
	defer a.mu.Unlock()
	t := a.topics[event]
	if t == nil {
		t = &topic{name: event}
	}
	var listener *native.Entry[*subscription]
	held, err := a.admit(self, a.subscriptions[key] != 0, len(a.subscriptions) >= maxSubscriptions || len(event) > maxEventName, func() {
		delete(a.subscriptions, key)
		t.listeners.Remove(listener)
		if t.listeners.Len() == 0 && t != &a.tick {
			delete(a.topics, event)
		}
	})
	if err == nil {
		listener = t.listeners.Add(fn.Func, cabi.Word(fn.Context), &key)
		a.topics[event], a.subscriptions[key] = t, held
		a.trace(self, core.Registered, "event", event)
	}
	return err
}

func (a api) Unsubscribe(self *Plugin, event string, fn scoapi.EventFn) error {
	a.mu.RLock()
	held := a.subscriptions[subscription{self, event, fn.Func}]
	a.mu.RUnlock()
	if !self.life.Withdraw(held) {
		return scoapi.NotFound
	}
	return nil
}

// Raise calls the listeners of an event, in the order they subscribed. data,
// which may be zero, must stay put until it returns. It belongs on the game thread.
func (h *Host) Raise(event string, data cabi.Address) error {
	if err := h.checkThread(); err != nil {
		return err
	}
	h.mu.RLock()
	t := h.topics[event]
	h.mu.RUnlock()
	if t != nil {
		h.dispatch(t, data)
	}
	return nil
}

func (h *Host) dispatch(t *topic, data cabi.Address) {
	if h.opts.Bind.Traced {
		for listener := range t.listeners.All() {
			h.trace(listener.Value.owner, core.Reached, "event", t.name)
		}
	}
	h.depth++
	h.dispatching = append(h.dispatching, t)
	scohost.DispatchEventFn(&t.listeners, h.link, &h.scratch, t.name, data, func(s *subscription, fault *native.Fault) {
		s.owner.life.Blame(s.event, fault)
	})
	h.dispatching = h.dispatching[:len(h.dispatching)-1]
	h.depth--
	if len(h.dispatching) == 0 {
		h.scratch.Reset()
	}
}

// onStack reports whether the game thread is inside a callback of p.
func (h *Host) onStack(p *Plugin) bool {
	for _, t := range h.dispatching {
		for listener := range t.listeners.Running() {
			if listener.owner == p {
				return true
			}
		}
	}
	return p.life.Busy()
}
