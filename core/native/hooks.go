package native

import (
	"errors"

	"abikit/core/native/internal/hooks"
	"abikit/sdk/go/cabi"
)

// interpreterHooks is what package interp needs of the crossing.
type interpreterHooks struct{}

func init() { hooks.Native = interpreterHooks{} }

// Set by the assembly.
var abandonAddress uintptr

func (interpreterHooks) Allocator() (cabi.Func, cabi.Func) { return realloc, free }

func (interpreterHooks) Abandon() cabi.Func { return cabi.Func(abandonAddress) }

func (interpreterHooks) ExportRelay(module cabi.Bridge, shape cabi.Shape, onPanic cabi.Word, h hooks.Relay) (cabi.Func, error) {
	if shape.Floats != 0 {
		return 0, errors.New("a relay cannot have floating-point parameters")
	}
	relay := func(args *cabi.Args) (result cabi.Word) {
		result, callbackOf(args).tail = h(args)
		return result
	}
	return module.(*Module).export(&binding{fromC: relay, shape: shape, onPanic: onPanic})
}

func (interpreterHooks) Watch(fn cabi.Func) (hooks.Watch, error) {
	code, err := imageExtent(uintptr(fn))
	return hooks.Watch{Start: code.start, Size: code.size}, err
}

func (interpreterHooks) Inside(thread uintptr, w *hooks.Watch) bool {
	return Thread(thread).guard().calls(w)
}

func (interpreterHooks) Interrupt(thread uintptr, w *hooks.Watch) {
	Thread(thread).state().interrupt(w)
}

// calls reports whether g is a call of the library with no Go frame on top of it.
//
//go:nosplit
//go:norace
func (g *guard) calls(w *hooks.Watch) bool {
	return g.intact() && g.inGo == 0 && uintptr(g.fn)-w.Start < w.Size
}
