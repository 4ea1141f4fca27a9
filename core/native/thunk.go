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
	handler cabi.Handler
	module  *Module
	shape   cabi.Shape
	onPanic cabi.Word
	relays  bool // it needs a callback around its arguments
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

func slotOf(fn cabi.Func) *slot {
	index := (uintptr(fn) - thunks.code) / thunkSize
	if index >= maxThunks {
		return nil
	}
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
	s.floats = b.shape.Floats != 0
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
	result      cabi.Word
	tail        cabi.Func
	args        registers
}

const callbackFrame = unsafe.Offsetof(callback{}.args) + 8*spilledWords

// serveFunc lets the assembly find the register-ABI address of serve.
var serveFunc = serve

// serve answers a call from C.
func serve(c *callback) {
	b := c.slot.binding.Load()
	if b == nil {
		c.result = 0
		return
	}
	var result cabi.Word
	var fault *Fault
	if b.shape.Floats == 0 {
		result, fault = b.run((*cabi.Args)(c.args[firstInt:]), c.caller)
	} else {
		result, fault = b.runWithFloats(c)
	}
	if fault != nil {
		post(fault)
	}
	c.result = result
}

// relay adapts h, whose arguments are all integers and so lie in their callback.
func relay(h func(*cabi.Args) (cabi.Word, cabi.Func)) cabi.Handler {
	return func(args *cabi.Args) (result cabi.Word) {
		c := (*callback)(pointer(uintptr(unsafe.Pointer(args)) - 8*firstInt - unsafe.Offsetof(callback{}.args)))
		result, c.tail = h(args)
		return result
	}
}

func (b *binding) runWithFloats(c *callback) (cabi.Word, *Fault) {
	var args cabi.Args
	var p placer
	for i := range int(b.shape.Params) {
		args[i] = c.args[p.next(b.shape, i)]
	}
	return b.run(borrow(&args), c.caller)
}

// run calls the handler, turning a panic or a wild pointer into a fault.
func (b *binding) run(args *cabi.Args, caller uintptr) (result cabi.Word, fault *Fault) {
	returned := false
	was := debug.SetPanicOnFault(true)
	defer func() {
		debug.SetPanicOnFault(was)
		if !returned {
			result, fault = b.onPanic, b.module.recovered(recover(), caller)
		}
	}()
	result = b.handler(args)
	returned = true
	return result, nil
}
