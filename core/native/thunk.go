package native

//lint:file-ignore U1000 The assembly reads these declarations through go_asm.h.

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// A thunk is a few instructions, written at run time, that pass the address of
// their slot to the callback entry in the assembly.
const (
	thunkSize     = 32
	thunksPerPage = 2048 // 64 KiB, the largest page of any platform
	maxThunks     = 1 << 22

	// A retired thunk waits behind this many others, so that a call which was
	// already on its way finds no stranger's handler.
	quarantine = 1024
)

type slot struct {
	binding atomic.Pointer[binding] // nil while retired
	floats  bool                    // the entry must spill floating-point registers too
}

type binding struct {
	fromC   cabi.Handler // given the integer registers and the stack, inside their callback
	fromGo  cabi.Handler // nil if the call must go through C
	module  *Module
	shape   cabi.Shape
	onPanic cabi.Word
}

var thunks struct {
	code  uintptr // reserved at start
	pages [maxThunks / thunksPerPage]atomic.Pointer[[thunksPerPage]slot]

	sync.Mutex
	used    int
	retired []cabi.Func // oldest first
}

func reserveThunks() (err error) {
	thunks.code, err = reserve(maxThunks * thunkSize)
	return err
}

func isThunk(fn cabi.Func) bool { return uintptr(fn)-thunks.code < maxThunks*thunkSize }

func slotOf(fn cabi.Func) *slot {
	if !isThunk(fn) {
		return nil
	}
	index := (uintptr(fn) - thunks.code) / thunkSize
	page := thunks.pages[index/thunksPerPage].Load()
	if page == nil {
		return nil
	}
	return &page[index%thunksPerPage]
}

func bindingOf(fn cabi.Func) *binding {
	if s := slotOf(fn); s != nil {
		return s.binding.Load()
	}
	return nil
}

func newThunk(b *binding) (cabi.Func, error) {
	thunks.Lock()
	defer thunks.Unlock()
	fn := cabi.Func(thunks.code + uintptr(thunks.used)*thunkSize)
	switch {
	case len(thunks.retired) > quarantine:
		fn, thunks.retired = thunks.retired[0], thunks.retired[1:]
	case thunks.used == maxThunks:
		return 0, fmt.Errorf("all %d callbacks are in use", maxThunks)
	case thunks.used%thunksPerPage == 0:
		if err := addThunkPage(uintptr(fn), thunks.used/thunksPerPage); err != nil {
			return 0, err
		}
		fallthrough
	default:
		thunks.used++
	}
	s := slotOf(fn)
	s.floats = b.shape.Floats != 0 || b.shape.Structs != nil
	s.binding.Store(b)
	return fn, nil
}

func addThunkPage(address uintptr, number int) error {
	page := new([thunksPerPage]slot)
	thunks.pages[number].Store(page)
	code := make([]byte, thunksPerPage*thunkSize)
	for i := range page {
		copy(code[i*thunkSize:], thunkCode(uintptr(unsafe.Pointer(&page[i]))))
	}
	return writeCode(address, code)
}

func retireThunk(fn cabi.Func) {
	slotOf(fn).binding.Store(nil)
	thunks.Lock()
	defer thunks.Unlock()
	thunks.retired = append(thunks.retired, fn)
}

// callback is the entry's frame on the C stack. It ends where the caller's
// stack arguments begin, so args runs on into them and needs no copying.
type callback struct {
	runtimeArgs [3]uintptr
	saved       [calleeSaved]uintptr
	slot        *slot
	guard       *guard
	caller      uintptr
	floats      floatMode // the caller's, if it was saved
	result      cabi.Word
	tail        cabi.Func
	room        [roomRegisters]cabi.Word // saved with the floating-point registers
	args        registers
}

const callbackFrame = unsafe.Offsetof(callback{}.args) + 8*spilledWords

// An arm64 processor faults on a stack pointer that is not a multiple of 16, though qemu does not.
var _ [0]struct{} = [roomRegisters * (callbackFrame % 16)]struct{}{}

// serveFunc lets the assembly find the register-ABI address of serve.
var serveFunc = serve

// serve answers a call from C.
func serve(c *callback) {
	b := c.slot.binding.Load()
	if b == nil {
		c.result = 0
		return
	}
	panicOnWildPointers()
	returned := false
	defer func() {
		if !returned {
			c.fail(b, recover())
		}
	}()
	c.result = b.fromC((*cabi.Args)(c.args[firstInt:]))
	returned = true
}

func (c *callback) fail(b *binding, panicked any) {
	c.result = b.onPanic
	if fault := b.module.recovered(panicked, c.caller); fault != nil {
		post(fault)
	}
}

// panicOnWildPointers makes a bad address from a plugin something to recover
// from. The goroutine stays that way, which only turns a later crash into a panic.
func panicOnWildPointers() { debug.SetPanicOnFault(true) }

// callbackOf returns the frame around the arguments that serve passes.
func callbackOf(args *cabi.Args) *callback {
	return (*callback)(pointer(uintptr(unsafe.Pointer(args)) - 8*firstInt - unsafe.Offsetof(callback{}.args)))
}

// inOrder adapts h to arguments that are spread over both kinds of register.
func inOrder(shape cabi.Shape, h cabi.Handler) cabi.Handler {
	switch {
	case shape.Structs != nil:
		return lowered(shape.Structs, h)
	case shape.Floats == 0:
		return h
	}
	return func(ints *cabi.Args) cabi.Word {
		spread := &callbackOf(ints).args
		var args cabi.Args
		var p placer
		for i := range int(shape.Params) {
			args[i] = spread[p.next(shape, i)]
		}
		return h(borrow(&args))
	}
}

// lowered adapts h to a call with structs by value.
func lowered(l *cabi.Lowering, h cabi.Handler) cabi.Handler {
	return func(ints *cabi.Args) cabi.Word {
		c := callbackOf(ints)
		var f cabi.Frame
		var p placer
		for i := range int(l.Shape.Params) { // They may run on past c.args, in the caller's stack.
			f.Words[i] = cabi.Word(wordAt(uintptr(unsafe.Pointer(&c.args)) + pointerSize*uintptr(p.next(l.Shape, i))))
		}
		for _, room := range c.room {
			f.Room = room
		}
		if l.ReturnsStruct() {
			defer c.returnStruct(l.Returns, &f)
		}
		return l.Serve(&f, h)
	}
}
