package cimport

import (
	"cmp"
	"slices"

	"abikit/internal/spec"
)

// inferStrings takes a const char* for a string, unless a number that may be its
// length stands beside it.
func inferStrings(api *spec.API) {
	infer := func(values []*spec.Value) {
		for i, v := range values {
			isLength := func(j int) bool {
				if j < 0 || j == len(values) || values[j].Meaning != spec.Plain || values[j].Type.Enum() != nil {
					return false
				}
				typ := values[j].Type
				number, _ := spec.LinuxAMD64.Number(cmp.Or(typ.Pointee(), typ))
				return number.Integer() && number.Size > 1 && (j > i || typ.Underlying().Scalar == "size_t")
			}
			if t := v.Type; v.Meaning == spec.Plain && t.Kind == spec.Pointer && t.Elem.Const && t.Elem.Scalar == "char" && !isLength(i-1) && !isLength(i+1) {
				v.Meaning = spec.String
			}
		}
	}
	inSignature := func(sig *spec.Signature) {
		var values []*spec.Value
		for _, p := range sig.Params {
			values = append(values, &p.Value)
		}
		infer(values)
		if !slices.ContainsFunc(values, func(v *spec.Value) bool { return v.Type.Pointee() != nil && v.Type.Pointee().Scalar == "size_t" }) {
			infer([]*spec.Value{&sig.Result})
		}
	}
	for s := range api.Structs() {
		var values []*spec.Value
		for _, f := range s.Fields {
			values = append(values, &f.Value)
			if f.Func() != nil {
				inSignature(f.Func())
			}
		}
		infer(values)
	}
	for _, d := range api.Decls {
		if e, ok := d.(*spec.Export); ok {
			inSignature(e.Func)
		} else if a, ok := d.(*spec.Alias); ok && a.Type.Kind == spec.Pointer && a.Type.Elem.Func != nil {
			inSignature(a.Type.Elem.Func)
		}
	}
}
