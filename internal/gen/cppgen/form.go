package cppgen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"abikit/internal/contract"
	"abikit/internal/spec"
)

// site is the values of one call or record, as some code sees them.
type site struct {
	*generator
	subject string
	at      map[*contract.Value]string // each one's C expression, where it has one here
	link    string                     // the other side

	whole   string         // points to the record, in its codec
	call    *contract.Call // nil for a record's fields
	serving bool
}

// form is how a value looks in C++, and the way there and back.
type form struct {
	view, own     string // its type as an argument, and as a result or a field
	viewed, owned string // its C value as each of those

	// write makes the C value of a C++ one. If inPlace, it is a statement that fills the field.
	write   func(arena, value string) string
	inPlace bool

	sized  bool   // it carries its length
	whyRaw string // why it keeps its C type, if the spec says more of it
}

func simple(typ, read string, write func(arena, value string) string) *form {
	return &form{view: typ, own: typ, viewed: read, owned: read, write: write}
}

func format(pattern string) func(arena, value string) string {
	return func(arena, value string) string {
		return strings.NewReplacer("ARENA", arena, "VALUE", value).Replace(pattern)
	}
}

// form returns v's. The values that share a counter or a context are all raw if one is.
func (s *site) form(v *contract.Value) *form {
	f := s.formAlone(v)
	for _, shared := range []*contract.Value{v.Length, v.Step, v.Context} {
		if shared != nil && f.sized && !s.hides(shared) {
			return s.raw(v, shared.Name+" is needed beside another value")
		}
	}
	return f
}

// hides reports whether the forms of v's users stand for it.
func (s *site) hides(v *contract.Value) bool {
	return (v.Role == contract.Counter || v.Role == contract.Context) &&
		!slices.ContainsFunc(v.Users, func(user *contract.Value) bool { return !s.formAlone(user).sized })
}

// noted is form for a value that users see.
func (s *site) noted(v *contract.Value) *form {
	f := s.form(v)
	if f.whyRaw != "" {
		s.gap(v.Pos, s.subject+"."+cmp.Or(v.Name, "result"), "keeps its C type", f.whyRaw)
	}
	return f
}

func (s *site) raw(v *contract.Value, why string) *form {
	typ := s.valueType(v.Type)
	if v.Type.Innermost().InPlace() != nil && v.Place != nil {
		typ = "decltype(" + s.cName(v.Holder.Struct) + "::" + s.at[v][strings.IndexAny(s.at[v], ".>")+1:] + ")"
	}
	f := simple(typ, s.at[v], format("VALUE"))
	if f.whyRaw = why; v.Shape == contract.Struct {
		f.view = "const " + typ + " &"
	}
	return f
}

func (s *site) formAlone(v *contract.Value) *form {
	switch {
	case v.Owned() && !s.frees(v):
		return s.raw(v, "its receiver must free it")
	case v.Type.Pointee() != nil && v.Type.Pointee().Volatile:
		return s.raw(v, "it points to volatile memory")
	case v.Place != nil && v.Loops:
		return s.raw(v, "it may lead back to its own record")
	}
	switch v.Shape {
	case contract.Number:
		return s.numberForm(v)
	case contract.Text:
		return s.textForm(v)
	case contract.Pointer:
		return s.pointerForm(v)
	case contract.Array, contract.Span:
		return s.arrayForm(v)
	case contract.List:
		return s.listForm(v)
	case contract.Function:
		return s.callbackForm(v)
	case contract.Inline:
		return s.inlineForm(v)
	case contract.Struct:
		return s.structForm(v)
	case contract.Variant:
		return s.variantForm(v)
	case contract.Choice:
		return s.choiceForm(v)
	case contract.Extension:
		if v.Place != nil {
			return s.raw(v, "only its id says which table it points to")
		}
	}
	return s.raw(v, "")
}

// frees reports whether the bindings see to the freeing of v, which its receiver owns.
func (s *site) frees(v *contract.Value) bool {
	return v.Shape == contract.Text && (v.FreeLibc || !s.serving && v.Free.Table == s.call.Table && v.Free.Kind == s.call.Kind &&
		(v.Free.This == nil || s.call.This != nil && v.Free.This.Object == s.call.This.Object))
}

func (s *site) numberForm(v *contract.Value) *form {
	at, c := s.at[v], s.valueType(v.Type)
	switch e, bits := v.Enum, strconv.Itoa(s.api.MinorBits); {
	case v.Type.Underlying().Scalar == "bool":
	case v.Meaning == spec.Bool:
		return simple("bool", at+" != 0", format("VALUE"))
	case v.Meaning == spec.Packed:
		return simple("Version", call("detail::unpack", at, bits), format(call("detail::pack<"+c+">", "VALUE", bits)))
	case e != nil && v.Type.Enum() == nil && !e.Flags && e.Naming != spec.Untagged && e.Base == "" && v.Size <= 4:
		open := "Enum<" + s.cName(e) + ">"
		return simple(open, call(open, at), format("static_cast<"+c+">(VALUE)"))
	}
	return s.raw(v, "")
}

// cast returns code that makes a pointer of v's type into the usual one, and the reverse.
func (s *site) cast(v *contract.Value, usual string) (from string, to func(string) func(arena, value string) string) {
	if s.valueType(v.Type.Underlying()) == usual {
		return s.at[v], format
	}
	return call("detail::pointer<"+usual+">", s.at[v]), func(pattern string) func(arena, value string) string {
		return format(call("detail::pointer<"+s.valueType(v.Type)+">", pattern))
	}
}

func (s *site) textForm(v *contract.Value) *form {
	at, to := s.cast(v, "const char *")
	f := &form{view: "std::string_view", own: "std::string", viewed: call("detail::text", at), owned: call("detail::text<std::string>", at), write: to("ARENA.text(VALUE)")}
	if v.Null == spec.Nullable {
		f = &form{
			view: "OptionalText", own: "std::optional<std::string>", viewed: call("OptionalText", at),
			owned: call("detail::optional_text", at), write: to("ARENA.optional_text(VALUE)"),
		}
	}
	switch isField := s.call == nil; { // braces may give a field nullptr, as they do in C
	case isField && v.Null == spec.Nullable:
		f.own, f.owned = "OptionalString", at
	case isField && v.Null == spec.NullIsEmpty:
		f.own, f.owned = "LenientString", at
	}
	if v.FreeLibc {
		f.write = to("detail::duplicate(VALUE)")
	}
	return f
}

// outer returns the argument that a record's codec needs of the record around it, or "".
func (s *site) outer(r *contract.Record) string {
	if enclosing(r) == nil {
		return ""
	}
	return s.whole
}

func (s *site) pointerForm(v *contract.Value) *form {
	r, at := v.Pointee(), s.at[v]
	switch {
	case s.hasClient(r) && (r.Handle == nil || r.SelfField != nil) && v.Dir == spec.In:
		_, to := s.cast(v, "const "+s.cName(r.Struct)+" *")
		return simple(s.ref(r.Info(), "Client"), call(s.ref(r.Info(), "Client"), s.link, at), to("VALUE.api()"))
	case v.Object != nil || r != nil && r.Table:
		return s.raw(v, "")
	case r == nil:
		return s.raw(v, "the spec gives it no len, count, direction or meaning that C++ can use")
	case !s.hasMirror(r):
		return s.raw(v, label(r)+" has no C++ form")
	case !v.IsData() || v.Stride != "":
		return s.raw(v, "what it points to is not one const record")
	}
	mirror, c, outer := s.mirrorOf(r), s.cName(r.Struct), s.outer(r)
	if v.Null == spec.NotNull {
		f := simple(mirror, call("detail::read", s.link, at, outer), format(call("ARENA.record<"+c+">", "VALUE", outer)))
		f.view = "const " + mirror + " &"
		return f
	}
	read := call("detail::read_optional", s.link, at, outer)
	return &form{
		view: "const " + mirror + " *", own: "std::optional<" + mirror + ">", viewed: call("detail::address", read), owned: read,
		write: format(call("ARENA.optional_record<"+c+">", "VALUE", outer)),
	}
}

func (s *site) structForm(v *contract.Value) *form {
	if !s.hasMirror(v.Record) || v.Record.Table {
		return s.raw(v, label(v.Record)+" has no C++ form")
	}
	mirror, outer := s.mirrorOf(v.Record), s.outer(v.Record)
	f := simple(mirror, call("detail::read", s.link, addressOf(s.at[v]), outer), format(call("ARENA.value<"+s.cName(v.Record.Struct)+">", "VALUE", outer)))
	f.view = "const " + mirror + " &"
	return f
}

func addressOf(at string) string {
	if pointer, ok := strings.CutPrefix(at, "*"); ok {
		return pointer
	}
	return "&" + at
}

func (s *site) choiceForm(v *contract.Value) *form {
	var types []string
	for _, choice := range v.Choices {
		t := *choice.Type
		t.Const = v.Dir == spec.In
		types = append(types, s.cType(&t))
	}
	typ := "Choice<" + strings.Join(types, ", ") + ">"
	_, to := s.cast(v, pick(v.Dir == spec.In, "const void *", "void *"))
	return simple(typ, typ+call("::at", s.at[v]), to("VALUE.address()"))
}

// lasting returns the arena for v, if it must outlast that one.
func (s *site) lasting(arena string, v *contract.Value) string {
	switch {
	case v.Lasts <= spec.ForCall || v.Shape == contract.Function || v.Owned():
		return arena
	case v.Place != nil && v.Lasts < spec.UntilReplaced: // its record lasts as long
		return arena
	case v.Lasts == spec.UntilNextCall:
		return arena + call(".until_next", quote(strings.TrimSuffix(s.subject+"."+v.Name, ".")))
	}
	words := map[spec.Lifetime]string{spec.ForCallback: "callback", spec.ForFrame: "frame", spec.ForProcess: "process"}
	return arena + ".lasting(detail::Lifetime::" + cmp.Or(words[v.Lasts], "plugin") + ")"
}
