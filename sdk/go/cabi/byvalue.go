package cabi

import (
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// Go code never holds a struct in a call's words. In [Args], a struct that is passed by
// value is the address of its bytes. For one that is returned, an argument after the
// last is the address of zeroed room. A [Lowering] turns that into what C expects.

// Struct is a struct or union that is passed or returned by value.
type Struct struct {
	Size int

	// Passing has a letter for each register that the target gives it: i for 8 bytes in
	// an integer register, and d or f for 8 or 4 in a floating-point one. It is "*" if
	// the address of a copy is passed, and "" if the bytes go on the stack.
	Passing string
}

// Result stands for a function's result among its parameters.
const Result = -1

const (
	// MaxByValue is the most bytes that a function's arguments can have together, or its result.
	MaxByValue = 512

	// MaxWords is the most words that those can take, with the registers that they leave empty.
	MaxWords = MaxByValue/wordSize + 16
)

// Frame is a call as C sees it.
type Frame struct {
	Words          [MaxWords]Word // the arguments of [Lowering.Shape]
	Room, RoomSize Word           // for a result that is [InRoom]
	Ints           [2]Word        // the registers that hold the result
	Floats         [4]Word
}

// Returns says where a result is.
type Returns uint8

// The places of a result.
const (
	InInt Returns = iota
	InFloat
	InInts
	InFloats
	InBoth // amd64: one register of each kind
	InRoom // arm64: at the address in a register that is kept for it
)

// Lowering is the form that a function with structs by value has on this machine.
type Lowering struct {
	Shape   Shape // a function of numbers and pointers whose arguments lie in the same places
	Returns Returns

	words   []part // parallel to Shape's parameters
	results []part
	sizes   [MaxArgs]int // of the arguments that are structs, and of the room
	room    int          // the argument with the room for the result, or Result
}

// part is what one word holds of an argument.
type part struct {
	arg          int
	form         partForm
	offset, size int // of a piece
	float        bool
}

type partForm uint8

const (
	filler partForm = iota // nothing; it leaves a register unused
	whole                  // the argument's own word
	piece                  // some of a struct's bytes
	copied                 // the address of a copy of a struct
)

// pieces splits the argument arg, which is an s, as the letters of a Passing say.
func (s Struct) pieces(arg int, letters string) (all []part) {
	offset := 0
	for _, letter := range letters {
		size := min(wordSize, s.Size-offset)
		if letter == 'f' {
			size = 4
		}
		all = append(all, part{arg, piece, offset, size, letter != 'i'})
		offset += size
	}
	return all
}

// ByValue returns s with the structs that it passes, by their positions, or returns.
// They must be within [MaxByValue].
func (s Shape) ByValue(structs map[int]Struct) Shape {
	l := &Lowering{room: Result, Returns: Returns(Bool[uint8](s.FloatResult))}
	params, p := int(s.Params), newPlacement()
	if result, ok := structs[Result]; ok {
		l.room, l.sizes[params] = params, result.Size
		s.Params++
		l.placeResult(result, &p)
	}
	for i := range params {
		arg, isStruct := structs[i]
		l.sizes[i] = arg.Size
		switch {
		case !isStruct:
			p.addWord(part{arg: i, form: whole, float: s.Floats>>i&1 != 0})
		case arg.Passing == "*":
			p.addWord(part{arg: i, form: copied})
		default:
			p.add(arg.pieces(i, arg.Passing), arg.pieces(i, strings.Repeat("i", (arg.Size+wordSize-1)/wordSize)))
		}
	}
	l.words = p.inOrder()
	l.Shape = Shape{Params: uint8(len(l.words)), FloatResult: l.Returns == InFloat}
	for i, w := range l.words {
		l.Shape.Floats |= Bool[uint16](w.float) << i
	}
	s.Structs = l
	return s
}

func (l *Lowering) placeResult(result Struct, p *placement) {
	switch letters, ints := result.Passing, strings.Count(result.Passing, "i"); {
	case letters == "*" && runtime.GOARCH == "arm64":
		l.Returns = InRoom
		return
	case letters == "*" || letters == "":
		p.addWord(part{arg: l.room, form: whole})
		return
	case len(letters) == 1:
		l.Returns = InFloat - Returns(ints)
	default:
		l.Returns = [...]Returns{InFloats, InBoth, InInts}[ints]
	}
	l.results = result.pieces(l.room, result.Passing)
}

// placement deals a call's words out to the registers and the stack.
type placement struct {
	ints, floats, stack []part
	intRoom, floatRoom  int
}

// intRegisters is 0 on Windows, where a word's place depends on its position alone.
var intRegisters = ByTarget(6, 8, 0)

func newPlacement() placement { return placement{intRoom: intRegisters, floatRoom: ByTarget(8, 8, 0)} }

func (p *placement) addWord(w part) {
	onStack := w
	onStack.float = w.float && runtime.GOOS == "windows"
	p.add([]part{w}, []part{onStack})
}

// add puts an argument in registers if all of it fits, and otherwise on the stack.
func (p *placement) add(inRegisters, onStack []part) {
	var ints, floats []part
	for _, w := range inRegisters {
		if w.float {
			floats = append(floats, w)
		} else {
			ints = append(ints, w)
		}
	}
	if inRegisters != nil && len(ints) <= p.intRoom && len(floats) <= p.floatRoom {
		p.ints, p.intRoom = append(p.ints, ints...), p.intRoom-len(ints)
		p.floats, p.floatRoom = append(p.floats, floats...), p.floatRoom-len(floats)
		return
	}
	p.stack = append(p.stack, onStack...)
	switch { // On arm64, no later argument gets a register of the kind that ran out.
	case runtime.GOARCH != "arm64":
	case floats != nil:
		p.floatRoom = 0
	default:
		p.intRoom = 0
	}
}

func (p *placement) inOrder() []part {
	all := append(p.floats, p.ints...)
	if p.stack != nil {
		all = append(all, make([]part, intRegisters-len(p.ints))...)
	}
	return append(all, p.stack...)
}

// load reads a piece from its struct.
func (w *part) load(args *Args) (word Word) {
	at := Address(args[w.arg]).Add(w.offset)
	if w.size == wordSize {
		return Load[Word](at)
	}
	for i := range w.size {
		word |= Word(Load[byte](at.Add(i))) << (8 * i)
	}
	return word
}

// store writes a piece to its struct.
func (w *part) store(args *Args, word Word) {
	at := Address(args[w.arg]).Add(w.offset)
	if w.size == wordSize {
		Store(at, word)
		return
	}
	for i := range w.size {
		Store(at.Add(i), byte(word>>(8*i)))
	}
}

// register returns the one that holds a piece of the result.
func (l *Lowering) register(f *Frame, piece int) *Word {
	float := l.results[piece].float
	if l.Returns == InBoth {
		piece = 0
	}
	if float {
		return &f.Floats[piece]
	}
	return &f.Ints[piece]
}

// outgoing is a frame with room for the copies that it points to.
type outgoing struct {
	Frame
	copies [MaxByValue + MaxArgs*copyAlign]byte
}

const copyAlign = 16 // as Windows asks

var idleFrames = sync.Pool{New: func() any { return new(outgoing) }}

// ReturnsStruct reports whether the result is a struct.
func (l *Lowering) ReturnsStruct() bool { return l.room != Result }

// Call is for a [Bridge], whose cross makes the call that a frame describes and fills
// in its result. The frame does not move meanwhile.
func (l *Lowering) Call(args *Args, cross func(*Frame) error) (Word, error) {
	out := idleFrames.Get().(*outgoing)
	defer idleFrames.Put(out)
	f, free := &out.Frame, Address(unsafe.Pointer(&out.copies))
	for i := range l.words {
		switch w := &l.words[i]; w.form {
		case whole:
			f.Words[i] = args[w.arg]
		case piece:
			f.Words[i] = w.load(args)
		case copied:
			at := (free + copyAlign - 1) &^ (copyAlign - 1)
			free = at.Add(PutSlice(at, l.sizes[w.arg], View[byte](Address(args[w.arg]), l.sizes[w.arg])))
			f.Words[i] = Word(at)
		}
	}
	if l.Returns == InRoom {
		f.Room, f.RoomSize = args[l.room], Word(l.sizes[l.room])
	}
	if err := cross(f); err != nil {
		return 0, err
	}
	for i := range l.results {
		l.results[i].store(args, *l.register(f, i))
	}
	return l.first(f), nil
}

func (l *Lowering) first(f *Frame) Word {
	if l.Returns == InFloat || l.Returns == InFloats {
		return f.Floats[0]
	}
	return f.Ints[0]
}

// Serve is for a [Bridge]: it runs h for the call in f, and fills in f's result. A struct
// is all zeros if h panics. Serve returns the result's first word.
func (l *Lowering) Serve(f *Frame, h Handler) Word {
	scratch := Borrow()
	defer scratch.Return()
	args := pointer[Args](scratch.Alloc(MaxArgs * wordSize))
	for i, w := range l.words {
		switch w.form {
		case whole, copied:
			args[w.arg] = f.Words[i]
		case piece:
			if args[w.arg] == 0 {
				args[w.arg] = Word(scratch.Alloc(l.sizes[w.arg]))
			}
			w.store(args, f.Words[i])
		}
	}
	if !l.ReturnsStruct() {
		return h(args)
	}
	f.Ints, f.Floats = [2]Word{}, [4]Word{}
	switch {
	case l.results != nil:
		args[l.room] = Word(scratch.Alloc(l.sizes[l.room]))
	case l.Returns == InRoom:
		args[l.room], f.RoomSize = f.Room, Word(l.sizes[l.room])
	default:
		f.Ints[0] = args[l.room]
	}
	Zero(Address(args[l.room]), l.sizes[l.room])
	h(args)
	for i := range l.results {
		*l.register(f, i) = l.results[i].load(args)
	}
	return l.first(f)
}
