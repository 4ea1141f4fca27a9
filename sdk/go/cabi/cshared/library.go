//go:build cgo && ((linux && (amd64 || arm64)) || (windows && amd64))

package cshared

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"abikit/sdk/go/cabi"
)

// ErrNoPlugin is why a library whose main package registered nothing does not load.
var ErrNoPlugin = errors.New("no init function calls export.Register")

// Library is what stands behind generated entry points, of which E holds the
// addresses. A Go library cannot be unmapped, so a host that opens the same file
// again finds it as it was left. Each load therefore gets a plugin of its own.
type Library[E any] struct {
	version cabi.Version
	serve   func(*cabi.Link) (E, error)

	mu      sync.Mutex
	current *Load[E]
	ended   []*Load[E]
}

// Load is one life of a plugin, from the first call of an entry point to its unload.
type Load[E any] struct {
	Entries E

	library *Library[E]
	link    *cabi.Link
	held    *holdings
	begun   bool
}

// NewLibrary returns a library that calls serve for the entry points of each load.
func NewLibrary[E any](version cabi.Version, serve func(*cabi.Link) (E, error)) *Library[E] {
	return &Library[E]{version: version, serve: serve}
}

// Current returns the load in progress, or else a new one.
func (l *Library[E]) Current() *Load[E] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current == nil {
		l.current = l.newLoad()
	}
	return l.current
}

// Begin is [Library.Current] for the entry point that starts a plugin. Only now
// is it certain that the host has done with what earlier loads handed to it.
func (l *Library[E]) Begin() *Load[E] {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, old := range l.ended {
		old.held.release()
	}
	l.ended = nil
	if l.current == nil || l.current.begun {
		l.current = l.newLoad()
	}
	l.current.begun = true
	return l.current
}

// newLoad gives a load with no entry points if the plugin cannot be made.
func (l *Library[E]) newLoad() (load *Load[E]) {
	load = &Load[E]{library: l, held: &holdings{funcs: map[cabi.Func]bool{}}}
	load.link = cabi.NewLink(load.held, l.version)
	defer func() {
		if value := recover(); value != nil {
			load.link.Caught(value)
			fmt.Fprintln(os.Stderr, "a Go plugin cannot start: panic:", value)
		}
	}()
	if entries, err := l.serve(load.link); err != nil {
		fmt.Fprintln(os.Stderr, "a Go plugin cannot start:", err)
	} else {
		load.Entries = entries
	}
	return load
}

// Call calls one of the entry points, or returns failure if there is none.
func (l *Load[E]) Call(entry cabi.Func, shape cabi.Shape, failure cabi.Word, args ...cabi.Word) cabi.Word {
	result, err := l.link.Call(entry, shape, new(cabi.Arena), args...)
	if err != nil {
		return failure
	}
	return result
}

// End follows an unload, or a load that failed.
func (l *Load[E]) End() {
	library := l.library
	library.mu.Lock()
	defer library.mu.Unlock()
	if library.current == l {
		library.current, library.ended = nil, append(library.ended, l)
	}
}

// holdings is a bridge that can give back all that was taken through it.
type holdings struct {
	Bridge

	mu     sync.Mutex
	funcs  map[cabi.Func]bool
	memory []cabi.Address
}

func (h *holdings) Export(shape cabi.Shape, onPanic cabi.Word, handler cabi.Handler) (cabi.Func, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	fn, err := h.Bridge.Export(shape, onPanic, handler)
	if err == nil {
		h.funcs[fn] = true
	}
	return fn, err
}

func (h *holdings) Retire(fn cabi.Func) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.funcs[fn] { // else a later load may own the address
		delete(h.funcs, fn)
		h.Bridge.Retire(fn)
	}
}

func (h *holdings) Alloc(size int) cabi.Address {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.Bridge.Alloc(size)
	h.memory = append(h.memory, p)
	return p
}

func (h *holdings) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for fn := range h.funcs {
		h.Bridge.Retire(fn)
	}
	for _, p := range h.memory {
		h.Bridge.Free(p)
	}
	clear(h.funcs)
	h.memory = nil
}

// Slot returns the function at an offset in a table, or NULL if the plugin could not make the table.
func Slot(table cabi.Address, offset int) cabi.Func {
	if table == 0 {
		return 0
	}
	return cabi.Load[cabi.Func](table.Add(offset))
}
