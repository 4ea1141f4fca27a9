//go:build linux && (amd64 || arm64)

package native

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"abikit/core/native/internal/hooks"
	"abikit/sdk/go/cabi"
)

// Another thread is interrupted with this signal, which the guard handles anyway. Its value
// is the *hooks.Watch whose call is to be abandoned, or zero for a sample of the stack.
const (
	interruptSignal = syscall.SIGTRAP
	queued          = -1 // SI_QUEUE
)

//go:norace
func (t *threadState) interrupt(w *hooks.Watch) {
	info := &signalInfo{signal: int32(interruptSignal), code: queued, address: processID, value: uintptr(unsafe.Pointer(w))}
	syscall.Syscall6(syscall.SYS_RT_TGSIGQUEUEINFO, processID, t.id, uintptr(interruptSignal), uintptr(unsafe.Pointer(info)), 0, 0)
}

//go:nosplit
//go:norace
func (info *signalInfo) isInterrupt() bool {
	return syscall.Signal(info.signal) == interruptSignal && info.code == queued && uint32(info.address) == uint32(processID)
}

// onInterrupt looks again, since the thread has run on since the signal was sent. It returns as onSignal does.
//
//go:nosplit
//go:norace
func onInterrupt(info *signalInfo, context *signalContext) uintptr {
	g := topGuard()
	if w := (*hooks.Watch)(pointer(info.value)); w != nil {
		if w.Overdue && context.pc-w.Start < w.Size && g.calls(w) {
			context.pc = abandonAddress
		}
		return 0
	}
	if g == nil || uintptr(unsafe.Pointer(g)) != sampled.guard {
		return 0
	}
	canWalk := currentHandler(syscall.SIGSEGV) == signalHandler && context.mask&bit(syscall.SIGSEGV) == 0 // A walk ends in one.
	if !canWalk || g.inGo != 0 || isGoCode(context.pc) || !claimCrash(threadPointer()) {
		sampled.trace.depth = 0
		publishSample()
		return 0
	}
	beginWalkFunc(info, context)
	return unwinder.backtrace
}

// sampled belongs to the hang watch while guard is zero.
var sampled struct {
	guard uintptr // whose thread is asked
	trace trace
}

//go:nosplit
//go:norace
func publishSample() {
	rawSyscall(syscall.SYS_GETPID, 0, 0, 0, 0, 0, 0) // to order the stores
	sampled.guard = 0
}

// endSample lets the thread go on from where it was interrupted.
//
//go:nosplit
//go:norace
func endSample(context *signalContext) {
	if context.pc == 0 {
		context.pc = walk.pc
	} else { // The unwinder has faulted, so the first turn of the handler is still under way.
		(*signalContext)(pointer(walk.context)).pc = walk.pc
		context.pc, context.sp = signalReturn, signalFrame(walk.context)
	}
	sampled.trace = crash
	publishSample()
	crashOwner = 0
}

// sample returns the frames on top of g, or nil if the thread is not there just now.
//
//go:norace
func (t *threadState) sample(g *guard) (found *trace, searched bool) {
	const looks = 40
	if sp, pc, asleep := t.sleepsAt(); asleep && sp >= t.stackTop-stackSize && sp < uintptr(unsafe.Pointer(g)) {
		return searchStack(sp, pc, g), true
	}
	atomic.StoreUintptr(&sampled.guard, uintptr(unsafe.Pointer(g)))
	t.interrupt(nil)
	for i := 0; i < looks && atomic.LoadUintptr(&sampled.guard) != 0; i++ {
		time.Sleep(time.Millisecond)
	}
	if atomic.SwapUintptr(&sampled.guard, 0) != 0 || sampled.trace.depth == 0 {
		return nil, false
	}
	copied := sampled.trace
	return &copied, false
}

// sleepsAt reports whether the thread is in a system call that a signal could cut short.
//
//go:norace
func (t *threadState) sleepsAt() (sp, pc uintptr, asleep bool) {
	const number, timeout, stackPointer, programCounter = 0, 4, 7, 8
	var fields []uintptr
	for field := range strings.FieldsSeq(t.systemCall()) {
		n, _ := strconv.ParseUint(field, 0, 64)
		fields = append(fields, uintptr(n))
	}
	if len(fields) <= programCounter || fields[number] == syscall.SYS_FUTEX && fields[timeout] == 0 {
		return 0, 0, false
	}
	return fields[stackPointer], fields[programCounter], true
}

// systemCall returns the kernel's line about the one that the thread is in, or "running". A thread that
// only waits for a processor between two sleeps is running too, so this waits until it sleeps or has worked.
//
//go:norace
func (t *threadState) systemCall() string {
	const looks, work = 500, 5 * time.Millisecond
	began := t.processorTime()
	for look := 1; ; look++ {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/self/task/%d/syscall", t.id))
		if string(text) != "running\n" || t.processorTime()-began >= work || look == looks {
			return string(text)
		}
		time.Sleep(time.Millisecond)
	}
}

//go:norace
func (t *threadState) processorTime() time.Duration {
	var used unix.Timespec
	unix.ClockGettime(processorClock(int32(t.id)), &used) // It fails only once the thread has ended.
	return time.Duration(used.Nano())
}

// processorClock names the clock that counts a thread's time on a processor.
//
//go:nosplit
//go:norace
func processorClock(thread int32) int32 {
	const ofThread = 6 // CPUCLOCK_PERTHREAD_MASK|CPUCLOCK_SCHED
	return ^thread<<3 | ofThread
}

// searchStack looks for plugins' return addresses, since the unwinder would need the thread's
// registers. Earlier calls have left some too, so each must be in the function that its caller calls.
func searchStack(sp, pc uintptr, g *guard) *trace {
	names := newNamer(call{})
	var pcs []uintptr
	expected := uintptr(g.fn)
	for at := uintptr(unsafe.Pointer(g)) - pointerSize; at >= sp; at -= pointerSize {
		address := wordAt(at)
		if libraryAt(address) == nil {
			continue
		}
		s := names.tableAt(address)
		f := s.function(address - 1)
		callee, isCall := callBeforeIfMapped(address)
		if isCall && (expected == 0 || f.name == "" && libraryAt(expected) != nil || s.base+f.start == expected) {
			pcs, expected = append(pcs, address-1), callee
		}
	}
	pcs = append(pcs, pc)
	if expected != 0 && libraryAt(expected) == nil {
		pcs[len(pcs)-1] = expected // the function that the plugin knows it as
	}
	slices.Reverse(pcs)
	return traceOf(pcs...)
}

func callBeforeIfMapped(pc uintptr) (callee uintptr, found bool) {
	defer cabi.ReturnOnWildPointer()()
	return callBefore(pc)
}

func underDebugger() bool {
	tracer := processStatus("TracerPid")
	return tracer != "" && tracer != "0"
}

//go:nosplit
func isCrossingCode(uintptr) bool { return false }
