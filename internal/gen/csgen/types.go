package csgen

import (
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// site is where a type is used, for a gap to name.
type site struct {
	pos     spec.Pos
	subject string
}

var integers = map[int][2]string{1: {"byte", "sbyte"}, 2: {"ushort", "short"}, 4: {"uint", "int"}, 8: {"ulong", "long"}}

func integer(info spec.ScalarInfo) string {
	if info.Signed {
		return integers[info.Size][1]
	}
	return integers[info.Size][0]
}

// fixedInteger is for where C# needs a plain integer: an enum's base, a constant or a bitfield.
func (g *generator) fixedInteger(t *spec.Type) string {
	info, _ := g.target().Number(t)
	return integer(info)
}

// scalar returns "" if C# has no type that is s on each of the API's targets.
func (g *generator) scalar(s spec.Scalar) string {
	info, last := g.target().Scalar(s), spec.Targets[slices.Max(g.targets())].Scalar(s) // only Windows, the last, has other sizes
	switch {
	case s == "char": // C# takes C's text as bytes
		return "byte"
	case s == "float", s == "double":
		return string(s)
	case s == "size_t", s == "uintptr_t":
		return "nuint"
	case s == "ssize_t", s == "ptrdiff_t", s == "intptr_t":
		return "nint"
	case !info.Integer():
		return ""
	case info.Size == last.Size:
		return integer(info)
	case info.Size == 8 && last.Size == 4 && info.Signed:
		return "CLong"
	case info.Size == 8 && last.Size == 4:
		return "CULong"
	}
	return ""
}

// typeOf returns "" for a type that C# cannot hold by value.
func (g *generator) typeOf(t *spec.Type, at site) string {
	switch t.Kind {
	case spec.Void:
		return "void"
	case spec.Basic:
		return g.scalar(t.Scalar)
	case spec.Pointer:
		return g.pointerTo(t.Elem, at)
	}
	switch d := t.Decl.(type) {
	case *spec.Alias:
		if name := g.ref(&d.Item); name != "" && (!d.Handle || !strings.HasPrefix(g.typeOf(d.Type, at), "C")) {
			return name
		}
		return g.typeOf(d.Type, at)
	case *spec.Enum:
		if name := g.ref(&d.Item); name != "" {
			return name
		}
		return g.fixedInteger(t)
	case *spec.Struct:
		if r := g.set.Record(d); r != nil && g.formOf(r) != opaque {
			return g.ref(&d.Item)
		}
	}
	return ""
}

func (g *generator) pointerTo(elem *spec.Type, at site) string {
	under := elem.Underlying()
	switch {
	case under.Kind == spec.Function:
		return g.functionPointer(under.Func, at)
	case under.Kind == spec.Array:
		return g.pointerTo(under.Elem, at)
	case under.Struct() != nil && g.ref(&under.Struct().Item) != "":
		return g.ref(&under.Struct().Item) + "*"
	}
	if name := g.typeOf(elem, at); name != "" {
		return name + "*"
	}
	g.gap(at.pos, at.subject, "has a void*", "C# has no type for "+elem.String())
	return "void*"
}

// valueType gives an integer the type of the enum that it carries, if they are as wide.
func (g *generator) valueType(v *spec.Value, at site) string {
	name := g.typeOf(v.Type, at)
	if v.Enum != nil && g.ref(&v.Enum.Item) != "" {
		if sizes := integers[spec.LinuxAMD64.Scalar(v.Enum.Scalar()).Size]; slices.Contains(sizes[:], name) {
			return g.ref(&v.Enum.Item)
		}
	}
	return name
}

func (g *generator) functionPointer(sig *spec.Signature, at site) string {
	var types []string
	cause := ""
	add := func(v *spec.Value) {
		types = append(types, g.valueType(v, at))
		if r := g.set.Record(v.Type.Struct()); types[len(types)-1] == "" || r != nil && !g.passable(r) {
			cause = "C# cannot pass " + v.Type.String() + " as C does"
		}
	}
	for _, p := range sig.Params {
		add(&p.Value)
	}
	add(&sig.Result)
	switch {
	case sig.Variadic:
		cause = "it is variadic"
	case sig.Convention != "":
		cause = "its calling convention is " + sig.Convention
	case cause == "":
		return "delegate* unmanaged[Cdecl]<" + strings.Join(types, ", ") + ">"
	}
	g.gap(at.pos, at.subject, "is a void*", cause)
	return "void*"
}

// passable reports whether the runtime sees in r what a C compiler does. It cannot, if some
// members stand in C# only as bytes, or if the struct is aligned in a way that C# cannot state.
func (g *generator) passable(r *contract.Record) bool {
	return g.formOf(r) == sequential || g.formOf(r) == overlaid
}
