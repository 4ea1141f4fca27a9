package cppgen

import (
	"cmp"
	"fmt"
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

func (s *site) variantForm(v *contract.Value) *form {
	header := v.Elem.Record
	if !s.hasVariant(header) || !v.Elem.Type.Const {
		return s.raw(v, "not every variant of "+label(header)+" has a C++ form that is only read")
	}
	codec := "detail::Codec<" + s.cName(header.Struct) + ">::"
	f := simple(s.ref(header.Info(), "Variant"), call(codec+"read_variant", s.link, s.at[v]), format(call(codec+"write_variant", "ARENA", "VALUE")))
	f.view = "const " + f.own + " &"
	return f
}

func (s *site) choiceForm(v *contract.Value) *form {
	var types []string
	for _, choice := range v.Choices {
		t := *choice.Type
		t.Const = v.Dir == spec.In
		types = append(types, s.cType(&t))
	}
	typ := "Choice<" + strings.Join(types, ", ") + ">"
	_, to := s.cast(v, map[bool]string{true: "const void *", false: "void *"}[v.Dir == spec.In])
	return simple(typ, typ+call("::at", s.at[v]), to("VALUE.address()"))
}

// callbackForm is sized if a lease stands for the callback and its context.
func (s *site) callbackForm(v *contract.Value) *form {
	if why := s.whyNoClass(v); why != "" {
		return s.raw(v, why)
	}
	class, own := s.ref(s.callbackDecl(v).Info(), ""), v.Callback.With(contract.OwnContext) != nil
	f := simple(class, call(class, s.link, s.at[v], cmp.Or(s.at[v.Context], "nullptr")), format("VALUE.function()"))
	switch {
	case v.Releases && own && v.Context == nil && !s.serving:
		f.view, f.write = "Subscription", format("ARENA.alias<"+class+">(VALUE)")
	case own && v.Context != nil && isVoidPointer(v.Context.Type) && v.Selector == nil:
		f.sized = true
	case own && !v.Releases:
		return s.raw(v, "no void pointer beside it is its context")
	case !own:
		f.whyRaw = "it has no context, so it can be only a C function, which must not throw"
	}
	return f
}

func isVoidPointer(t *spec.Type) bool {
	return t.Pointee() != nil && *t.Pointee() == spec.Type{Kind: spec.Void}
}

// elements spells how many v has, or is "" if that is not known here.
func (s *site) elements(v *contract.Value) string {
	switch length := v.Type.Underlying().Len; {
	case v.Shape == contract.Span:
		return s.product(v.Extent)
	case v.Len != "" && (!v.LengthKnown() || s.at[v.Length] == ""), v.Shape == contract.Inline && length < 0 && v.Len == "":
		return ""
	case v.Len != "" && v.Shape == contract.Inline && length >= 0:
		return call("detail::at_most", s.at[v.Length], strconv.Itoa(length))
	case v.Len != "":
		return call("detail::count", s.at[v.Length])
	case v.Shape == contract.Inline:
		return strconv.Itoa(length)
	}
	return strconv.Itoa(max(v.Count, 1))
}

func (s *site) product(e *contract.Extent) string {
	var factors []string
	for _, f := range e.Factors {
		if s.at[f.Value] == "" {
			return ""
		}
		factors = append(factors, s.at[f.Value])
	}
	if e.Constant != 1 || factors == nil {
		factors = append(factors, strconv.Itoa(e.Constant))
	}
	return call("detail::product", factors...)
}

// stride is "" if v's elements lie side by side.
func (s *site) stride(v *contract.Value) string {
	if v.Step == nil {
		return ""
	}
	return call("detail::count", s.at[v.Step])
}

// elementType is that of an array whose elements stay as they are.
func (s *site) elementType(v *contract.Value) string {
	if v.Meaning == spec.Bytes {
		return "std::byte"
	}
	return s.valueType(v.Elem.Type)
}

// whyNoArray returns "" if v's elements can be told apart.
func (s *site) whyNoArray(v *contract.Value) string {
	switch {
	case s.elements(v) == "" || v.Length != nil && v.Length.Role != contract.Counter:
		return "its length is not known where it is received"
	case v.Stride != "" && (v.Step == nil || v.Step.Role != contract.Counter || !v.Elem.Type.Const || !s.hasMirror(v.Elem.Record)):
		return "its elements are a stride apart"
	case v.Elem.Type.Innermost().InPlace() != nil || v.Elem.Shape == contract.Inline || v.Elem.Shape == contract.Unknown || v.Elem.Type.Underlying().Kind == spec.Void ||
		v.Elem.Record != nil && v.Elem.Record.Unknown:
		return "C++ has no container for its elements"
	}
	return ""
}

func (s *site) arrayForm(v *contract.Value) *form {
	if why := s.whyNoArray(v); why != "" {
		return s.raw(v, why)
	}
	at, n, value := s.at[v], s.elements(v), "VALUE"
	switch {
	case v.Shape == contract.Span:
		value = call("detail::at_least", value, n)
	case v.Length == nil:
		value = call("detail::exactly", value, n)
	}
	pointee := v.Type.Pointee()
	readOnly, elem := pointee.Const || pointee.Underlying().Const, s.elementType(v)
	sequence := func(view, own, viewed, owned string, write func(arena, value string) string) *form {
		return &form{view: "Span<const " + view + ">", own: "std::vector<" + own + ">", viewed: viewed, owned: owned, write: write, sized: true}
	}
	switch r := v.Elem.Record; {
	case v.Elem.Shape == contract.Span:
		return s.buffersForm(v, value)
	case v.Meaning == spec.String && v.Dir == spec.In && v.Length != nil:
		at, to := s.cast(v, "const char *")
		return &form{
			view: "std::string_view", own: "std::string", viewed: call("detail::text", at, n), owned: call("detail::text<std::string>", at, n),
			write: to("ARENA.counted_text(VALUE)"), sized: true,
		}
	case v.Elem.Shape == contract.Text && v.Dir == spec.In:
		at, to := s.cast(v, "const char *const *")
		return sequence("std::string_view", "std::string", call("detail::texts", at, n), call("detail::texts<std::string>", at, n), to(call("ARENA.texts", value)))
	case readOnly && s.hasMirror(r) && !r.Table:
		mirror, stride := s.mirrorOf(r), s.stride(v)
		if s.outer(r) != "" {
			stride = cmp.Or(stride, call("sizeof", s.cName(r.Struct)))
		}
		read := call("detail::read_each", s.link, at, n, stride, s.outer(r))
		return sequence(mirror, mirror, read, read, format(call("ARENA.records<"+s.cName(r.Struct)+">", value, s.outer(r))))
	}
	item, pattern := elem, call("detail::data", value)
	if readOnly {
		item, pattern = constant(elem), call("ARENA.array<"+elem+">", value)
	}
	if v.Meaning == spec.Bytes && pointee.Underlying().Kind != spec.Void {
		pattern = call("detail::pointer<"+s.valueType(v.Type)+">", pattern)
	}
	f := simple("Span<"+item+">", call("detail::span<"+item+">", at, n), format(pattern))
	if f.sized = true; readOnly && v.Shape == contract.Array && v.Elem.Type.Underlying().Scalar != "bool" { // a vector<bool> is no array
		f.own, f.owned = "std::vector<"+elem+">", call("detail::vector<"+elem+">", at, n)
	}
	if v.Elem.IsData() || v.Lends() != 0 {
		f.whyRaw = "the pointers in its elements are not followed"
	}
	return f
}

func constant(typ string) string {
	if strings.HasSuffix(typ, "*") {
		return typ + "const"
	}
	return "const " + typ
}

// buffersForm is for an array of buffers of one length.
func (s *site) buffersForm(v *contract.Value, value string) *form {
	if why := s.whyNoArray(v.Elem); why != "" {
		return s.raw(v, why)
	}
	item, length := s.cType(v.Elem.Type.Pointee()), s.elements(v.Elem)
	read := call("detail::spans<"+item+">", s.at[v], s.elements(v), length)
	_, to := s.cast(v, item+" *const *")
	return &form{
		view: "Span<const Span<" + item + ">>", own: "std::vector<Span<" + item + ">>", viewed: read, owned: read,
		write: to(call("ARENA.spans<"+item+">", value, length)), sized: true,
	}
}

func (s *site) listForm(v *contract.Value) *form {
	switch r := v.Elem.Pointee(); {
	case v.Dir != spec.In:
	case v.Elem.Shape == contract.Text:
		at, to := s.cast(v, "const char *const *")
		n := call("detail::listed", at)
		return &form{
			view: "Span<const std::string_view>", own: "std::vector<std::string>",
			viewed: call("detail::texts", at, n), owned: call("detail::texts<std::string>", at, n), write: to("ARENA.text_list(VALUE)"),
		}
	case v.Elem.IsData() && s.hasMirror(r):
		at, to := s.cast(v, "const "+s.cName(r.Struct)+" *const *")
		f := simple("std::vector<"+s.mirrorOf(r)+">", call("detail::read_list", s.link, at), to("ARENA.record_list<"+s.cName(r.Struct)+">(VALUE)"))
		f.view = "Span<const " + s.mirrorOf(r) + ">"
		return f
	}
	return s.raw(v, "its elements are neither texts nor const records")
}

// inlineForm is for an array in a record.
func (s *site) inlineForm(v *contract.Value) *form {
	at, length, r := s.at[v], v.Type.Underlying().Len, v.Elem.Record
	size, elem := strconv.Itoa(length), s.valueType(v.Elem.Type)
	var f *form
	switch {
	case v.Place == nil || length <= 0 || v.Type.Innermost().InPlace() != nil:
		return s.raw(v, "")
	case v.Meaning == spec.String && elem == "char":
		f = simple("std::string", call("detail::chars", at, size), format(call("detail::fill", at, size, "VALUE")))
	case s.hasMirror(r) && !r.Table && enclosing(r) == nil && s.elements(v) != "":
		f = simple("std::vector<"+s.mirrorOf(r)+">", call("detail::read_each", s.link, at, s.elements(v)), format(call("ARENA.write_each", "VALUE", at, size)))
		f.sized = true
	default:
		array := fmt.Sprintf("<%s, %d>", elem, length)
		f = simple("std::array"+array, call("detail::array"+array, at), format(call("std::memcpy", at, "VALUE.data()", "sizeof "+at)))
	}
	f.inPlace = true
	return f
}

// counter spells the C value of a hidden Length or Step, from the C++ values of its users.
func (s *site) counter(v *contract.Value, users []*contract.Value, value func(*contract.Value) string) string {
	typ := s.valueType(v.Integer().Type)
	var sizes []string
	for _, user := range users {
		if user.Step == v {
			return call("static_cast<"+typ+">", call("sizeof", s.cName(user.Elem.Record.Struct)))
		}
		sizes = append(sizes, value(user)+".size()")
	}
	if len(sizes) > 1 {
		sizes = []string{"{" + strings.Join(sizes, ", ") + "}"}
	}
	return call("detail::length<"+typ+">", sizes...)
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

// lend returns the statement that leases the callbacks which share a context, and names what C gets.
func (s *site) lend(arena string, context *contract.Value, value, name func(*contract.Value) string) string {
	method, lifetime := "lend", "call"
	var values, names []string
	for _, user := range context.Users {
		values, names = append(values, value(user)), append(names, name(user))
		switch {
		case user.Lasts == spec.UntilCalled && len(context.Users) == 1:
			lifetime = "once"
		case user.Lasts != spec.ForCall:
			lifetime = "plugin"
		}
	}
	if subscribes(context) {
		method = "lend_alias"
	}
	return fmt.Sprintf("const auto [%s, %s] = %s.%s(detail::Lifetime::%s, %s);", strings.Join(names, ", "), name(context), arena, method, lifetime, strings.Join(values, ", "))
}

// subscribes reports whether the other side knows the callback of that context by its function.
func subscribes(context *contract.Value) bool {
	return len(context.Users) == 1 && context.Users[0].Releasable && context.Users[0].Lasts > spec.UntilCalled
}
