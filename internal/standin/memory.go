package standin

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"

	"abikit/internal/callshape"
	"abikit/internal/contract"
	"abikit/internal/lists"
	"abikit/internal/spec"
	"abikit/sdk/go/cabi"
)

const wordSize = 8

// group is the values that lie side by side in memory and may name each other: the
// arguments of a call, a word each, or the fields of a record.
type group struct {
	base cabi.Address

	call *contract.Call // nil for a record
	this *object        // that the call is made on, if it is known

	record *contract.Record
	size   int    // of the record, as its writer states it
	outer  *group // through which the record was reached
}

// cell is a value at its place in memory.
type cell struct {
	*contract.Value
	at   cabi.Address
	in   *group
	room int // the distance to the next element, if it is in an array with a stride
}

// frameSize is the room for a call's arguments and, after them, its result.
func frameSize(c *contract.Call) int { return (len(c.Args) + 1) * wordSize }

func (g *group) words() []cabi.Word { return cabi.View[cabi.Word](g.base, len(g.call.Args)+1) }

// cell finds an argument, the result or a field.
func (g *group) cell(v *contract.Value) cell {
	if g.call == nil {
		return cell{Value: v, at: g.base.Add(v.At[callshape.Here].Offset), in: g}
	}
	c := cell{Value: v, at: g.base.Add(v.Index * wordSize), in: g}
	if v == g.call.Result {
		c.at = g.base.Add(len(g.call.Args) * wordSize)
	}
	if v.Shape == contract.Struct { // the bridge passes its address
		c.at = c.pointer()
	}
	return c
}

// fields yields those that the record's size covers, and of a tagged union the arm that is set.
func (g *group) fields() iter.Seq[cell] {
	return func(yield func(cell) bool) {
		for _, v := range g.record.Flat() {
			if g.holds(v) && (v.Selector == nil || selects(g.cell(v.Selector).int(), v)) && !yield(g.cell(v)) {
				return
			}
		}
	}
}

func (g *group) holds(field *contract.Value) bool { return field.SizeNeeded[callshape.Here] <= g.size }

func selects(tag int64, arm *contract.Value) bool {
	return slices.ContainsFunc(arm.Field.When, func(e *spec.EnumValue) bool { return e.Value == tag })
}

func layoutOf(r *contract.Record) contract.Layout { return r.Layouts[callshape.Here] }

func scalarOf(v *contract.Value) spec.ScalarInfo {
	info, _ := spec.Targets[callshape.Here].Number(v.Type)
	return info
}

// sizeOf returns the size of a value on this machine.
func sizeOf(v *contract.Value) int {
	switch v.Shape {
	case contract.Number:
		return scalarOf(v).Size
	case contract.Struct:
		return layoutOf(v.Record).Size
	case contract.Inline:
		return max(v.Type.Underlying().Len, 0) * sizeOf(v.Elem)
	}
	return v.Size
}

func isPointer(v *contract.Value) bool { return v.Type.Pointee() != nil }

// isSequence reports whether v has a number of elements that [cell.count] can tell.
func isSequence(v *contract.Value) bool {
	return v.Shape == contract.Array || v.Shape == contract.Span || v.Shape == contract.List || v.Shape == contract.Inline
}

// isTextual reports whether the elements of v are written as one piece of text.
func isTextual(v *contract.Value) bool {
	return isSequence(v) && (v.Meaning == spec.String || v.Meaning == spec.Bytes)
}

func (c cell) pointer() cabi.Address { return cabi.Load[cabi.Address](c.at) }

func (c cell) setPointer(p cabi.Address) { cabi.Store(c.at, p) }

func (c cell) bytes() []byte { return cabi.View[byte](c.at, sizeOf(c.Value)) }

// bitRange says which bits from c.at hold an integer.
func (c cell) bitRange() (first, n int) {
	if c.Place != nil && c.Field.Bitfield {
		return c.At[callshape.Here].Bit, c.Field.Bits
	}
	return 0, min(8*sizeOf(c.Value), 64)
}

// int reads an integer. One over the largest int64_t is negative.
func (c cell) int() int64 {
	first, n := c.bitRange()
	var raw [2 * wordSize]byte
	copy(raw[:], cabi.View[byte](c.at, (first+n+7)/8))
	value := (binary.LittleEndian.Uint64(raw[:])>>first | uint64(raw[wordSize])<<(64-first)) << (64 - n)
	if scalarOf(c.Value).Signed {
		return int64(value) >> (64 - n)
	}
	return int64(value >> (64 - n))
}

// setInt stores i in any kind of number.
func (c cell) setInt(i int64) {
	if scalarOf(c.Value).Float {
		c.setFloat(float64(i))
		return
	}
	first, n := c.bitRange()
	memory := cabi.View[byte](c.at, (first+n+7)/8)
	for bit := range n {
		at, shift := &memory[(first+bit)/8], (first+bit)%8
		*at = *at&^(1<<shift) | byte(i>>bit&1)<<shift
	}
}

// setFloat leaves a long double as it is, since Go has none.
func (c cell) setFloat(f float64) {
	switch sizeOf(c.Value) {
	case 4:
		cabi.Store(c.at, float32(f))
	case 8:
		cabi.Store(c.at, f)
	}
}

// integer returns the number that a length holds or points to, which is 0 behind NULL.
func (c cell) integer() int64 {
	switch {
	case c.Shape == contract.Number:
		return c.int()
	case c.pointer() == 0:
		return 0
	}
	return c.elem(0).int()
}

// count returns how many elements a sequence has, or a negative number if that makes no sense.
func (c cell) count() int {
	switch {
	case c.Shape == contract.Span:
		return c.extent()
	case c.Shape == contract.List:
		n := 0
		for c.pointer() != 0 && c.elem(n).pointer() != 0 {
			n++
		}
		return n
	case c.Length != nil:
		return int(c.in.cell(c.Length).integer())
	case c.Shape == contract.Inline:
		return max(c.Type.Underlying().Len, 0)
	}
	return c.Count
}

// extent multiplies a span's factors. It is -1 if one is negative or the bytes would overflow.
func (c cell) extent() int {
	product := uint64(c.Extent.Constant)
	for _, f := range c.Extent.Factors {
		g := c.in
		switch f.Source {
		case contract.Enclosing:
			for g != nil && g.record != f.Holder {
				g = g.outer
			}
		case contract.Creation:
			g = g.this.madeWith()
		}
		if g == nil { // it came by a way on which nobody can know
			return 0
		}
		n := g.cell(f.Value).integer()
		over, next := bits.Mul64(product, uint64(n))
		if n < 0 || over != 0 || next > math.MaxInt64/uint64(max(sizeOf(c.Elem), 1)) {
			return -1
		}
		product = next
	}
	return int(product)
}

// first returns where the elements of c start.
func (c cell) first() cabi.Address {
	if c.Shape == contract.Inline {
		return c.at
	}
	return c.pointer()
}

func (c cell) stride() int {
	if c.Step != nil {
		return int(c.in.cell(c.Step).integer())
	}
	return sizeOf(c.Elem)
}

func (c cell) elem(i int) cell {
	e := cell{Value: c.Elem, at: c.first().Add(i * c.stride()), in: c.in}
	if c.Step != nil {
		e.room = c.stride()
	}
	return e
}

// as returns what c points to, taking it for a v.
func (c cell) as(v *contract.Value) cell { return cell{Value: v, at: c.pointer(), in: c.in} }

// inside yields the values that c holds or is known to point to, one level down.
func (c cell) inside() iter.Seq[cell] {
	return func(yield func(cell) bool) {
		switch {
		case c.Shape == contract.Struct:
			c.open().fields()(yield)
		case isPointer(c.Value) && (c.pointer() == 0 || c.Place != nil && c.Loops):
		case c.Shape == contract.Pointer:
			yield(c.elem(0))
		case c.Shape == contract.Variant:
			yield(c.variant())
		case isSequence(c.Value):
			for i, n := 0, c.count(); i < n && yield(c.elem(i)); i++ {
			}
		}
	}
}

// open returns the fields of a struct.
func (c cell) open() *group {
	g := &group{base: c.at, record: c.Record, size: layoutOf(c.Record).Size, outer: c.in}
	if size := c.Record.SizeField; size != nil {
		g.size = int(g.cell(size).int())
	} else if c.room != 0 {
		g.size = c.room
	}
	return g
}

// variant returns the struct that a header's fields say it starts, or else the header.
func (c cell) variant() cell {
	header := c.elem(0)
	fields := header.open()
	unmet := func(condition contract.Condition) bool {
		return !slices.ContainsFunc(condition.Cases, func(k spec.Case) bool { return k.Int == fields.cell(condition.Field).int() })
	}
	if r := lists.Find(header.Record.Variants, func(r *contract.Record) bool { return !slices.ContainsFunc(r.Conditions, unmet) }); r != nil {
		return c.as(structOf(r))
	}
	return header
}

// extension returns the record that has the id beside c, or nil.
func (c cell) extension() *contract.Record {
	id := cabi.String(c.in.cell(c.ID).pointer())
	return lists.Find(c.Extensions, func(r *contract.Record) bool {
		return slices.ContainsFunc(r.IDs, func(known *spec.Const) bool { return known.Value.Text == id })
	})
}

// structOf, pointerTo and numberOf make values for what a spec reaches through an untyped pointer.
func structOf(r *contract.Record) *contract.Value {
	return &contract.Value{Value: &spec.Value{Type: &spec.Type{Kind: spec.Named, Decl: r.Struct}}, Shape: contract.Struct, Record: r}
}

func pointerTo(r *contract.Record) *contract.Value {
	elem := structOf(r)
	return &contract.Value{Value: &spec.Value{Type: spec.PointerTo(elem.Type), Null: spec.Nullable}, Size: wordSize, Shape: contract.Pointer, Elem: elem, Object: r.Object}
}

func numberOf(s spec.Scalar) *contract.Value {
	return &contract.Value{Value: &spec.Value{Type: &spec.Type{Kind: spec.Basic, Scalar: s}}, Shape: contract.Number}
}

// typed returns c as the pointer that its id makes of it, if c is a known extension.
func (c cell) typed() cell {
	if c.Shape == contract.Extension {
		if r := c.extension(); r != nil {
			c.Value = pointerTo(r)
		}
	}
	return c
}
