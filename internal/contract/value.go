package contract

import (
	"slices"

	"abikit/internal/spec"
)

// Value is an argument, a result, a field, or what one of those points to.
type Value struct {
	*spec.Value
	Name  string // may be empty in an imported header
	Pos   spec.Pos
	Index int // among its call's arguments or its record's fields
	Size  int // in bytes, on the target where it is largest

	Shape    Shape
	Role     Role
	Elem     *Value  // what a Pointer, an Array or an Inline array holds
	Record   *Record // of a Struct
	Callback *Call   // of a Function

	// These are the siblings that its Len, Stride and Tag name, and the one that a
	// Function is called with. Each of those lists it among its Users.
	Length, Step, Selector, Context *Value
	Users                           []*Value

	Extent     *Extent   // of a Span
	Choices    []*Value  // of a Choice: each a Number, a Struct or a Text
	ID         *Value    // of an Extension: the sibling that holds the id
	Extensions []*Record // of an Extension
	Object     *Object   // set if it is an object's address

	// An index counts up to the field Below, or to what Counted returns for the arguments
	// of the same names. The field need not be in the call's own table.
	Below   *Value
	Counted *Call
	From    *Value // the field whose value an argument is

	// Its receiver must give it to Free, as the one argument that is not This or Self, or to libc's free.
	Free     *Call
	FreeLibc bool

	// Limit is the most elements that an Array with a Length can have, by its Max
	// and the range of that Length.
	Limit int

	// Lasts is how long the other side may use what it points to. It is unstated if
	// nothing is handed over.
	Lasts spec.Lifetime

	Supply     Supply  // for a table's field, or an argument of a load or unload entry point
	Releasable bool    // some function ends the registrations that values of its type name
	Checks     []Check // what its receiver requires of it, in order

	*Place // nil unless it is a field

	on *Object // of an Extension: what it is looked up on
}

// Shape is what a [Value] carries. Its Meaning and Enum say more.
type Shape int

// The shapes.
const (
	Unknown   Shape = iota // va_list, or a type that an import could not describe
	Number                 // an integer, an enum or a floating-point number
	Text                   // a pointer to NUL-terminated text
	Pointer                // to one Elem
	Array                  // a pointer to Length or Count of Elem
	Function               // a pointer to one
	Address                // a pointer that nobody follows, such as to void or an opaque type
	Inline                 // an array of Elem, held in place
	Struct                 // a struct or union, held in place
	Span                   // a pointer to Extent of Elem; an array of buffers has a Span for its Elem
	List                   // a pointer to Elems, which are pointers, up to the first that is NULL
	Buffer                 // a pointer to any number of Elem, which is nil for void
	Choice                 // an untyped pointer to one of the Choices
	Extension              // an untyped pointer to whichever of the Extensions has the ID
	Variant                // a pointer to Elem, a header, that stands for the whole of one of its Variants
)

// Role is the part that a [Value] plays.
type Role int

// The roles.
const (
	Input      Role = iota // passed, returned or held as it is
	Output                 // a Pointer through which the callee gives one value; with InOut it gets one too
	Filled                 // an Array that the callee fills with as much as fits; unless Zeroed, also on failure
	Handshake              // an Array whose Length brings its capacity in and takes the size needed out
	Counter                // the Length or Step of its Users
	Context                // the Context of its Users
	OwnContext             // what a callback was registered with
	Self                   // the calling plugin's handle, which a host looks up
	Fallback               // only there to be returned when there is no answer
	OwnSize                // the field that holds the writer's size of the record
	Reserved               // always zero
	This                   // the object that the call is reached through, which a binding passes by itself
)

// Pointee returns the record that v points to one of, or nil.
func (v *Value) Pointee() *Record {
	if v == nil || v.Shape != Pointer {
		return nil
	}
	return v.Elem.Record
}

// Reached returns the record that v is, points to, or is an array of, or nil.
func (v *Value) Reached() *Record {
	if v.Shape == List {
		v = v.Elem
	}
	if v.Shape == Pointer || v.Shape == Array || v.Shape == Span || v.Shape == Variant {
		v = v.Elem
	}
	for v.Shape == Inline {
		v = v.Elem
	}
	return v.Record
}

// reachable returns the record that v reaches and, behind a header, its variants.
func (v *Value) reachable() []*Record {
	switch r := v.Reached(); {
	case r == nil:
		return nil
	case v.Shape == Variant || v.Shape == List && v.Elem.Shape == Variant:
		return append([]*Record{r}, r.Variants...)
	default:
		return []*Record{r}
	}
}

// Owned reports whether whoever receives v must free it.
func (v *Value) Owned() bool { return v.Free != nil || v.FreeLibc }

// IsData reports whether v points to a value that its receiver copies or borrows,
// and not to an object that both sides know by its address.
func (v *Value) IsData() bool {
	if r := v.Pointee(); r != nil {
		return !r.Table && v.Elem.Type.Const && v.Object == nil
	}
	return v != nil && slices.Contains([]Shape{Text, Array, Span, List, Buffer, Choice, Variant}, v.Shape)
}

var byteType = &spec.Type{Kind: spec.Basic, Scalar: "unsigned char"}

// value gives a value its shape. subject names a callback that is written in place.
func (r *resolver) value(of *spec.Value, name, subject string, pos spec.Pos) *Value {
	v := &Value{Value: of, Name: name, Pos: pos, Object: r.objects[of.Type.Object()]}
	for _, l := range r.layouts {
		v.Size = max(v.Size, l.Of(of.Type).Size)
	}
	elem := func(t *spec.Type, meaning spec.Meaning) *Value {
		e := &spec.Value{Type: t, Meaning: meaning, Enum: of.Enum, Lifetime: of.Lifetime}
		if e.Enum == nil {
			e.Enum = t.Enum()
		}
		return r.value(e, name, subject, pos)
	}
	t := of.Type.Underlying()
	pointee := of.Type.Pointee()
	switch {
	case t.Kind == spec.Array:
		v.Shape, v.Elem = Inline, elem(t.Elem, spec.Plain)
	case t.Struct() != nil:
		v.Shape, v.Record = Struct, r.record(t.Struct())
	case t.Enum() != nil || t.Kind == spec.Basic && t.Scalar != spec.VaList:
		v.Shape = Number
	case t.Kind != spec.Pointer:
	case t.Callback() != nil:
		v.Shape, v.Callback = Function, r.call(subject, &spec.Item{Name: name, Pos: pos}, t.Callback())
	case of.Meaning == spec.Path:
		v.Value, v.Shape, v.Supply = new(*of), Text, LibraryPath
		v.Meaning = spec.String
	case of.Meaning == spec.String && of.Dir == spec.In && of.Len == "":
		v.Shape = Text
	case of.Each != "": // the direction is the buffers', and the array is only read
		v.Value, v.Shape = new(*of), arrayShape(of)
		v.Dir = spec.In
		v.Elem = r.value(&spec.Value{Type: pointee, Product: of.Each, Dir: of.Dir, Null: min(of.Null, spec.NotNull), Lifetime: of.Lifetime}, name, subject, pos)
	case of.Counted() && of.Meaning == spec.Bytes:
		v.Shape, v.Elem = arrayShape(of), elem(byteType, spec.Plain)
	case of.Counted() && of.Meaning == spec.Strings:
		v.Shape, v.Elem = arrayShape(of), elem(pointee, spec.String)
	case of.Counted():
		v.Shape, v.Elem = arrayShape(of), elem(pointee, spec.Plain)
	case of.Meaning == spec.Extension:
		v.Shape = Extension
	case of.Meaning == spec.Buffer:
		if v.Shape = Buffer; pointee.Underlying().Kind != spec.Void {
			v.Elem = elem(pointee, spec.Plain)
		}
	case of.To != nil:
		v.Shape = Choice
		for _, t := range of.To.Types {
			meaning := spec.Plain
			if t.Pointee() != nil {
				meaning = spec.String
			}
			v.Choices = append(v.Choices, elem(t, meaning))
		}
	case of.Meaning == spec.Self || of.Meaning == spec.Context || t.Elem.Underlying().Kind == spec.Void ||
		t.Elem.Struct() != nil && t.Elem.Struct().Opaque || v.Object != nil && v.Object.Table == nil && t.Elem.Struct() == nil:
		v.Shape = Address
	case v.Object == nil && r.headers[pointee.Struct()]:
		v.Shape, v.Elem = Variant, elem(pointee, spec.Plain)
	case of.Meaning == spec.This:
		v.Shape, v.Elem = Pointer, elem(pointee, spec.Plain)
	default:
		v.Shape, v.Elem = Pointer, elem(t.Elem, of.Meaning)
	}
	return v
}

func arrayShape(of *spec.Value) Shape {
	switch {
	case of.Product != "":
		return Span
	case of.Terminated:
		return List
	}
	return Array
}
