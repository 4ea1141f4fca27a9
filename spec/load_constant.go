package spec

import (
	"math"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// calculator evaluates expressions that may name constants and enumerators.
// Where the generated C keeps those names, user is what holds the expression.
func (a *apiLoader) calculator(s *scanner, user *Item) calculator {
	return calculator{s, func(name token) Literal {
		sym, pos := a.loader.names[name.text], s.at(name)
		isNumber := func(s *symbol) bool { return s.kind == "const" || s.value != nil }
		if sym == nil || !isNumber(sym) {
			fix := `write a number; a constant that holds a string has "text" in place of "value"`
			if name.text == strings.ToUpper(name.text) {
				fix = a.suggest(name.text, a.visibleNames(a.loader.names, isNumber), fix)
			}
			s.fail(name, badName, "there is no constant named %s", name.text).fix("%s", fix)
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
		value := sym.decl.(*Const).Value
		if value.Kind == TextLiteral {
			s.fail(name, badValue, "%s is text, not a number", name.text).fix("write a number")
			return zeroLiteral
		}
		return value
	}}
}

func enumLiteral(v *EnumValue) Literal {
	if v.Value < math.MinInt32 || v.Value > math.MaxInt32 {
		return Literal{Type: "long", Int: v.Value}
	}
	return Literal{Type: "int", Int: v.Value}
}

func (a *apiLoader) defineConst(c *Const, e entry) {
	c.Value = zeroLiteral
	switch {
	case e.has("text") && e.has("value"):
		a.errorf(e.at("text"), badValue, "%s has both a value and a text", c.Name).fix("keep value for a number, or text for a string")
	case e.has("text"):
		text, _ := a.scalar(e.get("text"), "text")
		c.Value = Literal{Kind: TextLiteral, Text: text}
	case e.need("value", "a number, or text: a string"):
		calculator := a.calculator(a.scan(e.get("value"), "value"), &c.Item)
		tokens := calculator.rest
		c.Value = calculator.whole()
		a.include(c.Value.Type)
		if slices.ContainsFunc(tokens, measures) {
			for _, t := range tokens {
				a.include(Scalar(t.Text))
			}
		}
		if math.IsInf(c.Value.Float, 0) || math.IsNaN(c.Value.Float) {
			a.errorf(e.at("value"), badValue, "%s is too large for a %s", c.Name, c.Value.Type).fix("write a smaller number")
		}
	}
}

func (a *apiLoader) wholeNumber(n *yaml.Node, what string) (value Literal, ok bool) {
	c := a.calculator(a.scan(n, what), nil)
	value = c.whole()
	if value.Kind == FloatLiteral {
		if value.Float != float64(int64(value.Float)) {
			c.fail(token{}, badValue, "%s must be a whole number", what).fix("leave out the fraction")
		}
		value = LinuxAMD64.convert(value, "long")
	}
	return value, !c.failed
}

func (a *apiLoader) defineEnum(enum *Enum, e entry) {
	allRead := e.has("values") && len(e.list("values")) == len(enum.Values)
	if allRead && !slices.ContainsFunc(enum.Values, func(v *EnumValue) bool { return v.Since == enum.Since }) {
		a.errorf(enum.Pos, badValue, "enum %s has no value in %s, which C does not allow", enum.Name, enum.Since).fix("give it a value, or correct its since")
	}
	var next, count int64
	for _, v := range enum.Values {
		sym := a.loader.values[v]
		switch n := sym.entry.get("value"); {
		case n != nil:
			value, _ := a.wholeNumber(n, "value")
			v.Value = value.Int
		case v.Role == CountValue:
			v.Value = count
		case v.Role == WidthValue:
			v.Value = math.MaxInt32
		default:
			v.Value = next
		}
		if v.Role == UsableValue {
			next, count = v.Value+1, max(count, v.Value+1)
		}
		sym.progress = finished
	}
	for _, v := range enum.Values {
		if v.Role == CountValue && !a.loader.values[v].entry.has("value") {
			v.Value = count // values may follow it
		} else if v.Role == CountValue && v.Value != count {
			a.errorf(v.Pos, badValue, "%s counts the values of %s, so it must be %d, not %d", v.Name, enum.Name, count, v.Value).
				fix("leave its value out, so that it moves by itself")
		}
	}
	if n := e.get("outcomes"); n != nil {
		enum.Outcomes = a.outcomes(enum, a.source.entry(n, outcomesShape))
	}
}

func (a *apiLoader) outcomes(enum *Enum, e entry) *Outcomes {
	o := new(Outcomes)
	e.need("ok", "the value for success")
	e.need("refused", "the value for a bad argument")
	for i, v := range o.values() {
		key := outcomesShape.keys[i]
		if n := e.get(key); n != nil {
			*v = a.enumerator(enum, n)
		}
		if i > 0 && *v != nil && o.OK != nil && (*v).Value == o.OK.Value {
			a.errorf(e.at(key), badValue, "%s cannot mean both ok and %s", (*v).Name, key).fix("name a value that means failure")
		}
	}
	if o.OK == nil || o.Refused == nil {
		return nil
	}
	return o
}

// enumerator resolves the name of a usable value of enum or, if that is nil, of any enum.
func (a *apiLoader) enumerator(enum *Enum, n *yaml.Node) *EnumValue {
	name, ok := a.scalar(n, "an enumerator")
	fits := func(s *symbol) bool {
		return s != nil && s.value != nil && s.value.Role == UsableValue && (enum == nil || s.decl == enum)
	}
	if sym := a.loader.names[name]; fits(sym) {
		return sym.value
	}
	if owner := "any enum"; ok {
		if enum != nil {
			owner = enum.Name
		}
		a.errorf(a.pos(n), badName, "%q is not a usable value of %s", name, owner).
			fix("%s", a.suggest(name, a.visibleNames(a.loader.names, fits), "name one of its values"))
	}
	return nil
}
