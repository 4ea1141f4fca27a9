package gogen

import (
	"fmt"
	"slices"
	"strconv"

	"abikit/internal/spec"
)

// number is the Go type of a C number.
type number struct {
	name          string
	size          int
	signed, float bool
}

// constant spells i as a goType that is laid out as n, where C would wrap a negative one round.
func (n number) constant(goType string, i int64) string {
	if i < 0 && !n.signed && !n.float {
		return fmt.Sprintf("^%s(%d)", goType, ^i)
	}
	return fmt.Sprintf("%s(%d)", goType, i)
}

// numberOf returns the Go type of t, if Go has one of its size on every target.
func numberOf(t *spec.Type) (number, bool) {
	t = t.Underlying()
	if e := t.Enum(); e != nil {
		return enumNumber(e), true
	}
	if t.Kind != spec.Basic {
		return number{}, false
	}
	info := spec.Targets[0].Scalar(t.Scalar)
	if name := varying[t.Scalar]; name != "" {
		return number{name: name, size: info.Size, signed: info.Signed}, true
	}
	for _, target := range spec.Targets {
		if target.Scalar(t.Scalar).Size != info.Size || info.Size > 8 {
			return number{}, false
		}
	}
	info.Signed = info.Signed && t.Scalar != "char"
	return goNumber(info), true
}

func goNumber(info spec.ScalarInfo) number {
	n := number{name: "uint", size: info.Size, signed: info.Signed, float: info.Float}
	switch {
	case n.float:
		n.name = "float"
	case n.signed:
		n.name = "int"
	}
	n.name += strconv.Itoa(8 * n.size)
	return n
}

// rawNumber is the name of numberOf, or "".
func rawNumber(t *spec.Type) string {
	n, _ := numberOf(t)
	return n.name
}

// varying has the Go types of the numbers whose size depends on the target.
var varying = map[spec.Scalar]string{"long": "cabi.Long", "unsigned long": "cabi.ULong", "off_t": "cabi.Long", "wchar_t": "cabi.WChar"}

// floatBits is "32" for a float, "64" for a double and otherwise empty.
func floatBits(t *spec.Type) string {
	switch t.Underlying().Scalar {
	case "float":
		return "32"
	case "double":
		return "64"
	}
	return ""
}

// enumNumber has the size that C gives e. Unless it holds flags, it is signed if it can be.
func enumNumber(e *spec.Enum) number {
	info := spec.Targets[0].Scalar(e.Scalar())
	large := slices.ContainsFunc(e.Values, func(v *spec.EnumValue) bool { return v.Value>>(8*info.Size-1) > 0 })
	info.Signed = info.Signed || info.Size == 8 || !e.Flags && !large
	return goNumber(info)
}

func integer(i int64) string { return strconv.FormatInt(i, 10) }
