package sco

import (
	"errors"
	"fmt"
	"os"

	"abikit/core"
	"abikit/core/native"
	"abikit/internal/catalog"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
	"abikit/sdk/go/scoapi"
)

// maxDepth is how deep commands and raw handlers may nest. Endless recursion
// through the host would end in a stack overflow inside Go, which nothing survives.
const maxDepth = 256

// call runs a callback of p on the game thread, and returns its result and whether
// it finished. where names it in the log.
func (h *Host) call(p *Plugin, where string, callback func() error) (result scoapi.Result, finished bool) {
	h.depth++
	err := p.life.Call(where, callback)
	h.depth--
	if _, faulted := errors.AsType[*native.Fault](err); faulted || err == cabi.ErrStopped {
		return scoapi.Crashed, false
	}
	return scoapi.ResultOf(err), true
}

// report logs an event of the runtime, and passes it on.
func (h *Host) report(e core.Event) {
	if e.Missing.Name != "" {
		e.Text += " without SCO_API_HAS"
	}
	switch e.Kind {
	case core.Crashed, core.CrashedAgain, core.Hung, core.Fatal:
		h.log.As(textlog.Error).Print("[plugin] ", e.Text)
		h.log.PrintLines("[plugin]   ", e.Fault.Stack)
		if e.Kind == core.CrashedAgain {
			h.log.As(textlog.Error).Printf("[plugin] %s faulted again in %s", e.Plugin, faultPlace(e))
		}
	case core.LeftMapped, core.LeftHandler, core.OverLimit, core.Restored:
		h.log.As(textlog.Warning).Printf("[plugin] %s: %s", e.Plugin, e.Text)
	case core.ScriptDisabled: // It stays loaded.
		h.mu.Lock()
		h.byID[e.Plugin].Reason = catalog.Reason{Code: catalog.ScriptDisabled, Text: e.Text}
		h.mu.Unlock()
	case core.HostBug:
		// A registry may be half changed, so no plugin could be withdrawn with certainty.
		// The log's writer may be what panicked.
		fmt.Fprintf(os.Stderr, "[plugin] the host failed inside a plugin's call and is stopping the process: %v\n%s\n", e.Fault, e.Fault.Stack)
		os.Exit(2)
	}
	if h.opts.OnEvent != nil {
		h.opts.OnEvent(e)
	}
}

// faultPlace says where a fault happened, in sco's words.
func faultPlace(e core.Event) string {
	if e.Caller == "" {
		return e.Where
	}
	return fmt.Sprintf("a service call from %s in %s", e.Caller, e.Where)
}
