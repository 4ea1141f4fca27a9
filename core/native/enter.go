package native

//lint:file-ignore U1000 The assembly reads these declarations through go_asm.h.

import (
	"sync/atomic"
	"unsafe"

	"abikit/sdk/go/cabi"
)

// Supervisor hears of the calls that a [Module] makes, apart from those that need nothing of it.
type Supervisor interface {
	// Before comes before each call while the span is used, or ThreadSanitizer is watching.
	Before()

	// After comes after such a call, and after any with a fault, while it still counts
	// as in progress. It returns the call's error. fault may be nil.
	After(fault *Fault) error
}

// Supervise must come before the module's first call. span may be nil.
func (m *Module) Supervise(s Supervisor, span *cabi.Span) { m.supervisor, m.span = s, span }

// Call is the package's [Call], made by this module.
func (m *Module) Call(fn cabi.Func, shape cabi.Shape, args *cabi.Args) (cabi.Word, error) {
	// Most calls fit in registers and need no care. The crossing reads their arguments in place.
	const page, read = 4096, intRegisters * pointerSize // args may end sooner, but its page does not
	if shape.Params > intRegisters || shape.Structs != nil || (uintptr(unsafe.Pointer(args))-1)%page >= page-read || isThunk(fn) ||
		m.span != nil && m.span.Used() || changeable.Load()|explaining.Load() != 0 && needsCare(fn) || threadSanitizer.acquire != 0 {
		return m.callWithCare(fn, shape, args)
	}
	e := errand{fn: fn, ints: &args[0], owner: &m.identity}
	result := &e.intResult
	if shape.FloatResult {
		result = &e.floatResult
	}
	if shape.Floats != 0 {
		spread := new([firstStack]cabi.Word)
		var p placer
		for i := range int(shape.Params) {
			spread[p.next(shape, i)] = args[i]
		}
		e.ints, e.wide = &spread[firstInt], true
	}
	count(&m.calls.began)
	cgocall(crossingAddress, unsafe.Pointer(&e))
	if e.outcome != finished || e.pending != empty {
		return m.finish(&e, result)
	}
	count(&m.calls.ended)
	return *result, nil
}

// finish ends a call that did not go as most do.
func (m *Module) finish(e *errand, result *cabi.Word) (cabi.Word, error) {
	defer count(&m.calls.ended)
	if e.outcome == unprepared {
		e.prepareAndResend()
	}
	if e.outcome != finished || e.pending != empty {
		return 0, m.settle(e.fault())
	}
	return *result, nil
}

func (m *Module) callWithCare(fn cabi.Func, shape cabi.Shape, args *cabi.Args) (cabi.Word, error) {
	if m.supervisor != nil {
		m.supervisor.Before()
	}
	count(&m.calls.began)
	defer count(&m.calls.ended)
	result, fault := callFor(fn, shape, args, &m.identity)
	return result, m.settle(fault)
}

// settle returns the error of a call that ended with fault, which may be nil.
func (m *Module) settle(fault *Fault) error {
	switch {
	case fault == shutOut:
		return cabi.ErrStopped
	case m.supervisor != nil:
		return m.supervisor.After(fault)
	case fault == nil:
		return nil
	case !m.isHost():
		if fault.Image == nil {
			fault.Image = m
		}
		post(fault)
	}
	return fault
}

// Shut makes the module's calls give [cabi.ErrStopped]. Any that it is too late for show in [Module.Busy].
func (m *Module) Shut() { m.shut.Store(1) }

// Busy reports whether one of the module's calls is in progress.
func (m *Module) Busy() bool {
	ended := m.calls.ended.sum() // first, so as not to miss the beginning of one that it has
	return m.calls.began.sum() != ended
}

// counter is a number that threads add to with no atomic instruction, since two of those would
// cost half as much as a call. Each has a lane of its own. The Go runtime executes one on its
// way to the crossing, so either Busy sees a call's beginning or the crossing sees Shut.
type counter [lanes]struct {
	n uint64
	_ [laneSize - 8]byte
}

// Threads that have no lane of their own share the first, with atomic instructions.
const lanes, laneSize = 32, 64

func (c *counter) sum() (sum uint64) {
	for i := range c {
		sum += atomic.LoadUint64(&c[i].n)
	}
	return sum
}
