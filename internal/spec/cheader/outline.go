package cheader

import (
	"slices"
	"strings"

	"abikit/internal/clex"
)

// outline is what a declaration's tokens show without parsing them. It names a
// declaration that does not parse, and finds the names that a missing header
// would have declared.
type outline struct {
	typedef, static bool
	names           []clex.Token // declared at file scope
	tags            []tag        // defined
	needs           []clex.Token // names used as types before any typedef
	strays          []stray
	fixedEnum       bool // an enum names its integer type
}

// stray is a name that can only be an undefined macro, with its arguments.
type stray struct {
	first, last int
	mayDeclare  bool // it could be a member or a type, and not only a decoration
	trails      bool // it follows the declarator
}

type tag struct {
	clex.Token
	keyword string
}

// outliner walks a declaration, knowing only whether a type has been named yet.
type outliner struct {
	*declaration
	typedefs map[string]bool
	open     []bracket
	typed    bool
	named    bool // the declarator at file scope has its name
}

type bracket int

const (
	grouping bracket = iota // as in (*name)
	parameters
	members
)

func (d *declaration) sketch(typedefs map[string]bool) {
	o := outliner{declaration: d, typedefs: typedefs}
	for i := 0; i < len(d.tokens); i++ {
		if d.tokens[i].Kind == clex.Ident {
			i = o.word(i)
			continue
		}
		switch d.tokens[i].Text {
		case "(":
			kind := parameters
			if o.groups(i) {
				kind = grouping
			}
			o.open, o.typed = append(o.open, kind), kind == grouping
		case "{":
			if d.form == function && len(o.open) == 0 && (clex.TextAt(d.tokens, i-1) == ")" || clex.TextAt(d.tokens, i-1) == "noexcept") {
				return
			}
			o.open, o.typed = append(o.open, members), false
		case ")", "}":
			o.open, o.typed = o.open[:max(len(o.open)-1, 0)], true
		case ",":
			o.named = o.named && len(o.open) > 0
			o.typed = len(o.open) == 0 || o.open[len(o.open)-1] != parameters
		case ";":
			o.typed = false
		case "[":
			i = o.skipExpression(i)
		case ":", "=":
			i += expressionLength(d.tokens[i+1:])
		}
	}
}

// expressionLength counts the tokens before a comma or semicolon outside brackets.
func expressionLength(tokens []clex.Token) int {
	for i := 0; i < len(tokens); i++ {
		switch tokens[i].Text {
		case ",", ";", "}":
			return i
		case "(", "[", "{":
			i = clex.Closing(tokens, i)
			if i < 0 {
				return len(tokens)
			}
		}
	}
	return len(tokens)
}

// skipExpression passes over the brackets that open at i.
func (o *outliner) skipExpression(i int) int {
	end := clex.Closing(o.tokens, i)
	if end < 0 {
		return len(o.tokens)
	}
	return end
}

func (o *outliner) isType(word string) bool { return o.typedefs[word] || isTypeWord(word) }

func (o *outliner) isName(i int) bool {
	return i < len(o.tokens) && o.tokens[i].Kind == clex.Ident && !isQualifier(o.tokens[i].Text)
}

// groups reports whether the parenthesis at i is part of a declarator.
func (o *outliner) groups(i int) bool {
	next := clex.TextAt(o.tokens, i+1)
	if next == "*" || next == "(" {
		return true
	}
	if !o.isName(i+1) || o.isType(next) || clex.TextAt(o.tokens, i-1) == ")" {
		return false
	}
	end := i + 2 // (name)( and (MACRO *name)(
	for end < i+5 && (o.isName(end) || clex.TextAt(o.tokens, end) == "*") {
		end++
	}
	return clex.TextAt(o.tokens, end) == ")" && clex.TextAt(o.tokens, end+1) == "("
}

// word takes the identifier at i, and returns the index of the last token taken.
func (o *outliner) word(i int) int {
	t := o.tokens[i]
	next := i + 1
	for isQualifier(clex.TextAt(o.tokens, next)) {
		next++
	}
	switch {
	case (t.Text == "typeof" || t.Text == "_Atomic" || t.Text == "_Static_assert") && clex.TextAt(o.tokens, i+1) == "(":
		o.typed = true
		return o.skipExpression(i + 1)
	case isStatementKeyword(t.Text) || t.Text == "sizeof":
		o.reject("it is not a declaration of C")
	case isQualifier(t.Text):
		o.typedef, o.static = o.typedef || t.Text == "typedef", o.static || t.Text == "static" && len(o.open) == 0
	case isTypeKeyword(t.Text):
		o.typed = true
	case isTagKeyword(t.Text):
		return o.tagged(i)
	case !o.typed && o.typedefs[t.Text]:
		o.typed = true
	case !o.typed && !isTypeWord(t.Text) && o.precedesType(next) && !o.isTypeBeforeMacro(i, next),
		o.typed && !(len(o.open) == 0 && o.named) && (o.precedesDeclarator(i+1) || o.decoratesName(i)):
		inMembers := len(o.open) > 0 && o.open[len(o.open)-1] == members
		mayBeType := !o.typed && o.isName(next) && o.isUnknownMacro(next)
		o.strays = append(o.strays, stray{first: i, last: i, mayDeclare: inMembers || mayBeType})
	case len(o.open) == 0 && (o.named && o.followsDeclarator(i) || !o.typed && o.isCallBeforeWord(i)):
		last := i
		if clex.TextAt(o.tokens, i+1) == "(" {
			last = max(clex.Closing(o.tokens, i+1), i)
		}
		o.strays = append(o.strays, stray{first: i, last: last, trails: o.named})
		return last
	case !o.typed:
		o.needs, o.typed = append(o.needs, t), true
	case !slices.ContainsFunc(o.open, func(b bracket) bool { return b != grouping }):
		o.names, o.named = append(o.names, t), true
	}
	return i
}

// followsDeclarator matches both macros in int f(void) PURE NONNULL(1).
func (o *outliner) followsDeclarator(i int) bool {
	return clex.TextAt(o.tokens, i-1) == ")" || len(o.strays) > 0 && o.strays[len(o.strays)-1].last == i-1
}

// decoratesName matches the middle of int __bitwise id, by its being spelled as
// macros are while the name is not.
func (o *outliner) decoratesName(i int) bool {
	return o.isName(i+1) && !o.isType(o.tokens[i+1].Text) && isMacroLike(o.tokens[i].Text) && !isMacroLike(o.tokens[i+1].Text)
}

func isMacroLike(word string) bool {
	return strings.HasPrefix(word, "__") || word == strings.ToUpper(word)
}

func (o *outliner) isUnknownMacro(i int) bool {
	word := o.tokens[i].Text
	return isMacroLike(word) && !o.isType(word) && !isSystemType(word)
}

// isTypeBeforeMacro matches the start of other_t CALL f(void).
func (o *outliner) isTypeBeforeMacro(i, next int) bool {
	return o.isName(next) && o.isUnknownMacro(next) && !o.isUnknownMacro(i)
}

// isCallBeforeWord matches the start of DEPRECATED("why") int f(void).
func (o *outliner) isCallBeforeWord(i int) bool {
	if clex.TextAt(o.tokens, i+1) != "(" {
		return false
	}
	end := clex.Closing(o.tokens, i+1) + 1
	return end > 0 && end < len(o.tokens) && o.tokens[end].Kind == clex.Ident
}

// precedesType also matches a lone name among members, as in struct { FIELDS; }.
func (o *outliner) precedesType(next int) bool {
	return clex.TextAt(o.tokens, next) == ";" && len(o.open) > 0 || o.isName(next) && (o.isType(o.tokens[next].Text) || o.isName(next+1) || clex.TextAt(o.tokens, next+1) == "*")
}

func (o *outliner) precedesDeclarator(next int) bool {
	return clex.TextAt(o.tokens, next) == "*" || o.isName(next) && clex.TextAt(o.tokens, next+1) == "("
}

// tagged takes struct, union or enum with its tag, and an enum's values.
func (o *outliner) tagged(i int) int {
	keyword := i
	o.typed = true
	if o.isName(i + 1) {
		i++
	}
	body := i + 1
	if o.tokens[keyword].Text == "enum" && clex.TextAt(o.tokens, body) == ":" && o.isName(body+1) {
		for body++; o.isName(body); {
			body++
		}
		o.fixedEnum = true
	}
	if clex.TextAt(o.tokens, body) != "{" {
		return i
	}
	if i > keyword {
		o.tags = append(o.tags, tag{o.tokens[i], o.tokens[keyword].Text})
	}
	if o.tokens[keyword].Text == "enum" {
		return o.skipExpression(body)
	}
	return i
}
