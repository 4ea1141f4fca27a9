package sco

import (
	"abikit/core"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

const maxRawHandlers = 256

type rawHandler struct {
	owner      *Plugin
	capability string
	fn         scoapi.RawFn
}

func (a api) RegisterRaw(self *Plugin, name string, capability cabi.NullString, fn scoapi.RawFn) (err error) {
	defer self.reportRefusal("sco_api.register_raw", name, &err)
	if !self.mayRegister(name) || !validCapability(capability) {
		return errMalformed
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	_, err = a.admit(self, a.rawHandlers[name] != nil, len(a.rawHandlers) >= maxRawHandlers, func() { delete(a.rawHandlers, name) })
	if err == nil {
		a.rawHandlers[name] = &rawHandler{self, capability.String, fn}
		a.trace(self, core.Registered, "raw handler", name)
	}
	return err
}

func (a api) InvokeRaw(_ *Plugin, name string, in []byte, out cabi.Buffer[uint32]) error {
	if out.Size == 0 {
		if out.Data != 0 {
			return scoapi.BadArg
		}
		// A handler may count on a size variable.
		scratch := cabi.Borrow()
		defer scratch.Return()
		out = cabi.NewBuffer[uint32](scratch, 0)
	}
	capacity := out.Len()
	result, finished := a.runRaw(name, in, out)
	switch {
	case !finished:
		out.SetLen(0)
	case result == scoapi.OK && out.Len() > capacity:
		return scoapi.TooMany
	}
	return result.Err()
}

// runRaw also reports whether the result is the handler's own.
func (h *Host) runRaw(name string, in []byte, out cabi.Buffer[uint32]) (scoapi.Result, bool) {
	h.mu.RLock()
	handler := h.rawHandlers[name]
	h.mu.RUnlock()
	switch {
	case h.closed.Load():
		return scoapi.Unavailable, false
	case handler == nil:
		return scoapi.NotFound, false
	case !h.allows(handler.capability):
		return scoapi.Unavailable, false
	case h.depth >= maxDepth:
		return scoapi.TooMany, false
	}
	h.trace(handler.owner, core.Reached, "raw handler", name)
	return h.call(handler.owner, name, func() error { return handler.fn.Call(h.link, in, out) })
}
