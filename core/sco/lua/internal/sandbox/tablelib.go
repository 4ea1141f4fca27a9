package sandbox

import (
	"math"
	"math/bits"
)

// The loops of the table library run in C, where no hook reaches. Each of these
// pays for its loop in advance and passes on to the original. If metamethods
// could make the loop longer or slower than it looks, the original gets a view
// of the table instead, and the hook counts as usual.
func (s *State) tableFuncs() map[string]Func {
	return map[string]Func{
		"insert": s.insert, "remove": s.remove, "concat": s.concat,
		"unpack": s.unpack, "move": s.move, "sort": s.sort,
	}
}

// itemsPerStep is the rate for work that is much cheaper than an instruction.
const itemsPerStep = 64

// count returns how many integers lie in first..last, or MaxInt64 if more.
func count(first, last int64) int64 {
	if last < first {
		return 0
	}
	return int64(min(uint64(last-first), math.MaxInt64-1)) + 1
}

// hasMeta reports whether the table at index has the metamethod whose name is kept in name.
func (s *State) hasMeta(index int, name Ref) bool {
	if !s.pushMetatable(index) {
		return false
	}
	defer s.Pop(2)
	s.PushRef(name)
	return s.lookUp(-2) != Nil
}

// direct reports whether a loop over first..last of a table meets no metamethod.
func (s *State) direct(index int, first, last int64) bool {
	if !s.pushMetatable(index) {
		return true
	}
	s.Pop(1)
	if s.hasMeta(index, s.refs.len) {
		return false
	}
	for i := range count(first, last) {
		present := s.PushItem(index, first+i) != Nil
		s.Pop(1)
		if !present {
			s.Charge(i / itemsPerStep)
			return false
		}
	}
	return true
}

func (s *State) useView(index int) {
	s.PushRef(s.refs.view)
	s.PushValue(index)
	s.Call(1, 1)
	s.replace(index)
}

// pay meters a loop over first..last of the first argument.
func (s *State) pay(first, last, steps int64) int {
	if s.direct(1, first, last) {
		s.Charge(steps)
	} else {
		s.useView(1)
	}
	return original
}

// shift meters moving the items from a position on. The original refuses one below 1.
func (s *State) shift() int {
	s.CheckTable(1)
	last := s.Len(1)
	first := s.OptInt(2, last)
	if first < 1 {
		first = math.MaxInt64
	}
	return s.pay(first, last, count(first, last))
}

func (s *State) insert() int {
	if s.Top() != 3 {
		return original
	}
	return s.shift()
}

func (s *State) remove() int {
	if s.Top() < 2 {
		return original
	}
	return s.shift()
}

func (s *State) concat() int {
	s.CheckTable(1)
	length := s.Len(1)
	first, last := s.OptInt(3, 1), s.OptInt(4, length)
	if first < 1 || last > length {
		s.useView(1) // more likely a mistake, which the first nil ends, than a long loop
		return original
	}
	return s.pay(first, last, count(first, last))
}

func (s *State) unpack() int {
	const maxStack = 1_000_000 // the original refuses more
	s.CheckTable(1)
	first, last := s.OptInt(2, 1), s.OptInt(3, s.Len(1))
	return s.pay(first, last, 1+min(count(first, last), maxStack)/itemsPerStep)
}

func (s *State) move() int {
	const source, target = 1, 5
	first, last, _ := s.checkInt(2), s.checkInt(3), s.checkInt(4)
	s.CheckTable(source)
	s.SetTop(target)
	if s.Absent(target) {
		s.PushValue(source)
		s.replace(target)
	}
	s.CheckTable(target)
	if s.direct(source, first, last) && !s.hasMeta(target, s.refs.newindex) {
		s.Charge(count(first, last))
		return original
	}
	// The original returns its target, which must not be the view.
	s.PushRef(s.refs.move)
	for i := source; i <= target; i++ {
		s.PushValue(i)
	}
	s.useView(target + 1 + source)
	if s.Identity(source) == s.Identity(target) {
		s.Pop(1)
		s.PushNil()
	} else {
		s.useView(target + 1 + target)
	}
	s.Call(target, 0)
	return 1
}

func (s *State) sort() int {
	s.CheckTable(1)
	length := s.Len(1)
	size, simple := length, true
	switch {
	case s.Absent(2):
		size, simple = s.sortSize(length)
	case s.isC(2):
		simple = false
	}
	if !simple {
		s.useView(1)
		return original
	}
	return s.pay(1, length, min(size, math.MaxInt32)*int64(bits.Len64(uint64(length/2))))
}

// sortSize returns the steps that comparing each item once takes, unless one is
// neither a number nor a string.
func (s *State) sortSize(length int64) (size int64, simple bool) {
	for i := range length {
		kind := s.PushItem(1, i+1)
		if kind == String {
			size += s.Len(-1) / itemsPerStep
		}
		s.Pop(1)
		if kind != String && kind != Number {
			s.Charge(i / itemsPerStep)
			return 0, false
		}
	}
	return size + length, true
}
