package code

import (
	"math"
	"math/rand/v2"
	"slices"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// Call works out a macro or inline function that is one expression over integers.
// A macro's arguments are ints.
func (d *Definition) Call(args []int64) (result spec.Literal, ok bool) {
	values, expression := map[string]spec.Literal{}, d.body
	if !d.Macro && (d.signature == nil || d.returned == nil) {
		return result, false
	}
	for i, arg := range args {
		if d.Macro {
			values[parameterName(i)] = spec.Literal{Int: arg, Type: "int"}
		} else if values[d.signature.Params[i].Name], ok = d.narrowed(arg, d.signature.Params[i].Type); !ok {
			return result, false
		}
	}
	if !d.Macro {
		expression = d.returned
	}
	result, err := d.evaluator(func(name string) (spec.Literal, bool) {
		if value, ok := values[name]; ok {
			return value, true
		}
		return d.scope.Constant(name)
	}).Evaluate(expression)
	ok = err == nil && result.Kind == spec.IntLiteral
	if ok && !d.Macro {
		return d.narrowed(result.Int, d.signature.Result.Type)
	}
	return result, ok
}

// narrowed converts a number to an integer type.
func (d *Definition) narrowed(n int64, t *spec.Type) (spec.Literal, bool) {
	info := d.number(t)
	switch unused := max(64-8*info.Size, 0); {
	case info.Canonical == "bool":
		n = int64(min(uint64(n), 1))
	case info.Signed:
		n = n << unused >> unused
	default:
		n = int64(uint64(n) << unused >> unused)
	}
	return spec.Literal{Int: n, Type: info.Canonical}, info.Integer()
}

// Samples returns arguments on which to compare two definitions. The usual ones
// are small and tell the parameters apart, or are numbers that the definitions
// mention. The rest try each bit, and large and negative numbers.
func Samples(a, b *Definition) (usual, rest [][]int64) {
	const maxMentioned = 512
	around := func(base int64) []int64 {
		args := make([]int64, a.Params)
		for i := range args {
			args[i] = base + int64(i)
		}
		return args
	}
	vary := func(values []int64) (samples [][]int64) {
		for i := range min(a.Params, 8) {
			for _, value := range values {
				args := around(1)
				args[i] = value
				samples = append(samples, args)
			}
		}
		return samples
	}
	for _, base := range []int64{1, 0, 2, 5, 12, 27} {
		usual = append(usual, around(base))
	}
	var mentioned, edges []int64
	signed := !a.Macro
	for _, d := range []*Definition{a, b} {
		for i, t := range d.body {
			if t.Kind == clex.Punct {
				signed = signed || levels[t.Text] == levels["<"] || t.Text == "-"
				continue
			}
			value, err := d.evaluator(d.scope.Constant).Evaluate(d.body[i : i+1])
			if err == nil && value.Kind == spec.IntLiteral && value.Int == int64(int32(value.Int)) && len(mentioned) < maxMentioned {
				mentioned, edges = append(mentioned, value.Int), append(edges, value.Int-1, min(value.Int+1, math.MaxInt32))
			}
		}
	}
	for bit := range 31 {
		edges = append(edges, 1<<bit, 1<<bit-1)
	}
	rest = vary(slices.DeleteFunc(slices.Concat(mentioned, edges), func(n int64) bool { return n < 0 }))
	if a.Params == 1 {
		usual, rest = append(usual, rest...), nil
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 64 {
		args := around(0)
		for i := range args {
			args[i] = int64(random.Int32() >> random.IntN(31))
		}
		rest = append(rest, args)
	}
	if signed { // a macro that only moves bits is not meant for negative numbers
		negative := []int64{-1, -2, -129}
		for _, n := range mentioned {
			negative = append(negative, min(n, -n))
		}
		rest = append(rest, vary(negative)...)
	}
	return usual, rest
}
