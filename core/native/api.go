// Package native loads shared libraries, calls across the C boundary in both
// directions, and contains the faults of the code that it calls.
package native

import (
	"errors"
	"iter"
	"time"

	"abikit/sdk/go/cabi"
)

// ErrUnsupported means that plugins cannot be hosted on this platform or Go release.
var ErrUnsupported = errors.New("hosting plugins is not supported")

// ErrGoLimit means that the process holds as many Go libraries as it can.
var ErrGoLimit = errors.New("too many Go libraries")

// Start prepares the process, once. Open, OpenSystem and the module constructors call it.
func Start() error { return ErrUnsupported }

// SetContainment(false) makes every fault name its plugin and end the process with a core dump.
func SetContainment(on bool) {}

// Thread identifies a live OS thread. It is never zero.
type Thread uintptr

// CurrentThread returns the caller's thread.
func CurrentThread() Thread { return 1 }

// Monotonic returns CLOCK_MONOTONIC in seconds.
func Monotonic() float64 { return 0 }

// Image is what a plugin's code lives in, and the unit of blame: a *Library or a *Module.
type Image interface {
	// Plugin returns the name used in crash messages.
	Plugin() string
	// OnStrayFault sets who hears of a fault of this image that no guarded call can return.
	// report runs on the faulting thread. The default writes to standard error.
	OnStrayFault(report func(*Fault))
}

// ImageOf returns the image that holds fn, or nil.
func ImageOf(fn cabi.Func) Image { return nil }

// FaultKind says what went wrong.
type FaultKind uint8

// The kinds of fault.
const (
	Crash         FaultKind = iota // a signal or a Windows exception
	StackOverflow                  // the thread's stack ran out
	Exception                      // a C++ exception that nothing caught
	Panic                          // a Go panic in a module's handler
	BadPointer                     // the host could not use a pointer that it was given
)

// Fault is a call that did not finish.
type Fault struct {
	Kind    FaultKind
	Image   Image        // the first plugin on the faulting stack; nil means blame the callee's owner
	Code    uint32       // the signal or exception code; zero for a panic
	Address cabi.Address // the memory that could not be reached, if any
	Symbol  string       // the plugin's function, or file+offset
	Value   any          // what a panic was called with
	Stack   string       // one frame a line
}

// Cause is the short form: "SIGSEGV", "0xC0000005", "stack overflow", "panic: boom".
func (f *Fault) Cause() string { return "" }

// Error is the cause with the address and the symbol. It leaves the plugin's name to the host.
func (f *Fault) Error() string { return "" }

// Call calls fn under the guard, from any thread. The error is nil or a *Fault. args does not escape.
func Call(fn cabi.Func, shape cabi.Shape, args *cabi.Args) (cabi.Word, error) {
	return 0, ErrUnsupported
}

// Guard is Call as a value.
type Guard struct{}

// Call is the package's Call.
func (Guard) Call(fn cabi.Func, shape cabi.Shape, args *cabi.Args) (cabi.Word, error) {
	return Call(fn, shape, args)
}

// Module is Go code as an image. It is a cabi.Bridge that owns its thunks and memory.
type Module struct{ Image }

// NewModule returns the image of a Go or script plugin. A panic in its handlers, or a fault in a
// call that it makes, is also returned by the enclosing guarded call.
func NewModule(plugin string) (*Module, error) { return nil, ErrUnsupported }

// NewHostModule returns the home of a host's own thunks. A panic in them is the host's bug and goes to
// onBug; a wild pointer is the calling plugin's fault. Faults in its Calls are only returned.
func NewHostModule(onBug func(*Fault)) (*Module, error) { return nil, ErrUnsupported }

// Call implements cabi.Bridge.
func (m *Module) Call(fn cabi.Func, shape cabi.Shape, args *cabi.Args) (cabi.Word, error) {
	return 0, ErrUnsupported
}

// Export implements cabi.Bridge.
func (m *Module) Export(shape cabi.Shape, onPanic cabi.Word, h cabi.Handler) (cabi.Func, error) {
	return 0, ErrUnsupported
}

// ExportTail is Export, except that when h returns the word when, the function jumps to next with its own
// first argument, after every Go frame has gone. next may therefore longjmp, as lua_error does.
func (m *Module) ExportTail(shape cabi.Shape, onPanic cabi.Word, h cabi.Handler, when cabi.Word, next cabi.Func) (cabi.Func, error) {
	return 0, ErrUnsupported
}

// Retire implements cabi.Bridge.
func (m *Module) Retire(fn cabi.Func) {}

// Alloc implements cabi.Bridge.
func (m *Module) Alloc(size int) cabi.Address { return 0 }

// Free implements cabi.Bridge.
func (m *Module) Free(p cabi.Address) {}

// Close retires the module's thunks and frees its memory.
func (m *Module) Close() {}

// File is what a library's file says, read without running it.
type File struct {
	Exports []string // sorted
	Imports []Import
	Needs   []string // the libraries it links
	Go      bool     // it carries a Go runtime
	Pinned  string   // what will keep it mapped after Close, or ""
}

// Import is a symbol that a library takes from elsewhere.
type Import struct {
	Name, Library, Version string
	Weak                   bool
}

// MissingExportError names an export that a library lacks.
type MissingExportError struct{ Name string }

func (e *MissingExportError) Error() string { return "missing export " + e.Name }

// Inspect checks that path is a whole library for this platform with the given exports.
func Inspect(path string, exports ...string) (*File, error) { return nil, ErrUnsupported }

// Library is a loaded shared library.
type Library struct{ Image }

// Open inspects and loads a private copy of path, made beside it under a hidden name. Every Open is a
// new image, even while an earlier one is loaded.
func Open(plugin, path string, exports ...string) (*Library, error) { return nil, ErrUnsupported }

// OpenSystem loads the first of the named libraries that the system finds. It is never blamed.
func OpenSystem(names ...string) (*Library, error) { return nil, ErrUnsupported }

// IsPrivateCopy reports whether path is one of Open's copies, which watchers ignore.
func IsPrivateCopy(path string) bool { return false }

// GoLibrariesLeft returns how many more Go libraries Open will load before ErrGoLimit.
func GoLibrariesLeft() int { return 0 }

// Lookup finds an export.
func (l *Library) Lookup(name string) (cabi.Func, bool) { return 0, false }

// HasGoRuntime reports whether this is a Go c-shared library, which is never unmapped.
func (l *Library) HasGoRuntime() bool { return false }

// Close unloads the library and removes its copy. If it stays mapped, Close returns the likely cause.
func (l *Library) Close() (pinned string) { return "" }

// Abandon removes the copy but leaves the code mapped and blamable, as a faulted plugin needs.
func (l *Library) Abandon() {}

// List holds callbacks that are dispatched in one crossing. The zero value is empty; all methods are
// safe from any thread and during a dispatch.
type List[T any] struct{}

// Entry is one callback of a List.
type Entry[T any] struct{ Value T }

// Add appends a callback. A dispatch already under way does not call it.
func (l *List[T]) Add(fn cabi.Func, context cabi.Word, value T) *Entry[T] { return nil }

// Remove takes effect at once, and reports whether e was still in the list.
func (l *List[T]) Remove(e *Entry[T]) bool { return false }

// Func returns the entry's function, or zero once it is removed.
func (e *Entry[T]) Func() cabi.Func { return 0 }

// Context returns the entry's context argument.
func (e *Entry[T]) Context() cabi.Word { return 0 }

// Len counts the entries.
func (l *List[T]) Len() int { return 0 }

// All yields the entries in order. They may be removed meanwhile.
func (l *List[T]) All() iter.Seq[*Entry[T]] { return nil }

// Running yields the values of the entries that the calling thread is inside, innermost first.
func (l *List[T]) Running() iter.Seq[T] { return nil }

// Profile makes Dispatch time every entry, at one crossing each. nil switches it off.
func (l *List[T]) Profile(record func(T, time.Duration)) {}

// Dispatch calls every entry in order with args, its own context replacing args[context] (-1: none).
// After a fault it calls onFault and goes on with the next entry. args and onFault do not escape.
func (l *List[T]) Dispatch(shape cabi.Shape, args *cabi.Args, context int, onFault func(T, *Fault)) {}

// Alloc returns zeroed C memory.
func Alloc(size int) cabi.Address { return 0 }

// Free releases memory from Alloc.
func Free(p cabi.Address) {}

// AllocFenced returns zeroed memory whose last byte is followed by at least a page that faults.
// It is aligned as far as size is, and never freed.
func AllocFenced(size int) (cabi.Address, error) { return 0, ErrUnsupported }

// ReserveZeros returns a read-only range of zeros that uses no memory and is never freed.
func ReserveZeros(size int) (cabi.Address, error) { return 0, ErrUnsupported }
