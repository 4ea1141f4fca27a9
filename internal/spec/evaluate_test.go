package spec_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"abikit/internal/clex"
	"abikit/internal/spec"
	"abikit/internal/spec/cexpr"
)

func evaluator(target *spec.Target) cexpr.Evaluator {
	member := func(name string, typ *spec.Type) *spec.Field {
		return &spec.Field{Item: spec.Item{Name: name}, Value: spec.Value{Type: typ}}
	}
	long := &spec.Type{Kind: spec.Basic, Scalar: "long"}
	pair := &spec.Struct{Fields: []*spec.Field{member("a", long), member("b", &spec.Type{Kind: spec.Array, Elem: long, Len: 3})}}
	return cexpr.Evaluator{Layout: spec.NewLayout(target), Type: func(name []clex.Token) *spec.Type {
		if clex.Spell(name) != "struct pair" {
			return nil
		}
		return &spec.Type{Kind: spec.Named, Decl: pair}
	}}
}

var integerOperands = strings.Fields(`0 1 2 7 31 33 017 0b11 1u 3l 5ul 2ll 9ull 0x7fffffff 0x80000000 2147483648 0xffffffffffffffff`)

func randomExpression(r *rand.Rand, depth int, operands, prefixes []string) string {
	pick := func(words []string) string { return words[r.IntN(len(words))] }
	part := func() string { return randomExpression(r, depth-1, operands, prefixes) }
	switch choice := r.IntN(8); {
	case depth == 0:
		return pick(operands)
	case choice == 0:
		return "(" + part() + " ? " + part() + " : " + part() + ")"
	case choice <= 2:
		return pick(prefixes) + "(" + part() + ")"
	}
	return part() + " " + pick(strings.Fields("|| && | ^ & == != < > <= >= << >> + - * / %")) + " " + part()
}

func TestEvaluatorAgreesWithCompilers(t *testing.T) {
	operands := append([]string{
		"'a'", `'\377'`, `'\x41'`, "'RIFF'", "L'x'", "u'é'", "(int)2.5e1", "(1.5f > 1)", `sizeof("a\n" "\u00e9")`, "sizeof(long double)", "_Alignof(struct pair)", "sizeof(char const *)",
		"offsetof(struct pair, b[2])", "(size_t)&((struct pair *)0)->b", "sizeof(((struct pair *)0)->b)", "sizeof 1l",
	}, integerOperands...)
	prefixes := []string{"-", "~", "!", "+", "(char)", "(unsigned short)", "(long)", "(unsigned long)", "(_Bool)", "(uint64_t)", "sizeof"}
	eachTarget(t, func(t *testing.T, target *spec.Target) {
		r, checked := rand.New(rand.NewPCG(1, 2)), 0
		var c strings.Builder
		c.WriteString("struct pair { long a, b[3]; };\n#define FOLD(x) (__builtin_constant_p(x) ? (x) : (x))\n")
		for range 20 * *seeds {
			e := evaluator(target)
			text := randomExpression(r, r.IntN(4), operands, prefixes)
			if v, err := e.Evaluate(clex.Tokens(text)); err == nil {
				fmt.Fprintf(&c, "CHECK(FOLD(%s) == (%s)%#xull && _Generic((%[1]s), %[2]s: 1))\n", text, target.Scalar(v.Type).Canonical, uint64(v.Int))
				checked++
			}
			e.Directive = true
			text = randomExpression(r, r.IntN(4), integerOperands, prefixes[:4])
			if v, err := e.Evaluate(clex.Tokens(text)); err == nil {
				fmt.Fprintf(&c, "#if (%s) != %#x\n#error %[1]s\n#endif\n", text, uint64(v.Int))
			}
		}
		if checked < 10**seeds {
			t.Errorf("only %d expressions have a value", checked)
		}
		compile(t, target, c.String())
	})
}

func TestWhatIsNoConstant(t *testing.T) {
	for _, text := range []string{
		"", "1 +", "(1", "1 2", "x", "1 / 0", "1 << 32", "1.5 % 2", "(void *)1", `"a" + 1`, `L"wide"`, "''", `'\q'`, "1_000", "08", "1uu",
		"sizeof(void)", "(__int128)1", "((struct pair *)0)->a", "offsetof(struct pair, c)", "1 ? 2", strings.Repeat("-", 500) + "1", strings.Repeat("1?", 500) + "1",
	} {
		if v, err := evaluator(spec.LinuxAMD64).Evaluate(clex.Tokens(text)); err == nil {
			t.Errorf("%.40s is %+v", text, v)
		}
	}
}

func FuzzEvaluate(f *testing.F) {
	f.Add(`(unsigned char)-1 ? sizeof(((struct pair *)0)->b[1]) << 'a' % 3 : offsetof(struct pair, b) / 0x1p2f + L'\u00e9' + !"s"`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, target := range spec.AllTargets {
			e := evaluator(target)
			e.Directive = target == spec.LinuxARM64
			if v, err := e.Evaluate(clex.Tokens(text)); err == nil && v.Kind != spec.TextLiteral && !v.Type.Known() {
				t.Errorf("the result has no type: %+v", v)
			}
		}
	})
}
