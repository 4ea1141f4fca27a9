// Package lua runs sco plugins of kind lua, on the system's Lua 5.4 library.
//
// Scripts are untrusted. Each has a state of its own with no access to files,
// runs within budgets of steps, time and memory, and reaches the host only
// as a native plugin could, through the sco_api table.
package lua

import (
	"cmp"
	"fmt"
	"time"

	"abikit/core/native"
	"abikit/core/sco"
	"abikit/core/sco/lua/internal/sandbox"
	"abikit/sdk/go/scoapi"
)

// Options holds the budgets. A zero field takes its default.
type Options struct {
	Steps       int64         // for a load, an event, a command or a task; 1,000,000
	Time        time.Duration // for the same, and for all that scripts do in one frame; 2 s
	Memory      int64         // live bytes of one script; 64 MiB
	TotalMemory int64         // live bytes of all scripts; 256 MiB
}

// Limits of the runtime, and of each script.
const (
	maxScripts = 64
	maxNesting = 8

	maxErrors    = 3
	maxCommands  = 64
	maxEvents    = 16
	maxListeners = 64 // of one event
	maxTasks     = 16
)

// Runtime is the [sco.ScriptRuntime] of one host.
type Runtime struct {
	pool       *sandbox.Pool
	scripts    []*script
	signatures map[string][]scoapi.ArgDef // of the host's commands, when they were last listed

	timeLimit time.Duration
	frame     uint64        // the last in which a script ran
	frameTime time.Duration // that the scripts used in it
}

// New returns a runtime. It opens the Lua library when it meets its first script.
func New(opts Options) *Runtime {
	limits := sandbox.Limits{
		Steps:       cmp.Or(opts.Steps, 1_000_000),
		Time:        cmp.Or(opts.Time, 2*time.Second),
		Depth:       maxNesting,
		Memory:      cmp.Or(opts.Memory, 64<<20),
		TotalMemory: cmp.Or(opts.TotalMemory, 256<<20),
	}
	return &Runtime{pool: sandbox.NewPool(limits), timeLimit: limits.Time}
}

// Available returns nil if the Lua library can be loaded, and otherwise the
// reason that scripts are refused with, which says what to install.
func Available() error { return sandbox.Load() }

// Open implements [sco.ScriptRuntime].
func (r *Runtime) Open(h *sco.Host, p *sco.Plugin, source []byte, module *native.Module) (sco.Script, error) {
	if len(r.scripts) == maxScripts {
		return nil, fmt.Errorf("too many scripts: the limit is %d", maxScripts)
	}
	state, err := r.pool.NewState(module)
	if err != nil {
		return nil, err
	}
	s := &script{runtime: r, host: h, plugin: p, source: source, lua: state, events: map[string]*event{}, settingReaders: map[string]func() error{}}
	r.scripts = append(r.scripts, s)
	return s, nil
}
