//go:build linux && (amd64 || arm64)

package native

//lint:file-ignore U1000 The assembly calls onThreadEnd, and reads some of these variables.

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// A thread's own stack has one page below it that faults, and then other memory. A
// function with a larger frame steps over that page unless it was compiled to probe.
// So plugins run on a second stack, with a wide gap below it.
const (
	stackGap      = 256 << 20
	smallestStack = 8 << 20
	largestStack  = 256 << 20
	stackHeadroom = largestPage // above the outermost guard, and then a page that faults
)

var (
	stateKey  uint32
	stackSize uintptr = smallestStack // zero if plugins must stay on the thread's own

	// Shared with the assembly.
	threadEnder     uintptr
	onThreadEndFunc = onThreadEnd
)

func reserveThreadSlots() (err error) {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_STACK, &limit) == nil && limit.Cur > smallestStack && limit.Cur <= largestStack {
		stackSize = uintptr(limit.Cur) &^ (largestPage - 1)
	}
	if underAddressSanitizer() {
		stackSize = 0 // It keeps its own note of each thread's stack.
	}
	if release := lookup(purego.RTLD_DEFAULT, "__tsan_release"); release != 0 {
		threadSanitizer.acquire, threadSanitizer.token = lookup(purego.RTLD_DEFAULT, "__tsan_acquire"), uintptr(unsafe.Pointer(&threadSanitizer))
		threadSanitizer.release = release
	}
	// An ending thread clears its keys in order, and onThreadEnd must still see the guard.
	stateKey, stateSlot, err = newThreadSlot(threadEnder)
	if err != nil {
		return err
	}
	_, guardSlot, err = newThreadSlot(0)
	if err != nil {
		return err
	}
	_, workerSlot, err = newThreadSlot(0)
	return err
}

func underAddressSanitizer() bool {
	return lookup(purego.RTLD_DEFAULT, "__sanitizer_start_switch_fiber") != 0
}

//go:norace
func (t *threadState) prepare() {
	t.id = uintptr(unix.Gettid())
	if t.stackTop == 0 && stackSize != 0 {
		t.stackTop = newStack()
	}
	if t.stackTop != 0 {
		const goGuard = 4096 // more than the runtime's stackGuard
		low, high := t.stackTop-stackSize, t.stackTop+stackHeadroom
		t.floor = low + stackMargin
		t.goBounds = [4]uintptr{low, high, low + goGuard, low + goGuard}
		t.cBounds, t.cBoundsAt = [2]uintptr{low - largestPage, high - low + largestPage}, uintptr(unsafe.Pointer(&t.cBounds))
		if offset := cBoundsOffset(); offset != 0 {
			t.cBoundsAt = callC(libc.pthreadSelf) + offset
		}
		// pthread_exit runs this while its caller is still on the stack. The key's destructor is too late for that.
		callC(libc.cleanupPush, high-largestPage/2, threadEnder, 0)
	} else if own := ownStack(); own.size >= roomyStack {
		t.floor = own.start + stackMargin
	}
	callC(setSpecific, uintptr(stateKey), uintptr(unsafe.Pointer(t)))
}

// newStack returns the top of a stack, or zero if there is no address space for one.
func newStack() uintptr {
	start, err := reserve(stackGap + stackSize + stackHeadroom + largestPage)
	if err != nil || permit(start+stackGap, stackSize+stackHeadroom, readWrite) != nil {
		return 0
	}
	return start + stackGap + stackSize
}

// ownStack returns the calling thread's stack.
func ownStack() (stack extent) {
	attributes := new([16]uintptr)
	if int32(callC(libc.getAttributes, callC(libc.pthreadSelf), uintptr(unsafe.Pointer(attributes)))) != 0 {
		return extent{}
	}
	callC(libc.getStack, uintptr(unsafe.Pointer(attributes)), uintptr(unsafe.Pointer(&stack.start)), uintptr(unsafe.Pointer(&stack.size)))
	callC(libc.destroyAttributes, uintptr(unsafe.Pointer(attributes)))
	return stack
}

// cBoundsOffset finds where glibc's description of a thread has the start and the size of its
// stack, or returns zero. Go libraries, collectors and interpreters get them from
// pthread_getattr_np, and must hear of the stack that they run on.
var cBoundsOffset = sync.OnceValue(func() uintptr {
	found := make(chan uintptr)
	var search func()
	search = func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if unix.Gettid() == unix.Getpid() { // The first thread's are not noted, so hold it and ask another.
			done := make(chan struct{})
			go func() { search(); close(done) }()
			<-done
			return
		}
		stack := ownStack()
		self := callC(libc.pthreadSelf)
		for offset := pointerSize; offset+2*pointerSize < threadDescriptionSize; offset += pointerSize {
			block := (*struct{ start, size, fence uintptr })(pointer(self + offset))
			if stack.size != 0 && (extent{block.start + block.fence, block.size - block.fence}) == stack {
				found <- offset
				return
			}
		}
		found <- 0
	}
	go search()
	return <-found
})

// overflow tells whether a bad access came from running out of stack, and whether
// it is certain that nothing else was written before.
//
//go:nosplit
//go:norace
func (t *threadState) overflow(address, sp uintptr) (overflowed, fenced bool) {
	const reach = 4096 // how far below its stack pointer code may touch
	g := uintptr(unsafe.Pointer(topGuard()))
	switch {
	case address < sp-reach:
		return false, false
	case g == 0: // A worker's stack ends at the C library's description of the thread.
		return address < min(threadPointer(), sp+smallestStack), false
	case address >= g:
		return false, false
	}
	return true, t.stackTop != 0 && sp-reach >= t.stackTop-stackSize-stackGap
}

// onThreadEnd is called with no state by pthread_exit, and with one as the key's destructor.
// It returns the address of abort if the thread is ending inside a call from the host.
//
//go:nosplit
//go:norace
func onThreadEnd(t *threadState) uintptr {
	switch {
	case forked:
	case topGuard() != nil:
		return abortFor(ThreadExit)
	case t != nil:
		t.thread = 0
	}
	return 0
}

func newKey(destructor uintptr) (key uint32, err error) {
	if code := int32(callC(libc.keyCreate, uintptr(unsafe.Pointer(&key)), destructor)); code != 0 {
		return 0, fmt.Errorf("pthread_key_create: %w", unix.Errno(code))
	}
	return key, nil
}

// threadDescriptionSize is less than that of glibc's struct pthread on both architectures.
const threadDescriptionSize = 1792

// newThreadSlot returns a key, and the offset from the thread pointer of its value, which
// is zero in every thread. glibc keeps its first 32 keys in its description of the thread;
// the Go runtime finds its slot on Android in the same way.
func newThreadSlot(destructor uintptr) (key uint32, offset uintptr, err error) {
	const marker = 0x61_62_69_6b_69_74
	key, err = newKey(destructor)
	if err != nil {
		return 0, 0, err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	callC(setSpecific, uintptr(key), marker)
	defer callC(setSpecific, uintptr(key), 0)
	self := callC(libc.pthreadSelf)
	for address := self; address < self+threadDescriptionSize; address += pointerSize {
		if wordAt(address) == marker {
			return key, address - threadPointer(), nil
		}
	}
	return 0, 0, errors.New("no thread-local slot is left; start the host earlier")
}

// The runtime's hooks for keeping an M with a thread that C created.
var (
	//go:linkname keyCreated _cgo_pthread_key_created
	keyCreated *uintptr
	//go:linkname bindHook _cgo_bindm
	bindHook uintptr
)

// Shared with the assembly.
var (
	threadBinder, threadReleaser uintptr
	setSpecific                  uintptr
	bindingKey                   uint32
)

// bindForeignThreads makes a plugin's thread attach to the runtime once, instead
// of on every call at eighty times the cost. cgo does this on the first call of
// one of its own exports, and purego not at all.
func bindForeignThreads() (err error) {
	if *keyCreated != 0 {
		return nil
	}
	bindingKey, err = newKey(threadReleaser)
	if err != nil {
		return err
	}
	bindHook, *keyCreated = threadBinder, 1
	return nil
}
