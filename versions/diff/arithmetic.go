package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"abikit/spec"
)

// differingCall evaluates two macros that do integer arithmetic, such as those
// that pack a version, on the same arguments. It describes a call whose result
// differs, if it finds one; known is false if either macro is anything else.
func differingCall(name string, a definition, oldScope *scope, b definition, newScope *scope) (example string, known bool) {
	if !a.macro || !b.macro || a.params != b.params || a.params < 1 {
		return "", false
	}
	for _, args := range sampleArguments(a.params) {
		before, oldOK := evaluate(a.body, args, oldScope)
		after, newOK := evaluate(b.body, args, newScope)
		if !oldOK || !newOK {
			return "", false
		}
		if before == after {
			continue
		}
		if uint32(before) == uint32(after) {
			return "", false // that depends on the types of the arguments
		}
		call := strings.ReplaceAll(strings.Trim(fmt.Sprint(args), "[]"), " ", ", ")
		return fmt.Sprintf("%s(%s) went from %d to %d", name, call, before, after), true
	}
	return "", true
}

// sampleArguments yields small numbers that tell the parameters apart and,
// for a macro that takes a number apart, each bit on its own.
func sampleArguments(n int) (samples [][]int64) {
	for _, base := range []int64{1, 0, 2, 5, 12, 27} {
		args := make([]int64, n)
		for i := range args {
			args[i] = base + int64(i)
		}
		samples = append(samples, args)
	}
	for bit := 0; n == 1 && bit < 31; bit++ {
		samples = append(samples, []int64{1 << bit}, []int64{1<<bit - 1})
	}
	return samples
}

// evaluator works out a C expression over integers, in 64 bits.
type evaluator struct {
	tokens []string
	args   []int64
	scope  *scope
	depth  int
	failed bool
}

func evaluate(tokens []string, args []int64, s *scope) (result int64, ok bool) {
	e := &evaluator{tokens: tokens, args: args, scope: s}
	result = e.binary(0)
	return result, !e.failed && len(e.tokens) == 0
}

func (e *evaluator) next() string {
	if len(e.tokens) == 0 {
		e.failed = true
		return "0"
	}
	token := e.tokens[0]
	e.tokens = e.tokens[1:]
	return token
}

// precedence lists the binary operators, the loosest first.
var precedence = [][]string{{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}}

func (e *evaluator) binary(level int) int64 {
	if level == len(precedence) {
		return e.operand()
	}
	x := e.binary(level + 1)
	for len(e.tokens) > 0 && slices.Contains(precedence[level], e.tokens[0]) {
		op := e.next()
		x = e.apply(op, x, e.binary(level+1))
	}
	return x
}

func (e *evaluator) apply(op string, x, y int64) int64 {
	switch op {
	case "|":
		return x | y
	case "^":
		return x ^ y
	case "&":
		return x & y
	case "<<":
		return x << uint64(y)
	case ">>":
		return x >> uint64(y)
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	}
	if y == 0 {
		e.failed = true
		return 0
	} else if op == "/" {
		return x / y
	}
	return x % y
}

func (e *evaluator) operand() int64 {
	const maxDepth = 200
	e.depth++
	defer func() { e.depth-- }()
	token := e.next()
	if v := e.scope.values[token]; v != nil && v.Kind == spec.IntLiteral {
		return v.Int
	}
	switch {
	case e.failed || e.depth > maxDepth:
	case token == "-":
		return -e.operand()
	case token == "~":
		return ^e.operand()
	case token == "(":
		if cast, ok := e.cast(); ok {
			unused := 64 - 8*cast.Size
			if cast.Signed {
				return e.operand() << unused >> unused
			}
			return int64(uint64(e.operand()) << unused >> unused)
		}
		if x := e.binary(0); e.next() == ")" {
			return x
		}
	case token[0] == '@':
		if n, err := strconv.Atoi(token[1:]); err == nil {
			return e.args[n]
		}
	default:
		if n, err := strconv.ParseUint(strings.TrimRight(token, "uUlL"), 0, 64); err == nil {
			return int64(n)
		}
	}
	e.failed = true
	return 0
}

// cast consumes the rest of a cast to an integer type, if that is what follows.
func (e *evaluator) cast() (spec.ScalarInfo, bool) {
	const longestName = 3 // unsigned long long
	end := slices.Index(e.tokens[:min(len(e.tokens), longestName+1)], ")")
	name := strings.Join(e.tokens[:max(end, 0)], " ")
	t := &spec.Type{Kind: spec.Basic, Scalar: spec.Scalar(name)}
	if d := e.scope.typedefs[name]; d != nil {
		t = typeOf(d)
	} else if name == "unsigned" {
		t.Scalar = "unsigned int"
	}
	info, ok := e.scope.layout.Target.Number(t)
	if ok = ok && info.Integer() && info.Size <= 8; ok {
		e.tokens = e.tokens[end+1:]
	}
	return info, ok
}
