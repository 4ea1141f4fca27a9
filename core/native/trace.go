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
	//lint:ignore U1000 only Linux records it
	thread   uintptr // that aborted, whose C++ runtime may know why
	sp       uintptr
	depth    int
	frames   [48]uintptr // the innermost
	blamed   uintptr     // the first address in a plugin's library
	inSystem bool        // the last frame was the C library's or the loader's
	entry    uintptr     // and belonged to this function
	locked   bool        // the C library or the loader may hold a lock
}

// crash belongs to the thread in crashOwner, from its fault until its call has
// taken a copy or the process has ended.
var (
	crash      trace
	crashOwner uintptr
)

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
	if t.blamed == 0 && findLibrary(pc) != nil {
		t.blamed = pc
	}
	switch {
	case isSystemCode(pc):
		t.inSystem, t.entry = true, function
		t.locked = t.locked || system.allocators.has(function)
	case t.inSystem:
		t.inSystem = false
		if t.depth == 1 && sp-t.sp <= unsafe.Sizeof(sp) {
			t.locked = false // A function without a frame, of the strlen kind, cannot wait for a lock.
		} else if !system.lockFree.has(t.entry) {
			t.locked = true
		}
	}
	t.depth++
}

// involvesPlugin reports whether a fault outside any guard is a plugin's doing.
//
//go:nosplit
//go:norace
func (t *trace) involvesPlugin() bool { return t.blamed != 0 || findUnloaded(t.address) != nil }

// Two of the reasons that end a process's last words, for a parent that reads them.
const (
	UsedAfterUnload = "a thread was still using it after it was unloaded"
	CalledExit      = "it called exit"
)

// obstacle says why the process cannot carry on from the finished trace, if it cannot.
//
//go:nosplit
//go:norace
func (t *trace) obstacle(g *guard) string {
	switch {
	case g == nil && t.blamed == 0:
		return UsedAfterUnload
	case g == nil:
		return "it happened outside any call from the host"
	case !g.intact():
		return "the stack is overwritten"
	case uncontained:
		return "containment is off"
	case t.locked || t.inSystem:
		return "the C library or the loader may hold a lock"
	}
	return ""
}

// lastWords returns the line with which the process ends.
//
//go:nosplit
//go:norace
func (t *trace) lastWords(g *guard, obstacle string) []byte {
	plugin := ""
	blamed := findLibrary(t.blamed)
	if blamed != nil {
		plugin = blamed.plugin
	} else if l := findUnloaded(t.address); g == nil && l != nil {
		plugin = l.plugin
	} else if g.intact() {
		if l := findLibrary(uintptr(g.fn)); l != nil {
			plugin = l.plugin
		} else if g.owner != 0 {
			plugin = *(*string)(pointer(g.owner))
		}
	}
	m := &finalMessage
	m.begin(plugin)
	switch name := codeName(t.code); {
	case t.kind == StackOverflow:
		m.add("stack overflow")
	case name != "":
		m.add(name)
	default:
		m.addHex(uintptr(t.code))
	}
	if t.address != 0 && t.kind != StackOverflow {
		m.add(" at address ")
		m.addHex(t.address)
	}
	return m.end(blamed, t.blamed, obstacle)
}

var finalMessage message

type message struct {
	text   [1024]byte
	length uint
}

//go:nosplit
//go:norace
func (m *message) begin(plugin string) {
	if plugin == "" {
		m.add("crashed in a call between host and plugin: ")
		return
	}
	m.add(`crashed inside plugin "`)
	m.add(plugin)
	m.add(`": `)
}

// end adds where the plugin was, if blamed is known, and why the process stops.
//
//go:nosplit
//go:norace
func (m *message) end(blamed *Library, pc uintptr, obstacle string) []byte {
	if blamed != nil {
		m.add(" in ")
		m.add(blamed.copy.original)
		m.add("+")
		m.addHex(pc - blamed.base)
	}
	m.add("; the process must stop because ")
	m.add(obstacle)
	m.add("\n")
	return m.text[:m.length%uint(len(m.text))]
}

//go:nosplit
//go:norace
//go:noinline
func (m *message) add(s string) {
	for i := 0; i < len(s) && m.length < uint(len(m.text))-1; i++ {
		m.text[m.length] = s[i]
		m.length++
	}
}

//go:nosplit
//go:norace
//go:noinline
func (m *message) addHex(n uintptr) {
	m.add("0x")
	for shift := 60; shift >= 0; shift -= 4 {
		if digit := n >> shift & 15; n>>shift != 0 || shift == 0 {
			m.add("0123456789ABCDEF"[digit : digit+1])
		}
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
	lockFreeNames = `abort raise __assert_fail __assert_perror_fail _assert _wassert __stack_chk_fail __chk_fail
		memcpy memmove memset memcmp memchr memmem strlen strnlen strcmp strncmp strcasecmp strncasecmp strcpy
		strncpy strcat strncat strchr strrchr strstr strcasestr strspn strcspn strpbrk strtok strtok_r strsep
		strdup strndup _strdup __strcpy_chk __strncpy_chk __strcat_chk __strncat_chk
		snprintf vsnprintf sprintf vsprintf _snprintf _vsnprintf __snprintf_chk __vsnprintf_chk __sprintf_chk
		__vsprintf_chk __stdio_common_vsprintf sscanf __isoc99_sscanf __isoc23_sscanf
		atoi atol atoll atof strtol strtoll strtoul strtoull strtod strtof
		__isoc23_strtol __isoc23_strtoll __isoc23_strtoul __isoc23_strtoull
		qsort qsort_r bsearch clock_gettime pthread_mutex_lock pthread_mutex_unlock pthread_kill
		KiUserExceptionDispatcher RtlRaiseException RtlUnwindEx RtlEnterCriticalSection`
	allocatorNames = `malloc calloc realloc free`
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
