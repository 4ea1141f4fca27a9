package core

import (
	"runtime"
	"sync/atomic"

	"abikit/core/native"
)

// GameThread is the OS thread that runs a host's frames and every callback. The
// zero value is unclaimed.
type GameThread struct {
	id atomic.Uintptr
}

// Claim makes the caller's thread the game thread, unless there is one already,
// and locks the calling goroutine to it. It reports whether the caller is on
// the game thread.
func (g *GameThread) Claim() bool { return g.IsCurrent() || g.claim() }

func (g *GameThread) claim() bool {
	runtime.LockOSThread()
	if g.id.CompareAndSwap(0, uintptr(native.CurrentThread())) {
		return true
	}
	runtime.UnlockOSThread()
	return false
}

// IsCurrent reports whether the caller is on the game thread.
func (g *GameThread) IsCurrent() bool { return g.id.Load() == uintptr(native.CurrentThread()) }

// Release undoes Claim. Called from another thread it does nothing.
func (g *GameThread) Release() {
	if g.id.CompareAndSwap(uintptr(native.CurrentThread()), 0) {
		runtime.UnlockOSThread()
	}
}
