package sandbox

import (
	"bytes"
	_ "embed"
	"errors"
	"slices"

	"abikit/core/native"
	"abikit/core/native/interp"
	"abikit/core/sco/lua/internal/pattern"
	"abikit/sdk/go/cabi"
)

// State is one script's Lua state. Its stack may be used inside [State.Enter].
type State struct {
	l      cabi.Word
	pool   *Pool
	module *native.Module
	memory memory
	arena  cabi.Arena
	out    cabi.Address // where the library writes a length or a flag
	broken bool         // the library faulted

	abandoned bool // the watchdog ended one of its calls

	hook     cabi.Func
	stride   int64  // instructions from one hook to the next
	halted   string // the limit that it ran past, which is for good unless it is spared
	haltedAt string
	spared   bool // the overrun was its caller's

	refs struct {
		outOfMemory, gc, len, newindex        Ref // strings
		tostring, describe, index, view, move Ref // functions
		onError, lastTrace                    Ref
	}
	patterns [2]map[string]*pattern.Pattern // without and with anchors
}

// entrySlots is the stack that an entry, or the captures of a match, may fill.
const entrySlots = 20 + pattern.MaxCaptures

//go:embed prelude.lua
var prelude []byte

// NewState returns a state with the reduced libraries, whose C functions belong to module.
func (p *Pool) NewState(module *native.Module) (*State, error) {
	if err := Load(); err != nil {
		return nil, err
	}
	if p.watchdog == nil {
		if err := p.makeWatchdog(); err != nil {
			return nil, err
		}
	}
	s := &State{pool: p, module: module, out: module.Alloc(8)}
	m := &s.memory
	allowance, context, allocate := interp.NewAllowance()
	m.Allowance, allowance.Large = allowance, largeBlock
	m.Ask = s.exportHelper(4, func(args *cabi.Args) cabi.Word {
		return cabi.Word(s.onAsk(cabi.Address(args[1]), int64(args[2]), int64(args[3])))
	})
	s.hook = s.exportRaw(func(args *cabi.Args) int {
		s.onHook(cabi.Address(args[1]))
		return 0
	}, 0)

	err := errors.New(outOfMemory)
	if s.room(refill) >= refill {
		s.l = s.cross(lib.newstate, cabi.Word(allocate), cabi.Word(context))
	}
	if s.l != 0 {
		p.states = append(p.states, s)
		err = s.furnish()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// furnish gives a bare state its libraries.
func (s *State) furnish() error {
	s.reserve(entrySlots)
	for name, ref := range map[string]*Ref{
		outOfMemory: &s.refs.outOfMemory, "__gc": &s.refs.gc, "__len": &s.refs.len, "__newindex": &s.refs.newindex,
	} {
		s.PushString(name)
		*ref = s.Keep()
	}
	s.pushClosure(lib.raise, 0)
	s.PushRef(s.refs.outOfMemory)
	if s.pcall(1, 0) != statusMemory {
		return errors.New("this release of Lua 5.4 is too old to stop a runaway script: update the library")
	}
	s.SetTop(0)

	const globals, stringLib, tableLib = 1, 2, 3
	s.require("_G", lib.openBase)
	s.require("string", lib.openString)
	s.require("table", lib.openTable)
	s.require("math", lib.openMath)
	s.require("utf8", lib.openUTF8)
	s.require("debug", lib.openDebug) // for the prelude, which takes it away

	helpers := []*Ref{&s.refs.tostring, &s.refs.describe, &s.refs.index, &s.refs.view, &s.refs.move, &s.refs.onError, &s.refs.lastTrace}
	if err := s.Compile("sandbox", prelude); err != nil {
		return err
	}
	if err := s.outcome(func() int32 { return s.pcall(0, len(helpers)) }); err != nil {
		return err
	}
	for _, ref := range slices.Backward(helpers) {
		*ref = s.Keep()
	}
	s.override(globals, map[string]Func{"setmetatable": s.setmetatable})
	s.override(stringLib, s.stringFuncs())
	s.override(tableLib, s.tableFuncs())
	s.SetTop(0)
	s.arm()
	return nil
}

// require opens a library as a global and leaves it on the stack.
func (s *State) require(name string, open cabi.Func) {
	s.grow(lib.requiref, s.lend(name), cabi.Word(open), 1)
}

// override puts each Func in the place of a library's function, which it may pass on to.
func (s *State) override(library int, funcs map[string]Func) {
	s.PushValue(library)
	for name, fn := range funcs {
		s.PushField(library, name)
		replaced := cabi.Func(s.leaf(lib.tocfunction, word(-1), 0))
		s.Pop(1)
		s.pushClosure(s.export(fn, replaced), 0)
		s.SetField(name)
	}
	s.Pop(1)
}

// setmetatable refuses finalizers, which Lua runs with hooks off. It looks for
// __gc only now, so one that is added later never runs.
func (s *State) setmetatable() int {
	if s.Type(2) == Table {
		s.PushRef(s.refs.gc)
		if s.lookUp(2) != Nil {
			s.RaiseArg(2, "__gc is not available to scripts")
		}
		s.Pop(1)
	}
	return original
}

// SetGlobal pops a value into a global variable.
func (s *State) SetGlobal(name string) {
	const globals Ref = 2
	s.PushRef(globals)
	s.leaf(lib.rotate, word(-2), 1)
	s.SetField(name)
	s.Pop(1)
}

// Running reports whether an entry of this state is under way.
func (s *State) Running() bool {
	return slices.ContainsFunc(s.pool.running, func(e entry) bool { return e.state == s })
}

// Close frees a state that is not running. After a fault it leaves Lua's heap alone.
func (s *State) Close() {
	s.pool.states = slices.DeleteFunc(s.pool.states, func(other *State) bool { return other == s })
	s.free()
}

func (s *State) free() {
	if s.memory.Allowance != nil && !s.broken {
		s.memory.Close() // No script has finalizers, so that is all that lua_close would do.
	}
	s.l, s.memory = 0, memory{}
}

// Cause is the kind of an [Error].
type Cause uint8

// The causes.
const (
	Raised Cause = iota
	RanOver
	RanOutOfMemory
	CutShort // by an overrun of the script that called it
)

// Error is an error that a script did not catch.
type Error struct {
	Cause     Cause
	Message   string
	Traceback []string // the calls that a Raised error cut short, innermost first
}

func (e *Error) Error() string { return e.Message }

// Compile pushes source as a function. It takes text only, and skips a byte
// order mark and a #! line as the interpreter does.
func (s *State) Compile(name string, source []byte) *Error {
	if bytes.HasPrefix(source, []byte("\xff\xfe")) || bytes.HasPrefix(source, []byte("\xfe\xff")) {
		return &Error{Message: name + ":1: the file is UTF-16; save it as UTF-8"}
	}
	source = bytes.TrimPrefix(source, []byte("\ufeff"))
	if bytes.HasPrefix(source, []byte("#")) {
		source = source[len(source)-len(bytes.TrimLeftFunc(source, func(r rune) bool { return r != '\n' })):]
	}
	// Some programs take quadratic time to compile, so the clock is watched between pieces.
	const piece = 4096
	var lent cabi.Arena
	read := s.exportHelper(3, func(args *cabi.Args) cabi.Word {
		n := min(len(source), piece)
		s.watchClock()
		if s.halted != "" {
			n = 0
		}
		cabi.Store(cabi.Address(args[2]), n)
		start := cabi.Lend(&lent, source)
		source = source[n:]
		return cabi.Word(start)
	})
	defer s.module.Retire(read)
	return s.outcome(func() int32 {
		return int32(s.cross(lib.load, s.l, cabi.Word(read), 0, cabi.Word(lent.String("="+name)), cabi.Word(lent.String("t"))))
	})
}

// Run calls the function that lies below its arguments. If it fails, nothing of
// it is left on the stack.
func (s *State) Run(args, results int) *Error {
	err := s.outcome(func() int32 {
		handler := s.Top() - args
		s.PushRef(s.refs.onError)
		s.leaf(lib.rotate, word(handler), 1)
		status := s.cross(lib.pcallk, s.l, word(args), word(results), word(handler), 0, 0)
		s.leaf(lib.rotate, word(handler), word(-1))
		s.Pop(1)
		return int32(status)
	})
	if err != nil && err.Cause == Raised {
		s.whileWhole(func() { err.Traceback = s.traceback() })
	}
	return err
}

// Exec compiles source and runs it.
func (s *State) Exec(name string, source []byte, results int) *Error {
	if err := s.Compile(name, source); err != nil {
		return err
	}
	return s.Run(0, results)
}

// traceback returns the script's part of what the message handler saw.
func (s *State) traceback() (calls []string) {
	const maxCall, maxCalls = 200, 32 // A function's name may be any string.
	s.PushRef(s.refs.lastTrace)
	defer s.Pop(1)
	if s.pcall(0, 1) != statusOK || s.Type(-1) != String {
		return nil
	}
	for line := range bytes.Lines(s.Bytes(-1)) {
		call, indented := bytes.CutPrefix(bytes.TrimSuffix(line, []byte("\n")), []byte("\t"))
		if indented && !bytes.HasPrefix(call, []byte("sandbox:")) && len(calls) < maxCalls {
			calls = append(calls, string(call[:min(len(call), maxCall)]))
		}
	}
	return calls
}

func (s *State) outcome(protected func() (status int32)) (err *Error) {
	s.whileWhole(func() { err = s.failure(protected()) })
	if s.halted != "" {
		return s.overrun()
	}
	return err
}

func (s *State) overrun() *Error {
	if s.spared && !s.abandoned {
		return &Error{Cause: CutShort, Message: s.haltedAt + "cut short, because its caller " + s.halted}
	}
	return &Error{Cause: RanOver, Message: s.haltedAt + s.halted}
}

func (s *State) failure(status int32) *Error {
	if status == statusOK {
		return nil
	}
	defer s.Pop(1)
	if status == statusMemory || s.halted != "" {
		return &Error{Cause: RanOutOfMemory, Message: outOfMemory}
	}
	return &Error{Message: s.describe()}
}

// describe turns the error value on top into a message.
func (s *State) describe() string {
	const maxMessage = 1024
	if s.Type(-1) != String {
		s.PushRef(s.refs.describe)
		s.leaf(lib.rotate, word(-2), 1)
		if s.pcall(1, 1) != statusOK || s.Type(-1) != String {
			return "(error object has a __tostring that fails)"
		}
	}
	text := s.Bytes(-1)
	return string(text[:min(len(text), maxMessage)])
}
