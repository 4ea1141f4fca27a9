package cheader

import (
	"fmt"
	"slices"
	"strings"

	"abikit/internal/clex"
	"abikit/internal/cpp"
	"abikit/internal/lazy"
	"abikit/internal/spec"
)

// program is a preprocessed unit, split into declarations.
type program struct {
	files     *cpp.Files
	unit      *cpp.Unit
	mode      mode
	cplusplus bool // it is read as a C++ compiler would preprocess it

	decls     []*declaration
	typedefs  map[string]bool
	functions map[string]bool // those with a body
	unknown   []unknownName
	ignored   []Remark
}

// unknownName is a type or macro that the project does not define, at its first use.
type unknownName struct {
	clex.Token
	index   int // in the unit
	isType  bool
	advises bool
}

func newProgram(files *cpp.Files, unit *cpp.Unit, mode mode, cplusplus bool) (*program, error) {
	p := &program{files: files, unit: unit, mode: mode, cplusplus: cplusplus, typedefs: map[string]bool{}, functions: map[string]bool{}}
	packs, pack, linkage := unit.Packs, cpp.PackChange{}, linkage{marks: unit.Linkages}
	strays := map[string]bool{}
	for i := 0; i < len(unit.Tokens); {
		rest := unit.Tokens[i:]
		if n := linkage.skip(rest); n > 0 {
			i += n
			continue
		}
		n, form, depth := extent(rest[:p.callLength(rest)])
		if depth > cpp.MaxNesting {
			return nil, fmt.Errorf("%v: brackets are nested more than %d deep", files.Pos(rest[0].At), cpp.MaxNesting)
		}
		d := &declaration{index: i, source: rest[:n], form: form, linkedAsC: linkage.isC(i + n)}
		for ; len(packs) > 0 && packs[0].Index < i+n-1; packs = packs[1:] {
			pack = packs[0]
			if pack.Index > i { // compilers differ on where it then starts
				d.packing += fmt.Sprintf("pack(%d) within it ", pack.Pack)
			}
		}
		d.pack, d.packing = pack.Pack, strings.TrimSpace(d.packing+pack.Doubt)
		p.add(d, strays)
		i += n
	}
	return p, nil
}

// callLength ends a declaration after a call of an undefined macro that has its
// line to itself, so that it does not swallow the next.
func (p *program) callLength(tokens []clex.Token) int {
	name := tokens[0].Text
	if _, known := respelling(name); known || tokens[0].Kind != clex.Ident || clex.TextAt(tokens, 1) != "(" || clex.TextAt(tokens, 2) == "*" ||
		p.typedefs[name] || isTypeWord(name) || isAttributeKeyword(name) || name == "_Static_assert" || name == "typeof" || name == "_Atomic" {
		return len(tokens)
	}
	end := clex.Closing(tokens, 1) + 1
	if end == 0 || end == len(tokens) || p.files.Pos(tokens[end].At).Line == p.files.Pos(tokens[end-1].At).Line || tokens[end].Text == "{" {
		return len(tokens)
	}
	return end
}

var (
	cppKeywords = set("namespace template class using")
	layoutMacro = lazy.Regexp(`(?i)pack|align`)
)

func (p *program) add(d *declaration, strays map[string]bool) {
	d.normalise()
	if first := clex.TextAt(d.tokens, 0); first == "_Static_assert" || first == ";" && d.problem == "" {
		p.ignored = append(p.ignored, Remark{formatLine(d.source), d.source[0].At})
		return
	}
	p.decls = append(p.decls, d)
	if p.cplusplus {
		d.reduceToC()
	}
	if first := clex.TextAt(d.tokens, 0); cppKeywords[first] && !p.typedefs[first] {
		d.reject("it is C++")
		return
	}
	d.sketch(p.typedefs)
	if d.fixedEnum && p.mode != assuming {
		d.reject("an enum with a fixed underlying type is not modelled")
	}
	if d.form == ordinary && clex.TextAt(d.tokens, len(d.tokens)-1) != ";" || clex.TextAt(d.tokens, 1) == "(" && len(d.needs) > 0 && len(d.strays) == 0 && clex.TextAt(d.tokens, 2) != "*" {
		d.reject("it is not a declaration; is a macro undefined, or a semicolon missing?")
		d.needs, d.strays = nil, nil
	}
	if d.form == function {
		p.functions[clex.TextAt(d.names, 0)] = true
		return
	}
	for _, name := range d.needs {
		p.declareType(name, d.index)
	}
	for _, s := range d.strays {
		name := d.tokens[s.first]
		if !d.advises(s) {
			d.undefined = append(d.undefined, formatLine(d.tokens[s.first:s.last+1]))
		}
		if !strays[name.Text] {
			strays[name.Text] = true
			p.unknown = append(p.unknown, unknownName{Token: name, index: d.index, advises: d.advises(s)})
		}
		shapesType := p.mode == assuming && (d.typedef || d.tags != nil) && !slices.ContainsFunc(d.tokens, func(t clex.Token) bool { return t.Text == "(" })
		if s.mayDeclare || shapesType || layoutMacro().MatchString(name.Text) {
			d.reject("it uses " + name.Text + ", which is not defined")
		}
	}
	if len(d.strays) > 0 && !d.rejected {
		d.removeStrays()
	}
	if d.typedef {
		for _, name := range d.names {
			p.typedefs[name.Text] = true
		}
	}
	if d.form == ordinary && slices.ContainsFunc(d.tokens, func(t clex.Token) bool { return t.Kind == clex.Stray || t.Text[0] == '#' }) {
		d.reject("it holds characters that are not C")
	}
}

func (d *declaration) removeStrays() {
	kept, next, attrs := make([]clex.Token, 0, len(d.tokens)), 0, d.attrs
	for _, s := range append(d.strays, stray{first: len(d.tokens), last: len(d.tokens)}) {
		for ; len(attrs) > 0 && attrs[0].before <= s.last; attrs = attrs[1:] {
			attrs[0].before = len(kept) + min(attrs[0].before, s.first) - next
		}
		kept, next = append(kept, d.tokens[next:s.first]...), s.last+1
	}
	d.tokens = kept
}

func (p *program) declareType(name clex.Token, index int) {
	if p.typedefs[name.Text] {
		return
	}
	p.typedefs[name.Text] = true
	if !spec.Scalar(name.Text).Known() {
		p.unknown = append(p.unknown, unknownName{Token: name, index: index, isType: true})
	}
}

// initialValue returns the value of `static const T name = value;` as an
// expression of type T and as it stands, or nil for any other declaration.
func (d *declaration) initialValue() (typed, value []clex.Token) {
	equals := slices.IndexFunc(d.tokens, func(t clex.Token) bool { return t.Text == "=" })
	if !d.static || len(d.names) != 1 || equals < 0 {
		return nil, nil
	}
	var typ []clex.Token
	constant, value := false, d.tokens[equals+1:len(d.tokens)-1]
	for _, t := range d.tokens[:equals] {
		constant = constant || t.Text == "const"
		if !isQualifier(t.Text) && t != d.names[0] {
			typ = append(typ, t)
		}
	}
	switch {
	case !constant || len(value) == 0:
		return nil, nil
	case value[0].Kind == clex.String:
		return value, value
	}
	at := d.names[0]
	return slices.Concat(wordsAt(at, "("), typ, wordsAt(at, ")", "("), value, wordsAt(at, ")")), value
}
