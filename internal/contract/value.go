package contract

import (
	"math"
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

	// Limit is the most elements that an Array with a Length can have, by its Max
	// and the range of that Length.
	Limit int

	Owner Party         // whose memory it points to
	Lasts spec.Lifetime // how long the other side may use that; unstated if nothing is handed over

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

// Party is the owner of memory.
type Party int

// The parties.
const (
	Writer Party = iota // for a field: whoever fills in the record
	Caller
	Callee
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

// Sharers returns the arrays that are there together with v and have its Length, v among them.
func (v *Value) Sharers() []*Value {
	if v.Selector != nil { // a union holds one at a time
		return []*Value{v}
	}
	return slices.DeleteFunc(slices.Clone(v.Length.Users), func(user *Value) bool { return user.Length != v.Length })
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

// linkSiblings joins a call's arguments, or a record's fields, to those that go with them.
func linkSiblings(values []*Value) {
	find := func(user *Value, name string) *Value {
		i := slices.IndexFunc(values, func(v *Value) bool { return v.Name == name })
		if i < 0 { // it belongs to a struct around this one
			return nil
		}
		values[i].Users = append(values[i].Users, user)
		return values[i]
	}
	var callbacks, contexts []*Value
	for _, v := range values {
		if v.Len != "" {
			v.Length = find(v, v.Len)
		}
		if v.Stride != "" {
			v.Step = find(v, v.Stride)
		}
		if v.Length != nil {
			v.Limit = limit(v)
		}
		for _, counter := range []*Value{v.Length, v.Step} {
			if counter != nil && counter.Shape == Number && counter.Role == Input {
				counter.Role = Counter
			}
		}
		switch {
		case v.Shape == Function && (v.Place == nil || v.Field.Func() == nil || !v.InTable):
			callbacks = append(callbacks, v)
		case v.Meaning == spec.Context:
			contexts = append(contexts, v)
		}
	}
	pairContexts(values, callbacks, contexts)
}

// pairContexts gives each callback that takes a context one of those beside it: in
// order if there are as many, and otherwise the next, or else the last.
func pairContexts(values, callbacks, contexts []*Value) {
	if len(callbacks) > 1 {
		callbacks = slices.DeleteFunc(callbacks, func(v *Value) bool { return v.Callback.Signature.ParamWith(spec.Context) == nil })
	}
	if len(contexts) == 0 {
		return
	}
	for i, callback := range callbacks {
		if len(callbacks) != len(contexts) {
			after := values[slices.Index(values, callback):]
			i = len(contexts) - 1
			if next := with(after, spec.Context); next != nil {
				i = slices.Index(contexts, next)
			}
		}
		callback.Context = contexts[i]
		contexts[i].Role, contexts[i].Users = Context, append(contexts[i].Users, callback)
	}
}

// Integer returns the number that a Length holds or points to.
func (v *Value) Integer() *Value {
	if v.Elem != nil {
		return v.Elem
	}
	return v
}

// limit goes by the target on which the Length is narrowest.
func limit(v *Value) int {
	most := math.MaxInt
	if v.Max > 0 {
		most = v.Max
	}
	for _, t := range spec.Targets {
		info, _ := t.Number(v.Length.Integer().Type)
		bits := 8 * info.Size
		if info.Signed {
			bits--
		}
		if bits < 63 {
			most = min(most, 1<<bits-1)
		}
	}
	return most
}
