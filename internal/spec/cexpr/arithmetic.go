package cexpr

import (
	"cmp"
	"slices"
	"strings"

	"abikit/internal/spec"
)

// ranked lists the types that arithmetic is done in, by rising rank.
var ranked = []spec.Scalar{"int", "unsigned int", "long", "unsigned long", "long long", "unsigned long long", "float", "double", "long double"}

// promoted applies C's integer promotions.
func (x *expression) promoted(s spec.Scalar) spec.Scalar {
	if s == "int" && !x.Directive {
		return s
	}
	switch info := x.Layout.Target.Scalar(s); {
	case x.Directive && !info.Signed && info.Size >= 4:
		return "unsigned long long"
	case x.Directive && !info.Float:
		return "long long"
	case info.Size < 4:
		return "int"
	default:
		return info.Canonical
	}
}

// common applies C's usual arithmetic conversions to two promoted types.
func (x *expression) common(a, b spec.Scalar) spec.Scalar {
	if a == b {
		return a
	}
	if slices.Index(ranked, a) < slices.Index(ranked, b) {
		a, b = b, a
	}
	high, low := x.Layout.Target.Scalar(a), x.Layout.Target.Scalar(b)
	if !high.Float && high.Signed && !low.Signed && high.Size == low.Size {
		return "unsigned " + a
	}
	return a
}

func (x *expression) truth(b bool) spec.Literal {
	if b {
		return spec.Literal{Type: x.promoted("int"), Int: 1}
	}
	return spec.Literal{Type: x.promoted("int")}
}

func (x *expression) applyUnary(at int, op string, a spec.Literal) spec.Literal {
	switch op {
	case "!":
		return x.truth(!a.IsTrue())
	case "~":
		return x.apply(at, "^", a, spec.Literal{Type: "int", Int: -1})
	case "-":
		a.Int, a.Float = -a.Int, -a.Float
	}
	return x.Layout.Target.Convert(a, a.Type)
}

// apply does the operation of the token at index at.
func (x *expression) apply(at int, op string, a, b spec.Literal) spec.Literal {
	switch op {
	case "||":
		return x.truth(a.IsTrue() || b.IsTrue())
	case "&&":
		return x.truth(a.IsTrue() && b.IsTrue())
	case "<<", ">>":
		return x.shift(at, op, a, b)
	}
	target, typ := x.Layout.Target, x.common(a.Type, b.Type)
	a, b = target.Convert(a, typ), target.Convert(b, typ)
	switch {
	case op == "!=":
		return x.truth(compare(a, b) != 0)
	case strings.ContainsAny(op, "<=>"):
		return x.truth(strings.ContainsRune(op, rune("<=>"[compare(a, b)+1])))
	case a.Kind == spec.FloatLiteral && !strings.Contains("+-*/", op):
		x.fail(at, BadValue, "this operator needs whole numbers", "use + - * or / with a fraction")
	case (op == "/" || op == "%") && !b.IsTrue():
		if x.idle == 0 {
			x.fail(at, BadValue, "division by zero", "correct the divisor")
		}
	case a.Kind == spec.FloatLiteral:
		a.Float = arithmetic(op, a.Float, b.Float)
	case a.Huge() || b.Huge():
		a.Int = int64(integerOperation(op, uint64(a.Int), uint64(b.Int)))
	default:
		a.Int = integerOperation(op, a.Int, b.Int)
	}
	return target.Convert(a, typ)
}

// compare orders two numbers of one type.
func compare(a, b spec.Literal) int {
	if a.Huge() || b.Huge() {
		return cmp.Compare(uint64(a.Int), uint64(b.Int))
	}
	return cmp.Or(cmp.Compare(a.Int, b.Int), cmp.Compare(a.Float, b.Float))
}

func (x *expression) shift(at int, op string, a, count spec.Literal) spec.Literal {
	target := x.Layout.Target
	switch bits := int64(8 * target.Scalar(a.Type).Size); {
	case a.Kind != spec.IntLiteral || count.Kind != spec.IntLiteral || count.Int < 0 || count.Int >= bits:
		if x.idle == 0 {
			x.fail(at, BadValue, "C cannot shift this "+string(a.Type)+" that far", "shift a whole number by less than its width; 1ull has 64 bits")
		}
	case op == "<<":
		a.Int <<= count.Int
	case a.Huge():
		a.Int = int64(uint64(a.Int) >> count.Int)
	default:
		a.Int >>= count.Int
	}
	return target.Convert(a, a.Type)
}

func integerOperation[T int64 | uint64](op string, a, b T) T {
	switch op {
	case "|":
		return a | b
	case "^":
		return a ^ b
	case "&":
		return a & b
	case "%":
		return a % b
	}
	return arithmetic(op, a, b)
}

func arithmetic[T int64 | uint64 | float64](op string, a, b T) T {
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	}
	return a / b
}
