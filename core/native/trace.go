package native

import (
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"
)

// The nosplit functions here run inside a signal handler, perhaps on a thread
// that Go does not know. They must not allocate, grow the stack, store a
// pointer or call anything that does.

// trace is what the walk of a faulting stack has found.
type trace struct {
	kind    FaultKind
	code    uint32
	address uintptr
	thread  uintptr
	sp      uintptr
	call    call // the innermost from the host, if any

	depth  int
	frames [64]uintptr // the innermost
	blamed uintptr     // the first address in a plugin's library

	inSystem    bool    // the last frame was the C library's or the loader's
	entry       uintptr // and belonged to this function
	entryPC     uintptr
	lockedAt    uintptr // an address in the outermost function that may hold a lock
	inAllocator bool
	unfenced    bool    // the stack ran out with nothing to keep it from other memory
	exception   uintptr // that a shared C++ runtime was handling

	obstacle obstacle
}

// crash belongs to the thread in crashOwner, from its fault until its call has
// taken a copy or the process has ended.
var (
	crash      trace
	crashOwner uintptr
)

// clearCrash makes no temporary, for which a chain of nosplit calls has no room in an unoptimised build.
//
//go:nosplit
//go:norace
func clearCrash() {
	crash = blankTrace
	crash.thread = threadPointer()
}

var blankTrace trace

func takeCrash() *trace {
	t := copyCrash()
	atomic.StoreUintptr(&crashOwner, 0)
	return t
}

//go:norace
func copyCrash() *trace {
	t := crash
	return &t
}

// visit takes the next frame outwards: an address in it, the start of its
// function, and its stack pointer.
//
//go:nosplit
//go:norace
func (t *trace) visit(pc, function, sp uintptr) {
	if uint(t.depth) < uint(len(t.frames)) {
		t.frames[t.depth] = pc
	}
	inPlugin := findLibrary(pc) != nil
	if t.blamed == 0 && inPlugin {
		t.blamed = pc
	}
	if isSystemCode(pc) {
		t.inSystem, t.entry, t.entryPC = true, function, pc
		if system.allocators.has(function) {
			t.inAllocator, t.lockedAt = true, pc
		}
		t.depth++
		return
	}
	switch {
	case !t.inSystem:
	case t.depth == 1 && sp-t.sp <= unsafe.Sizeof(sp) && !t.inAllocator:
		// A function without a frame, of the strlen kind, cannot wait for a lock.
	case !system.lockFree.has(t.entry):
		t.lockedAt = t.entryPC
	}
	if function != 0 && !inPlugin && !isGoCode(pc) && mappings.lockless.find(pc) == nil {
		t.lockedAt = pc
	}
	t.inSystem = false
	t.depth++
}

// traceOf returns a trace of these frames, for a report alone.
func traceOf(pcs ...uintptr) *trace {
	t := new(trace)
	for _, pc := range pcs {
		t.visit(pc, 0, 0)
	}
	return t
}

// involvesPlugin reports whether a fault outside any guard is a plugin's doing.
//
//go:nosplit
//go:norace
func (t *trace) involvesPlugin() bool { return t.blamed != 0 || findUnloaded(t.address) != nil }

// judge decides whether the process can carry on from the finished trace. g is the guard to resume at, or nil.
//
//go:nosplit
//go:norace
func (t *trace) judge(g *guard) {
	if g.intact() {
		t.call = g.call()
	}
	if t.inSystem && g != nil { // With no guard, those are the frames that start a thread.
		t.lockedAt = t.entryPC
	}
	switch {
	case t.kind == Exit:
		t.obstacle = calledExit
	case t.kind == ThreadExit:
		t.obstacle = endedThread
	case t.inAllocator && t.kind != StackOverflow:
		t.obstacle = heapDamaged
	case g == nil && t.blamed == 0:
		t.obstacle = usedAfterUnload
	case g == nil:
		t.obstacle = outsideAnyCall
	case !g.intact():
		t.obstacle = stackOverwritten
	case uncontained:
		t.obstacle = containmentOff
	case t.lockedAt != 0:
		t.obstacle = libraryLocked
	case t.unfenced:
		t.obstacle = stackUnfenced
	}
}

// system describes the code that takes process-wide locks. It is fixed at start.
var system struct {
	code       []extent  // the C library and the loader
	lockFree   functions // entering through one of these takes no lock
	allocators functions // but these do, whoever calls them
}

// lockFreeNames leaves out what has no frame. Names that a C library lacks are skipped.
const (
	lockFreeNames = `abort raise __assert_fail __assert_perror_fail _assert _wassert __stack_chk_fail __chk_fail __fdelt_chk
		memcpy memmove memset memcmp memchr memmem strlen strnlen strcmp strncmp strcasecmp strncasecmp strcpy
		strncpy strcat strncat strchr strrchr strstr strcasestr strspn strcspn strpbrk strtok strtok_r strsep
		strdup strndup _strdup __memcpy_chk __memmove_chk __memset_chk __stpcpy_chk __strcpy_chk __strncpy_chk __strcat_chk __strncat_chk
		snprintf vsnprintf sprintf vsprintf _snprintf _vsnprintf __snprintf_chk __vsnprintf_chk __sprintf_chk
		__vsprintf_chk __stdio_common_vsprintf sscanf __isoc99_sscanf __isoc23_sscanf
		atoi atol atoll atof strtol strtoll strtoul strtoull strtod strtof
		__isoc23_strtol __isoc23_strtoll __isoc23_strtoul __isoc23_strtoull
		qsort qsort_r bsearch clock_gettime pthread_mutex_lock pthread_mutex_unlock pthread_kill
		KiUserExceptionDispatcher RtlRaiseException RtlUnwindEx RtlEnterCriticalSection`
	allocatorNames = `malloc calloc realloc free memalign aligned_alloc posix_memalign RtlAllocateHeap RtlReAllocateHeap RtlFreeHeap`
)

//go:nosplit
//go:norace
func isSystemCode(pc uintptr) bool {
	for i := range system.code {
		if system.code[i].holds(pc) {
			return true
		}
	}
	return false
}

// functions is a set of start addresses.
type functions []uintptr

//go:nosplit
//go:norace
func (set functions) has(start uintptr) bool {
	for _, f := range set {
		if f == start {
			return true
		}
	}
	return false
}

// add includes the function at start and, for a wrapper, the function that it
// ends by jumping to, since only that one shows on the stack.
func (set *functions) add(start uintptr) {
	const longestWrapper = 64
	if !isSystemCode(start) || slices.Contains(*set, start) {
		return
	}
	*set = append(*set, start)
	for pc := start; pc < start+longestWrapper; pc += instructionAlign {
		if to := jumpTarget(pc); isSystemCode(to) && functionAt(pc) == start && functionAt(to) == to {
			set.add(to)
		}
	}
}

// noteSystemFunctions fills in [system], whose code is known, from one library's exports.
func noteSystemFunctions(handle uintptr) {
	for name := range strings.FieldsSeq(lockFreeNames) {
		system.lockFree.add(lookup(handle, name))
	}
	for name := range strings.FieldsSeq(allocatorNames) {
		system.allocators.add(lookup(handle, name))
	}
}
