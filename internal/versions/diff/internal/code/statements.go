package code

import (
	"maps"
	"slices"

	"abikit/internal/clex"
	"abikit/internal/spec"
)

// parser makes the tree of one definition.
type parser struct {
	*Definition
	locals map[string]*local
	result *spec.Type
	blocks int // the braces around the current statement
	depth  int

	unfolding *unfolding
}

const maxDepth = 200

func (p *parser) macro(body []clex.Token) *node {
	if n := p.whole(body, nil); n != nil {
		p.expression = true
		if n.isOperation() && !n.wrapped {
			p.Exposed++
		}
		return n
	}
	if first := clex.TextAt(body, 0); first != "do" && first != "{" && len(clex.Split(body, ";")) > 1 {
		p.Exposed++
	}
	return p.block(body)
}

// function parses an inline function, or else an object with its value.
func (p *parser) function(name string, tokens []clex.Token) *node {
	head, body, ok := p.head(name, tokens)
	if !ok {
		return p.block(tokens)
	}
	if statements := clex.Split(body, ";"); len(statements) == 2 && clex.TextAt(body, 0) == "return" && len(statements[1]) == 0 {
		p.returned = statements[0][1:]
	}
	p.blocks++
	return &node{op: "function", args: []*node{head, p.block(body)}}
}

// head parses a function up to its body, and declares its parameters.
func (p *parser) head(name string, tokens []clex.Token) (head *node, body []clex.Token, ok bool) {
	at := slices.IndexFunc(tokens, func(t clex.Token) bool { return t.Text == name })
	end := closingOr(tokens, at+1)
	if at < 0 || end < 0 || clex.TextAt(tokens, end+1) != "{" || clex.Closing(tokens, end+1) != len(tokens)-1 {
		return nil, nil, false
	}
	result := slices.DeleteFunc(slices.Clone(tokens[:at]), func(t clex.Token) bool { return t.Text == "static" })
	sig, typed := &spec.Signature{}, true
	head = &node{op: "head"}
	add := func(t *spec.Type, written []clex.Token) {
		typed = typed && t != nil
		if t == nil {
			head.args = append(head.args, p.tokens(written))
		} else {
			head.args = append(head.args, &node{op: "type", about: t})
		}
	}
	p.result = p.typeName(result)
	sig.Result.Type = p.result
	add(p.result, result)
	for i, param := range clex.Split(tokens[at+2:end], ",") {
		if len(param) == 0 {
			continue
		}
		base, rest := p.specifiers(param)
		name, t, rest := p.declarator(base, rest)
		if len(rest) > 0 {
			t = nil
		} else if t != nil && t.Kind == spec.Array {
			t = spec.PointerTo(t.Elem)
		}
		add(t, param)
		if t != nil {
			p.declare(name, t, i+1)
		}
		sig.Params = append(sig.Params, &spec.Param{Name: name, Value: spec.Value{Type: t}})
	}
	p.Params = len(sig.Params)
	if typed {
		p.signature = sig
	}
	return head, tokens[end+2 : len(tokens)-1], true
}

// block parses statements up to the end of tokens.
func (p *parser) block(tokens []clex.Token) *node {
	var all []*node
	for len(tokens) > 0 {
		var next *node
		next, tokens = p.statement(tokens)
		if next.op == blockNode {
			all = append(all, next.args...)
		} else {
			all = append(all, next)
		}
	}
	return p.sequence(all)
}

// scoped parses something whose locals end with it.
func (p *parser) scoped(parse func() *node) *node {
	outer := p.locals
	p.locals = maps.Clone(outer)
	defer func() { p.locals = outer }()
	return parse()
}

func (p *parser) braces(inner []clex.Token) *node {
	p.blocks++
	defer func() { p.blocks-- }()
	return p.scoped(func() *node { return p.block(inner) })
}

// body parses the statement that a keyword governs, as a block.
func (p *parser) body(tokens []clex.Token) (*node, []clex.Token) {
	if len(tokens) == 0 { // a macro's user writes it
		return &node{op: tokensNode}, nil
	}
	n, rest := p.statement(tokens)
	return asBlock(n), rest
}

func asBlock(n *node) *node {
	if n.op == blockNode {
		return n
	}
	return &node{op: blockNode, args: []*node{n}}
}

// statement parses the first statement of tokens, and returns those after it.
func (p *parser) statement(tokens []clex.Token) (*node, []clex.Token) {
	p.depth++
	if p.depth > maxDepth {
		return p.tokens(tokens), nil
	}
	defer func() { p.depth-- }()
	word, end := tokens[0].Text, closingOr(tokens, 1)
	switch {
	case word == "{" && clex.Closing(tokens, 0) > 0:
		end := clex.Closing(tokens, 0)
		return p.braces(tokens[1:end]), tokens[end+1:]
	case word == "if" && end > 0:
		condition := p.condition(tokens[2:end])
		then, rest := p.body(tokens[end+1:])
		otherwise := &node{op: blockNode}
		if clex.TextAt(rest, 0) == "else" {
			otherwise, rest = p.body(rest[1:])
		} else if p.onlyFrees(then, condition) {
			return then, rest
		}
		return &node{op: "if", args: []*node{condition, then, otherwise}}, rest
	case word == "while" && end > 0:
		return p.loop([][]clex.Token{nil, tokens[2:end], nil}, tokens[end+1:])
	case word == "for" && end > 0 && len(clex.Split(tokens[2:end], ";")) == 3:
		return p.loop(clex.Split(tokens[2:end], ";"), tokens[end+1:])
	case word == "switch" && end > 0:
		value := p.wholeOrTokens(tokens[2:end], nil)
		body, rest := p.body(tokens[end+1:])
		return &node{op: "switch", args: []*node{value, body}}, rest
	case word == "do":
		return p.doWhile(tokens)
	case word == "case" || word == "default":
		if label := clex.Split(tokens[:min(len(tokens), 64)], ":"); len(label) > 1 {
			value := p.converted(p.wholeOrTokens(label[0][1:], nil), nil)
			return &node{op: word, args: []*node{value}}, tokens[len(label[0])+1:]
		}
	}
	n := 0
	for n < len(tokens) && tokens[n].Text != ";" {
		end := n
		if text := tokens[n].Text; text == "(" || text == "[" || text == "{" {
			end = max(clex.Closing(tokens, n), n)
		}
		if tokens[n].Text == "{" && end > n && clex.TextAt(tokens, n-1) == ")" && !slices.ContainsFunc(tokens[:n], startsValue) {
			// A function that a macro defines, or a loop of the header's own making.
			return &node{op: tokensNode, args: []*node{p.tokens(tokens[:n]), p.braces(tokens[n+1 : end])}}, tokens[end+1:]
		}
		n = end + 1
	}
	return p.simple(tokens[:n]), tokens[min(n+1, len(tokens)):]
}

func startsValue(t clex.Token) bool { return t.Text == "=" || t.Text == "return" }

func (p *parser) loop(clauses [][]clex.Token, after []clex.Token) (n *node, rest []clex.Token) {
	n = p.scoped(func() *node {
		start, condition := asBlock(p.simple(clauses[0])), integer(1)
		if len(clauses[1]) > 0 {
			condition = p.condition(clauses[1])
		}
		step := asBlock(p.simple(clauses[2]))
		var body *node
		body, rest = p.body(after)
		return &node{op: blockNode, args: append(start.args, &node{op: "for", args: []*node{condition, step, body}})}
	})
	return n, rest
}

func (p *parser) doWhile(tokens []clex.Token) (*node, []clex.Token) {
	body, rest := p.body(tokens[1:])
	end := closingOr(rest, 1)
	if clex.TextAt(rest, 0) != "while" || end < 0 {
		return p.tokens(tokens), nil
	}
	condition := p.condition(rest[2:end])
	rest = rest[end+1:]
	if clex.TextAt(rest, 0) == ";" {
		rest = rest[1:]
	}
	leaves := body.contains(func(n *node) bool { return n.text == "break" || n.text == "continue" })
	if condition.isInteger(0) && !leaves {
		return body, rest
	}
	return &node{op: "do", args: []*node{body, condition}}, rest
}

func (p *parser) condition(tokens []clex.Token) *node { return truth(p.wholeOrTokens(tokens, nil)) }

// simple parses a statement that holds no other, without its semicolon.
func (p *parser) simple(tokens []clex.Token) *node {
	switch word := clex.TextAt(tokens, 0); {
	case len(tokens) == 0:
		return &node{op: blockNode}
	case len(tokens) == 1 && (word == "break" || word == "continue" || word == "return"):
		return &node{op: "jump", text: word}
	case word == "return":
		return p.returning(p.wholeOrTokens(tokens[1:], p.result))
	case p.locals[word] != nil && p.locals[word].idle && clex.TextAt(tokens, 1) == "=":
		return p.initialize(p.locals[word], p.wholeOrTokens(tokens[2:], nil))
	}
	if n := p.declaration(tokens); n != nil {
		return n
	}
	return p.effect(p.wholeOrTokens(tokens, nil))
}

// declaration parses local variables into the assignments of their first values.
func (p *parser) declaration(tokens []clex.Token) *node {
	static := tokens[0].Text == "static"
	if static {
		tokens = tokens[1:]
	}
	base, rest := p.specifiers(tokens)
	if base == nil || len(rest) == 0 {
		return nil
	}
	all := &node{op: blockNode}
	for _, one := range clex.Split(rest, ",") {
		name, t, value := p.declarator(base, one)
		if t == nil || name == "" || len(value) > 0 && value[0].Text != "=" || isUnknown(base) && one[0].Text == "(" {
			return nil
		}
		variable := &node{op: nameNode, text: name, typ: t}
		if p.blocks > 0 && name[0] != '@' {
			l := p.declare(name, t, 0)
			l.addressed = l.addressed || static
			variable = p.name(name)
		}
		declared := &node{op: declareNode, args: []*node{variable}, about: t}
		if static {
			declared.text = "static"
		}
		var initial *node
		if len(value) > 0 {
			initial = p.wholeOrTokens(value[1:], t)
		}
		switch {
		case (static || variable.local == nil) && initial != nil:
			declared.args = append(declared.args, p.converted(initial, t))
			fallthrough
		case static || variable.local == nil:
			all.args = append(all.args, declared)
		case initial != nil:
			all.args = append(all.args, asBlock(p.initialize(variable.local, initial)).args...)
		}
	}
	return all
}

// tokens keeps what cannot be parsed, with locals and numbers in their usual form.
func (p *parser) tokens(tokens []clex.Token) *node {
	all := &node{op: tokensNode}
	for i, t := range tokens {
		n := &node{op: tokenNode, text: t.Text}
		if before := clex.TextAt(tokens, i-1); t.Kind == clex.Ident && before != "." && before != "->" {
			n = p.name(t.Text)
		} else if t.Kind == clex.Number {
			n = p.literal(tokens[i : i+1])
		}
		all.args = append(all.args, n)
	}
	return all
}
