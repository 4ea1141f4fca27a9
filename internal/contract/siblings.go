package contract

import (
	"cmp"
	"math"
	"slices"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// linkSiblings joins a call's arguments, or a record's fields, to those that go with them.
func linkSiblings(values []*Value) {
	find := func(user *Value, name string) *Value {
		sibling := lists.Find(values, func(v *Value) bool { return v.Name == name })
		if sibling != nil { // else it belongs to a struct around this one
			sibling.Users = append(sibling.Users, user)
		}
		return sibling
	}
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
	}
	pairContexts(values)
}

// pairContexts gives each callback that takes a context one of those beside it: in
// order if there are as many, and otherwise the next, or else the last.
func pairContexts(values []*Value) {
	callbacks := lists.Filter(values, func(v *Value) bool { return v.Shape == Function && v.Callback.Slot != v })
	if len(callbacks) > 1 {
		callbacks = lists.Filter(callbacks, func(v *Value) bool { return v.Callback.Signature.ParamWith(spec.Context) != nil })
	}
	contexts := lists.Filter(values, func(v *Value) bool { return v.Meaning == spec.Context && v.Shape != Function })
	if len(contexts) == 0 {
		return
	}
	for i, callback := range callbacks {
		if len(callbacks) == len(contexts) {
			callback.Context = contexts[i]
		} else {
			after := values[slices.Index(values, callback):]
			callback.Context = cmp.Or(with(after, spec.Context), contexts[len(contexts)-1])
		}
		callback.Context.Role = Context
		callback.Context.Users = append(callback.Context.Users, callback)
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

// Sharers returns the arrays that are there together with v and have its Length, v among them.
func (v *Value) Sharers() []*Value {
	if v.Selector != nil { // a union holds one at a time
		return []*Value{v}
	}
	return lists.Filter(v.Length.Users, func(user *Value) bool { return user.Length == v.Length })
}

// with returns the first value that has a meaning, or nil.
func with(values []*Value, meaning spec.Meaning) *Value {
	return lists.Find(values, func(v *Value) bool { return v.Meaning == meaning })
}
