//go:build linux && (amd64 || arm64)

package native

//lint:file-ignore U1000 The assembly calls the loader.

import (
	"syscall"
	"unsafe"
)

// A Go library's runtime takes over the signals that Go needs as it loads, and
// keeps SIGURG to itself, after which the host's collector can wait for ever for
// a busy goroutine. So the loader takes them back, and our handler serves every
// runtime. The rules at the top of trace.go hold here.

// Each Go library takes static thread-local storage, of which glibc has room
// for about 200, and keeps some 8 MB and five threads.
const maxGoLibraries = 64

// goPlugins holds each plugin runtime's signal handler. It has room for those
// that arrive as another library's dependency.
var goPlugins struct {
	handlers [4 * maxGoLibraries]uintptr
	count    uint
}

// Shared with the assembly.
var (
	loaderAddress uintptr
	loadFunc      = loadAndShareSignals
)

var preemptFunc = preemptEveryThread // See rawSyscall.

// offered marks a signal that is with a plugin's runtime. One that does not want
// it calls the handler that it replaced, which is ours.
const offered = 0x61626b

// offerToGoPlugins reports whether a plugin's runtime took the signal.
//
//go:nosplit
//go:norace
func offerToGoPlugins(info *signalInfo, context *signalContext) bool {
	for i := range goPlugins.count {
		if offer(goPluginHandler(i), info, context) {
			return true
		}
	}
	return false
}

//go:nosplit
//go:norace
func goPluginHandler(i uint) uintptr { return goPlugins.handlers[i%uint(len(goPlugins.handlers))] }

//go:nosplit
//go:norace
func offer(handler uintptr, info *signalInfo, context *signalContext) (taken bool) {
	info.errno = offered
	callHandler(handler, info, context)
	taken, info.errno = info.errno == offered, 0
	return taken
}

// sharePreemption gives SIGURG to every runtime, since nothing says whose it is.
//
//go:nosplit
//go:norace
func sharePreemption(info *signalInfo, context *signalContext) {
	if context.signalStack == 0 {
		return // The thread is ending or was never Go's; a runtime would die of this.
	}
	passToHost(info, context)
	for i := range goPlugins.count {
		offer(goPluginHandler(i), info, context)
	}
}

// loadAndShareSignals is dlopen. It runs as C, because Go may be unable to run
// again until the signals are back.
//
//go:nosplit
//go:norace
func loadAndShareSignals(path uintptr) (handle uintptr) {
	before := currentHandler(syscall.SIGURG)
	handle = callOnThisStack(libc.dlopen, path, loadFlags, 0, 0)
	// Only a Go runtime has one handler for both.
	handler := currentHandler(syscall.SIGURG)
	if handler == before || handler != currentHandler(syscall.SIGSEGV) || goPlugins.count >= uint(len(goPlugins.handlers)) {
		return handle
	}
	goPlugins.handlers[goPlugins.count] = handler
	reclaim(syscall.SIGURG) // A system call comes between the two stores, to order them.
	goPlugins.count++
	reclaim(syscall.SIGSEGV)
	reclaim(syscall.SIGBUS)
	reclaim(syscall.SIGFPE)
	reclaim(syscall.SIGPIPE)
	preemptFunc()
	return handle
}

//go:nosplit
//go:norace
func reclaim(signal syscall.Signal) {
	callOnThisStack(libc.sigaction, uintptr(signal), uintptr(unsafe.Pointer(&ourAction)), 0, 0)
}

// preemptEveryThread makes up for requests that went to the wrong runtime: none
// sends a thread a second until the first is answered. A signal would wake a thread
// that sleeps, so each gets a timer that sends it once the thread has run.
//
//go:nosplit
//go:norace
func preemptEveryThread() {
	const nameOffset = unsafe.Offsetof(syscall.Dirent{}.Name)
	dir := callOnThisStack(libc.opendir, uintptr(unsafe.Pointer(unsafe.StringData("/proc/self/task\x00"))), 0, 0, 0)
	if dir == 0 {
		return
	}
	for i := range preemptions.count {
		rawSyscall(syscall.SYS_TIMER_DELETE, uintptr(preemptions.timers[i%maxPreemptions]), 0, 0, 0, 0, 0)
	}
	preemptions.count = 0
	for entry := callOnThisStack(libc.readdir, dir, 0, 0, 0); entry != 0; entry = callOnThisStack(libc.readdir, dir, 0, 0, 0) {
		if thread := int32(callOnThisStack(libc.atoi, entry+nameOffset, 0, 0, 0)); thread != 0 && !preemptLater(thread) {
			rawSyscall(syscall.SYS_TGKILL, processID, uintptr(thread), uintptr(syscall.SIGURG), 0, 0, 0)
		}
	}
	callOnThisStack(libc.closedir, dir, 0, 0, 0)
}

const maxPreemptions = 4096

// preemptions holds the latest load's timers. It is guarded by loading.
var preemptions struct {
	timers [maxPreemptions]int32
	count  uint
}

//go:nosplit
//go:norace
func preemptLater(thread int32) bool {
	const toThread = 4 // SIGEV_THREAD_ID
	if preemptions.count >= maxPreemptions {
		return false
	}
	event := struct {
		value                  uintptr
		signal, notify, thread int32
		_                      [11]int32
	}{signal: int32(syscall.SIGURG), notify: toThread, thread: thread}
	timer := &preemptions.timers[preemptions.count]
	_, _, errno := rawSyscall(syscall.SYS_TIMER_CREATE, uintptr(processorClock(thread)), uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(timer)), 0, 0, 0)
	if errno != 0 {
		return false
	}
	preemptions.count++
	once := [2]syscall.Timespec{1: {Nsec: 1}}
	rawSyscall(syscall.SYS_TIMER_SETTIME, uintptr(*timer), 0, uintptr(unsafe.Pointer(&once)), 0, 0, 0)
	return true
}
