package contract

import "abikit/internal/spec"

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
}

// Shape is what a [Value] carries. Its Meaning and Enum say more.
type Shape int

// The shapes.
const (
	Unknown  Shape = iota // va_list, or a type that an import could not describe
	Number                // an integer, an enum or a floating-point number
	Text                  // a pointer to NUL-terminated text
	Pointer               // to one Elem
	Array                 // a pointer to Length or Count of Elem
	Function              // a pointer to one
	Address               // a pointer that nobody follows, such as to void or an opaque type
	Inline                // an array of Elem, held in place
	Struct                // a struct or union, held in place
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
	if v.Shape == Pointer || v.Shape == Array {
		v = v.Elem
	}
	for v.Shape == Inline {
		v = v.Elem
	}
	return v.Record
}

// IsData reports whether v points to a value that its receiver copies or borrows,
// and not to an object that both sides know by its address.
func (v *Value) IsData() bool {
	if r := v.Pointee(); r != nil {
		return !r.Table && v.Elem.Type.Const
	}
	return v != nil && (v.Shape == Text || v.Shape == Array)
}

var byteType = &spec.Type{Kind: spec.Basic, Scalar: "unsigned char"}

// value gives a value its shape. subject names a callback that is written in place.
func (r *resolver) value(of *spec.Value, name, subject string, pos spec.Pos) *Value {
	v := &Value{Value: of, Name: name, Pos: pos}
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
	counted := of.Len != "" || of.Count > 0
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
	case of.Meaning == spec.String && of.Dir == spec.In && of.Len == "":
		v.Shape = Text
	case counted && of.Meaning == spec.Bytes:
		v.Shape, v.Elem = Array, elem(byteType, spec.Plain)
	case counted && of.Meaning == spec.Strings:
		v.Shape, v.Elem = Array, elem(t.Elem, spec.String)
	case counted:
		v.Shape, v.Elem = Array, elem(t.Elem, spec.Plain)
	case of.Meaning == spec.Self || of.Meaning == spec.Context || t.Elem.Underlying().Kind == spec.Void ||
		t.Elem.Struct() != nil && t.Elem.Struct().Opaque:
		v.Shape = Address
	default:
		v.Shape, v.Elem = Pointer, elem(t.Elem, of.Meaning)
	}
	return v
}
