package cheader

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"abikit/internal/clex"
	"abikit/internal/cpp"
	"abikit/internal/spec"
)

func (c *converter) convertDirectives() {
	seen := map[string]bool{}
	for _, gap := range c.mode.gaps(c.unit) {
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
	declaring, here := c.declaringMacros(), new(declaration)
	for _, m := range c.mode.macros(c.unit) {
		*here, c.cursor = declaration{index: m.Index}, cursor{decl: here}
		decl := c.convertMacro(m, declaring[m])
		c.placeAt(decl, m.Index)
		if c.mode == verbatim {
			c.origins[decl] = origin{macro: m}
		}
	}
}

func (c *converter) convertMacro(m *cpp.Macro, declares bool) spec.Decl {
	last := m.Name
	if len(m.Body) > 0 {
		last = m.Body[len(m.Body)-1]
	}
	item := spec.Item{Name: m.Name.Text, Pos: c.files.Pos(m.Name.At), Doc: c.files.Doc(m.Start, last.At)}
	if !m.Function && !c.followsAnother(m) {
		if constant := c.convertConstant(item, m.Expansion, m.Body); constant != nil {
			return constant
		}
	}
	for _, t := range m.Body {
		if t.Kind == clex.Stray && t.Text[0] >= utf8.RuneSelf && c.mode == assuming {
			item.Pos = c.files.Pos(t.At)
			return &spec.Unsupported{Item: item, Reason: cpp.Pasted(t), Tokens: definition(m, m.Expansion)}
		}
	}
	s := &spec.Snippet{Item: item, C: definition(m, m.Body), Declares: declares}
	if !sameText(m.Body, m.Expansion) {
		s.Expanded = definition(m, m.Expansion)
	}
	return s
}

func sameText(a, b []clex.Token) bool {
	return slices.EqualFunc(a, b, func(s, t clex.Token) bool { return s.Text == t.Text })
}

// declaringMacros returns those that were expanded in a declaration that the model holds.
func (c *converter) declaringMacros() map[*cpp.Macro]bool {
	declaring := map[*cpp.Macro]bool{}
	for _, d := range c.decls {
		if d.form == ordinary && !d.static && d.problem == "" {
			for _, e := range c.expansionsIn(d) {
				declaring[e.Macro] = true
			}
		}
	}
	return declaring
}

func (p *program) expansionsIn(d *declaration) []cpp.Expansion {
	all := p.unit.Expansions
	from := func(index int) int { return sort.Search(len(all), func(i int) bool { return all[i].Index >= index }) }
	return all[from(d.index):from(d.index+len(d.source))]
}

// followsAnother reports whether m is meant to change with another declaration,
// which is judged in its own right: it measures a struct, or is an enumerator
// defined as itself for #ifdef to find.
func (c *converter) followsAnother(m *cpp.Macro) bool {
	for i, t := range m.Expansion {
		if typ := c.typeAt(m.Expansion, i); t.Text == m.Name.Text || typ != nil && typ.Held() != nil {
			return true
		}
	}
	return false
}

func definition(m *cpp.Macro, body []clex.Token) string {
	return strings.TrimSpace("#define " + m.Name.Text + formatLine(m.Params) + " " + formatLine(body))
}

// convertConstant evaluates an expression that the author wrote as spelled, or returns nil.
func (c *converter) convertConstant(item spec.Item, expression, spelled []clex.Token) *spec.Const {
	if len(expression) == 0 {
		return nil
	}
	value, ok := c.constant(expression)
	if !ok {
		return nil
	}
	written := formatLine(spelled)
	if value.Kind != spec.TextLiteral {
		value.C = written
	}
	return &spec.Const{Item: item, Value: value, Written: written}
}

// convertDefinition takes an inline function or an object with a value.
func (c *converter) convertDefinition() {
	d := c.decl
	if c.mode == assuming && d.form == initialized && c.convertEach() {
		return
	}
	item := c.wholeItem(d.names[0])
	head := slices.IndexFunc(d.tokens, func(t clex.Token) bool { return t.Text == "{" || t.Text == "=" || t.Text == ";" })
	item.Deprecated = deprecation(d.claim(0, head))
	typed, value := d.initialValue()
	if constant := c.convertConstant(item, typed, value); constant != nil {
		if constant.Value.Kind != spec.TextLiteral {
			c.numbers[item.Name] = number{Literal: constant.Value}
		}
		c.place(constant)
		return
	}
	if d.form == ordinary && c.functions[item.Name] {
		if c.mode != verbatim {
			return
		}
		item.Name += "_prototype"
	}
	// What the author wrote does not change with the target or with a macro that
	// is compared in its own right, so it is preferred to its expansion.
	last := d.source[len(d.source)-1]
	written := c.files.Written(c.start(d), last.At)
	if n, _, _ := extent(written); n == 0 || n < len(written) || written[n-1].Text != last.Text || sameText(written, d.source) {
		c.place(&spec.Snippet{Item: item, C: format(d.source)})
	} else {
		c.place(&spec.Snippet{Item: item, C: format(written), Expanded: format(d.source), Hidden: c.hiddenMacros(d)})
	}
}

// convertEach gives each object of a definition with several a snippet of its own.
func (c *converter) convertEach() (several bool) {
	d := c.decl
	parts := clex.Split(d.tokens[:len(d.tokens)-1], ",")
	first := slices.IndexFunc(parts[0], func(t clex.Token) bool { return t == d.names[0] || t.Text == "*" || t.Text == "(" })
	if len(parts) == 1 || len(parts) != len(d.names) || first < 0 {
		return false
	}
	specifiers := parts[0][:first]
	parts[0] = parts[0][first:]
	for i, part := range parts {
		c.place(&spec.Snippet{Item: c.wholeItem(d.names[i]), C: format(slices.Concat(specifiers, part, d.tokens[len(d.tokens)-1:]))})
	}
	return true
}

// start returns where d begins in its file. That may be at a macro that is empty on
// this target, if it stands right above.
func (c *converter) start(d *declaration) clex.Offset {
	start := d.source[0].At
	for _, e := range slices.Backward(c.expansionsIn(d)) {
		if e.Index == d.index && e.At < start && c.files.Written(e.At, start) != nil && c.files.Pos(start).Line-c.files.Pos(e.At).Line <= 1 {
			start = e.At
		}
	}
	return start
}

// hiddenMacros returns the definitions of the macros that d uses and that do not last.
func (c *converter) hiddenMacros(d *declaration) string {
	var lines []string
	seen := map[*cpp.Macro]bool{}
	for _, e := range c.expansionsIn(d) {
		if m := e.Macro; !m.Final && !seen[m] {
			seen[m], lines = true, append(lines, definition(m, m.Body))
		}
	}
	return strings.Join(lines, "\n")
}
