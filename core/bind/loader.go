package bind

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// ErrBusy is the error of [Loaded.Unload] during a call into the plugin.
var ErrBusy = errors.New("a call into the plugin is in progress")

// Loaded is a library that a generated loader has opened. It is safe for concurrent use.
type Loaded struct {
	// Link is for calls into this plugin, its callbacks included. A fault in one stops
	// the plugin as [Loaded.Abandon] does, and later calls give [cabi.ErrStopped].
	Link *cabi.Link

	// Self is the plugin's handle.
	Self cabi.Address

	Library *native.Library

	kill func()

	mu      sync.Mutex
	unload  func() error
	calls   int // in progress
	stopped bool
}

// Open loads the library at path for plugin, unless it lacks one of the exports.
func (h *Host[P]) Open(path string, plugin *P, exports []string) (*Loaded, error) {
	library, err := native.Open(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), path, exports...)
	if err != nil {
		return nil, err
	}
	self, err := h.Issue(plugin)
	l := &Loaded{Self: self, Library: library, kill: func() { h.Kill(self, nil) }}
	l.Link = cabi.NewLink(guard{h.Link.Bridge, l}, h.Link.Version)
	if err != nil {
		return nil, l.Refuse(err)
	}
	library.OnStrayFault(func(f *native.Fault) {
		l.Abandon()
		h.config.OnStrayFault(plugin, f)
	})
	return l, nil
}

// Refuse closes a library that could not start, and returns why.
func (l *Loaded) Refuse(why error) error {
	if l.stop() {
		l.Library.Close()
	}
	return why
}

// Started gives [Loaded.Unload] the plugin's unload entry point.
func (l *Loaded) Started(unload func() error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unload = unload
}

// Unload calls the plugin's unload entry point, kills its handle and closes the library.
func (l *Loaded) Unload() error {
	unload, err := l.takeUnload()
	if err != nil {
		return err
	}
	if unload != nil {
		err = unload()
	}
	return l.Refuse(err)
}

func (l *Loaded) takeUnload() (unload func() error, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.stopped:
		return nil, cabi.ErrStopped
	case l.calls > 0:
		return nil, ErrBusy
	}
	unload, l.unload = l.unload, nil
	return unload, nil
}

// Abandon stops a plugin that has faulted. It gets no unload call and stays
// mapped, since its threads may still run.
func (l *Loaded) Abandon() {
	l.stop()
	l.Library.Abandon()
}

// stop refuses all further calls, and reports whether the code may be unmapped.
func (l *Loaded) stop() (idle bool) {
	l.kill()
	l.Link.Stop()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stopped = true
	if l.calls > 0 {
		l.Library.Abandon()
	}
	return l.calls == 0
}

// guard is the bridge of a [Loaded]'s link.
type guard struct {
	cabi.Bridge
	loaded *Loaded
}

func (g guard) Call(fn cabi.Func, shape cabi.Shape, args *cabi.Args) (cabi.Word, error) {
	if !g.enter() {
		return 0, cabi.ErrStopped
	}
	defer g.leave()
	result, err := g.Bridge.Call(fn, shape, args)
	if _, faulted := errors.AsType[*native.Fault](err); faulted {
		g.loaded.Abandon()
	}
	return result, err
}

func (g guard) enter() bool {
	g.loaded.mu.Lock()
	defer g.loaded.mu.Unlock()
	if !g.loaded.stopped {
		g.loaded.calls++
	}
	return !g.loaded.stopped
}

func (g guard) leave() {
	g.loaded.mu.Lock()
	defer g.loaded.mu.Unlock()
	g.loaded.calls--
}
