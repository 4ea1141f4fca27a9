package cheader

import (
	"strings"

	"abikit/spec"
	"abikit/spec/cheader/internal/cpp"
)

func (c *converter) convertDirectives() {
	seen := map[string]bool{}
	for _, gap := range c.unit.Gaps {
		name := printable(gap.Directive)
		if !seen[name] {
			seen[name] = true
			item := spec.Item{Name: name, Pos: c.files.Pos(gap.At)}
			u := &spec.Unsupported{Item: item, Reason: gap.Reason}
			if strings.HasPrefix(name, "#include") || strings.HasPrefix(name, "#pragma") {
				u.Tokens = name
			}
			c.placeAt(u, gap.Index)
		}
	}
	for _, m := range c.unit.Macros {
		last := m.Name
		if len(m.Body) > 0 {
			last = m.Body[len(m.Body)-1]
		}
		item := spec.Item{Name: m.Name.Text, Pos: c.files.Pos(m.Name.At), Doc: c.files.Doc(m.Start, last.At)}
		var decl spec.Decl = &spec.Snippet{Item: item, C: definition(m)}
		if !c.followsAnother(m) {
			if value, ok := c.constant(m.Expansion, m.Body); ok {
				decl = &spec.Const{Item: item, Value: value}
			}
		}
		c.placeAt(decl, m.Index)
		c.origins[decl] = origin{macro: m}
	}
}

// followsAnother reports whether m is meant to change with another declaration,
// which is judged in its own right: it measures a struct, or is an enumerator
// defined as itself for #ifdef to find.
func (c *converter) followsAnother(m *cpp.Macro) bool {
	for i, t := range m.Expansion {
		if t.Kind != cpp.Ident {
			continue
		}
		if typ := c.typeAt(m.Expansion, i); t.Text == m.Name.Text || typ != nil && typ.Held() != nil {
			return true
		}
	}
	return false
}

func definition(m *cpp.Macro) string {
	return strings.TrimSpace("#define " + m.Name.Text + formatLine(m.Params) + " " + formatLine(m.Body))
}

// constant evaluates an expression that the author wrote as spelled.
func (c *converter) constant(expression, spelled []cpp.Token) (spec.Literal, bool) {
	value, ok := c.evaluate(expression)
	if len(expression) == 0 || c.examine(expression) != "" || !ok {
		return spec.Literal{}, false
	}
	if value.Kind != spec.TextLiteral {
		value.C = formatLine(spelled)
	}
	return value, true
}

// convertDefinition takes an inline function or an object with a value.
func (c *converter) convertDefinition() {
	d := c.decl
	item := c.wholeItem(d.names[0])
	if value, ok := c.constant(d.initialValue()); ok {
		c.place(&spec.Const{Item: item, Value: value})
		return
	}
	if d.form == ordinary && c.functions[item.Name] {
		if !c.verbatim {
			return
		}
		item.Name += "_prototype"
	}
	// What the author wrote does not change with the target or with a macro that
	// is compared in its own right, so it is preferred to its expansion.
	first, last := d.source[0], d.source[len(d.source)-1]
	tokens := c.files.Written(first.At, last.At)
	if n, _, _ := extent(tokens); n == 0 || n < len(tokens) || tokens[n-1].Text != last.Text {
		tokens = d.source
	}
	c.place(&spec.Snippet{Item: item, C: format(tokens)})
}
