package cheader

import (
	"slices"
	"strconv"
	"strings"

	"abikit/spec"
	"abikit/spec/cheader/internal/cpp"

	"modernc.org/cc/v4"
)

// addProbe has cc evaluate tokens, if they may be a constant expression.
func (p *program) addProbe(tokens []cpp.Token) {
	if p.mayBeConstant(tokens) {
		p.probe(tokens)
	}
}

// maxProbeTokens bounds the depth to which cc recurses.
const maxProbeTokens = 10_000

// probe has cc evaluate tokens, unless they need no help.
func (p *program) probe(tokens []cpp.Token) {
	if _, simple := simpleLiteral(tokens); simple || len(tokens) > maxProbeTokens {
		return
	}
	text := probeText(tokens)
	if p.probes[text] != 0 || strings.Contains(text, "__builtin_choose_expr") { // on which cc may write to standard error
		return
	}
	p.probes[text] = len(p.probes) + 1
	for _, t := range tokens {
		if t.Kind != cpp.Ident {
			continue
		}
		if p.probed = append(p.probed, t.Text); !typeKeywords[t.Text] && spec.Scalar(t.Text).Known() {
			p.declareType(t, 0)
		}
	}
}

func isName(tokens []cpp.Token) bool { return len(tokens) == 1 && tokens[0].Kind == cpp.Ident }

// needed returns the declarations that the probes refer to, however indirectly.
func (p *program) needed() []*declaration {
	declaring := map[string][]*declaration{}
	for _, d := range p.decls {
		for _, name := range d.names {
			declaring[name.Text] = append(declaring[name.Text], d)
		}
		for _, tag := range d.tags {
			declaring[tag.Text] = append(declaring[tag.Text], d)
		}
	}
	var needed []*declaration
	seen := map[*declaration]bool{}
	need := func(name string) {
		for _, d := range append(declaring[name], p.enumerators[name]) {
			if d != nil && !seen[d] {
				seen[d], needed = true, append(needed, d)
			}
		}
		delete(declaring, name)
	}
	for _, name := range p.probed {
		need(name)
	}
	for i := 0; i < len(needed); i++ {
		for _, t := range needed[i].source {
			if t.Kind == cpp.Ident {
				need(t.Text)
			}
		}
	}
	slices.SortFunc(needed, func(a, b *declaration) int { return a.index - b.index })
	return needed
}

var neverInConstants = set("; { = , # ## __FILE__ __LINE__ __DATE__ __TIME__ __COUNTER__ _Pragma")

// mayBeConstant spares cc most macros that are not, since it is slow to fail.
func (p *program) mayBeConstant(tokens []cpp.Token) bool {
	depth := 0
	for i, t := range tokens {
		switch {
		case neverInConstants[t.Text] || isMangled(t) || depth < 0 || depth > cpp.MaxNesting:
			return false
		case t.Text == "(" && p.enumerators[textAt(tokens, i-1)] != nil: // a call
			return false
		case t.Text == "(":
			depth++
		case t.Text == ")":
			depth--
		}
	}
	return len(tokens) > 0 && p.undefinedIn(tokens) == ""
}

// undefinedIn returns a name in an expression that is no type, member or enumerator, or "".
func (p *program) undefinedIn(tokens []cpp.Token) string {
	for i, t := range tokens {
		switch word, before := t.Text, textAt(tokens, i-1); {
		case t.Kind != cpp.Ident || tagKeywords[before] || before == "->" || before == ".":
		case p.enumerators[word] == nil && !p.typedefs[word] && !isTypeWord(word) && !qualifiers[word] && word != "sizeof" && word != "_Alignof":
			return word
		}
	}
	return ""
}

// simpleLiteral evaluates what most macros are: arithmetic on ints, or a string
// without escapes.
func simpleLiteral(tokens []cpp.Token) (spec.Literal, bool) {
	if text := textAt(tokens, 0); len(tokens) == 1 && tokens[0].Kind == cpp.String && text[0] == '"' && !strings.Contains(text, `\`) {
		return spec.Literal{Kind: spec.TextLiteral, Text: text[1 : len(text)-1]}, true
	}
	n, ok := cpp.Int(tokens)
	return spec.Literal{Int: n, Type: "int"}, ok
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
	probe := p.probes[probeText(tokens)]
	if probe == 0 {
		return spec.Literal{}, false
	}
	m := p.ast.Macros[probeName(probe)]
	if m == nil {
		return spec.Literal{}, false
	}
	scalar, isNumber := ccScalars[m.Type().Kind()]
	switch v := m.Value().(type) {
	case cc.StringValue:
		return spec.Literal{Kind: spec.TextLiteral, Text: strings.TrimSuffix(string(v), "\x00")}, true
	case cc.Float64Value:
		return spec.Literal{Kind: spec.FloatLiteral, Float: float64(v), Type: scalar}, isNumber
	case cc.Int64Value:
		return spec.Literal{Int: int64(v), Type: scalar}, isNumber
	case cc.UInt64Value:
		return spec.Literal{Int: int64(v), Type: scalar}, isNumber
	}
	return spec.Literal{}, false
}
