// Package bind is what generated host bindings stand on: it joins their tables of
// functions and their loader to the runtime in package core.
//
// It knows no API. Generated code decides which checks a member needs and what
// a refused call returns.
package bind

import (
	"fmt"
	"os"
	"sync"

	"abikit/core"
	"abikit/core/native"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
)

// Config sets up a [Host]. P is what the host keeps about a plugin.
type Config[P any] struct {
	// Version is the minor to present. Zero means the newest.
	Version cabi.Version

	// OnEvent hears of all that happens to the plugins. The default writes to standard
	// error what no call can return: hangs, faults on plugins' own threads, and the like.
	OnEvent func(core.Event)

	// Policy is for a host that calls package core itself, and not the generated Open or Load.
	Policy core.Policy

	Options
}

// Options are for tools that examine a plugin. They cost nothing when unset.
type Options struct {
	// Fenced ends each table at a page that faults, so that a plugin which reads a
	// newer member is caught. The event of that fault names the member.
	Fenced bool

	// Traced adds the events core.Registered, core.Reached and core.Sought.
	Traced bool

	// OnCall hears of every call to a table once it has its result, on the calling thread.
	// caller is nil if neither a handle nor the call in progress shows who made it.
	OnCall func(member cabi.Slot, caller *core.Plugin)

	// Amend may change each table before it is made. With it, a host may present a
	// newer minor than its bindings know.
	Amend func(Checker, *Layout)
}

// Checker is a [Host] of any P, for code that serves functions which the bindings do not know.
type Checker interface {
	Build(Layout) (*Table, error)
	Plugin(handle cabi.Address) *core.Plugin
	Owner(native.Image) *core.Plugin
	HasRemains(handle cabi.Address) bool
	LinkOf(handle cabi.Address) *cabi.Link
	OnThread() bool
	Refuse(member string, why core.Cause, handle cabi.Address, result cabi.Word) cabi.Word
	RefuseOff(member, thread string, handle cabi.Address, result cabi.Word) cabi.Word
}

// The checks that a call can fail.
const (
	DeadHandle  = core.DeadHandle
	DeadObject  = core.DeadObject
	WrongThread = core.WrongThread
	BadArgument = core.BadArgument
)

// Host is what the tables of one plugin system share. It is safe for concurrent
// use and never freed, since a stray thread may call a table at any time.
type Host[P any] struct {
	*core.Runtime
	core.Handles[P]

	config Config[P]

	mu     sync.Mutex
	fences []fence
}

// NewHost returns a host whose game thread is the caller's, and locks the calling
// goroutine to that thread. A host that runs frames claims a thread for itself.
func NewHost[P any](config Config[P]) (h *Host[P], err error) {
	if config.OnEvent == nil {
		config.OnEvent = printUnreturned
	}
	h = &Host[P]{config: config}
	h.Runtime, err = core.New(core.Config{Version: config.Version, OnEvent: config.OnEvent, Policy: config.Policy, Traced: config.Traced, MemberAt: h.memberAt})
	if err != nil {
		return nil, err
	}
	if !config.Policy.Frames {
		h.ClaimThread()
	}
	return h, h.Reserve()
}

func printUnreturned(e core.Event) {
	switch {
	case e.Kind == core.Fatal: // its first line is there already
		fmt.Fprint(os.Stderr, e.Fault.Stack)
	case e.Kind == core.Caught:
		textlog.New(os.Stderr, "").PrintLines(e.Plugin+": ", e.Text)
	case e.Kind == core.Hung, e.Fault != nil && e.Plugin == "", e.Where == core.OffThread:
		fmt.Fprintf(os.Stderr, "%s\n%s", textlog.Escape(e.Text), e.Fault.Stack)
	}
}

// Refuse reports a refused call and returns its result. handle is the call's self or else
// its this, and 0 if member takes neither.
func (h *Host[P]) Refuse(member string, why core.Cause, handle cabi.Address, result cabi.Word) cabi.Word {
	text := " was refused for a NULL, short or oversized argument"
	switch why {
	case DeadHandle:
		text = " was refused for a handle that is NULL, foreign or of an unloaded plugin"
	case DeadObject:
		text = " was refused for an object that is NULL, foreign or destroyed"
	case WrongThread:
		return h.RefuseOff(member, "game", handle, result)
	}
	h.reportCall(handle, core.Event{Kind: core.BadCall, Where: member, Cause: why, Text: member + text})
	return result
}

// RefuseOff is [Host.Refuse] for a call that belongs on the named thread.
func (h *Host[P]) RefuseOff(member, thread string, handle cabi.Address, result cabi.Word) cabi.Word {
	text := member + " was called off the " + thread + " thread and refused"
	h.reportCall(handle, core.Event{Kind: core.BadCall, Where: member, Cause: WrongThread, Text: text})
	return result
}

func (h *Host[P]) reportCall(handle cabi.Address, e core.Event) {
	if p := h.Plugin(handle); p != nil {
		p.Report(e)
	} else {
		h.Report(e)
	}
}

// Plugin returns the running load that holds handle, or the only one that has been handed
// the host's object at that address. It is nil if there is none.
func (h *Host[P]) Plugin(handle cabi.Address) *core.Plugin {
	if p := h.Handles.Plugin(handle); p != nil || handle == 0 {
		return p
	}
	return core.PluginOf(h.Link.Holder(handle))
}

// LinkOf returns the link of the load that holds handle, or else the host's own.
func (h *Host[P]) LinkOf(handle cabi.Address) *cabi.Link {
	if p := h.Plugin(handle); p != nil {
		return p.Link
	}
	return h.Link
}

// ForCallback returns the keeper of what lasts until the calling thread's callback returns. The host
// knows when that is only on its main thread and its named ones. On any other, it is the plugin's.
func (h *Host[P]) ForCallback(handle cabi.Address) *cabi.Keeper {
	if k := h.Link.ForPart(); k != nil {
		return k
	}
	if h.OnThread() {
		return &h.Link.ForCallback().Keeper
	}
	return h.LinkOf(handle).ForPlugin()
}

// Callback returns a callback that ends with the load that passed it: the one that holds
// handle or, without one, that holds fn. A host that runs frames sees to that itself.
func (h *Host[P]) Callback(handle cabi.Address, fn cabi.Func, context cabi.Address) cabi.Callback {
	callback := cabi.Callback{Func: fn, Context: context}
	if h.config.Policy.Frames || fn == 0 {
		return callback
	}
	p := h.Plugin(handle)
	if p == nil {
		p = h.Owner(native.ImageAt(fn))
	}
	if p != nil {
		callback.Owner = p.Link
	}
	return callback
}
