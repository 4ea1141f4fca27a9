//go:build linux && (amd64 || arm64)

package native

import (
	"syscall"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// A watchdog queues this signal, which the guard handles anyway, with its own address.
const watchdogSignal = syscall.SIGTRAP

func threadID() uintptr {
	id, _ := Leaf(cabi.Func(libc.pthreadSelf), 0, 0, 0)
	return uintptr(id)
}

func (w *Watchdog) interrupt() {
	callC(libc.pthreadSigqueue, w.id, uintptr(watchdogSignal), uintptr(unsafe.Pointer(w)))
}

//go:nosplit
//go:norace
func (info *signalInfo) fromWatchdog() bool {
	const queued = -1 // SI_QUEUE
	return syscall.Signal(info.signal) == watchdogSignal && info.code == queued && uint32(info.address) == uint32(processID)
}

// onWatchdog looks again, since the thread has run on since the signal was sent.
//
//go:nosplit
//go:norace
func onWatchdog(info *signalInfo, context *signalContext) {
	w := (*Watchdog)(pointer(info.value))
	if w.overdue && context.pc-w.code.start < w.code.size && w.covers(topGuard()) {
		context.pc = abandonAddress
	}
}
