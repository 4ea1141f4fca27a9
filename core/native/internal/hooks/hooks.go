// Package hooks lets package interp reach the parts of package native that nothing else may use.
package hooks

import "abikit/sdk/go/cabi"

// Watch is a library whose calls may be abandoned. A signal handler reads it.
type Watch struct {
	Start, Size uintptr // of its code
	Overdue     bool
}

// Relay is the handler of a function that may end by jumping to another.
type Relay func(*cabi.Args) (result cabi.Word, next cabi.Func)

// Native is set by package native as it is initialised.
var Native interface {
	// Allocator returns the C library's functions.
	Allocator() (realloc, free cabi.Func)

	// ExportRelay adds a function to a *native.Module.
	ExportRelay(module cabi.Bridge, shape cabi.Shape, onPanic cabi.Word, h Relay) (cabi.Func, error)

	// Abandon returns the function that drops the C frames on top of the innermost guard.
	Abandon() cabi.Func

	// Watch describes the library that holds fn.
	Watch(fn cabi.Func) (Watch, error)

	// Inside reports whether a native.Thread is calling the library, with no Go frame on top.
	Inside(thread uintptr, w *Watch) bool

	// Interrupt abandons such a call, if it is overdue and in the library's own code just then.
	Interrupt(thread uintptr, w *Watch)
}
