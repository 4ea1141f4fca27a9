// Package gentest holds what the tests of every language's bindings share: random APIs
// as plain data, and the C that stands on the other side of them.
//
// [Invent] is for the round trip, in which each side compares what arrives with its own
// literal. [Promising] is for wrong calls, which every host must answer alike.
package gentest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
)

// API is a random API. The host's table NAME_host and the plugin's table NAME_peer both
// have the Functions. The load entry NAME_run gets the first, calls each of its functions
// once and returns the second, whose last member, failed_line, then gives 0 if all was well.
type API struct {
	Name      string
	Records   []*Value // the values that declare a struct, each after those in it
	Functions []Function
	Reach     Reach
	Exposure  Exposure

	// An object that is reached ByHandle is made with this Width and Height. One that is reached
	// ByTable has two lists: item gives Items below count, and word gives Words and then NULL.
	Width, Height int
	Items, Words  []*Value

	releases bool
}

// Function is a signature with the values of one call.
type Function struct {
	Name   string
	Params []*Value
	Result *Value
}

// Value is a parameter, a field or a result: its type, and one value of it.
type Value struct {
	Name string
	Kind Kind
	Out  bool // a number that the callee writes through a pointer

	Bits   int      // of a number
	Number string   // in decimal, which reads back exactly; 1 or 0 for a Bool
	Text   string   // lower-case letters
	Size   int      // of Chars
	Parts  []*Value // the elements of an array, or a record's fields after its size
	Record string   // the struct's name, after the API's and an underscore

	// Counts are the integers that its length depends on. They also follow it as parameters or
	// fields, named as it is plus n, w or h. One that IsLength is gone where an array knows its own.
	Counts   []*Value
	IsLength bool
	FreedBy  string // of Owned: free, or the member release

	// Lifetime is object or replaced for a parameter that its callee keeps, and compares when its object stops.
	Lifetime string
}

// Kind is the type of a [Value].
type Kind int

// The kinds.
const (
	Int      Kind = iota // intN_t
	Uint                 // uintN_t
	Float                // float or double
	Bool                 // bool as int
	Text                 // string
	NullText             // nullable string, and NULL
	Chars                // string as char[Size], in a record
	Inline               // an array of Parts, in a record
	Bytes                // Text as bytes, with a uint32_t length named NAMEn after it
	Pointer              // a const pointer to a record that starts with its size

	// Only [InventAll] gives these.
	Long    // long
	ULong   // unsigned long
	ByValue // a record with no size field, held or passed by value
	Counted // a const pointer to Parts, with len=n
	Span    // the same, with len=w*h*2, or len=this.w*this.h if it has no Counts
	Buffers // a const pointer to pointers to Parts, each an Inline, with len=n each=w
	List    // Parts, all Text or all one Pointer, and then NULL
	Buffer  // a parameter: a const buffer that holds Parts
	Choice  // a parameter: a const void* to its one part, among double, int32_t and string
	Variant // a pointer to NAME_head {size, tag} that begins a record; the tag is Number
	Owned   // a result: Text that its receiver frees
)

// Quoted returns Text as a literal, which is the same in all the languages.
func (v *Value) Quoted() string { return strconv.Quote(v.Text) }

type inventor struct {
	*rand.Rand
	*API
	without []Kind
	all     bool
}

// Invent returns an API with that many functions, and none of the kinds that a language lacks.
func Invent(name string, random *rand.Rand, functions int, without ...Kind) *API {
	return inventor{random, &API{Name: name}, without, false}.invent(functions)
}

// InventAll is [Invent] with every kind. Both tables then have one more member after the
// Functions, release, which frees an Owned result.
func InventAll(name string, random *rand.Rand, functions int, without ...Kind) *API {
	return inventor{random, &API{Name: name, releases: true}, without, true}.invent(functions)
}

func (v inventor) invent(functions int) *API {
	most := 16 // Go binds so many arguments
	if v.Reach != Plainly {
		most--
	}
	for i := range functions {
		f := Function{Name: fmt.Sprint("fn", i)}
		for room := v.IntN(most); room > 0; room-- {
			p := v.allowed(v.param)
			if len(p.Counts) >= room || p.Kind == Choice && count(f.Params, Choice) > 0 {
				break
			}
			v.mayKeep(p)
			f.Params, room = append(f.Params, p.called(fmt.Sprint("p", len(f.Params)))...), room-len(p.Counts)
			if p.Kind == Bytes {
				room--
			}
		}
		f.Result = v.allowed(v.result)
		if f.Result.Kind == ByValue && len(f.Params)+count(f.Params, Bytes) >= most { // its room is an argument too
			f.Result = v.allowed(v.simple)
		}
		v.Functions = append(v.Functions, f)
	}
	return v.API
}

func (v inventor) allowed(invent func() *Value) *Value {
	for records := v.Records; ; v.Records = records {
		if value := invent(); !slices.Contains(v.without, value.Kind) {
			return value
		}
	}
}

func (v inventor) several(prefix string, n int, invent func() *Value) (values []*Value) {
	for i := range n {
		values = append(values, v.allowed(invent).called(fmt.Sprint(prefix, i))...)
	}
	return values
}

// called names v, and returns it with its Counts.
func (v *Value) called(name string) []*Value {
	v.Name = name
	for _, count := range v.Counts {
		count.Name = name + count.Name
	}
	return append([]*Value{v}, v.Counts...)
}

func (v inventor) integer(bits int) *Value {
	u := v.Uint64()
	if v.IntN(2) == 0 {
		return &Value{Kind: Int, Bits: bits, Number: strconv.FormatInt(int64(u)>>(64-bits), 10)}
	}
	return &Value{Kind: Uint, Bits: bits, Number: strconv.FormatUint(u>>(64-bits), 10)}
}

func (v inventor) float(bits int) *Value {
	return &Value{Kind: Float, Bits: bits, Number: strconv.FormatFloat(v.NormFloat64()*1e6, 'e', -1, bits)}
}

func (v inventor) number() *Value {
	switch v.IntN(8) {
	case 0, 1:
		return v.float(64)
	case 2:
		return v.float(32)
	case 3:
		return &Value{Kind: Bool, Number: strconv.Itoa(v.IntN(2))}
	}
	return v.integer(8 << v.IntN(4))
}

func (v inventor) text(most int) string {
	b := make([]byte, v.IntN(most+1))
	for i := range b {
		b[i] = byte('a' + v.IntN(26))
	}
	return string(b)
}

// simple returns a value that can be a parameter, a field or a result.
func (v inventor) simple() *Value {
	switch v.IntN(15) {
	case 0:
		return &Value{Kind: NullText}
	case 1, 2:
		return &Value{Kind: Text, Text: v.text(300)}
	}
	return v.number()
}

func (v inventor) field() *Value {
	if v.all && v.IntN(3) == 0 {
		return v.compound()
	}
	switch v.IntN(6) {
	case 0:
		size := 2 + v.IntN(20)
		return &Value{Kind: Chars, Size: size, Text: v.text(size - 1)}
	case 1:
		short := func() *Value { return &Value{Kind: Int, Bits: 16, Number: strconv.Itoa(v.IntN(60000) - 30000)} }
		return &Value{Kind: Inline, Parts: []*Value{short(), short()}}
	}
	return v.simple()
}

func (v inventor) record(kind Kind, fields []*Value) *Value {
	r := &Value{Kind: kind, Parts: fields, Record: fmt.Sprint("rec", len(v.Records))}
	v.Records = append(v.Records, r)
	return r
}

func (v inventor) param() *Value {
	if v.Reach == ByHandle && v.IntN(8) == 0 {
		return &Value{Kind: Span, Parts: v.several("", v.Width*v.Height, v.alike())}
	}
	if v.all && v.IntN(2) == 0 {
		return v.compoundParam()
	}
	switch v.IntN(10) {
	case 0:
		out := v.number()
		out.Out = true
		return out
	case 1:
		return &Value{Kind: Bytes, Text: v.text(40)}
	case 2:
		return v.record(Pointer, v.several("f", 1+v.IntN(6), v.field))
	}
	return v.simple()
}

// Join joins what each item gives with sep.
func Join[T any](items []T, sep string, text func(T) string) (joined string) {
	for _, item := range items {
		if part := text(item); joined != "" && part != "" {
			joined += sep + part
		} else {
			joined += part
		}
	}
	return joined
}
