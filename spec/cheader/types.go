package cheader

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"abikit/spec"
	"abikit/spec/cheader/internal/cpp"

	"modernc.org/cc/v4"
)

// specifiers gathers the words that a declaration starts with.
type specifiers struct {
	words              []string // of an arithmetic type
	typ                *spec.Type
	constant, volatile bool
}

func (c *converter) declarationType(list *cc.DeclarationSpecifiers) *spec.Type {
	var s specifiers
	for ; list != nil; list = list.DeclarationSpecifiers {
		if storage := list.StorageClassSpecifier; storage != nil && storage.Case == cc.StorageClassSpecifierThreadLocal {
			c.decl.cannot("thread-local storage is not modelled")
		}
		c.specify(&s, list.TypeSpecifier, list.TypeQualifier)
	}
	return c.specified(s)
}

func (c *converter) memberType(list *cc.SpecifierQualifierList) *spec.Type {
	var s specifiers
	for ; list != nil; list = list.SpecifierQualifierList {
		c.specify(&s, list.TypeSpecifier, list.TypeQualifier)
	}
	return c.specified(s)
}

func (c *converter) specify(s *specifiers, node *cc.TypeSpecifier, qualifier *cc.TypeQualifier) {
	if qualifier != nil {
		c.qualify(&s.constant, &s.volatile, qualifier)
	}
	if node == nil {
		return
	}
	switch node.Case {
	case cc.TypeSpecifierStructOrUnion:
		s.typ = &spec.Type{Kind: spec.Named, Decl: c.structure(node.StructOrUnionSpecifier)}
	case cc.TypeSpecifierEnum:
		s.typ = &spec.Type{Kind: spec.Named, Decl: c.enumeration(node.EnumSpecifier)}
	case cc.TypeSpecifierTypeofType:
		s.typ = c.abstractDeclarator(node.TypeName.AbstractDeclarator, c.memberType(node.TypeName.SpecifierQualifierList))
	case cc.TypeSpecifierTypeofExpr:
		if s.typ = c.symbols[cc.NodeSource(node.ExpressionList)]; s.typ == nil {
			c.decl.cannot("typeof of an expression is not modelled")
		}
	case cc.TypeSpecifierAtomic:
		c.decl.cannot("atomic types are not modelled")
	default:
		word := node.Token.SrcStr()
		if s.typ = cmp.Or(s.typ, c.types[word]); s.typ == nil {
			s.words = append(s.words, word)
		}
	}
}

func (c *converter) qualify(constant, volatile *bool, qualifier *cc.TypeQualifier) {
	switch qualifier.Case {
	case cc.TypeQualifierConst:
		*constant = true
	case cc.TypeQualifierVolatile:
		*volatile = true
	case cc.TypeQualifierAtomic:
		c.decl.cannot("atomic types are not modelled")
	}
}

// specified returns a new type for s.
func (c *converter) specified(s specifiers) *spec.Type {
	t := &spec.Type{}
	if s.typ != nil {
		*t = *s.typ
	} else if scalar := scalarOf(s.words); scalar != "void" {
		t.Kind, t.Scalar = spec.Basic, scalar
		c.depends.oddSize = c.depends.oddSize || scalar == spec.VaList && !c.inParameter
		if !scalar.Known() {
			c.decl.cannot("the type " + string(scalar) + " is not modelled")
		}
	}
	t.Const, t.Volatile = t.Const || s.constant, t.Volatile || s.volatile
	if !c.files.IsSystem(c.decl.tokens[0].At) {
		for part := t; part != nil; part = part.Elem {
			if part.Decl != nil {
				c.named = append(c.named, part)
			}
		}
	}
	return t
}

// scalarOf returns the usual spelling of words such as "long unsigned int".
func scalarOf(words []string) spec.Scalar {
	sign := ""
	words = slices.DeleteFunc(words, func(word string) bool {
		if word == "unsigned" || word == "signed" {
			sign = word + " "
		}
		return word == "unsigned" || word == "signed" || word == "int"
	})
	slices.SortFunc(words, func(a, b string) int { return strings.Compare(b, a) }) // "long" before "double"
	name := cmp.Or(strings.Join(words, " "), "int")
	switch {
	case name == "_Bool":
		return "bool"
	case sign == "signed " && name != "char":
		sign = ""
	}
	return spec.Scalar(sign + name)
}

// declarator returns the name that node declares and its type, given the type
// of the specifiers before it.
func (c *converter) declarator(node *cc.Declarator, t *spec.Type) (name cpp.Token, _ *spec.Type) {
	t = c.pointers(node.Pointer, t)
	for direct := node.DirectDeclarator; ; direct = direct.DirectDeclarator {
		switch direct.Case {
		case cc.DirectDeclaratorIdent:
			return c.decl.tokens[c.indexOf(direct.Token)], t
		case cc.DirectDeclaratorDecl:
			return c.declarator(direct.Declarator, t)
		case cc.DirectDeclaratorFuncParam, cc.DirectDeclaratorFuncIdent:
			if direct.IdentifierList != nil {
				c.decl.cannot("its parameters have no types")
			}
			t = c.function(t, direct.ParameterTypeList, direct.Token, direct.Token2)
		default:
			t = c.array(t, direct.AssignmentExpression)
		}
	}
}

func (c *converter) abstractDeclarator(node *cc.AbstractDeclarator, t *spec.Type) *spec.Type {
	if node == nil {
		return t
	}
	t = c.pointers(node.Pointer, t)
	for direct := node.DirectAbstractDeclarator; direct != nil; direct = direct.DirectAbstractDeclarator {
		switch direct.Case {
		case cc.DirectAbstractDeclaratorDecl:
			return c.abstractDeclarator(direct.AbstractDeclarator, t)
		case cc.DirectAbstractDeclaratorFunc:
			t = c.function(t, direct.ParameterTypeList, direct.Token, direct.Token2)
		default:
			t = c.array(t, direct.AssignmentExpression)
		}
	}
	return t
}

func (c *converter) pointers(node *cc.Pointer, t *spec.Type) *spec.Type {
	for ; node != nil; node = node.Pointer {
		if node.Case == cc.PointerBlock {
			c.decl.cannot("block pointers are not modelled")
		}
		t = &spec.Type{Kind: spec.Pointer, Elem: t}
		for list := node.TypeQualifiers; list != nil; list = list.TypeQualifiers {
			c.qualify(&t.Const, &t.Volatile, list.TypeQualifier)
		}
	}
	return t
}

// maxLength keeps sizes far from overflow.
const maxLength = 1 << 31

func (c *converter) array(elem *spec.Type, length cc.ExpressionNode) *spec.Type {
	t := &spec.Type{Kind: spec.Array, Elem: elem, Len: -1}
	if length != nil {
		n, ok := integer(length.Value())
		switch {
		case ok && n >= 0 && n < maxLength:
			t.Len = int(n)
		case !c.inParameter:
			c.decl.cannot("an array's length is not a constant below 2^31")
		}
	}
	return t
}

func (c *converter) function(result *spec.Type, params *cc.ParameterTypeList, open, closing cc.Token) *spec.Type {
	sig := &spec.Signature{Result: spec.Value{Type: result}}
	if params == nil {
		return &spec.Type{Kind: spec.Function, Func: sig}
	}
	sig.Variadic = params.Case == cc.ParameterTypeListVar
	first := c.indexOf(open) + 1
	for list := params.ParameterList; list != nil; list = list.ParameterList {
		end := closing
		if list.ParameterList != nil {
			end = list.ParameterList.Token
		}
		last := c.indexOf(end)
		if p := c.parameter(list.ParameterDeclaration, first, last); p.Type.Underlying().Kind != spec.Void {
			sig.Params = append(sig.Params, p)
		}
		first = last + 1
	}
	return &spec.Type{Kind: spec.Function, Func: sig}
}

func (c *converter) parameter(node *cc.ParameterDeclaration, first, last int) *spec.Param {
	defer func(was bool) { c.inParameter = was }(c.inParameter)
	c.inParameter = true

	t := c.declarationType(node.DeclarationSpecifiers)
	name := cpp.Token{At: c.decl.tokens[min(first, last)].At}
	if node.Declarator != nil {
		name, t = c.declarator(node.Declarator, t)
	} else {
		t = c.abstractDeclarator(node.AbstractDeclarator, t)
	}
	switch t = c.withConvention(t, c.decl.claim(first, last)); t.Kind {
	case spec.Array:
		if t.Elem.Kind == spec.Array && t.Elem.Len < 0 {
			c.decl.cannot("variable-length arrays are not modelled")
		}
		t = &spec.Type{Kind: spec.Pointer, Elem: t.Elem}
	case spec.Function:
		t = &spec.Type{Kind: spec.Pointer, Elem: t}
	}
	return &spec.Param{Name: name.Text, Pos: c.files.Pos(name.At), Value: spec.Value{Type: t}}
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
		value, ok := c.constant(a.args, nil)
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
			var message string
			for _, t := range a.args {
				part, _ := strconv.Unquote(t.Text)
				message += part
			}
			return cmp.Or(strings.ToValidUTF8(message, "\uFFFD"), "no replacement is named")
		}
	}
	return ""
}
