// Package interp is what a host needs, beyond package native, to embed an interpreter
// that is a C library, as the sco host does Lua: cheap calls of its accessors, a
// metered allocator, functions that end in a longjmp, and a way out of an endless call.
package interp

import (
	"abikit/core/native"
	"abikit/core/native/internal/hooks"
	"abikit/sdk/go/cabi"
)

// ExportRelay is like [native.Module.Export] for a function without floating-point
// parameters. If h returns a next, the function jumps to it with the first three
// arguments as h left them, and with no Go frame on the stack. So next may
// longjmp, as lua_error does.
func ExportRelay(m *native.Module, shape cabi.Shape, onPanic cabi.Word, h func(*cabi.Args) (result cabi.Word, next cabi.Func)) (cabi.Func, error) {
	return hooks.Native.ExportRelay(m, shape, onPanic, h)
}

// Abandon returns a next function for [ExportRelay]. It ends the guarded
// call that the relay was reached from, as a [Watchdog] would.
func Abandon() cabi.Func { return hooks.Native.Abandon() }
