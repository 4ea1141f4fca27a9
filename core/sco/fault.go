package sco

import (
	"fmt"
	"os"

	"abikit/core"
	"abikit/core/native"
	"abikit/internal/catalog"
	"abikit/sdk/go/scoapi"
)

// maxDepth is how deep commands and raw handlers may nest. Endless recursion
// through the host would end in a stack overflow inside Go, which nothing survives.
const maxDepth = 256

// enter and leave bracket a call into p on the game thread.
func (h *Host) enter(p *Plugin) {
	h.depth++
	p.calls++
}

// leave takes the call's error, and returns its result and whether it finished.
// where names the callback in the log.
func (h *Host) leave(p *Plugin, where string, err error) (result scoapi.Result, finished bool) {
	fault, faulted := err.(*native.Fault)
	if faulted {
		h.blame(p, where, fault)
		err = scoapi.Crashed
	}
	h.depth--
	p.calls--
	return scoapi.ResultOf(err), !faulted
}

// blame contains a fault in a callback of owner. If it arose in another
// plugin's code, that plugin is stopped and owner carries on.
func (h *Host) blame(owner *Plugin, where string, fault *native.Fault) {
	culprit, _ := h.images.Blame(owner, fault)
	// The frame that runs out of stack is seldom the one that used it up.
	if culprit == owner || fault.Kind == native.StackOverflow {
		h.contain(owner, where, fault)
		return
	}
	h.contain(culprit, fmt.Sprintf("a service call from %s in %s", owner.id, where), fault)
}

// entered passes on the error of query, load or unload, having contained it if
// it is a fault. Whoever caused that, p is left half done and takes the blame.
func (h *Host) entered(p *Plugin, entryPoint string, err error) error {
	if fault, ok := err.(*native.Fault); ok {
		h.contain(p, entryPoint, fault)
	}
	return err
}

// strayFault hears of a fault that no callback of the host's can return.
func (h *Host) strayFault(p *Plugin, fault *native.Fault) {
	h.contain(p, "a call off the game thread", fault)
}

// contain stops p at once, from any thread. Its state follows on the game thread.
func (h *Host) contain(p *Plugin, where string, fault *native.Fault) {
	first := h.end(p, ending{catalog.Crashed, catalog.Because(catalog.Fault, "crashed in %s (%s)", where, fault.Cause())})
	h.log.Print("[plugin] ", core.CrashMessage(p.id, where, fault), h.binding.ExplainOverread(fault, "SCO_API_HAS"))
	h.log.PrintLines("[plugin]   ", fault.Stack)
	if h.opts.OnFault != nil {
		h.opts.OnFault(p.id, fault)
	}
	switch {
	case !first:
		h.log.Printf("[plugin] %s faulted again in %s", p.id, where)
	case h.thread.IsCurrent():
		h.settle(p)
	default:
		h.chores.Push(func() { h.settle(p) })
	}
}

// controlledStop ends the process after a panic in the host's own code under a
// plugin's call. A registry may be half changed, so no plugin could be withdrawn
// with certainty. It avoids the log, whose writer may be what panicked.
func controlledStop(fault *native.Fault) {
	fmt.Fprintf(os.Stderr, "[plugin] the host failed inside a plugin's call and is stopping the process: %v\n%s\n", fault, fault.Stack)
	os.Exit(2)
}
