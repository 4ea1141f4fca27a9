package cheader

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/cpp"
	"abikit/internal/spec"
	"abikit/internal/spec/cexpr"
)

// specifiers gathers the words that a declaration starts with.
type specifiers struct {
	words              []string // of an arithmetic type
	typ                *spec.Type
	constant, volatile bool
}

// baseType takes the specifiers that a declaration, member or parameter starts with.
func (c *converter) baseType() *spec.Type {
	var s specifiers
	for c.qualify(&s.constant, &s.volatile) || c.specify(&s) {
	}
	if s.typ == nil && s.words == nil {
		c.fail("a type")
	}
	return c.specified(s)
}

// specify takes a storage class or a part of a type's name, if one is next.
func (c *converter) specify(s *specifiers) bool {
	word := c.peek()
	switch word {
	case "typedef", "extern", "static", "auto":
	case "_Thread_local":
		c.decl.cannot("thread-local storage is not modelled")
	default:
		if s.typ != nil {
			return false
		}
		if s.words == nil {
			s.typ = c.namedType()
			if s.typ != nil {
				return true
			}
		}
		if !isTypeKeyword(word) && (s.words != nil || !spec.Scalar(word).Known()) {
			return false
		}
		s.words = append(s.words, word)
	}
	c.at++
	return true
}

// namedType takes a type that is not spelled in arithmetic words, or returns nil.
func (c *converter) namedType() *spec.Type {
	switch word := c.peek(); word {
	case "struct", "union":
		return &spec.Type{Kind: spec.Named, Decl: c.structure()}
	case "enum":
		return &spec.Type{Kind: spec.Named, Decl: c.enumeration()}
	case "typeof", "_Atomic":
		c.at++
		return c.typeOf()
	default:
		t := c.typeNamed(word)
		if t != nil {
			c.at++
		}
		return t
	}
}

// typeOf takes the parentheses that follow typeof or _Atomic.
func (c *converter) typeOf() *spec.Type {
	if c.startsType(c.at + 1) {
		c.expect("(")
		_, t := c.declarator(c.baseType(), mayLackName)
		c.expect(")")
		return t
	}
	if t := c.symbols[formatLine(c.bracketed())]; t != nil {
		return t
	}
	c.decl.cannot("typeof of an expression is not modelled")
	return &spec.Type{}
}

func (c *converter) startsType(i int) bool {
	word := clex.TextAt(c.decl.tokens, i)
	if isTypeWord(word) || isQualifier(word) || word == "typeof" || c.types[word] != nil {
		return true
	}
	return c.typedefs[word] && c.typeNamed(word) != nil // not a parameter that shares a name with some type of the system
}

// qualify takes a qualifier, if one is next.
func (c *converter) qualify(constant, volatile *bool) bool {
	switch c.peek() {
	case "const":
		*constant = true
	case "volatile":
		*volatile = true
	case "_Atomic":
		c.decl.cannot("atomic types are not modelled")
		if clex.TextAt(c.decl.tokens, c.at+1) == "(" {
			return false
		}
	default:
		return false
	}
	c.at++
	return true
}

// specified returns a new type for s.
func (c *converter) specified(s specifiers) *spec.Type {
	t := &spec.Type{}
	if s.typ != nil {
		*t = *s.typ
	} else if len(s.words) == 1 && spec.Scalar(s.words[0]).Known() {
		t.Kind, t.Scalar = spec.Basic, spec.Scalar(s.words[0])
	} else if scalar := spec.ScalarNamed(s.words); scalar != "void" {
		t.Kind, t.Scalar = spec.Basic, scalar
		if !scalar.Known() {
			c.decl.cannot("the type " + string(scalar) + " is not modelled")
		}
	}
	t.Const, t.Volatile = t.Const || s.constant, t.Volatile || s.volatile
	c.track(t)
	return t
}

// track notes the parts of t that name a Decl.
func (c *converter) track(t *spec.Type) {
	for part := t; part != nil; part = part.Elem {
		if part.Decl != nil {
			c.named = append(c.named, part)
		}
	}
}

// nameRule says whether a declarator must have a name.
type nameRule bool

const (
	needsName   nameRule = true
	mayLackName nameRule = false
)

// declarator takes a declarator, given the type of the specifiers before it. It
// returns the index of the name, or -1, and the type that is declared.
func (c *converter) declarator(t *spec.Type, rule nameRule) (name int, _ *spec.Type) {
	t, name = c.pointers(t), -1
	switch {
	case c.atName():
		name = c.at
		c.at++
	case c.peek() == "(" && (rule == needsName || !c.startsParameters(c.at+1)):
		// What follows the parentheses applies first, so it is read first.
		inside := c.at + 1
		c.bracketed()
		t = c.suffixes(t, 0)
		end := c.at
		c.seek(inside)
		name, t = c.declarator(t, rule)
		c.expect(")")
		c.seek(end)
		return name, t
	case rule == needsName:
		c.fail("a name")
	}
	return name, c.suffixes(t, 0)
}

func (c *converter) startsParameters(i int) bool {
	return c.startsType(i) || clex.TextAt(c.decl.tokens, i) == ")" || clex.TextAt(c.decl.tokens, i) == "..."
}

// nameAt returns the name that declarator found, or an empty one at token first.
func (c *converter) nameAt(name, first int) clex.Token {
	if name < 0 {
		return c.nameless(first)
	}
	return c.decl.tokens[name]
}

func (c *converter) pointers(t *spec.Type) *spec.Type {
	for depth := 0; c.peek() == "*" || c.peek() == "^"; depth++ {
		if depth == cpp.MaxNesting {
			c.fail("a name")
			break
		}
		if c.peek() == "^" {
			c.decl.cannot("block pointers are not modelled")
		}
		c.at++
		t = &spec.Type{Kind: spec.Pointer, Elem: t}
		for c.qualify(&t.Const, &t.Volatile) {
		}
	}
	return t
}

// suffixes takes array lengths and parameter lists, the last of which applies to t first.
func (c *converter) suffixes(t *spec.Type, depth int) *spec.Type {
	switch {
	case depth == cpp.MaxNesting:
	case c.peek() == "[":
		length := c.bracketed()
		return c.array(c.suffixes(t, depth+1), length)
	case c.accept("("):
		sig := c.parameters()
		sig.Result.Type = c.suffixes(t, depth+1)
		if kind := sig.Result.Type.Underlying().Kind; kind == spec.Array || kind == spec.Function {
			c.decl.cannot("a function cannot return an array or a function")
		}
		return &spec.Type{Kind: spec.Function, Func: sig}
	}
	return t
}

// maxLength keeps sizes far from overflow.
const maxLength = 1 << 31

func (c *converter) array(elem *spec.Type, length []clex.Token) *spec.Type {
	t := &spec.Type{Kind: spec.Array, Elem: elem, Len: -1}
	if kind := elem.Underlying().Kind; kind == spec.Void || kind == spec.Function {
		c.decl.cannot("an array cannot hold void or functions")
	}
	for c.inParameter && isQualifier(clex.TextAt(length, 0)) {
		length = length[1:]
	}
	if len(length) > 0 {
		n, _, ok := c.integer(length)
		switch {
		case ok && n >= 0 && n < maxLength:
			t.Len = int(n)
		case c.inParameter:
			c.unknownLengths[t] = length
		default:
			c.decl.cannot("an array's length is not a constant below 2^31")
		}
	}
	return t
}

// parameters takes a parameter list from after its opening parenthesis.
func (c *converter) parameters() *spec.Signature {
	sig := new(spec.Signature)
	for more := c.peek() != ")"; more; more = c.accept(",") {
		sig.Variadic = c.accept("...")
		if sig.Variadic {
			break
		}
		p := c.parameter(sig.Params)
		if p.Type.Underlying().Kind != spec.Void {
			sig.Params = append(sig.Params, p)
		}
	}
	c.expect(")")
	return sig
}

func (c *converter) parameter(earlier []*spec.Param) *spec.Param {
	defer func(was bool) { c.inParameter = was }(c.inParameter)
	c.inParameter = true

	first, bound := c.at, 0
	i, t := c.declarator(c.baseType(), mayLackName)
	switch t = c.withConvention(t, c.decl.claim(first, c.at)); t.Kind {
	case spec.Array:
		if t.Elem.Kind == spec.Array && t.Elem.Len < 0 {
			c.decl.cannot("variable-length arrays are not modelled")
		}
		t, bound = &spec.Type{Kind: spec.Pointer, Elem: t.Elem}, c.boundOf(t, earlier)
	case spec.Function:
		t = &spec.Type{Kind: spec.Pointer, Elem: t}
	}
	name := c.nameAt(i, first)
	return &spec.Param{Name: name.Text, Pos: c.files.Pos(name.At), Value: spec.Value{Type: t}, Bound: bound}
}

// boundOf returns the [spec.Param.Bound] of an array parameter. A length that is no constant is
// known by its value when each earlier parameter, and each unknown name, stands for a number.
func (c *converter) boundOf(array *spec.Type, earlier []*spec.Param) int {
	length := c.unknownLengths[array]
	if length == nil {
		return max(array.Len, 0)
	}
	value, _ := c.evaluate(length, func(name string) spec.Literal {
		if i := slices.IndexFunc(earlier, func(p *spec.Param) bool { return p.Name == name }); i >= 0 {
			name = strconv.Itoa(i)
		}
		return spec.Literal{Type: "int", Int: int64(crc32.ChecksumIEEE([]byte(name))%1000 + 2)}
	})
	return -max(int(value.Int), 0)
}

// withConvention returns t with any calling convention among attrs applied to
// the function that t is or points to.
func (c *converter) withConvention(t *spec.Type, attrs []attribute) *spec.Type {
	i := slices.IndexFunc(attrs, func(a attribute) bool { return callingAttributes[a.name] })
	if i < 0 {
		return t
	}
	changed := *t.Underlying()
	changed.Const = changed.Const || t.Const
	switch {
	case changed.Func != nil:
		sig := *changed.Func
		sig.Convention, changed.Func = attrs[i].name, &sig
	case changed.Elem != nil:
		changed.Elem = c.withConvention(changed.Elem, attrs)
	default:
		return t
	}
	return &changed
}

// alignment returns the largest alignment that attrs ask for, or 0.
func (c *converter) alignment(attrs []attribute) (align int) {
	for _, a := range attrs {
		if a.name != "aligned" {
			continue
		}
		value, ok := c.constant(a.args)
		if !ok { // it may be a type
			value, ok = c.constant(slices.Concat(wordsAt(a.args[0], "_Alignof", "("), a.args, wordsAt(a.args[0], ")")))
		}
		if !ok || value.Kind != spec.IntLiteral || value.Int < 0 || value.Int >= maxLength || value.Int&(value.Int-1) != 0 {
			c.decl.cannot("its alignment is not a constant power of two")
		}
		align = max(align, int(value.Int))
	}
	return align
}

func isPacked(attrs []attribute) bool {
	return slices.ContainsFunc(attrs, func(a attribute) bool { return a.name == "packed" })
}

func deprecation(attrs []attribute) string {
	for _, a := range attrs {
		if a.name == "deprecated" {
			message, _ := cexpr.Evaluator{Layout: spec.NewLayout(spec.LinuxAMD64)}.Evaluate(a.args[:expressionLength(a.args)])
			return cmp.Or(strings.ToValidUTF8(message.Text, "\uFFFD"), "no replacement is named")
		}
	}
	return ""
}
