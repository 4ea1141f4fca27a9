// Package bind is the run-time support of generated host bindings: the handles
// that plugins pass as self, the thread rule, and the tables of thunks.
//
// It knows no API. Generated code decides which checks a member needs and what
// a refused call returns.
package bind

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// Config sets up a [Host]. P is the host's own record of one load of one plugin.
type Config[P any] struct {
	// Version is the minor to present. Zero means the newest.
	Version cabi.Version

	// OnWrongThread hears of each call that was refused for its thread, on that
	// thread. member is written as table.member; plugin is nil if it takes no self.
	OnWrongThread func(plugin *P, member string)

	// OnBug hears of a panic in the host's own methods, after which the plugin's call
	// is refused. The default writes to standard error.
	OnBug func(*native.Fault)

	// OnStrayFault hears, on the faulting thread, of a fault that no call can return,
	// in a plugin from [Host.Open]. The plugin has been stopped. The default writes
	// to standard error.
	OnStrayFault func(plugin *P, fault *native.Fault)

	Options
}

// Options are for tools that examine a plugin. They cost nothing when unset.
type Options struct {
	// Fenced ends each table at a page that faults, so that a plugin which reads a
	// newer member is caught. [Host.ExplainOverread] then names it.
	Fenced bool

	// OnFence hears of each fenced table, for a tool that must name the member after
	// the fault has ended the process.
	OnFence func(Fence)

	// OnCall hears of every call to a table once it has its result, on the calling thread.
	OnCall func(member cabi.Slot, result cabi.Word)

	// OnRefusal hears of every call that a generated check refused.
	OnRefusal func(member string, why Refusal)
}

// Refusal is the check that a call failed.
type Refusal string

// The checks.
const (
	DeadHandle  Refusal = "a handle that is NULL, foreign or of an unloaded plugin"
	WrongThread Refusal = "the wrong thread"
	BadArgument Refusal = "a NULL, short or oversized argument"
)

// Host is what the tables of one plugin system share. It is safe for concurrent
// use and never freed, since a stray thread may call a table at any time.
type Host[P any] struct {
	Link *cabi.Link
	Handles[P]

	config Config[P]
	thread atomic.Uintptr

	mu     sync.Mutex
	fences []Fence
}

// NewHost returns a host whose main thread is the caller's. The caller must stay
// locked to it with runtime.LockOSThread.
func NewHost[P any](config Config[P]) (*Host[P], error) {
	if config.OnBug == nil {
		config.OnBug = printFault
	}
	if config.OnStrayFault == nil {
		config.OnStrayFault = func(_ *P, f *native.Fault) { fmt.Fprintf(os.Stderr, "plugin %s crashed: %v\n", f.Image.Plugin(), f) }
	}
	module, err := native.NewHostModule(config.OnBug)
	if err != nil {
		return nil, err
	}
	h := &Host[P]{Link: cabi.NewLink(module, config.Version), config: config}
	h.SetThread(native.CurrentThread())
	return h, h.Handles.reserve()
}

// SetThread names the main thread. With zero, no thread is.
func (h *Host[P]) SetThread(t native.Thread) { h.thread.Store(uintptr(t)) }

// OnThread reports whether the caller is on the main thread.
func (h *Host[P]) OnThread() bool { return h.thread.Load() == uintptr(native.CurrentThread()) }

// Refuse reports a refused call and returns its result.
func (h *Host[P]) Refuse(member string, why Refusal, result cabi.Word) cabi.Word {
	if h.config.OnRefusal != nil {
		h.config.OnRefusal(member, why)
	}
	return result
}

// RefuseThread is [Host.Refuse] for a call off the main thread.
func (h *Host[P]) RefuseThread(member string, plugin *P, result cabi.Word) cabi.Word {
	if h.config.OnWrongThread != nil {
		h.config.OnWrongThread(plugin, member)
	}
	return h.Refuse(member, WrongThread, result)
}

func printFault(f *native.Fault) { fmt.Fprintf(os.Stderr, "host bug: %v\n%s\n", f, f.Stack) }
