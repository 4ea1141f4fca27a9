package sandbox

import (
	"fmt"

	"abikit/core/native/interp"
	"abikit/sdk/go/cabi"
)

// Func is a Go function that scripts can call. It finds its arguments on the
// stack, and returns how many results it has pushed.
type Func func() int

// original is what a Func that stands in for a library function returns to have
// that function run on the stack as it is now.
const original = -1

// raising is the panic that carries an error out of a Func.
type raising struct {
	next cabi.Func // lua_error, or a function that ends in it
	a, b cabi.Word // its arguments after the state
}

// PushFunc pushes fn as a Lua function. The function lasts as long as the module.
func (s *State) PushFunc(fn Func) { s.pushClosure(s.export(fn, 0), 0) }

func (s *State) pushClosure(fn cabi.Func, upvalues int) {
	s.grow(lib.pushcclosure, cabi.Word(fn), word(upvalues), 0)
}

// export makes fn a lua_CFunction.
func (s *State) export(fn Func, replaced cabi.Func) cabi.Func {
	return s.exportRaw(func(*cabi.Args) int { return fn() }, replaced)
}

// exportRaw returns a C function whose Go body may raise.
func (s *State) exportRaw(body func(*cabi.Args) int, replaced cabi.Func) cabi.Func {
	return must(interp.ExportRelay(s.module, cabi.Shape{Params: 3}, 0, func(args *cabi.Args) (_ cabi.Word, next cabi.Func) {
		returned := false
		defer func() {
			if !returned {
				switch cause := recover().(type) {
				case raising:
					args[1], args[2], next = cause.a, cause.b, cause.next
				case abandonment:
				default:
					panic(cause)
				}
			}
			if s.abandoned {
				next = interp.Abandon()
			}
		}()
		results := body(args)
		s.Settle()
		returned = true
		if results == original {
			return 0, replaced
		}
		return word(results), 0
	}))
}

// must is for exporting, which fails only once the process has millions of functions.
func must(fn cabi.Func, err error) cabi.Func {
	if err != nil {
		panic(err)
	}
	return fn
}

// The methods below are for use inside a Func. Those that raise do not return.

// rethrow raises the value on top of the stack.
func (s *State) rethrow() { panic(raising{next: lib.raise}) }

// Raise raises an error that names the calling line.
func (s *State) Raise(format string, args ...any) {
	s.PushString(s.position(1) + fmt.Sprintf(format, args...))
	s.rethrow()
}

// position returns "file:line: " for a level of the call stack, or "" if that is not Lua code.
func (s *State) position(level int) string {
	s.grow(lib.where, word(level), 0, 0)
	defer s.Pop(1)
	return string(s.Bytes(-1))
}

// RaiseArg raises an error about an argument.
func (s *State) RaiseArg(index int, problem string) {
	panic(raising{lib.argerror, word(index), s.lend(problem)})
}

// RaiseType raises an error about the type of an argument.
func (s *State) RaiseType(index int, want string) {
	panic(raising{lib.typeerror, word(index), s.lend(want)})
}

// lend returns text as a C string that outlasts the Func. It is not pushed,
// where it would be taken for an argument that was left out.
func (s *State) lend(text string) cabi.Word { return cabi.Word(s.arena.String(text)) }

// CheckBytes returns an argument that must be a string or a number, for as long
// as it stays on the stack.
func (s *State) CheckBytes(index int) []byte {
	text, ok := s.toBytes(index)
	if !ok {
		s.RaiseType(index, "string")
	}
	return text
}

// CheckFunction raises unless an argument is a function.
func (s *State) CheckFunction(index int) {
	if s.Type(index) != Function {
		s.RaiseType(index, "function")
	}
}

// CheckTable raises unless an argument is a table.
func (s *State) CheckTable(index int) {
	if s.Type(index) != Table {
		s.RaiseType(index, "table")
	}
}

// OptInt returns an argument that must be an integer, or otherwise if it is absent.
func (s *State) OptInt(index int, otherwise int64) int64 {
	if s.Absent(index) {
		return otherwise
	}
	return s.checkInt(index)
}

func (s *State) checkInt(index int) int64 {
	n, ok := s.toInt(index)
	switch {
	case ok:
	case s.Type(index) == Number:
		s.RaiseArg(index, "number has no integer representation")
	default:
		s.RaiseType(index, "number")
	}
	return n
}

// Call calls the function that lies below its arguments, and raises what it raises.
func (s *State) Call(args, results int) {
	if s.pcall(args, results) != statusOK {
		s.rethrow()
	}
}

func (s *State) pcall(args, results int) int32 {
	return int32(s.cross(lib.pcallk, s.l, word(args), word(results), 0, 0, 0))
}

// ToString converts an argument where it stands, as tostring does.
func (s *State) ToString(index int) []byte {
	if text, ok := s.toBytes(index); ok {
		return text
	}
	s.PushRef(s.refs.tostring)
	s.PushValue(index)
	s.Call(1, 1)
	s.replace(index)
	return s.Bytes(index)
}

// PushIndexed replaces the key on top with table[key], honouring __index. table
// is a positive index.
func (s *State) PushIndexed(table int) Type {
	if !s.pushMetatable(table) {
		return s.lookUp(table)
	}
	s.Pop(1)
	s.PushRef(s.refs.index)
	s.PushValue(table)
	s.leaf(lib.rotate, word(-3), word(-1))
	s.Call(2, 1)
	return s.Type(-1)
}

func (s *State) pushMetatable(index int) bool {
	return int32(s.leaf(lib.getmetatable, word(index), 0)) != 0
}
