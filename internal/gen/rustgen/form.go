package rustgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// form is what a value is in the safe layer.
type form struct {
	*contract.Value
	kind kind
	name string // the type, for a kind with no elem; it may have the lifetime 'a
	elem *form

	optional bool   // NULL is None
	why      string // of one that stays as C has it although the spec says more

	freeWith *contract.Call // of an answer that is copied, and then given to this function

	encoder func(value string) string // set if it is handed back in a way of its own
	traits
}

type kind int

const (
	asIs      kind = iota // the same type on both sides
	coded                 // a type that converts itself, and is passed by value
	text                  // in an argument, a &str
	table                 // the other side's, or one that the plugin provides
	reference             // to an opaque type
	pointee
	inline
	array // of elem
	bytes
	chars // text with a length
	terminated
)

// traits are what a type passes on to those that hold it.
type traits struct {
	noDefault, noEq bool
	holdsPointers   bool // safe code can make up a value that the other side would follow
	borrows         bool // it cannot be copied out of the other side's memory
	writes          bool // safe code writes through it to that memory
}

func (t *traits) include(other traits) {
	*t = traits{t.noDefault || other.noDefault, t.noEq || other.noEq, t.holdsPointers || other.holdsPointers, t.borrows || other.borrows, t.writes || other.writes}
}

// rawForm leaves a value as C has it.
func (g *generator) rawForm(v *contract.Value, why string) *form {
	f := &form{Value: v, name: g.rawType(v.Type, "raw::"), why: why}
	if v.Place == nil {
		f.name = g.rawParamType(v.Type, "raw::")
	}
	f.traits = traits{noDefault: true, noEq: v.Type.Pointee() == nil || v.Shape == contract.Function, holdsPointers: holdsPointers(v.Value)}
	return f
}

// holdsPointers also counts a size or a length, since C goes by those.
func holdsPointers(v *spec.Value) bool {
	t := v.Type.Underlying()
	switch {
	case v.Meaning == spec.Size || v.Len != "" || v.Meaning == spec.String:
		return true
	case t.Kind == spec.Array:
		return holdsPointers(&spec.Value{Type: t.Elem})
	case t.Struct() != nil:
		return slices.ContainsFunc(t.Struct().Fields, func(f *spec.Field) bool { return holdsPointers(&f.Value) })
	}
	return t.Kind == spec.Pointer || t.Scalar == spec.VaList
}

// form returns that of a value which its receiver only reads.
func (g *generator) form(v *contract.Value) *form {
	f := &form{Value: v, kind: coded, optional: v.Type.Pointee() != nil && (v.Null == spec.Nullable || v.Null == spec.NullUnstated)}
	why := ""
	switch r := v.Pointee(); {
	case v.Place != nil && v.Loops:
		why = "it may lead back to its own struct"
	case v.Owned() && (!v.FreeLibc || v.Shape != contract.Text):
		why = "a function of the API must free it"
	case v.Shape == contract.Number:
		return g.numberForm(v)
	case v.Shape == contract.Text:
		f.kind = text
	case v.Shape == contract.Struct:
		why = g.recordForm(f, v.Record)
	case v.Shape == contract.Inline:
		why = g.inlineForm(f)
	case r != nil && r.Table:
		why = g.tableForm(f, r)
	case v.Shape == contract.Pointer:
		why = g.pointeeForm(f)
	case v.Shape == contract.Variant:
		why = g.variantForm(f)
	case v.Shape == contract.Array, v.Shape == contract.Span, v.Shape == contract.List:
		why = g.arrayForm(f)
	case v.Shape == contract.Address:
		return g.rawForm(v, "")
	default:
		why = map[contract.Shape]string{
			contract.Unknown: "Rust has no type for it", contract.Function: "no closure can stand for it here",
			contract.Buffer: "nothing states its length", contract.Choice: "nothing states which type it points to",
			contract.Extension: "it cannot be looked up safely here",
		}[v.Shape]
	}
	if why != "" {
		return g.rawForm(v, why)
	}
	if f.elem != nil {
		f.include(f.elem.traits)
	}
	if f.optional || f.kind >= array && v.Count == 0 {
		f.noDefault = false
	}
	return f
}

// elemForm returns that of what a pointer or an array holds. A NULL among those is not allowed.
func (g *generator) elemForm(v *contract.Value) (f *form, why string) {
	elem := *v
	elem.Value = new(*v.Value)
	if elem.Null == spec.NullUnstated && v.Type.Pointee() != nil {
		elem.Null = spec.NotNull
	}
	f = g.form(&elem)
	if f.kind == asIs && !f.isNumber() && v.Shape != contract.Address {
		return nil, cmp.Or(f.why, "Rust has no type for it")
	}
	return f, ""
}

func (f *form) isNumber() bool { return f.kind == asIs && f.Shape == contract.Number && f.why == "" }

func (g *generator) numberForm(v *contract.Value) *form {
	f := &form{Value: v, kind: coded}
	switch alias, _ := v.Type.Decl.(*spec.Alias); {
	case v.Type.Underlying().Scalar == "long double":
		return g.rawForm(v, "Rust has no type for it")
	case v.Enum != nil && g.homes[v.Enum.Info()] != nil:
		f.name = g.ref(v.Enum, "")
	case v.Meaning == spec.Bool, v.Type.Underlying().Scalar == "bool":
		f.name = "bool"
	case v.Meaning == spec.Packed:
		f.name = g.versionType()
	case alias != nil && alias.Handle:
		f.name = g.ref(alias, "")
	default:
		f.kind, f.name = asIs, g.numberType(v.Type)
	}
	return f
}

func (g *generator) numberType(t *spec.Type) string {
	s := t.Underlying().Scalar
	if e := t.Enum(); e != nil {
		s = e.Scalar()
	}
	if typ := g.scalarType(s, "raw::"); !strings.HasPrefix(typ, "c_") || uniformType(s) == "" {
		return typ
	}
	return uniformType(s)
}

func (g *generator) versionType() string {
	if g.api.MinorBits == 16 || g.api.MinorBits == 0 {
		return "Version"
	}
	return fmt.Sprintf("Version<%d>", g.api.MinorBits)
}

func (g *generator) recordForm(f *form, of *contract.Record) (why string) {
	if of.Table {
		return "it is a table that is held by value"
	}
	r := g.record(of)
	f.name, f.traits = g.ref(of.Struct, "")+generics(r.lifetime), r.traits
	return r.why
}

func (g *generator) inlineForm(f *form) (why string) {
	switch n := f.Type.Underlying().Len; {
	case n < 0 || f.Len != "":
		return "its length is not fixed"
	case f.Meaning == spec.String:
		f.name = "String"
	default:
		f.kind, f.noDefault = inline, n > mostDefault
		f.elem, why = g.elemForm(f.Elem)
	}
	return why
}

// mostDefault is the length of the longest array that has a Default.
const mostDefault = 32

func (g *generator) tableForm(f *form, r *contract.Record) (why string) {
	f.kind, f.traits = table, traits{noDefault: true, noEq: true, borrows: !g.isLasting(r)}
	f.name = g.tableType(r, "'a", "AnyThread")
	if f.Place != nil && f.Lasts > spec.ForCall && f.borrows { // the struct's one lifetime cannot say that
		if f.name, f.borrows = living(f.name, "'static"), false; !isLasting(f.Lasts) {
			return "it outlasts the struct that holds it"
		}
	}
	if g.homes[r.Info()].api.Entry != nil && g.homes[r.Info()].api.Entry.Table == r {
		return "it is the entry"
	}
	return g.whyNoTable(r)
}

func (g *generator) pointeeForm(f *form) (why string) {
	if !isConst(f.Type.Pointee()) || f.Null == spec.NullUnstated || f.Object != nil {
		return "nothing says that it points to one value, which is only read"
	}
	f.kind = pointee
	f.elem, why = g.elemForm(f.Elem)
	return why
}

func (g *generator) arrayForm(f *form) (why string) {
	v := f.Value
	isCounter := func(v *contract.Value) bool {
		return v != nil && v.Role == contract.Counter && v.Shape == contract.Number
	}
	switch {
	case v.Len != "" && !isCounter(v.Length), v.Stride != "" && (!isCounter(v.Step) || v.Len == ""):
		return "its length is not beside it"
	case v.Step != nil && slices.ContainsFunc(v.Step.Users, func(other *contract.Value) bool { return other.Reached() != v.Reached() }):
		return "it shares its stride with an array of another type"
	case v.Each != "":
		f.kind = array
		f.elem, why = g.windowForm(v.Elem)
	case v.Meaning == spec.Bytes:
		f.kind = bytes
	case v.Meaning == spec.String:
		f.kind = chars
	case v.Shape == contract.List:
		f.kind = terminated
		f.elem, why = g.elemForm(v.Elem)
	default:
		f.kind = array
		f.elem, why = g.elemForm(v.Elem)
	}
	if v.Len != "" && v.Count > 0 || v.Count > 0 && f.kind == chars {
		return "it has no one length"
	}
	f.noDefault = v.Count > mostDefault
	return why
}

// windowForm is for one of an array of buffers. These are too large to copy, and may overlap.
func (g *generator) windowForm(v *contract.Value) (f *form, why string) {
	number := g.form(v.Elem)
	if !number.isNumber() {
		return nil, "its buffers do not hold plain numbers"
	}
	f = &form{Value: v, kind: coded, name: "&'a [Cell<" + number.name + ">]", traits: traits{borrows: true, writes: v.Dir != spec.In}}
	if v.Dir == spec.In {
		f.name = "crate::Input<'a, " + number.name + ">"
	}
	return f, ""
}

func (f *form) orNone(typ string) string {
	if f.optional {
		return "Option<" + typ + ">"
	}
	return typ
}

// sequence returns the type of an array, given those of its element and of a slice of them.
func (f *form) sequence(elem func(*form) string, slice func(elem string, plain bool) string) string {
	name, plain := "u8", true
	if f.elem != nil {
		name, plain = elem(f.elem), f.elem.isNumber()
	}
	switch {
	case f.kind == inline:
		return fmt.Sprintf("[%s; %d]", name, f.Type.Underlying().Len)
	case f.Count > 0:
		return fmt.Sprintf("[%s; %d]", name, f.Count)
	}
	return slice(name, plain && f.Step == nil)
}

// held returns the type of a field. It borrows for 'a where it can.
func (f *form) held() string {
	switch f.kind {
	case text, chars:
		return f.orNone("Cow<'a, str>")
	case pointee:
		return f.orNone("Box<" + f.elem.held() + ">")
	case inline, array, bytes, terminated:
		return f.orNone(f.sequence((*form).held, func(elem string, plain bool) string {
			if plain {
				return "Cow<'a, [" + elem + "]>"
			}
			return "Vec<" + elem + ">"
		}))
	}
	return f.orNone(f.name)
}

// local is held for a variable, which needs no Box.
func (f *form) local(lifetime string) string {
	if f.kind == pointee {
		return living(f.orNone(f.elem.held()), lifetime)
	}
	return living(f.held(), lifetime)
}

// owned returns the type of an answer.
func (f *form) owned() string {
	switch f.kind {
	case text:
		return f.orNone("String")
	case array, bytes, terminated:
		return f.orNone(f.sequence((*form).owned, func(elem string, _ bool) string { return "Vec<" + elem + ">" }))
	}
	return f.local("'static")
}

// borrowed returns the type of an argument.
func (f *form) borrowed(lifetime string, elem func(*form) string) string {
	typ := f.name
	switch f.kind {
	case text, chars:
		typ = "&str"
	case pointee:
		typ = "&" + f.elem.held()
	case array, bytes, terminated:
		typ = "&" + f.sequence(elem, func(elem string, _ bool) string { return "[" + elem + "]" })
	}
	return living(f.orNone(typ), lifetime)
}

// given is for the elements of an argument that the plugin passes.
func (f *form) given() string {
	if f.kind == text {
		return f.orNone("&str")
	}
	return f.held()
}

func living(typ, lifetime string) string {
	if lifetime == "'_" {
		typ = strings.ReplaceAll(typ, "&'a ", "&")
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(typ, "'a,", lifetime+","), "'a>", lifetime+">"), "'a ", lifetime+" ")
}

// lend returns the argument for a variable of the local type.
func (f *form) lend(variable string) string {
	switch {
	case f.kind < pointee && f.kind != text:
		return variable
	case !f.optional:
		return "&" + variable
	case f.kind == pointee || f.Count > 0:
		return variable + ".as_ref()"
	}
	return variable + ".as_deref()"
}

func isLasting(l spec.Lifetime) bool { return l == spec.ForPlugin || l == spec.ForProcess }

// noteRaw reports a value that the safe layer leaves as C has it.
func (g *generator) noteRaw(f *form, subject string) {
	if f.why != "" {
		g.gap(f.Pos, spec.JoinPath(subject, f.Name), "keeps its C type", f.why)
	}
}
