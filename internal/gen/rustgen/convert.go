package rustgen

import (
	"fmt"
	"slices"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// extent returns the length of a Span, or "" if a factor is out of reach.
func extent(e *contract.Extent, factor func(contract.Factor) string) string {
	var factors []string
	for _, f := range e.Factors {
		factors = append(factors, factor(f))
	}
	if e.Constant != 1 || factors == nil {
		factors = append(factors, fmt.Sprint(e.Constant, "_u64"))
	}
	if slices.Contains(factors, "") {
		return ""
	}
	return call("rt::extent!", factors...) + "?"
}

// place is where a value's siblings and factors are found.
type place struct {
	sibling func(*contract.Value) string
	factor  func(contract.Factor) string
}

// reaches reports whether every factor of f's lengths can be named here.
func (p place) reaches(f *form) bool {
	for _, v := range []*contract.Value{f.Value, f.Elem} {
		if f.kind != asIs && v != nil && v.Extent != nil && extent(v.Extent, p.factor) == "" {
			return false
		}
	}
	return true
}

// around tells a reader or a call the length of the buffers that f leads to.
func (g *generator) around(carrier string, f *form, p place) string {
	if f.Each != "" {
		return call(carrier+".around", extent(f.Elem.Extent, p.factor))
	}
	if r := f.Reached(); r != nil && !r.Table && g.record(r).enclosing != nil {
		return call(carrier+".around", p.sibling(g.record(r).enclosing))
	}
	return carrier
}

// count returns the number of a received array's elements.
func (p place) count(v *contract.Value) string {
	switch {
	case v.Extent != nil:
		return extent(v.Extent, p.factor)
	case v.Length == nil:
		return fmt.Sprint(v.Count)
	case v.Has(contract.LengthWithinMax):
		return call("rt::at_most", p.sibling(v.Length), fmt.Sprint(v.Max)) + "?"
	}
	return p.sibling(v.Length)
}

// decode returns the safe value of the C expression raw. A pointee is boxed if it is held.
func (g *generator) decode(f *form, from, raw string, p place, held bool) string {
	if f.kind == asIs {
		return raw
	}
	function, args := "get", []string{g.around(from, f, p), raw}
	switch {
	case f.FreeLibc:
		function = "get_allocated"
	case f.kind == text && f.Null == spec.NullIsEmpty:
		function = "get_or_empty"
	case f.kind == reference && f.optional:
		return raw + ".as_ref()"
	case f.kind == reference:
		function, args = "reference", args[1:]
	case f.kind == pointee && !held && f.optional:
		function = "get_pointee_or_null"
	case f.kind == pointee && !held:
		function = "get_pointee"
	case f.kind == terminated:
		function = "get_list"
	case f.kind == bytes, f.kind == chars:
		function, args = "get_bytes", append(args, p.count(f.Value))
	case f.kind == array && f.Step != nil:
		function, args = "get_strided", append(args, p.count(f.Value), p.sibling(f.Step))
	case f.kind == array:
		function, args = "get_array", append(args, p.count(f.Value))
	}
	return call("rt::"+function, args...) + "?"
}

// encode returns the C value of the variable or field value. One that is a pointee may be
// boxed, or a reference already.
func (g *generator) encode(f *form, value string, lasts spec.Lifetime, p place, pointer string) string {
	if f.kind == asIs {
		return value
	}
	function, args := "put", []string{g.around(keeper(lasts), f, p), "&" + value}
	switch {
	case f.FreeLibc:
		function, args = "put_allocated", args[1:]
	case f.kind == reference && f.optional:
		return call("rt::address", value)
	case f.kind == reference:
		return call("rt::address", call("Some", value))
	case f.kind == pointee && pointer != "" && f.optional:
		function, args[1] = "put_pointee_or_null", pointer
	case f.kind == pointee && pointer != "":
		function, args[1] = "put_pointee", pointer
	case f.kind >= array:
		function = map[kind]string{array: "put_array", bytes: "put_bytes", chars: "put_chars", terminated: "put_list"}[f.kind]
		if f.Extent != nil {
			args[1] = call("rt::spanning", args[1], extent(f.Extent, p.factor)) + "?"
		}
	}
	return call("rt::"+function, args...) + "?"
}

// keeper returns the call through which to write what lasts so long.
func keeper(lasts spec.Lifetime) string {
	switch lasts {
	case spec.LifetimeUnstated, spec.ForCall:
		return "call"
	case spec.UntilNextCall:
		return "call.until_next_call()"
	case spec.ForProcess:
		return "call.for_good()"
	}
	return "call.until_unload()"
}
