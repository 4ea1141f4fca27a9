package gentest

import (
	"slices"
	"strconv"

	"abikit/internal/lists"
)

func count(values []*Value, kind Kind) int {
	return len(lists.Filter(values, func(v *Value) bool { return v.Kind == kind }))
}

// alike returns a function that invents numbers of one type.
func (v inventor) alike() func() *Value {
	bits := 8 << v.IntN(4)
	if bits >= 32 && v.IntN(3) > 0 {
		return func() *Value { return v.float(bits) }
	}
	return func() *Value {
		return &Value{Kind: Uint, Bits: bits, Number: strconv.FormatUint(v.Uint64()>>(64-bits), 10)}
	}
}

func (v inventor) counter(name string, n int, isLength bool) *Value {
	return &Value{Name: name, Kind: []Kind{Int, Uint}[v.IntN(2)], Bits: 8 << v.IntN(4), Number: strconv.Itoa(n), IsLength: isLength}
}

// byValue favours what calling conventions treat apart: small structs, and those of one type of float.
func (v inventor) byValue(nested bool) *Value {
	field := v.alike()
	switch v.IntN(8) {
	case 0, 1, 2:
		field = v.number
	case 3:
		field = v.simple
	case 4:
		return v.record(ByValue, v.several("f", 1, func() *Value { return &Value{Kind: Inline, Parts: v.several("", 1+v.IntN(6), field)} }))
	case 5:
		if !nested && !slices.Contains(v.without, ByValue) { // or no field could ever be found
			return v.record(ByValue, v.several("f", 1+v.IntN(2), func() *Value { return v.byValue(true) }))
		}
	}
	return v.record(ByValue, v.several("f", 1+v.IntN(4), field))
}

func (v inventor) texts() *Value {
	return &Value{Kind: List, Parts: v.several("", 1+v.IntN(3), func() *Value { return &Value{Kind: Text, Text: v.text(9)} })}
}

func (v inventor) variant() *Value {
	r := v.record(Variant, v.several("f", 1+v.IntN(3), v.simple))
	r.Number = strconv.Itoa(len(v.Records))
	return r
}

// compound returns a value that can be a parameter or a field.
func (v inventor) compound() *Value {
	w, h, element := 1+v.IntN(3), 1+v.IntN(3), v.alike()
	switch v.IntN(9) {
	case 0:
		return &Value{Kind: Long, Number: strconv.Itoa(int(int32(v.Uint32())))}
	case 1:
		return &Value{Kind: ULong, Number: strconv.Itoa(int(v.Uint32()))}
	case 2:
		return &Value{Kind: Counted, Parts: v.several("", w, element), Counts: []*Value{v.counter("n", w, true)}}
	case 3:
		return &Value{Kind: Span, Parts: v.several("", w*h*2, element), Counts: []*Value{v.counter("w", w, false), v.counter("h", h, false)}}
	case 4:
		row := func() *Value { return &Value{Kind: Inline, Parts: v.several("", w, element)} }
		return &Value{Kind: Buffers, Parts: v.several("", h, row), Counts: []*Value{v.counter("n", h, true), v.counter("w", w, false)}}
	case 5:
		return v.texts()
	case 6:
		r := v.record(Pointer, v.several("f", w, v.simple))
		return &Value{Kind: List, Parts: []*Value{r, r}}
	case 7:
		return v.variant()
	}
	return v.byValue(false)
}

func (v inventor) compoundParam() *Value {
	switch v.IntN(12) {
	case 0:
		return &Value{Kind: Buffer, Parts: v.several("", 1+v.IntN(4), v.alike())}
	case 1:
		choices := []*Value{v.float(64), {Kind: Int, Bits: 32, Number: strconv.Itoa(int(v.Int32()))}, {Kind: Text, Text: v.text(9)}}
		return &Value{Kind: Choice, Parts: []*Value{choices[v.IntN(3)]}}
	case 2, 3, 4, 5, 6:
		return v.compound()
	}
	return v.byValue(false)
}

func (v inventor) result() *Value {
	if !v.all {
		return v.simple()
	}
	switch v.IntN(12) {
	case 0, 1:
		return &Value{Kind: Owned, Text: v.text(9), FreedBy: []string{"free", "release"}[v.IntN(2)]}
	case 2:
		return v.texts()
	case 3:
		return v.variant()
	case 4, 5:
		return v.simple()
	}
	return v.byValue(false)
}
