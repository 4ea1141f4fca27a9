// Package sco hosts sco plugins: native libraries, Go built-ins, and, through
// optional packages, Lua scripts and data packs.
//
// The goroutine that calls [Start] becomes the game thread. Every plugin
// callback runs on it, from inside [Host.Tick] or another method that says it
// belongs there; the other methods are safe from any thread. A plugin that is
// refused or faults is reported and costs only itself and its dependents.
package sco

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"abikit/core"
	"abikit/core/bind"
	"abikit/core/internal/queue"
	"abikit/internal/catalog"
	"abikit/internal/textlog"
	"abikit/sdk/go/cabi"
)

// Errors of the methods that belong on the game thread.
var (
	ErrWrongThread = errors.New("not on the game thread")
	ErrBusy        = errors.New("called from inside a plugin callback or a reload")
	ErrStopped     = errors.New("the host has stopped")
)

// Host is a running plugin system.
type Host struct {
	opts    Options
	log     *textlog.Log
	link    *cabi.Link
	runtime *bind.Host[Plugin]
	table   *bind.Table
	hooks   []Hooks

	work         *queue.Queue[work]
	workBytes    atomic.Int64
	closed       atomic.Bool // nothing new is admitted: the last plugins are unloading
	capabilities atomic.Pointer[map[string]bool]
	statusLine   atomic.Pointer[string]

	// The game thread's own.
	depth       int        // how many calls into plugins are under way
	dispatching []*topic   // the events among them
	scratch     cabi.Arena // their arguments
	changing    bool       // plugins are being loaded or unloaded
	running     []*Plugin
	crashed     []Script     // to close when they are off the stack
	tick        topic        // always in topics, so that Tick need not look it up
	now         cabi.Address // the data of the tick event
	frame       uint64       // counts the calls of Tick
	ticking     bool         // one of them is under way

	mu            sync.RWMutex // never held while a plugin or a hook runs
	phase         Phase
	listings      []*listing // built-ins, then folders in byte order; only the game thread writes
	leaving       []*Plugin  // claimed for a reload, so that no table of theirs may get out
	byID          map[string]*listing
	topics        map[string]*topic
	subscriptions map[subscription]core.Registration
	commands      map[string]*command
	commandOrder  []*command
	rawHandlers   map[string]*rawHandler
	services      map[string]*service
}

// Start loads the plugins, logs the report and raises game.ready. It locks the
// calling goroutine to its thread until [Host.Stop]. Its errors are about the
// host itself, and never about a plugin.
func Start(opts Options) (*Host, error) {
	if opts.Dir != "" {
		dir, err := filepath.Abs(opts.Dir) // the product may change directory later
		if err != nil {
			return nil, err
		}
		opts.Dir = dir
	}
	opts.Product = cmp.Or(opts.Product, "abikit")
	h := &Host{
		opts:          opts,
		log:           textlog.New(opts.Log, ""),
		work:          queue.New[work](maxWaiting, queue.RefuseNewest),
		phase:         Starting,
		topics:        map[string]*topic{},
		subscriptions: map[subscription]core.Registration{},
		commands:      map[string]*command{},
		rawHandlers:   map[string]*rawHandler{},
		services:      map[string]*service{},
	}
	h.capabilities.Store(new(map[string]bool))
	if err := h.buildTable(); err != nil {
		return nil, err
	}
	h.runtime.ClaimThread()
	found, err := h.open()
	if err != nil {
		h.runtime.ReleaseThread()
		return nil, errors.Join(err, h.closeExtensions())
	}

	removeForeignCopies(found)
	h.changing = true
	h.setListings(h.builtinListings(), found, nil)
	for _, l := range packsFirst(h.reportDiscovery(h.listings)) {
		h.load(l, h.build(l), nil)
	}
	h.changing = false
	h.addReloadCommand()
	if len(h.listings) > 0 || !opts.QuietIfEmpty {
		for _, line := range h.Report() {
			h.log.As(textlog.Routine).Print(line)
		}
	}
	h.setPhase(Running)
	return h, h.Raise("game.ready", 0)
}

// open does all that can fail, up to discovery.
func (h *Host) open() ([]*catalog.Entry, error) {
	for _, name := range h.opts.Capabilities {
		if err := h.SetCapability(name, true); err != nil {
			return nil, err
		}
	}
	h.tick.name, h.topics[tickEvent] = tickEvent, &h.tick
	h.now = h.link.Bridge.Alloc(4)
	for _, extension := range h.opts.Extensions {
		hooks, err := extension.Open(h)
		if err != nil {
			return nil, err
		}
		h.hooks = append(h.hooks, hooks)
	}
	return h.discover()
}

// Tick runs the tasks and invokes that are waiting, and then raises the tick
// event with the time in milliseconds. It belongs on the game thread.
func (h *Host) Tick(nowMS uint32) error {
	if !h.runtime.OnThread() || h.depth > 0 || h.changing {
		return h.checkIdle()
	}
	h.frame, h.ticking = h.frame+1, true
	h.runtime.BeginFrame()
	if h.crashed != nil {
		h.settle()
	}
	if !h.work.Empty() {
		h.runWork()
	}
	cabi.Store(h.now, nowMS)
	h.dispatch(&h.tick, h.now)
	h.ticking = false
	return nil
}

// Frame returns the number of the [Host.Tick] that is under way, counting from
// 1, or 0 between ticks. It belongs on the game thread.
func (h *Host) Frame() uint64 {
	if !h.ticking {
		return 0
	}
	return h.frame
}

// Stop raises game.exit, discards queued work, and unloads the plugins, newest
// first. It belongs on the game thread, outside any callback. Another host may
// be started afterwards.
func (h *Host) Stop() error {
	if err := h.checkIdle(); err != nil {
		return err
	}
	h.settle()
	h.changing = true
	h.setPhase(Stopping)
	h.Raise("game.exit", 0)
	h.closed.Store(true)
	h.work.Purge(func(work) bool { return true })
	for len(h.running) > 0 {
		h.unload(h.running[len(h.running)-1].listing)
	}
	for _, l := range h.listings {
		if l.State == Loaded { // a data pack
			h.unload(l)
		}
	}
	h.settle()
	err := h.closeExtensions()
	h.setPhase(Stopped)
	h.runtime.ReleaseThread()
	return err
}

func (h *Host) closeExtensions() (err error) {
	for _, hooks := range slices.Backward(h.hooks) {
		if hooks.Close != nil {
			err = errors.Join(err, hooks.Close())
		}
	}
	return err
}

// checkThread says why the caller may not call into plugins, if it may not.
func (h *Host) checkThread() error {
	switch {
	case h.closed.Load():
		return ErrStopped
	case !h.runtime.OnThread():
		return ErrWrongThread
	}
	return nil
}

// checkIdle is checkThread for what must not happen inside a callback.
func (h *Host) checkIdle() error {
	err := h.checkThread()
	if err == nil && (h.depth > 0 || h.changing) {
		return ErrBusy
	}
	return err
}

// settle finishes cleaning up after faults. No plugin may be on the stack.
func (h *Host) settle() {
	h.runtime.Settle()
	for _, script := range h.crashed {
		script.Close()
	}
	h.crashed = nil
}

func (h *Host) setPhase(phase Phase) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.phase = phase
}

// Closing reports whether [Host.Stop] has begun to unload the plugins.
func (h *Host) Closing() bool { return h.closed.Load() }

// OnGameThread reports whether the caller is on the game thread.
func (h *Host) OnGameThread() bool { return h.runtime.OnThread() }

// Logf writes one line to the host's log.
func (h *Host) Logf(format string, args ...any) { h.log.Printf(format, args...) }
