package lua

import (
	"slices"

	"abikit/core/sco/lua/internal/sandbox"
	"abikit/core/sco/manifest"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// event is one subscription with the host, shared by a script's listeners for that name.
type event struct {
	name      string
	label     string // for the log
	nameRef   sandbox.Ref
	fn        scoapi.EventFn
	listeners []*listener // replaced and not edited, since a dispatch may be walking it
}

type listener struct {
	identity cabi.Address
	ref      sandbox.Ref
	removed  bool
}

func (e *event) find(identity cabi.Address) int {
	return slices.IndexFunc(e.listeners, func(l *listener) bool { return l.identity == identity })
}

func (s *script) subscribe() int {
	name := s.checkText(1)
	s.lua.CheckFunction(2)
	identity := s.lua.Identity(2)
	e := s.events[name]
	switch {
	case s.disabled:
		return s.outcome(scoapi.Unavailable)
	case name == "" || len(name) > manifest.MaxDottedName || e != nil && e.find(identity) >= 0:
		return s.outcome(scoapi.BadArg)
	case e == nil && len(s.events) == maxEvents || e != nil && len(e.listeners) == maxListeners:
		return s.outcome(scoapi.TooMany)
	case e == nil:
		e = &event{name: name, label: "event " + name}
		var err error
		e.fn, err = s.api.Subscribe(name, func(_ string, data cabi.Address) { s.dispatch(e, data) })
		if err != nil {
			return s.outcome(err)
		}
		s.lua.PushValue(1)
		e.nameRef, s.events[name] = s.lua.Keep(), e
	}
	s.lua.PushValue(2)
	e.listeners = append(slices.Clip(e.listeners), &listener{identity: identity, ref: s.lua.Keep()})
	return s.outcome(nil)
}

func (s *script) unsubscribe() int {
	e := s.events[s.checkText(1)]
	s.lua.CheckFunction(2)
	i := -1
	if e != nil {
		i = e.find(s.lua.Identity(2))
	}
	if i < 0 {
		return s.outcome(scoapi.NotFound)
	}
	e.listeners[i].removed = true
	s.lua.Drop(e.listeners[i].ref)
	e.listeners = slices.Concat(e.listeners[:i], e.listeners[i+1:])
	if len(e.listeners) == 0 {
		s.lua.Drop(e.nameRef)
		s.forget(e)
	}
	return s.outcome(nil)
}

func (s *script) forget(e *event) {
	_ = s.api.Unsubscribe(e.name, e.fn) // fails only if the host has dropped it already
	delete(s.events, e.name)
}

// dispatch calls the listeners in one entry.
func (s *script) dispatch(e *event, data cabi.Address) {
	err := s.enter(func() {
		for _, l := range e.listeners {
			if l.removed || s.disabled {
				continue
			}
			s.lua.PushRef(l.ref)
			s.lua.PushRef(e.nameRef)
			if e.name == "tick" && data != 0 {
				s.lua.PushInt(int64(cabi.Load[uint32](data)))
			} else {
				s.lua.PushNil()
			}
			s.attempt(e.label, func() *sandbox.Error { return s.lua.Run(2, 0) })
		}
	})
	if err == sandbox.ErrNested {
		s.api.Log(scoapi.LogWarn, e.label+" was skipped: "+err.Error())
	}
}

func (s *script) runOnGameThread() int {
	s.lua.CheckFunction(1)
	switch {
	case s.disabled:
		return s.outcome(scoapi.Unavailable)
	case s.tasks == maxTasks:
		return s.outcome(scoapi.TooMany)
	}
	var task sandbox.Ref
	err := s.api.RunOnGameThread(func() { s.runTask(task) })
	if err == nil {
		s.lua.PushValue(1)
		task = s.lua.Keep()
		s.tasks++
	}
	return s.outcome(err)
}

func (s *script) runTask(task sandbox.Ref) {
	s.tasks--
	_ = s.enter(func() {
		s.lua.PushRef(task)
		s.lua.Drop(task)
		s.attempt("task", func() *sandbox.Error { return s.lua.Run(0, 0) })
	})
}
