//go:build linux && (amd64 || arm64)

package native

import (
	"cmp"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A plugin may install signal handlers. One for a fault would take the guard from every
// plugin, so the guard takes its place and passes it that plugin's faults alone. Any other
// stays until the plugin is unloaded or stopped.

const (
	lastSignal = 64

	sigDefault, sigIgnore = 0, 1

	saResetHandler = 0x80000000
)

// kernelAction is the kernel's struct sigaction.
type kernelAction struct{ handler, flags, restorer, mask uintptr }

//go:nosplit
//go:norace
func (a *kernelAction) read(signal syscall.Signal) {
	rawSyscall(syscall.SYS_RT_SIGACTION, uintptr(signal), 0, uintptr(unsafe.Pointer(a)), unsafe.Sizeof(a.mask), 0, 0)
}

//go:nosplit
//go:norace
func (a *kernelAction) install(signal syscall.Signal) {
	rawSyscall(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(a)), 0, unsafe.Sizeof(a.mask), 0, 0)
}

//go:nosplit
//go:norace
func currentHandler(signal syscall.Signal) uintptr {
	var action kernelAction
	action.read(signal)
	return action.handler
}

// handlers describes each signal as it was last seen.
var handlers struct {
	sync.Mutex
	host, current [lastSignal + 1]kernelAction
	owner         [lastSignal + 1]*Library // who replaced the host's
}

// ownHandlers is the part of a [Library] that only Linux has.
type ownHandlers struct {
	faultHandlers faultHandlers
	cxx           atomic.Pointer[cxxSettings]
}

// faultHandlers are a plugin's own, by signal.
type faultHandlers [syscall.SIGSEGV + 1]struct {
	handler, flags uintptr
	found          uintptr // the mask of the guard's action that it replaced
}

func noteHostHandlers() {
	for s := syscall.Signal(1); s <= lastSignal; s++ {
		handlers.host[s].read(s)
	}
	handlers.current = handlers.host
}

// adoptHandlers looks for the handlers that were installed in a call of l.
func (l *Library) adoptHandlers() {
	const firstReserved, lastReserved = 32, 34 // for the C library's threads
	handlers.Lock()
	defer handlers.Unlock()
	now := new(kernelAction)
	for s := syscall.Signal(1); s <= lastSignal; s++ {
		now.read(s)
		if *now == handlers.current[s] || s >= firstReserved && s < lastReserved {
			continue
		}
		owner := libraryAt(now.handler)
		if owner == nil {
			owner = l
		}
		switch {
		case codeName(uint32(s)) != "":
			*now = owner.keepBehindGuard(s, *now)
		case isGoCode(now.handler) && now.flags&saOnStack != 0, now.handler == sigIgnore && signal.Ignored(s):
			handlers.host[s], handlers.owner[s] = *now, nil
		case isGoCode(now.handler), s == syscall.SIGURG, now.handler == sigDefault:
			*now, handlers.owner[s] = handlers.host[s], nil
		default:
			now.flags |= saOnStack // A goroutine's stack has no room for a handler.
			handlers.owner[s] = owner
		}
		now.install(s)
		handlers.current[s] = *now
	}
}

// keepBehindGuard notes what l has installed for a fault, and returns what to install in its place.
// A crash reporter steps aside by putting back the action that it found. For that to show, each
// of the guard's has a serial number, in the mask's bits for the last eight signals.
func (l *Library) keepBehindGuard(s syscall.Signal, own kernelAction) kernelAction {
	const nextSerial = 1 << 56
	guard := handlers.current[s]
	if own.handler <= sigIgnore || isGoCode(own.handler) {
		own = kernelAction{}
	}
	kept := &l.faultHandlers[s]
	kept.found, kept.flags, kept.handler = guard.mask, own.flags, own.handler
	guard.mask += nextSerial
	return guard
}

// Handlers names the signals that have a handler in l's code, which closing l will remove.
func (l *Library) Handlers() (signals []string) {
	if l.file.Go { // Its runtime has handlers, and never goes away.
		return nil
	}
	handlers.Lock()
	defer handlers.Unlock()
	for s := syscall.Signal(1); s <= lastSignal; s++ {
		handler := handlers.current[s].handler
		if codeName(uint32(s)) != "" {
			handler = l.faultHandler(s)
		}
		if libraryAt(handler) == l {
			signals = append(signals, cmp.Or(unix.SignalName(s), s.String()))
		}
	}
	return signals
}

// dropHandlers undoes what l has installed, and stops the timers whose signals it handled.
func (l *Library) dropHandlers() {
	handlers.Lock()
	defer handlers.Unlock()
	l.faultHandlers = faultHandlers{}
	timers := map[int]unix.ItimerWhich{int(unix.SIGALRM): unix.ItimerReal, int(unix.SIGVTALRM): unix.ItimerVirtual, int(unix.SIGPROF): unix.ItimerProf}
	for s, owner := range handlers.owner {
		if owner != l {
			continue
		}
		if timer, ok := timers[s]; ok {
			unix.Setitimer(timer, unix.Itimerval{})
		}
		handlers.current[s], handlers.owner[s] = handlers.host[s], nil
		handlers.current[s].install(syscall.Signal(s))
	}
}

//go:nosplit
//go:norace
func anyFaultHandler(s syscall.Signal) *Library {
	for m := mappings.plugins.head(); m != nil; m = m.next {
		if m.size != 0 && m.library.faultHandler(s) != 0 {
			return m.library
		}
	}
	return nil
}

//go:nosplit
//go:norace
func (l *Library) faultHandler(s syscall.Signal) uintptr {
	return l.faultHandlers[uint(s)%uint(len(l.faultHandlers))].handler
}

// offerToOwner reports whether the faulting plugin has a handler of its own, and that took the signal.
//
//go:nosplit
//go:norace
func offerToOwner(info *signalInfo, context *signalContext) bool {
	s := syscall.Signal(info.signal)
	l := findLibrary(context.pc)
	if g := topGuard(); l == nil && g.intact() {
		l = findLibrary(uintptr(g.fn))
	} else if l == nil {
		l = anyFaultHandler(s) // such as compiled code on a thread of its runtime
	}
	if l == nil || l.faultHandler(s) == 0 {
		return false
	}
	own := &l.faultHandlers[uint(s)%uint(len(l.faultHandlers))]
	var action kernelAction
	action.read(s)
	if action.mask == own.found {
		return false
	}
	handler := own.handler
	if own.flags&saResetHandler != 0 {
		own.handler = 0
	}
	return offer(handler, info, context)
}
