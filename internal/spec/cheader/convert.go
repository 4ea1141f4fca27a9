package cheader

import (
	"cmp"
	"fmt"
	"slices"

	"abikit/internal/clex"
	"abikit/internal/cpp"
	"abikit/internal/spec"
)

// converter parses the declarations of a program into the model, which keeps
// types as they were spelled.
type converter struct {
	*program
	cursor
	targets []*spec.Target // its own, then those for which nothing has differed yet
	layouts map[*spec.Target]*spec.Layout

	entries        []entry
	slots          map[spec.Decl]int // index in entries
	tags           map[string]spec.Decl
	types          map[string]*spec.Type // by typedef name
	symbols        map[string]*spec.Type // of functions and variables
	numbers        map[string]number
	named          []*spec.Type // every type that names a Decl
	replaced       map[spec.Decl]spec.Decl
	origins        map[spec.Decl]origin
	forward        map[*spec.Struct]bool // named before it was defined
	unfinished     []*spec.Struct        // those whose braces are open
	malformed      []*declaration
	unknownLengths map[*spec.Type][]clex.Token // of array parameters
	abstractDepth  int                         // of types within expressions
	inParameter    bool                        // where the length of an array means nothing

	system     map[string]*spec.Type // nil for a name that the system does not declare
	undeclared map[string]*spec.Type // the names used as types that nothing declares
	outsiders  []spec.Decl           // the system's structs, if the model lists them

	sizes          int // as in Assumed
	assumed        []string
	isAssumed      map[string]bool
	assumptions    int // counts each use of one
	standIns       map[string]*spec.Type
	resting        []*declaration     // those that use an assumption
	restsOnAssumed map[spec.Decl]bool // structs and aliases
}

// origin is the declaration or the macro that a Decl was read from.
type origin struct {
	declaration *declaration
	macro       *cpp.Macro
}

// entry is a Decl with the index of the token where it stands.
type entry struct {
	decl  spec.Decl // nil once moved or replaced
	index int
}

func newConverter(p *program, targets []*spec.Target, sizes int) *converter {
	n := len(p.decls) + len(p.unit.Macros)
	c := &converter{
		program: p, targets: targets, layouts: map[*spec.Target]*spec.Layout{},
		slots: make(map[spec.Decl]int, n), entries: make([]entry, 0, n), origins: map[spec.Decl]origin{},
		replaced: map[spec.Decl]spec.Decl{}, forward: map[*spec.Struct]bool{}, numbers: map[string]number{},
		tags: map[string]spec.Decl{}, types: map[string]*spec.Type{}, symbols: map[string]*spec.Type{},
		unknownLengths: map[*spec.Type][]clex.Token{},
		system:         map[string]*spec.Type{}, undeclared: map[string]*spec.Type{},
		sizes: sizes, isAssumed: map[string]bool{}, standIns: map[string]*spec.Type{}, restsOnAssumed: map[spec.Decl]bool{},
	}
	for _, target := range targets {
		c.layouts[target] = spec.NewLayout(target)
	}
	return c
}

// maxMalformed bounds the declarations with syntax errors, past which a file is
// taken not to be C.
const maxMalformed = 100

func (c *converter) convert() ([]spec.Decl, error) {
	c.convertUnknown()
	for _, d := range c.decls {
		c.cursor = cursor{decl: d}
		assumptions := c.assumptions
		c.convertDeclaration()
		if c.assumptions > assumptions {
			c.resting = append(c.resting, d)
		}
		if len(c.malformed) > maxMalformed {
			return nil, c.notC(c.malformed[0])
		}
	}
	declarations := len(c.entries)
	c.convertDirectives()
	c.relink()
	entries := slices.Concat(c.entries[declarations:], c.entries[:declarations])
	slices.SortStableFunc(entries, func(a, b entry) int { return a.index - b.index })
	decls := slices.Grow(c.usedOutsiders(), len(entries))
	for _, e := range entries {
		if e.decl != nil {
			decls = append(decls, e.decl)
		}
	}
	return decls, nil
}

// notC is the error for too many malformed declarations.
func (p *program) notC(first *declaration) error {
	return fmt.Errorf("%v: %s, and at least %d other declarations fail too; is this C, and are all its includes found (-I)?",
		p.files.Pos(first.source[0].At), first.problem, maxMalformed)
}

// relink points the types that name a replaced Decl at its replacement.
func (c *converter) relink() {
	for _, t := range c.named {
		if u := c.replaced[t.Decl]; u != nil {
			t.Decl = u
		}
	}
}

// usedOutsiders leaves out the system's structs that only a constant measured.
func (c *converter) usedOutsiders() []spec.Decl {
	return slices.DeleteFunc(c.outsiders, func(d spec.Decl) bool {
		return !slices.ContainsFunc(c.named, func(t *spec.Type) bool { return t.Decl == d })
	})
}

// place puts d where the current declaration stands, moving it if it has a place.
func (c *converter) place(d spec.Decl) {
	c.placeAt(d, c.decl.index)
	if c.mode == verbatim {
		c.origins[d] = origin{declaration: c.decl}
	}
}

func (c *converter) placeAt(d spec.Decl, index int) {
	c.unplace(d)
	c.slots[d], c.entries = len(c.entries), append(c.entries, entry{d, index})
}

func (c *converter) unplace(d spec.Decl) {
	if slot, ok := c.slots[d]; ok {
		c.entries[slot].decl = nil
	}
}

// item describes a part of the current declaration, from token first to last.
func (c *converter) item(name clex.Token, first, last int) spec.Item {
	tokens := c.decl.tokens
	return spec.Item{Name: name.Text, Pos: c.files.Pos(name.At), Doc: c.files.Doc(tokens[first].At, tokens[last].At)}
}

// wholeItem describes the current declaration.
func (c *converter) wholeItem(name clex.Token) spec.Item {
	source := c.decl.source
	return spec.Item{Name: name.Text, Pos: c.files.Pos(name.At), Doc: c.files.Doc(source[0].At, source[len(source)-1].At)}
}

func (c *converter) convertDeclaration() {
	d, start := c.decl, len(c.entries)
	switch {
	case d.rejected:
	case len(d.names) > 0 && (d.form != ordinary || d.static):
		c.convertDefinition()
		return
	case d.form != ordinary:
		d.cannot("it cannot be read as C")
	default:
		wellFormed := d.problem == ""
		c.declare()
		if c.unparsed && wellFormed {
			c.malformed = append(c.malformed, d)
		}
	}
	if d.problem != "" {
		c.giveUp(start)
	}
}

func (c *converter) declare() {
	d, assumptions := c.decl, c.assumptions
	base := c.baseType()
	if c.peek() == ";" || d.typedef {
		c.documentDefinition(base)
	}
	type declared struct {
		name clex.Token
		typ  *spec.Type
	}
	var all []declared
	for more := c.peek() != ";"; more; more = c.accept(",") {
		name, typ := c.declarator(base, needsName)
		all = append(all, declared{c.nameAt(name, 0), typ})
	}
	c.expect(";")
	if c.unparsed {
		return
	}
	attrs := d.claim(0, len(d.tokens))
	for _, one := range all {
		item := c.wholeItem(one.name)
		item.Deprecated = deprecation(attrs)
		typ := c.withConvention(one.typ, attrs)
		switch {
		case d.typedef:
			if c.alignment(attrs) > 0 {
				d.cannot("alignment on a typedef is not modelled")
			}
			if aliasDepth(typ) > cpp.MaxNesting {
				d.cannot("its typedefs are nested too deep")
			}
			c.typedef(item, typ)
			if alias, ok := c.types[item.Name].Decl.(*spec.Alias); ok && c.assumptions > assumptions {
				c.restsOnAssumed[alias] = true
			}
		case c.symbols[item.Name] != nil:
			complete(c.symbols[item.Name], typ.Underlying())
		case typ.Underlying().Kind == spec.Function:
			c.symbols[item.Name] = typ
			c.place(&spec.Export{Item: item, Func: typ.Underlying().Func, Prototype: true})
		default:
			c.symbols[item.Name] = typ
			c.place(&spec.Variable{Item: item, Type: typ})
		}
	}
}

// complete gives a symbol's type what a later declaration of the symbol adds.
func complete(first, later *spec.Type) {
	switch {
	case first.Kind == spec.Array && later.Kind == spec.Array && first.Len < 0:
		first.Len = later.Len
	case first.Func != nil && later.Func != nil && (first.Func.Params == nil && later.Func.Params != nil || later.Func.Convention != ""):
		*first.Func = *later.Func
	case first.Func != nil && later.Func != nil:
		for i, p := range first.Func.Params[:min(len(first.Func.Params), len(later.Func.Params))] {
			p.Bound = cmp.Or(p.Bound, later.Func.Params[i].Bound)
		}
	}
}

// aliasDepth counts the typedefs between t and its underlying type.
func aliasDepth(t *spec.Type) (depth int) {
	for alias, ok := t.Decl.(*spec.Alias); ok; alias, ok = alias.Type.Decl.(*spec.Alias) {
		depth++
	}
	return depth
}

// documentDefinition gives the current declaration's comments to the type that it defines.
func (c *converter) documentDefinition(t *spec.Type) {
	if slot, ok := c.slots[t.Decl]; ok && c.entries[slot].index == c.decl.index {
		t.Decl.Info().Doc = cmp.Or(c.wholeItem(c.decl.source[0]).Doc, t.Decl.Info().Doc)
	}
}

func (c *converter) typedef(item spec.Item, t *spec.Type) {
	if c.types[item.Name] != nil { // C allows the same typedef twice
		return
	}
	var naming *spec.Naming
	switch decl := t.Decl.(type) {
	case *spec.Struct:
		naming = &decl.Naming
	case *spec.Enum:
		naming = &decl.Naming
	}
	plain := naming != nil && !t.Const && !t.Volatile
	switch {
	case plain && *naming == spec.Untagged:
		*naming, *t.Decl.Info() = spec.TypedefOnly, item
		c.place(t.Decl)
	case plain && *naming == spec.TagOnly && t.Decl.Info().Name == item.Name:
		info := t.Decl.Info()
		*naming, info.Doc, info.Deprecated = spec.TagAndTypedef, cmp.Or(info.Doc, item.Doc), cmp.Or(info.Deprecated, item.Deprecated)
	case c.restatesScalar(spec.Scalar(item.Name), t):
		t = &spec.Type{Kind: spec.Basic, Scalar: spec.Scalar(item.Name)}
	default:
		if naming != nil && t.Decl.Info().Doc == item.Doc {
			item.Doc = ""
		}
		alias := &spec.Alias{Item: item, Type: t}
		c.place(alias)
		t = &spec.Type{Kind: spec.Named, Decl: alias}
	}
	c.types[item.Name] = t
}

// restatesScalar reports whether a header's own typedef of a standard name, such
// as uint32_t, gives it the standard meaning.
func (c *converter) restatesScalar(name spec.Scalar, t *spec.Type) bool {
	if !name.Known() || t.Underlying().Kind != spec.Basic {
		return false
	}
	return agreed(c, func(target *spec.Target) bool {
		standard, own := target.Scalar(name), target.Scalar(t.Underlying().Scalar)
		return standard.Size == own.Size && standard.Signed == own.Signed && standard.Float == own.Float
	})
}
