package bind

import (
	"errors"
	"path/filepath"
	"strings"

	"abikit/core/native"
	"abikit/sdk/go/cabi"
)

// Loaded is a plugin that a generated loader has started.
type Loaded struct {
	Library *native.Library

	unload func() error
	kill   func()
}

// Start runs a library's entry points up to its load, and returns the call that
// unloads it.
type Start func(library *native.Library, self cabi.Address) (unload func() error, err error)

// Load opens the library at path for plugin and starts it. A failure leaves
// nothing behind but, after a fault, the mapped code.
func (h *Host[P]) Load(path string, plugin *P, exports []string, start Start) (*Loaded, error) {
	library, err := native.Open(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), path, exports...)
	if err != nil {
		return nil, err
	}
	self, err := h.Issue(plugin)
	l := &Loaded{Library: library, kill: func() { h.Kill(self, nil) }}
	if err == nil {
		l.unload, err = start(library, self)
	}
	if err != nil {
		l.finish(err)
		return nil, err
	}
	return l, nil
}

// Unload calls the plugin's unload entry point, kills its handle and closes the
// library. The host must call none of its callbacks afterwards.
func (l *Loaded) Unload() error {
	if l.unload == nil {
		return errors.New("the plugin is not loaded")
	}
	err := l.unload()
	l.finish(err)
	return err
}

// Abandon stops a plugin that has faulted. It gets no unload call and stays
// mapped, since its threads may still run.
func (l *Loaded) Abandon() {
	l.unload = nil
	l.kill()
	l.Library.Abandon()
}

func (l *Loaded) finish(cause error) {
	if _, faulted := errors.AsType[*native.Fault](cause); faulted {
		l.Abandon()
		return
	}
	l.unload = nil
	l.kill()
	l.Library.Close()
}
