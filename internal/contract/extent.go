package contract

import (
	"slices"
	"strings"

	"abikit/internal/lists"
	"abikit/internal/spec"
)

// Extent is a number of elements: the product of a constant and some factors.
type Extent struct {
	Constant int // at least 1
	Factors  []Factor
}

// Factor is an integer that stays an ordinary argument or field. Whoever passes a
// buffer makes sure that it is as long as the product.
type Factor struct {
	*Value
	Source Source
}

// Source says where a [Factor] is.
type Source int

// The sources.
const (
	Sibling   Source = iota // beside the Span, or beside the array that holds it
	Creation                // among the Remembered arguments of the call's This
	Enclosing               // in its Holder, the only record whose fields hold or point to the Span's
)

// spans returns whichever of v and its Elem is a Span.
func (v *Value) spans() []*Value {
	return lists.Filter([]*Value{v, v.Elem}, func(v *Value) bool { return v != nil && v.Shape == Span })
}

// eachFactor visits the factors of v's spans, with the names that the spec gives them.
func (v *Value) eachFactor(visit func(f *Factor, name string)) {
	for _, span := range v.spans() {
		names, constant := span.Product.Factors()
		if span.Extent == nil {
			span.Extent = &Extent{constant, make([]Factor, len(names))}
		}
		for i, name := range names {
			visit(&span.Extent.Factors[i], name)
		}
	}
}

// linkFactors joins values to the siblings that give their extents and ids. One that
// is in another record cannot be reached, so its user has no known shape.
func linkFactors(values, siblings []*Value) {
	for _, v := range values {
		lost := false
		find := func(name string) *Value {
			found := lists.Find(siblings, func(v *Value) bool { return v.Name == name })
			lost = lost || found == nil
			return found
		}
		v.eachFactor(func(f *Factor, name string) {
			if !strings.Contains(name, ".") {
				f.Value = find(name)
			}
		})
		if v.Shape == Extension {
			v.ID = find(v.KeyedBy)
		}
		if lost {
			v.Shape, v.Elem, v.Extent, v.Value = Unknown, nil, nil, &spec.Value{Type: v.Type}
		}
	}
}

func (v *Value) siblingFactors() (siblings []*Value) {
	v.eachFactor(func(f *Factor, _ string) {
		if f.Source == Sibling {
			siblings = append(siblings, f.Value)
		}
	})
	return siblings
}

func (c *Call) linkRemembered() {
	for _, v := range c.values() {
		v.eachFactor(func(f *Factor, name string) {
			if argument, ok := strings.CutPrefix(name, spec.ThisPrefix); ok {
				o := c.This.Object
				*f = Factor{lists.Find(o.Create[0].Args, func(v *Value) bool { return v.Name == argument }), Creation}
				if !slices.Contains(o.Remembered, f.Value) {
					o.Remembered = append(o.Remembered, f.Value)
				}
			}
		})
	}
}
