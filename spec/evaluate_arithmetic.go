package spec

import (
	"cmp"
	"slices"
	"strings"
)

func (l Literal) isTrue() bool { return l.Int != 0 || l.Float != 0 }

// huge reports whether Int holds the bits of an unsigned number that is too large for it.
func (l Literal) huge() bool { return l.Int < 0 && !LinuxAMD64.Scalar(l.Type).Signed }

// convert casts a number.
func (t *Target) convert(l Literal, to Scalar) Literal {
	if l.Type == to && to == "int" && l.Int == int64(int32(l.Int)) { // as most are
		return Literal{Type: to, Int: l.Int}
	}
	info := t.Scalar(to)
	switch {
	case info.Float && l.Kind == IntLiteral && l.huge():
		l.Float = float64(uint64(l.Int))
	case info.Float && l.Kind == IntLiteral:
		l.Float = float64(l.Int)
	case to == "bool" && l.isTrue():
		l.Int = 1
	case l.Kind == FloatLiteral && l.Float >= 1<<63:
		l.Int = int64(uint64(l.Float))
	case l.Kind == FloatLiteral:
		l.Int = int64(l.Float)
	}
	if info.Float {
		if info.Size == 4 {
			l.Float = float64(float32(l.Float))
		}
		return Literal{Kind: FloatLiteral, Type: to, Float: l.Float}
	}
	spare := max(64-8*info.Size, 0)
	if info.Signed {
		return Literal{Type: to, Int: l.Int << spare >> spare}
	}
	return Literal{Type: to, Int: int64(uint64(l.Int) << spare >> spare)}
}

// ranked lists the types that arithmetic is done in, by rising rank.
var ranked = []Scalar{"int", "unsigned int", "long", "unsigned long", "long long", "unsigned long long", "float", "double", "long double"}

// promoted applies C's integer promotions.
func (x *expression) promoted(s Scalar) Scalar {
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
func (x *expression) common(a, b Scalar) Scalar {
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

func (x *expression) truth(b bool) Literal {
	if b {
		return Literal{Type: x.promoted("int"), Int: 1}
	}
	return Literal{Type: x.promoted("int")}
}

func (x *expression) applyUnary(at int, op string, a Literal) Literal {
	switch op {
	case "!":
		return x.truth(!a.isTrue())
	case "~":
		return x.apply(at, "^", a, Literal{Type: "int", Int: -1})
	case "-":
		a.Int, a.Float = -a.Int, -a.Float
	}
	return x.Layout.Target.convert(a, a.Type)
}

// apply does the operation of the token at index at.
func (x *expression) apply(at int, op string, a, b Literal) Literal {
	switch op {
	case "||":
		return x.truth(a.isTrue() || b.isTrue())
	case "&&":
		return x.truth(a.isTrue() && b.isTrue())
	case "<<", ">>":
		return x.shift(at, op, a, b)
	}
	target, typ := x.Layout.Target, x.common(a.Type, b.Type)
	a, b = target.convert(a, typ), target.convert(b, typ)
	switch {
	case op == "!=":
		return x.truth(compare(a, b) != 0)
	case strings.ContainsAny(op, "<=>"):
		return x.truth(strings.ContainsRune(op, rune("<=>"[compare(a, b)+1])))
	case a.Kind == FloatLiteral && !strings.Contains("+-*/", op):
		x.fail(at, badValue, "this operator needs whole numbers", "use + - * or / with a fraction")
	case (op == "/" || op == "%") && !b.isTrue():
		if x.idle == 0 {
			x.fail(at, badValue, "division by zero", "correct the divisor")
		}
	case a.Kind == FloatLiteral:
		a.Float = arithmetic(op, a.Float, b.Float)
	case a.huge() || b.huge():
		a.Int = int64(integerOperation(op, uint64(a.Int), uint64(b.Int)))
	default:
		a.Int = integerOperation(op, a.Int, b.Int)
	}
	return target.convert(a, typ)
}

// compare orders two numbers of one type.
func compare(a, b Literal) int {
	if a.huge() || b.huge() {
		return cmp.Compare(uint64(a.Int), uint64(b.Int))
	}
	return cmp.Or(cmp.Compare(a.Int, b.Int), cmp.Compare(a.Float, b.Float))
}

func (x *expression) shift(at int, op string, a, count Literal) Literal {
	target := x.Layout.Target
	switch bits := int64(8 * target.Scalar(a.Type).Size); {
	case a.Kind != IntLiteral || count.Kind != IntLiteral || count.Int < 0 || count.Int >= bits:
		if x.idle == 0 {
			x.fail(at, badValue, "C cannot shift this "+string(a.Type)+" that far", "shift a whole number by less than its width; 1ull has 64 bits")
		}
	case op == "<<":
		a.Int <<= count.Int
	case a.huge():
		a.Int = int64(uint64(a.Int) >> count.Int)
	default:
		a.Int >>= count.Int
	}
	return target.convert(a, a.Type)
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
