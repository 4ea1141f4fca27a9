package native

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"

	"abikit/sdk/go/cabi"
)

// Module is Go code as an [Image]: a [cabi.Bridge] that owns the functions it
// exports and the memory it allocates.
type Module struct {
	// OnCaught hears of the panics that the module's code recovers. Set it before that runs.
	OnCaught func(what string)

	identity
	onBug func(*Fault) // set for a host's own module

	supervisor Supervisor
	span       *cabi.Span
	calls      struct{ began, ended counter }

	mu     sync.Mutex
	closed bool
	thunks map[cabi.Func]struct{}
	memory map[cabi.Address]struct{}
}

var _ cabi.Bridge = (*Module)(nil)

// NewModule returns the image of a Go or script plugin. A panic in one of its
// handlers, or a fault in a call that it makes, is returned by the enclosing
// guarded call as well.
func NewModule(plugin string) (*Module, error) {
	if err := Start(); err != nil {
		return nil, err
	}
	return newModule(plugin, nil), nil
}

// NewHostModule returns the home of a host's own functions. A panic in them is
// the host's bug: it goes to onBug, or to standard error if that is nil, and no
// call fails. A pointer that they cannot use is a fault of the plugin that
// passed it. A fault in this module's Call is only returned.
func NewHostModule(onBug func(*Fault)) (*Module, error) {
	if err := Start(); err != nil {
		return nil, err
	}
	if onBug == nil {
		onBug = printFault
	}
	return newModule("", onBug), nil
}

func newModule(plugin string, onBug func(*Fault)) *Module {
	m := &Module{onBug: onBug, thunks: map[cabi.Func]struct{}{}, memory: map[cabi.Address]struct{}{}}
	m.plugin, m.image = plugin, m
	return m
}

func (m *Module) isHost() bool { return m.onBug != nil }

// Export returns a new C function that runs h, on any thread. If h panics, the function returns onPanic.
func (m *Module) Export(shape cabi.Shape, onPanic cabi.Word, h cabi.Handler) (cabi.Func, error) {
	return m.export(&binding{fromC: inOrder(shape, h), fromGo: h, shape: shape, onPanic: onPanic})
}

func (m *Module) export(b *binding) (cabi.Func, error) {
	if b.shape.Params > cabi.MaxArgs {
		return 0, fmt.Errorf("a function has %d parameters; the limit is %d", b.shape.Params, cabi.MaxArgs)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return 0, errors.New("the module is closed")
	}
	b.module = m
	fn, err := newThunk(b)
	if err == nil {
		m.thunks[fn] = struct{}{}
	}
	return fn, err
}

// Retire gives back one of this module's functions, and ignores any other.
// Until its address is used again, the function does nothing and returns zero.
func (m *Module) Retire(fn cabi.Func) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, ours := m.thunks[fn]; ours {
		delete(m.thunks, fn)
		retireThunk(fn)
	}
}

// Alloc returns zeroed C memory that lasts until Free or Close.
func (m *Module) Alloc(size int) cabi.Address {
	p := Alloc(size)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.memory[p] = struct{}{}
	return p
}

// Free releases memory from this module's Alloc, and ignores any other.
func (m *Module) Free(p cabi.Address) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, ours := m.memory[p]; ours {
		delete(m.memory, p)
		Free(p)
	}
}

// Caught implements [cabi.Catcher].
func (m *Module) Caught(what string) {
	if m.OnCaught != nil {
		m.OnCaught(what)
	}
}

// Find implements [cabi.Bridge]. Without near, the other side is the library that the thread is calling.
func (*Module) Find(near cabi.Func, name string) cabi.Func {
	if g := topGuard(); near == 0 && g.intact() {
		near = g.fn
	}
	l := libraryAt(uintptr(near))
	if name == "calloc" || name == "free" {
		return allocatorOf(l, name)
	}
	if l == nil {
		return 0
	}
	fn, _ := l.Lookup(name)
	return fn
}

// Thread is [CurrentThread].
func (*Module) Thread() uintptr { return uintptr(CurrentThread()) }

// Close retires the module's functions and frees its memory.
func (m *Module) Close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.closed = true
	for fn := range m.thunks {
		retireThunk(fn)
	}
	for p := range m.memory {
		Free(p)
	}
	clear(m.thunks)
	clear(m.memory)
}

// recovered decides whose fault a panic in one of m's handlers is, and returns
// nil if it is no plugin's. It runs on top of the panicking frames.
func (m *Module) recovered(value any, caller uintptr) *Fault {
	if value == nil {
		return nil // runtime.Goexit, which cannot be stopped
	}
	origin := panicOrigin()
	f := &Fault{Kind: Panic, Value: value, Symbol: origin, Stack: string(debug.Stack())}
	address, wild := wildPointer(value, origin)
	f.Address = address
	switch {
	case !m.isHost():
		f.Image = m
	case wild:
		f.Kind = BadPointer
		if l := libraryAt(caller); l != nil {
			site := traceOf(caller - 1).fault()
			f.Image, f.Symbol, f.Stack = l, site.Symbol, site.Stack // the host's frames say nothing of the cause
		}
	default:
		m.onBug(f)
		return nil
	}
	if uncontained {
		abort(f, containmentOff)
	}
	return f
}
