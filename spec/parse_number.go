package spec

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// calculator evaluates C's constant expressions, with the types that they
// have on linux/amd64.
type calculator struct {
	*scanner
	named func(name token) Literal // the value of a constant
}

// binaryOperators lists the operators by rising precedence.
var binaryOperators = [][]string{{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}}

var zeroLiteral = Literal{Type: "int"}

// whole evaluates all of the input. The result's C is safe as a macro's body.
func (c calculator) whole() Literal {
	value := c.unary()
	value.C = strings.Trim(c.node.Value, " \t\r\n")
	if c.tok.text != "" {
		text := "(" + value.C + ")"
		value = c.binary(value, 0)
		value.C = text
	}
	if c.tok.text != "" {
		c.unexpected("an operator")
	}
	value.C = strings.NewReplacer("\n", " ", "\r", " ").Replace(value.C)
	return value
}

func (c calculator) expression() Literal { return c.binary(c.unary(), 0) }

// binary applies to left the operators that follow, of the given precedence or higher.
func (c calculator) binary(left Literal, precedence int) Literal {
	for {
		level := slices.IndexFunc(binaryOperators, func(ops []string) bool { return slices.Contains(ops, c.tok.text) })
		if level < precedence {
			return left
		}
		op := c.next()
		left = c.apply(op, left, c.binary(c.unary(), level+1))
	}
}

func (c calculator) unary() Literal {
	c.nest()
	defer func() { c.depth-- }()
	switch t := c.tok; {
	case t.text == "-" || t.text == "+":
		c.next()
		operand := c.unary()
		if t.text == "-" {
			operand.Int, operand.Float = -operand.Int, -operand.Float
		}
		return operand.convert(commonType(operand, zeroLiteral))
	case c.accept("~"):
		return c.apply(token{"^", t.offset}, c.unary(), Literal{Type: "int", Int: -1})
	case c.accept("("):
		if typ := c.scalarType(); typ != "" {
			c.expect(")")
			return c.unary().convert(typ)
		}
		value := c.expression()
		c.expect(")")
		return value
	case isIdentifier(t.text):
		return c.named(c.next())
	}
	value, ok := parseNumber(c.tok.text)
	if !ok {
		c.unexpected("a number of at most 64 bits")
		return zeroLiteral
	}
	c.next()
	return value
}

func parseNumber(text string) (value Literal, ok bool) {
	if text == "" || strings.Contains(text, "_") && text[0] != '\'' {
		return zeroLiteral, false
	}
	if text[0] == '\'' {
		r, _, tail, err := strconv.UnquoteChar(strings.Replace(text[1:], `\0'`, `\000'`, 1), '\'')
		return Literal{Type: "int", Int: int64(r)}, err == nil && tail == "'" && r <= math.MaxInt8
	}
	lower := strings.ToLower(text)
	if hex := strings.HasPrefix(lower, "0x"); !hex && strings.ContainsAny(lower, ".e") || hex && strings.Contains(lower, "p") {
		digits := strings.TrimRight(lower, "fl")
		typ := map[string]Scalar{"": "double", "f": "float", "l": "long double"}[lower[len(digits):]]
		f, err := strconv.ParseFloat(digits, 64)
		return Literal{Kind: FloatLiteral, Float: f}.convert(cmp.Or(typ, "double")), err == nil && typ != ""
	}

	digits := strings.TrimRight(lower, "ul")
	suffix := lower[len(digits):]
	n, err := strconv.ParseUint(digits, 0, 64)
	if err != nil || strings.HasPrefix(digits, "0o") || !slices.Contains([]string{"", "u", "l", "ul", "lu", "ll", "ull", "llu"}, suffix) {
		return zeroLiteral, false
	}
	// C takes the first type that holds the number; a decimal one must ask to be unsigned.
	unsigned := strings.Contains(suffix, "u")
	for _, signed := range []Scalar{"int", "long", "long long"}[strings.Count(suffix, "l"):] {
		bits := 8 * LinuxAMD64.Scalar(signed).Size
		if !unsigned && n>>(bits-1) == 0 {
			return Literal{Type: signed, Int: int64(n)}, true
		}
		if (unsigned || digits[0] == '0' || bits == 64) && n>>(bits-1) <= 1 {
			return Literal{Type: "unsigned " + signed, Int: int64(n)}, true
		}
	}
	return zeroLiteral, false
}

// convert casts a number.
func (l Literal) convert(to Scalar) Literal {
	info := LinuxAMD64.Scalar(to)
	switch {
	case info.Float && l.Kind == IntLiteral && l.huge():
		l.Float = float64(uint64(l.Int))
	case info.Float && l.Kind == IntLiteral:
		l.Float = float64(l.Int)
	case to == "bool" && (l.Int != 0 || l.Float != 0):
		l.Int = 1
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

// huge reports whether Int holds the bits of an unsigned number that is too large for it.
func (l Literal) huge() bool { return l.Int < 0 && !LinuxAMD64.Scalar(l.Type).Signed }

// commonType applies C's usual arithmetic conversions.
func commonType(a, b Literal) Scalar {
	ranks := []Scalar{"int", "unsigned int", "long", "long long", "unsigned long", "unsigned long long", "float", "double", "long double"}
	rank := func(l Literal) int { return slices.Index(ranks, LinuxAMD64.Scalar(l.Type).Canonical) }
	return ranks[max(rank(a), rank(b), 0)]
}

func (c calculator) apply(op token, a, b Literal) Literal {
	if op.text == "<<" || op.text == ">>" {
		return c.shift(op, a.convert(commonType(a, zeroLiteral)), b)
	}
	typ := commonType(a, b)
	a, b = a.convert(typ), b.convert(typ)
	switch {
	case a.Kind == FloatLiteral && !strings.Contains("+-*/", op.text):
		c.fail(op, badValue, "this operator needs whole numbers").fix("use + - * or / with a fraction")
	case (op.text == "/" || op.text == "%") && b.Int == 0 && b.Float == 0:
		c.fail(op, badValue, "division by zero").fix("correct the divisor")
	case a.Kind == FloatLiteral:
		a.Float = arithmetic(op.text, a.Float, b.Float)
	case a.huge() || b.huge():
		a.Int = int64(integerOperation(op.text, uint64(a.Int), uint64(b.Int)))
	default:
		a.Int = integerOperation(op.text, a.Int, b.Int)
	}
	return a.convert(typ)
}

func (c calculator) shift(op token, a, count Literal) Literal {
	switch bits := int64(8 * LinuxAMD64.Scalar(a.Type).Size); {
	case a.Kind != IntLiteral || count.Kind != IntLiteral || count.Int < 0 || count.Int >= bits:
		c.fail(op, badValue, "C cannot shift this %s that far", a.Type).fix("shift a whole number by less than its width; 1ull has 64 bits")
	case op.text == "<<":
		a.Int <<= count.Int
	case a.huge():
		a.Int = int64(uint64(a.Int) >> count.Int)
	default:
		a.Int >>= count.Int
	}
	return a.convert(a.Type)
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
