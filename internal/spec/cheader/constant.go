package cheader

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/csystem"
	"abikit/internal/spec"
	"abikit/internal/spec/cexpr"
)

// number is the value of an enumerator or a static constant.
type number struct {
	spec.Literal
	assumed bool // it rests on an assumed size or value
}

func enumerator(value int64, assumed bool) number {
	n := number{spec.Literal{Type: "long long", Int: value}, assumed}
	if value == int64(int32(value)) {
		n.Type = "int"
	} else if value > 0 && value <= math.MaxUint32 {
		n.Type = "unsigned int"
	}
	return n
}

// evaluate works an expression out. Unless it is nil, unknown answers for a name
// that nothing declares or whose value was assumed.
func (c *converter) evaluate(expression []clex.Token, unknown func(name string) spec.Literal) (_ spec.Literal, ok bool) {
	if len(expression) == 1 {
		if value, ok := cexpr.SmallInt(expression[0].Text); ok { // as most are
			return value, true
		}
	}
	if clex.TextAt(expression, 1) == "->" && expression[0].Kind == clex.Ident { // it reads an object
		return spec.Literal{}, false
	}
	type result struct {
		spec.Literal
		ok bool
	}
	on := func(target *spec.Target) result {
		name := func(name string) (spec.Literal, bool) {
			n, declared := c.numbers[name]
			if !declared {
				n.Literal, declared = csystem.Constant(target, name)
			}
			if known := declared && !n.assumed; known || unknown == nil {
				return n.Literal, known
			}
			return unknown(name), true
		}
		value, err := cexpr.Evaluator{Layout: c.layouts[target], Name: name, Type: c.typeInExpression}.Evaluate(expression)
		return result{value, err == nil && value.Type != "long double" && !math.IsNaN(value.Float) && !math.IsInf(value.Float, 0)}
	}
	r := on(c.targets[0])
	if !slices.ContainsFunc(c.targets[1:], func(target *spec.Target) bool { return on(target) != r }) {
		return r.Literal, r.ok
	}
	// A number that needs 64 bits is a long on Linux and a long long on Windows. One name for both spares a model.
	r = agreed(c, func(target *spec.Target) result {
		r := on(target)
		for _, wide := range []spec.Scalar{"int64_t", "uint64_t"} {
			if c.mode == assuming && r.Type == target.Scalar(wide).Canonical {
				r.Type = wide
			}
		}
		return r
	})
	return r.Literal, r.ok
}

// constant evaluates an expression whose value is known for certain.
func (c *converter) constant(expression []clex.Token) (spec.Literal, bool) {
	before := c.assumptions
	value, ok := c.evaluate(expression, nil)
	return value, ok && c.assumptions == before && !c.measuresAssumed(expression)
}

// integer evaluates an array's length or an enumerator's value.
func (c *converter) integer(expression []clex.Token) (n int64, assumed, ok bool) {
	before := c.assumptions
	value, ok := c.evaluate(expression, nil)
	if !ok && !c.inParameter {
		name := c.unknownIn(expression)
		if name != "" && c.mode == assuming {
			return c.assumeValue(expression), true, true
		} else if name != "" {
			c.decl.cannot("it uses " + name + ", which is not defined")
		}
	}
	if c.measuresAssumed(expression) {
		c.assumptions++
	}
	return value.Int, c.assumptions > before, ok && value.Kind == spec.IntLiteral
}

// assumeValue stands in for an expression that uses unknown names. Equal sums
// and products get equal numbers. Any other operator could hide a change behind
// the numbers that were picked, so then only the same text does.
func (c *converter) assumeValue(expression []clex.Token) int64 {
	const limit = 1 << 14
	c.assumptions++
	if c.isPolynomial(expression) {
		value, ok := c.evaluate(expression, func(name string) spec.Literal {
			if n, declared := c.numbers[name]; declared {
				return n.Literal
			}
			return spec.Literal{Type: "int", Int: int64(c.assume(name, limit))}
		})
		if ok && value.Kind == spec.IntLiteral {
			return value.Int
		}
	}
	for clex.TextAt(expression, 0) == "(" && clex.Closing(expression, 0) == len(expression)-1 {
		expression = expression[1 : len(expression)-1]
	}
	value := c.assume(formatLine(expression), limit)
	for i, t := range expression { // it follows what it is made of
		part := int(c.numbers[t.Text].Int)
		if typ := c.typeAt(expression, i); typ != nil {
			part = agreed(c, func(target *spec.Target) int { return c.layouts[target].Of(c.sized(typ)).Size })
		}
		if part != 0 {
			value += c.hash(fmt.Sprint(i, " ", part), limit)
		}
	}
	return int64(value)
}

// isPolynomial reports whether an expression only adds and multiplies, and measures no unknown name.
func (c *converter) isPolynomial(expression []clex.Token) bool {
	for i, t := range expression {
		if t.Kind == clex.Punct && !strings.Contains("+ - * ( )", t.Text) {
			return false
		}
		if operatorWords[t.Text] && c.unknownIn(expression[i:max(clex.Closing(expression, i)+1, min(i+2, len(expression)))]) != "" {
			return false
		}
	}
	return true
}

// unknownIn returns a name in an expression that has no certain meaning, or "".
func (c *converter) unknownIn(expression []clex.Token) string {
	for i, t := range expression {
		word, before := t.Text, clex.TextAt(expression, i-1)
		if t.Kind != clex.Ident || isTagKeyword(before) || before == "->" || before == "." || isTypeWord(word) || isQualifier(word) || operatorWords[word] || word == "static_cast" {
			continue
		}
		n, declared := c.numbers[word]
		if !declared {
			declared = agreed(c, func(target *spec.Target) bool {
				_, ok := csystem.Constant(target, word)
				return ok
			})
		}
		if n.assumed || !declared && c.typeNamed(word) == nil {
			return word
		}
	}
	return ""
}

var operatorWords = set("sizeof _Alignof")

// measuresAssumed reports whether an expression may measure a struct with a part whose size was assumed.
func (c *converter) measuresAssumed(expression []clex.Token) bool {
	for i := 0; i < len(expression) && c.assumed != nil; i++ {
		if c.isAssumedSize(c.typeAt(expression, i)) {
			return true
		}
	}
	return false
}

// typeAt returns the project's type whose typedef name or tag is expression[i], or nil.
func (c *converter) typeAt(expression []clex.Token, i int) *spec.Type {
	if expression[i].Kind != clex.Ident {
		return nil
	}
	if tag := c.tags[expression[i].Text]; tag != nil && isTagKeyword(clex.TextAt(expression, i-1)) {
		return &spec.Type{Kind: spec.Named, Decl: tag}
	}
	return c.types[expression[i].Text]
}

// typeInExpression reads the name of a type in a cast, a sizeof or an offsetof.
func (c *converter) typeInExpression(name []clex.Token) *spec.Type {
	first, last := name[0].Text, len(name)-1
	var t *spec.Type
	switch _, isNumber := c.numbers[first]; {
	case isNumber:
	case last == 0:
		t = c.typeNamed(first)
	case last == 1 && isTagKeyword(first):
		t = c.typeAt(name, 1)
		if t == nil {
			t = &spec.Type{Kind: spec.Named, Decl: &spec.Struct{Item: spec.Item{Name: name[1].Text}, Naming: spec.TagOnly, Union: first == "union", Opaque: true}}
		}
	case name[last].Kind == clex.Punct && !slices.ContainsFunc(name, func(t clex.Token) bool { return t.Text == "enum" }):
		t = c.abstractType(name)
	}
	if t == nil {
		return nil
	}
	return c.sized(t)
}

// abstractType parses a type with a declarator or a body, apart from the current declaration.
func (c *converter) abstractType(name []clex.Token) *spec.Type {
	const maxDepth = 4 // each level is parsed once for each target
	if c.abstractDepth == maxDepth || len(name) > 1000 {
		return nil
	}
	outer := c.cursor
	c.cursor = cursor{decl: &declaration{index: outer.decl.index, source: name, tokens: name, pack: outer.decl.pack}}
	c.abstractDepth++
	defer func() { c.cursor, c.abstractDepth = outer, c.abstractDepth-1 }()
	if !c.startsType(0) {
		return nil
	}
	if _, t := c.declarator(c.baseType(), mayLackName); c.atEnd() && c.decl.problem == "" {
		return t
	}
	return nil
}
