package native

//lint:file-ignore U1000 The assembly reads these declarations through go_asm.h.

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// registers holds arguments where the calling convention wants them: the
// floating-point registers, the integer registers, then the stack.
type registers [firstStack + stackWords]cabi.Word

const (
	firstInt   = floatRegisters
	firstStack = firstInt + intRegisters
	stackWords = cabi.MaxArgs - intRegisters
)

// placer gives successive parameters their index in [registers].
type placer struct{ floats, ints, stack int }

func (p *placer) next(shape cabi.Shape, param int) (index int) {
	float := shape.Floats>>param&1 != 0
	if positional {
		p.floats, p.ints = param, param
	}
	switch {
	case float && p.floats < floatRegisters:
		index = p.floats
		p.floats++
	case !float && p.ints < intRegisters:
		index = firstInt + p.ints
		p.ints++
	default:
		index = firstStack + p.stack
		p.stack++
	}
	return index
}

// target is the start of a list's [Entry], as the crossing reads it.
type target struct {
	fn      atomic.Uintptr // zero once removed
	context cabi.Word
}

// request is one crossing: a call of fn, or of each *target from next to end.
// It is on the goroutine's stack, which a callback may move, so the crossing copies
// it to a [guard] and finds it again by its distance from the top of that stack.
type request struct {
	errand
	context int // where in args each target's context goes
	args    registers

	// These are read only if the request is wide.
	stacked uint8 // how many words of args are for the stack
	spilled uint8 // how many more follow those, from spill
	spill   uintptr
	frame   uintptr // the *frame of a call with structs by value
}

// errand is the start of a request. With ints, the crossing reads no further.
type errand struct {
	fn        cabi.Func
	ints      *cabi.Word // the integer registers, if they are not in args; with wide, the others lie before them
	owner     *identity  // the plugin to name if the stack shows none
	next, end uintptr    // the crossing leaves next past the last target it called
	list      uintptr    // the *List, for Running
	floats    *floatMode // the callee's own, if it keeps one; needs wide
	wide      bool       // args uses more than the integer registers

	intResult, floatResult cabi.Word
	outcome                uintptr
	pending                mailbox
}

// frame lets the assembly see the fields of a [cabi.Frame].
type frame cabi.Frame

// Outcomes of a request.
const (
	finished   = iota
	crashed    // see [crash]
	overflowed // intResult is an address in the code that ran out of stack
	abandoned  // see [interpreterHooks]
	unprepared // nothing was called, because the thread has no [threadState]
	shut       // nothing was called, because the owner is shut
)

// shutOut stands for the outcome shut, on its way to becoming [cabi.ErrStopped].
var shutOut = new(Fault)

// guard is the crossing's frame on the C stack, and the place where a faulting call resumes.
type guard struct {
	outgoing [cabi.MaxWords]cabi.Word
	_        [1536]byte // absorbs a modest overrun of the callee's buffers
	self     uintptr    // this frame's address, unless an overrun went further
	args     registers
	_        cabi.Word // takes the context of a callback that has none
	outer    uintptr   // the *guard that this one is nested in
	fn       cabi.Func
	next     uintptr
	list     uintptr
	owner    uintptr
	floats   uintptr
	stacked  uintptr // this and frame are set only for a wide request
	frame    uintptr
	serial   uintptr // tells this crossing from the thread's others
	caller   uintptr // the return address of the callee's latest call of the host
	entry    uintptr // the stack pointer to return with
	moved    uintptr // the *threadState, if this crossing moved the thread to its other stack
	pending  mailbox
	inGo     uintptr // set while the callee has called back, so a fault is not its own
	floor    uintptr // below it there is too little stack left to call back
	depth    uintptr // of the request, from the top of the goroutine's stack
	saved    [3]uintptr
}

const guardFrame = (unsafe.Sizeof(guard{}) + 15) &^ 15

// forked is set in a child process that a plugin forked.
var forked bool

//go:nosplit
//go:norace
func topGuard() *guard { return *(**guard)(pointer(threadPointer() + guardSlot)) }

//go:nosplit
//go:norace
func (g *guard) intact() bool { return g != nil && g.self == uintptr(unsafe.Pointer(g)) }

//go:linkname cgocall runtime.cgocall
//go:noescape
func cgocall(fn uintptr, arg unsafe.Pointer) int32

// requestOf returns a call of fn with integer arguments.
func requestOf(fn cabi.Func, args ...cabi.Word) request {
	r := request{errand: errand{fn: fn}, context: len(registers{})}
	copy(r.args[firstInt:firstStack], args)
	return r
}

// place lays out args, keeping the place of args[context] for each target's own.
func (r *request) place(shape cabi.Shape, args *cabi.Args, context int) {
	r.context = len(r.args)
	if shape.Floats == 0 && shape.Params <= intRegisters {
		for i := range int(shape.Params) {
			r.args[firstInt+i] = args[i]
		}
		if context >= 0 {
			r.context = firstInt + context
		}
		return
	}
	r.placeWide(shape, args[:shape.Params], context)
}

func (r *request) placeWide(shape cabi.Shape, words []cabi.Word, context int) {
	r.wide = true
	var p placer
	for i, word := range words {
		index := p.next(shape, i)
		if index == len(r.args) { // Only a frame, which does not move, has so many.
			r.spill, r.spilled = uintptr(unsafe.Pointer(&words[i])), uint8(len(words)-i)
			break
		}
		r.args[index] = word
		if i == context {
			r.context = index
		}
	}
	r.stacked = uint8(min(p.stack, stackWords))
}

// send crosses into C and reports whether all went well.
func (r *request) send() bool {
	if guardSlot == 0 {
		mustStart()
	}
	cgocall(crossingAddress, unsafe.Pointer(r))
	if r.outcome == unprepared {
		r.prepareAndResend()
	}
	return r.outcome == finished && r.pending == empty
}

func (r *errand) prepareAndResend() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	currentState()
	cgocall(crossingAddress, unsafe.Pointer(r))
}

func (r *errand) fault() *Fault {
	var own *Fault
	switch r.outcome {
	case shut:
		return shutOut
	case crashed:
		own = takeCrash().fault()
	case overflowed:
		own = overflowFault(uintptr(r.intResult))
	case abandoned:
		own = &Fault{Kind: Abandoned}
	}
	return merge(r.pending.take(), own)
}

// Call calls fn under the guard, from any thread and nested to any depth. The
// error is nil or a [*Fault]. A function from [Module.Export] runs without
// leaving Go. Call does not allocate, and args does not escape.
func Call(fn cabi.Func, shape cabi.Shape, args *cabi.Args) (cabi.Word, error) {
	result, fault := callFor(fn, shape, args, nil)
	if fault != nil {
		return result, fault
	}
	return result, nil
}

func callFor(fn cabi.Func, shape cabi.Shape, args *cabi.Args, owner *identity) (cabi.Word, *Fault) {
	if b := bindingOf(fn); b != nil && b.fromGo != nil {
		if owner != nil && owner.shut.Add(0) != 0 { // A mere load would not order earlier writes.
			return 0, shutOut
		}
		return b.callDirectly(fn, borrow(args))
	}
	return cross(fn, shape, args, owner)
}

func cross(fn cabi.Func, shape cabi.Shape, args *cabi.Args, owner *identity) (cabi.Word, *Fault) {
	if shape.Structs != nil {
		return crossLowered(fn, shape.Structs, args, owner)
	}
	r := request{errand: errand{fn: fn, owner: owner}}
	r.place(shape, args, -1)
	switch {
	case !r.sendTo(changerAt(fn)):
		return 0, r.fault()
	case shape.FloatResult:
		return r.floatResult, nil
	}
	return r.intResult, nil
}

func crossLowered(fn cabi.Func, l *cabi.Lowering, args *cabi.Args, owner *identity) (cabi.Word, *Fault) {
	result, err := l.Call(args, func(f *cabi.Frame) error {
		r := request{errand: errand{fn: fn, owner: owner}, context: len(registers{}), frame: uintptr(unsafe.Pointer(f))}
		r.placeWide(l.Shape, f.Words[:l.Shape.Params], -1)
		if !r.sendTo(changerAt(fn)) {
			return r.fault()
		}
		f.Ints[0], f.Floats[0] = r.intResult, r.floatResult
		return nil
	})
	fault, _ := err.(*Fault)
	return result, fault
}

// callDirectly stands in for a crossing: it collects the faults met on the way.
func (b *binding) callDirectly(fn cabi.Func, args *cabi.Args) (result cabi.Word, fault *Fault) {
	panicOnWildPointers()
	runtime.LockOSThread()
	state := currentState()
	box, outerCall := state.mailbox(), state.enterDirectly(fn)
	outer := box.swap(empty)
	returned := false
	defer func() {
		inner := box.swap(outer)
		state.leaveDirectly(outerCall)
		runtime.UnlockOSThread()
		if !returned {
			result, fault = b.onPanic, b.module.recovered(recover(), 0)
		}
		if inner != empty {
			fault = merge(inner.take(), fault)
		}
	}()
	result = b.fromGo(args)
	returned = true
	return result, nil
}

// borrow hides args from escape analysis, which cannot know that a handler does not keep it.
//
//go:nosplit
func borrow(args *cabi.Args) *cabi.Args { return (*cabi.Args)(pointer(uintptr(unsafe.Pointer(args)))) }
