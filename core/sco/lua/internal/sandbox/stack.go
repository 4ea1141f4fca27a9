package sandbox

import (
	"abikit/core/native"
	"abikit/core/native/interp"
	"abikit/sdk/go/cabi"
)

// Type is the type of a Lua value.
type Type int32

// The types that a script can make. An index past the top has one below Nil.
const (
	Nil      Type = 0
	Boolean  Type = 1
	Number   Type = 3
	String   Type = 4
	Table    Type = 5
	Function Type = 6
)

// Ref keeps a value alive outside the stack.
type Ref int32

func word[T ~int | ~int32 | ~int64](n T) cabi.Word { return cabi.Word(n) }

func (s *State) leaf(fn cabi.Func, a, b cabi.Word) cabi.Word {
	s.mustBeWhole()
	result, _ := interp.Leaf(fn, s.l, a, b)
	return result
}

// cross calls into the library. A fault there leaves the state unusable, and
// goes on as a panic for the module to report.
func (s *State) cross(fn cabi.Func, args ...cabi.Word) cabi.Word {
	result := s.try(fn, args...)
	s.mustBeWhole()
	return result
}

// try is cross for callers that carry on if the state is abandoned.
func (s *State) try(fn cabi.Func, args ...cabi.Word) cabi.Word {
	if s.abandoned {
		return 0
	}
	var all cabi.Args
	copy(all[:], args)
	result, err := native.Call(fn, cabi.Shape{Params: uint8(len(args))}, &all)
	if fault, ok := err.(*native.Fault); ok && fault.Kind == native.Abandoned {
		s.abandon()
	} else if err != nil {
		s.broken = true
		panic(err)
	}
	return result
}

// grow calls a function that would raise if its memory were refused.
func (s *State) grow(fn cabi.Func, a, b, c cabi.Word) cabi.Word {
	s.memory.mustGrant = true
	result := s.cross(fn, s.l, a, b, c)
	s.memory.mustGrant = false
	s.arena.Reset()
	return result
}

// Top returns the index of the last value: at first, the number of arguments.
func (s *State) Top() int { return int(int32(s.leaf(lib.gettop, 0, 0))) }

// SetTop drops values, or adds nils, to make index the last.
func (s *State) SetTop(index int) { s.leaf(lib.settop, word(index), 0) }

// Pop drops n values.
func (s *State) Pop(n int) { s.SetTop(-n - 1) }

// replace pops a value into index.
func (s *State) replace(index int) {
	s.leaf(lib.copy, word(-1), word(index))
	s.Pop(1)
}

// reserve makes room for n more values, beyond the 20 that there always is room for.
func (s *State) reserve(n int) bool { return int32(s.grow(lib.checkstack, word(n), 0, 0)) != 0 }

// Type returns the type of the value at index.
func (s *State) Type(index int) Type { return Type(s.leaf(lib.typeOf, word(index), 0)) }

// Absent reports whether an argument is nil or was left out.
func (s *State) Absent(index int) bool { return s.Type(index) <= Nil }

// IsInteger reports whether the value is a number, and not a float.
func (s *State) IsInteger(index int) bool { return int32(s.leaf(lib.isinteger, word(index), 0)) != 0 }

func (s *State) isC(index int) bool { return int32(s.leaf(lib.iscfunction, word(index), 0)) != 0 }

// Bool reports whether the value is neither false nor nil.
func (s *State) Bool(index int) bool { return int32(s.leaf(lib.toboolean, word(index), 0)) != 0 }

// Int returns a value that IsInteger.
func (s *State) Int(index int) int64 { return int64(s.leaf(lib.tointegerx, word(index), 0)) }

// Float returns a value that is a Number.
func (s *State) Float(index int) float64 {
	s.mustBeWhole()
	_, f := interp.Leaf(lib.tonumberx, s.l, word(index), 0)
	return f.Float64()
}

// toInt converts as Lua's libraries do: from a whole float or a numeral too.
func (s *State) toInt(index int) (n int64, ok bool) {
	if s.IsInteger(index) {
		return s.Int(index), true
	}
	n = int64(s.cross(lib.tointegerx, s.l, word(index), cabi.Word(s.out)))
	return n, cabi.Load[int32](s.out) != 0
}

// Bytes returns a String, for as long as it stays on the stack.
func (s *State) Bytes(index int) []byte {
	data := s.leaf(lib.tolstring, word(index), cabi.Word(s.out))
	return cabi.View[byte](cabi.Address(data), cabi.Load[int](s.out))
}

// toBytes is like Bytes, but first turns a number into a string where it stands.
func (s *State) toBytes(index int) (text []byte, ok bool) {
	switch s.Type(index) {
	case Number:
		s.grow(lib.tolstring, word(index), 0, 0)
		fallthrough
	case String:
		return s.Bytes(index), true
	}
	return nil, false
}

// Len returns the length of a string or table, ignoring __len.
func (s *State) Len(index int) int64 { return int64(s.leaf(lib.rawlen, word(index), 0)) }

// Identity tells one table or function from another.
func (s *State) Identity(index int) cabi.Address {
	return cabi.Address(s.leaf(lib.topointer, word(index), 0))
}

// PushValue pushes the value at index again.
func (s *State) PushValue(index int) { s.leaf(lib.pushvalue, word(index), 0) }

// PushNil pushes nil.
func (s *State) PushNil() { s.leaf(lib.pushnil, 0, 0) }

// PushBool pushes a boolean.
func (s *State) PushBool(b bool) { s.leaf(lib.pushboolean, cabi.Bool[cabi.Word](b), 0) }

// PushInt pushes an integer.
func (s *State) PushInt(n int64) { s.leaf(lib.pushinteger, word(n), 0) }

// PushFloat pushes a float.
func (s *State) PushFloat(f float64) { s.leaf(lib.pushnumber, cabi.Float64Word(f), 0) }

// PushBytes pushes a string.
func (s *State) PushBytes(text []byte) {
	s.grow(lib.pushlstring, cabi.Word(cabi.Lend(&s.arena, text)), word(len(text)), 0)
}

// PushString pushes a string.
func (s *State) PushString(text string) {
	s.grow(lib.pushlstring, cabi.Word(s.arena.String(text)), word(len(text)), 0)
}

// PushTable pushes a new table with room for the given numbers of items and fields.
func (s *State) PushTable(items, fields int) { s.grow(lib.createtable, word(items), word(fields), 0) }

// PushRef pushes the value that ref keeps.
func (s *State) PushRef(ref Ref) { s.PushItem(registry, int64(ref)) }

// PushItem pushes table[n], ignoring __index.
func (s *State) PushItem(table int, n int64) Type {
	return Type(s.leaf(lib.rawgeti, word(table), word(n)))
}

// PushField pushes table[name], ignoring __index. table is a positive index.
func (s *State) PushField(table int, name string) Type {
	s.PushString(name)
	return s.lookUp(table)
}

// lookUp replaces the key on top with its value in table, ignoring __index.
func (s *State) lookUp(table int) Type { return Type(s.leaf(lib.rawget, word(table), 0)) }

// SetItem pops a value into item n of the table below it.
func (s *State) SetItem(n int) { s.grow(lib.rawseti, word(-2), word(n), 0) }

// SetField pops a value into a field of the table below it.
func (s *State) SetField(name string) {
	s.PushString(name)
	s.leaf(lib.rotate, word(-2), 1)
	s.grow(lib.rawset, word(-3), 0, 0)
}

// Keep pops a value and keeps it until Drop.
func (s *State) Keep() Ref { return Ref(s.grow(lib.ref, word(registry), 0, 0)) }

// Drop lets go of a kept value.
func (s *State) Drop(ref Ref) { s.grow(lib.unref, word(registry), word(ref), 0) }
