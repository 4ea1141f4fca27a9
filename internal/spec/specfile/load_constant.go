package specfile

import (
	"math"
	"slices"
	"strings"

	"abikit/internal/spec"

	"gopkg.in/yaml.v3"
)

// calculator evaluates expressions that may name constants and enumerators.
// Where the generated C keeps those names, user is what holds the expression.
func (a *apiLoader) calculator(s *scanner, user *spec.Item) calculator {
	return calculator{s, func(name token) spec.Literal {
		sym, pos := a.loader.names[name.text], s.at(name)
		isNumber := func(s *symbol) bool { return s.kind == "const" || s.value != nil }
		if sym == nil || !isNumber(sym) {
			fix := `write a number; a constant that holds a string has "text" in place of "value"`
			if name.text == strings.ToUpper(name.text) {
				fix = a.Suggest(name.text, a.visibleNames(a.loader.names, isNumber), fix)
			}
			s.fail(name, badName, "there is no constant named %s", name.text).Advise("%s", fix)
			return zeroLiteral
		}
		earlierSibling := sym.value != nil && sym.progress == finished
		if !a.canSee(name.text, sym, pos) || !earlierSibling && !a.define(a.loader.symbols[sym.decl], pos) {
			s.stop()
			return zeroLiteral
		}
		a.checkAge(user, sym, pos)
		if sym.value != nil {
			return enumLiteral(sym.value)
		}
		value := sym.decl.(*spec.Const).Value
		if value.Kind == spec.TextLiteral {
			s.fail(name, badValue, "%s is text, not a number", name.text).Advise("write a number")
			return zeroLiteral
		}
		return value
	}}
}

func enumLiteral(v *spec.EnumValue) spec.Literal {
	if v.Value < math.MinInt32 || v.Value > math.MaxInt32 {
		return spec.Literal{Type: "long", Int: v.Value}
	}
	return spec.Literal{Type: "int", Int: v.Value}
}

func (a *apiLoader) defineConst(c *spec.Const, e entry) {
	c.Value = zeroLiteral
	switch {
	case e.has("text") && e.has("value"):
		a.Errorf(e.at("text"), badValue, "%s has both a value and a text", c.Name).Advise("keep value for a number, or text for a string")
	case e.has("text"):
		text, _ := a.scalar(e.get("text"), "text")
		c.Value = spec.Literal{Kind: spec.TextLiteral, Text: text}
	case e.need("value", "a number, or text: a string"):
		calculator := a.calculator(a.scan(e.get("value"), "value"), &c.Item)
		tokens := calculator.rest
		c.Value = calculator.whole()
		a.include(c.Value.Type)
		if slices.ContainsFunc(tokens, measures) {
			for _, t := range tokens {
				a.include(spec.Scalar(t.Text))
			}
		}
		if math.IsInf(c.Value.Float, 0) || math.IsNaN(c.Value.Float) {
			a.Errorf(e.at("value"), badValue, "%s is too large for a %s", c.Name, c.Value.Type).Advise("write a smaller number")
		}
	}
}

func (a *apiLoader) wholeNumber(n *yaml.Node, what string) (value spec.Literal, ok bool) {
	c := a.calculator(a.scan(n, what), nil)
	value = c.whole()
	if value.Kind == spec.FloatLiteral {
		if value.Float != float64(int64(value.Float)) {
			c.fail(token{}, badValue, "%s must be a whole number", what).Advise("leave out the fraction")
		}
		value = spec.LinuxAMD64.Convert(value, "long")
	}
	return value, !c.failed
}

func (a *apiLoader) defineEnum(enum *spec.Enum, e entry) {
	allRead := e.has("values") && len(e.list("values")) == len(enum.Values)
	if allRead && !slices.ContainsFunc(enum.Values, func(v *spec.EnumValue) bool { return v.Since == enum.Since }) {
		a.Errorf(enum.Pos, badValue, "enum %s has no value in %s, which C does not allow", enum.Name, enum.Since).Advise("give it a value, or correct its since")
	}
	var next, count int64
	for _, v := range enum.Values {
		sym := a.loader.values[v]
		switch n := sym.entry.get("value"); {
		case n != nil:
			value, _ := a.wholeNumber(n, "value")
			v.Value = value.Int
		case v.Role == spec.CountValue:
			v.Value = count
		case v.Role == spec.WidthValue:
			v.Value = math.MaxInt32
		default:
			v.Value = next
		}
		if v.Role == spec.UsableValue {
			next, count = v.Value+1, max(count, v.Value+1)
		}
		sym.progress = finished
	}
	for _, v := range enum.Values {
		if v.Role == spec.CountValue && !a.loader.values[v].entry.has("value") {
			v.Value = count // usable values may follow it
		} else if v.Role == spec.CountValue && v.Value != count {
			a.Errorf(v.Pos, badValue, "%s counts the values of %s, so it must be %d, not %d", v.Name, enum.Name, count, v.Value).
				Advise("leave its value out, so that it moves by itself")
		}
	}
	if n := e.get("outcomes"); n != nil {
		enum.Outcomes = a.outcomes(enum, a.source.entry(n, outcomesShape))
	}
}

func (a *apiLoader) outcomes(enum *spec.Enum, e entry) *spec.Outcomes {
	o := new(spec.Outcomes)
	e.need("ok", "the value for success")
	e.need("refused", "the value for a bad argument")
	for i, v := range outcomeValues(o) {
		key := outcomesShape.keys[i]
		if n := e.get(key); n != nil {
			*v = a.enumerator(enum, n)
		}
		if i > 0 && *v != nil && o.OK != nil && (*v).Value == o.OK.Value {
			a.Errorf(e.at(key), badValue, "%s cannot mean both ok and %s", (*v).Name, key).Advise("name a value that means failure")
		}
	}
	if o.OK == nil || o.Refused == nil {
		return nil
	}
	return o
}

// enumerator resolves the name of a usable value of enum or, if that is nil, of any enum.
func (a *apiLoader) enumerator(enum *spec.Enum, n *yaml.Node) *spec.EnumValue {
	name, ok := a.scalar(n, "an enumerator")
	fits := func(s *symbol) bool {
		return s != nil && s.value != nil && s.value.Role == spec.UsableValue && (enum == nil || s.decl == enum)
	}
	if sym := a.loader.names[name]; fits(sym) {
		return sym.value
	}
	if owner := "any enum"; ok {
		if enum != nil {
			owner = enum.Name
		}
		a.Errorf(a.pos(n), badName, "%q is not a usable value of %s", name, owner).
			Advise("%s", a.Suggest(name, a.visibleNames(a.loader.names, fits), "name one of its values"))
	}
	return nil
}
