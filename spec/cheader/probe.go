package cheader

import (
	"strconv"
	"strings"

	"abikit/spec"
	"abikit/spec/cheader/internal/cpp"

	"modernc.org/cc/v4"
)

// addProbe has cc evaluate tokens, if they may be a constant expression.
func (p *program) addProbe(tokens []cpp.Token) {
	if _, simple := simpleLiteral(tokens); simple || !p.mayBeConstant(tokens) {
		return
	}
	if text := probeText(tokens); p.probes[text] == 0 {
		p.probes[text] = len(p.probes) + 1
		p.noteNames(tokens)
	}
}

var neverInConstants = set("; { = , # ## __FILE__ __LINE__ __DATE__ __TIME__ __COUNTER__ _Pragma")

// mayBeConstant spares cc most macros that are not, since it is slow to fail.
func (p *program) mayBeConstant(tokens []cpp.Token) bool {
	depth := 0
	for i, t := range tokens {
		switch word, before := t.Text, textAt(tokens, i-1); {
		case neverInConstants[word] || isMangled(t) || depth > cpp.MaxNesting:
			return false
		case word == "(" && p.names[before] && !p.typedefs[before] && before != "sizeof" && before != "_Alignof":
			return false // a call
		case word == "(":
			depth++
		case word == ")":
			depth--
		case t.Kind != cpp.Ident || tagKeywords[before] || before == "->" || before == ".":
		case !p.names[word] && !p.typedefs[word] && !isTypeWord(word) && !qualifiers[word] && word != "sizeof" && word != "_Alignof":
			return false
		}
	}
	return len(tokens) > 0
}

// simpleLiteral evaluates what most macros are: an int, or a string without escapes.
func simpleLiteral(tokens []cpp.Token) (spec.Literal, bool) {
	if len(tokens) != 1 {
		return spec.Literal{}, false
	}
	text := tokens[0].Text
	if tokens[0].Kind == cpp.String && text[0] == '"' && !strings.Contains(text, `\`) {
		return spec.Literal{Kind: spec.TextLiteral, Text: text[1 : len(text)-1]}, true
	}
	if tokens[0].Kind != cpp.Number || strings.ContainsAny(text, "_oO") { // Go's syntax, not C's
		return spec.Literal{}, false
	}
	n, err := strconv.ParseInt(text, 0, 32)
	return spec.Literal{Int: n, Type: "int"}, err == nil
}

// forCC spells a token for cc, which does not evaluate codes such as 'RIFF'.
func forCC(t cpp.Token) string {
	if t.Kind != cpp.Char || t.Text[0] != '\'' || len(t.Text) < len("'ab'") || len(t.Text) > len("'abcd'") || strings.Contains(t.Text, `\`) {
		return t.Text
	}
	var code int32
	for _, c := range []byte(t.Text[1 : len(t.Text)-1]) {
		code = code<<8 | int32(c)
	}
	return "(" + strconv.Itoa(int(code)) + ")"
}

func probeName(n int) string { return "__probe" + strconv.Itoa(n) }

func probeText(tokens []cpp.Token) string {
	if len(tokens) == 1 {
		return forCC(tokens[0])
	}
	words := make([]string, len(tokens))
	for i, t := range tokens {
		words[i] = forCC(t)
	}
	return strings.Join(words, " ")
}

var ccScalars = map[cc.Kind]spec.Scalar{
	cc.Bool: "bool", cc.Char: "char", cc.SChar: "signed char", cc.UChar: "unsigned char",
	cc.Short: "short", cc.UShort: "unsigned short", cc.Int: "int", cc.UInt: "unsigned int", cc.Enum: "int",
	cc.Long: "long", cc.ULong: "unsigned long", cc.LongLong: "long long", cc.ULongLong: "unsigned long long",
	cc.Float: "float", cc.Double: "double",
}

// evaluate returns the value of tokens that were given to addProbe.
func (p *program) evaluate(tokens []cpp.Token) (spec.Literal, bool) {
	if value, ok := simpleLiteral(tokens); ok {
		return value, true
	}
	m := p.ast.Macros[probeName(p.probes[probeText(tokens)])]
	if m == nil {
		return spec.Literal{}, false
	}
	scalar, isNumber := ccScalars[m.Type().Kind()]
	switch v := m.Value().(type) {
	case cc.StringValue:
		return spec.Literal{Kind: spec.TextLiteral, Text: strings.TrimSuffix(string(v), "\x00")}, true
	case cc.Float64Value:
		return spec.Literal{Kind: spec.FloatLiteral, Float: float64(v), Type: scalar}, isNumber
	}
	n, isInteger := integer(m.Value())
	return spec.Literal{Int: n, Type: scalar}, isNumber && isInteger
}

func integer(v cc.Value) (int64, bool) {
	switch v := v.(type) {
	case cc.Int64Value:
		return int64(v), true
	case cc.UInt64Value:
		return int64(v), true
	}
	return 0, false
}
