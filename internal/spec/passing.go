package spec

import "slices"

// Passing is how a value travels in a call. With no Pieces and not Indirect, an
// argument is copied onto the stack. A result with no Pieces goes through a hidden pointer.
type Passing struct {
	Pieces   []Piece // one for each register, as long as there are enough of them
	Indirect bool    // the caller makes a copy and passes its address
}

// Piece is the part of a value that one register holds.
type Piece struct {
	Offset, Size int
	Float        bool
}

// Passing returns how a value of type t is passed and returned.
func (l *Layout) Passing(t *Type) Passing {
	const word, largest = 8, 64 // bytes in an integer register, and in four of the widest floats
	size := l.Of(t).Size
	inMemory := Passing{Indirect: l.Target != LinuxAMD64}
	if size > largest {
		return inMemory
	}
	numbers, aligned := l.numbers(nil, t, 0)
	switch {
	case l.Target.windows && (size > word || size&(size-1) != 0):
		return inMemory
	case l.Target.windows:
		return Passing{Pieces: []Piece{{0, size, t.Struct() == nil && len(numbers) == 1 && numbers[0].Float}}}
	case l.Target == LinuxARM64:
		if floats := homogeneous(numbers, size); floats != nil {
			return Passing{Pieces: floats}
		}
	case !aligned || slices.ContainsFunc(numbers, func(n Piece) bool { return n.Float && n.Size > word }):
		return inMemory
	}
	if size > 2*word {
		return inMemory
	}
	var p Passing
	for at := 0; at < size; at += word {
		piece, used := Piece{at, min(word, size-at), l.Target == LinuxAMD64}, l.Target != LinuxAMD64
		for _, n := range numbers {
			if n.Offset < at+word && at < n.Offset+n.Size {
				piece.Float, used = piece.Float && n.Float, true
			}
		}
		if used { // System V spends no register on padding
			p.Pieces = append(p.Pieces, piece)
		}
	}
	return p
}

// homogeneous returns the floats that fill size bytes, if they are up to four of one type.
func homogeneous(numbers []Piece, size int) (floats []Piece) {
	if len(numbers) == 0 || slices.ContainsFunc(numbers, func(n Piece) bool { return !n.Float || n.Size != numbers[0].Size }) {
		return nil
	}
	for at := 0; at < size; at += numbers[0].Size {
		floats = append(floats, Piece{at, numbers[0].Size, true})
		if len(floats) > 4 || !slices.Contains(numbers, floats[len(floats)-1]) {
			return nil
		}
	}
	return floats
}

// numbers appends each number and pointer in a t that lies at offset, and reports
// whether all of them are aligned.
func (l *Layout) numbers(all []Piece, t *Type, offset int) (_ []Piece, aligned bool) {
	t, aligned = t.Underlying(), true
	part := func(t *Type, at int) {
		var ok bool
		all, ok = l.numbers(all, t, offset+at)
		aligned = aligned && ok
	}
	switch s, extent := t.Struct(), l.Of(t); {
	case extent.Size == 0:
	case s != nil && !s.Outside:
		for i, at := range l.Struct(s).Fields {
			if !s.Fields[i].Bitfield {
				part(s.Fields[i].Type, at.Offset)
			} else if s.Fields[i].Bits > 0 {
				all = append(all, Piece{Offset: offset + at.Offset, Size: at.Size})
			}
		}
	case t.Kind == Array:
		for i := range t.Len {
			part(t.Elem, i*extent.Size/t.Len)
		}
	default:
		info, _ := l.Target.Number(t)
		all, aligned = append(all, Piece{offset, extent.Size, info.Float}), offset%extent.Align == 0
	}
	return all, aligned
}
